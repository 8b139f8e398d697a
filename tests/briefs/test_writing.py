import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire.briefs.headlines import headline_of
from polywire.briefs.writing import brief_story, summarize_article
from polywire.errors import InputError
from polywire.records import Article, Story

TITLE = "Flood closes Talvera harbour"
EVENT = "A flood closed the harbour of Talvera on Monday and stranded forty ships."
DAMAGE = "Harbour cranes and two grain warehouses stood under a metre of flood water."
OUTLOOK = "Engineers expect Talvera to reopen for ships within nine days."
SPANISH = Article(
    "es", "Una riada cierra Talvera", "La riada dejó cuarenta barcos varados en el puerto.", "es"
)


def english(*sentences, id="a", title=TITLE, **fields):
    return Article(id, title, "\n".join(sentences), "en", **fields)


def story(*articles, copies=None):
    originals = tuple((copies or {}).get(article.id) for article in articles)
    return Story(1, articles[0], articles, (0.9,) * len(articles), originals)


def cited(brief):
    return [(text, passage.article.id) for passage in brief.passages for text in passage.sentences]


def test_sentences_sets_the_length_and_the_articles_order_is_kept():
    article = english(EVENT, DAMAGE, OUTLOOK)
    assert summarize_article(article, 1) == EVENT
    assert summarize_article(article, 3) == f"{EVENT} {DAMAGE} {OUTLOOK}"
    assert summarize_article(article, 50) == summarize_article(article, 3)


def test_a_central_sentence_beats_an_anecdote_that_comes_first():
    anecdote = "Old Bram remembers when herring boats crowded every quay."
    assert summarize_article(english(anecdote, EVENT, DAMAGE, OUTLOOK, title=""), 1) == EVENT


@pytest.mark.parametrize(
    "noise",
    [
        "By Ana Roth",
        "We use cookies to bring you news of the Talvera harbour.",
        "Ships wait outside the flooded Talvera harbour",
        "Talvera officials said the cost of repairing the quays could...",
        '"Nobody has seen water like this in Talvera since the war.',
        'We have never seen weather like "Storm Ana" in our town.',
        "On Monday a flood closed the Talvera harbour and stranded forty ships.",
        f"{TITLE}.",
    ],
    ids=[
        "byline",
        "cookies",
        "caption",
        "cut off",
        "half a quote",
        "no speaker",
        "repeat",
        "title",
    ],
)
def test_what_is_not_fresh_news_is_skipped_even_with_room_to_spare(noise):
    assert summarize_article(english(EVENT, noise, DAMAGE), 5) == f"{EVENT} {DAMAGE}"


def test_byline_and_dateline_do_not_reach_the_summary():
    assert summarize_article(english("By Ana Roth", f"TALVERA (Meridian) - {EVENT}")) == EVENT


def test_a_pronoun_comes_only_after_its_own_sentence():
    mayor = "Ana Roth, who became mayor last spring, toured by boat."
    pronoun = (
        "She blamed the Talvera harbour flood on neglected dykes and unfinished pumping stations."
    )
    article = english(EVENT, mayor, pronoun, DAMAGE)
    summaries = [summarize_article(article, length) for length in (1, 2, 3, 4)]
    assert pronoun in summaries[-1]
    assert all(f"{mayor} {pronoun}" in summary for summary in summaries if pronoun in summary)


def test_chinese_sentences_are_joined_without_spaces():
    text = "云澜市地铁五号线今天投入运营。首周乘客可免费乘坐。"
    assert summarize_article(Article("a", text=text, lang="zh")) == text


@pytest.mark.parametrize(
    ("article", "summary"),
    [
        (english(), TITLE),
        (english("We use cookies on this site."), TITLE),
        (english("Forty ships wait outside the…"), "Forty ships wait outside the…"),
        (english("so much water", title="", kind="post"), "so much water"),
    ],
)
def test_an_article_with_no_whole_sentence_still_has_a_summary(article, summary):
    assert summarize_article(article) == summary


@pytest.mark.parametrize("sentences", [0, -1, 51])
def test_an_impossible_length_is_refused(sentences):
    with pytest.raises(InputError, match="1 to 50 sentences"):
        summarize_article(english(EVENT), sentences)


def test_a_growing_story_gains_new_facts_with_their_source_but_is_not_retold():
    first = english(EVENT)
    retold = "Dozens of vessels are stuck after high water shut a northern port."
    later = english(retold, OUTLOOK, id="b", title="Port shut by high water")
    assert cited(brief_story(story(first))) == [(EVENT, "a")]
    assert cited(brief_story(story(first, later))) == [(EVENT, "a"), (OUTLOOK, "b")]


def test_a_copy_is_not_cited():
    copy = english(EVENT, OUTLOOK, id="b")
    assert cited(brief_story(story(english(EVENT), copy, copies={"b": "a"}))) == [(EVENT, "a")]


@pytest.mark.parametrize(
    ("languages", "expected"),
    [((), "a"), (["es", "en"], "es"), (["fr", "es"], "es"), (["fr"], "a")],
)
def test_the_readers_first_language_with_coverage_is_used(languages, expected):
    brief = brief_story(story(english(EVENT, DAMAGE), SPANISH), languages=languages)
    assert brief.lead.id == expected
    assert {passage.article.id for passage in brief.passages} == {expected}


def test_a_bare_headline_in_the_readers_language_stands_over_text_in_another():
    brief = brief_story(story(SPANISH, english()), languages=["en"])
    assert (brief.headline, cited(brief)) == (TITLE, [(SPANISH.text, "es")])


def test_headlines_alone_give_no_passages():
    assert brief_story(story(english(), english(id="b"))).passages == ()


def test_an_untitled_text_is_headed_by_its_opening_words():
    headline = headline_of(english(EVENT, DAMAGE, OUTLOOK, title=""))
    assert headline == f"{EVENT} {DAMAGE} Engineers…"


pieces = st.sampled_from([EVENT, DAMAGE, OUTLOOK, "He left.", "\n", '"', "。"]) | st.text(
    max_size=20
)


@given(st.lists(st.lists(pieces, max_size=8).map(" ".join), min_size=1, max_size=3))
def test_every_sentence_is_in_the_article_it_cites(texts):
    articles = [english(text, id=str(number)) for number, text in enumerate(texts)]
    sentences = cited(brief_story(story(*articles), 2))
    assert len(sentences) == len({text for text, _ in sentences}) <= 2
    assert all(text in " ".join(texts[int(source)].split()) for text, source in sentences)
