"""Writing a table in the format that its file's extension names, all or nothing."""

import gzip
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import polars as pl

from polywire.errors import OutputError
from polywire.sources.cells import as_text, common_schema, conform
from polywire.sources.formulas import guard_formulas

STANDARD_OUTPUT = Path("-")
TABLE_SUFFIXES = (".jsonl", ".csv", ".xlsx", ".parquet", ".tsv", ".json", ".jsonl.gz", ".csv.gz")


def check_output(path: str | Path, extra_suffixes: Collection[str] = ()) -> None:
    """Fail now, before any long work, if a table could not be written to `path`."""
    path = Path(path)
    if path == STANDARD_OUTPUT:
        return
    suffixes = (*extra_suffixes, *TABLE_SUFFIXES)
    if not path.name.lower().endswith(suffixes):
        raise OutputError(f"cannot tell the format of {path}: end it in {', '.join(suffixes)}")
    check_writable(path)


def check_writable(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise OutputError(f"cannot write {path}: it is a folder")
    with _scratch_beside(path):
        pass


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix=".polywire-", dir=path.resolve().parent) as folder:
            yield Path(folder)
    except OSError as error:
        folder_exists = os.path.isdir(path.parent)  # noqa: PTH112
        cause = (error.strerror or error) if folder_exists else "its folder does not exist"
        raise OutputError(f"cannot write {path}: {cause}") from error


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` if the block succeeds."""
    path = Path(path)
    with _scratch_beside(path) as folder:
        draft = folder / path.name
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path.resolve())


def write_table(frame: pl.DataFrame, path: str | Path) -> None:
    """Write a frame to a file, or as JSON Lines to standard output if `path` is "-"."""
    write_batches([frame], path)


def write_batches(frames: Iterable[pl.DataFrame], path: str | Path) -> None:
    """Write frames as one table, holding one at a time. Their columns may differ."""
    path = Path(path)
    check_output(path)
    if path == STANDARD_OUTPUT:
        for frame in frames:
            sys.stdout.buffer.write(_json_ready(frame).write_ndjson().encode())
        sys.stdout.buffer.flush()
        return
    name = path.name.lower().removesuffix(".gz")
    with atomic_path(path) as draft:
        if name.endswith(".xlsx"):
            from polywire.sources.workbook_output import fit_cells, write_workbook

            write_workbook({"Table": _aligned(map(fit_cells, frames), draft.parent)}, draft)
        elif name.endswith(".parquet"):
            _write_parquet(_aligned(frames, draft.parent), draft)
        else:
            packed = path.suffix.lower() == ".gz"
            with gzip.open(draft, "wb", compresslevel=6) if packed else draft.open("wb") as file:
                _write_text(_aligned(frames, draft.parent), cast("IO[bytes]", file), name)


def _aligned(frames: Iterable[pl.DataFrame], scratch: Path) -> Iterator[pl.DataFrame]:
    """The frames in one schema. Only the last one completes it, so the others wait on disk."""
    schemas = []
    parts: list[Path] = []
    last = None
    for frame in frames:
        if last is not None:
            parts.append(scratch / f"waiting-{len(parts)}")
            last.write_ipc(parts[-1], compression="lz4")
        schemas.append(frame.schema)
        last = frame
    schema = common_schema(schemas)
    for part in parts:
        yield conform(pl.read_ipc(part.read_bytes()), schema)
        part.unlink()
    yield pl.DataFrame() if last is None else conform(last, schema)


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    parts: list[Path] = []
    for frame in frames:
        parts.append(path.with_name(f"part-{len(parts)}"))
        frame.write_parquet(parts[-1])
    if len(parts) == 1:
        parts[0].replace(path)
    else:
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)


def _write_text(frames: Iterable[pl.DataFrame], file: IO[bytes], name: str) -> None:
    if name.endswith(".jsonl"):
        for frame in frames:
            file.write(_json_ready(frame).write_ndjson().encode())
    elif name.endswith(".json"):
        file.write(b"[")
        lead = "\n"
        for frame in frames:
            if lines := _json_ready(frame).write_ndjson().rstrip("\n"):
                file.write((lead + lines.replace("\n", ",\n")).encode())
                lead = ",\n"
        file.write(b"\n]\n")
    else:
        separator = "\t" if name.endswith(".tsv") else ","
        # Without the byte-order mark, Excel shows every script but Latin as garbage.
        file.write("\ufeff".encode())
        for number, frame in enumerate(frames):
            text = _csv_ready(frame).write_csv(include_header=number == 0, separator=separator)
            file.write(text.encode())


def _json_ready(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([as_text(c) if _needs_text(c.dtype) else c for c in frame])


def _needs_text(dtype: pl.DataType) -> bool:
    # polars cannot write bytes to JSON at any depth, and spells times in several ways.
    return dtype in (pl.Datetime, pl.Object) or "Binary" in str(dtype)


def _csv_ready(frame: pl.DataFrame) -> pl.DataFrame:
    names = guard_formulas(pl.Series(frame.columns, dtype=pl.String))
    columns = [c if c.dtype.is_numeric() else guard_formulas(as_text(c)) for c in frame]
    return pl.DataFrame(dict(zip(names, columns, strict=True)))
