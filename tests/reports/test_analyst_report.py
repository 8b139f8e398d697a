import json
from datetime import UTC, date, datetime, timedelta

import openpyxl
import polars as pl
import pytest

from polywire import Encoder, Newsroom, ToneModel, make_report, score_sentiment
from polywire.errors import InputError
from polywire.reports.analyst import charts
from polywire.reports.analyst.scope import Scope
from polywire.sources.output import write_table
from tests.browser import chromium, page  # noqa: F401
from tests.tiny_classifiers import tiny_tone as tiny_tone
from tests.tiny_classifiers import write_classifier

RECALL = "Acme recalled forty thousand kettles on Monday after three of them caught fire."
PLANT = "The city council approved a new factory beside the harbour on Friday."
OWNER = "The factory will belong to Acme, which employs nine hundred people there."


def row(id, day, source, title, text="", story="", lang="en"):
    published = f"2026-03-{day:02}" if day else None
    url = f"https://{source.lower()}.example/{id}"
    fields = {"id": id, "published": published, "source": source, "title": title, "text": text}
    return fields | {"url": url, "lang": lang, "story": story}


ROWS = [
    row("a", 1, "Wire", "Acme tests kettles for faults", story="recall"),
    row("b", 6, "Gazette", "Acme names a new chief", story="chief"),
    row("c", 8, "Wire", "Acme recalls kettles", RECALL, "recall"),
    row("d", 8, "Courier", "Acme recalls kettles", RECALL, "recall"),
    row("e", 9, "Shimbun", "アクメが電気ケトルを回収", story="recall", lang="ja"),
    row("f", 14, "WIRE", "Harbour factory approved", f"{PLANT} {OWNER}", "plant"),
    row("g", 12, "Wire", "Acmeville floods again", story="flood"),
    row("h", 0, "Wire", "Acme, undated", story="recall"),
]
WEEK = {"about": "Acme,アクメ", "since": "7d"}


@pytest.fixture(autouse=True)
def scored(tmp_path, tiny_tone, monkeypatch):
    """A tiny built-in tone and an empty cache. Lists the ids that the model reads."""
    monkeypatch.setattr("polywire.batch.vector_cache.cache_folder", lambda: tmp_path)
    ids, score = [], ToneModel.score

    def noting(model, articles, about=()):
        articles = list(articles)
        ids.extend(article.id for article in articles)
        return score(model, articles, about)

    monkeypatch.setattr(ToneModel, "score", noting)
    return ids


def pairs(table, *columns):
    return table.select(columns).rows()


def test_counts_a_subject_in_one_period_beside_the_period_before():
    report = make_report(ROWS, **WEEK)
    assert (str(report.scope.period), str(report.scope.before)) == ("8–14 Mar 2026", "1–7 Mar 2026")
    assert report.scope.notes == ("Left out for want of a date: 1 row.",)
    figures = ("items", "items_before", "copies", "stories", "sources", "sources_before")
    assert pairs(report.summary, *figures) == [(4, 2, 1, 2, 3, 2)]
    assert report.volume["items"].to_list() == [2, 1, 0, 0, 0, 0, 1]
    assert report.volume["items_before"].to_list() == [1, 0, 0, 0, 0, 1, 0]
    both = ("items", "items_before")
    assert pairs(report.stories, "story", *both) == [("recall", 3, 1), ("plant", 1, 0)]
    assert pairs(report.languages, "language", *both) == [("English", 3, 2), ("Japanese", 1, 0)]
    assert pairs(report.outlets, "source", *both) == [
        ("Wire", 2, 1),
        ("Courier", 1, 0),
        ("Shimbun", 1, 0),
        ("Gazette", 0, 1),
    ]


def test_tone_is_that_of_the_sentiment_command():
    report = make_report(ROWS, **WEEK)
    alone = score_sentiment(ROWS, about=WEEK["about"]).filter(pl.col("id").is_in([*"cdf"]))
    (english,) = report.languages.filter(lang="en").to_dicts()
    assert english["tone"] == pytest.approx(
        (alone["positive"] - alone["negative"]).mean(), abs=1e-3
    )
    assert english["positive_items"] == (alone["sentiment"] == "positive").sum()
    assert report.items.filter(id="f")["evidence"].item() == OWNER


def test_a_brief_says_how_the_subject_comes_into_the_story():
    briefs = make_report(ROWS, **WEEK, sentences=1).stories
    assert pairs(briefs.filter(story="plant"), "summary", "citations") == [
        (f"{OWNER} [1]", "[1] WIRE https://wire.example/f")
    ]
    assert make_report(ROWS, sentences=1).stories.filter(story="plant")["summary"].item() == (
        f"{PLANT} [1]"
    )


def test_copies_are_scored_once_and_a_rerun_scores_nothing(scored):
    first = make_report(ROWS, **WEEK)
    assert sorted(scored) == [*"abcef"]
    assert make_report(ROWS, **WEEK).items.equals(first.items)
    assert len(scored) == 5
    make_report(ROWS, since="7d")
    assert len(scored) == 11


def test_a_rerun_encodes_nothing(tiny_model, monkeypatch):
    texts, encode = [], Encoder._encode
    monkeypatch.setattr(Encoder, "_encode", lambda e, t, *a: texts.extend(t) or encode(e, t, *a))
    rows = pl.DataFrame(ROWS).drop("story")
    first = make_report(rows, encoder=tiny_model)
    assert texts
    texts.clear()
    assert make_report(rows, encoder=tiny_model).stories.equals(first.stories)
    assert texts == []


def test_uses_the_tone_that_the_input_has(scored, tmp_path):
    toned = score_sentiment(ROWS)
    write_table(toned, tmp_path / "toned.csv")
    scored.clear()
    items = make_report(tmp_path / "toned.csv").items.sort("id")
    assert scored == []
    assert items["sentiment"].to_list() == toned["sentiment"].to_list()


def test_a_newsroom_gives_the_figures_of_a_file_from_what_it_stored(tmp_path, tiny_model, scored):
    rows = pl.DataFrame(ROWS[:-1]).drop("story")
    with Newsroom(tmp_path / "news.db", encoder=tiny_model) as room:
        with pytest.raises(InputError, match="is empty"):
            room.get_report()
        room.add(rows)
        scored.clear()
        room.get_report()
        assert scored == []
        live = room.get_report(about=WEEK["about"])
    filed = make_report(rows, **WEEK, encoder=tiny_model)
    for table in ("volume", "languages"):
        assert getattr(live, table).equals(getattr(filed, table))


def test_posts_are_counted_apart_from_the_press():
    posts = [row(f"p{n}", 9, f"fan{n}", "", f"my Acme kettle {n}", "recall") for n in range(5)]
    rows = [each | {"kind": "article" if each["title"] else "post"} for each in ROWS + posts]
    report = make_report(rows, **WEEK)
    assert pairs(report.summary, "kind", "items") == [("article", 4), ("post", 5)]
    assert pairs(report.stories, "items", "reactions") == [(3, 5), (1, 0)]
    assert "5 posts in reaction" in report.to_html()
    assert "All 5 posts" in make_report(rows[len(ROWS) :]).to_html()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"about": "Nobody"},
        {"about": "Nobody", "since": "7d"},
        {"about": "chief", "since": "7d"},
        {"since": "1h"},
        {"since": "100y"},
        {"until": "2026-03-08"},
        {"since": "2030-01-01", "until": "2030-01-31"},
    ],
)
def test_any_choice_gives_a_page_and_a_workbook(options, tmp_path):
    report = make_report(ROWS, **options)
    assert "None" not in report.to_html()
    report.write(tmp_path / "week.xlsx")
    assert (
        openpyxl.load_workbook(tmp_path / "week.xlsx")["Items"].max_row == report.items.height + 1
    )


def test_bare_texts_and_another_classifier(tmp_path, tiny_model):
    classifier = write_classifier(tmp_path / "moods", ["joy", "items"])
    report = make_report([RECALL, PLANT], encoder=tiny_model, classifier=classifier)
    (total,) = report.summary.to_dicts()
    assert (total["joy_items"] + total["items_items"], total["tone"]) == (2, None)
    assert "joy" in report.to_html()
    with pytest.raises(InputError, match="nothing has a date"):
        make_report([RECALL], since="7d")


def test_a_span_counts_back_from_the_data_and_not_from_misdated_rows():
    start = datetime(2020, 5, 2, tzinfo=UTC)
    times = [start + timedelta(minutes=n) for n in range(2 * 24 * 60)]
    strays = [start + timedelta(days=2, hours=19), datetime(2999, 1, 1, tzinfo=UTC)]
    scope = Scope.choose("1d", None, times + strays)
    assert (str(scope.period), str(scope.before)) == ("3 May 2020", "2 May 2020")
    assert scope.notes == ("Left out for a date well after all the rest: 2 rows.",)
    assert "only a part of the period before" in Scope.choose("36h", None, times).notes[0]
    assert Scope.choose("7d", None, times).before is None
    with pytest.raises(InputError, match="the input covers 2–3 May 2020"):
        Scope.choose("2021-01-01", None, times)


@pytest.mark.parametrize("peak", [0, 1, 3, 9, 11, 99, 101, 4321])
def test_a_scale_holds_its_peak_with_little_to_spare(peak):
    assert peak <= charts.ceiling(peak) <= max(2, 1.5 * peak)


def test_the_page_shows_the_figures_and_keeps_text_as_text(page, tmp_path):  # noqa: F811
    attack = "<script>document.title='x'</script>"
    rows = [*ROWS, row("x", 10, attack, f"Acme {attack}", story="x")]
    make_report(rows, **WEEK, title=attack).write(tmp_path / "week.html")
    page.goto((tmp_path / "week.html").as_uri())
    assert page.title() == attack
    assert page.locator(".standfirst").inner_text() == (
        "5 articles that name Acme or アクメ, against 2 in the period before (1–7 Mar 2026)."
    )
    heights = page.locator(".chart rect.now").evaluate_all(
        "all => all.map(r => r.getBBox().height)"
    )
    assert heights == [2, 1, 1, 0, 0, 0, 1]
    assert page.locator(".story").first.locator("cite a").get_attribute("href") == ROWS[2]["url"]
    for media, width in (("screen", 360), ("print", 670)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_command_writes_prints_and_refuses(cli, tmp_path):
    news, book = tmp_path / "news.jsonl", tmp_path / "week.xlsx"
    formula = row("x", 10, "=1+1", "Acme opens a shop", story="x")
    news.write_text("\n".join(map(json.dumps, [*ROWS, formula])))
    week = ("--about", WEEK["about"], "--since", "7d")
    assert cli("report", news, *week, "-o", book).status == 0
    cells = {cell.value: cell.data_type for cell in openpyxl.load_workbook(book)["Outlets"]["B"]}
    assert cells["=1+1"] == "s"
    assert "Acme recalls kettles (3, 1 before)" in cli("report", news, *week).out
    assert "nothing to report on" in cli("report", news, "--about", "Nobody").err
    for arguments, message in [
        ((news, "-o", tmp_path / "week.pdf"), "end it in .html or .xlsx"),
        ((book, "-o", book), "replace its own input"),
        ((news, "--db", tmp_path / "news.db"), "not on both"),
        ((news, "--since", "lately"), "is not a date"),
        ((news, "--about", "Acme,"), "is empty"),
        ((news, "--top", "0"), "at least one story"),
    ]:
        refused = cli("report", *arguments)
        assert (refused.status, message in refused.err) == (1, True)


def test_a_period_may_be_given_in_days_without_a_time():
    scope = make_report(ROWS, since=date(2026, 3, 8), until=date(2026, 3, 14)).scope
    assert str(scope.period) == "8–14 Mar 2026"
    with pytest.raises(InputError, match="a period such as 7d"):
        make_report(ROWS, since=7)
