"""The newsroom's results, printed or written as a table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from polywire.cli.display import count, deliver, print_brief, printable
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.newsroom.generating import GeneratedBrief
    from polywire.newsroom.results import Changes, Feed, Hit, Recommendation
    from polywire.newsroom.room import Newsroom
    from polywire.records import Article, Story
    from polywire.store.items import Item

_HEADLINE_CHARACTERS = 140
_NAMES_SHOWN = 4
_ARTICLE_COLUMNS = ("id", "title", "text", "lang", "published", "source", "url", "kind")
_STORY_COLUMNS = ("story", "title", "url", "articles", "sources", "languages", "first", "latest")


def changes(done: "Changes") -> None:
    for failure in done.failures:
        log.warning("%s", printable(f"{failure.url}: {failure.error}"))
    about_feeds = {
        "failed": len(done.failures),
        "not due yet": done.feeds_resting,
        "left for next time by the deadline": done.feeds_unreached,
    }
    about_items = {
        "edited": done.edited,
        "already known": done.unchanged,
        "unusable": done.unusable,
        "older than the retention period": done.too_old,
        "expired": done.expired,
    }
    if done.feeds_checked or any(about_feeds.values()):
        print(_tally(f"{count(done.feeds_checked, 'feed')} checked", about_feeds))
    print(_tally(count(done.added, "new item"), about_items))


def state(room: "Newsroom", *, found_any: bool) -> None:
    """Say why a result may be empty or incomplete."""
    if waiting := room.count_waiting():
        log.info("%s not linked yet: `polywire update` does that", count(waiting, "item"))
    elif not found_any:
        empty = "the newsroom is empty: start with `polywire add URL` or `polywire add FILE`"
        log.info("nothing matches" if room.count_items() else empty)


def stories(
    found: Sequence["Story"], generated: Mapping[int, "GeneratedBrief"], output: Path | None
) -> None:
    from polywire.briefs.writing import brief_story

    if output:
        rows = [_story_row(each) | brief_story(each).cells for each in found]
        for row, each in zip(rows, found, strict=True):
            row["generated"] = generated[each.id].text if each.id in generated else None
        more = ["generated"] if generated else []
        _write(rows, (*_STORY_COLUMNS, "summary", "citations", *more), output)
        return
    for rank, each in enumerate(found, 1):
        _entry(f"{rank}.", _headline(each.lead), _about_story(each))
        if each.id in generated:
            _generated(generated[each.id], indent=5)
            continue
        brief = brief_story(each, sentences=1)
        print_brief(brief.text, brief.citations or [each.lead.url], indent=5)


def story(found: "Story", generated: "GeneratedBrief | None", reactions: Sequence["Item"]) -> None:
    from polywire.briefs.writing import brief_story

    print(f"{_headline(found.lead)}\n{printable(_about_story(found))}")
    if generated:
        _generated(generated)
        print()
    brief = brief_story(found)
    print_brief(brief.text, brief.citations)
    print()
    for article, original in zip(found.articles, found.duplicate_of, strict=True):
        about = _joined(_about(article), "a copy" if original else "")
        _entry("-", _headline(article), about, article.url)
    if reactions:
        print(f"\n{count(len(reactions), 'reaction')}\n")
    for post in reactions:
        _entry("-", _headline(post.article), _about(post.article), post.article.url)


def hits(found: Sequence["Hit"], output: Path | None) -> None:
    if output:
        rows = [
            asdict(hit.item.article)
            | {"story": hit.item.story, "key": hit.item.key}
            | {"score": hit.score, "has_words": hit.has_words}
            for hit in found
        ]
        _write(rows, (*_ARTICLE_COLUMNS, "story", "key", "score", "has_words"), output)
        return
    for rank, hit in enumerate(found, 1):
        article = hit.item.article
        about = _joined(
            _about(article),
            f"key {hit.item.key}",
            f"story {hit.item.story}" if hit.item.story else "",
            "" if hit.has_words else f"near in meaning ({hit.similarity:.2f})",
        )
        _entry(f"{rank}.", _headline(article), about, article.url)


def recommendations(found: Sequence["Recommendation"], output: Path | None) -> None:
    if output:
        own = ("story", "articles", "sources", "score", "reason")
        rows = [
            asdict(each.item.article) | {"key": each.item.key} | {n: getattr(each, n) for n in own}
            for each in found
        ]
        _write(rows, (*_ARTICLE_COLUMNS, "key", *own), output)
        return
    for rank, each in enumerate(found, 1):
        article = each.item.article
        size = count(each.articles, "article")
        about = _joined(_about(article), f"key {each.item.key}", f"story {each.story}", size)
        _entry(f"{rank}.", _headline(article), each.reason, about, article.url)


def feeds(found: Sequence["Feed"], output: Path | None) -> None:
    from polywire.newsroom.results import Feed

    if output:
        _write([asdict(feed) for feed in found], [field.name for field in fields(Feed)], output)
        return
    if not found:
        log.info("no feeds yet: follow one with `polywire add URL`")
    for feed in found:
        trouble = f"{feed.health} ({feed.failures} in a row): {feed.error}"
        about = _joined(
            trouble if feed.failures else feed.health,
            count(feed.items, "item"),
            f"last read {_when(feed.succeeded)}" if feed.succeeded else "",
            f"next after {_when(feed.resting_until)}" if feed.resting_until else "",
            "full text" * feed.full_text,
            "private addresses allowed" * feed.allow_private,
        )
        _entry(f"{feed.id}.", printable(feed.title or "(no title)"), about, feed.url)


def _generated(brief: "GeneratedBrief", indent: int = 0) -> None:
    print_brief(f"{brief.label}: {brief.text}", brief.extract.citations, indent)


def _story_row(each: "Story") -> dict[str, object]:
    times = [article.published for article in each.articles if article.published]
    return {
        "story": each.id,
        "title": each.lead.title or each.lead.text[:_HEADLINE_CHARACTERS],
        "url": each.lead.url,
        "articles": len(each.articles),
        "sources": len({article.source for article in each.articles} - {""}),
        "languages": " ".join(_commonest_first([article.lang for article in each.articles])),
        "first": min(times, default=None),
        "latest": max(times, default=None),
    }


def _about_story(each: "Story") -> str:
    sources = _commonest_first([article.source for article in each.articles])
    others = len(sources) - _NAMES_SHOWN
    return _joined(
        f"story {each.id}",
        count(len(each.articles), "article"),
        " ".join(_commonest_first([article.lang for article in each.articles])),
        ", ".join(sources[:_NAMES_SHOWN]) + (f" and {others} more" if others > 0 else ""),
        _when(max(filter(None, (article.published for article in each.articles)), default=None)),
    )


def _about(article: "Article") -> str:
    return _joined(article.source, article.lang, _when(article.published))


def _headline(article: "Article") -> str:
    text = printable((article.title or article.text)[: 10 * _HEADLINE_CHARACTERS])
    return text if len(text) <= _HEADLINE_CHARACTERS else f"{text[: _HEADLINE_CHARACTERS - 1]}…"


def _entry(mark: str, headline: str, *details: str) -> None:
    print(f"{mark:>4} {headline}")
    for detail in filter(None, details):
        print(f"     {printable(detail)}")


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def _joined(*parts: str) -> str:
    return " | ".join(filter(None, parts))


def _commonest_first(names: list[str]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common()]


def _tally(first: str, others: Mapping[str, int]) -> str:
    return ", ".join(
        [first, *(f"{number:,} {label}" for label, number in others.items() if number)]
    )


def _write(rows: Sequence[Mapping[str, object]], columns: Sequence[str], output: Path) -> None:
    import polars as pl

    deliver(pl.DataFrame({name: [row[name] for row in rows] for name in columns}), output)
