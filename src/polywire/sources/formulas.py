"""Keeping a spreadsheet from running a CSV cell as a formula, in a way that can be undone.

A cell that starts with one of OWASP's trigger characters gets an apostrophe in front. So does one
with apostrophes before the trigger, so that reading can always take exactly one away.
"""

import polars as pl

_TRIGGER = r"[=+\-@\t\r]"
_NUMBER = r"^[+-]?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?$"


def guard_formulas(texts: pl.Series) -> pl.Series:
    risky = texts.str.contains(f"^'*{_TRIGGER}") & ~texts.str.contains(_NUMBER)
    return ("'" + texts).zip_with(risky, texts).alias(texts.name) if risky.any() else texts


def unguard_formulas(texts: pl.Series) -> pl.Series:
    guarded = texts.str.contains(f"^'+{_TRIGGER}")
    return texts.str.slice(1).zip_with(guarded, texts) if guarded.any() else texts
