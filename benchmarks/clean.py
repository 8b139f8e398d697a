"""`clean` against a datasketch pipeline. Usage: python benchmarks/clean.py {speed,planted}…"""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pycld2
import regex
from datasketch import MinHash, MinHashLSH
from harness import DATA, interleaved

from polywire import clean_corpus, read_articles
from polywire.corpus.sketches import NEAR_DUPLICATE, SHINGLE_WORDS, SIGNATURE_SIZE
from polywire.sources.output import write_table

# NTREX's name, the language's code and its script.
LANGUAGES = [
    ("src.eng", "en", "Latin"),
    ("ref.rus", "ru", "Cyrillic"),
    ("ref.arb", "ar", "Arabic"),
    ("ref.hin", "hi", "Devanagari"),
    ("ref.zho-CN", "zh", "Han"),
    ("ref.tha", "th", "Thai"),
    ("ref.amh", "am", "Ethiopic"),
    ("ref.tam", "ta", "Tamil"),
]
SCRIPTS = {code: regex.compile(rf"\p{{{script}}}+") for _, code, script in LANGUAGES}
WORDS = regex.compile(r"[\p{Han}\p{Thai}]|[[\p{L}\p{M}\p{Nd}]--[\p{Han}\p{Thai}]]+", regex.V1)
LETTERS = regex.compile(r"\p{L}+")


def ntrex(name: str) -> list[str]:
    return (DATA / f"parallel/ntrex/newstest2019-{name}.txt").read_text("utf-8").splitlines()


def shingles(text: str) -> set[bytes]:
    found = WORDS.findall(text.lower())
    starts = range(len(found) - SHINGLE_WORDS + 1)
    return {" ".join(found[start : start + SHINGLE_WORDS]).encode() for start in starts}


class Datasketch:
    """The same steps, words and settings, a row at a time."""

    def __init__(self) -> None:
        self.seen: set[tuple[str, str]] = set()
        self.index = MinHashLSH(NEAR_DUPLICATE, SIGNATURE_SIZE)
        self.blank = MinHash(SIGNATURE_SIZE)

    def keeps(self, text: str, lang: str) -> bool:
        if (text, lang) in self.seen:
            return False
        self.seen.add((text, lang))
        try:
            sure, _, guesses = pycld2.detect(text[:120], isPlainText=True)
        except pycld2.error:
            sure = False
        if not (sure and guesses[0][1] == lang):
            own, letters = ("".join(kind.findall(text[:400])) for kind in (SCRIPTS[lang], LETTERS))
            if sure or 3 * len(own) < len(letters):
                return False
        return len(text) >= 20 and self.is_new(text)

    def is_new(self, text: str) -> bool:
        if not (found := shingles(text)):
            return True
        signature = self.blank.copy()
        signature.update_batch(found)
        if self.index.query(signature):
            return False
        self.index.insert(len(self.index.keys), signature, check_duplication=False)
        return True


def with_datasketch(source: Path, target: Path) -> None:
    pipeline = Datasketch()
    with source.open(encoding="utf-8") as lines, target.open("w", encoding="utf-8") as kept:
        kept.writelines(line for line in lines if pipeline.keeps(**json.loads(line)))


def with_polywire(source: Path, target: Path) -> None:
    write_table(clean_corpus(source).kept, target)


def corpora() -> Iterator[tuple[str, pl.DataFrame]]:
    rows = [(text, code) for name, code, _ in LANGUAGES for text in ntrex(name)]
    yield "sentences in 8 scripts", pl.DataFrame(rows, ["text", "lang"], orient="row")
    stream = read_articles(DATA / "stories/telegram-stream.jsonl").select("text", "lang")
    yield "articles", stream.drop_nulls().filter(pl.col("lang").is_in(["en", "ru"]))


def speed() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "corpus.jsonl")
        for name, corpus in corpora():
            write_table(corpus, source)
            jobs = {"polywire": with_polywire, "datasketch": with_datasketch}
            outputs = {who: Path(scratch, f"{who}.jsonl") for who in jobs}
            seconds = interleaved({who: partial(jobs[who], source, outputs[who]) for who in jobs})
            for who, taken in seconds.items():
                kept = outputs[who].read_bytes().count(b"\n")
                print(f"{name}, {who}: {len(corpus) / taken:,.0f} rows/s, {kept} of {len(corpus)}")
            print(f"{seconds['datasketch'] / seconds['polywire']:.1f} times as fast", flush=True)


def planted() -> None:
    """Passages of 8 sentences, and copies with a few characters cut, replaced or added."""
    random = np.random.default_rng(1)
    bands = {"0.9 or more": (0.9, 1.01), "0.8 to 0.9": (0.8, 0.9), "under 0.8": (0, 0.8)}
    rows = []
    for name, code, script in LANGUAGES:
        lines = ntrex(name)
        originals = [" ".join(lines[start : start + 8]) for start in range(0, len(lines), 8)]
        copies = []
        for text in originals:
            copy = text
            for _ in range(random.choice([1, 1, 1, 2, 8])):
                at, donor = random.integers(len(copy)), random.integers(len(text))
                cut, added = random.integers(1, 8, 2)
                copy = copy[:at] + text[donor : donor + added] + copy[at + cut :]
            copies.append(copy)
        dropped = clean_corpus(originals + copies, lang=code, skip=["language"]).dropped
        found = set(dropped.filter(pl.col("reason") == "near duplicate")["row"])
        peer = Datasketch()
        new = [peer.is_new(text) for text in originals + copies]
        for row, (text, copy) in enumerate(zip(originals, copies, strict=True), len(originals)):
            first, second = shingles(text), shingles(copy)
            jaccard = len(first & second) / len(first | second)
            for band, (low, high) in bands.items():
                if low <= jaccard < high and text != copy:
                    rows.append((script, band, row + 1 in found, not new[row]))
    table = pl.DataFrame(rows, ["script", "Jaccard", "polywire", "datasketch"], orient="row")
    shares = [pl.len(), (pl.mean("polywire", "datasketch") * 100).round(1)]
    with pl.Config(tbl_rows=-1):
        print(table.group_by("Jaccard").agg(shares).sort("Jaccard"))
        print(table.group_by("Jaccard", "script").agg(shares).sort("Jaccard", "script"))


if __name__ == "__main__":
    for job in sys.argv[1:]:
        {"speed": speed, "planted": planted}[job]()
