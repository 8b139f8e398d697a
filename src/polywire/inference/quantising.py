"""Linear layers in float32 or int8, and how each is written into a graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polywire.inference.checkpoint import Affine
from polywire.inference.onnx_writer import Graph
from polywire.records import Floats

# GELU never falls below -0.17, so its outputs need few of a byte's levels under zero.
_GELU_FLOOR = 0.17
_GELU_ZERO = 10
_CENTRED_ZERO = 128
_TINY = 1e-8
# A fixed scale suits this share of the channels, with room for text unlike the sample's.
_FITTING = 0.9
_HEADROOM = 1.25


@dataclass(frozen=True)
class Spread:
    """Where each channel of a layer's input lies, over some sample text."""

    mean: Floats
    deviation: Floats
    reach: Floats
    """The largest distance from the mean."""

    @classmethod
    def of(cls, tokens: Floats) -> "Spread":
        mean = tokens.mean(axis=0)
        return cls(mean, tokens.std(axis=0), np.abs(tokens - mean).max(axis=0))


class FloatProjection:
    """Linear layers that read one input, such as a layer's query, key and value."""

    def __init__(self, maps: Sequence[Affine]) -> None:
        self._maps = maps

    def write(self, graph: Graph, tokens: str, only: slice = slice(None)) -> list[str]:
        return [
            graph("Add", graph("MatMul", tokens, affine.weight), affine.bias)
            for affine in self._maps[only]
        ]


class Int8Projection:
    """The same in int8, with a scale for each output channel and, by default, each token.

    A few channels of a transformer's states are far larger than the rest and would use up the
    byte. Their mean moves into the bias and part of their spread into the weights (SmoothQuant).
    With no `spread`, the input is taken to come from GELU: it is too wide to smooth cheaply, and
    has nearly twice the levels instead. With `fixed`, all tokens share one scale, which is
    coarser but saves two passes over the result.
    """

    def __init__(
        self, maps: Sequence[Affine], spread: Spread | None, *, fixed: bool = False
    ) -> None:
        self._smoothing = None
        self._fixed_scale = None
        if spread is not None:
            weight_size = np.hstack([affine.weight for affine in maps]).std(axis=1)
            input_size = np.sqrt(spread.reach * spread.deviation)
            factor = np.sqrt((input_size + 1e-4) / (weight_size + 1e-4))
            if fixed:
                # An outlying channel is squeezed further, so that it does not set the scale.
                limit = _HEADROOM * float(np.quantile(spread.reach / factor, _FITTING)) + _TINY
                factor = np.maximum(factor, _HEADROOM * spread.reach / limit)
                self._fixed_scale = limit / 127
            self._smoothing = Affine(1 / factor, -spread.mean / factor)
            maps = [
                Affine(affine.weight * factor[:, None], affine.bias + spread.mean @ affine.weight)
                for affine in maps
            ]
        self._maps = [(*_quantise_columns(affine.weight), affine.bias) for affine in maps]

    def write(self, graph: Graph, tokens: str, only: slice = slice(None)) -> list[str]:
        zero = np.uint8(_GELU_ZERO if self._smoothing is None else _CENTRED_ZERO)
        if self._smoothing is not None:
            tokens = graph("Mul", tokens, self._smoothing.weight)
            tokens = graph("Add", tokens, self._smoothing.bias)
        if (fixed := self._fixed_scale) is not None:
            quantised = graph("QuantizeLinear", tokens, fixed, zero)
            return [
                graph("MatMulIntegerToFloat", quantised, weight, fixed, columns, zero, "", bias)
                for weight, columns, bias in self._maps[only]
            ]
        scale = self._token_scales(graph, tokens)
        zeros = graph("Expand", zero, graph("Shape", scale))
        quantised = graph("QuantizeLinear", tokens, scale, zeros, axis=0)
        scale = graph("Unsqueeze", scale, [1])
        results = []
        for weight, columns, bias in self._maps[only]:
            product = graph("MatMulIntegerToFloat", quantised, weight, 1.0, columns, zero)
            results.append(graph("Add", graph("Mul", product, scale), bias))
        return results

    def _token_scales(self, graph: Graph, tokens: str) -> str:
        if self._smoothing is None:
            peak = graph("ReduceMax", tokens, [1], keepdims=0)
            return graph("Max", graph("Div", peak, 255.0 - _GELU_ZERO), _GELU_FLOOR / _GELU_ZERO)
        peak = graph("ReduceMax", graph("Abs", tokens), [1], keepdims=0)
        return graph("Max", graph("Div", peak, 127.0), _TINY)


Projection = FloatProjection | Int8Projection


def quantise_rows(table: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Each row as bytes, and the scale that restores it."""
    scale = np.maximum(np.abs(table).max(axis=1), _TINY) / 127
    return np.rint(table / scale[:, None]).astype(np.int8), scale


def _quantise_columns(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    # Without VNNI, x86 adds the products of two neighbouring rows in 16 bits (VPMADDUBSW). If
    # such a pair of weights sums to at most 128, nothing saturates and every CPU agrees.
    paired = len(weight) // 2 * 2
    pairs = np.abs(weight[0:paired:2] + weight[1:paired:2]).max(axis=0)
    scale = np.maximum(np.maximum(np.abs(weight).max(axis=0), pairs), _TINY) / 127
    return np.ascontiguousarray(np.rint(weight / scale), dtype=np.int8), scale
