"""Step 2: adapt the first layers of the encoder to tell whose feeling a sentence states, and when.

The adapter is low-rank. A second loss keeps the whole encoder's meaning recoverable from the shortened
one, so that its vectors stay useful for other codebooks.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import corpus
import numpy as np
import torch
from safetensors.torch import save_file
from sklearn.metrics import average_precision_score
from torch.nn import functional
from torch.nn.utils import parametrize
from transformers import AutoTokenizer, BertModel

from deprisk_desktop.domain.sentences import WINDOW_WORDS
from deprisk_desktop.library.catalogue import starter

RANK = 32
EPOCHS = 5
BATCH_TOKENS = 1200
LEARNING_RATE = 1.5e-3
MEANING_WEIGHT = 0.25
NO_STOPS = str.maketrans("", "", ".!?")

Example = tuple[str, np.ndarray]


class LowRank(torch.nn.Module):
    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.up = torch.nn.Parameter(torch.zeros(rows, RANK))
        self.down = torch.nn.Parameter(torch.randn(RANK, columns) / columns**0.5)

    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", enabled=False):
            return weight + self.up @ self.down


def examples_of(posts: list[corpus.Post], comments: list[corpus.Post], rng: random.Random) -> list[Example]:
    """People leave out full stops, so a statement may reach the model joined to its neighbours, or in a run-on."""
    examples = [example for post in posts + comments for example in post.sentences()]
    calm = [words for words, chances in examples if not chances.any()]

    def filler(words: int) -> str:
        return " ".join(" ".join(rng.sample(calm, 6)).split()[:words]).translate(NO_STOPS)

    for post in posts:
        if post.spans:
            continue
        bare = post.text.translate(NO_STOPS)
        examples.append((corpus.plain_words(f"{filler(rng.randint(2, 16))} {post.text}"), post.chances))
        if rng.random() < (1 if post.chances[corpus.SUICIDE] > 0.5 else 0.4):
            room = max(0, WINDOW_WORDS - len(bare.split()))
            before = rng.randint(0, room)
            examples.append((corpus.plain_words(f"{filler(before)} {bare} {filler(room - before)}"), post.chances))
        if post.source != "written plain":
            examples.append((corpus.plain_words(bare).replace("'", ""), post.chances))
    return examples + [(filler(WINDOW_WORDS), corpus.parse_grades("-")) for _ in range(1500)]


def batches(tokens: list[list[int]], chosen: list[int], rng: random.Random) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Padded batches of like length, in random order."""
    groups: list[list[int]] = [[]]
    for index in sorted(chosen, key=lambda index: len(tokens[index]) + 4 * rng.random()):
        if len(groups[-1]) * len(tokens[index]) > BATCH_TOKENS:
            groups.append([])
        groups[-1].append(index)
    rng.shuffle(groups)
    for group in groups:
        yield group, torch.nn.utils.rnn.pad_sequence([torch.tensor(tokens[i]) for i in group], batch_first=True)


def embed(model: BertModel, ids: torch.Tensor) -> torch.Tensor:
    mask = ids > 0
    with torch.autocast("cpu", torch.bfloat16):
        states = model(input_ids=ids, attention_mask=mask).last_hidden_state
    return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


@torch.no_grad()
def embed_all(model: BertModel, tokens: list[list[int]]) -> torch.Tensor:
    model.eval()
    vectors = torch.empty(len(tokens), model.config.hidden_size)
    for group, ids in batches(tokens, list(range(len(tokens))), random.Random(0)):
        vectors[group] = embed(model, ids)
    return vectors


def attach_adapter(model: BertModel) -> dict[str, torch.nn.Parameter]:
    """Freeze the model but for its biases, norms and new low-rank terms; return those by their names in the file."""
    model.requires_grad_(False)
    trained = {name: value for name, value in model.named_parameters() if value.ndim == 1}
    for name, module in list(model.named_modules()):
        if isinstance(module, torch.nn.Linear):
            change = LowRank(*module.weight.shape)
            parametrize.register_parametrization(module, "weight", change)
            trained |= {f"{name}.weight.up": change.up, f"{name}.weight.down": change.down}
    return {name: value.requires_grad_() for name, value in trained.items()}


def main(public: Path) -> None:
    rng = random.Random(0)
    torch.manual_seed(0)
    graded = corpus.read_posts(public)
    posts = graded + corpus.written_posts() + corpus.written_sentences()
    comments = corpus.everyday_comments(public, graded)[: corpus.ADAPTER_COMMENTS]
    train = examples_of([p for p in posts if not p.held_out], [c for c in comments if not c.held_out], rng)
    check = [example for post in posts if post.held_out for example in post.sentences()]

    entry = starter()
    tokeniser = AutoTokenizer.from_pretrained(entry.repository)
    tokens, check_tokens = (
        tokeniser([text for text, _ in part], truncation=True, max_length=72)["input_ids"] for part in (train, check)
    )
    targets = torch.tensor(np.array([chances for _, chances in train]), dtype=torch.float32)
    model = BertModel.from_pretrained(entry.repository, add_pooling_layer=False, attention_probs_dropout_prob=0.0)
    meanings = embed_all(model, tokens)
    meanings -= meanings.mean(0)

    model.encoder.layer = model.encoder.layer[: entry.layers]
    sample = embed_all(model, rng.sample(tokens, 2000))
    centre, scale = sample.mean(0), sample.std(0)
    trained = attach_adapter(model)
    initial = {name: value.detach().clone() for name, value in trained.items() if value.ndim == 1}
    classify = torch.nn.Linear(len(centre), len(corpus.EMOTIONS))
    recover = torch.nn.Linear(len(centre), len(centre))
    classify.bias.data.fill_(-3)
    recover.weight.data = torch.eye(len(centre))

    # Most sentences express nothing: each epoch takes all the others and a fresh part of those.
    telling = targets.any(1).tolist()
    epochs = [
        list(batches(tokens, [i for i, keep in enumerate(telling) if keep or rng.random() < 0.55], rng))
        for _ in range(EPOCHS)
    ]
    parameters = [*trained.values(), *classify.parameters(), *recover.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, sum(map(len, epochs)), pct_start=0.06, anneal_strategy="linear", cycle_momentum=False
    )
    for number, epoch in enumerate(epochs, 1):
        model.train()
        for group, ids in epoch:
            vectors = (embed(model, ids) - centre) / scale
            emotion_loss = functional.binary_cross_entropy_with_logits(classify(vectors), targets[group])
            meaning_loss = 1 - functional.cosine_similarity(recover(vectors), meanings[group]).mean()
            optimiser.zero_grad()
            (emotion_loss + MEANING_WEIGHT * meaning_loss).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            schedule.step()
        scores = classify((embed_all(model, check_tokens) - centre) / scale).detach().numpy()
        precision = average_precision_score(np.array([chances for _, chances in check]) > 0.5, scores, average=None)
        print(f"epoch {number}: held-out average precision {precision.round(2)}, mean {precision.mean():.3f}")

    changes = {name: (value.detach() - initial.get(name, 0)).half() for name, value in trained.items()}
    save_file(changes, entry.adapter)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
