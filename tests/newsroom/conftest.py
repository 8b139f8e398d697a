from types import SimpleNamespace

import numpy as np
import pytest

from polywire import Newsroom
from tests.tiny_classifiers import tiny_tone as tiny_tone
from tests.web import web as web


@pytest.fixture
def room(tmp_path, tiny_model, tiny_tone):
    with Newsroom(tmp_path / "news.db", encoder=tiny_model) as opened:
        yield opened


@pytest.fixture
def tag_linker(monkeypatch):
    """Replace the linker by one that joins articles whose titles share a #tag. Lists its inputs."""
    calls = []

    def link(articles, _encoder, *, vectors, known, verifier):
        assert len(vectors) == len(known) == len(articles)
        calls.append(articles)
        story, first_with = np.arange(len(articles)), {}
        for row, article in enumerate(articles):
            tags = [word for word in article.content.split() if word.startswith("#")]
            for mark in [*tags, *([known[row]] if known[row] >= 0 else [])]:
                story[story == story[row]] = story[first_with.setdefault(mark, row)]
        originals = np.array([first_with.setdefault(a.content, n) for n, a in enumerate(articles)])
        originals[originals == np.arange(len(articles))] = -1
        return SimpleNamespace(story=story, duplicate_of=originals, match=np.ones(len(articles)))

    monkeypatch.setattr("polywire.newsroom.linking.link_stories", link)
    return calls
