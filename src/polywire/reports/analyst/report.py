"""A report as tables, and as a page or a workbook."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from polywire.briefs.writing import Brief, brief_story, check_length
from polywire.errors import InputError, OutputError
from polywire.progress import progress
from polywire.records import Story
from polywire.reports.analyst import charts
from polywire.reports.analyst.mentions import Mention, as_stories
from polywire.reports.analyst.scope import Scope, Topic
from polywire.reports.analyst.tables import Tables, item_table
from polywire.reports.cards import Card
from polywire.reports.page import render_page
from polywire.reports.timeline import Axis, axis_between, only_days, without_strays
from polywire.sources.output import atomic_path, check_writable
from polywire.sources.workbook_output import fit_cells, write_workbook

_MOST_BARS = 45
# From this length on, readers think in days.
_DAILY = timedelta(days=5)


@dataclass(frozen=True)
class Layout:
    """The choices that change how a report reads, and none of its figures."""

    title: str | None
    top: int
    sentences: int
    languages: tuple[str, ...]

    def __post_init__(self) -> None:
        check_length(self.sentences)
        if self.top < 1:
            raise InputError(f"a report shows at least one story, not {self.top}")


@dataclass(frozen=True)
class Report:
    """One period's coverage. In each table, `x_before` is `x` for the period before."""

    title: str
    about: tuple[str, ...]
    scope: Scope
    summary: pl.DataFrame
    volume: pl.DataFrame = field(repr=False)
    outlets: pl.DataFrame = field(repr=False)
    languages: pl.DataFrame = field(repr=False)
    items: pl.DataFrame = field(repr=False)
    labels: tuple[str, ...] = field(repr=False)
    axis: Axis | None = field(repr=False)
    story_figures: pl.DataFrame = field(repr=False)
    ranked: list[Story] = field(repr=False)
    """The story of each row of `story_figures`."""
    top: int = field(repr=False)
    brief_of: Callable[[Story], Brief] = field(repr=False)

    @cached_property
    def cards(self) -> list[Card]:
        return [Card.of(story, self.brief_of(story)) for story in self.ranked[: self.top]]

    @cached_property
    def stories(self) -> pl.DataFrame:
        """Every story with its brief. A page needs only a few, so they are written on demand."""
        rows = []
        with progress("Writing briefs", len(self.ranked), "stories") as advance:
            for brief in map(self.brief_of, self.ranked):
                rows.append({"headline": brief.headline} | brief.cells)
                advance(1)
        briefs = pl.DataFrame(rows, dict.fromkeys(("headline", "summary", "citations"), pl.String))
        first = ("story", "headline")
        return self.story_figures.hstack(briefs).select(*first, pl.exclude(first))

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        return render_page(
            "analyst.html", "analyst.css", title=self.title, report=self, charts=charts
        )

    def write(self, path: str | os.PathLike[str]) -> None:
        """A printable page (.html), or a workbook (.xlsx) with a sheet for each table."""
        path = Path(path)
        check_report_path(path)
        with atomic_path(path) as draft:
            if path.suffix.lower() == ".xlsx":
                write_workbook({name: [fit_cells(t)] for name, t in self._sheets().items()}, draft)
            else:
                draft.write_text(self.to_html(), encoding="utf-8", errors="replace")

    def _sheets(self) -> dict[str, pl.DataFrame]:
        facts = [
            ("about", ", ".join(self.about)),
            ("period", str(self.scope.period or "everything")),
            ("period before", str(self.scope.before or "")),
            *(("note", note) for note in self.scope.notes),
            ("times", "UTC"),
            ("tone", "the mean of positive less negative, from -1 to 1"),
        ]
        return {
            "Summary": self.summary,
            "Volume": self.volume,
            "Stories": self.stories,
            "Outlets": self.outlets,
            "Tone by language": self.languages,
            "Items": self.items,
            "About": pl.DataFrame(
                [("title", self.title), *(fact for fact in facts if fact[1])],
                ["name", "value"],
                orient="row",
            ),
        }


def check_report_path(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".xlsx"):
        raise OutputError(f"cannot tell the format of {path}: end it in .html or .xlsx")
    check_writable(path)


def compile_report(
    mentions: Sequence[Mention], scope: Scope, topic: Topic, layout: Layout, source: str
) -> Report:
    """`mentions` are those of both periods, with their tones. `source` names the input."""
    labels = tuple(next((m.tone.probabilities for m in mentions if m.tone), ()))
    tables = Tables(item_table(mentions, scope, topic), labels, scope)
    current = [mention for mention in mentions if scope.is_current(mention.time)]
    # Posts are reactions to the press's stories, unless there is nothing else.
    kind = min((mention.article.kind for mention in current), default="article")
    linked = [m for m in current if m.article.kind == kind and m.story is not None]
    by_id = {story.id: story for story in as_stories(linked)}
    story_figures = tables.stories(kind)
    axis = _axis(scope, current)
    subject = topic.names[0].rstrip("*") if topic.names else None
    return Report(
        title=layout.title or (f"Coverage of {subject}" if subject else f"Coverage in {source}"),
        about=topic.names,
        scope=scope,
        summary=tables.summary(),
        volume=tables.volume(axis),
        outlets=tables.outlets(),
        languages=tables.languages(),
        items=tables.items,
        labels=labels,
        axis=axis,
        story_figures=story_figures,
        ranked=[by_id[number] for number in story_figures["story"]],
        top=layout.top,
        brief_of=partial(
            brief_story,
            sentences=layout.sentences,
            languages=layout.languages,
            names_subject=topic.is_in if topic.names else None,
        ),
    )


def _axis(scope: Scope, current: Sequence[Mention]) -> Axis | None:
    times = without_strays(sorted(mention.time for mention in current if mention.time))
    if scope.period:
        first, last = scope.period.start, scope.period.end - timedelta(microseconds=1)
    elif times:
        first, last = times[0], times[-1]
    else:
        return None
    daily = last - first >= _DAILY or only_days(times)
    return axis_between(first, last, _MOST_BARS, daily)
