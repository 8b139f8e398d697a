from datetime import datetime

import pytest

from polywire.reports.display import moment, period


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("2026-03-10T01:00Z", "2026-03-10T09:00Z", "10 Mar 2026"),
        ("2026-03-10", "2026-03-12", "10–12 Mar 2026"),
        ("2026-02-27", "2026-03-12", "27 Feb – 12 Mar 2026"),
        ("2025-03-10", "2026-03-12", "10 Mar 2025 – 12 Mar 2026"),
    ],
)
def test_a_period_says_month_and_year_once_where_it_can(first, last, words):
    assert period(datetime.fromisoformat(first), datetime.fromisoformat(last)) == words


def test_a_date_without_a_time_is_not_shown_as_midnight():
    assert moment(datetime.fromisoformat("2026-03-10T00:00Z")) == "10 Mar"
    assert moment(datetime.fromisoformat("2026-03-10T05:12Z"), True) == "10 Mar 2026, 05:12"
