"""An `Encoder` in torch, so that it can be tuned, and its export as a folder for `--model`."""

import copy
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoModel

from polywire.errors import ModelError
from polywire.inference.convert import modernised
from polywire.inference.encoder import Encoder
from polywire.inference.hub import fetch
from polywire.training.pooling_files import write_pooling
from polywire.training.pretrained import loading_options, tune_only_top
from polywire.training.recipe import device_of

_KEPT_FILES = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
# Texts run in groups of like length, which saves most of the padding.
_TEXTS_AT_ONCE = 64


class Backbone(nn.Module):
    """The same tokens, pooling and dense layers as `encoder`, and so the same vectors.

    The top `tuned_layers` are tuned, and the dense layers. None tunes everything.
    """

    def __init__(self, encoder: Encoder, tuned_layers: int | None = None) -> None:
        super().__init__()
        pooling = encoder.pooling
        if not (set(pooling.modes) <= {"cls", "mean", "max"} and pooling.include_prompt):
            raise ModelError(f"{encoder.model} pools in a way that cannot be tuned")
        self.encoder = encoder
        self._engine = copy.copy(encoder.engine)
        self._source = fetch(encoder.model)
        with tempfile.TemporaryDirectory() as scratch:
            folder = modernised(self._source, Path(scratch) / "model")
            self.transformer: Any = AutoModel.from_pretrained(folder, **loading_options())
        self.transformer.pooler.requires_grad_(False)  # `dense` holds it, where it is used
        self.dense = nn.ModuleList(self._dense(name) for name, _ in pooling.steps)
        if tuned_layers is not None:
            tune_only_top(self.transformer, tuned_layers)

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        """One unit row a text."""
        ids = [torch.tensor(text) for text in self.token_ids(texts)]
        order = torch.tensor([len(text) for text in ids]).argsort(stable=True)
        groups = torch.split(order, _TEXTS_AT_ONCE)
        vectors = torch.cat([self._pooled([ids[row] for row in rows.tolist()]) for rows in groups])
        for dense, (_, name) in zip(self.dense, self.encoder.pooling.steps, strict=True):
            activation = nn.functional.normalize if name == "Normalize" else getattr(nn, name)()
            vectors = activation(dense(vectors))
        return nn.functional.normalize(
            vectors[order.argsort(), : self.encoder.pooling.width].float()
        )

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        prompted = [self.encoder.prefix(None) + text for text in texts]
        return [list(text.ids) for text in self._engine.tokenise(prompted, self.encoder.max_tokens)]

    def extend_vocabulary(self, tokenizer: Tokenizer, rows: torch.Tensor) -> None:
        """Go over to a tokenizer that has more tokens at its end. `rows` are their embeddings."""
        table = self.transformer.get_input_embeddings()
        # Some tables have spare rows after the last token.
        known = table.weight.detach()[: tokenizer.get_vocab_size() - len(rows)]
        table.weight = nn.Parameter(torch.cat([known, rows]), table.weight.requires_grad)
        table.num_embeddings = self.transformer.config.vocab_size = len(table.weight)
        self._engine.tokenizer = tokenizer

    def export(self, folder: Path) -> None:
        """Write the layout of sentence-transformers."""
        self.transformer.save_pretrained(folder)
        self._engine.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        for name in _KEPT_FILES:
            if (self._source / name).exists():
                shutil.copyfile(self._source / name, folder / name)
        pooling, width = self.encoder.pooling, self.transformer.config.hidden_size
        steps = [(dense, name) for dense, (_, name) in zip(self.dense, pooling.steps, strict=True)]
        write_pooling(folder, width, pooling.modes, steps)

    def _dense(self, name: str) -> nn.Module:
        if not name:
            return nn.Identity()
        tensors = self.encoder.engine.tensors
        weight = torch.tensor(tensors[f"{name}.weight"])
        bias = torch.tensor(tensors.get(f"{name}.bias", [0.0] * len(weight)))
        layer = nn.Linear(weight.shape[1], len(weight))
        layer.load_state_dict({"weight": weight, "bias": bias})
        return layer

    def _pooled(self, texts: list[torch.Tensor]) -> torch.Tensor:
        device, padding = device_of(self), self.transformer.config.pad_token_id or 0
        ids = nn.utils.rnn.pad_sequence(texts, batch_first=True, padding_value=padding).to(device)
        lengths = torch.tensor([[len(text)] for text in texts], device=device)
        real = torch.arange(ids.shape[1], device=device) < lengths
        states = self.transformer(input_ids=ids, attention_mask=real.long()).last_hidden_state
        pools = {
            "cls": lambda: states[:, 0],
            "mean": lambda: (states * real[..., None]).sum(dim=1) / lengths,
            "max": lambda: states.masked_fill(~real[..., None], -torch.inf).amax(dim=1),
        }
        return torch.cat([pools[mode]() for mode in self.encoder.pooling.modes], dim=1)
