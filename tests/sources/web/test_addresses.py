import pytest

from polywire.sources.web.addresses import redacted


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://ann:pw@news.test/feed", "https://news.test/feed"),
        ("https://ann:p@w@news.test/@bob.rss", "https://news.test/@bob.rss"),
        ("https://ann:p/w@news.test/feed", "https://news.test/feed"),
        (
            "https://news.test/?feed=rss&API_KEY=abc&n=5",
            "https://news.test/?feed=rss&API_KEY=***&n=5",
        ),
        (
            "https://news.test/?keyword=rain&author=ann",
            "https://news.test/?keyword=rain&author=ann",
        ),
        ("https://social.test:8443/@bob.rss", "https://social.test:8443/@bob.rss"),
    ],
)
def test_an_address_is_shown_without_its_secrets(address, shown):
    assert redacted(address) == shown
