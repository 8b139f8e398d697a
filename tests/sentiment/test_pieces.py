import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from polywire.records import Article
from polywire.sentiment.pieces import Cutter
from polywire.sentiment.subjects import Subject

PIER = "The harbour authority closed the northern pier."
BANK = "Central bank holds rates."


@pytest.fixture(scope="module")
def tokenizer(tiny_model):
    return Tokenizer.from_file(str(tiny_model / "tokenizer.json"))


def pieces_of(tokenizer, text, limit):
    return Cutter(lambda _texts: tokenizer, limit).whole([Article("", text=text, lang="en")])[0]


def test_a_text_that_fits_has_the_encoders_own_tokens(tokenizer):
    (piece,) = pieces_of(tokenizer, f"{PIER} {BANK}", 64)
    assert piece.ids == tokenizer.encode(f"{PIER} {BANK}").ids


def test_a_long_text_is_cut_between_sentences(tokenizer):
    pieces = pieces_of(tokenizer, f"{PIER} {BANK} {PIER}", 16)
    assert [piece.ids for piece in pieces] == [
        tokenizer.encode(text).ids for text in (f"{PIER} {BANK}", PIER)
    ]


@given(st.lists(st.sampled_from([PIER, BANK, "pier " * 40, "\n", "Yes."])), st.integers(4, 40))
def test_every_token_is_read_once(tokenizer, parts, limit):
    text = " ".join(parts)
    pieces = pieces_of(tokenizer, text, limit)
    assert all(2 < len(piece) <= limit for piece in pieces)
    read = [token for piece in pieces for token in piece.ids[1:-1]]
    assert read == tokenizer.encode(text).ids[1:-1]


def test_marks_the_subjects_tokens_in_its_sentences(tokenizer):
    article = Article("", title=PIER, text=f"{BANK} {PIER}", lang="en")
    evidence, (piece,) = Cutter(lambda _texts: tokenizer, 64).about(
        article, Subject(["harbour authority"])
    )
    assert evidence == [PIER]
    marked = [token for token, mark in zip(piece.ids, piece.marks, strict=True) if mark]
    assert tokenizer.decode(marked) == "harbour authority"


def test_a_handle_can_be_the_subject_but_a_link_cannot(tokenizer):
    cutter, subject = Cutter(lambda _texts: tokenizer, 64), Subject(["pier"])
    assert cutter.about(Article("", text="see https://a.example/pier"), subject) == ([], [])
    evidence, (piece,) = cutter.about(Article("", text="@bank thx @pier"), subject)
    assert evidence == ["@bank thx @pier"]
    assert piece.ids == tokenizer.encode("@user thx @pier").ids
