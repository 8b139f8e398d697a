"""Stories on the real encoder, from the inputs that trip clustering up."""

from datetime import UTC, datetime, timedelta
from importlib.resources import files

import polars as pl
import pytest

import polywire
from polywire.errors import InputError
from polywire.evaluation.clusters import bcubed
from polywire.stories.encoding import story_encoder

pytestmark = pytest.mark.real_model

SAMPLE = pl.read_ndjson(str(files("polywire") / "sample/news.jsonl"))
MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
ONE_COMPANY = {
    "Velmora recalls 40,000 kettles over a burn risk": "recall",
    "Burn risk forces Velmora to recall 40,000 kettles": "recall",
    "Velmora names Ines Obrador as finance chief": "chief",
    "Ines Obrador becomes the new finance chief of Velmora": "chief",
    "Velmora to open a battery plant in Tarsk": "plant",
    "Tarsk chosen for Velmora's battery plant": "plant",
    "Velmora fined for misleading advertising": "fine",
    "Hackers steal customer data from Velmora": "hack",
    "Velmora warehouse staff vote to strike over pay": "strike",
    "Velmora sponsors the national cycling team": "cycling",
}


@pytest.fixture(scope="module")
def find():
    encoder = story_encoder()
    return lambda rows, **options: polywire.find_stories(rows, model=encoder, **options)


def f1(found, truth):
    return bcubed(found["story"].to_numpy(), list(truth)).f1


def test_the_sample_is_grouped_across_languages_the_same_each_time(find):
    found = find(SAMPLE)
    assert f1(found, SAMPLE["event"]) > 0.95
    assert found.filter(story=1)["lang"].n_unique() > 3
    assert found.equals(find(SAMPLE))


def test_headlines_alone(find):
    titled = SAMPLE.filter(pl.col("title").str.len_chars() > 0)
    assert f1(find(titled.select("title")), titled["event"]) > 0.85


def test_a_file_about_one_event(find):
    biggest = SAMPLE["event"].mode().sort()[0]
    assert find(SAMPLE.filter(event=biggest))["story"].n_unique() == 1


def test_a_file_where_all_differ(find):
    different = SAMPLE.unique("event", keep="first", maintain_order=True)
    assert find(different)["story"].n_unique() == different.height


def test_every_row_names_one_company(find):
    assert f1(find(list(ONE_COMPANY)), ONE_COMPANY.values()) == 1


@pytest.mark.parametrize("name", ["Velmora", "Halvard Karsten"])
def test_a_few_events_of_one_company_stay_apart(find, name):
    headlines = [
        f"{name} recalls 40,000 kettles after reports of burns from a loose lid",
        f"Warehouse staff at {name} vote to strike over pay in the week before the holidays",
        f"National cycling team signs a four-year sponsorship deal with {name}",
        f"{name} picks the port city of Tarsk for its first battery plant",
    ]
    assert find(headlines)["story"].to_list() == [1, 2, 3, 4]


def test_a_notice_in_place_of_every_text_changes_nothing(find):
    notice = "Subscribe now to read this article in full. Already a subscriber? Sign in here."
    rows = [{"title": title, "text": notice} for title in ONE_COMPANY]
    assert find(rows)["story"].equals(find(list(ONE_COMPANY))["story"])


def test_one_report_under_two_headlines_is_a_copy(find):
    rows = [{"title": title, "text": ". ".join(ONE_COMPANY)} for title in list(ONE_COMPANY)[:2]]
    assert find(rows)["duplicate_of"].to_list() == [None, "1"]


@pytest.mark.parametrize(
    ("texts", "stories"),
    [
        ([], []),
        (["Storm closes the port"], [1]),
        (["Storm closes the port of Tarsk", "Central bank cuts its interest rate"], [1, 2]),
        (["Storm closes the port of Tarsk", "Шторм закрыл порт Тарска"], [1, 1]),
        (["🎉🎉", "???", "🎉🎉"], [1, 2, 1]),
        (["Storm closes the port", "", "Storm closes the port"], [1, None, 1]),
    ],
)
def test_tiny_inputs(find, texts, stories):
    assert find(texts)["story"].to_list() == stories


def test_all_equal_rows_are_copies_of_the_first(find):
    found = find(["Storm closes the port of Tarsk"] * 500)
    assert set(found["story"]) == {1}
    assert found["duplicate_of"].to_list() == [None, *["1"] * 499]


def test_the_same_headline_a_month_later_is_another_story(find):
    days = [0, 0.1, 30]
    rows = [{"title": "Fire shuts Tarsk airport", "date": MONDAY + timedelta(day)} for day in days]
    assert find(rows)["story"].to_list() == [1, 1, 2]


def test_breadth_orders_the_number_of_stories(find):
    titles = SAMPLE.filter(pl.col("title").str.len_chars() > 0).select("title")
    narrow, broad = (find(titles, breadth=breadth)["story"].n_unique() for breadth in (-1, 1))
    assert narrow > broad
    with pytest.raises(InputError, match="breadth"):
        find(titles, breadth=2)


def test_the_baseline_joins_translations(find):
    texts = ["Storm closes the port", "Un orage ferme le port", "The bank cuts its rate"]
    assert find(texts, method="embedding")["story"].to_list() == [1, 1, 2]
