"""The analyst's report on files, frames and lists."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from polywire.batch.archive import link_archive
from polywire.batch.given_stories import GivenStories, numbered_labels
from polywire.batch.stories import Model, encoder_for, linker
from polywire.batch.vector_cache import cached_rows
from polywire.batch.workers import Workers
from polywire.inference.encoder import Encoder
from polywire.progress import log
from polywire.records import Article, Floats, Story, Tone
from polywire.reports.analyst.mentions import Mention, with_tones
from polywire.reports.analyst.report import Layout, Report, compile_report
from polywire.reports.analyst.scope import Scope, Topic
from polywire.sentiment.model import ToneModel
from polywire.sources.columns import Columns
from polywire.sources.moments import When
from polywire.sources.table import Inputs, Table, joined, read_batches
from polywire.stories.assembling import assemble
from polywire.text.language import read_languages

_BUILT_IN_LABELS = ("negative", "neutral", "positive")


def make_report(
    inputs: Inputs,
    *,
    about: str | Iterable[str] = (),
    since: When = None,
    until: When = None,
    title: str | None = None,
    top: int = 10,
    sentences: int = 2,
    lang: str | Iterable[str] | None = None,
    columns: Columns | None = None,
    encoder: Model = None,
    classifier: ToneModel | str | os.PathLike[str] | None = None,
) -> Report:
    """Volume, stories with briefs, outlets and tone, each beside the period before.

    `about` keeps the rows that name a subject, and scores the tone toward it. A span such as
    `since="7d"` counts back from `until`, or else from the newest row. `lang` lists the languages
    that briefs should be in. Stories and tones that the input already has are used as they are.
    """
    topic, layout = Topic(about), Layout(title, top, sentences, read_languages(lang))
    table, labels, name = _read(inputs, columns, encoder)
    scope = Scope.choose(since, until, [article.published for article in table.articles])
    kept = [
        place
        for place, article in enumerate(table.articles)
        if scope.admits(article.published) and topic.admits(article)
    ]
    articles = [table.articles[place] for place in kept]
    loaded = None
    if labels is not None:
        numbers = numbered_labels(labels)
        stories = assemble(articles, numbers[kept])
    elif articles:
        loaded = encoder_for(encoder)
        with Workers() as workers:
            linking = link_archive(articles, linker(loaded), workers)
        stories = assemble(articles, linking.story + 1, linking.duplicate_of, linking.match)
    else:
        stories = []

    given = {} if topic.names or classifier else _given_tones(table)
    mentions = with_tones(
        _mentions(stories, given), lambda waiting: _score(waiting, topic, classifier, loaded)
    )
    report = compile_report(mentions, scope, topic, layout, name)
    if labels is None:
        return report
    label = pl.col("story").replace_strict(
        dict(zip(numbers.tolist(), labels, strict=True)), return_dtype=labels.dtype
    )
    figures, items = (each.with_columns(label) for each in (report.story_figures, report.items))
    return replace(report, story_figures=figures, items=items)


def _read(
    inputs: Inputs, columns: Columns | None, encoder: Model
) -> tuple[Table, pl.Series | None, str]:
    """The whole input, its articles' stories if it gives them, and what to call it."""
    batches, given = list(read_batches(inputs, columns)), GivenStories(encoder)
    for batch in batches:
        given.add(batch)
    first, *others = dict.fromkeys(batch.name for batch in batches)
    name = Path(first).name + (f" and {len(others):,} more" if others else "")
    return joined(batches), given.labels(), name


def _mentions(stories: Sequence[Story], tones: dict[str, Tone]) -> list[Mention]:
    return [
        Mention(a, a.published, story.id, original or a.id, bool(original), match, tones.get(a.id))
        for story in stories
        for a, match, original in zip(
            story.articles, story.matches, story.duplicate_of, strict=True
        )
    ]


def _given_tones(table: Table) -> dict[str, Tone]:
    """What `polywire sentiment` wrote, by id. Tone toward some subject is no use here."""
    frame = table.frame
    if "evidence" in frame or not {"sentiment", *_BUILT_IN_LABELS} <= {*frame.columns}:
        return {}
    log.info("using the tone of the 'sentiment' column")
    shares = frame.select(pl.col(_BUILT_IN_LABELS).cast(pl.Float32, strict=False)).to_numpy()
    tones = (_tone(_BUILT_IN_LABELS, row) for row in shares)
    return {row_id: tone for row_id, tone in zip(table.ids, tones, strict=True) if tone}


def _score(
    articles: Sequence[Article],
    topic: Topic,
    classifier: ToneModel | str | os.PathLike[str] | None,
    encoder: Encoder | None,
) -> list[Tone | None]:
    """Tones are kept on disk too, since next week's period before is this week's period."""
    model = (
        classifier if isinstance(classifier, ToneModel) else ToneModel(classifier, encoder=encoder)
    )
    unscored = [np.nan] * len(model.labels)

    def score(places: Sequence[int]) -> Floats:
        tones = model.score([articles[place] for place in places], topic.names)
        rows = [list(tone.probabilities.values()) if tone else unscored for tone in tones]
        return np.array(rows, np.float32)

    texts = [repr((model.fingerprint, topic.names, a.lang, a.title, a.text)) for a in articles]
    rows = cached_rows("tones", texts, len(model.labels), score)
    return [_tone(model.labels, row) for row in rows]


def _tone(labels: Sequence[str], probabilities: Floats) -> Tone | None:
    if np.isnan(probabilities).any():
        return None
    named = dict(zip(labels, probabilities.astype(float).round(6).tolist(), strict=True))
    return Tone(labels[int(probabilities.argmax())], named)
