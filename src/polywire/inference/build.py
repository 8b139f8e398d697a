"""Turning a checkpoint into graphs, and checking on this machine that they are faithful."""

import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from tokenizers import Tokenizer

from polywire.errors import ModelError
from polywire.inference import declaration
from polywire.inference.batches import Run, layout_inputs
from polywire.inference.cache import MANIFEST
from polywire.inference.checkpoint import Checkpoint, Layer, read_architecture
from polywire.inference.classifier import is_classifier
from polywire.inference.convert import modernised
from polywire.inference.engine import graph_name
from polywire.inference.hub import fetch
from polywire.inference.network import Block, Network
from polywire.inference.onnx_writer import Graph, WeightFile
from polywire.inference.pooling import Pooling, unit
from polywire.inference.probes import probe_texts
from polywire.inference.quantising import Spread, quantise_rows
from polywire.inference.sessions import open_session
from polywire.inference.vocabulary import save_tokenizer
from polywire.progress import log
from polywire.records import Floats

# Cosines to float32 once the probes' mean vector is removed. Some models put all texts within
# 0.99 of each other, and would pass a plain cosine whatever int8 did to them.
_MEAN_FIDELITY = 0.99
_LOWEST_FIDELITY = 0.96
# A classifier reads its close calls again in float32, so one poor probe matters less.
_LOWEST_CLASSIFIER_FIDELITY = 0.9
_FIXED_SCALE_FIDELITY = 0.997


def build(model: str, precision: str, target: Path) -> None:
    """Write everything that `Engine` needs into `target`, which does not exist yet."""
    scratch = target / "scratch"
    scratch.mkdir(parents=True)
    try:
        read_architecture(fetch(model, weights=False))
        folder = modernised(fetch(model), scratch / "checkpoint")
        log.info("Building %s for this machine. This happens once.", model)
        manifest = _build(Checkpoint(folder), precision, target, scratch)
    except (SafetensorError, json.JSONDecodeError) as error:
        raise ModelError(f"one of its files is damaged: {error}") from error
    shutil.rmtree(scratch)
    (target / MANIFEST).write_text(json.dumps(manifest, indent=1))


def _build(
    checkpoint: Checkpoint, precision: str, target: Path, scratch: Path
) -> dict[str, object]:
    config, folder = checkpoint.config, checkpoint.folder
    tokenizer = declaration.read_tokenizer(folder)
    save_tokenizer(tokenizer, target)
    limit = declaration.read_length_limit(checkpoint)
    pooling, tensors = declaration.read_pooling(folder)
    tensors |= checkpoint.heads()
    tensors["positions"] = checkpoint.positions()
    tensors["token_types"] = checkpoint.tensor("embeddings.token_type_embeddings.weight")

    layers = [checkpoint.layer(number) for number in range(config["num_hidden_layers"])]
    blocks = [Block.in_float32(layer) for layer in layers]
    network = Network(config, checkpoint.norm("embeddings.LayerNorm"), blocks)
    fidelity = 1.0
    if precision != "float32":
        probes = _embed_probes(checkpoint, tokenizer, tensors, limit)
        judge = partial(_fidelity, pooling=pooling, tensors=tensors)
        quantised, cosines = _quantise(network, layers, probes, judge, scratch)
        lowest = _LOWEST_CLASSIFIER_FIDELITY if is_classifier(config, tensors) else _LOWEST_FIDELITY
        faithful = cosines.mean() >= _MEAN_FIDELITY and cosines.min() >= lowest
        if faithful or precision == "int8":
            network, precision, fidelity = quantised, "int8", float(cosines.mean())
        else:
            precision = "float32"
        if not faithful:
            log.warning("int8 has a fidelity of only %.3f; using %s.", cosines.mean(), precision)

    _write_graphs(network, target)
    tensors["word_scale"] = _write_words(checkpoint, precision, target / "words.npy")
    np.savez(target / "tensors.npz", allow_pickle=False, **tensors)
    prompts, default_prompt = declaration.read_prompts(folder)
    return {
        "config": config,
        "digest": checkpoint.digest(),
        "precision": precision,
        "fidelity": fidelity,
        "max_tokens": limit,
        "pooling": pooling and asdict(pooling),
        "prompts": prompts,
        "default_prompt": default_prompt,
    }


def _embed_probes(
    checkpoint: Checkpoint, tokenizer: Tokenizer, tensors: dict[str, Floats], limit: int
) -> list[Floats]:
    probes = [encoding.ids[:limit] for encoding in tokenizer.encode_batch(probe_texts())]
    return [
        checkpoint.word_rows(ids) + tensors["positions"][: len(ids)] + tensors["token_types"][0]
        for ids in probes
    ]


def _quantise(
    network: Network,
    layers: Sequence[Layer],
    probes: Sequence[Floats],
    judge: Callable[[list[Floats], list[Floats]], Floats],
    scratch: Path,
) -> tuple[Network, Floats]:
    """The fastest int8 network that loses next to nothing, or else the finest, and its cosines."""
    calibration, check = probes[::2], probes[1::2]
    spreads, expected = _observe(network, scratch / "float32", calibration, check)
    for fixed in (True, False):
        blocks = [
            Block.in_int8(layer, spreads[3 * number : 3 * number + 3], fixed=fixed)
            for number, layer in enumerate(layers)
        ]
        network = replace(network, blocks=blocks)
        cosines = judge(expected, _observe(network, scratch / f"int8-{fixed}", [], check)[1])
        if cosines.mean() >= _FIXED_SCALE_FIDELITY:
            break
    return network, cosines


def _observe(
    network: Network, path: Path, calibration: Sequence[Floats], check: Sequence[Floats]
) -> tuple[list[Spread], list[Floats]]:
    """The inner states' spread over `calibration`, and the final states of `check`."""
    watched: list[str] = []
    with path.with_suffix(".bin").open("wb") as file:
        graph = Graph(WeightFile(file))
        network.write(graph, first_only=False, observe=watched.append)
        names = [f"watched_{number}" for number in range(len(watched))]
        for name, state in zip(names, watched, strict=True):
            graph.output(name, state)
        graph.save(path.with_suffix(".onnx"))
    session = open_session(path.with_suffix(".onnx"))

    def run(outputs: list[str], probe: Floats) -> Any:
        return session.run(outputs, {"embeddings": probe, **layout_inputs([Run([0], len(probe))])})

    inner = [run(names, probe) for probe in calibration]
    final = [run(["states"], probe)[0][None] for probe in check]
    return [Spread.of(np.vstack(states)) for states in zip(*inner, strict=True)], final


def _fidelity(
    expected: list[Floats], found: list[Floats], pooling: Pooling | None, tensors: dict[str, Floats]
) -> Floats:
    """For each probe, the cosine under the declared pooling, or the worse of the usual two."""
    cosines = []
    for way in [pooling] if pooling else [Pooling.named("cls"), Pooling.named("mean")]:
        exact, rough = (
            way.project(np.vstack([way.pool(states) for states in probes]), tensors)
            for probes in (expected, found)
        )
        mean = exact.mean(axis=0)
        cosines.append((unit(exact - mean) * unit(rough - mean)).sum(axis=1))
    return np.asarray(np.min(cosines, axis=0))


def _write_graphs(network: Network, target: Path) -> None:
    with (target / "weights.bin").open("wb") as file:
        weights = WeightFile(file)
        for fast in (False, True):
            for first_only in (False, True):
                graph = Graph(weights)
                network.write(graph, first_only=first_only, fast=fast)
                graph.save(target / graph_name(fast=fast, first_only=first_only))


def _write_words(checkpoint: Checkpoint, precision: str, path: Path) -> Floats:
    """Write the input embeddings as a NumPy file, a slice at a time. Returns each row's scale."""
    scales = []
    with path.open("wb") as file:
        header = {"descr": np.dtype(precision).str, "fortran_order": False}
        np.lib.format.write_array_header_1_0(file, header | {"shape": checkpoint.word_shape()})
        for rows in checkpoint.word_table():
            stored, scale = (
                quantise_rows(rows) if precision == "int8" else (rows, rows[:, 0] * 0 + 1)
            )
            file.write(stored.tobytes())
            scales.append(scale)
    return np.concatenate(scales)
