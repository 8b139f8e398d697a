"""The stories report: every story of a run on one page, biggest first."""

from collections.abc import Sequence

from polywire.briefs.writing import brief_story
from polywire.records import Story
from polywire.reports.cards import Card, Coverage
from polywire.reports.page import render_page
from polywire.reports.timeline import shared_axis


def render_stories(
    stories: Sequence[Story], *, title: str, sentences: int = 2, languages: Sequence[str] = ()
) -> str:
    """One HTML page that needs no other file and no network. Briefs prefer `languages`."""
    by_size = sorted(stories, key=lambda story: -len(story.articles))
    overall = Coverage.of([article for story in by_size for article in story.articles])
    cards = [
        Card.of(story, brief_story(story, sentences, languages))
        for story in by_size
        if len(story.articles) > 1
    ]
    return render_page(
        "stories.html",
        title=title,
        cards=cards,
        singles=[story for story in by_size if len(story.articles) == 1],
        overall=overall,
        axis=shared_axis(overall.times),
        with_year=len({when.year for when in overall.times}) > 1,
    )
