"""Tone in the terminal: a story's tallies, and a classifier's scores."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from polywire.cli.display import count, print_frame
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.evaluation.sentiment import Grid, ModelScores, Setting
    from polywire.reports.heat_maps import HeatMap
    from polywire.sentiment.breakdown import StoryTone

_GROUPS_SHOWN = 8


def print_story_tone(tone: "StoryTone") -> None:
    """The counts overall, and for each grouping that tells some of them apart."""
    import polars as pl

    from polywire.text.language import language_name

    if not tone.overall.total:
        return
    groupings = {
        "kind": list(tone.by_kind.items()),
        "language": [(language_name(code), tally) for code, tally in tone.by_language.items()],
        "source": list(tone.by_source.items())[:_GROUPS_SHOWN],
        "day": list(tone.by_day.items())[-_GROUPS_SHOWN:],
    }
    rows = [("all", "", tone.overall)] + [
        ("" if place else f"by {grouping}", name, tally)
        for grouping, groups in groupings.items()
        if len(groups) > 1
        for place, (name, tally) in enumerate(groups)
    ]
    cells = [(grouping, name, *tally.counts.values()) for grouping, name, tally in rows]
    print()
    print_frame(pl.DataFrame(cells, ["Tone", " ", *tone.labels], orient="row"), limit=None)
    if tone.unscored:
        print(f"and {count(tone.unscored, 'item')} without a tone")


def model_scores(scores: "ModelScores", output: Path | None, *, as_json: bool) -> None:
    from polywire.reports.heat_maps import HeatMap

    maps = [
        _f1_map("Macro-F1", "by language", {"model": scores.macro_f1}),
        HeatMap(
            "Confusion",
            "true labels down, the model's across",
            list(scores.confusion),
            scores.confusion,
            decimals=0,
        ),
    ]
    summary = (
        f"{count(scores.texts, 'text')}: accuracy {scores.accuracy:.1f}, "
        f"calibration error {scores.calibration_error:.1f}"
    )
    _deliver(maps, summary, output, asdict(scores) if as_json else None)


def setting_scores(
    grids: "dict[Setting, Grid]", method: str, output: Path | None, *, as_json: bool
) -> None:
    caption = "macro-F1; trained on the row, tested on the column"
    maps = [_f1_map(name.capitalize(), caption, grid) for name, grid in grids.items()]
    _deliver(maps, f"Trained from {method}", output, grids if as_json else None)


def _f1_map(title: str, caption: str, grid: "Grid") -> "HeatMap":
    from polywire.reports.heat_maps import HeatMap

    languages = sorted({language for row in grid.values() for language in row})
    cells = {name: {**row, "mean": fmean(row.values())} for name, row in grid.items()}
    return HeatMap(title, caption, [*languages, "mean"], cells)


def _deliver(maps: Sequence["HeatMap"], summary: str, output: Path | None, record: object) -> None:
    """Print `record` as JSON or, if there is none, the maps as tables; and write their page."""
    import polars as pl

    from polywire.reports.heat_maps import render_heat_maps
    from polywire.sources.output import atomic_path

    print(json.dumps(record) if record else summary)
    for each in [] if record else maps:
        print(f"\n{each.title} ({each.caption})")
        figures = {
            name: [
                f"{row[name]:.{each.decimals}f}" if name in row else ""
                for row in each.cells.values()
            ]
            for name in each.columns
        }
        print_frame(pl.DataFrame({" ": list(each.cells), **figures}), limit=None)
    if output:
        with atomic_path(output) as draft:
            page = render_heat_maps(maps, title="Sentiment scores", summary=summary)
            draft.write_text(page, encoding="utf-8")
        log.info("wrote %s", output)
