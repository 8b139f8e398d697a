"""Vectors of languages: URIEL's syntax features, or a table of anyone's own."""

from collections.abc import Collection
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import numpy as np
import polars as pl
from langcodes import Language
from langcodes.data_dicts import NORMALIZED_MACROLANGUAGES

from polywire.errors import InputError, needs_extra
from polywire.languages.svcca import Matrix, View
from polywire.records import UNKNOWN_LANGUAGE
from polywire.sources.cells import as_text
from polywire.sources.columns import find_name
from polywire.sources.table import read_frame
from polywire.text.language import normalize_language

_CODE_COLUMNS = ("iso639_3", "iso", "code", "lang", "language")
_NEEDS = "needs a column of language codes, and two or more of numbers"
# URIEL describes individual languages, so a macrolanguage goes by its standard variety.
_STANDARD = {macro: member for member, macro in NORMALIZED_MACROLANGUAGES.items()} | {"no": "nob"}


def read_uriel() -> View:
    """The syntax features of 7,970 languages, with gaps filled from their nearest neighbours."""
    with needs_extra("languages", "Clustering languages"):
        try:
            # Only the data is read: the package's code needs a setuptools that is gone.
            path = distribution("lang2vec").locate_file("lang2vec/data/feature_predictions.npz")
        except PackageNotFoundError as error:
            raise ModuleNotFoundError(name="lang2vec") from error
    with np.load(str(path)) as stored:
        syntax = stored["data"][:, np.char.startswith(stored["feats"], "S_"), 0]
        return dict(zip(stored["langs"].tolist(), syntax.astype(np.float64), strict=True))


def read_vectors(path: str | Path) -> dict[str, Matrix]:
    """A table with a column of language codes, and columns of numbers. Any others are left."""
    frame = read_frame(path)
    if frame.width < 3:
        raise InputError(f"{path} {_NEEDS}")
    code_column = find_name(frame.columns, *_CODE_COLUMNS) or frame.columns[0]
    codes = [(code or "").strip().lower() for code in as_text(frame[code_column])]
    columns = []
    for cells in frame.drop(code_column):
        numbers = as_text(cells).str.strip_chars().str.replace(",", ".", literal=True)
        numbers = numbers.cast(pl.Float64, strict=False)
        if numbers.is_null().all():
            continue
        for row in (~numbers.is_finite().fill_null(False)).arg_true():
            raise InputError(f"{path}: {codes[row]!r} has no number in column {cells.name!r}")
        columns.append(numbers.to_numpy())
    if len(columns) < 2:
        raise InputError(f"{path} {_NEEDS}")
    vectors = dict(zip(codes, np.column_stack(columns), strict=True))
    if len(vectors) < len(codes):
        twice = next(code for code in vectors if codes.count(code) > 1)
        raise InputError(f"{path} lists {twice!r} more than once")
    return vectors


def find_language(written: str, known: Collection[str]) -> str | None:
    """Which of the `known` codes "pt-BR", "ger", "zh" or "Swahili" means."""
    exact, code = written.strip().lower(), normalize_language(written)
    spellings = [exact]
    if code != UNKNOWN_LANGUAGE:
        long = Language.get(code, normalize=False).to_alpha3()
        usual = [_STANDARD.get(code, long), long, code]
        # "zh" and "zho" are one language, but "yue" and "arz" mean just what they say.
        spellings = usual if exact in usual else [exact, *usual]
    return next((spelling for spelling in spellings if spelling in known), None)
