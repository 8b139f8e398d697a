import feedparser
import pytest
from lxml import html

from polywire.newsroom.generating import GeneratedBrief
from tests.web import rss

ENGLISH = {"Accept-Language": "en-GB,en;q=0.9"}


def read(client, path, **headers):
    answer = client.get(path, headers=headers)
    assert answer.status_code == 200, answer.text
    return html.fromstring(answer.text)


def texts(page, path):
    return [" ".join(each.text_content().split()) for each in page.xpath(path)]


def headlines(page):
    return texts(page, "//*[contains(@class, 'card')]/*[contains(@class, 'headline')]")


def test_an_empty_newsroom_shows_how_to_start_on_every_page(client):
    assert read(client, "/").xpath("//form[@action='/feeds']")
    for path in ("/stories", "/for-you", "/blind-spots", "/history", "/search?q=rice"):
        assert read(client, path, **ENGLISH).xpath("//p[@class='empty']")
    assert not feedparser.parse(client.get("/atom/top").content).bozo


def test_items_are_listed_before_they_have_stories(client, room):
    room.add([{"title": "Rice banned"}], link=False)
    assert texts(read(client, "/"), "//h3") == ["Rice banned"]


def test_a_card_has_brief_sources_languages_and_tone(client, stories):
    (card,) = read(client, "/", **ENGLISH).xpath(f"//*[@id='story-{stories['quake']}']")
    assert texts(card, "./h2") == ["Earthquake strikes Talvera"]
    assert texts(card, ".//p[@class='brief']")[0].startswith("A strong earthquake struck")
    assert texts(card, ".//p[@class='kicker']/b") == ["4 sources"]
    assert texts(card, "./footer/p") == ["English, Spanish, Arabic"]
    shares = card.xpath(".//*[@class='mood']//@aria-label")[0].split(", ")
    assert sum(int(share.split()[0]) for share in shares) == 4


def test_the_browsers_language_chooses_headlines_and_order_but_hides_nothing(client, stories):
    assert "Un terremoto sacude Talvera" in headlines(
        read(client, "/", **{"Accept-Language": "es"})
    )
    unguessed, guessed = headlines(read(client, "/")), headlines(read(client, "/", **ENGLISH))
    assert len(unguessed) == len(guessed) == 4
    assert unguessed[1] == guessed[3] == "萨伦达禁止大米出口"


def test_chosen_languages_move_the_rest_to_the_blind_spots(client, stories):
    client.post("/settings", data={"languages": ["en"]})
    assert len(headlines(read(client, "/stories"))) == 3
    assert headlines(read(client, "/blind-spots")) == ["萨伦达禁止大米出口"]
    client.post("/settings", data={"languages": ["en"], "other_language": "Spanish"})
    assert headlines(read(client, "/blind-spots")) == []
    assert "Sarunda prohíbe exportar arroz" in headlines(read(client, "/stories"))


def test_the_front_page_and_the_next_skip_no_story(client, room):
    room.add([{"title": f"Report number {n} of the day", "lang": "en"} for n in range(40)])
    front = read(client, "/")
    following = read(client, front.xpath("//a[@rel='next']/@href")[0])
    assert len(headlines(front)) == len(set(headlines(front))) == 20
    assert len({*headlines(front), *headlines(following)}) == 40


def test_mutes_hide_stories_and_sources(client, stories):
    client.post("/settings", data={"muted_words": "moon\r\n", "muted_sources": "POST.example"})
    for path in ("/", "/for-you"):
        shown = " ".join(headlines(read(client, path)))
        assert "Talvera" in shown
        assert "Moon" not in shown
        assert "Rovers" not in shown


def test_a_bad_setting_is_explained_and_what_was_typed_stays(client, stories):
    answer = client.post("/settings", data={"muted_words": "moon\n???"})
    page = html.fromstring(answer.text)
    assert answer.status_code == 400
    assert "'???' has no letter" in texts(page, "//*[@role='alert']")[0]
    assert texts(page, "//textarea")[0] == "moon ???"


def test_a_story_page_has_every_part(client, stories):
    page = read(client, f"/stories/{stories['quake']}", **ENGLISH)
    assert page.xpath("//p[@class='brief']/cite/a/@href")[0] == "https://wire.example/quake-en"
    assert page.xpath("//*[@class='timeline']")
    assert texts(page, "//tbody/tr/th") == ["English", "Spanish", "Arabic"]
    assert len(page.xpath("//*[@id='articles']//li")) == 3
    assert texts(page, "//*[@id='articles']//summary") == ["1 copy"]
    assert texts(page, "//p[@class='post']") == ["Terrifying night #quake"]
    assert set(page.xpath("//*[@lang='ar']/@dir")) == {"rtl"}
    only = read(client, f"/stories/{stories['quake']}?lang=es")
    assert texts(only, "//*[@id='articles']//h3") == ["Un terremoto sacude Talvera"]


def test_a_generated_brief_is_labelled(client, room, stories, monkeypatch):
    brief = GeneratedBrief("The port shook.", "tiny-t5", room.get_brief(stories["quake"]))
    monkeypatch.setattr("polywire.newsroom.dossier.generated_brief", lambda *_: brief)
    page = read(client, f"/stories/{stories['quake']}")
    assert texts(page, "//*[@class='generated']/p") == [brief.text, brief.label]
    found = client.get(f"/api/v1/stories/{stories['quake']}").json()
    assert found["generated"] == {"text": brief.text, "label": brief.label}


def test_a_merged_storys_address_leads_to_the_survivor(client, room, stories):
    room.add([{"title": "Both #quake #rice", "published": "2026-03-10T20:00:00Z"}])
    kept, merged = sorted([stories["quake"], stories["rice"]])
    assert client.get(f"/stories/{merged}").headers["location"] == f"/stories/{kept}"
    assert client.get("/stories/999").status_code == 404


def test_reading_one_copy_marks_the_story_and_can_be_undone(client, room, stories):
    read(client, f"/items/{room.get_item('quake-copy').key}")
    assert headlines(read(client, "/history")) == ["Earthquake strikes Talvera"]
    assert "Earthquake strikes Talvera" not in headlines(read(client, "/for-you"))
    client.post(f"/stories/{stories['quake']}/marks", data={"mark": "unread"})
    assert headlines(read(client, "/history")) == []


def test_an_article_is_new_if_it_arrived_after_the_visit_whenever_it_was_published(
    client, room, stories
):
    read(client, f"/stories/{stories['quake']}")
    with room.database.writing() as db:
        db.execute("UPDATE feedback SET time = time - 60")
        db.execute("UPDATE items SET arrived = arrived - 60")
    assert texts(read(client, "/"), "//*[@class='fresh']") == []
    room.add([{"title": "Aftershock #quake", "published": "2026-03-10T11:00:00Z"}])
    assert texts(read(client, "/"), "//*[@class='fresh']") == ["1 new"]


@pytest.mark.parametrize("header", [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Purpose": "prefetch"}])
def test_only_the_readers_own_visit_counts_as_reading(client, room, stories, header):
    read(client, f"/stories/{stories['quake']}", **header)
    assert room.get_feedback() == []


def test_search_groups_by_story_and_filters(client, stories):
    page = read(client, "/search?q=Talvera")
    assert sum("Talvera" in each for each in texts(page, "//h2")) == 1
    assert set(read(client, "/search?q=Talvera&lang=es&kind=").xpath("//h2/@lang")) == {"es"}
    assert texts(read(client, "/search?q=Talvera&since=2027-01-01"), "//h2") == []
    refused = client.get("/search?q=Talvera&since=whenever-you-like")
    assert refused.status_code == 400
    assert "is not a date" in refused.text


def test_atom_feeds_parse_and_are_conditional(client, stories):
    answer = client.get("/atom/top")
    feed = feedparser.parse(answer.content)
    assert (feed.bozo, feed.version, len(feed.entries)) == (False, "atom10", 4)
    assert feed.entries[0].link == f"http://localhost/stories/{stories['quake']}"
    assert '<a href="https://wire.example/quake-en">' in feed.entries[0].content[0].value
    unchanged = client.get("/atom/top", headers={"If-None-Match": answer.headers["etag"]})
    assert unchanged.status_code == 304
    client.post(f"/stories/{stories['quake']}/marks", data={"mark": "up"})
    assert len(feedparser.parse(client.get("/atom/for-you").content).entries) == 3
    found = feedparser.parse(client.get('/atom/search?q="Coral Cup"').content).entries
    assert [entry.title for entry in found] == ["Azuri Rovers win Coral Cup"]


def test_feeds_are_added_shown_with_their_health_exported_and_removed(client, room, web):
    web.pages["/feed"] = rss({"guid": "1", "title": "Rice banned"})
    assert client.post("/feeds", data={"url": "http://news.test/feed?key=hush"}).status_code == 303
    web.pages["/feed?key=hush"] = web.pages.pop("/feed")
    assert texts(read(client, "/feeds"), "//*[contains(@class, 'health')]") == ["Failing"]
    room.update(force=True)
    assert texts(read(client, "/feeds"), "//*[contains(@class, 'health')]") == ["Working"]
    opml = client.get("/feeds.opml").text
    assert "news.test/feed" in opml
    assert "hush" not in opml + client.get("/feeds").text
    client.post(f"/feeds/{room.get_feeds()[0].id}/removal")
    assert (room.get_feeds(), room.count_items()) == ([], 0)


def test_files_and_opml_lists_are_uploaded(client, room):
    blank = {"title_column": "", "text_column": "", "date_order": ""}
    table = {"file": ("news.csv", "title;source\r\nRice banned;A\r\n".encode("utf-16"))}
    client.post("/uploads", files=table, data=blank)
    assert "1 new item" in texts(read(client, "/feeds"), "//*[@role='status']")[0]
    outline = '<opml><body><outline text="A" xmlUrl="http://a.test/feed"/></body></opml>'
    client.post("/uploads", files={"file": ("list.opml", outline)})
    assert [feed.url for feed in room.get_feeds()] == ["http://a.test/feed"]
    refused = client.post("/uploads", files={"file": ("cut.parquet", b"PAR1")})
    assert refused.status_code == 400
    assert "cut.parquet" in refused.text
    assert "polywire-" not in texts(html.fromstring(refused.text), "//*[@role='alert']")[0]


def test_the_reference_lists_every_operation_and_links_only_within_the_site(client):
    page, schema = read(client, "/docs"), client.get("/openapi.json").json()
    operations = {
        each["operationId"] for path in schema["paths"].values() for each in path.values()
    }
    anchors = set(page.xpath("//@id"))
    assert {"add_items", "embed", "get_health"} <= operations <= anchors
    for link in page.xpath("//@href | //@src"):
        assert link[1:] in anchors if link.startswith("#") else client.get(link).status_code == 200
