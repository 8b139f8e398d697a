from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from polywire.reports.timeline import shared_axis

NOON = datetime(2026, 3, 10, 12, 20, tzinfo=UTC)


def test_bars_count_articles_in_round_steps():
    times = [NOON, NOON + timedelta(minutes=5), NOON + timedelta(hours=20)]
    axis = shared_axis(times)
    assert (axis.start, axis.unit, axis.size) == (NOON.replace(minute=0), "hour", 21)
    assert axis.bars(times).path == "M0.5 100v-67M20.5 100v-33"


def test_dates_without_times_get_one_bar_a_day():
    days = [datetime(2026, 3, day, tzinfo=UTC) for day in (10, 11, 12)]
    assert (shared_axis(days).unit, shared_axis(days).size) == ("day", 3)


def test_a_stray_date_does_not_squeeze_the_rest():
    times = [datetime(1970, 1, 1, tzinfo=UTC), *(NOON + timedelta(hours=n) for n in range(30))]
    axis = shared_axis(times)
    assert (axis.unit, axis.bars(times).shown) == ("hour", 30)


def test_one_moment_or_none_has_no_axis():
    assert shared_axis([]) is None
    assert shared_axis([NOON, NOON]) is None


@given(st.lists(st.datetimes(timezones=st.just(UTC)), min_size=2, max_size=9, unique=True))
def test_any_few_dates_fit_a_small_axis(times):
    axis = shared_axis(times)
    assert axis.size <= 74
    assert axis.start <= axis.last <= max(times)
    assert axis.bars(times).shown == len(times)
