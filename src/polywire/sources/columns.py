"""Which of a table's columns hold an article's id, title, text, language, date, source and URL."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from polywire.errors import InputError
from polywire.records import Kind

DateOrder: TypeAlias = Literal["dmy", "mdy"]

# Best first. Beside the plain words are those of Media Cloud, GDELT, Meltwater, Brandwatch,
# NewsAPI, Nexis, X, Mastodon and Bluesky. A dot reaches into a nested object.
_USUAL = {
    "id": """id_str id tweet_id status_id post_id article_id news_id stories_id document_id doc_id
        guid uuid _id gkgrecordid""",
    "title": """title headline heading article_title news_title page_title hlead
        titel überschrift schlagzeile titre título titular titolo
        заголовок 标题 タイトル 제목 العنوان""",
    "text": """extended_tweet.full_text note_tweet.text full_text text body content article_text
        article_body story_text maintext body_text content_text tweet tweet_text raw_content
        record.text post_text message article opening_text description summary abstract lead
        snippet excerpt hit_sentence sentence post document passage context
        inhalt texte contenu texto contenido conteúdo testo текст 正文 内容 本文 본문 النص""",
    "lang": """lang language language_code lang_code tweet_language source_language locale
        sprache langue idioma lingua язык 语言""",
    "published": """published published_at publish_date published_date date_published pub_date
        publication_date date_publish publish_time published_time date datetime created_at
        record.created_at timestamp seendate posted_at posted created created_utc time updated
        datum fecha data дата 日期 发布时间 日付 التاريخ""",
    "source": """source source.name source.title source_name media_name publisher publication outlet
        domain source_domain source_common_name site site_name media_url
        quelle fuente fonte источник 来源""",
    "url": """url link article_url tweet_url permalink web_url source_url document_identifier href
        uri lien enlace ссылка 链接""",
}
# A post's source is its author: what X calls "source" is the app that sent it.
_AUTHORS = """screen_name user.screen_name username user.username author.username author.handle
    account.acct twitter_screen_name handle author user"""
_POST_MARKS = """tweet tweet_id tweet_text tweet_url retweet_count retweets retweeted screen_name
    user.screen_name public_metrics.retweet_count edit_history_tweet_ids conversation_id
    reblogs_count repost_count"""
FIELDS = tuple(_USUAL)
_NAMES_SHOWN = 12


def name_key(name: str) -> str:
    """A column's name without what varies between exports: case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def find_name(names: Collection[str], *wanted: str) -> str | None:
    """The first of `wanted` among a table's names, as the table spells it."""
    by_key = {name_key(name): name for name in reversed(list(names))}
    found = (name if name in names else by_key.get(name_key(name)) for name in wanted)
    return next(filter(None, found), None)


def listed(names: Collection[str]) -> str:
    """A table's names, short enough for a message."""
    shown = [repr(name[:40]) for name in list(names)[:_NAMES_SHOWN]]
    return ", ".join(shown + ["…"] * (len(names) > _NAMES_SHOWN)) or "none"


def _keys(names: str) -> list[str]:
    return list(dict.fromkeys(map(name_key, names.split())))


_USUAL_KEYS = {field: _keys(names) for field, names in _USUAL.items()}


@dataclass(frozen=True)
class Columns:
    """How to read a table. A column that is not named here is recognised by its usual names."""

    id: str | None = None
    title: str | None = None
    text: str | None = None
    lang: str | None = None
    published: str | None = None
    source: str | None = None
    url: str | None = None
    date_order: DateOrder | None = None
    """How to read 03/04/2024 when no other date in its column settles it."""
    kind: Kind | None = None

    def __post_init__(self) -> None:
        for name, choices in (("date_order", get_args(DateOrder)), ("kind", get_args(Kind))):
            if (given := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} is {' or '.join(map(repr, choices))}, not {given!r}")

    @property
    def named(self) -> dict[str, str]:
        return {field: name for field in FIELDS if (name := getattr(self, field)) is not None}

    @property
    def expected(self) -> set[str]:
        """The keys of all names that mark a row as the header."""
        usual = {key for keys in _USUAL_KEYS.values() for key in keys}
        return usual | set(map(name_key, self.named.values()))

    def match(self, names: Iterable[str]) -> dict[str, list[str]]:
        """For each field, the columns that may hold it. A row takes the first that it fills.

        Several can serve, because a table joined from different exports has `headline` in some
        rows and `title` in others.
        """
        by_key: dict[str, list[str]] = {}
        # `title`, as an earlier command understood it, comes before the `Title` that it was given.
        for name in sorted(names, key=lambda name: name not in FIELDS):
            by_key.setdefault(name_key(name), []).append(name)
        chosen = {
            field: [name] if name in found else found
            for field, name in self.named.items()
            if (found := by_key.get(name_key(name)))
        }
        taken = {name for names in chosen.values() for name in names}
        for field, keys in _USUAL_KEYS.items():
            found = [name for key in keys for name in by_key.get(key, []) if name not in taken]
            chosen.setdefault(field, found)
        return {field: chosen[field] for field in FIELDS}


def post_marks(names: Collection[str]) -> list[str]:
    """The columns that only a social post would fill."""
    return _among(_POST_MARKS, names)


def post_authors(names: Collection[str]) -> list[str]:
    return _among(_AUTHORS, names)


def _among(known: str, names: Collection[str]) -> list[str]:
    by_key = {name_key(name): name for name in names}
    return [by_key[key] for key in _keys(known) if key in by_key]
