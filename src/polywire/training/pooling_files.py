"""The files of sentence-transformers that say how a checkpoint's tokens become one vector."""

import json
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import save_file
from torch import nn


def write_pooling(
    folder: Path, width: int, modes: Sequence[str], steps: Sequence[tuple[nn.Module, str]] = ()
) -> None:
    """Each step is a linear layer and its activation, or no such layer and `Normalize`."""
    modules = [("", "Transformer")]

    def add(kind: str, **settings: object) -> Path:
        path = folder / f"{len(modules)}_{kind}"
        path.mkdir(exist_ok=True)
        (path / "config.json").write_text(json.dumps(settings))
        modules.append((path.name, kind))
        return path

    # The width's older name, which new releases read too.
    mode = modes[0] if len(modes) == 1 else list(modes)
    add("Pooling", word_embedding_dimension=width, pooling_mode=mode)
    for dense, activation in steps:
        if isinstance(dense, nn.Linear):
            shape = {"in_features": dense.in_features, "out_features": dense.out_features}
            path = add("Dense", **shape, activation_function=f"torch.nn.{activation}")
            save_file(dense.state_dict(prefix="linear."), path / "model.safetensors")
        else:
            add(activation)
    listing = [
        {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for n, (path, kind) in enumerate(modules)
    ]
    (folder / "modules.json").write_text(json.dumps(listing, indent=2))
