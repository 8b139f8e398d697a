"""Older checkpoints, rewritten with safetensors and `tokenizer.json`. This needs torch."""

import pickle
import shutil
from pathlib import Path

from polywire.errors import ModelError, needs_extra
from polywire.inference.checkpoint import weight_files
from polywire.inference.hub import pickled_dense_layers


def modernised(folder: Path, scratch: Path) -> Path:
    """`folder` if the base install can read it, or else a converted copy in `scratch`."""
    pickled = ([] if weight_files(folder) else [folder]) + pickled_dense_layers(folder)
    has_tokenizer = (folder / "tokenizer.json").exists()
    if has_tokenizer and not pickled:
        return folder
    shutil.copytree(folder, scratch, ignore=shutil.ignore_patterns("*.bin", "*.pt", ".*"))
    for module in pickled:
        _convert_weights(module, scratch / module.relative_to(folder))
    if not has_tokenizer:
        _convert_tokenizer(folder, scratch)
    return scratch


def _convert_weights(source: Path, target: Path) -> None:
    shards = sorted(source.glob("pytorch_model*.bin"))
    if not shards:
        raise ModelError("it has neither model.safetensors nor pytorch_model.bin")
    with needs_extra("train", "A checkpoint without safetensors"):
        import torch
        from safetensors.torch import save_file
    tensors: dict[str, torch.Tensor] = {}
    for shard in shards:
        try:
            tensors |= torch.load(shard, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
            raise ModelError(f"{shard.name} is damaged, or holds more than tensors") from error
    # Tied weights share memory, which safetensors refuses.
    apart = {name: tensor.contiguous().clone() for name, tensor in tensors.items()}
    save_file(apart, target / "model.safetensors")


def _convert_tokenizer(source: Path, target: Path) -> None:
    # Given no vocabulary, transformers makes an empty tokenizer and says nothing.
    if not any(any(source.glob(name)) for name in ("vocab.txt", "vocab.json", "*.model")):
        raise ModelError("it has no tokenizer files")
    with needs_extra("train", "A checkpoint without tokenizer.json"):
        from transformers import AutoTokenizer
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
