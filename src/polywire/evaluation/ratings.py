"""A blind sheet for people to rate generated text, and the scores of filled ones."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import polars as pl

from polywire.errors import InputError, OutputError
from polywire.evaluation.generation import resamples, with_interval
from polywire.generation.tasks import Example
from polywire.progress import log
from polywire.sources.output import check_output, write_table
from polywire.sources.table import read_frame

CRITERIA = ("fluency", "relatedness", "correctness")
REFERENCE = "reference"
# As in Meta-XNLG's own study.
DEFAULT_ITEMS = 50
# In any script's digits, since raters type in their own, and as a spreadsheet may format it.
_WHOLE_DIGIT = re.compile(r"(\d)(?:[.,]0+)?")


def key_path(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.stem}.key.csv")


def check_sheet(sheet: Path) -> None:
    """A sheet may hold ratings by now, and a key be the only one to a sheet that is out."""
    if sheet == Path("-"):
        raise OutputError("a sheet must be a file, since its key goes beside it")
    for path in (sheet, key_path(sheet)):
        check_output(path)
        if path.exists():
            raise OutputError(f"{path} exists: delete it, or name another sheet")


def write_sheet(
    sheet: Path,
    examples: Sequence[Example],
    systems: Mapping[str, Sequence[str]],
    items: int = DEFAULT_ITEMS,
) -> None:
    """`items` random examples a language, each with every system's output and the reference.

    Which row is whose stands only in the key file. Equal outputs share a row, and so a rating.
    """
    check_sheet(sheet)
    written = {**systems, REFERENCE: [example.reference for example in examples]}
    chosen: dict[str, list[int]] = defaultdict(list)
    for place in np.random.default_rng(0).permutation(len(examples)).tolist():
        chosen[examples[place].lang].append(place)
    rows, key = {}, []
    for lang, places in sorted(chosen.items()):
        for place in places[:items]:
            example = examples[place]
            codes = {name: _code(example, texts[place]) for name, texts in written.items()}
            key += [{"row": code, "lang": lang, "system": name} for name, code in codes.items()]
            for name in sorted(codes, key=codes.__getitem__):
                asked = {"answer": example.answer} if example.answer else {}
                shown = {
                    "lang": lang,
                    "text": example.text,
                    **asked,
                    "output": written[name][place],
                }
                rows[codes[name]] = {"row": codes[name], **shown}
    blanks = (pl.lit(None, pl.Int64).alias(criterion) for criterion in CRITERIA)
    write_table(pl.DataFrame(key), key_path(sheet))
    write_table(pl.DataFrame(list(rows.values())).with_columns(blanks), sheet)


def score_ratings(sheets: Sequence[Path], key: Path) -> pl.DataFrame:
    """Mean ratings from 1 to 5 by language and system. Each sheet is one rater's."""
    owners = read_frame(key, ("row", "lang", "system")).select("row", "lang", "system")
    known = set(owners["row"])
    ratings: dict[tuple[str, str], list[int]] = defaultdict(list)
    for sheet in sheets:
        for code, criterion, rating in _ratings(sheet):
            if code not in known:
                raise InputError(f"row {code!r} of {sheet} is not in {key}: is it another's key?")
            ratings[code, criterion].append(rating)
    if not ratings:
        raise InputError(f"nothing is rated yet: fill in {', '.join(CRITERIA)}, from 1 to 5")
    if unrated := known - {code for code, _ in ratings}:
        log.warning("%d of %d rows have no rating", len(unrated), len(known))

    rows = []
    for (lang, system), group in owners.sort("lang", "system").group_by(
        "lang", "system", maintain_order=True
    ):
        row = {"lang": lang, "system": system, "items": sum(c not in unrated for c in group["row"])}
        for criterion in CRITERIA:
            if codes := [code for code in group["row"] if (code, criterion) in ratings]:
                means = np.array([fmean(ratings[code, criterion]) for code in codes])
                drawn = [np.average(means, weights=times) for times in resamples(codes)]
                row |= with_interval(criterion, np.array(drawn))
        rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None)


def _code(example: Example, output: str) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    content = "\0".join((example.lang, example.text, example.answer, output))
    return "x" + hashlib.blake2b(content.encode(), digest_size=6).hexdigest()


def _ratings(sheet: Path) -> Iterator[tuple[str, str, int]]:
    for code, *cells in read_frame(sheet, ("row", *CRITERIA)).select("row", *CRITERIA).iter_rows():
        for criterion, cell in zip(CRITERIA, cells, strict=True):
            if written := (cell or "").strip():
                digit = _WHOLE_DIGIT.fullmatch(written)
                if not digit or not 1 <= int(digit[1]) <= 5:
                    raise InputError(
                        f"{sheet}, row {code}: {criterion} is {written[:20]!r}, not 1, 2, 3, 4 or 5"
                    )
                yield (code or "").strip().lower(), criterion, int(digit[1])
