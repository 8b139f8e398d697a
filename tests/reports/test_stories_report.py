from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from polywire.records import Article, Story
from polywire.reports.stories import render_stories
from tests.browser import chromium, page  # noqa: F401

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)
EVENT = "A flood closed the harbour of Talvera on Monday and stranded forty ships."


def article(id, title, lang="en", text="", hours=0):
    when = NOON + timedelta(hours=hours)
    return Article(id, title, text, lang, when, f"{id}.example", f"https://{id}.example/1")


def story(id, *articles, copies=None):
    matches = tuple(0.95 - 0.1 * min(rank, 9) for rank in range(len(articles)))
    originals = tuple((copies or {}).get(article.id) for article in articles)
    return Story(id, articles[0], articles, matches, originals)


STORIES = [
    story(1, article("fanal", "Séisme à Minoshu", "fr")),
    story(2, article("ledger", "Rates cut", hours=3), article("ribao", "央行宣布降息", "zh")),
    story(
        3,
        article("wire", "Flood closes Talvera harbour", text=EVENT),
        article("courier", "Flood closes Talvera harbour", text=EVENT, hours=1),
        article("sada", "Talvera: فيضان يغلق ميناء المدينة", "ar", hours=20),
        copies={"courier": "wire"},
    ),
]


@pytest.fixture
def show(page, tmp_path):  # noqa: F811
    """Open a report from disk, as its reader does. It may ask for nothing but itself."""
    path = tmp_path / "report.html"
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def open_report(stories, title="Today", **options):
        path.write_text(render_stories(stories, title=title, **options), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    assert set(requests) == {path.as_uri()}


def shown(report):
    return report.locator("[data-languages]:visible").evaluate_all("all => all.map(s => s.id)")


def words(locator):
    return " ".join(locator.text_content().split())


def test_stories_come_by_size_with_headline_brief_and_coverage(show):
    report = show(STORIES)
    assert shown(report) == ["story-3", "story-2", "story-1"]
    assert words(report.locator(".standfirst")) == (
        "3 stories in 6 articles, from 6 sources in 4 languages."
    )
    card = report.locator("#story-3")
    assert words(card.locator("h3")) == "Flood closes Talvera harbour"
    assert words(card.locator(".brief")) == f"{EVENT} wire.example"
    assert card.locator("cite a").get_attribute("href") == "https://wire.example/1"
    assert card.locator("h4").all_text_contents() == ["2 languages", "3 sources"]
    assert card.locator(".timeline path").get_attribute("d").count("M") == 3


def test_articles_unfold_with_their_scores_and_then_their_copies(show):
    card = show(STORIES).locator("#story-3")
    scores = card.locator(".match:visible")
    assert scores.count() == 0
    card.get_by_text("All 3 articles").press("Enter")
    assert scores.all_text_contents() == ["95%", "75%"]
    card.get_by_text("1 copy").click()
    assert scores.all_text_contents() == ["95%", "85%", "75%"]


def test_a_copy_of_an_article_that_is_not_there_is_still_listed(show):
    orphan = story(1, article("a", "One"), article("b", "Two"), copies={"b": "gone"})
    assert show([orphan]).locator(".articles > .entries > li").count() == 2


def test_the_readers_language_leads_and_arabic_runs_right_to_left(show):
    report = show(STORIES, languages=["ar"])
    headlines = report.locator("h3").evaluate_all(
        "all => all.map(h => [h.lang, getComputedStyle(h).direction])"
    )
    assert headlines == [["ar", "rtl"], ["en", "ltr"]]


@pytest.mark.parametrize(
    ("typed", "language", "expected"),
    [
        ("SEISME", "", ["story-1"]),
        ("降息", "", ["story-2"]),
        ("ships flood", "", ["story-3"]),
        ("courier.example", "", ["story-3"]),
        ("", "en", ["story-3", "story-2"]),
        ("rates", "ar", []),
        ("articles", "", []),
    ],
)
def test_the_filter_narrows_by_word_and_language(show, typed, language, expected):
    report = show(STORIES)
    report.get_by_label("Filter by word").fill(typed)
    report.get_by_label("Filter by language").select_option(language)
    assert shown(report) == expected
    assert words(report.locator("output")) == f"{len(expected)} of 3 stories"
    assert report.get_by_text("No story matches").is_visible() == (not expected)
    assert report.get_by_text("Reported once").is_visible() == ("story-1" in expected)


def test_markup_in_any_field_stays_text(show):
    markup = '"></title></script><img src=x> & <b id=bold>{{ 7 * 7 }}'
    marked = Article(markup, markup, f"{EVENT[:-1]} <img src=y>.", markup, NOON, markup, markup)
    linked = replace(marked, id="b", url=f"https://a.example/{markup}")
    report = show([story(1, marked, linked), story(2, marked)], title=markup)
    assert report.locator("img, #bold").count() == 0
    assert report.title() == words(report.locator("h1")) == words(report.locator("h3")) == markup
    assert "<img src=y>" in words(report.locator(".brief"))
    assert report.locator("a").get_attribute("href") == linked.url


def test_only_web_addresses_become_links(show):
    urls = ["javascript:void(0)", "data:text/html,x", "file:///x", "//a.example", "/1", "http:/1"]
    urls += ["HTTP://a.example/", "https://b.example/?a=1&b=2"]
    report = show([story(n, Article(str(n), "Title", url=url)) for n, url in enumerate(urls)])
    links = report.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert links == urls[-2:]


def test_the_policy_lets_no_other_script_run(chromium):  # noqa: F811
    html = render_stories(STORIES, title="Today")
    with chromium.new_page() as tab:
        tab.set_content(html.replace("<main>", "<script>document.title = 'ran'</script><main>"))
        assert tab.title() == "Today"
        assert tab.locator(".filter").is_visible()


def test_without_scripts_everything_but_the_filter_is_there(chromium):  # noqa: F811
    with chromium.new_page(java_script_enabled=False) as tab:
        tab.set_content(render_stories(STORIES, title="Today"))
        assert tab.locator("[data-languages]:visible").count() == 3
        assert not tab.locator(".filter").is_visible()


def test_bare_text_needs_no_title_date_or_source(show):
    posts = [Article(str(n), text=f"Water everywhere in street {n}") for n in range(2)]
    report = show([story(1, *posts)])
    assert words(report.locator("h3")) == "Water everywhere in street 0"
    assert words(report.locator(".standfirst")) == "1 story in 2 articles."
    assert report.locator("time, svg, a, .brief").count() == 0


def test_no_articles_and_one_article(show):
    assert words(show([]).locator(".standfirst")) == "There are no articles to show."
    assert shown(show(STORIES[:1])) == ["story-1"]


def test_long_words_do_not_widen_a_phone(show):
    wide = replace(article("a", "W" * 300, text=f"{EVENT[:-1]} {'w' * 99}."), source="s" * 200)
    report = show([story(1, wide, replace(wide, id="b", lang="de")), story(2, wide)], "t" * 99)
    report.set_viewport_size({"width": 320, "height": 4000})
    report.get_by_text("All 2 articles").click()
    edges = report.locator("body *").evaluate_all(
        "all => all.map(part => part.getBoundingClientRect().right)"
    )
    assert max(edges) <= 320


def test_a_dark_screen_still_prints_on_white(show):
    report = show(STORIES)
    paper = "getComputedStyle(document.documentElement).backgroundColor"
    report.emulate_media(color_scheme="dark")
    assert report.evaluate(paper) == "rgb(22, 21, 19)"
    report.emulate_media(media="print")
    assert report.evaluate(paper) == "rgb(255, 255, 255)"
    assert not report.locator(".filter").is_visible()


def test_ten_thousand_articles_are_all_there_and_only_the_first_are_laid_out(show):
    articles = [article(f"s{n}", f"Report number {n}", hours=n % 48) for n in range(10_000)]
    stories = [story(n, *articles[n : n + 4]) for n in range(0, 2000, 4)]
    report = show(stories + [story(n, articles[n]) for n in range(2000, 10_000)])
    assert report.locator(".entries li, .singles li").count() == 10_000
    last = report.locator("#story-9999")
    assert not last.evaluate("story => story.checkVisibility({contentVisibilityAuto: true})")
    report.get_by_label("Filter by word").fill("9999")
    assert words(report.locator("output")) == "1 of 8,500 stories"
    last.wait_for(state="visible")
