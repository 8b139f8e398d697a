"""Models that can be sent to another process."""

import os
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from polywire.errors import ModelError

_loading = threading.Lock()


class Portable:
    """Is pickled as the arguments that made it. A process that receives it loads it once."""

    _made_with: tuple[tuple[Any, ...], tuple[tuple[str, Any], ...]]

    def __new__(cls, model: Any = None, *others: Any, **options: Any) -> Self:
        made = super().__new__(cls)
        if isinstance(model, str | os.PathLike) and os.path.isdir(model):  # noqa: PTH112
            model = str(Path(model).resolve())
        made._made_with = (model, *others), tuple(options.items())
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (type(self), *self._made_with, getattr(self, "fingerprint"))  # noqa: B009


def _receive(kind: type, arguments: tuple[Any, ...], options: Any, fingerprint: str) -> Any:
    with _loading:
        return _load(kind, arguments, options, fingerprint)


@lru_cache(maxsize=4)
def _load(kind: type, arguments: tuple[Any, ...], options: Any, fingerprint: str) -> Any:
    model = kind(*arguments, **dict(options))
    if model.fingerprint != fingerprint:
        name = arguments[0] or "the default model"
        raise ModelError(f"a worker's copy of {name} has other weights or another precision")
    return model
