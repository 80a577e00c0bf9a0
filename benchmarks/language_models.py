"""Time logits beside the papers' recipe on one GGUF: `python benchmarks/language_models.py DATA MODEL POSTS`.

Both get every core, and are timed with the model loaded, on the same posts. Ours goes through
the child process into the encrypted file, and pays for starting that process and for reading its instructions.
The recipe is llama-cpp-python's `create_chat_completion` under a JSON schema, with the paper's layout in our words:
the post, and then the eight names with no definitions.
"""

import json
import random
import sys
import time
from pathlib import Path

import numpy as np
from common import ENVIRONMENT, comments, project_of_texts
from llama_cpp import Llama

from deprisk_desktop.analysis.evaluation import evaluate
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order
from deprisk_desktop.inference.machine import cores
from deprisk_desktop.study import browsing, labelling, library, planning, projects
from deprisk_desktop.study.schemes import find_scheme

SCHEME = find_scheme()
SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "boolean"} for name in SCHEME.names},
    "required": list(SCHEME.names),
}


def by_recipe(model: Llama, texts: list[str]) -> tuple[float, np.ndarray]:
    started, answers = time.perf_counter(), []
    for text in texts:
        question = (
            f'Here is a comment from Reddit: "{text}"\nWhich of these emotions does it show? {", ".join(SCHEME.names)}.'
            "\nReply with a JSON object that gives true or false for each."
        )
        reply = model.create_chat_completion(
            [{"role": "user", "content": question}],
            response_format={"type": "json_object", "schema": SCHEMA},
            temperature=0,
        )
        said = json.loads(reply["choices"][0]["message"]["content"])
        answers.append([said[name] for name in SCHEME.names])
    return time.perf_counter() - started, np.array(answers, float)


def by_logits(name: str, texts: list[str]) -> tuple[float, np.ndarray, np.ndarray]:
    with project_of_texts(texts) as path, projects.open_project(path, ENVIRONMENT["DEPRISK_PASSPHRASE"]) as project:
        plan = planning.plan(project, Order(model=name, allow_unfit=True), Job())
        report = labelling.carry_out(project, plan, Job())
        results = browsing.read_results(project, report.run)
    print(f"  estimated {plan.seconds:.0f} s, took {report.seconds:.0f} s")
    return report.seconds, results.answers, results.probabilities


def main(public: Path, name: str, count: int) -> None:
    rng, lines = random.Random(0), (public / "depressionemo" / "val.json").read_text("utf-8").splitlines()
    long = rng.sample([json.loads(line) for line in lines], count)
    gold = np.array([SCHEME.answers_from(dict.fromkeys(post["emotions"], "yes")) for post in long])
    short = rng.sample([row["text"] for row in comments(public)], count)
    path = library.find_model(name, Job()).path
    model = Llama(str(path), n_ctx=2048, n_threads=cores(), n_threads_batch=cores(), verbose=False)
    by_recipe(model, ["To warm up."])
    for kind, texts in (("long", [post["text"] for post in long]), ("short", short)):
        (ours, answers, chances), (theirs, said) = by_logits(name, texts), by_recipe(model, texts)
        words = np.mean([len(text.split()) for text in texts])
        print(f"{kind}, {words:.0f} words: {ours / count:.2f} s a post against {theirs / count:.2f}", end=" ")
        print(f"(ratio {theirs / ours:.2f})", flush=True)
        if kind == "long":
            for who, given in (("logits", (answers, chances)), ("recipe", (said, said))):
                scores = evaluate(SCHEME, gold, *given)
                print(f"  {who}: AUROC {scores.auroc:.3f}, micro/macro F1 {scores.micro_f1:.3f}/{scores.macro_f1:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
