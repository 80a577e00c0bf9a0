"""Step 5: distil the skimmer, a tiny student, from the adapted encoder's sentence vectors."""

import random
import sys
from pathlib import Path

import corpus
import distil
import gguf
import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn.utils.rnn import pad_sequence
from train_adapter import examples_of

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.sentences import split_sentences
from deprisk_desktop.inference.encoder import Encoder
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import skimmer_files, starter
from deprisk_desktop.library.convert_bert import describe_bert, write_gguf
from deprisk_desktop.raters.head import Head
from deprisk_desktop.raters.post_head import PostHead

LAYERS, WIDTH, NEURONS, STEPS = 3, 128, 256, 6632


def sentences_of(public: Path) -> dict[str, bool]:
    """Each with whether it is held out. The C-SSRS people with odd numbers are kept for scoring."""
    rng, graded = random.Random(0), corpus.read_posts(public)
    posts = [*graded, *corpus.written_posts(), *corpus.written_sentences()]
    open_posts = [row["post"] for row in corpus.public_rows(public, "reddit-communities")]
    open_posts += [
        row["text"] for row in corpus.public_rows(public, "cssrs") if not int(row["author"].split("-")[1]) % 2
    ]
    others = [*corpus.everyday_comments(public, graded), *corpus.long_posts()]
    others += [corpus.Post("open", text, np.zeros(0)) for text in open_posts]
    for path in sorted((corpus.DATA / "mind").glob("sentences*.txt")):
        others += [
            corpus.Post("mind", line.rpartition("|")[2], np.zeros(0)) for line in path.read_text("utf-8").splitlines()
        ]
    found = {piece.words: post.key for post in others for piece in split_sentences(post.text)}
    found = {text: int(key, 16) % 32 == 0 for text, key in found.items()}
    return {text: False for text, _ in examples_of(posts, [], rng)} | found


def materials(public: Path) -> distil.Weights:
    """The teacher's weights, the sentences, and the directions in which the heads read a vector."""
    path, found, head = starter_files.install(starter(), "F32", Job()), sentences_of(public), Head.load(starter().head)
    encoder, width = Encoder(path), len(head.sentence_weights) - 1
    given = {each.name: each.data for each in gguf.GGUFReader(path).tensors}
    others = (PostHead.load(starter().head_for(name)).weights for name in ("risk", "depression"))
    given |= {
        "held out": list(found.values()),
        "stops": encoder.tokenise(". ! ? , '")[1:-1],
        "stating": head.sentence_weights[:, : len(head.questions)],
        "grave": head.strict.index(True),
        "reading": np.hstack([each[-1 - width : -1] for each in (head.sentence_weights, head.post_weights, *others)]),
    }
    tokens = [torch.tensor(encoder.tokenise(text)[1:-1][: distil.LONGEST], dtype=torch.int16) for text in found]
    return {name: torch.tensor(value) for name, value in given.items()} | {"sentences": pad_sequence(tokens, True)}


def save(weights: distil.Weights, course: distil.Course) -> None:
    model, layers = skimmer_files()
    arrays = {name: value.detach().cpu().numpy() for name, value in weights.items()}
    hidden, output = (np.vstack([arrays.pop(f"{n}.weight").T, arrays.pop(f"{n}.bias")]) for n in ("hidden", "output"))
    output *= course.scale.cpu().numpy()
    output[-1] += course.centre.cpu().numpy()
    save_file({"hidden": np.ascontiguousarray(hidden), "output": np.ascontiguousarray(output)}, layers)
    writer = gguf.GGUFWriter(model, "bert")
    for name, value in arrays.items():
        kind = gguf.GGMLQuantizationType["Q4_0" if distil.is_rounded(name, weights[name]) else "F32"]
        writer.add_tensor(name, gguf.quantize(value, kind), raw_dtype=kind)
    sizes = distil.POSITIONS, WIDTH, NEURONS
    describe_bert(writer, starter_files.checkpoint_folder(starter()), LAYERS, WIDTH // distil.HEAD_WIDTH, sizes)
    write_gguf(writer)


def main(public: Path) -> None:
    given, device = materials(public), "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_default_device(device)
    torch.manual_seed(0)
    teacher, texts, course, unseen = distil.prepare(
        {n: value.to(device) for n, value in given.items()}, starter().heads
    )
    student = distil.Student(teacher, LAYERS, WIDTH, NEURONS)
    for number, ids in zip(range(STEPS), texts.batches(), strict=False):
        course.step(student, ids, course.vectors(ids), number / STEPS)
    whole, read, *_ = course.errors(student(unseen, rounded=True), course.vectors(unseen)).tolist()
    print(f"Of the held-out variance, {whole:.3f} is left, and {read:.3f} of what heads read.")
    save(student.weights(), course)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
