"""A BERT or XLM-R checkpoint in transformers, under a task's head."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer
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
                folder, dtype=torch.float32, ignore_mismatched_sizes=True, **config
            )
            tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    except (ModelError, OSError) as error:
        raise ModelError(f"cannot use the model {base}: {error}") from error
    # On a CPU, torch's fused attention takes three times as long on short texts in bfloat16.
    if not torch.cuda.is_available():
        model.set_attn_implementation("eager")
    if tokenizer.model_max_length > (positions := model.config.max_position_embeddings):
        tokenizer.model_max_length = positions - _RESERVED_POSITIONS
    return model, tokenizer


def token_ids(tokenizer: Any, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
    limit = min(max_tokens, tokenizer.model_max_length)
    return list(tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"])
