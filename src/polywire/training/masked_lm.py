"""`polywire train mlm`: XLM-T's continued training of a masked language model."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl
import torch
from torch import nn
from transformers import AutoModelForMaskedLM

from polywire.training.folder import ModelFolder
from polywire.training.loop import train
from polywire.training.model_card import ModelCard
from polywire.training.pooling_files import write_pooling
from polywire.training.post_stream import PostStream
from polywire.training.pretrained import load_pretrained, token_ids
from polywire.training.recipe import Recipe, device_of, gains_table
from polywire.training.settings import Settings
from polywire.training.token_batches import length_batches, padded
from polywire.training.vocabulary import CorpusEmbedding, corpus_vocabulary

# BERT's shares: of all tokens, and then of those chosen.
_CHOSEN = 0.15
_MASKED, _REPLACED = 0.8, 0.1
_SAMPLED_ROWS = 4096


def train_masked_lm(
    posts: PostStream, output: Path, settings: Settings, *, base: str, max_tokens: int = 128
) -> pl.DataFrame | None:
    """Go on until the held-out loss stops falling, and write the model to `output`."""
    folder = ModelFolder(output)
    torch.manual_seed(settings.seed)
    model, tokenizer = load_pretrained(base, AutoModelForMaskedLM)
    batch_size = settings.batch_size

    with ExitStack() as training:
        objective = _Objective(model, tokenizer, max_tokens)
        if posts.count and model.config.tie_word_embeddings:
            used = {
                token for ids in token_ids(tokenizer, posts.opening, max_tokens) for token in ids
            }
            vocabulary = corpus_vocabulary(model, [*used, tokenizer.mask_token_id])
            objective.vocabulary = training.enter_context(vocabulary)
        recipe = Recipe(
            model=model,
            batches=lambda random: posts.batches(batch_size, random),
            loss=objective.loss,
            batches_per_epoch=posts.count and -(-posts.count // batch_size),
            validate=lambda: {"held-out loss": objective.held_out_loss(posts.held_out, batch_size)},
            lower_is_better=True,
            identity={"base": base, "max tokens": max_tokens, "data": posts.digest},
        )
        history = train(recipe, settings, folder.checkpoint())

    def export(path: Path) -> None:
        model.save_pretrained(path)
        tokenizer.save_pretrained(path)
        write_pooling(path, model.config.hidden_size, ["mean"])

    card = ModelCard(
        title="Language model for posts",
        summary="A masked language model. A post's vector is the mean of its last layer.",
        base_model=base,
        usage=f"polywire train sentiment labelled.csv --base {output.resolve().name} -o classifier",
        data={
            "files": ", ".join(path.name for path in posts.paths),
            "training texts": posts.count or f"over {len(posts.opening)}",
            "held-out texts": len(posts.held_out),
        },
        options={"max tokens": max_tokens},
        stages={"Training": (settings, history)},
    )
    folder.finish(export, card)
    return gains_table(history.gains())


class _Objective:
    def __init__(self, model: Any, tokenizer: Any, max_tokens: int) -> None:
        self._model, self._tokenizer, self._max_tokens = model, tokenizer, max_tokens
        self.vocabulary: CorpusEmbedding | None = None

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        states, targets = self._masked_states(texts)
        decoder, vocabulary = self._model.get_output_embeddings(), self.vocabulary
        if vocabulary is None:
            return nn.functional.cross_entropy(decoder(states).float(), targets)
        logits = nn.functional.linear(states, vocabulary.rows, decoder.bias[vocabulary.ids])
        # Unopposed, the corpus's scores drift below the other rows'. A sample stands in for those.
        unused = torch.nonzero(vocabulary.slots < 0)[:, 0]
        drawn = unused[torch.randperm(len(unused), device=unused.device)[:_SAMPLED_ROWS]]
        others = nn.functional.linear(states, decoder.weight[drawn], decoder.bias[drawn])
        others = others.float() + math.log(max(1, len(unused) / _SAMPLED_ROWS))
        logits = torch.cat([logits.float(), others], dim=1)
        return nn.functional.cross_entropy(logits, vocabulary.slots[targets])

    def held_out_loss(self, texts: Sequence[str], batch_size: int) -> float:
        """Over the whole vocabulary, so it is the loss of the model that is exported."""
        if self.vocabulary:
            self.vocabulary.whole()
        decoder = self._model.get_output_embeddings()
        batches = length_batches([len(text) for text in texts], batch_size)
        found = [self._masked_states([texts[row] for row in rows]) for rows in batches]
        states, targets = (torch.cat(part) for part in zip(*found, strict=True))
        losses = [
            nn.functional.cross_entropy(decoder(some).float(), theirs, reduction="sum")
            for some, theirs in zip(
                torch.split(states, 256), torch.split(targets, 256), strict=True
            )
        ]
        return float(sum(losses)) / len(targets)

    def _masked_states(self, texts: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        """What the decoder reads for each chosen token, and the token. The rest are not decoded."""
        model, tokenizer = self._model, self._tokenizer
        tokens = token_ids(tokenizer, texts, self._max_tokens)
        inputs = padded(tokens, tokenizer.pad_token_id, device_of(model))
        ids = inputs["input_ids"]
        frame = [tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id]
        words = ~torch.isin(ids, ids.new_tensor(frame))
        draws, fates = torch.rand(2, *ids.shape, device=ids.device)
        draws = draws.masked_fill(~words, 1)
        # A batch in which no token is chosen would have no loss.
        chosen = (draws < _CHOSEN) | (draws == draws.min())
        others = ids.flatten()[torch.multinomial(words.flatten() + 1e-9, ids.numel(), True)]
        noisy = torch.where(chosen & (fates > 1 - _REPLACED), others.view_as(ids), ids)
        inputs["input_ids"] = noisy.masked_fill(chosen & (fates < _MASKED), tokenizer.mask_token_id)
        states = model.base_model(**inputs).last_hidden_state[chosen]
        if hasattr(model, "cls"):
            return model.cls.predictions.transform(states), ids[chosen]
        head = model.lm_head
        return head.layer_norm(nn.functional.gelu(head.dense(states))), ids[chosen]
