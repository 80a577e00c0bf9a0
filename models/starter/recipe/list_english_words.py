"""List the everyday English words that settle a post's language: those that recur in the public training text."""

import re
import sys
from collections import Counter
from pathlib import Path

import corpus

FEWEST_POSTS = 3


def main(public: Path) -> None:
    texts = [text for text, _ in corpus.goemotions(public)]
    texts += [row["post"] for row in corpus.public_rows(public, "reddit-communities")]
    texts += [post.text for post in corpus.written_sentences() + corpus.written_posts()]
    plain = (corpus.plain_words(text).lower().replace("'", "") for text in texts)
    counts = Counter(word for text in plain for word in set(re.findall(r"\b[a-z]+\b", text)))
    words = sorted(word for word, posts in counts.items() if posts >= FEWEST_POSTS)
    (corpus.STARTER / "english-words.txt").write_text("\n".join(words) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
