"""The built-in tone: a small head that reads the default encoder's token states."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from polywire.errors import ModelError
from polywire.inference.encoder import Encoder
from polywire.inference.engine import Engine
from polywire.inference.sessions import open_session
from polywire.records import Floats
from polywire.sentiment.pieces import Piece

HEAD_FILE = Path(__file__).with_name("head.onnx")
DESCRIPTION_KEY = "polywire"


@dataclass(frozen=True)
class HeadDescription:
    """What a head's file says about itself."""

    labels: Sequence[str]
    encoder: str
    digest: str
    """Of the encoder's weights. The head means nothing on the states of any others."""
    states: Sequence[str]
    """The engine's outputs that it reads, which are also the names of its inputs."""
    max_tokens: int


class BuiltInHead:
    """Runs on `encoder`'s engine if that has the weights it was trained on, and else on its own."""

    def __init__(
        self, encoder: Encoder | None = None, *, precision: str = "auto", device: str = "cpu"
    ) -> None:
        self._session = open_session(HEAD_FILE)
        written = self._session.get_modelmeta().custom_metadata_map[DESCRIPTION_KEY]
        self._head = head = HeadDescription(**json.loads(written))
        if encoder and encoder.engine.manifest["digest"] == head.digest:
            self.engine = encoder.engine
        else:
            self.engine = Engine(head.encoder, precision=precision, device=device)
        if self.engine.manifest["digest"] != head.digest:
            raise ModelError(
                f"{head.encoder} no longer has the weights that the built-in tone was trained on: "
                "upgrade polywire, or name a classifier"
            )
        self.labels = tuple(head.labels)
        self.max_tokens = head.max_tokens
        self.fingerprint = hashlib.sha256(HEAD_FILE.read_bytes()).hexdigest()[:16]

    def read(
        self, pieces: Sequence[Piece], advance: Callable[[int], object]
    ) -> tuple[Floats, Floats]:
        """Each piece's probabilities, and its first token's final state."""

        def run_head(final: Floats, *inputs: Any) -> Floats:
            named = dict(zip([*self._head.states, "marks"], inputs, strict=True))
            (probabilities,) = self._session.run(None, named | {"first": final[:, 0]})
            return np.hstack([probabilities, final[:, 0]])

        found = self.engine.run(
            pieces,
            run_head,
            first_only=True,
            outputs=["states", *self._head.states],
            beside=[piece.marks for piece in pieces],
            advance=advance,
        )
        return found[:, : len(self.labels)], found[:, len(self.labels) :]
