"""Step 2: adapt the first layers of the encoder to tell whose feeling a sentence states, and when.

The adapter is low-rank. A second loss keeps the whole encoder's meaning recoverable from the shortened
one, so that its vectors stay useful for other codebooks.
"""

import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import corpus
import numpy as np
import torch
from safetensors.torch import save_file
from sklearn.metrics import average_precision_score
from torch.nn import functional
from transformers import AutoTokenizer, BertModel

from deprisk_desktop.domain.sentences import WINDOW_WORDS
from deprisk_desktop.library.catalogue import EncoderEntry, starter

RANK = 32
EPOCHS = 5
BATCH_TOKENS = 1200
LEARNING_RATE = 1.5e-3
MEANING_WEIGHT = 0.25
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
FAST_AT_BF16 = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()
NO_STOPS = str.maketrans("", "", ".!?")

torch.set_default_device(DEVICE)
Example = tuple[str, np.ndarray]


class LowRank(torch.nn.Module):
    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.up = torch.nn.Parameter(torch.zeros(rows, RANK))
        self.down = torch.nn.Parameter(torch.randn(RANK, columns) / columns**0.5)

    def forward(self, _: torch.nn.Module, inputs: tuple[torch.Tensor], outputs: torch.Tensor) -> torch.Tensor:
        """A hook on the linear layer that it changes."""
        return outputs + functional.linear(functional.linear(inputs[0], self.down), self.up)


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
    with torch.autocast(DEVICE, torch.bfloat16, FAST_AT_BF16):
        states = model(input_ids=ids, attention_mask=mask).last_hidden_state
    return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


@torch.no_grad()
def embed_all(model: BertModel, tokens: list[list[int]]) -> torch.Tensor:
    model.eval()
    vectors = torch.empty(len(tokens), model.config.hidden_size)
    for group, ids in batches(tokens, list(range(len(tokens))), random.Random(0)):
        vectors[group] = embed(model, ids)
    return vectors


def attach_adapter(model: BertModel, frozen: int) -> dict[str, torch.nn.Parameter]:
    """Freeze the model but for its biases, norms and new low-rank terms; return those by their names in the file.

    The first `frozen` layers stay wholly as they are, which saves time.
    """
    model.requires_grad_(False)
    fixed = ("embeddings", *(f"encoder.layer.{number}." for number in range(frozen))) if frozen else ()
    trained = {
        name: value for name, value in model.named_parameters() if value.ndim == 1 and not name.startswith(fixed)
    }
    for name, module in list(model.named_modules()):
        if isinstance(module, torch.nn.Linear) and not name.startswith(fixed):
            change = LowRank(*module.weight.shape)
            module.register_forward_hook(change)
            trained |= {f"{name}.weight.up": change.up, f"{name}.weight.down": change.down}
    return {name: value.requires_grad_() for name, value in trained.items()}


def adapt(
    entry: EncoderEntry,
    texts: list[str],
    telling: list[bool],
    biases: torch.Tensor,
    loss_of: Callable[[torch.Tensor, list[int]], torch.Tensor],
    check: list[str],
    judge: Callable[[np.ndarray], str],
    rng: random.Random,
    frozen: int = 0,
    idle_share: float = 0.55,
) -> np.ndarray:
    """Train and save the entry's adapter. Returns the linear layer that gave the outputs, with its bias last.

    `loss_of` gets a batch's outputs and its places among the texts. `judge` gets the outputs for `check`.
    """
    torch.manual_seed(0)
    tokeniser = AutoTokenizer.from_pretrained(entry.repository)
    tokens, check_tokens = (tokeniser(part, truncation=True, max_length=72)["input_ids"] for part in (texts, check))
    model = BertModel.from_pretrained(entry.repository, add_pooling_layer=False, attention_probs_dropout_prob=0.0)
    model.to(DEVICE)
    meanings = embed_all(model, tokens)
    meanings -= meanings.mean(0)

    model.encoder.layer = model.encoder.layer[: entry.layers]
    sample = embed_all(model, rng.sample(tokens, 2000))
    centre, scale = sample.mean(0), sample.std(0)
    trained = attach_adapter(model, frozen)
    initial = {name: value.detach().clone() for name, value in trained.items() if value.ndim == 1}
    classify = torch.nn.Linear(len(centre), len(biases))
    recover = torch.nn.Linear(len(centre), len(centre))
    classify.bias.data = biases
    recover.weight.data = torch.eye(len(centre))

    # Most sentences express nothing: each epoch takes all the others and a fresh part of those.
    epochs = [
        list(batches(tokens, [i for i, keep in enumerate(telling) if keep or rng.random() < idle_share], rng))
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
            meaning_loss = 1 - functional.cosine_similarity(recover(vectors), meanings[group]).mean()
            optimiser.zero_grad()
            (loss_of(classify(vectors), group) + MEANING_WEIGHT * meaning_loss).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            schedule.step()
        outputs = classify((embed_all(model, check_tokens) - centre) / scale).detach().cpu().numpy()
        print(f"epoch {number}: held-out {judge(outputs)}", flush=True)

    changes = {name: (value.detach() - initial.get(name, 0)).half() for name, value in trained.items()}
    save_file(changes, entry.adapter)
    slopes = (classify.weight / scale).T
    return torch.vstack([slopes, classify.bias - centre @ slopes]).detach().cpu().numpy()


def main(public: Path) -> None:
    rng = random.Random(0)
    graded = corpus.read_posts(public)
    posts = graded + corpus.written_posts() + corpus.written_sentences()
    comments = corpus.everyday_comments(public, graded)[: corpus.ADAPTER_COMMENTS]
    train = examples_of([p for p in posts if not p.held_out], [c for c in comments if not c.held_out], rng)
    check = [example for post in posts if post.held_out for example in post.sentences()]
    targets = torch.tensor(np.array([chances for _, chances in train]), dtype=torch.float32)

    def loss_of(logits: torch.Tensor, group: list[int]) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(logits, targets[group])

    def judge(logits: np.ndarray) -> str:
        precision = average_precision_score(np.array([chances for _, chances in check]) > 0.5, logits, average=None)
        return f"average precision {precision.round(2)}, mean {precision.mean():.3f}"

    texts, check_texts = ([text for text, _ in part] for part in (train, check))
    biases = torch.full([len(corpus.EMOTIONS)], -3.0)
    adapt(starter(), texts, targets.any(1).tolist(), biases, loss_of, check_texts, judge, rng)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
