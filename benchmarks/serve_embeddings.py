"""`/v1/embeddings` with concurrent callers, against one call of `Encoder.encode`.

    python benchmarks/serve_embeddings.py [TEXTS]

The texts are telegram-stream's headlines. Answers come in base64, as OpenAI's client asks for them.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import DATA, interleaved
from serve_harness import serving

from polywire import Encoder
from polywire.sources.table import read_table

CALLERS_AND_TEXTS = ((4, 64), (16, 8), (32, 1))


def call(server, texts, callers, size):
    bodies = [
        json.dumps({"input": texts[start : start + size], "encoding_format": "base64"}).encode()
        for start in range(0, len(texts), size)
    ]

    def caller(number):
        client = server.client()
        for body in bodies[number::callers]:
            client.read("/v1/embeddings", body)

    with ThreadPoolExecutor(callers) as threads:
        list(threads.map(caller, range(callers)))


def main(count=256):
    articles = read_table(DATA / "stories" / "telegram-stream.jsonl").articles
    texts = list(dict.fromkeys(article.title for article in articles))[: int(count)]
    encoder = Encoder()
    with TemporaryDirectory() as folder, serving(Path(folder, "empty.db")) as server:
        encoder.encode(texts[:16])
        call(server, texts[:16], 2, 8)
        jobs = {"Encoder.encode": partial(encoder.encode, texts)} | {
            f"{callers} callers, {size} a request": partial(call, server, texts, callers, size)
            for callers, size in CALLERS_AND_TEXTS
        }
        seconds = interleaved(jobs)
    for name, taken in seconds.items():
        print(f"{name}: {len(texts) / taken:.0f} texts/s, {seconds['Encoder.encode'] / taken:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
