from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire import Columns
from polywire.errors import InputError
from polywire.sources.dates import parse_date
from polywire.sources.table import read_table

AFTERNOON = datetime(2024, 3, 15, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-15T14:30:00Z",
        "2024-03-15 15:30:00+01:00",
        "2024-03-15 14:30:00 UTC",
        "2024-03-15T15:30:00.000 +0100",
        "2024/3/15 14:30:00",
        "20240315T143000Z",
        "20240315143000",
        "Fri, 15 Mar 2024 16:30:00 MEST",
        "Fri, 15 Mar 24 09:30 EST",
        "Fri, 15 Mar 2024 23:30:00+0900",
        "Fri, 15 Mar 2024 17:30:00 MSK",
        "Fri Mar 15 14:30:00 +0000 2024",
        "Fri Mar 15 2024 20:00:00 GMT+0530 (India Standard Time)",
        "15-Mar-2024 02:30PM",
        "March 15th, 2024 at 2:30 p.m.",
        "2:30 PM - 15 Mar 2024",
        "3/15/24 2:30\u202fPM",
        "15.03.2024 14:30",
        "15/03/2024 14h30",
        "Fr, 15 Mär 2024 15:30:00 +0100",
        "15. März 2024, 14:30 Uhr",
        "mar, 15 marzo 2024 14:30",
        "15 de marzo de 2024 14:30",
        "15 mars 2024 à 14:30",
        "15 марта 2024, 14:30",
        "2024年3月15日 下午2:30",
        "2024. 3. 15. 오후 2:30",
        "2024年3月15日 下午2点30分",
        "15 mars 2024 à 14 h 30",
        "15/03/2024 14.30",
        "15. März 2024, 14.30 Uhr",
        "15 March 2024 at 2.30pm",
        "15 March 2024, 8pm IST",
        "March 15, 2024 10:30 a.m. ET",
        "2024-03-15 15:30:00 Europe/Berlin",
        "2024-03-15 15:30 CET/CEST",
        "15/03/2024 15:30:00,000 +0100",
        "1710513000",
        "1710513000000",
        "1.710513e9",
        "45366.6041666667",
    ],
)
def test_spellings_of_one_moment(written):
    assert parse_date(written) == AFTERNOON


@pytest.mark.parametrize(
    "written",
    ["", "soon", "yesterday", "March 2024", "2024", "0", "0001-01-01", "2024-02-30", "03/04/2024"],
)
def test_what_is_no_certain_date_is_not_guessed(written):
    assert parse_date(written) is None


@given(
    st.datetimes(datetime(1970, 1, 2), datetime(2100, 1, 1)),  # noqa: DTZ001
    st.integers(-48, 56),
)
def test_rfc_822_in_any_zone(moment, quarters):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert parse_date(format_datetime(moment)) == moment


@given(st.text("0123456789/.-:+ TZeAMP", max_size=24))
def test_any_text_is_a_utc_time_or_none(written):
    moment = parse_date(written)
    assert moment is None or moment.tzinfo is UTC


def months(dates, **options):
    table = read_table([{"text": "x", "date": date} for date in dates], Columns(**options))
    return [article.published and article.published.month for article in table.articles]


def test_a_late_row_settles_the_order_for_earlier_batches(small_batches):
    assert months(["03/04/2024"] * 4 + ["25/04/2024"]) == [4] * 5
    assert months(["03/04/2024"] * 4 + ["03/25/2024"]) == [3] * 5


def test_an_unsettled_order_names_the_row_the_value_and_the_option():
    with pytest.raises(InputError, match=r"item 2: '03/04/2024'.*--date-order dmy"):
        months(["2024-01-01", "03/04/2024"])
    assert months(["03/04/2024"], date_order="mdy") == [3]


def test_a_column_of_both_orders_is_refused_only_if_a_date_depends_on_it():
    assert months(["25/04/2024", "04/25/2024"]) == [4, 4]
    with pytest.raises(InputError, match="both kinds"):
        months(["25/04/2024", "04/25/2024", "03/04/2024"])


def test_dots_mean_day_first():
    assert months(["03.04.2024"]) == [4]


def test_an_unread_date_is_reported_and_its_row_is_used(caplog):
    assert months(["whenever"]) == [None]
    assert "item 1: cannot read the date 'whenever'" in caplog.text


@pytest.mark.parametrize("clock", [{"Time": "2:30 PM"}, {"Uhrzeit": "14:30"}])
def test_separate_date_and_time_columns(clock):
    table = read_table([{"text": "x", "Date": "2024-03-15"} | clock])
    assert table.articles[0].published == AFTERNOON
