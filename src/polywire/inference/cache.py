"""Where built models are kept. A folder appears whole or not at all, and is built once."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from polywire.errors import ModelError

# Raise this when a built folder's layout or numbers change: older builds are then passed over.
_BUILD_VERSION = 4
MANIFEST = "model.json"
_SEAL = "seal"
_SAMPLED_BYTES = 2**16


def cache_folder() -> Path:
    """`POLYWIRE_CACHE`, or the user's cache folder. Anything in it can be made again."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("POLYWIRE_CACHE") or user_cache_path("polywire", appauthor=False))


def built_model(model: str, precision: str, build: Callable[[str, str, Path], None]) -> Path:
    """The folder that `build` makes of `model`, once. A warm cache needs no network."""
    folder = cache_folder() / "models" / _folder_name(model, precision)
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    unfinished = folder.with_name(f"{folder.name}.unfinished")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not _is_whole(folder):
                for leftover in (folder, unfinished):
                    shutil.rmtree(leftover, ignore_errors=True)
                build(model, precision, unfinished)
                (unfinished / _SEAL).write_bytes(_seal(unfinished))
                unfinished.rename(folder)
    except (ModelError, OSError) as error:
        raise ModelError(f"cannot use the model {model}: {error}") from error
    return folder


def _folder_name(model: str, precision: str) -> str:
    identity: list[object] = [_BUILD_VERSION, precision, model]
    if (source := Path(model)).is_dir():
        # A folder that is trained again must be built again.
        files = [file for file in (*source.glob("*"), *source.glob("[0-9]*_*/*")) if file.is_file()]
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        identity = [_BUILD_VERSION, precision, str(source.resolve()), sorted(stamps)]
    readable = re.sub(r"[^\w-]+", "-", Path(model).name)[:60]
    return f"{readable}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]}"


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _SEAL).read_bytes() == _seal(folder)
    except OSError:
        return False


def _seal(folder: Path) -> bytes:
    """A digest of each file's name, size and ends. Reading all of it would double a warm start."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("[!.]*.*")):
        size = path.stat().st_size
        digest.update(f"{path.name} {size}".encode())
        with path.open("rb") as file:
            for start in (0, max(size - _SAMPLED_BYTES, 0)):
                file.seek(start)
                digest.update(file.read(_SAMPLED_BYTES))
    return digest.digest()
