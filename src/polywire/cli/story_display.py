"""Stories on a terminal or as a page."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from polywire.cli.display import print_frame
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.records import Story

_STORIES_SHOWN = 20
_LANGUAGES_SHOWN = 6


def print_stories(stories: list["Story"]) -> None:
    import polars as pl

    from polywire.briefs.headlines import headline_of

    rows = [
        {
            "story": story.id,
            "articles": len(story.articles),
            "sources": len({article.source for article in story.articles} - {""}) or None,
            "languages": _languages(story),
            "headline": headline_of(story.lead),
        }
        for story in stories[:_STORIES_SHOWN]
    ]
    print_frame(pl.DataFrame(rows), total=len(stories))


def write_report(stories: list["Story"], path: Path, title: str) -> None:
    from polywire.reports.stories import render_stories
    from polywire.sources.output import atomic_path

    with atomic_path(path) as draft:
        draft.write_text(render_stories(stories, title=title), encoding="utf-8", errors="replace")
    log.info("wrote %s", path)


def _languages(story: "Story") -> str:
    codes = [code for code, _ in Counter(article.lang for article in story.articles).most_common()]
    more = [f"+{len(codes) - _LANGUAGES_SHOWN}"] if len(codes) > _LANGUAGES_SHOWN else []
    return " ".join(codes[:_LANGUAGES_SHOWN] + more)
