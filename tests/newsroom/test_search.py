import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire import Newsroom
from polywire.errors import InputError
from polywire.inference.pooling import unit
from polywire.newsroom import search
from polywire.newsroom.sketch import Sketch
from tests.tiny_models import write_bert

TEXTS = {
    "zh": "严重干旱使该国稻米减产",
    "ja": "探査機が月の南極に着陸した",
    "ko": "어제 강한 지진이 발생했다 인명피해는 없었다",
    "th": "รัฐบาลประกาศห้ามส่งออกข้าว",
    "hi": "सरकार ने चावल के निर्यात पर रोक लगाई",
    "hi2": "चाल धीमी रही",
    "ar": "قرَّرت الحكومة حظر التصدير",
    "fr": "Séisme à Talvera : l'armée fouille la vieille ville",
    "ru": "ЁЛКА на площади",
    "en": "U.S. bans rice exports near Talvera",
    "en2": "Exports of rice rise, say C++ programmers",
}


@pytest.fixture(scope="module")
def unlinked(tmp_path_factory):
    """No model has been near this newsroom."""
    with Newsroom(tmp_path_factory.mktemp("search") / "news.db") as room:
        room.add([{"id": name, "title": text} for name, text in TEXTS.items()], link=False)
        yield room


def found(room, query, **options):
    return [hit.item.article.id for hit in room.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("干旱", "zh"), ("稻米减产", "zh"), ("米", "zh"), ("产", "zh"),
        ("南極", "ja"), ("月", "ja"),
        ("지진", "ko"), ("피해", "ko"), ("ข้าว", "th"), ("ส่งออก", "th"), ("चावल", "hi"),
        ("चाल", "hi2"), ("قررت", "ar"), ("SEISME", "fr"), ("armée", "fr"), ("елка", "ru"),
        ("U.S.", "en"), ("rice", "en en2"), ('"rice exports"', "en"), ("“rice rise”", "en2"),
        ("rice AND Talvera", "en"), ("armée OR 干旱", "fr zh"), ("program*", "en2"),
        ('"rice', "en en2"), ("(rice) ^bans:", "en"), ("地震", ""), ("", ""), ("***", ""),
    ],
)  # fmt: skip
def test_words_are_found_in_every_script_before_any_vector_exists(unlinked, query, expected):
    assert sorted(found(unlinked, query)) == expected.split()


@given(st.lists(st.text() | st.sampled_from([*"\"'*()^:-{}\0\ud800 ", " OR ", " NEAR(", " NOT "])))
def test_no_query_is_a_syntax_error(unlinked, pieces):
    assert set(found(unlinked, "".join(pieces)[:2000])) <= TEXTS.keys()


def test_limits_are_stated(unlinked):
    with pytest.raises(InputError, match="2000 characters"):
        unlinked.search("a" * 2001)
    with pytest.raises(InputError, match="number of results"):
        unlinked.search("rice", 0)
    with pytest.raises(InputError, match="not a language"):
        unlinked.search("rice", lang="nolanguage")
    with pytest.raises(TypeError, match="language"):
        unlinked.search("rice", language="en")


def test_meaning_finds_what_words_miss_within_the_filters(room, tag_linker, monkeypatch):
    monkeypatch.setattr(search, "_DEPTH", 20)
    monkeypatch.setattr(search, "SHORTLIST", 20)
    rows = [
        {"id": f"{n}", "title": f"report number {n}", "source": f"s{n % 2}"} for n in range(200)
    ]
    room.add([*rows, {"id": "cup", "title": "football cup final penalties", "source": "s0"}])
    query = "football cup final penalties won"
    assert found(room, query, meaning=False) == []
    assert found(room, query, limit=1) == found(room, query, limit=1, source="s0") == ["cup"]
    assert {hit.item.article.source for hit in room.search(query, 5, source="s1")} == {"s1"}
    assert found(room, '"cup final" won') == ["cup"]
    room.remove_item("cup")
    assert "cup" not in found(room, query) + found(room, "football")


def test_sketches_in_memory_follow_what_another_process_does(
    room, tag_linker, tmp_path, monkeypatch
):
    monkeypatch.setattr(search, "_DEPTH", 1)
    monkeypatch.setattr(search, "SHORTLIST", 1)
    match, query = "football cup final penalties", "football cup final penalties tomorrow"
    room.add([{"title": f"report number {n}"} for n in range(50)])
    with Newsroom(room.database.path) as reader:
        assert len(found(reader, query, limit=1)) == 1
        room.add([{"id": f"cup{n}", "title": f"{match} {n}"} for n in range(8)])
        assert found(reader, query, limit=1)[0].startswith("cup")
        for n in range(8):
            room.remove_item(f"cup{n}")
        assert len(found(reader, query, limit=1)) == 1
        narrower = write_bert(tmp_path / "other", seed=1, width=32)
        with Newsroom(room.database.path, encoder=narrower) as changed:
            changed.add([{"id": "cup", "title": match}])
        assert found(reader, query, limit=1) == ["cup"]


def test_a_word_match_comes_first_even_while_it_waits_for_its_vector(room, tag_linker):
    room.add([{"title": f"report number {n}"} for n in range(30)])
    room.add([{"id": "new", "title": "Zyxwv resigns"}], link=False)
    best = room.search("zyxwv")[0]
    assert (best.item.article.id, best.has_words, best.similarity) == ("new", True, None)


def test_a_word_match_leads_to_like_articles_that_lack_the_word(room, tag_linker):
    match = "football cup final penalties keeper saves stadium"
    rows = [{"title": f"report number {n}", "source": "far"} for n in range(50)]
    room.add([*rows, {"id": "like it", "title": match, "source": "far"}])
    plain = room.search("zyxwv", 51, source="far")
    room.add([{"title": f"zyxwv {n} {match}", "source": "near"} for n in range(10)])
    guided = room.search("zyxwv", 51, source="far")
    ranks = [[hit.item.article.id for hit in hits].index("like it") for hits in (guided, plain)]
    assert ranks[0] == 0 < ranks[1]


def test_copies_are_listed_once(room, tag_linker):
    room.add([{"id": f"{n}", "title": "Quake strikes"} for n in range(5)])
    assert len(room.search("quake")) == 1


@pytest.mark.parametrize("width", [100, 768])
@pytest.mark.parametrize("shared_direction", [0, 3])
def test_a_sketch_estimates_cosines_closely_even_for_vectors_in_a_narrow_cone(
    width, shared_direction
):
    random = np.random.default_rng(0)
    rows = random.normal(size=(501, width)) + shared_direction * random.normal(size=width)
    query, *vectors = unit(rows.astype(np.float32))
    vectors = np.array(vectors)
    sketch = Sketch.from_bytes(Sketch.of(np.arange(500), vectors).to_bytes())
    error = sketch.cosines(query) - vectors @ query
    assert np.sqrt(np.mean(error**2)) < 0.9 / np.sqrt(width) / (1 + shared_direction**2)
