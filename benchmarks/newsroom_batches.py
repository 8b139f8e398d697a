"""Story quality when a set arrives in parts, against the batch command on the whole of it.

    python benchmarks/newsroom_batches.py [SET...] [--batches 20]

Vectors are cached on disk, so a rerun after a change to the linker takes seconds. telegram-stream
has no story labels: it arrives in time order, and is scored on its model-labelled pairs.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from harness import DATA
from newsroom_harness import Prepared

from polywire import find_stories
from polywire.batch.vector_cache import CachingEncoder
from polywire.evaluation.clusters import bcubed
from polywire.sources.table import read_table
from polywire.stories.encoding import story_encoder

LABELLED = ["allsides-test", "ecbplus", "ntrex-mixed"]


def live_stories(articles, batches):
    with (
        tempfile.TemporaryDirectory() as folder,
        Prepared(articles).open(Path(folder) / "news.db") as room,
    ):
        for part in np.array_split(np.arange(len(articles)), batches):
            room.add([articles[row] for row in part])
        return dict(room.get_table().select("id", "story").iter_rows())


def on_pairs(story_of):
    lines = (DATA / "pairs" / "telegram-stream.jsonl").read_text().splitlines()
    pairs = [json.loads(line) for line in lines]
    scores = []
    for kind in sorted({pair["kind"] for pair in pairs}):
        chosen = [pair for pair in pairs if pair["kind"] == kind]
        said = np.array([story_of[pair["a"]] == story_of[pair["b"]] for pair in chosen])
        true = np.array([bool(pair["label"]) for pair in chosen])
        scores.append(f"{kind} P {true[said].mean():.2f} R {said[true].mean():.2f}")
    return ", ".join(scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=LABELLED)
    parser.add_argument("--batches", type=int, default=20)
    options = parser.parse_args()
    encoder = CachingEncoder(story_encoder())
    for name in options.sets:
        table = read_table(DATA / "stories" / f"{name}.jsonl")
        ids = [article.id for article in table.articles]
        in_time = sorted(
            table.articles, key=lambda at: at.published.timestamp() if at.published else 0
        )
        live = live_stories(in_time, options.batches)
        batch = dict(find_stories(table.articles, model=encoder).select("id", "story").iter_rows())
        results = {"batch": [batch[i] for i in ids], "live": [live[i] for i in ids]}
        if "story" in table.frame:
            truth = table.frame["story"].gather(table.rows).to_list()
            scores = {way: bcubed(found, truth) for way, found in results.items()}
            shown = (
                f"{way} {s.f1:.3f} (P {s.precision:.3f} R {s.recall:.3f})"
                for way, s in scores.items()
            )
            print(f"{name}: {', '.join(shown)}, gap {scores['batch'].f1 - scores['live'].f1:+.3f}")
        else:
            print(f"{name}: B-cubed F1 of live against batch {bcubed(*results.values()).f1:.3f}")
            print(f"  batch: {on_pairs(batch)}\n  live: {on_pairs(live)}")


if __name__ == "__main__":
    main()
