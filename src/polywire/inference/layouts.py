"""Where a batch's texts lie among the rows of its one matrix of tokens. Nothing is padded."""

from collections.abc import Callable

import numpy as np

from polywire.inference.onnx_writer import Graph

Attend = Callable[[str, str, str], str]
"""Attention on queries, keys and values, each [texts, tokens, width]."""


class EqualLengths:
    """All texts are equally long, however many of their tokens have been merged."""

    def __init__(self, graph: Graph, width: int) -> None:
        self._graph, self._width = graph, width
        self._shape = graph("Concat", graph.input("texts", np.int64, [1]), [-1, width], axis=0)

    def texts(self, rows: str) -> str:
        return self._graph("Reshape", rows, self._shape)

    def rows(self, texts: str) -> str:
        return self._graph("Reshape", texts, [-1, self._width])

    def first_tokens(self, rows: str) -> str:
        return self._graph("Gather", self.texts(rows), 0, axis=1)

    def attention(self, attend: Attend, query: str, key: str, value: str, first_only: bool) -> str:
        return self.rows(attend(*map(self.texts, (query, key, value))))


class Runs:
    """Runs of equally long texts. All share each pass over the weights, which a few short texts
    would otherwise spend their time waiting for, and attention takes one run at a time."""

    def __init__(self, graph: Graph, width: int) -> None:
        self._graph, self._width = graph, width
        # Where each run's texts start and end, and then its rows.
        self._runs = graph.input("runs", np.int64, ["runs", 4])
        self._starts = graph.input("starts", np.int64, ["texts"])

    def first_tokens(self, rows: str) -> str:
        return self._graph("Gather", rows, self._starts)

    def attention(self, attend: Attend, query: str, key: str, value: str, first_only: bool) -> str:
        graph = self._graph

        def one_run(number: str) -> str:
            bounds = graph.several(4, "Split", graph("Gather", self._runs, number), num_outputs=4)
            texts, tokens = bounds[:2], bounds[2:]
            shape = graph("Concat", graph("Sub", *reversed(texts)), [-1, self._width], axis=0)
            spans = (query, texts if first_only else tokens), (key, tokens), (value, tokens)
            own = (graph("Reshape", graph("Slice", rows, *span), shape) for rows, span in spans)
            return graph("Reshape", attend(*own), [-1, self._width])

        return graph.joined(graph("Gather", graph("Shape", self._runs), 0), one_run)
