"""Whether a checkpoint is a T5, and its configuration."""

import json
from pathlib import Path
from typing import Any

from polywire.errors import ModelError


def read_t5_config(folder: Path) -> dict[str, Any]:
    try:
        config = dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError("it has no readable config.json") from error
    if config.get("model_type") not in ("t5", "mt5"):
        raise ModelError(f"it is a {config.get('model_type')} model, not a T5 or mT5")
    return config
