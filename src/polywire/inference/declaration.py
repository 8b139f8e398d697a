"""What a checkpoint says about its own use, in the files of sentence-transformers."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer, normalizers

from polywire.errors import ModelError
from polywire.inference.checkpoint import Checkpoint, read_settings
from polywire.inference.pooling import ACTIVATIONS, Pooling
from polywire.records import Floats

# In the order in which sentence-transformers joins their results.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


def read_pooling(folder: Path) -> tuple[Pooling | None, dict[str, Floats]]:
    """The modules after the transformer, if any are listed, and their tensors."""
    modes: list[str] = []
    steps: list[tuple[str, str]] = []
    tensors: dict[str, Floats] = {}
    include_prompt = True
    for module in read_settings(folder / "modules.json"):
        kind, name = module["type"].rpartition(".")[2], module["path"]
        settings = read_settings(folder / name / "config.json")
        if kind == "Pooling":
            flagged = [mode for flag, mode in _POOLING_FLAGS.items() if settings.get(flag)]
            declared = settings.get("pooling_mode") or flagged or "mean"
            modes = [declared] if isinstance(declared, str) else declared
            include_prompt = settings.get("include_prompt", True)
        elif kind == "Dense":
            steps.append((name, _activation(settings)))
            for key, tensor in load_file(folder / name / "model.safetensors").items():
                tensors[key.replace("linear", name)] = tensor.astype(np.float32)
        elif kind == "Normalize":
            steps.append(("", "Normalize"))
        elif kind != "Transformer":
            raise ModelError(f"its {kind} module is not supported")
    if not modes:
        return None, {}
    width = read_settings(folder / "config_sentence_transformers.json").get("truncate_dim")
    return Pooling(modes, steps, include_prompt, width), tensors


def read_prompts(folder: Path) -> tuple[dict[str, str], str]:
    """The prompts by name, and the text of the default one."""
    settings = read_settings(folder / "config_sentence_transformers.json")
    prompts = {name: text or "" for name, text in (settings.get("prompts") or {}).items()}
    return prompts, prompts.get(settings.get("default_prompt_name"), "")


def read_length_limit(checkpoint: Checkpoint) -> int:
    folder = checkpoint.folder
    declared = read_settings(folder / "sentence_bert_config.json").get("max_seq_length")
    declared = declared or read_settings(folder / "tokenizer_config.json").get("model_max_length")
    positions = len(checkpoint.positions())
    return int(min(declared or positions, positions))


def read_tokenizer(folder: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # The library raises nothing narrower.
        raise ModelError(f"its tokenizer.json is damaged: {error}") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if read_settings(folder / "sentence_bert_config.json").get("do_lower_case"):
        own = [tokenizer.normalizer] if tokenizer.normalizer else []
        tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), *own])
    return tokenizer


def _activation(dense: dict[str, Any]) -> str:
    name: str = dense.get("activation_function", "Tanh").rpartition(".")[2]
    if name not in ACTIVATIONS or dense.get("use_residual"):
        raise ModelError(f"its dense layer ({name}, or a residual one) is not supported")
    return name
