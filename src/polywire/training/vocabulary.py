"""Training only the embedding rows that a corpus uses.

XLM-R's embedding table is 192M of its 278M weights, and a corpus of tweets touches a tenth of it.
Without the other rows, a step need not clear, clip and update them, nor a checkpoint hold them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

_UNUSED = -1


class CorpusEmbedding(nn.Module):
    """Stands in for an embedding table. It takes any token id, but only `rows` are trained."""

    ids: torch.Tensor
    """The corpus's token ids, ascending: row n belongs to `ids[n]`."""
    slots: torch.Tensor
    """For every token id, its place in `rows`, or -1."""

    def __init__(self, table: nn.Embedding, ids: Iterable[int]) -> None:
        super().__init__()
        used = torch.tensor(sorted(set(ids)), dtype=torch.long)
        slots = torch.full((table.num_embeddings,), _UNUSED)
        slots[used] = torch.arange(len(used))
        self.register_buffer("ids", used, persistent=False)
        self.register_buffer("slots", slots, persistent=False)
        self.rows = nn.Parameter(table.weight.detach()[used], table.weight.requires_grad)
        self.table = table.requires_grad_(False)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        slots = self.slots[ids]
        trained = nn.functional.embedding(slots.clamp(min=0), self.rows)
        return torch.where(slots[..., None] == _UNUSED, self.table(ids), trained)

    def whole(self) -> nn.Embedding:
        """The full table, brought up to date. An output layer that is tied to it follows."""
        with torch.no_grad():
            self.table.weight[self.ids] = self.rows
        return self.table


@contextmanager
def corpus_vocabulary(model: Any, ids: Iterable[int]) -> Iterator[CorpusEmbedding]:
    """Within the block, a transformers model trains only these rows. After it, it is whole again.

    A recipe that predicts tokens through tied weights saves most by scoring `rows` alone, with
    `slots[targets]` as its targets.
    """
    embedding = CorpusEmbedding(model.get_input_embeddings(), ids)
    model.set_input_embeddings(embedding)
    try:
        yield embedding
    finally:
        model.set_input_embeddings(embedding.whole().requires_grad_(embedding.rows.requires_grad))
