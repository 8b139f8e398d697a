"""Rebuild `language_means.npz`: the mean LaBSE vector of news in each language."""

import json
import os
import random
from collections import defaultdict
from pathlib import Path

import numpy as np

from polywire import Encoder
from polywire.sources.table import read_table
from polywire.text.language import normalize_language

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("POLYWIRE_DATA", ROOT.parent / "shared" / "data"))
TEXTS_A_LANGUAGE = 200


def news():
    by_language = defaultdict(list)
    for name in ("pairs/semeval22", "pairs/semeval22-mixed"):
        for article in read_table(DATA / name / "articles.jsonl").articles:
            by_language[article.lang].append(article.content)
    for folder in sorted((DATA / "generation/masakhanews").iterdir()):
        articles = read_table(sorted(folder.iterdir())[0]).articles
        by_language[normalize_language(folder.name)] += [article.content for article in articles]
    return by_language


def wikipedia():
    by_language = {}
    for path in sorted((DATA / "generation/xquad").glob("xquad.*.json")):
        pages = json.loads(path.read_bytes())["data"]
        texts = [part["context"] for page in pages for part in page["paragraphs"][:2]]
        by_language[path.name.split(".")[1]] = texts
    return by_language


def main():
    encoder = Encoder(fast=True, max_tokens=96)
    draw = random.Random(0)

    def mean(texts):
        chosen = draw.sample(texts, min(len(texts), TEXTS_A_LANGUAGE))
        # A third are cut to a headline's length, so that the mean suits both.
        chosen = [text[:80] if n % 3 == 0 else text for n, text in enumerate(chosen)]
        return encoder.encode(chosen).mean(axis=0)

    means = {code: mean(texts) for code, texts in sorted(news().items()) if len(texts) >= 100}
    means["und"] = np.mean(list(means.values()), axis=0)
    # The same paragraphs in many languages show how a language differs from the rest.
    parallel = {code: mean(texts) for code, texts in wikipedia().items()}
    shift = means["und"] - np.mean(list(parallel.values()), axis=0)
    means = {code: vector + shift for code, vector in parallel.items()} | means
    np.savez_compressed(
        ROOT / "src/polywire/inference/language_means.npz",
        space=encoder.space,
        languages=list(means),
        means=np.array(list(means.values()), dtype=np.float16),
    )
    print(*means)


if __name__ == "__main__":
    main()
