from dataclasses import astuple

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from polywire.errors import InputError
from polywire.evaluation.overlap import score_overlap

english = st.lists(st.sampled_from(["a", "The", "the", "cat,", "sat", "42"]), max_size=90).map(
    " ".join
)


@given(english, english)
def test_rouge_agrees_with_the_reference_implementation_in_english(text, reference):
    theirs = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(reference, text)
    ours = score_overlap([text], [reference])
    assert astuple(ours)[:3] == pytest.approx([100 * score.fmeasure for score in theirs.values()])


def test_bleu_and_chrf_agree_with_sacrebleu_on_plain_english():
    texts = ["The river rose two metres, and the town flooded.", "Schools were shut on Monday."]
    references = ["The river rose two metres and the town was flooded.", "Schools shut on Monday."]
    ours = score_overlap(texts, references)
    assert ours.bleu == pytest.approx(sacrebleu.corpus_bleu(texts, [references]).score)
    assert ours.chrf == pytest.approx(sacrebleu.corpus_chrf(texts, [references]).score)


@pytest.mark.parametrize(
    ("reference", "close"),
    [
        ("河水一夜之间上涨两米", "河水上涨两米"),
        ("แม่น้ำสูงขึ้นสองเมตรในคืนเดียว", "แม่น้ำสูงขึ้นสองเมตร"),
        ("नदी रात भर में दो मीटर बढ़ी", "नदी रात भर में बढ़ी"),
        ("ارتفع النهر مترين خلال ليلة واحدة", "ارتفع النهر مترين خلال ساعات"),
        ("ወንዙ በአንድ ሌሊት ሁለት ሜትር ጨመረ", "ወንዙ በአንድ ሌሊት ሁለት ጊዜ ሞላ"),
    ],
)
def test_every_script_gets_full_partial_and_no_credit(reference, close):
    assert astuple(score_overlap([reference], [reference])) == pytest.approx([100] * 5)
    assert all(20 < score < 95 for score in astuple(score_overlap([close], [reference])))
    assert not any(astuple(score_overlap(["совсем другие слова тут"], [reference])))


def test_vowel_signs_belong_to_their_word():
    assert score_overlap(["काम"], ["कीमा"]).rouge_1 == 0


def test_composed_and_decomposed_letters_are_the_same():
    assert score_overlap(["o\u0323jo\u0323"], ["ọjọ"]).chrf == 100


@pytest.mark.parametrize(("texts", "references"), [([], []), (["a"], ["a", "b"])])
def test_texts_and_references_must_pair_up(texts, references):
    with pytest.raises(InputError, match="one reference a text"):
        score_overlap(texts, references)
