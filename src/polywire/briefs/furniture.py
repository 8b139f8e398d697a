"""Page furniture: the datelines, credits and appeals that come with an article and are not news."""

import regex

_NAME = r"\p{Lu}[\p{L}.'’-]*"
_PLACE = rf"{_NAME}(?:(?:[ ]|,[ ]|/[ ]?|[ ]and[ ]){_NAME}){{0,4}}"
_SHOUTED_PLACE = r"\p{Lu}{3}[\p{Lu}./ -]{0,30}"
_DATE = r"(?:\d{1,2}[ ](?:de[ ])?\p{L}{3,9}\.?|\p{L}{3,9}\.?[ ]\d{1,2})(?:,?[ ]\d{4})?"
_DASH = r"(?:[ ]?(?:—|--)[ ]?|[ ][-–][ ]?)"
_AGENCY = rf"(?:\({_PLACE}\)|/{_NAME}/|\|[ ]{_PLACE}[ ]\|)"

_DATELINE = regex.compile(
    rf"""
    (?:
        # WASHINGTON, May 2 (Reuters) -    МОСКВА, 2 мая. /ТАСС/.    Paris, France | AFP |
        (?:{_PLACE},?[ ])?(?:{_DATE}\.?[ ])?{_AGENCY}(?:{_DASH}|:|(?<=/)\.|(?<=\|))
        # МОСКВА, 3 мая — РИА Новости.    Москва. 2 мая. INTERFAX.RU -
      | {_PLACE}[,.]?[ ]{_DATE}(?:{_DASH}|,[ ])(?:{_NAME}[ ]){{0,2}}\p{{Lu}}\p{{L}}+\.(?=[ ]\W?\p{{Lu}}|$)
      | {_PLACE}(?:[,.]?[ ]|{_DASH}|_){_DATE}(?:\.[ ]{_NAME})?(?:{_DASH}|:|(?<=[а-я])\.)
        # LOS ANGELES, USA –    NEW DELHI:    Washington –
      | {_SHOUTED_PLACE}(?:,[ ]{_PLACE})?(?:{_DASH}|:)
      | {_PLACE}{_DASH}(?=\p{{Lu}}[\p{{Latin}}. ])(?![^.]*{_DASH})
        # 新华社北京3月10日电    (서울=연합뉴스) 김 기자 =    【東京】
      | \p{{Han}}{{2,12}}\d+月\d+日[电電讯訊](?:[ ]?[(（][^)）]{{1,30}}[)）])?
      | [(\[][^)\]]{{1,12}}=[^)\]]{{1,12}}[)\]](?:[^=]{{1,24}}=)?
      | 【[^】]{{1,24}}】
    )[ ]?(?!\p{{Ll}}|[ ])
    | [-–•*▪►][ ]
    """,
    regex.VERBOSE,
)

_LABEL = regex.compile(
    r"""
    \W*(?:
        (?i:photos?|foto|image|picture|video|source|credit|author|related|read[ ](?:more|also)
          |also[ ]read|see[ ]also|watch|updated|published|tags|quelle|fuente|fonte|lire[ ]aussi
          |фото|видео|источник|автор|текст|теги|читайте[ ]также|смотрите[ ]также|по[ ]теме
          |المصدر|编辑|责编|编译|来源|图片|写真|출처)[ ]?[:：]
      | (?:By|Von|Par|Por)(?:[ ](?:\p{Lu}[\p{L}.'’-]*,?|and|und|et|y)){2,8}$
      | \(?(?:Additional[ ]r|R)eporting[ ]by
    )
    """,
    regex.VERBOSE,
)

# Matched in lower case. Each is a site speaking of itself or to its reader, so that news about
# cookies, newsletters or subscribers stays.
_APPEALS = (
    r"https?://|www\.|©|=\"|\w@\w+\.\w",
    r"(?:we|site|page) uses? cookies|our use of cookies|accept (?:all )?cookies|cookie settings",
    r"our (?:cookies?|privacy) policy|all rights reserved|enable javascript|your (?:browser|inbox)",
    r"(?:sign up|subscribe) (?:to|for) (?:our|the|read|continue)|subscribe (?:now|today)",
    r"click here|follow us|share this|our (?:\w+ ){0,2}newsletter|playback is unsupported",
    r"(?:article|story|post) (?:was|has been) (?:originally|updated|published)|getty images",
    r"verwende[nt] cookies|nutz(?:t|en) cookies|alle rechte vorbehalten|unseren newsletter",
    r"utilis(?:ons|e) des cookies|tous droits réservés|abonnez-vous|réservé aux abonnés",
    r"u(?:tiliz|s)a(?:mos)? cookies|(?:derechos|direitos) reservados|suscríbete|assine (?:a|o) ",
    r"utilizza(?: i)? cookie|riproduzione riservata|çerez(?:ler)? kullan|plików cookie",
    r"использу\w+ (?:файлы )?(?:cookie|куки)|все права защищены|подпи(?:сывай|ши)те?сь",
    r"читайте (?:нас|также|подроб|\w+ в яндекс)|наш(?:ем|его)? (?:\w+-)?канал|новость написана",
    r"(?:ознакомиться|прочитать|посмотреть|можно) (?:здесь|тут|по ссылке)",
    r"ملفات تعريف الارتباط|جميع الحقوق محفوظة|تابعونا|غير مدعوم على جهازك",
    r"使用 ?cookie|版权所有|版權所有|扫码关注|cookie ?を使用|無断転載|무단 ?전재|쿠키를 사용|ใช้คุกกี้",
)
_APPEAL = regex.compile("|".join(_APPEALS))


def without_dateline(paragraph: str) -> str:
    """The paragraph from its first word of news."""
    dateline = _DATELINE.match(paragraph)
    return paragraph[dateline.end() :] if dateline else paragraph


def is_furniture(sentence: str) -> bool:
    return bool(_LABEL.match(sentence) or _APPEAL.search(sentence.lower()))
