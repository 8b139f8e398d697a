"""Texts to unit vectors."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cached_property

import numpy as np

from polywire.errors import InputError, ModelError
from polywire.inference.engine import Engine
from polywire.inference.merging import SCHEDULE
from polywire.inference.pooling import Pooling
from polywire.inference.portable import Portable
from polywire.progress import progress
from polywire.records import Floats

DEFAULT_MODEL = "sentence-transformers/LaBSE"
# Published checkpoints whose papers, but not whose files, say how they pool.
_KNOWN_POOLING = {"aiana94/nase": "pooler", "cardiffnlp/twitter-xlm-roberta-": "mean"}
_TEXTS_AT_ONCE = 4096
_FEWEST_TOKENS = 4


class Encoder(Portable):
    """A sentence encoder on the int8 engine. The first use of a model downloads and builds it.

    `fast` merges similar tokens on the way, for about twice the speed and slightly different
    vectors. `pooling` (cls, mean, max or pooler) replaces what the checkpoint declares, and
    `max_tokens` lowers its length limit.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        fast: bool = False,
        precision: str = "auto",
        device: str = "cpu",
        pooling: str | None = None,
        max_tokens: int | None = None,
    ) -> None:
        if max_tokens is not None and max_tokens < _FEWEST_TOKENS:
            raise InputError(f"max_tokens must be at least {_FEWEST_TOKENS}")
        self.model = DEFAULT_MODEL if model is None else os.fspath(model)
        self.fast = fast
        self.engine = Engine(self.model, precision=precision, device=device)
        limit: int = self.engine.manifest["max_tokens"]
        self.max_tokens = min(max_tokens or limit, limit)
        self.pooling = self._choose_pooling(pooling)

    @property
    def precision(self) -> str:
        """int8 or float32, whichever the build settled on."""
        return str(self.engine.manifest["precision"])

    @cached_property
    def dimension(self) -> int:
        width = self.engine.manifest["config"]["hidden_size"] * len(self.pooling.modes)
        pooled = np.zeros((1, width), dtype=np.float32)
        return int(self.pooling.project(pooled, self.engine.tensors).shape[1])

    @cached_property
    def space(self) -> str:
        """Equal for encoders whose vectors mean the same: same weights, same pooling."""
        return _digest(self.engine.manifest["digest"], asdict(self.pooling))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for encoders that give the same vectors, wherever their files are kept."""
        merging = self.fast and SCHEDULE
        return _digest(self.space, self.precision, merging, self.max_tokens, self.prefix(None))

    @property
    def prompts(self) -> dict[str, str]:
        """The prompts that the checkpoint declares, by name."""
        return dict(self.engine.manifest["prompts"])

    def prefix(self, prompt: str | None) -> str:
        """What `encode` puts before each text."""
        if prompt is None:
            return str(self.engine.manifest["default_prompt"])
        return self.prompts.get(prompt, prompt)

    def encode(self, texts: Iterable[str], *, prompt: str | None = None) -> Floats:
        """One unit row a text. `prompt` names one of the checkpoint's, or is a prefix itself."""
        if isinstance(texts, str):
            raise InputError("encode takes a list of texts, not one string")
        rows: dict[str, int] = {}
        places = [rows.setdefault(text, len(rows)) for text in texts]
        if not all(isinstance(text, str) for text in rows):
            raise InputError("encode takes strings only; is a text missing?")
        distinct, prefix = list(rows), self.prefix(prompt)
        vectors = np.empty((len(distinct), self.dimension), dtype=np.float32)
        with progress("Encoding", len(distinct)) as advance:
            for start in range(0, len(distinct), _TEXTS_AT_ONCE):
                part = slice(start, start + _TEXTS_AT_ONCE)
                vectors[part] = self._encode(distinct[part], prefix, advance)
        return vectors if len(distinct) == len(places) else vectors[places]

    def _encode(self, texts: list[str], prefix: str, advance: Callable[[int], object]) -> Floats:
        engine = self.engine
        prompt_tokens = len(engine.tokenise([prefix], self.max_tokens)[0]) - 1 if prefix else 0
        pooled = engine.run(
            engine.tokenise([prefix + text for text in texts], self.max_tokens),
            lambda states: self.pooling.pool(states, prompt_tokens),
            fast=self.fast,
            first_only=self.pooling.first_only,
            advance=advance,
        )
        return self.pooling.project(pooled, engine.tensors)

    def _choose_pooling(self, asked: str | None) -> Pooling:
        if asked:
            return Pooling.named(asked)
        if declared := self.engine.manifest["pooling"]:
            return Pooling(**declared)
        for start, name in _KNOWN_POOLING.items():
            if self.model.lower().startswith(start):
                return Pooling.named(name)
        raise ModelError(
            f"{self.model} does not say how its tokens become one vector: "
            "choose --pooling cls, mean, max or pooler (NaSE uses pooler)"
        )


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
