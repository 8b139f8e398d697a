"""The shipped head on the real encoder."""

import pytest

from polywire import ToneModel
from polywire.sentiment.built_in import HEAD_FILE


def test_the_head_is_small():
    assert HEAD_FILE.stat().st_size < 5_000_000


@pytest.mark.real_model
def test_reads_posts_news_and_subjects():
    model = ToneModel()
    expected = {
        "@anna best concert ever, thank you!!! 😍": "positive",
        "Qué servicio tan horrible, nunca más": "negative",
        "The ministry will publish its report on 4 June.": "neutral",
        "В результате схода лавины погибли пять туристов": "negative",
    }
    assert [tone.label for tone in model.score(expected)] == list(expected.values())

    sentence = ["The heroic nurse exposed the lies of the corrupt director."]
    nurse, director = (model.score(sentence, about=name)[0] for name in ("nurse", "director"))
    assert nurse.polarity > director.polarity + 0.3
