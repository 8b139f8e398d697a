import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire.errors import InputError
from polywire.generation.prompts import Prompts, check_template
from polywire.generation.tasks import Example
from polywire.generation.tokens import Tokens
from tests.tiny_generators import sentence


@pytest.fixture(scope="module")
def tokens(tiny_t5):
    return Tokens.load(tiny_t5)


def test_only_the_text_is_cut(tokens):
    ids = tokens.source("<2{lang}> {text} they have", Example(sentence("de", 0, 500), "de"), 40)
    assert len(ids) == 40
    assert tokens.decode(ids).startswith("<2de> ")
    assert tokens.decode(ids).endswith(" they have")


@pytest.mark.parametrize("before", [0, 3, 400, 800])
def test_the_window_holds_the_answer(tokens, before):
    text = f"{sentence('en', 0, before)} serikali {sentence('en', 1, 800 - before)}".strip()
    ids = tokens.source("{text}", Example(text, "en", answer="serikali"), 40)
    assert len(ids) == 40
    assert "serikali" in tokens.decode(ids)


@given(st.text(), st.text(), st.sampled_from(["</s>", "<pad>", "<extra_id_0>", "{lang}"]))
def test_a_text_never_becomes_control_tokens_or_overflows(tokens, text, answer, control):
    example = Example(control + text, "en", control + answer * 9)
    ids = tokens.source("{answer} </s> {text}", example, 32)
    assert len(ids) <= 32
    assert ids.count(tokens.end) == 2
    assert not {tokens.pad, *tokens.sentinels()} & set(ids)


@pytest.mark.parametrize("template", ["no text", "{text} {text}", "{text} {title}"])
def test_a_wrong_prompt_is_refused(template):
    with pytest.raises(InputError, match="a prompt holds"):
        check_template(template)


def test_tags_are_used_where_the_vocabulary_has_them(tiny_t5):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(tiny_t5 / "tokenizer.json"))
    assert not Tokens(tokenizer).has_tags
    tokenizer.add_special_tokens(["<fen>", "<2en>"])
    prompts = Prompts.of_checkpoint(tiny_t5, "mt5", Tokens(tokenizer).has_tags)
    assert prompts.template("summary") == "<f{lang}> <2{lang}> {text}"
