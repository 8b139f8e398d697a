"""The transformer as an ONNX graph.

Its input is the tokens of a batch of texts, already embedded, as the rows of one matrix.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from polywire.errors import ModelError
from polywire.inference.checkpoint import Affine, Layer
from polywire.inference.layouts import EqualLengths, Runs
from polywire.inference.merging import TokenMerger
from polywire.inference.onnx_writer import Graph
from polywire.inference.quantising import FloatProjection, Int8Projection, Projection, Spread

_ACTIVATIONS = {"gelu": "Gelu", "gelu_new": "FastGelu", "gelu_pytorch_tanh": "FastGelu"}

Observer = Callable[[str], object]


@dataclass(frozen=True)
class Block:
    """One layer, ready to be written."""

    attend: Projection
    mix: Projection
    attention_norm: Affine
    expand: Projection
    contract: Projection
    output_norm: Affine

    @classmethod
    def in_float32(cls, layer: Layer) -> "Block":
        return cls(
            FloatProjection([layer.query, layer.key, layer.value]),
            FloatProjection([layer.attention_output]),
            layer.attention_norm,
            FloatProjection([layer.expand]),
            FloatProjection([layer.contract]),
            layer.output_norm,
        )

    @classmethod
    def in_int8(cls, layer: Layer, spreads: Sequence[Spread], *, fixed: bool) -> "Block":
        """`spreads` describes the three states that `Network.write` shows its observer."""
        before, context, attended = spreads
        return cls(
            Int8Projection([layer.query, layer.key, layer.value], before, fixed=fixed),
            Int8Projection([layer.attention_output], context),
            layer.attention_norm,
            Int8Projection([layer.expand], attended, fixed=fixed),
            Int8Projection([layer.contract], None),
            layer.output_norm,
        )


@dataclass(frozen=True)
class Network:
    config: dict[str, Any]
    embedding_norm: Affine
    blocks: Sequence[Block]

    def write(
        self,
        graph: Graph,
        *,
        first_only: bool,
        fast: bool = False,
        observe: Observer = lambda _state: None,
    ) -> None:
        """Write the nodes from `embeddings` to `states`, both [tokens, width].

        With `first_only`, the last layer works out each text's first token alone, which saves most
        of it. Unless `fast`, `layer_N` holds the tokens that enter layer N, for heads to read.
        """
        width, heads = self.config["hidden_size"], self.config["num_attention_heads"]
        embeddings = graph.input("embeddings", np.float32, ["tokens", width])
        equal = EqualLengths(graph, width) if fast else None
        merger = equal and TokenMerger(graph, equal, len(self.blocks))
        layout = equal or Runs(graph, width)

        def attend(query: str, key: str, value: str) -> str:
            bias = merger.attention_bias(query) if merger else ""
            return graph("MultiHeadAttention", query, key, value, "", "", bias, num_heads=heads)

        tokens = self._normalise(graph, embeddings, self.embedding_norm)
        for number, block in enumerate(self.blocks):
            observe(tokens)
            if not fast:
                graph.output(f"layer_{number}", tokens)
            if narrows := first_only and block is self.blocks[-1]:
                key, value = block.attend.write(graph, tokens, slice(1, None))
                tokens = layout.first_tokens(tokens)
                (query,) = block.attend.write(graph, tokens, slice(1))
            else:
                query, key, value = block.attend.write(graph, tokens)
            context = layout.attention(attend, query, key, value, narrows)
            observe(context)
            (mixed,) = block.mix.write(graph, context)
            tokens = self._normalise(graph, graph("Add", mixed, tokens), block.attention_norm)
            observe(tokens)
            if merger:
                tokens = merger.merge(number, tokens)
            tokens = self._feed_forward(graph, tokens, block)
        graph.output("states", merger.restore(tokens) if merger and not first_only else tokens)

    def _feed_forward(self, graph: Graph, tokens: str, block: Block) -> str:
        activation = self.config.get("hidden_act", "gelu")
        if activation not in _ACTIVATIONS:
            raise ModelError(f"its activation is {activation!r}, not GELU")
        (wide,) = block.expand.write(graph, tokens)
        (narrow,) = block.contract.write(graph, graph(_ACTIVATIONS[activation], wide))
        return self._normalise(graph, graph("Add", narrow, tokens), block.output_norm)

    def _normalise(self, graph: Graph, tokens: str, norm: Affine) -> str:
        epsilon = float(self.config.get("layer_norm_eps", 1e-12))
        return graph("LayerNormalization", tokens, norm.weight, norm.bias, epsilon=epsilon)
