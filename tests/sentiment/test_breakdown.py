from datetime import UTC, datetime

import pytest

from polywire.records import Article, Tone
from polywire.sentiment.breakdown import break_down

GOOD = Tone("Positive", {"Negative": 0.1, "Positive": 0.9})
BAD = Tone("Negative", {"Negative": 0.7, "Positive": 0.3})


def test_counts_by_language_source_kind_and_day():
    first, second = (datetime(2026, 3, day, 23, tzinfo=UTC) for day in (1, 2))
    tone = break_down(
        [
            (Article("1", lang="en", source="Wire"), second, GOOD),
            (Article("2", lang="de", source="WIRE"), second, BAD),
            (Article("3", lang="de", kind="post"), first, BAD),
            (Article("4", lang="de", source="Blatt"), None, GOOD),
            (Article("5", lang="fr"), first, None),
        ]
    )
    assert (tone.overall.counts, tone.unscored) == ({"Negative": 2, "Positive": 2}, 1)
    assert tone.overall.polarity == pytest.approx(0.2)

    def totals(groups):
        return [(name, tally.total) for name, tally in groups.items()]

    assert totals(tone.by_language) == [("de", 3), ("en", 1)]
    assert totals(tone.by_source) == [("Wire", 2), ("Blatt", 1)]
    assert totals(tone.by_day) == [("2026-03-01", 1), ("2026-03-02", 2)]
    assert tone.by_kind["post"].counts == {"Negative": 1, "Positive": 0}


def test_other_labels_have_no_polarity():
    tone = break_down([(Article("1"), None, Tone("joy", {"joy": 0.6, "anger": 0.4}))])
    assert (tone.labels, tone.overall.polarity) == (("joy", "anger"), None)
    assert break_down([]).overall.total == 0
