import pytest
from hypothesis import given
from hypothesis import strategies as st

from polywire.text.language import detect_language, language_name, normalize_language


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The central bank raised interest rates again on Thursday", "en"),
        ("Die Regierung hat am Montag einen neuen Haushalt beschlossen", "de"),
        ("הממשלה אישרה אתמול את התקציב החדש", "he"),
        ("政府昨天通過了新的預算案，國會將於下週表決", "zh"),
        ("Уряд ухвалив новий бюджет на наступний рік", "uk"),
        ("Председник разговарао са премијером Мађарске", "sr"),
        ("Цените на горивата отново растат от днес", "bg"),
        ("В Саратове умерла пациентка", "ru"),
        ("Путин", "ru"),
        ("@the_weather_office @breaking_news https://example.org/the-story قال الوزير", "ar"),
        ("The minister\x00 resigned on Monday\x85 after the vote \ud83d", "en"),
        ("La Tunisie tenue en échec par l'Angola", "fr"),
        ("Barcelona fires Luis de la Fuente after the defeat in La Liga", "en"),
        ("12:30 👍", "und"),
        ("", "und"),
    ],
)
def test_detects(text, code):
    assert detect_language(text) == code


@pytest.mark.parametrize("text", ["ሰላም", "ትራምፕ ተናገሩ", "ترامب", "کراچی"])
def test_a_few_words_in_another_script_are_not_russian(text):
    assert detect_language(text) != "ru"


def test_a_hint_decides_only_in_doubt():
    assert detect_language("2024", hint="pl") == "pl"
    assert detect_language("Die Regierung hat einen neuen Haushalt beschlossen", hint="en") == "de"


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("en", ["EN", "en-US", "eng_Latn", "ENGLISH", " English "]),
        ("de", ["deu", "ger", "Deutsch"]),
        ("zh", ["zh_CN", "zh-Hant", "cmn", "ChineseT", "中文"]),
        ("he", ["iw", "heb"]),
        ("id", ["in", "Indonesian"]),
        ("no", ["nb", "NORWEGIAN"]),
        ("tl", ["fil", "tl", "tgl"]),
        ("pcm", ["pcm"]),
        ("und", ["", "unknown", "qme", "zxx", "N/A", "123"]),
    ],
)
def test_every_spelling_of_a_language_gives_one_code(code, spellings):
    assert {normalize_language(spelling) for spelling in spellings} == {code}


def test_names():
    assert [language_name(code) for code in ("sw", "zh", "und")] == [
        "Swahili",
        "Chinese",
        "Unknown",
    ]


@given(st.text(max_size=40))
def test_any_text_gives_a_normal_code(text):
    for code in (detect_language(text), normalize_language(text)):
        assert normalize_language(code) == code
