"""Histories [lists, clicks, width] and candidates [lists, candidates, width] to scores.

Each starts as late fusion and learns a correction to it, so that a few thousand clicks suffice.
"""

import torch
from torch import Tensor, nn

from polywire.training.recommenders.attention import (
    AdditiveAttention,
    Heads,
    head_logits,
    masked_mean,
    masked_softmax,
    silent,
)
from polywire.training.recommenders.news_encoders import WIDTH

_HEADS = 6
_POOLING_WIDTH = 64


class LateFusion(nn.Module):
    """The mean of a candidate's dot products with the history."""

    def forward(self, history: Tensor, real: Tensor, candidates: Tensor) -> Tensor:
        return (candidates * self.reader(history, real)[:, None]).sum(dim=-1)

    def reader(self, history: Tensor, real: Tensor) -> Tensor:
        return masked_mean(history, real)


class Attentive(LateFusion):
    """NAML (Wu et al. 2019): additive attention over the clicks."""

    def __init__(self) -> None:
        super().__init__()
        self.attention = AdditiveAttention(WIDTH)

    def reader(self, history: Tensor, real: Tensor) -> Tensor:
        return torch.as_tensor(self.attention(history, real))


class MultiInterest(LateFusion):
    """MINS (Wang et al. 2022): each head of self-attention is a channel that a GRU reads in
    order, and additive attention pools the channels' last states."""

    def __init__(self) -> None:
        super().__init__()
        self.queries, self.keys, self.values = (Heads(WIDTH, _HEADS) for _ in range(3))
        self.gru = nn.GRU(WIDTH // _HEADS, WIDTH // _HEADS, batch_first=True)
        self.widen = nn.Parameter(torch.zeros(_HEADS, WIDTH // _HEADS, WIDTH))
        self.attention = AdditiveAttention(WIDTH)

    def reader(self, history: Tensor, real: Tensor) -> Tensor:
        logits = head_logits(self.queries(history), self.keys(history))
        channels = masked_softmax(logits, real[:, None, None]) @ self.values(history)
        states = self.gru(channels.flatten(0, 1))[0].reshape(channels.shape)
        is_last = real.long().cumsum(dim=1).eq(real.sum(dim=1, keepdim=True)) & real
        last = (states * is_last[:, None, :, None]).sum(dim=2)
        interests = (last[:, :, None] @ self.widen)[:, :, 0]
        return super().reader(history, real) + torch.as_tensor(
            self.attention(interests, real[:, :1])
        )


class CandidateAware(nn.Module):
    """CAUM (Qi et al. 2022): self-attention, a window of three clicks and pooling, each of which
    sees the candidate. A layer over a click and a candidate is written as a sum of two, so that
    the click's half is computed once for all candidates."""

    def __init__(self) -> None:
        super().__init__()
        self.queries, self.keys, self.values, self.asks = (Heads(WIDTH, _HEADS) for _ in range(4))
        self.from_attention = silent(nn.Linear(WIDTH, WIDTH, bias=False))
        self.from_window = silent(nn.Linear(3 * WIDTH, WIDTH))
        self.from_candidate = silent(nn.Linear(WIDTH, WIDTH, bias=False))
        self.pool_click = nn.Linear(WIDTH, _POOLING_WIDTH)
        self.pool_candidate = nn.Linear(WIDTH, _POOLING_WIDTH, bias=False)
        self.pool = silent(nn.Linear(_POOLING_WIDTH, 1, bias=False))
        for layer in (self.pool_click, self.pool_candidate):
            nn.init.normal_(layer.weight)  # for inputs of unit length

    def forward(self, history: Tensor, real: Tensor, candidates: Tensor) -> Tensor:
        history = history * real[..., None]
        keys = self.keys(history)
        among_clicks = head_logits(self.queries(history), keys)[:, :, None]
        with_candidate = head_logits(self.asks(candidates), keys)[:, :, :, None]
        weights = masked_softmax(among_clicks + with_candidate, real[:, None, None, None])
        attended = (weights @ self.values(history)[:, :, None]).permute(0, 2, 3, 1, 4).flatten(3)

        padded = nn.functional.pad(history, (0, 0, 1, 1))
        window = torch.cat([padded[:, :-2], history, padded[:, 2:]], dim=-1)
        local = (history + self.from_window(window))[:, None]
        clicks = local + self.from_candidate(candidates)[:, :, None]
        clicks = clicks + self.from_attention(attended) / WIDTH**0.5

        relevance = torch.tanh(
            self.pool_click(clicks) + self.pool_candidate(candidates)[:, :, None]
        )
        pooling = masked_softmax(self.pool(relevance)[..., 0], real[:, None])
        readers: Tensor = (clicks * pooling[..., None]).sum(dim=2)
        return (readers * candidates).sum(dim=-1)
