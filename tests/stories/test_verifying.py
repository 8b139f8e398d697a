import numpy as np
import pytest
from tokenizers import Tokenizer

import polywire
from polywire.errors import InputError, ModelError
from polywire.records import Article
from polywire.sources.table import read_table
from polywire.stories.calibration import sample_rows
from polywire.stories.encoding import story_encoder
from polywire.stories.linking import link_stories
from polywire.stories.verifier import Verifier, pair_tokens
from polywire.stories.verifying import DOUBT, Doubts, verified_pairs
from tests.tiny_classifiers import write_classifier
from tests.tiny_verifiers import write_verifier


class Oracle:
    """A verifier that knows the events, and remembers what it was asked."""

    def __init__(self, events, calls=2.0):
        self.events, self.calls, self.asked = events, calls, []

    def log_odds(self, first, second):
        pairs = [(a.id, b.id) for a, b in zip(first, second, strict=True)]
        self.asked += pairs
        return np.array([9 if self.events[a] == self.events[b] else -9 for a, b in pairs], "f4")


@pytest.fixture(scope="module")
def sample():
    articles = read_table(sample_rows()).articles
    return articles, {a.id: row["event"] for a, row in zip(articles, sample_rows(), strict=True)}


@pytest.fixture(scope="module")
def encoder(tiny_model):
    return story_encoder(tiny_model)


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    return write_verifier(tmp_path_factory.mktemp("verifier"))


def named(count):
    return [Article(str(number), f"title {number}") for number in range(count)]


def test_a_pair_is_one_input_with_its_sides_and_shared_tokens_marked(tiny_model):
    tokenizer = Tokenizer.from_file(str(tiny_model / "tokenizer.json"))
    (pair,) = pair_tokens(tokenizer, [("a b c d e", "c x")], tokens=3)
    assert pair.ids == tokenizer.encode("a b c", "c x").ids
    assert pair.type_ids == [0, 0, 0, 2, 0, 3, 1, 1]


def test_a_verdict_does_not_depend_on_the_order_of_a_pair(varied, sample):
    verifier, (articles, _) = Verifier(varied), sample
    forward = verifier.log_odds(articles[:6], articles[6:12])
    assert np.ptp(forward) > 0.01
    np.testing.assert_array_equal(forward, verifier.log_odds(articles[6:12], articles[:6]))
    assert verifier.asked == 12
    assert len(verifier.log_odds([], [])) == 0


def test_other_models_and_budgets_are_refused(tiny_model, varied, tmp_path):
    for model in (tiny_model, write_classifier(tmp_path, ("bad", "good"))):
        with pytest.raises(ModelError, match="not a verifier: `polywire train pairs`"):
            Verifier(model)
    for calls in (0, float("nan"), float("inf")):
        with pytest.raises(InputError, match="above 0"):
            Verifier(varied, calls=calls)


def test_only_named_pairs_in_doubt_are_asked_about_the_most_doubtful_first():
    log_odds = np.array([DOUBT + 1, 1.5, -0.2, -DOUBT - 1, 0.7], "f4")
    first, second = np.arange(5), np.arange(5, 10)
    oracle = Oracle(dict(zip("0123456789", "abcdeABcDE", strict=True)), calls=0.2)
    verified = verified_pairs(log_odds, named(10), first, second, oracle, 0)
    assert oracle.asked == [("2", "7"), ("4", "9")]
    assert (verified > 0).tolist() == [True, True, True, False, False]


def test_one_verdict_moves_every_pair_of_two_clusters_and_no_other():
    doubts = Doubts(np.array([0, 0, 1, 1, 2]), np.ones(5, "f4"), named(5), np.ones(5, int))
    oracle = Oracle(dict(zip("01234", "aabbc", strict=True)))
    pairs = np.array([0, 1]), np.array([2, 3])
    judge = doubts.settled(lambda a, _: np.ones(len(a), "f4"), pairs, oracle, 0)
    assert len(oracle.asked) == 1
    assert (judge(np.array([3, 0, 1]), np.array([0, 2, 2])) < 0).all()
    assert judge(np.array([0, 0]), np.array([1, 4])).tolist() == [1, 1]


@pytest.mark.parametrize("calls", [0.05, 2])
def test_linking_keeps_to_the_budget(sample, encoder, calls):
    articles, events = sample
    link_stories(articles, encoder, verifier=(oracle := Oracle(events, calls)))
    assert 0 < len(oracle.asked) <= calls * len(articles)


def test_yes_joins_stories_and_no_keeps_them_apart(tiny_model, tmp_path):
    def stories(verdict):
        verifier = verdict and write_verifier(tmp_path / str(verdict), verdict)
        found = polywire.find_stories(sample_rows(), model=tiny_model, verify=verifier)
        return found["story"].n_unique()

    assert stories(9) < stories(None) < stories(-9)


def test_a_veto_outlasts_the_next_update_which_pays_for_new_articles_only(sample, encoder):
    articles, _ = sample
    never = Oracle({article.id: article.id for article in articles})
    earlier = link_stories(articles[:-1], encoder, verifier=never).story
    known, never.asked = np.r_[earlier, -1], []

    def count(verifier):
        return len(set(link_stories(articles, encoder, known=known, verifier=verifier).story[:-1]))

    assert count(None) < count(never) == len(set(earlier))
    assert len(never.asked) <= 2
