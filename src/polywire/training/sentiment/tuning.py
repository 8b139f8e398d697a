"""Classifiers whose encoder learns too: all of it, or LoRA adapters (Hu et al., 2021)."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch

from polywire.records import Indices
from polywire.sources.labelled import LabelledTexts
from polywire.text.posts import with_placeholders
from polywire.training.pretrained import load_classifier, token_ids, tune_only_top
from polywire.training.recipe import device_of, without_dropout
from polywire.training.sentiment.learner import Learner
from polywire.training.token_batches import padded
from polywire.training.vocabulary import corpus_vocabulary

# Each layer learns at this share of the rate of the one above it (Sun et al., 2019).
_LAYER_DECAY = 0.9
_LORA_RANK = 16


def tuning_learner(
    base: str, data: LabelledTexts, *, lora: bool, tuned_layers: int | None, max_tokens: int
) -> Learner:
    model, tokenizer = load_classifier(base, data.labels)
    ids = token_ids(tokenizer, [with_placeholders(text) for text in data.texts], max_tokens)
    before_export = ExitStack()
    if lora:
        before_export.callback(_add_adapters(model).merge_and_unload)
    elif not tuned_layers:
        used = (token for row in data.rows("train") for token in ids[row])
        before_export.enter_context(corpus_vocabulary(model, used))
    if tuned_layers:
        tune_only_top(model.base_model, tuned_layers)
    _hasten(model)

    def logits(rows: Indices) -> torch.Tensor:
        inputs = padded([ids[row] for row in rows], tokenizer.pad_token_id, device_of(model))
        return torch.as_tensor(model(**inputs).logits)

    def export(folder: Path) -> None:
        before_export.close()
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)

    return Learner(
        data=data,
        model=model,
        logits=logits,
        lengths=np.array([len(text) for text in ids]),
        export=export,
        rate_factors={} if lora else _decayed_rates(model),
        identity={
            "base": base,
            "mode": "lora" if lora else "full",
            "tuned layers": tuned_layers,
            "max tokens": max_tokens,
        },
    )


def _hasten(model: Any) -> None:
    """Nothing here reaches the exported model."""
    # The head reads one token of the last layer, so the others stop after its attention.
    model.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(
        lambda _module, inputs: tuple(states[:, :1] for states in inputs)
    )
    # XLM-R's first token barely varies between texts at the start, and dropout drowns that.
    without_dropout(model)


def _add_adapters(model: Any) -> Any:
    """Freeze `model` in place, but for new adapters and its head."""
    from peft import LoraConfig, get_peft_model

    every_linear_layer = r".*encoder\.layer\..*\.(query|key|value|dense)"
    config = LoraConfig(r=_LORA_RANK, lora_alpha=2 * _LORA_RANK, target_modules=every_linear_layer)
    adapted = get_peft_model(model, config)
    for name, parameter in model.named_parameters():
        if name.startswith("classifier.") or ".pooler." in name:
            parameter.requires_grad_(True)
    return adapted


def _decayed_rates(model: Any) -> dict[str, float]:
    layers = [f"encoder.layer.{number}." for number in range(model.config.num_hidden_layers)]
    return {
        f"{model.base_model_prefix}.{name}": _LAYER_DECAY**depth
        for depth, name in enumerate([*reversed(layers), "embeddings."])
    }
