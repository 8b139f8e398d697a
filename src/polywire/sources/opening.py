"""Opening a file as bytes or as lines of text, gzipped or not, within stated limits."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Any

from w3lib.encoding import html_encoding

from polywire.errors import InputError
from polywire.progress import log

STANDARD_INPUT = Path("-")
MEGABYTE = 2**20
# A long novel has 3 million characters.
MAX_RECORD_CHARACTERS = 16_000_000
# News text inflates 3 to 10 times, and a file of one repeated byte 1,000 times.
MAX_INFLATION = 200
_ALWAYS_INFLATED = 32 * MEGABYTE
_GZIP_MAGIC = b"\x1f\x8b"

# Undecodable bytes become a noncharacter, which tells them from a U+FFFD that the file holds.
_UNDECODABLE = "\ufdd0"
codecs.register_error("polywire", lambda error: (_UNDECODABLE, error.end))


class NoArticlesError(InputError):
    """A file is sound, but is not a table of articles. In a folder it is passed over."""


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def check_size(name: str, size: int, limit: int, kind: str) -> None:
    if size > limit:
        raise InputError(f"{name} is over {limit // MEGABYTE} MB, the limit for {kind}")


def check_inflation(name: str, packed: int, inflated: int) -> None:
    if inflated > max(_ALWAYS_INFLATED, MAX_INFLATION * packed):
        raise InputError(
            f"{name} inflates to over {MAX_INFLATION} times its size; if that is right, "
            "unpack it first"
        )


class _Inflating(io.RawIOBase):
    def __init__(self, packed: IO[bytes], name: str) -> None:
        self._packed, self._name = packed, name
        self._inflated = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._inflated.readinto(buffer)
        check_inflation(self._name, self._packed.tell(), self._inflated.tell())
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, inflated if it is gzipped. Failures while reading become InputError."""
    try:
        if path == STANDARD_INPUT:
            yield sys.stdin.buffer
            return
        with path.open("rb") as file:
            packed = file.peek(2).startswith(_GZIP_MAGIC)
            yield io.BufferedReader(_Inflating(file, str(path)), MEGABYTE) if packed else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is a damaged or cut-off gzip file: {error}") from error
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"cannot read {display_name(path)}: {cause}") from error


def read_bytes(path: Path, limit: int, kind: str) -> bytes:
    """All of a file whose format cannot be read piece by piece."""
    content = bytearray()
    with open_bytes(path) as file:
        while block := file.read(MEGABYTE):
            content += block
            check_size(str(path), len(content), limit, kind)
    return bytes(content)


def read_lines(
    path: Path, content_type: str | None = None, *, newline: str = ""
) -> Generator[str, None, None]:
    """The file's lines with their ends, decoded as a browser would. `newline` is as in `open`."""
    name = display_name(path)
    encoding = "utf-8" if path == STANDARD_INPUT else _encoding(path, content_type)
    if not encoding.startswith("utf"):
        log.warning("%s is not valid UTF-8, and is read as %s", name, encoding)
    damaged = []
    with open_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding, errors="polywire", newline=newline)
        try:
            number = 0
            while line := text.readline(MAX_RECORD_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_RECORD_CHARACTERS:
                    raise InputError(
                        f"{name}, line {number}: over {MAX_RECORD_CHARACTERS:,} characters, "
                        "the limit for a line"
                    )
                if number == 1 and "\0" in line[:8]:
                    raise InputError(f"{name} is not text, or is UTF-16 with no byte-order mark")
                if _UNDECODABLE in line:
                    damaged.append(number)
                    line = line.replace(_UNDECODABLE, "\ufffd")
                yield line.removeprefix("\ufeff")
        finally:
            # Standard input is not ours to close.
            text.detach()
    if damaged:
        log.warning(
            "%s, line %d: bytes that are not %s were replaced by \ufffd (lines affected: %d)",
            *(name, damaged[0], encoding, len(damaged)),
        )


def read_aligned(first: Path, second: Path) -> Iterator[tuple[int, str, str]]:
    """The number of each line that either file fills, and that line of both, trimmed."""
    lines = zip_longest(_corpus_lines(first), _corpus_lines(second))
    for number, (one, other) in enumerate(lines, 1):
        texts = (one or "").strip(), (other or "").strip()
        if not any(texts):
            continue
        if one is None or other is None:
            short, long = (first, second) if one is None else (second, first)
            raise InputError(f"{short} ends before line {number:,} of {long}: not aligned")
        yield number, *texts


def _corpus_lines(path: Path) -> Iterable[str]:
    """A carriage return ends a line only in a file with no line feed.

    Corpora hold stray carriage returns, and a break at one would shift all later pairs.
    """
    lines = read_lines(path, newline="\n")
    first = next(lines, "")
    return chain([first] if first.endswith("\n") else io.StringIO(first, newline=""), lines)


def _encoding(path: Path, content_type: str | None) -> str:
    with open_bytes(path) as file:
        # ASCII says nothing about an encoding, so the sample is the first block with more in it.
        while (sample := file.read(MEGABYTE // 4) + file.readline(MEGABYTE)) and sample.isascii():
            pass
    # HTML inside a cell must not pass for the file's own declaration.
    return html_encoding(content_type, sample.replace(b"<", b" ") or "é".encode())
