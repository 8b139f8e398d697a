"""The built-in head: a narrow transformer layer over the encoder's states, pooled by attention."""

import torch
from torch import nn

_WIDTH = 128
_HEADS = 4
_FIRST_WIDTH = 64
# A token knows where the subject is named, up to this many tokens to either side.
_SUBJECT_REACH = 12
_CHANNEL_DROPOUT = 0.3
_TOKEN_DROPOUT = 0.1
_HIDDEN = -1e4


class ToneHead(nn.Module):
    """Takes standardised states. With tokens marked, the tone is that toward what they name."""

    def __init__(self, layers: int, width: int, labels: int) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(nn.Linear(width, _WIDTH) for _ in range(layers))
        self.subject = nn.Conv1d(1, _WIDTH, 2 * _SUBJECT_REACH + 1, padding=_SUBJECT_REACH)
        self.attention_norm = nn.LayerNorm(_WIDTH)
        self.attend = nn.Linear(_WIDTH, 3 * _WIDTH)
        self.mix = nn.Linear(_WIDTH, _WIDTH)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, 2 * _WIDTH),
            nn.GELU(),
            nn.Linear(2 * _WIDTH, _WIDTH),
        )
        self.weigh = nn.Linear(_WIDTH, _HEADS)
        self.first = nn.Sequential(
            nn.Dropout(_CHANNEL_DROPOUT), nn.Linear(width, _FIRST_WIDTH), nn.GELU()
        )
        self.output = nn.Linear(2 * _WIDTH + _FIRST_WIDTH, labels)

    def forward(
        self,
        first: torch.Tensor,
        layers: list[torch.Tensor],
        marks: torch.Tensor,
        real: torch.Tensor,
    ) -> torch.Tensor:
        """Logits. `marks` and `real` are [texts, tokens]; `real` is false for padding."""
        narrowed = [narrow(self._thinned(x)) for narrow, x in zip(self.narrow, layers, strict=True)]
        tokens = nn.functional.gelu(sum(narrowed[1:], narrowed[0]) / len(layers) ** 0.5)
        marked = marks.to(tokens.dtype)
        tokens = tokens + self.subject(marked[:, None]).transpose(1, 2)
        if self.training:
            real = real & (torch.rand(real.shape, device=real.device) > _TOKEN_DROPOUT)
        unseen = (~real).to(tokens.dtype) * _HIDDEN

        tokens = tokens + self._attention(self.attention_norm(tokens), unseen)
        tokens = tokens + self.feed_forward(tokens)

        weights = (self.weigh(tokens) + unseen[..., None]).softmax(dim=1)
        pooled = (tokens.unflatten(2, (_HEADS, -1)) * weights[..., None]).sum(dim=1).flatten(1)
        subject = (tokens * marked[..., None]).sum(dim=1) / marked.sum(1, keepdim=True).clamp(min=1)
        return self.output.forward(torch.cat([pooled, subject, self.first(first)], dim=1))

    def _thinned(self, states: torch.Tensor) -> torch.Tensor:
        """Dropout of whole channels, since a draw for every token would take most of the time."""
        if not self.training:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), _CHANNEL_DROPOUT)

    def _attention(self, tokens: torch.Tensor, unseen: torch.Tensor) -> torch.Tensor:
        by_head = self.attend(tokens).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = by_head.unbind()
        scores = query @ key.transpose(2, 3) / (_WIDTH / _HEADS) ** 0.5 + unseen[:, None, None]
        context = scores.softmax(dim=3) @ value
        return self.mix.forward(context.transpose(1, 2).flatten(2))
