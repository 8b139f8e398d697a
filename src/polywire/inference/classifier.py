"""A BERT or XLM-R sequence classifier on the engine."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from polywire.errors import ModelError
from polywire.inference.engine import Engine, Tokens
from polywire.records import Floats

# Both families end in dense, tanh, dense over the first token, under different names.
_HEADS = (("classifier.dense", "classifier.out_proj"), ("pooler.dense", "classifier"))
# int8 moves a fine-tuned XLM-R's probabilities by 0.02 on average, which changes 3% of its labels.
_CLOSE_CALL = 0.05


class Classifier:
    """A checkpoint with a classification head, and the names of its labels.

    With `precision` auto, a text whose two likeliest labels are close is read again in float32.
    """

    def __init__(self, model: str, *, precision: str = "auto", device: str = "cpu") -> None:
        self.engine = Engine(model, precision=precision, device=device)
        manifest = self.engine.manifest
        self._config = manifest["config"]
        if not is_classifier(self._config, self.engine.tensors):
            raise ModelError(
                f"{model} is not a sequence classifier with two or more labels; "
                "`polywire train sentiment --base` makes one of an encoder"
            )
        count = len(self.engine.tensors[f"{_head_of(self.engine.tensors)[1]}.bias"])
        names = self._config.get("id2label") or {}
        self.labels = tuple(str(names.get(str(n), f"LABEL_{n}")) for n in range(count))
        if len(set(self.labels)) < count:
            raise ModelError(f"{model} gives two of its labels the same name")
        self.max_tokens: int = manifest["max_tokens"]
        rechecks = precision == "auto" and manifest["precision"] == "int8"
        self._exact = Engine(model, precision="float32") if rechecks else None
        used = precision if rechecks else manifest["precision"]
        self.fingerprint = " ".join([manifest["digest"][:16], used, *self.labels])

    def read(
        self, pieces: Sequence[Tokens], advance: Callable[[int], object]
    ) -> tuple[Floats, Floats]:
        """Each piece's probabilities, and its first token's final state."""
        first = self.engine.run(pieces, _first_token, first_only=True, advance=advance)
        found = probabilities_of(first, self._config, self.engine.tensors)
        ranked = np.sort(found, axis=1)
        close = np.flatnonzero(ranked[:, -1] - ranked[:, -2] < _CLOSE_CALL)
        if self._exact and len(close):
            again = [pieces[row] for row in close.tolist()]
            first[close] = self._exact.run(again, _first_token, first_only=True)
            found[close] = probabilities_of(first[close], self._config, self.engine.tensors)
        return found, first


def _first_token(states: Floats) -> Floats:
    return states[:, 0]


def is_classifier(config: Mapping[str, Any], tensors: Mapping[str, Floats]) -> bool:
    """Not so for a token classifier or a regression, whose layers have the same names."""
    declared = config.get("architectures") or ["ForSequenceClassification"]
    hidden, output = _head_of(tensors)
    return (
        declared[0].endswith("ForSequenceClassification")
        and config.get("problem_type") != "regression"
        and f"{hidden}.weight" in tensors
        and len(tensors.get(f"{output}.bias", ())) > 1
    )


def probabilities_of(
    first: Floats, config: Mapping[str, Any], tensors: Mapping[str, Floats]
) -> Floats:
    """From first tokens' states, as transformers' pipeline has them."""
    hidden, output = _head_of(tensors)
    pooled = np.tanh(first @ tensors[f"{hidden}.weight"].T + tensors[f"{hidden}.bias"])
    logits = pooled @ tensors[f"{output}.weight"].T + tensors[f"{output}.bias"]
    if config.get("problem_type") == "multi_label_classification":
        return np.asarray((1 + np.tanh(logits / 2)) / 2)
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))


def _head_of(tensors: Mapping[str, Floats]) -> tuple[str, str]:
    return _HEADS[0] if f"{_HEADS[0][1]}.weight" in tensors else _HEADS[1]
