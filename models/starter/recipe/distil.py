"""Teach a tiny BERT to estimate a larger one's sentence vectors. Weights have their GGUF names. It wants a GPU."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

type Weights = dict[str, Tensor]

PAD, CLS, SEP, FIRST_WORD = 0, 101, 102, 1996
LONGEST, POSITIONS, BATCH, BATCHES_SORTED = 64, 256, 2048, 16
HEAD_WIDTH, HIDDEN, LEARNING_RATE = 64, 384, 3e-3


def embed(weights: Weights, ids: Tensor, heads: int) -> Tensor:
    """As llama.cpp runs a BERT with mean pooling."""

    def dense(x: Tensor, name: str) -> Tensor:
        return functional.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def norm(x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], weights[f"{name}.weight"], weights[f"{name}.bias"], 1e-12)

    real = ids != PAD
    x = functional.embedding(ids, weights["token_embd.weight"]) + weights["position_embd.weight"][: ids.shape[1]]
    x = norm(x + weights["token_types.weight"][0], "token_embd_norm")
    for layer in (name.removesuffix("ffn_up.bias") for name in sorted(weights) if name.endswith("ffn_up.bias")):
        q, k, v = (dense(x, f"{layer}attn_{part}").unflatten(2, (heads, -1)).transpose(1, 2) for part in "qkv")
        seen = functional.scaled_dot_product_attention(q, k, v, real[:, None, None]).transpose(1, 2).flatten(2)
        x = norm(x + dense(seen, f"{layer}attn_output"), f"{layer}attn_output_norm")
        inner = functional.gelu(dense(x, f"{layer}ffn_up"), approximate="tanh")
        x = norm(x + dense(inner, f"{layer}ffn_down"), f"{layer}layer_output_norm")
    return (x * real[..., None]).sum(1) / real.sum(1, keepdim=True)


def in_four_bits(matrix: Tensor) -> Tensor:
    """Q4_0's values, with the gradient of the unrounded ones."""
    blocks = matrix.detach().reshape(-1, 32)
    step = blocks.gather(1, blocks.abs().argmax(1, keepdim=True)) / -8
    return matrix + (((blocks / step + 8.5).floor().clamp(0, 15) - 8) * step - blocks).view_as(matrix)


@dataclass
class Texts:
    """Real sentences, and endless variations on them for the teacher to read."""

    sentences: Tensor  # token ids, padded, without the marks at their ends
    shares: Tensor  # how often each is drawn
    stops: Tensor  # the tokens that people leave out
    alike: Tensor  # by token: its nearest others

    def varied(self, count: int) -> Tensor:
        def chance(*shape: int) -> Tensor:
            return torch.rand(count, *shape or (1,))

        def drawn(shares: Tensor) -> Tensor:
            return self.sentences[torch.multinomial(shares, count, replacement=True)].long()

        def opening(ids: Tensor, share: float) -> Tensor:
            return ids * (torch.arange(ids.shape[1]) < 22 * chance() * (chance() < share))

        # A statement may reach the model cut short, or run on from its neighbours.
        plain, middle, place = torch.ones_like(self.shares), drawn(self.shares), torch.arange(self.sentences.shape[1])
        cut = ((middle > 0).sum(1, keepdim=True) * chance()).long()
        middle *= ((place <= cut) | (chance() > 0.15)) & ((place >= cut) | (chance() > 0.15))
        ids = torch.cat([opening(drawn(plain), 0.3), middle, opening(drawn(plain), 0.3)], 1)
        ids *= ~(torch.isin(ids, self.stops) & (chance() < 0.35)) & (chance(ids.shape[1]) > 0.1 * (chance() < 0.3))
        swapped, real = chance(ids.shape[1]) / (0.5 * chance() * (chance() < 0.8)), ids > 0
        near = self.alike[ids, (chance(ids.shape[1]) ** 2 * self.alike.shape[1]).long()]
        common = drawn(plain).gather(1, (chance(ids.shape[1]) * 6).long())
        anything = torch.randint_like(ids, FIRST_WORD, len(self.alike))
        for others, share in ((near, 1), (common, 0.35), (anything, 0.15)):
            ids = torch.where(swapped < share, others, ids)
        return enclosed(ids * real)

    def batches(self) -> Iterator[Tensor]:
        """Of like length."""
        while True:
            ids = self.varied(BATCH * BATCHES_SORTED)
            lengths, order = (ids > 0).sum(1).sort()
            widths = lengths[BATCH - 1 :: BATCH].tolist()
            for number in torch.randperm(BATCHES_SORTED).tolist():
                yield ids[order.split(BATCH)[number], : widths[number]]


def enclosed(ids: Tensor) -> Tensor:
    ids = ids.gather(1, (ids == PAD).byte().argsort(dim=1, stable=True))[:, : LONGEST - 2]
    ids = functional.pad(functional.pad(ids, (1, 0), value=CLS), (0, 1))
    return ids.scatter(1, (ids > 0).sum(1, keepdim=True), SEP)


class Student:
    def __init__(self, teacher: Weights, layers: int, width: int, neurons: int) -> None:
        table = teacher["token_embd.weight"]
        self.heads, self._table = width // HEAD_WIDTH, (table - table.mean(0)) / table.std()
        shapes = {"attn_q": (width, width), "attn_k": (width, width), "attn_v": (width, width)}
        shapes |= {"attn_output": (width, width), "ffn_up": (neurons, width), "ffn_down": (width, neurons)}
        shapes = {f"blk.{n}.{name}": shape for n in range(layers) for name, shape in shapes.items()}
        shapes |= {"hidden": (HIDDEN, width), "output": (table.shape[1], HIDDEN)}
        norms = [f"blk.{n}.{name}_output_norm" for n in range(layers) for name in ("attn", "layer")]
        shapes |= dict.fromkeys(["token_embd_norm", *norms], (width,))
        self.trained = {
            # A word starts as the teacher has it, so that a rare one means something. It then gains its own part.
            "projection": torch.linalg.svd(self._table, full_matrices=False).Vh[:width].T.contiguous() * 0.1,
            "token_embd.weight": torch.zeros(len(table), width),
            "position_embd.weight": torch.randn(POSITIONS, width) * 0.05,
            "token_types.weight": torch.zeros(2, width),
        }
        for name, shape in shapes.items():
            start = torch.randn(shape) * 0.5 * shape[1] ** -0.5 if shape[1:] else torch.ones(shape)
            self.trained |= {f"{name}.weight": start, f"{name}.bias": torch.zeros(shape[0])}
        tensors = [each.requires_grad_() for each in self.trained.values()]
        groups = [{"params": [t for t in tensors if t.ndim == n], "weight_decay": 0.03 * (n - 1)} for n in (1, 2)]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def weights(self) -> Weights:
        weights = dict(self.trained)
        weights["token_embd.weight"] = weights["token_embd.weight"] + self._table @ weights.pop("projection")
        return weights

    def __call__(self, ids: Tensor, rounded: bool) -> Tensor:
        weights = {
            name: in_four_bits(value.float()) if rounded and is_rounded(name, value) else value
            for name, value in self.weights().items()
        }
        with torch.autocast(ids.device.type, torch.bfloat16):
            pooled = embed(weights, ids, self.heads)
        hidden = functional.linear(pooled.float(), weights["hidden.weight"], weights["hidden.bias"]).relu()
        return functional.linear(hidden, weights["output.weight"], weights["output.bias"])


def is_rounded(name: str, value: Tensor) -> bool:
    return name == "token_embd.weight" or (name.startswith("blk.") and value.ndim == 2)


class Course:
    """The teacher, and how a student's error is weighed: most in the directions that the heads read."""

    def __init__(
        self, teacher: Weights, heads: int, sample: Tensor, stating: Tensor, reading: Tensor, grave: int
    ) -> None:
        """`stating` turns a vector into logits of statements, with its bias last; one of those is `grave`."""
        self._teacher = {name: value.half() for name, value in teacher.items()}
        self._heads, self._stating, self._grave = heads, stating, grave
        vectors = self.vectors(sample)
        self.centre, self.scale = vectors.mean(0), vectors.std(0)
        self._reading = reading / (vectors @ reading).std(0).clamp(1e-6)

    @torch.no_grad()
    def vectors(self, ids: Tensor) -> Tensor:
        return torch.cat([embed(self._teacher, part, self._heads) for part in ids.split(BATCH)]).float()

    def errors(self, answer: Tensor, vectors: Tensor) -> Tensor:
        """The shares of the variance that are left, in all and of what heads read; and the statements' errors."""
        estimate = self.centre + answer * self.scale
        said, stated = (each @ self._stating[:-1] + self._stating[-1] for each in (estimate, vectors))
        wrong = functional.binary_cross_entropy_with_logits(said, stated.sigmoid(), reduction="none")
        wrong = wrong - functional.binary_cross_entropy_with_logits(stated, stated.sigmoid(), reduction="none")
        missed = (stated - said)[:, self._grave].relu().square() * stated[:, self._grave].add(1).sigmoid()
        left = ((estimate - vectors) / self.scale, (estimate - vectors) @ self._reading)
        return torch.stack([*(each.square().mean() for each in left), wrong.mean(), missed.mean()])

    def step(self, student: Student, ids: Tensor, vectors: Tensor, progress: float) -> None:
        whole, read, wrong, missed = self.errors(student(ids, rounded=progress > 0.7), vectors)
        (0.5 * whole + read + 4 * wrong + 0.2 * missed).backward()
        torch.nn.utils.clip_grad_norm_(student.trained.values(), 1.0)
        for group in student.optimiser.param_groups:
            group["lr"] = LEARNING_RATE * min(progress / 0.03, 1, (1.005 - progress) / 0.7)
        student.optimiser.step()
        student.optimiser.zero_grad()


def prepare(given: Weights, heads: int) -> tuple[Weights, Texts, Course, Tensor]:
    """The teacher, the texts, the course, and the sentences that are held out."""
    teacher = {name: value.float() for name, value in given.items() if "." in name}
    seen, unseen = (given["sentences"][rows].long() for rows in (~given["held out"], given["held out"]))
    course = Course(teacher, heads, enclosed(seen), given["stating"], given["reading"], int(given["grave"]))
    stated = (course.vectors(enclosed(seen)) @ given["stating"][:-1] + given["stating"][-1]).sigmoid()
    table = functional.normalize(teacher["token_embd.weight"] - teacher["token_embd.weight"].mean(0))
    alike = torch.cat([(rows @ table[FIRST_WORD:].T).topk(25).indices[:, 1:] for rows in table.split(4096)])
    shares = 1 + 2 * stated.amax(1) + 3 * stated[:, int(given["grave"])]
    return teacher, Texts(seen, shares, given["stops"], alike + FIRST_WORD), course, enclosed(unseen)
