"""Batches of token ids with next to no padding."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike

from polywire.records import Indices
from polywire.training.recipe import shuffled_batches

# Sorting this many batches at a time leaves tweets 3% padding, and each epoch different batches.
BATCHES_SORTED_TOGETHER = 64


def length_batches(lengths: ArrayLike, size: int) -> list[Indices]:
    """Row numbers, shortest texts first."""
    order = np.argsort(lengths, kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]


def bucketed_batches(lengths: Indices, size: int, random: np.random.Generator) -> Iterator[Indices]:
    """One epoch of row numbers in random order, each batch of texts about equally long."""
    for pool in shuffled_batches(len(lengths), size * BATCHES_SORTED_TOGETHER, random):
        batches = length_batches(lengths[pool], size)
        for number in random.permutation(len(batches)):
            yield pool[batches[number]]


def padded(
    texts: Sequence[Sequence[int]], padding: int, device: torch.device
) -> dict[str, torch.Tensor]:
    """The inputs of a transformers model."""
    lengths = torch.tensor([len(text) for text in texts])
    real = torch.arange(int(lengths.max())) < lengths[:, None]
    ids = torch.full(real.shape, padding)
    ids[real] = torch.tensor([token for text in texts for token in text])
    return {"input_ids": ids.to(device), "attention_mask": real.long().to(device)}
