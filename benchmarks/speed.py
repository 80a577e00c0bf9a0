"""Time `deprisk label` beside its peers, in one run: `python benchmarks/speed.py DATA_FOLDER`.

The posts are ones that our model never learned from. Ours is the whole process,
 from start-up to the last encrypted write. Each peer is stock e5-small-v2, timed with its
model loaded and warm, at its best batch size; it stores nothing, and cuts a post at 512 tokens. For accuracy, its
vectors get a ridge head that learns our model's probabilities on the open training posts.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from common import (
    comments,
    depression_posts,
    deprisk,
    long_posts,
    measured,
    project_of_texts,
    ratings_of,
    unseen_people_posts,
)
from onnxruntime.quantization import QuantType, quantize_dynamic
from sklearn.linear_model import RidgeCV
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.preprocessing import StandardScaler
from transformers import AutoModel, AutoTokenizer

STOCK = "intfloat/e5-small-v2"
POSTS, PEER_POSTS, TRIED_POSTS, TEACHING_POSTS = 2800, 600, 64, 600
EMOTIONS = "anger cognitive_dysfunction emptiness hopelessness loneliness sadness suicide_intent worthlessness".split()  # noqa: SIM905
TOKENISER = AutoTokenizer.from_pretrained(STOCK)
FLOP_A_TOKEN = 2 * 12 * 384**2  # in one layer's matrices

type Peer = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Pooled(torch.nn.Module):
    def __init__(self, kind: torch.dtype) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(STOCK, dtype=kind).eval()

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def in_pytorch(kind: torch.dtype) -> Peer:
    model = torch.inference_mode()(Pooled(kind))
    return lambda ids, mask: model(torch.from_numpy(ids), torch.from_numpy(mask)).numpy()


def in_onnx_int8(folder: Path) -> Peer:
    example, axes = torch.ones(2, 8, dtype=torch.long), dict.fromkeys(("ids", "mask"), {0: "posts", 1: "tokens"})  # noqa: RUF024
    padded = example.clone()
    padded[0, 4:] = 0
    torch.onnx.export(
        Pooled(torch.float32),
        (example, padded),
        folder / "e5.onnx",
        input_names=list(axes),
        dynamic_axes=axes,
        dynamo=False,
    )
    quantize_dynamic(folder / "e5.onnx", folder / "int8.onnx", weight_type=QuantType.QInt8, reduce_range=True)
    session = onnxruntime.InferenceSession(folder / "int8.onnx")
    return lambda ids, mask: session.run(None, {"ids": ids, "mask": mask})[0]


def encode(peer: Peer, texts: list[str], batch: int) -> tuple[np.ndarray, float]:
    """The vectors, and the posts a second."""
    started, vectors = time.perf_counter(), np.empty((len(texts), 384))
    tokens = TOKENISER([f"query: {text}" for text in texts], truncation=True, max_length=512).input_ids
    order = np.argsort(list(map(len, tokens)))
    for rows in np.split(order, range(batch, len(order), batch)):
        padded = TOKENISER.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="np")
        vectors[rows] = peer(padded["input_ids"], padded["attention_mask"])
    return vectors, len(texts) / (time.perf_counter() - started)


def limit() -> float:
    """The best rate of a large matrix product here, in fp32 or bf16."""

    def rate(matrix: torch.Tensor) -> float:
        started = time.perf_counter()
        matrix @ matrix
        return 2 * len(matrix) ** 3 / (time.perf_counter() - started)

    return max(rate(torch.ones(1024, 1024, dtype=kind)) for kind in (torch.float32, torch.bfloat16) for _ in range(5))


def chances_of(texts: list[str]) -> np.ndarray:
    return np.array([[float(row[f"p_{name}"] or 0) for name in EMOTIONS] for row in ratings_of(texts)])


def accuracy(gold: np.ndarray, chances: np.ndarray) -> str:
    micro, macro = (f1_score(gold, chances >= 0.5, average=kind) for kind in ("micro", "macro"))
    return f"micro/macro F1 {micro:.3f}/{macro:.3f}, AUROC {roc_auc_score(gold, chances):.3f}"


def main(public: Path, folder: Path) -> None:
    rng, short = random.Random(0), [row["text"] for row in comments(public)]
    rows = depression_posts(public)
    long = rng.sample(unseen_people_posts(public) + [row["post"] for row in rows], POSTS)
    sets = {"long": long, "mixed": long[: POSTS // 2] + short[: POSTS // 2], "short": short}
    peers = {"PyTorch fp32": in_pytorch(torch.float32), "PyTorch bf16": in_pytorch(torch.bfloat16)}
    peers["ONNX Runtime int8"], most = in_onnx_int8(folder), limit()
    deprisk("demo", "--no-window")  # so that no download is timed
    print(f"A matrix product reaches {most / 1e9:.0f} GFLOP/s")
    for name, texts in sets.items():
        tokens = np.mean([len(each) for each in TOKENISER(texts, verbose=False).input_ids])
        with project_of_texts(texts) as project:
            seconds, memory = measured("label", project)
        ours = len(texts) / seconds
        print(
            f"{name}: {len(texts):,} posts of {tokens:.0f} tokens; ours {ours:.0f} posts/s in {memory:.0f} MB,", end=" "
        )
        print(f"as {ours * tokens * 6 * FLOP_A_TOKEN / most:.0%} of that limit would read six layers")
        for title, peer in peers.items():
            tried = {size: encode(peer, texts[:: len(texts) // TRIED_POSTS], size)[1] for size in (4, 16)}
            best = max(tried, key=tried.__getitem__)
            rate = encode(peer, texts[:: len(texts) // min(PEER_POSTS, max(TRIED_POSTS, int(20 * tried[best])))], best)[
                1
            ]
            print(
                f"  {title}: {rate:.1f} posts/s, {rate * tokens * 12 * FLOP_A_TOKEN / most:.0%}; ratio "
                f"{ours / rate:.2f}",
                flush=True,
            )

    for names in (["emotions"], ["emotions", "risk", "depression"], ["mind"], ["emotions", "mind"]):
        with project_of_texts(sets["mixed"][::4]) as project:
            seconds, _ = measured("label", project, *(f"--scheme={name}" for name in names))
        print(f"{POSTS // 4} mixed posts, {' and '.join(names)}: {seconds:.1f} s", flush=True)

    said = [
        [each.replace("brain dysfunction (forget)", EMOTIONS[1]).replace(" ", "_") for each in row["emotions"]]
        for row in rows
    ]
    gold, texts = (
        np.array([[name in each for name in EMOTIONS] for each in said]),
        [f"{r['title']}\n\n{r['post']}" for r in rows],
    )
    print("DepressionEmo, ours:", accuracy(gold, chances_of(texts)))
    lessons = long_posts(public)[:TEACHING_POSTS]
    taught, scored = (encode(peers["ONNX Runtime int8"], each, 4)[0] for each in (lessons, texts))
    scale = StandardScaler().fit(taught)
    head = RidgeCV(np.logspace(1, 4, 7)).fit(scale.transform(taught), chances_of(lessons))
    print("DepressionEmo, ONNX Runtime int8:", accuracy(gold, head.predict(scale.transform(scored))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]), Path(name))
