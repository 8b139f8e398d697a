"""The sets that the same-story score's constants are chosen on. None is a test set.

python benchmarks/stories_development.py
"""

import json
import random
from importlib.resources import files

import polars as pl
from harness import DATA
from stories import semeval_pairs

import polywire
from polywire.batch.stories import link_table
from polywire.batch.vector_cache import CachingEncoder
from polywire.evaluation.clusters import bcubed
from polywire.evaluation.stories import score_judgements
from polywire.sources.table import read_frame, read_table
from polywire.stories.encoding import story_encoder

SUBJECTS = "Trump Obama Biden Facebook Clinton Sanders China Iran Russia Romney Senate FBI".split()  # noqa: SIM905


def allsides(stories):
    frame = read_frame(DATA / "stories/allsides-train.jsonl")
    return frame.filter(pl.col("story").is_in(frame["story"].unique().sort()[:stories].implode()))


def translated_extracts(paragraphs, languages_each, paragraphs_a_page=2):
    """Overlapping two-thirds of XQuAD's paragraphs, each in a few of its 12 languages."""
    draw, by_language = random.Random(0), {}
    for path in sorted((DATA / "generation/xquad").glob("xquad.*.json")):
        pages = json.loads(path.read_bytes())["data"]
        parts = [part for page in pages for part in page["paragraphs"][:paragraphs_a_page]]
        by_language[path.name.split(".")[1]] = [part["context"] for part in parts]
    rows = []
    for story in range(paragraphs):
        for lang in draw.sample(sorted(by_language), languages_each):
            text = by_language[lang][story]
            start = draw.choice([0, 1, 2]) * len(text) // 6
            rows.append({"story": story, "lang": lang, "text": text[start:][: 2 * len(text) // 3]})
    return pl.DataFrame(rows)


def small_files():
    """Kinds of file with a handful of rows: on one event, and on several that share a name."""
    events = allsides(2676).partition_by("story")
    kinds = {
        "one event": events[:60],
        "five events on one subject": [],
        "three, three rows each": [],
    }
    for name in SUBJECTS:
        own = [rows for rows in events if rows["title"].str.contains(name).all()]
        kinds["five events on one subject"].append(pl.concat(rows[:1] for rows in own[:5]))
        kinds["three, three rows each"].append(pl.concat(own[:3]))
    return kinds


def development_sets():
    sample = read_frame(str(files("polywire") / "sample/news.jsonl")).rename({"event": "story"})
    return {
        "allsides-train, 500 stories": allsides(500),
        "the bundled sample": sample,
        "XQuAD extracts, 6 languages each": translated_extracts(96, 6),
        "XQuAD extracts, a third of them": translated_extracts(96, 6).sample(fraction=0.33, seed=0),
    }


def main():
    encoders = {
        mode: CachingEncoder(story_encoder(fast=mode == "fast")) for mode in ("fast", "exact")
    }
    for name, frame in development_sets().items():
        for mode, encoder in encoders.items():
            scores = bcubed(link_table(read_table(frame), encoder).story, frame["story"].to_list())
            print(f"{name}, {mode}: {scores.f1:.3f} ({scores.precision:.3f}, {scores.recall:.3f})")
    for name, frames in small_files().items():
        found = (link_table(read_table(frame), encoders["fast"]).story for frame in frames)
        scores = [
            bcubed(s, frame["story"].to_list()).f1 for s, frame in zip(found, frames, strict=True)
        ]
        print(f"small files, {name}: {sum(scores) / len(scores):.3f}")
    articles, pairs = semeval_pairs("semeval22", held_out=False)
    print(score_judgements(polywire.score_pairs(articles, pairs, model=encoders["fast"])))


if __name__ == "__main__":
    main()
