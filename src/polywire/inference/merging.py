"""Token merging (ToMe, Bolya et al. 2023): after each attention, similar tokens become one."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # Slow to import, and only builds need them.
    from polywire.inference.layouts import EqualLengths
    from polywire.inference.onnx_writer import Graph

# Every layer but the last merges some tokens, the early ones a larger share. At equal work this
# kept LaBSE's vectors closer than starting later or merging in fewer layers.
_FINAL_SHARE = 0.27
_EAGERNESS = 0.7
_FEWEST_TOKENS = 12
SCHEDULE = (_FINAL_SHARE, _EAGERNESS, _FEWEST_TOKENS)
_NEVER = 1e6


def merge_counts(length: int, layers: int) -> NDArray[np.int64]:
    """How many tokens each layer removes from a text of `length`."""
    counts = np.zeros(layers, dtype=np.int64)
    final = min(length, max(_FEWEST_TOKENS, length * _FINAL_SHARE))
    left = length
    for layer in range(layers - 1):
        depth = ((layer + 1) / (layers - 1)) ** _EAGERNESS
        goal = round(length * (final / length) ** depth)
        counts[layer] = min(left - goal, left // 2)
        left -= int(counts[layer])
    return counts


class TokenMerger:
    """Writes the merging steps into a graph, which gains the input `merges`."""

    def __init__(self, graph: "Graph", layout: "EqualLengths", layers: int) -> None:
        self._graph = graph
        self._layout = layout
        self._layers = layers
        self._merges = graph.input("merges", np.int64, [layers])
        self._sizes = ""
        """[texts, 1, tokens]: how many of the text's tokens each one stands for."""
        self._moves: list[str] = []

    def attention_bias(self, query: str) -> str:
        """A merged token is attended to as much as its parts would have been."""
        graph = self._graph
        if not self._sizes:
            return ""
        shape = graph("Concat", [1, 1], graph("Shape", query, start=1, end=2), [1], axis=0)
        return graph("Expand", graph("Unsqueeze", graph("Log", self._sizes), [1]), shape)

    def merge(self, layer: int, rows: str) -> str:
        """Average the layer's share of odd tokens into their closest even ones, keeping order."""
        graph = self._graph
        if layer == self._layers - 1:
            return rows
        tokens = self._layout.texts(rows)
        shape = graph("Shape", tokens, end=2)
        length = graph("Gather", shape, 1)
        positions = graph("Range", 0, length, 1)
        sizes = self._sizes or graph("Unsqueeze", graph("Expand", 1.0, shape), [1])
        count = graph("Gather", self._merges, [layer])

        cost = self._cost(tokens, sizes, positions)
        cheapest = graph("ReduceMin", cost, [2], keepdims=0)
        _, leaving = graph.several(2, "TopK", cheapest, count, largest=0)
        joining = graph(
            "GatherElements", graph("ArgMin", cost, axis=2, keepdims=0), leaving, axis=1
        )
        target = graph(
            "ScatterElements",
            graph("Expand", positions, shape),
            graph("Add", graph("Mul", leaving, 2), 1),
            graph("Mul", joining, 2),
            axis=1,
        )
        stays = graph("Cast", graph("Equal", target, positions), to=graph.INT64)
        slots = graph("GatherElements", graph("CumSum", stays, 1, exclusive=1), target, axis=1)
        self._moves.append(slots)

        kept = graph("Range", 0, graph("Sub", length, graph("Squeeze", count)), 1)
        belongs = graph("Equal", graph("Unsqueeze", kept, [1]), graph("Unsqueeze", slots, [1]))
        weights = graph("Mul", graph("Cast", belongs, to=graph.FLOAT), sizes)
        totals = graph("ReduceSum", weights, [2])
        self._sizes = graph("Transpose", totals, perm=[0, 2, 1])
        return self._layout.rows(graph("MatMul", graph("Div", weights, totals), tokens))

    def restore(self, rows: str) -> str:
        """Give each of the text's tokens the state of the one that it ended in."""
        graph, states = self._graph, self._layout.texts(rows)
        for slots in reversed(self._moves):
            states = graph("GatherND", states, graph("Unsqueeze", slots, [2]), batch_dims=1)
        return self._layout.rows(states)

    def _cost(self, tokens: str, sizes: str, positions: str) -> str:
        """[texts, odd, even]: cosine distance, dearer for large tokens as in Ward's method."""
        graph = self._graph

        def alternate(value: str, start: int, axis: int) -> str:
            return graph("Slice", value, [start], [np.iinfo(np.int64).max], [axis], [2])

        def by_pair(per_token: str) -> tuple[str, str]:
            odd = graph("Transpose", alternate(per_token, 1, 2), perm=[0, 2, 1])
            return odd, alternate(per_token, 0, 2)

        even = graph("Transpose", alternate(tokens, 0, 1), perm=[0, 2, 1])
        products = graph("MatMul", alternate(tokens, 1, 1), even)
        lengths = graph("Unsqueeze", graph("ReduceL2", tokens, [2], keepdims=0), [1])
        distance = graph("Sub", 1.0, graph("Div", products, graph("Mul", *by_pair(lengths))))
        lightness = graph("Add", *by_pair(graph("Reciprocal", graph("Sqrt", sizes))))
        is_first = graph("Equal", alternate(positions, 0, 0), 0)
        return graph("Where", is_first, _NEVER, graph("Div", distance, lightness))
