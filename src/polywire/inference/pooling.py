"""From the states of a text's tokens to its one vector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from polywire.errors import ModelError
from polywire.records import Floats


def unit(vectors: Floats) -> Floats:
    """Rows of length one. A zero row stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "Identity": lambda vectors: vectors,
    "Tanh": np.tanh,
    "ReLU": lambda vectors: np.maximum(vectors, 0),
    "Normalize": unit,
}


@dataclass(frozen=True)
class Pooling:
    modes: Sequence[str]
    """Ways to pool, whose results are joined end to end."""
    steps: Sequence[Sequence[str]] = ()
    """What follows: the name of a dense layer (or none), and an activation."""
    include_prompt: bool = True
    width: int | None = None
    """How many leading dimensions are kept."""

    @classmethod
    def named(cls, name: str) -> "Pooling":
        if name == "pooler":
            return cls(["cls"], [("pooler.dense", "Tanh")])
        if name not in ("cls", "mean", "max"):
            raise ModelError(f"pooling is cls, mean, max or pooler, not {name!r}")
        return cls([name])

    @property
    def first_only(self) -> bool:
        return list(self.modes) == ["cls"] and self.include_prompt

    def pool(self, states: Floats, prompt_tokens: int = 0) -> Floats:
        """[texts, tokens, width] to [texts, width * modes]."""
        skipped = 0 if self.include_prompt else min(prompt_tokens, states.shape[1] - 1)
        return np.hstack([_pool(mode, states[:, skipped:], skipped) for mode in self.modes])

    def project(self, pooled: Floats, tensors: Mapping[str, Floats]) -> Floats:
        for layer, activation in self.steps:
            if layer:
                if f"{layer}.weight" not in tensors:
                    raise ModelError(f"the checkpoint has no weights for {layer}")
                pooled = pooled @ tensors[f"{layer}.weight"].T + tensors.get(f"{layer}.bias", 0)
            pooled = ACTIVATIONS[activation](pooled)
        return unit(pooled[:, : self.width])


def _pool(mode: str, states: Floats, first_position: int) -> Floats:
    count = states.shape[1]
    match mode:
        case "cls":
            pooled = states[:, 0]
        case "lasttoken":
            pooled = states[:, -1]
        case "max":
            pooled = states.max(axis=1)
        case "mean":
            pooled = states.mean(axis=1)
        case "mean_sqrt_len_tokens":
            pooled = states.sum(axis=1) / count**0.5
        case "weightedmean":
            pooled = np.average(states, axis=1, weights=np.arange(count) + first_position + 1)
        case _:
            raise ModelError(f"pooling by {mode!r} is not supported")
    return np.asarray(pooled, dtype=np.float32)
