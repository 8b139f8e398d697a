"""Keeping a spreadsheet from running a CSV cell as a formula, in a way that can be undone.

A cell that starts with one of OWASP's trigger characters gets an apostrophe in front. So does one
with apostrophes before the trigger, so that reading can always take exactly one away.
"""

import polars as pl

_TRIGGER = r"[=+\-@\t\r]"
_NUMBER = r"^[+-]?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?$"


def guard_formulas(texts: pl.Series) -> pl.Series:
    guarded = texts.str.replace(f"^('*{_TRIGGER})", "'${1}")
    return texts.zip_with(texts.str.contains(_NUMBER).fill_null(True), guarded)


def unguard_formulas(texts: pl.Series) -> pl.Series:
    return texts.str.replace(f"^'('*{_TRIGGER})", "${1}")
