"""The cross-encoder of Khaustov et al.: both articles in one input, under cross-entropy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch import nn

from polywire.evaluation.stories import pair_scores
from polywire.records import Floats, Indices
from polywire.stories.encoding import STORY_TOKENS
from polywire.stories.verifier import LABELS, SHARED, TOKENS_KEY, PairTokens, pair_tokens
from polywire.training.folder import ModelFolder
from polywire.training.loop import train
from polywire.training.model_card import ModelCard
from polywire.training.pretrained import load_classifier
from polywire.training.recipe import device_of, gains_table
from polywire.training.settings import Settings
from polywire.training.stories.labels import Labels
from polywire.training.stories.pair_recipe import described, pair_recipe
from polywire.training.token_batches import padded
from polywire.training.vocabulary import corpus_vocabulary

# The head and the token types start from nothing, so they learn this many times faster.
_NEW_WEIGHTS_RATE = 10
# The length of the mark on a shared token at first, as a share of a word vector's.
_MARK_LENGTH = 0.5


def train_cross_encoder(
    labels: Labels,
    held_out: Labels,
    base: str,
    output: Path,
    settings: Settings,
    *,
    max_tokens: int = STORY_TOKENS,
) -> pl.DataFrame | None:
    """Write a model for `--verify` to `output`. It reads `max_tokens` of each article."""
    folder = ModelFolder(output)
    torch.manual_seed(settings.seed)
    model, tokenizer = load_classifier(base, LABELS)
    room = tokenizer.model_max_length - tokenizer.num_special_tokens_to_add(pair=True)
    tokens = min(max_tokens, room // 2)
    splitter = tokenizer.backend_tokenizer
    splitter.no_padding()
    splitter.no_truncation()

    def inputs(part: Labels, first: Indices, second: Indices) -> list[PairTokens]:
        texts = [(part.texts[a], part.texts[b]) for a, b in zip(first, second, strict=True)]
        return pair_tokens(splitter, texts, tokens)

    def logits(pairs: Sequence[PairTokens]) -> torch.Tensor:
        batch = padded([pair.ids for pair in pairs], tokenizer.pad_token_id, device_of(model))
        types = padded([pair.type_ids for pair in pairs], 0, device_of(model))["input_ids"]
        return torch.as_tensor(model(**batch, token_type_ids=types).logits).float()

    ends = labels.first, labels.second
    orders = inputs(labels, *ends), inputs(labels, *ends[::-1])
    checks = inputs(held_out, held_out.first, held_out.second)

    def loss(rows: Indices) -> torch.Tensor:
        sides = torch.randint(len(orders), (len(rows),)).tolist()
        found = logits([orders[side][row] for side, row in zip(sides, rows, strict=True)])
        targets = torch.as_tensor(labels.same[rows], device=found.device).long()
        return nn.functional.cross_entropy(found, targets)

    def lengths(part: Labels) -> Indices:
        return np.array([len(pair) for pair in (checks if part is held_out else orders[0])])

    used = sorted({token for pair in orders[0] for token in pair.ids})
    if not hasattr(model.config, TOKENS_KEY):
        _add_token_types(model, used)
    setattr(model.config, TOKENS_KEY, tokens)
    new = ("classifier.", f"{model.base_model_prefix}.embeddings.token_type_embeddings.")
    with corpus_vocabulary(model, used):
        recipe = pair_recipe(
            model,
            labels,
            held_out,
            loss=loss,
            score=lambda rows: logits([checks[row] for row in rows]).diff()[:, 0],
            lengths=lengths,
            judge=_judge,
            batch_size=settings.batch_size,
            learning_rates=dict.fromkeys(new, _NEW_WEIGHTS_RATE * settings.learning_rate),
            identity={"recipe": "pairs", "base": base, "max tokens": tokens},
        )
        history = train(recipe, settings, folder.checkpoint())

    def export(path: Path) -> None:
        model.save_pretrained(path)
        tokenizer.save_pretrained(path)

    card = ModelCard(
        title="Story verifier",
        summary="A cross-encoder that tells whether two articles report one event. A token's type "
        f"is 0 in the first article and 1 in the second, plus {SHARED} if both have that token.",
        base_model=base,
        usage=f"polywire stories news.csv --verify {output.resolve().name}",
        data=described(labels, held_out),
        options={"tokens an article": tokens},
        stages={"Training": (settings, history)},
    )
    folder.finish(export, card)
    return gains_table(history.gains())


def _judge(log_odds: Floats, same: NDArray[np.bool_]) -> dict[str, float]:
    """Verdicts are averaged with the score, so their odds matter, and not just their order."""
    likelihood = -np.logaddexp(0, np.where(same, -log_odds, log_odds)).mean()
    return {"log-likelihood": float(likelihood), "F1": pair_scores(log_odds > 0, same).f1}


def _add_token_types(model: Any, used: list[int]) -> None:
    """Both sides start as plain text, which is all that a sentence encoder has seen."""
    embeddings = model.base_model.embeddings
    words = embeddings.word_embeddings.weight.detach()[used]
    mark = nn.functional.normalize(torch.randn(words.shape[1]), dim=0)
    types = embeddings.token_type_embeddings.weight.detach()[0].repeat(2 * SHARED, 1)
    types[SHARED:] += _MARK_LENGTH * words.norm(dim=1).mean() * mark
    embeddings.token_type_embeddings = nn.Embedding.from_pretrained(types, freeze=False)  # type: ignore[no-untyped-call]
    model.config.type_vocab_size = len(types)
