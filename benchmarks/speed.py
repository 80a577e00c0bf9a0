"""Time `deprisk label` beside stock e5-small-v2 in PyTorch: `python benchmarks/speed.py DATA_FOLDER`.

Ours is the whole process, from start-up to the last encrypted write. The peer is timed with its model
loaded and warm, stores nothing, and cuts a post at 512 tokens.
"""

import random
import sys
import time
from pathlib import Path

import torch
from common import comments, deprisk, long_posts, measured, project_of_texts
from transformers import AutoModel, AutoTokenizer

STOCK = "intfloat/e5-small-v2"
POSTS = 2000
BATCH = 32


@torch.inference_mode()
def peer_seconds(texts: list[str]) -> float:
    tokeniser, model = AutoTokenizer.from_pretrained(STOCK), AutoModel.from_pretrained(STOCK).eval()
    model(**tokeniser(texts[:4], padding=True, truncation=True, return_tensors="pt"))
    started = time.perf_counter()
    tokens = sorted(tokeniser([f"query: {text}" for text in texts], truncation=True, max_length=512).input_ids, key=len)
    for start in range(0, len(tokens), BATCH):
        batch = tokeniser.pad({"input_ids": tokens[start : start + BATCH]}, return_tensors="pt")
        mask = batch["attention_mask"][..., None]
        (model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)
    return time.perf_counter() - started


def main(public: Path) -> None:
    rng = random.Random(0)
    long, short = rng.sample(long_posts(public), POSTS), rng.sample([row["text"] for row in comments(public)], 5000)
    deprisk("demo", "--no-window")  # so that no download is timed
    for name, texts in (("long", long), ("mixed", long[: POSTS // 2] + short[: POSTS // 2]), ("short", short)):
        with project_of_texts(texts) as project:
            ours, memory = measured("label", project)
        peer, words = peer_seconds(texts), sum(len(text.split()) for text in texts) / len(texts)
        print(f"{name}, {len(texts)} posts of {words:.0f} words: ours {len(texts) / ours:.0f} posts/s", end=" ")
        print(f"in {memory:.0f} MB; PyTorch fp32 {len(texts) / peer:.0f} posts/s; ratio {peer / ours:.2f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
