from datetime import UTC, datetime

import pytest

from polywire.sources.web.schedule import rest_after_failure, rest_after_success

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
DAY = 86400


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, 0),
        ({"cache-control": "public, Max-Age=900"}, 900),
        ({"cache-control": "max-age=900", "age": "600"}, 300),
        ({"cache-control": "s-maxage=900"}, 0),
        ({"cache-control": "no-cache, max-age=900"}, 0),
        ({"cache-control": "max-age=" + "9" * 5000}, DAY),
        ({"expires": "Tue, 10 Mar 2026 13:00:00 GMT"}, 3600),
        (
            {"expires": "Mon, 09 Mar 2026 13:00:00 GMT", "date": "Mon, 09 Mar 2026 12:30:00 GMT"},
            1800,
        ),
        ({"expires": "-1"}, 0),
    ],
)
def test_a_fresh_answer_is_not_asked_for_again(headers, seconds):
    assert rest_after_success(headers, NOW).total_seconds() == seconds


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7200", 7200), ("Tue, 10 Mar 2026 12:01:00 GMT", 60), ("soon", 300), ("9" * 30, 7 * DAY)],
)
def test_retry_after_is_honoured(value, seconds):
    assert rest_after_failure({"retry-after": value}, NOW, 1).total_seconds() == seconds


def test_the_back_off_doubles_up_to_a_day():
    rests = [rest_after_failure({}, NOW, n).total_seconds() for n in (1, 2, 3, 10, 5000)]
    assert rests == [300, 600, 1200, DAY, DAY]
