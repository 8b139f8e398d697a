import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from polywire import Encoder
from polywire.inference.engine import Engine
from polywire.inference.probes import probe_texts
from polywire.inference.vocabulary import narrowed

PARTS = st.sampled_from([*" ".join(probe_texts()).split(), "[SEP]", "##", "x" * 120, " "])


@pytest.fixture(scope="module")
def engine(tiny_model):
    return Engine(str(tiny_model))


def assert_same_tokens(engine, texts):
    found = narrowed(engine.folder, texts).encode_batch(texts)
    expected = engine.tokenizer.encode_batch(texts)
    assert [(e.ids, e.offsets) for e in found] == [(e.ids, e.offsets) for e in expected]


@example([])
@given(st.lists(st.lists(PARTS | st.text(max_size=4), max_size=8).map("".join), max_size=4))
def test_a_narrowed_tokenizer_gives_the_same_tokens(engine, texts):
    assert_same_tokens(engine, texts)


@pytest.mark.real_model
def test_so_it_does_for_labse():
    assert_same_tokens(Encoder().engine, probe_texts())


def test_the_whole_tokenizer_is_loaded_only_once_a_job_is_large(tiny_model):
    engine = Engine(str(tiny_model))
    assert engine.tokenizer_for(["ferry"]).get_vocab_size() < 30
    assert "tokenizer" not in vars(engine)
    assert engine.tokenizer_for(["ferry " * 50_000]) is engine.tokenizer
    assert engine.tokenizer_for(["ferry"]) is engine.tokenizer
