"""A BERT or XLM-R checkpoint in transformers, under a task's head."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from polywire.errors import ModelError
from polywire.inference.checkpoint import read_architecture
from polywire.inference.convert import modernised
from polywire.inference.hub import fetch

# RoBERTa's family keeps two of its position embeddings for padding.
_RESERVED_POSITIONS = 2


def load_pretrained(base: str, task: Any, **config: object) -> tuple[Any, Any]:
    """The model, as the auto class `task` builds it, and its tokenizer."""
    logging.set_verbosity_error()  # it would list a new head's weights as missing
    logging.disable_progress_bar()
    try:
        read_architecture(fetch(base, weights=False))
        with tempfile.TemporaryDirectory() as scratch:
            folder = modernised(fetch(base), Path(scratch) / "model")
            model = task.from_pretrained(
                folder, ignore_mismatched_sizes=True, **loading_options(), **config
            )
            tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    except (ModelError, OSError, ValueError, SafetensorError) as error:
        reason = str(error).strip().splitlines()[0]
        raise ModelError(f"cannot use the model {base}: {reason}") from error
    if tokenizer.model_max_length > (positions := model.config.max_position_embeddings):
        tokenizer.model_max_length = positions - _RESERVED_POSITIONS
    return model, tokenizer


def load_classifier(base: str, labels: Sequence[str]) -> tuple[Any, Any]:
    """`base` under a head for these labels, and its tokenizer."""
    return load_pretrained(
        base,
        AutoModelForSequenceClassification,
        id2label=dict(enumerate(labels)),
        label2id={label: number for number, label in enumerate(labels)},
        problem_type="single_label_classification",
    )


def loading_options() -> dict[str, Any]:
    """For `from_pretrained`, of an encoder that is to be trained."""
    return {
        "dtype": torch.float32,
        # On a CPU in bfloat16, torch's fused attention makes a step a third slower.
        "attn_implementation": "sdpa" if torch.cuda.is_available() else "eager",
        # Or on a GPU, transformers would download compiled layers from the hub and run them.
        "use_kernels": False,
    }


def tune_only_top(transformer: Any, layers: int) -> None:
    """Freeze the embeddings, and all but this many layers."""
    transformer.embeddings.requires_grad_(False)
    transformer.encoder.layer[:-layers].requires_grad_(False)


def token_ids(tokenizer: Any, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
    limit = min(max_tokens, tokenizer.model_max_length)
    return list(tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"])
