"""Step 1, optional: have bart-large-mnli read again the texts listed in `data/teacher.txt`, and rewrite it."""

import sys
from pathlib import Path

import corpus
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

TEACHER = "facebook/bart-large-mnli"
# The emotions under the names that their authors gave them.
NAMES = [
    name.replace("cognitive_dysfunction", "brain dysfunction (forget)").replace("_", " ") for name in corpus.EMOTIONS
]


@torch.inference_mode()
def main(public: Path) -> None:
    tokeniser = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModelForSequenceClassification.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    posts = corpus.read_posts(public) + corpus.written_posts() + corpus.long_posts()
    texts = {corpus.key_of(words): words for post in posts for words, _ in post.sentences()}
    texts |= {post.key: post.text for post in posts}
    claims, lines = [f"This example is {name}." for name in NAMES], []
    for key in corpus.teacher_chances():
        pairs = tokeniser(
            [texts[key]] * len(claims),
            claims,
            truncation="only_first",
            max_length=320,
            padding=True,
            return_tensors="pt",
        )
        contradiction, _, entailment = model(**pairs, use_cache=False).logits.float().T
        lines.append(f"{key}|{' '.join(f'{chance:.3f}' for chance in torch.sigmoid(entailment - contradiction))}\n")
    (corpus.DATA / "teacher.txt").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
