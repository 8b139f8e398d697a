import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polywire.errors import InputError
from polywire.records import Article
from polywire.training.stories.labels import Labels, read_labels


def rows(count):
    return [
        {"id": f"n{n}", "title": f"report {n} on topic{n // 4}", "lang": "en"} for n in range(count)
    ]


def ids(labels):
    return {article.id for article in labels.articles}


def test_pairs_without_a_label_or_an_article_are_left_out(caplog):
    pairs = [
        ("n0", "n1", "yes"),
        ("n1", "n2", "1"),
        ("n2", "n3", "0"),
        ("n4", "n5", ""),
        ("n6", "x", "1"),
    ]
    labels = read_labels(rows(8), [{"a": a, "b": b, "label": label} for a, b, label in pairs])
    assert ids(labels) == {"n0", "n1", "n2", "n3"}
    assert labels.same.tolist() == [True, True, False]
    assert labels.story.tolist() == [0, 0, 0, 1]
    assert "1 of 5 pairs cannot be used" in caplog.text


def test_semeval_ratings_are_cut_at_two_and_three():
    pairs = [{"a": "n0", "b": f"n{n}", "Overall": r} for n, r in enumerate(["2,0", "2.5", "3"], 1)]
    assert read_labels(rows(4), pairs).same.tolist() == [True, False]


@settings(max_examples=15)
@given(st.lists(st.integers(0, 5), min_size=2, max_size=14).filter(lambda s: len(set(s)) > 1))
def test_every_article_gets_a_rival_and_a_fellow_if_it_has_one(story):
    story = np.array(story)
    articles = [Article(**row) for row in rows(len(story))]
    labels = Labels.of_stories(articles, story)
    assert (labels.same == (story[labels.first] == story[labels.second])).all()
    ends = np.stack([labels.first, labels.second])
    assert set(ends[:, ~labels.same].flat) == set(range(len(story)))
    assert set(ends[:, labels.same].flat) == set(np.flatnonzero(np.bincount(story)[story] > 1))


def test_a_change_of_language_does_not_give_the_label_away():
    texts = {"en": "flood in town{}", "ru": "наводнение в городе номер{}"}
    articles = [Article(f"{n}{k}", t.format(n), lang=k) for n in range(6) for k, t in texts.items()]
    labels = Labels.of_stories(articles, np.arange(12) // 2)
    across = labels.first % 2 != labels.second % 2
    assert across[~labels.same].all()


def test_the_held_out_part_shares_no_article_whatever_the_order_of_rows():
    articles = rows(200)
    pairs = [{"a": f"n{n}", "b": f"n{n + 1}", "label": n % 2} for n in range(199) if n % 4 < 3]
    learnt, held_out = read_labels(articles, pairs).split()
    assert not ids(learnt) & ids(held_out)
    assert (len(learnt) + len(held_out), len(held_out.articles)) == (len(pairs), 28)
    assert ids(read_labels(articles[::-1], pairs[::-1]).split()[1]) == ids(held_out)


def test_the_column_of_stories_is_found_in_any_letter_case():
    articles = [row | {"Story": n // 2, "Event": n // 3} for n, row in enumerate(rows(6))]
    assert len(set(read_labels(articles).story)) == 3
    assert len(set(read_labels(articles, column="event").story)) == 2


def test_unusable_labels_are_explained():
    with pytest.raises(InputError, match="no column 'story' of stories"):
        read_labels(rows(4))
    with pytest.raises(InputError, match="several stories"):
        read_labels([row | {"story": 1} for row in rows(4)])
    with pytest.raises(InputError, match="has 1 pairs of one story and 0 of two"):
        read_labels(rows(4), [{"a": "n0", "b": "n1", "label": 1}]).split()
    with pytest.raises(InputError, match="not 'maybe'"):
        read_labels(rows(4), [{"a": "n0", "b": "n1", "label": "maybe"}])
