"""Meta-XNLG against its baselines on flan-t5-small, in languages unseen in task training.

    python benchmarks/generation_zero_shot.py FOLDER

The run is sized for 12 minutes of one core, and resumes from FOLDER. All settings were fixed
before any test item was scored.
"""

import json
import logging
import sys
from dataclasses import replace
from pathlib import Path

from harness import DATA

from polywire import Generator
from polywire.evaluation.generation import score_generation
from polywire.sources.generation_sets import ExampleColumns, read_labelled
from polywire.training.generator.data import by_language
from polywire.training.generator.plan import Plan
from polywire.training.generator.recipe import train_generator

BASE = "google/flan-t5-small"
SYSTEMS = ("base", "enz", "fine-tune", "maml")
TEST_ITEMS = 100
INPUT_TOKENS = 96
PLAIN_TEXTS = 80
META_STEPS = {"question": 50, "headline": 25}
# The paper's rates would barely move a model in so few steps.
PLAN = Plan(
    task="headline",
    base=BASE,
    max_input_tokens=INPUT_TOKENS,
    denoise_steps=40,
    max_steps=60,
    meta_steps=50,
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
        "headline": headlines("eng", "test")[::2] + headlines("fra", "dev"),
    }
    tests = {
        "question": spread(romanian[2]),
        "headline": spread(headlines("swa", "test")) + pidgin_test,
    }
    tested = {example.text for example in tests["headline"]}
    texts = [*labelled["question"], *labelled["headline"], *romanian[0], *pidgin]
    texts += headlines("swa", "dev")
    plain = [replace(e, answer="", reference="") for e in texts if e.text not in tested]
    groups = by_language(dict.fromkeys(plain)).values()
    return labelled, tests, [example for group in groups for example in group[:PLAIN_TEXTS]]


def train(folder, task, examples):
    """From the denoised model EnZ, and from EnZ the two that see a second language."""
    plan = replace(PLAN, task=task, base=str(folder / "denoised"), stages=["english"])
    train_generator(examples, [], folder / f"{task}-enz", plan)
    meta = replace(
        plan, base=str(folder / f"{task}-enz"), stages=["meta"], meta_steps=META_STEPS[task]
    )
    for method in ("fine-tune", "maml"):
        train_generator(examples, [], folder / f"{task}-{method}", replace(meta, method=method))


def written(folder, task, name, examples):
    """A system's first outputs and those after retries, kept so that a run resumes."""
    saved = folder / f"{task}-{name}.json"
    if not saved.exists():
        model = BASE if name == "base" else folder / f"{task}-{name}"
        first = Generator(model, max_input_tokens=INPUT_TOKENS, retry=False).generate(
            task, examples
        )
        slipped = [e for e, output in zip(examples, first, strict=True) if output.slipped_into]
        retrying = Generator(model, max_input_tokens=INPUT_TOKENS)
        again = dict(zip(slipped, retrying.generate(task, slipped), strict=True))
        texts = [(o.text, again.get(e, o).text) for e, o in zip(examples, first, strict=True)]
        saved.write_text(json.dumps(texts))
    return list(zip(*json.loads(saved.read_text()), strict=True))


def show(title, scores, figures):
    print(f"\n{title}\n| Language | System | {' | '.join(figures)} |")
    for row in scores.to_dicts():
        bounded = ([row[f"{name}{end}"] for end in ("", "_low", "_high")] for name in figures)
        cells = ("" if b[0] is None else "{:.1f} ({:.1f} to {:.1f})".format(*b) for b in bounded)
        print(f"| {row['lang']} | {row['system']} | {' | '.join(cells)} |")


def report(folder, task, examples):
    outputs = {name: written(folder, task, name, examples) for name in SYSTEMS}
    first, retried = ({name: both[n] for name, both in outputs.items()} for n in (0, 1))
    overlaps = ["rouge_l", "bleu", "chrf"]
    show(task, score_generation(examples, first), [*overlaps, "slipped"])
    for baseline in SYSTEMS[:-1]:
        gains = score_generation(examples, first, baseline=baseline).filter(system="maml")
        show(f"gain over {baseline}", gains, overlaps)
    show("after retries", score_generation(examples, retried), ["chrf", "slipped"])


def report_detector():
    """People's own texts: English ones should count as slips, and the language's own should not."""
    sets = {"ro": [questions(lang)[2] for lang in ("ro", "en")]}
    sets["sw"] = [headlines(lang, "test")[:400] for lang in ("swa", "eng")]
    for own, english in sets.values():
        systems = {"own": [e.reference for e in own], "English": [e.reference for e in english]}
        show(f"the detector, on {len(own)} references", score_generation(own, systems), ["slipped"])


def main(folder):
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("polywire").setLevel(logging.INFO)
    labelled, tests, texts = split()
    train_generator([], texts, folder / "denoised", replace(PLAN, stages=["denoise"]))
    for task, examples in tests.items():
        train(folder, task, labelled[task])
        report(folder, task, examples)
    report_detector()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
