"""Step 5: distil the skimmer, a small student, from the adapted encoder's sentence vectors."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

import corpus
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional
from train_adapter import batches, embed, embed_all, examples_of
from transformers import BertModel

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.sentences import split_sentences
from deprisk_desktop.inference.encoder import Encoder
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import skimmer, starter
from deprisk_desktop.raters.head import Head, linear
from deprisk_desktop.raters.post_head import PostHead

NEURONS, EPOCHS, LEARNING_RATE, CALM_SHARE = 512, 6, 7e-4, 0.5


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
    found = {piece.words: post.held_out for post in others for piece in split_sentences(post.text)}
    for held_out in (False, True):
        found |= {text: held_out for text, _ in examples_of([p for p in posts if p.held_out == held_out], [], rng)}
    return found


def read(public: Path) -> tuple[list[list[int]], np.ndarray, np.ndarray]:
    encoder, found = Encoder(starter_files.install(starter(), "Q8_0", Job())), sentences_of(public)
    with ThreadPoolExecutor(torch.get_num_threads() + 1) as pool:
        vectors = np.concatenate(list(pool.map(encoder.encode, batched(found, 256, strict=False))))
    return [encoder.tokenise(text)[:200] for text in found], vectors, np.array(list(found.values()))


def student(sample: list[list[int]]) -> BertModel:
    """The adapted encoder's first layers, each with the feed-forward neurons that do most."""
    model = BertModel.from_pretrained(
        starter().repository, add_pooling_layer=False, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
    )
    model.encoder.layer = model.encoder.layer[: skimmer().layers]
    changes = {name: value.float() for name, value in load_file(starter().adapter).items()}
    for name, value in model.named_parameters():
        value.data += (
            changes[f"{name}.up"] @ changes[f"{name}.down"] if f"{name}.up" in changes else changes.get(name, 0)
        )
    for layer in model.encoder.layer:
        seen, up, down = [], layer.intermediate.dense, layer.output.dense
        with layer.intermediate.register_forward_hook(lambda *call, seen=seen: seen.append(call[2].flatten(0, 1))):
            embed_all(model, sample)
        active = torch.cat(seen)
        kept = (active.std(0) * down.weight.norm(dim=0)).topk(NEURONS).indices
        inputs = functional.pad(
            active[:, kept], (0, 1), value=1
        ).double()  # they stand in for the rest, by least squares
        solved = torch.linalg.solve(
            inputs.T @ inputs + torch.eye(NEURONS + 1), inputs.T @ down(active).detach().double()
        ).float()
        up.weight.data, up.bias.data = up.weight.data[kept], up.bias.data[kept]
        down.weight, down.bias = torch.nn.Parameter(solved[:-1].T.contiguous()), torch.nn.Parameter(solved[-1])
        up.weight, up.bias = torch.nn.Parameter(up.weight.data), torch.nn.Parameter(up.bias.data)
    for table in (
        model.embeddings.word_embeddings,
        model.embeddings.position_embeddings,
        model.embeddings.token_type_embeddings,
    ):
        table.requires_grad_(False)
    return model


def train(tokens: list[list[int]], vectors: np.ndarray, held_out: np.ndarray) -> None:
    torch.manual_seed(0)
    rng, head, width = random.Random(0), Head.load(starter().head), vectors.shape[1]
    centre, scale, questions = vectors.mean(axis=0), vectors.std(axis=0), len(head.questions)
    targets = torch.tensor((vectors - centre) / scale)
    stated = torch.tensor(linear(vectors, head.sentence_weights)[:, :questions])
    # An error counts most in the directions that the heads read.
    others = (PostHead.load(starter().head_for(name)).weights for name in ("risk", "depression"))
    reading = torch.tensor(
        np.hstack([each[-1 - width : -1] for each in (head.sentence_weights, head.post_weights, *others)])
        * scale[:, None]
    )
    spread = (targets @ reading).std(0).clamp(1e-6)

    seen, unseen = np.flatnonzero(~held_out).tolist(), np.flatnonzero(held_out)[::4].tolist()
    model, sample = student([tokens[n] for n in rng.sample(seen, 800)]), rng.sample(seen, 4000)
    start = embed_all(model, [tokens[n] for n in sample])
    own_centre, own_scale, output = start.mean(0), start.std(0), torch.nn.Linear(width, width)
    start = (start - own_centre) / own_scale
    output.weight.data = torch.linalg.solve(
        start.T @ start + 300 * torch.eye(width), start.T @ targets[sample]
    ).T.contiguous()

    telling = (stated.amax(1) > -3).tolist()
    epochs = [
        list(batches(tokens, [n for n in seen if telling[n] or rng.random() < CALM_SHARE], rng)) for _ in range(EPOCHS)
    ]
    trained = {name: value for name, value in model.named_parameters() if value.requires_grad}
    parameters = [*trained.values(), *output.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, sum(map(len, epochs)), pct_start=0.04, anneal_strategy="linear", cycle_momentum=False
    )
    for number, epoch in enumerate(epochs, 1):
        for group, ids in epoch:
            error = output((embed(model, ids) - own_centre) / own_scale) - targets[group]
            read_error = error @ reading
            statements = functional.binary_cross_entropy_with_logits(
                stated[group] + read_error[:, :questions], stated[group].sigmoid()
            )
            optimiser.zero_grad()
            (error.square().mean() + (read_error / spread).square().mean() + 4 * statements).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            schedule.step()
        error = (
            output((embed_all(model, [tokens[n] for n in unseen]) - own_centre) / own_scale).detach() - targets[unseen]
        )
        left = error.square().mean(), (error @ reading / spread).square().mean()
        print(
            f"epoch {number}: of the held-out variance, {left[0]:.3f} is left, and {left[1]:.3f} of what heads read",
            flush=True,
        )
        # An estimate shrinks to the mean, which would lower the severity of distress. So it gets its spread back.
        stretched = torch.tensor(scale) / (1 - left[1]).sqrt()
        slopes = (output.weight.detach() / own_scale).T
        last = torch.vstack(
            [
                slopes * stretched,
                (output.bias.detach() - own_centre @ slopes) * stretched + torch.tensor(centre),
            ]
        )
        save_file({f"{name}.whole": value.detach().half() for name, value in trained.items()}, skimmer().adapter)
        save_file({"output": last.contiguous()}, skimmer().head_for("skimmer-output"))


if __name__ == "__main__":
    train(*read(Path(sys.argv[1])))
