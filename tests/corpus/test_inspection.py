import pytest

from polywire.corpus.inspection import Rules, Texts, Verdict, inspect
from polywire.errors import InputError

ENGLISH = "The council voted on Monday to close the old bridge for the whole of the summer."
GERMAN = "Der Stadtrat hat am Montag beschlossen, die alte Brücke den Sommer über zu sperren."
RUSSIAN = "Городской совет в понедельник решил закрыть старый мост на всё лето."
SERBIAN = "Gradsko veće je u ponedeljak odlučilo da zatvori stari most tokom celog leta."


def verdict(text, language, **rules):
    return inspect([Texts([text], [language])], Rules(**rules)).verdicts[0]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (GERMAN, "de", Verdict.KEPT),
        (GERMAN, "en", Verdict.WRONG_LANGUAGE),
        (GERMAN + "\x85\x9f", "en", Verdict.WRONG_LANGUAGE),
        (RUSSIAN, "en", Verdict.WRONG_SCRIPT),
        (SERBIAN, "sr", Verdict.KEPT),
        (SERBIAN, "bs", Verdict.KEPT),
        ("苹果发布新款iPhone Pro手机 https://example.com/a/very/long/path", "zh", Verdict.KEPT),
        ("市议会决定关闭旧桥", "zh", Verdict.KEPT),
        ("市議会は古い橋を夏のあいだ閉鎖すると決めた。", "ja", Verdict.KEPT),
        ("Read more", "en", Verdict.SHORT),
        ("2024-01-01 12:00:00 +00:00 ***", "en", Verdict.SHORT),
        ("", "en", Verdict.UNREADABLE),
    ],
)
def test_verdicts(text, language, expected):
    assert verdict(text, language) == expected


def test_a_language_that_the_detector_lacks_is_checked_by_script_alone():
    assert verdict(ENGLISH, "pcm") == Verdict.KEPT
    assert verdict(RUSSIAN, "pcm") == Verdict.WRONG_SCRIPT


def test_a_language_with_no_script_on_record_is_kept():
    assert verdict(RUSSIAN, "und") == verdict(RUSSIAN, "qaa") == Verdict.KEPT


def test_steps_can_be_skipped():
    assert verdict(RUSSIAN, "en", skip=["script"]) == Verdict.WRONG_LANGUAGE
    assert verdict(RUSSIAN, "en", skip=["script", "language", "near"]) == Verdict.KEPT
    with pytest.raises(InputError, match="not 'speling'"):
        Rules(skip=["speling"])


def test_a_pair_falls_with_either_side():
    sides = [
        Texts([ENGLISH, ENGLISH, "Hi"], ["en"] * 3),
        Texts([GERMAN, ENGLISH, GERMAN], ["de"] * 3),
    ]
    expected = [Verdict.KEPT, Verdict.WRONG_LANGUAGE, Verdict.SHORT]
    assert inspect(sides, Rules()).verdicts.tolist() == expected
