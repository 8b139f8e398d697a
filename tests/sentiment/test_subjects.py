import pytest

from polywire.errors import InputError
from polywire.sentiment.subjects import Subject


def mentions(names, text):
    return [text[start:end] for start, end in Subject(names.split(",")).spans(text)]


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        ("Ali", "Alison met ALI in Bali; #ali's fans cheered", ["ALI", "ali"]),
        ("Erdogan", "Erdoğan'ın partisi", ["Erdoğan"]),
        ("Erdoğan", "Erdogan spoke", ["Erdogan"]),
        ("US", "Tell us about the US", ["US"]),
        ("U.S.", "The U.S. and UxSx", ["U.S."]),
        ("NATO", "Nato meets", ["Nato"]),
        (
            "Merkel,Angela Merkel",
            "Angela  Merkel, #AngelaMerkel",
            ["Angela  Merkel", "AngelaMerkel"],
        ),
        ("Merkel*", "Merkels Erbe", ["Merkels"]),
        ("Путин", "с Путиным, у Путина, но не Распутин", ["Путиным", "Путина"]),
        ("Москва", "в Москве и Москву, а не москвич", ["Москве", "Москву"]),
        ("Зеленский", "слова Зеленского", ["Зеленского"]),
        ("مصر", "السودان ومصر والمصرف", ["ومصر"]),
        ("北京", "今天北京下雨", ["北京"]),
        ("Apple", "今天Apple发布", ["Apple"]),
        ("삼성", "삼성은 발표했다", ["삼성"]),
        ("राम", "रामायण और राम", ["राम"]),
        ("C++,(a|b)", "I like C++ and a", ["C++"]),
        ("O'Neill", "O’Neill won", ["O’Neill"]),
    ],
)
def test_finds_whole_names(names, text, expected):
    assert mentions(names, text) == expected


@pytest.mark.parametrize("name", ["", " ", "*"])
def test_refuses_a_name_that_would_match_everything(name):
    with pytest.raises(InputError, match="empty"):
        Subject(["Ali", name])
