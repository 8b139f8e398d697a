"""The reader in Chromium. A script error or a breach of the security policy fails a test."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser import chromium as chromium
from tests.browser import page as page
from tests.serve.conftest import PASSWORD, running, wait_until
from tests.web import rss

expect.set_options(timeout=30_000)

TITLES = [
    "Earthquake strikes Talvera #quake",
    "Rescuers search Talvera after the earthquake #quake",
    "Central bank cuts interest rate",
    "Malaria vaccine protects children in trial",
    "Hackers steal records of customers",
    "Volunteers refloat stranded whales",
    "Azuri Rovers win Coral Cup on penalties",
    "Azuri Rovers goalkeeper saved Coral Cup penalties",
]


@pytest.fixture
def site(room):
    with running(room) as url:
        yield url


def test_a_new_user_adds_a_feed_reads_and_teaches_the_recommendations(web, site, page):
    now = datetime.now(UTC)
    web.pages["/feed"] = rss(*({"guid": title, "title": title, "pubDate": now} for title in TITLES))
    page.goto(site)
    page.get_by_label("Address of a feed or a site").fill("http://news.test/feed")
    page.get_by_role("button", name="Follow").click()
    expect(page.get_by_role("status")).to_contain_text("8 new items")
    page.get_by_role("link", name="Top stories").click()
    page.locator(".splash").wait_for()

    def recommended():
        page.get_by_role("link", name="For you").click()
        page.wait_for_url("**/for-you")
        return page.locator(".card h2").all_inner_texts()

    before = recommended()
    liked, alike = (title for title in before if "Rovers" in title)
    page.get_by_role("link", name=liked).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(liked)
    thumb = page.locator(".feature").get_by_role("button", name="More like this")
    thumb.click()
    expect(thumb).to_have_attribute("aria-pressed", "true")
    after = recommended()
    assert before[0] != alike == after[0]
    assert liked not in after
    expect(page.locator(".why").first).to_contain_text(liked)


def test_the_keyboard_is_enough(stories, site, page, room):
    page.goto(site)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    for key in "jjk+":
        page.keyboard.press(key)
    expect(page.locator(".splash [data-action=up]")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("-")
    expect(page.locator(".splash [data-action=up]")).to_have_attribute("aria-pressed", "false")
    assert [each.thumb for each in room.get_feedback()] == [-1]
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/stories/{stories['quake']}")
    page.keyboard.press("/")
    page.keyboard.type("jk rice\n")
    page.wait_for_url("**/search?q=jk+rice")


def test_it_works_without_scripts(stories, accounts, site, chromium, room):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}/for-you")
        page.get_by_label("Name").fill("reader")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.get_by_role("button", name="More like this").first.click()
        wait_until(lambda: room.get_feedback("reader"))
        assert "/for-you" in page.url


def test_no_page_is_wider_than_a_phone(stories, room, site, page):
    room.add([{"title": "x" * 150, "source": "y" * 150, "published": "2026-03-10T12:00:00Z"}])
    page.set_viewport_size({"width": 340, "height": 700})
    paths = "/ /for-you /blind-spots /items/4 /search?q=rice&lang=es /feeds /settings /docs"
    for path in [*paths.split(), f"/stories/{stories['quake']}"]:
        page.goto(site + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 340, path


def test_a_feed_runs_nothing_and_its_pictures_wait_for_consent(web, room, site, page):
    markup = '<script>alert(1)</script><img src="https://pictures.test/b.png" onerror="alert(2)">'
    entry = {"guid": "1", "title": "a < b <i>ends</i>", "link": "javascript:alert(3)"}
    feed = rss(entry | {"description": f"{markup}<p>Rice is banned from today.</p>"})
    picture = '<enclosure url="https://pictures.test/a.png" type="image/png"/>'
    web.pages["/feed"] = feed.replace("</item>", f"{picture}</item>")
    room.add("http://news.test/feed")
    remote = []

    def answer(route):
        remote.append(route.request.url)
        route.fulfill(
            body='<svg xmlns="http://www.w3.org/2000/svg"/>', content_type="image/svg+xml"
        )

    page.route(lambda url: not url.startswith(site), answer)
    page.on("dialog", lambda dialog: pytest.fail(f"a script ran: {dialog.message}"))
    wait_until(lambda: "splash" in page.goto(site).text())
    for path in ("/", "/stories/1", "/items/1", "/search?q=rice"):
        policy = page.goto(site + path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        expect(page.locator("main")).to_contain_text("Rice is banned")
        assert page.locator("main img, main script, [href^=javascript]").count() == 0
    assert remote == []
    page.goto(f"{site}/settings")
    page.get_by_label("Show pictures").check()
    page.get_by_role("button", name="Save").click()
    with page.expect_response("https://pictures.test/a.png"):
        page.get_by_role("link", name="Top stories").click()
