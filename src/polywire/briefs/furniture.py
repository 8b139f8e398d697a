"""Page furniture: the datelines, credits and appeals that come with an article and are not news."""

import re
from functools import lru_cache

import regex

_NAME = r"\p{Lu}[\p{L}.'’-]*"
_PLACE = rf"{_NAME}(?:(?:[ ]|,[ ]|/[ ]?|[ ]and[ ]){_NAME}){{0,4}}"
_SHOUTED_PLACE = r"\p{Lu}{3}[\p{Lu}./ -]{0,30}"
_DATE = r"(?:\d{1,2}[ ](?:de[ ])?\p{L}{3,9}\.?|\p{L}{3,9}\.?[ ]\d{1,2})(?:,?[ ]\d{4})?"
_DASH = r"(?:[ ]?(?:—|--)[ ]?|[ ][-–][ ]?)"
_AGENCY = rf"(?:\((?:{_PLACE}|dpa[/\w-]{{0,12}}|epd)\)|/{_NAME}/|\|[ ]{_PLACE}[ ]\|)"

_DATELINE = regex.compile(
    rf"""
    (?:
        # WASHINGTON, May 2 (Reuters) -    МОСКВА, 2 мая. /ТАСС/.    Paris, France | AFP |
        (?:{_PLACE},?[ ])?(?:{_DATE}\.?[ ])?{_AGENCY}(?:{_DASH}|:|(?<=/)\.|(?<=\|))
        # МОСКВА, 3 мая — РИА Новости.    Москва. 2 мая. INTERFAX.RU -
      | {_PLACE}[,.]?[ ]{_DATE}(?:{_DASH}|,[ ])(?:{_NAME}[ ]){{0,2}}\p{{Lu}}\p{{L}}+\.
        (?=[ ]\W?\p{{Lu}}|$)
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
# cookies, newsletters or subscribers stays. A plain first letter lets the search skip ahead.
_ANY_SITE = r"://|www\.|©|=\"|@\w+\.\w|getty images|all rights reserved|we use cookies"
_APPEALS = {
    "en": r"accept (?:all )?cookies|cookie settings|site uses cookies|enable javascript|click here"
    r"|follow us\b"
    r"| our (?:use of cookies|cookies? policy|privacy policy|(?:\w+ ){0,2}newsletter)"
    r"|your (?:browser|inbox)|share this|playback is unsupported|sign up (?:to|for) our"
    r"|subscribe (?:now|today|to (?:our|read|continue))"
    r"|this (?:article|story|post) (?:was|has been) (?:originally|updated|published)",
    "de": r"verwende[nt] cookies|nutz(?:t|en) cookies|rechte vorbehalten|unseren newsletter",
    "fr": r"utilis(?:ons|e) des cookies|tous droits réservés|abonnez-vous|réservé aux abonnés",
    "es": r"u(?:tiliz|s)a(?:mos)? cookies|derechos reservados|suscríbete|nuestra app",
    "pt": r"u(?:tiliz|s)a(?:mos)? cookies|direitos reservados|assine (?:já|agora|nossa)",
    "it": r"utilizz(?:a|iamo)(?: i)? cookie|riproduzione riservata|iscriviti all",
    "tr": r"çerez(?:ler)? kullan|tüm hakları saklıdır",
    "pl": r"plików cookie|wszelkie prawa zastrzeżone",
    "ru": r"использу\w+ (?:файлы )?(?:cookie|куки)|все права защищены|подпи(?:сывай|ши)те?сь"
    r"|читайте (?:нас|также|подроб|\w+ в яндекс)|наш(?:ем|его)? (?:\w+-)?канал|новость написана"
    r"|ознакомиться (?:здесь|тут|по ссылке)|можно (?:здесь|тут|по ссылке)",
    "ar": r"ملفات تعريف الارتباط|جميع الحقوق محفوظة|تابعونا|غير مدعوم على جهازك",
    "zh": r"使用 ?cookie|版[权權]所有|扫码关注",
    "ja": r"cookie ?を使用|クッキーを使用|無断転載",
    "ko": r"무단 ?전재|쿠키를 사용",
    "th": r"ใช้คุกกี้",
}


def without_dateline(paragraph: str) -> str:
    """The paragraph from its first word of news."""
    dateline = _DATELINE.match(paragraph)
    return paragraph[dateline.end() :] if dateline else paragraph


def is_furniture(sentence: str, lang: str) -> bool:
    return bool(_LABEL.match(sentence) or _appeals(lang).search(f" {sentence.lower()}"))


@lru_cache(maxsize=256)
def _appeals(lang: str) -> re.Pattern[str]:
    return re.compile(f"{_ANY_SITE}|{_APPEALS.get(lang, _APPEALS['en'])}")
