"""Rebuild the built-in tone head from the train and dev parts of UMSAB, AfriSenti and NewsMTSC.

python scripts/fit_tone_head.py DATA/sentiment WORK

WORK keeps the token states (5 GB), so that a second run only trains.
"""

import logging
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from polywire.sentiment.built_in import HEAD_FILE
from polywire.sources.labelled import read_labelled
from polywire.sources.news_sentences import read_news_sentences
from polywire.training.sentiment.head_examples import Example
from polywire.training.sentiment.head_fitting import fit_head

# Hausa alone has as many tweets as all of UMSAB.
MOST_TAUGHT, MOST_HELD_OUT = 7200, 324
EVENT_REPEATS = 3


def tweets(folder: Path) -> Iterator[Example]:
    data = read_labelled([folder])
    for language in np.unique(data.languages):
        train, dev = (
            np.random.default_rng(0).permutation(
                np.flatnonzero((data.languages == language) & (data.parts == part))
            )
            for part in ("train", "validation")
        )
        # Yoruba has no train part, and learns from the dev rows that are not held out.
        taught = (train if len(train) else dev[MOST_HELD_OUT:])[:MOST_TAUGHT]
        for held_out, rows in ((False, taught), (True, dev[:MOST_HELD_OUT])):
            for row in rows:
                label = data.labels[data.targets[row]]
                yield Example(data.texts[row], label, folder.name, language, held_out)


def news(path: Path) -> Iterator[Example]:
    """A sentence is taught about once an epoch: whole, or with a target marked."""
    for sentence in read_news_sentences(path):
        held_out = zlib.crc32(sentence.text.encode()) % 10 == 0
        if sentence.label:
            yield Example(sentence.text, sentence.label, "news", "english", held_out, share=0.4)
        for target in sentence.targets:
            span = target.start, target.end
            yield Example(sentence.text, target.label, "targets", "english", held_out, span, 0.6)


def events() -> Iterator[Example]:
    """Model-written and model-labelled. NewsMTSC judges people, and says nothing of a flood."""
    data = read_labelled([Path(__file__).with_name("tone_of_events.tsv")])
    for row, (text, target) in enumerate(zip(data.texts, data.targets, strict=True)):
        held_out = row % 6 == 0
        example = Example(text, data.labels[target], "events", "many", held_out)
        yield from [example] * (1 if held_out else EVENT_REPEATS)


def examples(folder: Path) -> list[Example]:
    return [
        *tweets(folder / "umsab"),
        *tweets(folder / "afrisenti"),
        *news(folder / "newsmtsc" / "train.jsonl"),
        *events(),
    ]


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("polywire").setLevel(logging.INFO)
    fit_head(examples(Path(sys.argv[1])), HEAD_FILE, Path(sys.argv[2]))
