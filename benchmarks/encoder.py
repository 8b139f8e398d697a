"""The engine against CTranslate2 int8 and sentence-transformers: fidelity, speed, start-up."""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ctranslate2
import numpy as np
from harness import DATA, interleaved
from safetensors.numpy import load_file
from sentence_transformers import SentenceTransformer

from polywire import Encoder
from polywire.inference.cache import cache_folder
from polywire.inference.encoder import DEFAULT_MODEL
from polywire.inference.hub import fetch
from polywire.inference.onnx_writer import Graph, WeightFile
from polywire.inference.pooling import unit
from polywire.inference.sessions import open_session, usable_cores

TOKENS = 96
WARM_START = """
import time
start = time.perf_counter()
import polywire
polywire.Encoder().encode(["The first vector"])
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(f"{time.perf_counter() - start:.2f} s, {int(peak) // 1024} MB")
"""


def sample_texts():
    draw = random.Random(0)
    stream = (DATA / "stories/telegram-stream.jsonl").read_text().splitlines()
    articles = ["{title}\n{text}".format(**json.loads(row)) for row in draw.sample(stream, 96)]
    files = sorted((DATA / "parallel/ntrex").glob("*.txt"))
    sentences = [line for file in files for line in draw.sample(file.read_text().splitlines(), 8)]
    return {"articles": articles, "sentences": sentences}


def ctranslate2_encoders(tokenizer):
    """The peer in each way of sharing the cores, with sorted batches. The faster one counts."""
    folder = cache_folder() / "benchmarks" / "labse-ctranslate2"
    if not folder.exists():
        ctranslate2.converters.TransformersConverter(DEFAULT_MODEL).convert(
            str(folder), None, "int8"
        )
    dense = load_file(fetch(DEFAULT_MODEL) / "2_Dense/model.safetensors")

    def configured(threads, batch):
        runs = usable_cores() // threads
        model = ctranslate2.Encoder(str(folder), inter_threads=runs, intra_threads=threads)

        def encode(texts):
            ids = tokenizer(texts, truncation=True, max_length=TOKENS)["input_ids"]
            order = np.argsort([len(row) for row in ids])
            batches = [
                [ids[row] for row in order[n : n + batch]] for n in range(0, len(ids), batch)
            ]
            with ThreadPoolExecutor(runs) as pool:
                outputs = list(pool.map(model.forward_batch, batches))
            first = np.vstack([np.array(output.last_hidden_state)[:, 0] for output in outputs])
            vectors = np.tanh(first @ dense["linear.weight"].T + dense["linear.bias"])
            return unit(vectors)[np.argsort(order)]

        return encode

    return {
        "CTranslate2, a run a core": configured(1, 8),
        "CTranslate2, shared cores": configured(usable_cores(), 16),
    }


def matrix_products(count, folder):
    """A job of nothing but the int8 products of `count` articles, with the weights in cache."""
    with Path(folder, "products.bin").open("wb") as file:
        graph = Graph(WeightFile(file))
        rows, weights = graph.input("rows", np.uint8, [TOKENS, 768]), np.ones((768, 3072), np.int8)
        graph.output("products", graph("MatMulInteger", rows, weights))
        graph.save(Path(folder, "products.onnx"))
    session = open_session(Path(folder, "products.onnx"))
    # Each of eleven layers is worth three such products; the last is mostly left out.
    inputs = [{"rows": np.ones((TOKENS, 768), np.uint8)}] * (33 * count)

    def multiply(given):
        session.run(None, given)

    def job():
        with ThreadPoolExecutor(usable_cores()) as pool:
            list(pool.map(multiply, inputs))

    return job


def main(folder):
    reference = SentenceTransformer(DEFAULT_MODEL, device="cpu")
    reference.max_seq_length = TOKENS
    rivals = {
        "polywire exact": Encoder(max_tokens=TOKENS).encode,
        "polywire fast": Encoder(max_tokens=TOKENS, fast=True).encode,
        **ctranslate2_encoders(reference.tokenizer),
    }
    for label, texts in sample_texts().items():
        vectors = {name: encode(texts) for name, encode in rivals.items()}
        jobs = {name: partial(run, texts) for name, run in rivals.items()}
        if label == "articles":
            jobs["its matrix products alone"] = matrix_products(len(texts), folder)
        seconds = interleaved(jobs, 5)
        start = time.perf_counter()
        vectors["sentence-transformers"] = reference.encode(texts)
        seconds["sentence-transformers"] = time.perf_counter() - start
        peer = min(taken for name, taken in seconds.items() if name.startswith("CTranslate2"))
        print(f"\n{len(texts)} {label}: texts/s, speed against CTranslate2, mean and lowest cosine")
        for name, taken in seconds.items():
            cosines = (vectors.get(name, np.nan) * vectors["sentence-transformers"]).sum(axis=1)
            rates = f"{len(texts) / taken:6.1f} {peer / taken:5.2f}x"
            print(f"  {name:28}{rates}  {cosines.mean():.4f}  {cosines.min():.4f}", flush=True)
    print("\nWarm start to the first vector, and peak memory:", flush=True)
    for _ in range(3):
        subprocess.run([sys.executable, "-c", WARM_START], check=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(scratch)
