import pytest

from polywire.briefs.furniture import is_furniture, without_dateline


@pytest.mark.parametrize(
    "dateline",
    [
        "TALVERA (Meridian) - ",
        "(Meridian) — ",
        "TALVERA, May 2 (Meridian) -- ",
        "OMAHA, Neb. (MW) - ",
        "NEW TALVERA/BELMORO — ",
        "TALVERA, May 2 — ",
        "NEW TALVERA: ",
        "Talvera (dpa/lnw) - ",
        "Talvera – ",
        "Talvera, Norvania | MW | ",
        "TALVERA - 2 May 2026: ",
        "ТАЛЬВЕРА, 2 мая. /ТАЛ/. ",
        "ТАЛЬВЕРА, 2 мая — Северный Листок. ",
        "Тальвера. 2 мая. LISTOK.RU - ",
        "海灯社云澜3月10日电（记者李明）",
        "(서울=등대일보) 김 기자 = ",
    ],
)
def test_a_dateline_is_removed(dateline):
    assert without_dateline(f"{dateline}The port shut.") == "The port shut."


@pytest.mark.parametrize(
    "paragraph",
    [
        "Reserve Bank (RB) Governor Ames resigned.",
        "Ana Roth — Norvania's premier — resigned.",
        "Roth: We will not resign.",
        "NATO–Norvania talks ended.",
        "COVID-19 cases fell.",
        "Кофе — популярный напиток.",
        "On May 2, Ana Roth resigned.",
        "Утром 2 мая, Иванов ушел.",
        "Until May 2 — the last day — the port is shut.",
    ],
)
def test_news_that_looks_like_a_dateline_is_kept(paragraph):
    assert without_dateline(paragraph) == paragraph


@pytest.mark.parametrize(
    ("lang", "furniture", "news"),
    [
        (
            "en",
            "We use cookies to improve your visit.",
            "The regulator fined the firm over cookies.",
        ),
        ("en", "By Ana Roth and J. Ames", "By Tuesday the river had fallen."),
        ("en", "Photo: Ana Roth for the Courier.", "Photos of the flood spread quickly."),
        ("en", "Sign up for our daily briefing.", "Thousands rushed to sign up for benefits."),
        ("ru", "Подписывайтесь на наш канал!", "Число подписчиков выросло вдвое."),
        ("fr", "Nous utilisons des cookies.", "La loi encadre les cookies."),
        ("zh", "（编辑：李明）", "编辑们今天罢工。"),
    ],
)
def test_furniture_is_told_from_news_on_the_same_subject(lang, furniture, news):
    assert is_furniture(furniture, lang)
    assert not is_furniture(news, lang)
