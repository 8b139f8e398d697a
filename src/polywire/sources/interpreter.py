"""From rows as they were written to articles: fields, ids, dates and languages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from polywire.errors import InputError
from polywire.progress import log
from polywire.records import UNKNOWN_LANGUAGE, Article
from polywire.sources.chunks import LIST_NAME, RAW_COLUMN, Chunk
from polywire.sources.columns import Columns, DateOrder, find_name, listed
from polywire.sources.dates import DateReader, order_evidence
from polywire.sources.fields import Fields, extract_fields
from polywire.sources.markup import site_name
from polywire.sources.opening import NoArticlesError
from polywire.text.language import detect_languages, normalize_language

_WARNINGS_OF_A_KIND = 5
_LANGUAGE_SAMPLE = 800
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d+")


@dataclass(frozen=True)
class Reading:
    """What a chunk's rows turned out to be."""

    chunk: Chunk
    ids: list[str]
    written_ids: list[str]
    errors: list[str | None]
    articles: list[Article]


class Interpreter:
    """Reads the sources of one run, and remembers what must hold across them."""

    def __init__(self, columns: Columns, *, several_sources: bool, dated: bool = True) -> None:
        self._columns = columns
        self._several_sources = several_sources
        self._dated = dated
        self._unseen_names = dict(columns.named)
        self._id_counts: Counter[str] = Counter()
        self._rows = 0
        self._mappings: set[str] = set()
        self._warnings: Counter[str] = Counter()

    def read(self, chunks: Iterable[Chunk]) -> Iterator[Reading]:
        """Read one source. Chunks wait while the order of day and month is still in doubt."""
        proven: set[DateOrder] = set()
        waiting: list[tuple[Chunk, Fields]] = []
        doubt = ""
        dates = DateReader(self._columns.date_order)
        for number, chunk in enumerate(chunks):
            fields = extract_fields(chunk.frame, self._columns)
            if number == 0:
                self._check_columns(chunk, fields)
            self._print_mapping(chunk, fields)
            if not self._dated:
                fields.values["published"] = [""] * chunk.frame.height
            waiting.append((chunk, fields))
            if self._columns.date_order is None:
                orders, row = order_evidence(fields.values["published"])
                proven |= orders
                if row is not None and not doubt:
                    doubt = f"{chunk.locate(row)}: {fields.values['published'][row]!r}"
                dates.order = next(iter(proven)) if len(proven) == 1 else None
            if dates.order or not doubt:
                yield from (self._interpret(*each, dates) for each in waiting)
                waiting.clear()
            elif proven:
                break
        if waiting:
            cause = "the column has dates of both kinds" if proven else "no other date settles it"
            raise InputError(
                f"{doubt} could be day first or month first, and {cause}: "
                "pass --date-order dmy or --date-order mdy"
            )

    def finish(self) -> None:
        for field, name in self._unseen_names.items():
            raise InputError(f"no input has a column {name!r} to take the {field} from")
        for kind, count in self._warnings.items():
            if count > _WARNINGS_OF_A_KIND:
                log.warning("%s: %s in all", kind, f"{count:,}")

    def _check_columns(self, chunk: Chunk, fields: Fields) -> None:
        names = fields.available
        for field, name in self._columns.named.items():
            if find_name(names, name):
                self._unseen_names.pop(field, None)
            elif not self._several_sources:
                raise InputError(f"{chunk.name} has no column {name!r}; it has {listed(names)}")
        if fields.has_text or not names:
            return
        if chunk.problems and len(chunk.problems) == chunk.frame.height:
            raise InputError(f"{chunk.locate(0)}: {chunk.problems[0]}")
        raise NoArticlesError(
            f"{chunk.name} has no column that is known to hold a title or text; "
            f"add a header, or name one of {listed(names)} with --text-column"
        )

    def _print_mapping(self, chunk: Chunk, fields: Fields) -> None:
        mapping = ", ".join(
            field if names == [field] else f"{field} = {' or '.join(map(repr, names))}"
            for field, names in fields.used.items()
            if names
        )
        is_obvious = chunk.is_feed or (chunk.name == LIST_NAME and "=" not in mapping)
        if mapping and mapping not in self._mappings and not is_obvious:
            self._mappings.add(mapping)
            log.info("%s: %s", chunk.name, mapping)

    def _interpret(self, chunk: Chunk, fields: Fields, dates: DateReader) -> Reading:
        ids = self._distinct_ids(chunk, fields)
        errors: list[str | None] = []
        articles = []
        # A row that an earlier command could not use keeps the error that names its first file.
        earlier, unsplit = _filled_rows(chunk, "error"), _filled_rows(chunk, RAW_COLUMN)
        names = ("title", "text", "published", "source", "url")
        rows = zip(*(fields.values[name] for name in names), _languages(fields), strict=True)
        for row, (title, text, date, source, url, lang) in enumerate(rows):
            problem = chunk.problems.get(row) or (None if title or text else "no title or text")
            if row in earlier and (problem or row in unsplit):
                errors.append(earlier[row])
                continue
            errors.append(problem and f"{chunk.locate(row)}: {problem}")
            if problem:
                self._warn("rows that cannot be used", chunk, row, problem)
                continue
            published = dates.read(date) if date else None
            if date and published is None:
                self._warn("unread dates", chunk, row, f"cannot read the date {date[:60]!r}")
            if not source or source.startswith(("http://", "https://")):
                source = site_name(source or url)
            kind = fields.kinds[row]
            articles.append(Article(ids[row], title, text, lang, published, source, url, kind))
        return Reading(chunk, ids, fields.values["id"], errors, articles)

    def _distinct_ids(self, chunk: Chunk, fields: Fields) -> list[str]:
        # A bare row number could be mistaken for an id that another row was given.
        prefix = "row-" if self._several_sources or fields.used["id"] else ""
        ids = []
        for row, written in enumerate(fields.values["id"]):
            self._rows += 1
            distinct = given = written or f"{prefix}{self._rows}"
            while distinct in self._id_counts:
                self._id_counts[given] += 1
                distinct = f"{given}#{self._id_counts[given]}"
            self._id_counts[distinct] = 1
            if distinct != given:
                self._warn(
                    "repeated ids", chunk, row, f"the id {given!r} repeats: now {distinct!r}"
                )
            elif _ROUNDED.fullmatch(given):
                self._warn("rounded ids", chunk, row, f"a spreadsheet has rounded the id {given!r}")
            ids.append(distinct)
        return ids

    def _warn(self, kind: str, chunk: Chunk, row: int, message: str) -> None:
        self._warnings[kind] += 1
        if self._warnings[kind] <= _WARNINGS_OF_A_KIND:
            log.warning("%s: %s", chunk.locate(row), message)


def _languages(fields: Fields) -> list[str]:
    """Each row's language as given, or else as detected."""
    codes = list(map(normalize_language, fields.values["lang"]))
    unknown = [row for row, code in enumerate(codes) if code == UNKNOWN_LANGUAGE]
    titles, texts = fields.values["title"], fields.values["text"]
    samples = [f"{titles[row]}\n{texts[row][:_LANGUAGE_SAMPLE]}" for row in unknown]
    for row, code in zip(unknown, detect_languages(samples), strict=True):
        codes[row] = code
    return codes


def _filled_rows(chunk: Chunk, name: str) -> dict[int, str]:
    if name not in chunk.frame:
        return {}
    return {row: str(value) for row, value in enumerate(chunk.frame[name].to_list()) if value}
