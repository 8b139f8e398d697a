"""The built-in head as one ONNX file, which reads the engine's states as they are."""

import io
import json
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from torch import nn

from polywire.records import Floats
from polywire.sentiment.built_in import DESCRIPTION_KEY, HeadDescription
from polywire.sources.output import atomic_path
from polywire.training.sentiment.head_network import ToneHead
from polywire.training.sentiment.token_states import MOST_DEVIATIONS


class _Calibrated(nn.Module):
    def __init__(self, head: ToneHead, spreads: Sequence[Floats], temperature: float) -> None:
        super().__init__()
        self.head, self.temperature = head, temperature
        self.spreads = [torch.from_numpy(spread).unbind() for spread in spreads]

    def forward(self, first: torch.Tensor, marks: torch.Tensor, *raw: torch.Tensor) -> torch.Tensor:
        layers = [
            ((layer - mean) / deviation).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)
            for layer, (mean, deviation) in zip(raw, self.spreads, strict=True)
        ]
        logits = self.head(first, layers, marks, torch.ones_like(marks))
        return torch.softmax(logits / self.temperature, dim=1)


def export_head(
    head: ToneHead,
    spreads: Sequence[Floats],
    temperature: float,
    description: HeadDescription,
    path: Path,
) -> None:
    width = spreads[0].shape[1]
    layers = [torch.zeros(2, 5, width) for _ in spreads]
    by_token = {name: {0: "texts", 1: "tokens"} for name in ("marks", *description.states)}
    written = io.BytesIO()
    # The exporter that replaces this one needs another package, onnxscript.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            _Calibrated(head, spreads, temperature).eval(),
            (torch.zeros(2, width), torch.zeros(2, 5, dtype=torch.bool), *layers),
            written,  # type: ignore[arg-type]
            input_names=["first", *by_token],
            output_names=["probabilities"],
            dynamic_axes={"first": {0: "texts"}, "probabilities": {0: "texts"}, **by_token},
            opset_version=18,
            dynamo=False,
        )
    model = onnx.load_from_string(written.getvalue())
    onnx.helper.set_model_props(model, {DESCRIPTION_KEY: json.dumps(asdict(description))})
    with atomic_path(path) as draft:
        draft.write_bytes(model.SerializeToString())
