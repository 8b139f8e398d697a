"""A report as tables, and as a page or a workbook."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

import polars as pl

from polywire.briefs.writing import brief_story, check_length
from polywire.errors import InputError, OutputError
from polywire.progress import progress
from polywire.reports.analyst import charts
from polywire.reports.analyst.mentions import Mention, as_stories
from polywire.reports.analyst.scope import Scope, Topic
from polywire.reports.analyst.tables import Tables, item_table
from polywire.reports.cards import Card
from polywire.reports.page import render_page
from polywire.reports.timeline import Axis, axis_between, only_days, without_strays
from polywire.sources.output import atomic_path, check_writable
from polywire.sources.workbook_output import fit_cells, write_workbook
from polywire.text.language import read_languages

_MOST_BARS = 45
# From this length on, readers think in days.
_DAILY = timedelta(days=5)


@dataclass(frozen=True)
class Layout:
    """The choices that change how a report reads, and none of its figures."""

    title: str | None = None
    top: int = 10
    sentences: int = 2
    lang: str | Iterable[str] | None = None

    def __post_init__(self) -> None:
        check_length(self.sentences)
        object.__setattr__(self, "lang", read_languages(self.lang))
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
    stories: pl.DataFrame = field(repr=False)
    outlets: pl.DataFrame = field(repr=False)
    languages: pl.DataFrame = field(repr=False)
    items: pl.DataFrame = field(repr=False)
    labels: tuple[str, ...] = field(repr=False)
    axis: Axis | None = field(repr=False)
    cards: list[Card] = field(repr=False)
    """The top stories."""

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
    stories, cards = _briefed(tables.stories(kind), linked, topic, layout)
    axis = _axis(scope, current)
    subject = topic.names[0].rstrip("*") if topic.names else None
    return Report(
        layout.title or (f"Coverage of {subject}" if subject else f"Coverage in {source}"),
        topic.names,
        scope,
        tables.summary(),
        tables.volume(axis),
        stories,
        tables.outlets(),
        tables.languages(),
        tables.items,
        labels,
        axis,
        cards,
    )


def _briefed(
    figures: pl.DataFrame, linked: Sequence[Mention], topic: Topic, layout: Layout
) -> tuple[pl.DataFrame, list[Card]]:
    by_id = {story.id: story for story in as_stories(linked)}
    languages = read_languages(layout.lang)
    names_subject = topic.is_in if topic.names else None
    cards: list[Card] = []
    rows = []
    with progress("Writing briefs", figures.height, "stories") as advance:
        for story in (by_id[number] for number in figures["story"]):
            brief = brief_story(story, layout.sentences, languages, names_subject)
            rows.append({"headline": brief.headline} | brief.cells)
            if len(cards) < layout.top:
                cards.append(Card.of(story, brief))
            advance(1)
    briefs = pl.DataFrame(rows, dict.fromkeys(("headline", "summary", "citations"), pl.String))
    return figures.hstack(briefs).select(
        "story", "headline", pl.exclude("story", "headline")
    ), cards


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
