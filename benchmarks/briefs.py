"""Briefs: overlap with journalists' summaries, sentence splitting, and time on a real stream.

python benchmarks/briefs.py quality [--part tuning] [--transformer]
python benchmarks/briefs.py sentences
python benchmarks/briefs.py speed STORIES.jsonl
"""

import argparse
import hashlib
import json
from itertools import accumulate, groupby
from statistics import fmean

import numpy as np
from harness import DATA, interleaved

import polywire
from polywire.batch.given_stories import label_numbers
from polywire.briefs.candidates import candidates
from polywire.briefs.writing import brief_story, summarize_article
from polywire.evaluation.overlap import score_overlap
from polywire.reports.stories import render_stories
from polywire.sources.table import read_table
from polywire.stories.assembling import assemble
from polywire.text.sentences import split_sentences

XLSUM = {"arabic": "ar", "chinese": "zh", "english-xsum": "en", "spanish": "es", "yoruba": "yo"}
NTREX = {
    "src.eng": "en",
    "ref.rus": "ru",
    "ref.zho-CN": "zh",
    "ref.arb": "ar",
    "ref.amh": "am",
    "ref.tha": "th",
}


def read_xlsum(name, part):
    """One half of a language's articles, by a hash of the text, and their summaries."""
    with (DATA / "generation" / "xlsum" / f"{name}.jsonl").open(encoding="utf-8") as lines:
        rows = [
            row
            for row in map(json.loads, lines)
            if hashlib.sha256(row["text"].encode()).digest()[0] % 2 == (part == "held-out")
        ]
    articles = [polywire.Article("", text=row["text"], lang=XLSUM[name]) for row in rows]
    return articles, [row["summary"] for row in rows]


def first_sentence(article):
    return "".join(split_sentences(article.text, article.lang)[:1])


def most_central_to(encoder):
    """A brief's candidates, chosen by position and the centrality of their sentence vectors."""

    def choose(article):
        pool = [c for c in candidates(article, 12) if c.whole and not c.leans]
        if len(pool) < 2:
            return summarize_article(article, 1)
        vectors = encoder.encode([candidate.text for candidate in pool])
        centrality = vectors @ vectors.sum(axis=0) - 1
        prior = (1 + np.array([candidate.position for candidate in pool])) ** -0.05
        return pool[np.argmax(centrality * prior)].text

    return choose


def quality(part, transformer):
    systems = {"first sentence": first_sentence, "brief": lambda a: summarize_article(a, 1)}
    if transformer:
        systems["LaBSE"] = most_central_to(polywire.Encoder())
    sets = {name: read_xlsum(name, part) for name in XLSUM}
    print("ROUGE-L / chrF:", *(f"{name} ({len(sets[name][0])})" for name in sets), "mean")
    for system, write in systems.items():
        scores = [
            score_overlap([write(article) for article in articles], summaries)
            for articles, summaries in sets.values()
        ]
        cells = [(score.rouge_l, score.chrf) for score in scores]
        cells.append(tuple(map(fmean, zip(*cells, strict=True))))
        print(system, *(f"{rouge:.2f} / {chrf:.2f}" for rouge, chrf in cells), sep=" | ")


def ends(sentences):
    """Where sentences end within a text, counted in characters other than white space."""
    return set(accumulate(len("".join(sentence.split())) for sentence in sentences[:-1]))


def sentences():
    """Join each NTREX article's lines, less its headline, and try to find them again."""
    folder = DATA / "parallel" / "ntrex"
    documents = (folder / "DOCUMENT_IDS.tsv").read_text(encoding="utf-8").splitlines()
    for name, lang in NTREX.items():
        lines = (folder / f"newstest2019-{name}.txt").read_text(encoding="utf-8").split("\n")
        right = found = wanted = 0
        for _, group in groupby(zip(documents, lines, strict=False), key=lambda pair: pair[0]):
            body = [line for _, line in group][1:]
            truth, guess = ends(body), ends(split_sentences(" ".join(body), lang))
            right, found, wanted = (
                right + len(truth & guess),
                found + len(guess),
                wanted + len(truth),
            )
        print(f"{lang}: precision {right / found:.2f}, recall {right / wanted:.2f}")


def speed(path):
    table = read_table(path)
    stories = assemble(table.articles, label_numbers(table, "story"))
    seconds = interleaved(
        {
            "briefs": lambda: [brief_story(story) for story in stories],
            "summarize by story, from the file": lambda: polywire.summarize(path, by="story"),
            "report, with its briefs": lambda: render_stories(stories, title="Stream"),
        }
    )
    print(f"{len(stories):,} stories of {sum(len(story.articles) for story in stories):,} articles")
    for job, median in seconds.items():
        print(f"{job}: {median:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=["quality", "sentences", "speed"])
    parser.add_argument("table", nargs="?", help="for speed: what `polywire stories -o` wrote")
    parser.add_argument("--part", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--transformer", action="store_true")
    arguments = parser.parse_args()
    if arguments.figure == "quality":
        quality(arguments.part, arguments.transformer)
    elif arguments.figure == "sentences":
        sentences()
    else:
        speed(arguments.table)
