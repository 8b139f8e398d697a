import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire.text.posts import suits_pretraining, with_placeholders


@given(st.text(alphabet=st.sampled_from("@htp:/a#😂 ")) | st.just("http://a @ @b a@b"))
def test_follows_the_papers_rule(text):
    expected = [
        "@user" if word[:1] == "@" and word[1:] else "http" if word[:4] == "http" else word
        for word in text.split(" ")
    ]
    assert with_placeholders(text) == " ".join(expected)


def test_a_link_ends_with_its_line():
    assert with_placeholders("See https://a.example\nGreat\t@b") == "See http\nGreat\t@user"


@pytest.mark.parametrize(
    ("text", "suits"),
    [
        ("what a day", True),
        ("good  day", False),
        ("what a day https://t.example/1", False),
        ("what a day http", False),
        ("httpd is a server", True),
        ("今天天气很好", True),
    ],
)
def test_corpus_filter(text, suits):
    assert suits_pretraining(text) == suits
