"""Getting a checkpoint's files, from a folder or the Hugging Face hub."""

from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError

from polywire.errors import ModelError
from polywire.inference.checkpoint import weight_files

_SETTINGS = ["*.json", "vocab.txt", "merges.txt", "*.model"]
_SAFE_WEIGHTS = ["model.safetensors", "model-*.safetensors", "*_Dense/model.safetensors"]
_PICKLED_WEIGHTS = ["pytorch_model*.bin"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def fetch(model: str, *, weights: bool = True) -> Path:
    """The folder that holds `model`. Of a hub's many copies of the weights, one is downloaded."""
    if Path(model).is_dir():
        return Path(model)
    if not weights:
        return _download(model, _SETTINGS)
    folder = _download(model, _SETTINGS + _SAFE_WEIGHTS)
    missing = [] if weight_files(folder) else list(_PICKLED_WEIGHTS)
    missing += [f"{dense.name}/pytorch_model.bin" for dense in pickled_dense_layers(folder)]
    return _download(model, missing) if missing else folder


def pickled_dense_layers(folder: Path) -> list[Path]:
    return [dense for dense in sorted(folder.glob("*_Dense")) if not weight_files(dense)]


def _download(model: str, patterns: list[str]) -> Path:
    try:
        folder = snapshot_download(model, allow_patterns=patterns, ignore_patterns=_OTHER_RUNTIMES)
    except HFValidationError as error:
        raise ModelError("it is neither a folder nor a hub name") from error
    except OSError as error:
        reason = str(error).strip().splitlines()[0]
        raise ModelError(f"it is not a folder, and the download failed: {reason}") from error
    return Path(folder)
