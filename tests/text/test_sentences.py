import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire.text.sentences import split_sentences

CASES = {
    "english abbreviations": ("en", ["The U.S. Senate met Gov. Ames at 5 p.m. today.", "It rose."]),
    "a quotation stays whole": ("en", ['He said "No. We will not."', "Then he left."]),
    "an unclosed quotation": ("en", ["Talks ended.", '"We are far apart.', "Nobody moved."]),
    "russian abbreviations": ("ru", ["Театр им. Чехова получил 3 млн. рублей.", "Это много."]),
    "an outlet's domain": ("ru", ["Об этом пишет Листок.Ру со ссылкой на мэра.", "Мэр молчит."]),
    "chinese": ("zh", ["他说：“我们走吧。”", "票价是3.5元！", "真的吗？"]),
    "japanese": ("ja", ["彼は「行こう。いいね」と言った。", "次です。"]),
    "arabic": ("ar", ["قال د. أحمد إن الأمر جيد.", "هل هذا صحيح؟", "نعم."]),
    "amharic": ("am", ["ሰላም ነው።", "እንዴት ነህ፧", "ደህና ነኝ፡፡", "ጥሩ ነው::", "እሺ"]),
    "hindi": ("hi", ["यह एक है।", "यह दो है।"]),
    "thai": (
        "th",
        [
            "เกิดเพลิงไหม้ตลาดไม้เก่าแก่เมื่อกลางดึก ร้านค้าเสียหาย 20 ร้าน แต่ไม่มีผู้บาดเจ็บ",
            "ตำรวจสันนิษฐานว่าเกิดจากไฟฟ้าลัดวงจรในร้านขายของชำ และจะสอบสวนเจ้าของร้านต่อไป",
            "อย่างไรก็ตาม ตลาดจะเปิดอีกครั้งในสัปดาห์หน้า",
        ],
    ),
    "unknown language": ("und", ["One is here.", "Two is here."]),
}


@pytest.mark.parametrize(("lang", "sentences"), CASES.values(), ids=CASES)
def test_sentences_come_apart_where_they_were_joined(lang, sentences):
    space = "" if lang in ("zh", "ja") else " "
    assert split_sentences(space.join(sentences), lang) == sentences


def test_a_line_ends_a_sentence_unless_it_was_wrapped():
    text = "By Ana Roth\r\n\r\nThe river rose\novernight,\nand fell.\nMore rain\nSchools shut."
    assert split_sentences(text, "en") == [
        "By Ana Roth",
        "The river rose overnight, and fell.",
        "More rain",
        "Schools shut.",
    ]


@given(
    st.text() | st.text('aB. "“\n።፡:。เขา'), st.sampled_from(["en", "ru", "zh", "th", "am", "und"])
)
def test_no_character_is_lost_or_added(text, lang):
    sentences = split_sentences(text, lang)
    assert all(sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
