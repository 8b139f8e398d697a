"""Tables of scores as heat maps, on one page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from polywire.reports.page import render_page

# Deeper than this, the ink of the figures would not stand out.
_FAINTEST, _DEEPEST = 0.04, 0.6


@dataclass(frozen=True)
class HeatMap:
    title: str
    caption: str
    columns: Sequence[str]
    cells: Mapping[str, Mapping[str, float]]
    """By row, and then by column. A row may lack some columns."""
    decimals: int = 1

    @property
    def values(self) -> list[float]:
        return [value for row in self.cells.values() for value in row.values()]


def render_heat_maps(maps: Sequence[HeatMap], *, title: str, summary: str) -> str:
    """One HTML page. Maps with equally many decimals hold like figures, and share a scale."""
    ranges = {}
    for decimals in {each.decimals for each in maps}:
        values = [value for each in maps if each.decimals == decimals for value in each.values]
        ranges[decimals] = min(values), max(values)

    def depth(value: float, decimals: int) -> float:
        low, high = ranges[decimals]
        return round(_FAINTEST + (_DEEPEST - _FAINTEST) * (value - low) / (high - low or 1), 3)

    return render_page(
        "heat_maps.html", "heat_maps.css", title=title, summary=summary, maps=maps, depth=depth
    )
