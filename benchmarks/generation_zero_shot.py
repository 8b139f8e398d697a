"""Meta-XNLG against its baselines on flan-t5-small, in languages unseen in task training.

    python benchmarks/generation_zero_shot.py FOLDER

The run is sized for 20 minutes of one core, and resumes from FOLDER. All settings were fixed
before any test item was scored.
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

from harness import DATA

from polywire.sources.generation_sets import ExampleColumns, read_labelled
from polywire.training.generator.plan import Plan
from polywire.training.generator.recipe import train_generator

BASE = "google/flan-t5-small"
TEST_ITEMS = 100
INPUT_TOKENS = 128
# The paper's rates would barely move a model in so few steps.
PLAN = Plan(
    task="headline",
    base=BASE,
    max_input_tokens=INPUT_TOKENS,
    denoise_steps=100,
    max_steps=120,
    meta_steps=60,
    outer_rate=3e-4,
    inner_rate=1e-2,
)


def questions(lang):
    """XQuAD is parallel, so its articles are dealt out: to English, to German and to the test."""
    path = DATA / "generation" / "xquad" / f"xquad.{lang}.json"
    examples = read_labelled(path, "question", ExampleColumns())
    passages = list(dict.fromkeys(example.text for example in examples))
    assert len(passages) == 240, "48 articles of 5 passages"
    parts = [set(passages[:120]), set(passages[120:180]), set(passages[180:])]
    return [[example for example in examples if example.text in part] for part in parts]


def headlines(lang, part):
    path = DATA / "generation" / "masakhanews" / lang / f"{part}.tsv"
    return read_labelled(path, "headline", ExampleColumns())


def spread(examples):
    return [examples[n * len(examples) // TEST_ITEMS] for n in range(TEST_ITEMS)]


def split():
    """For each task its labelled and its test examples, and unlabelled text in every language."""
    english, german, romanian = map(questions, ("en", "de", "ro"))
    pidgin = headlines("pcm", "dev")
    pidgin_test = spread(pidgin)
    labelled = {
        "question": english[0] + german[1],
        "headline": headlines("eng", "test") + headlines("fra", "dev"),
    }
    tests = {
        "question": spread(romanian[2]),
        "headline": spread(headlines("swa", "test")) + pidgin_test,
    }
    tested = {example.text for example in tests["headline"]}
    texts = [*labelled["question"], *labelled["headline"], *romanian[0], *pidgin]
    texts += headlines("swa", "dev")
    plain = [replace(e, answer="", reference="") for e in texts if e.text not in tested]
    return labelled, tests, list(dict.fromkeys(plain))


def train(folder, labelled, texts):
    """One denoised model for both tasks; from it EnZ; and from EnZ the two that see a language."""
    train_generator([], texts, folder / "denoised", replace(PLAN, stages=["denoise"]))
    for task, examples in labelled.items():
        plan = replace(PLAN, task=task, base=str(folder / "denoised"), stages=["english"])
        train_generator(examples, [], folder / f"{task}-enz", plan)
        for method in ("fine-tune", "maml"):
            base = str(folder / f"{task}-enz")
            meta = replace(plan, base=base, stages=["meta"], method=method)
            train_generator(examples, [], folder / f"{task}-{method}", meta)


def main(folder):
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("polywire").setLevel(logging.INFO)
    labelled, tests, texts = split()
    train(folder, labelled, texts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
