"""What arrives over HTTP: addresses, uploads and a site's items. None can name a local file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO

from polywire.errors import InputError
from polywire.newsroom import subscriptions
from polywire.newsroom.adding import Adding
from polywire.newsroom.intake import Intake
from polywire.newsroom.results import Changes
from polywire.sources.columns import Columns
from polywire.sources.table import Table, read_table
from polywire.sources.web.addresses import is_address, why_unusable
from polywire.store import origins
from polywire.store.database import Database

# A file's origin is an absolute path and a feed's a web address, so neither starts like these.
SITE = "site:"
_UPLOAD = "upload:"
_LONGEST_NAME_BYTES = 200


@dataclass(frozen=True, slots=True)
class Upload:
    id: int
    name: str
    items: int


def feed_address(typed: str) -> str:
    """A web address, which `Newsroom.add` cannot take for a path. `https://` may be left out."""
    typed = typed.strip()
    address = typed if "://" in typed else f"https://{typed}"
    if problem := why_unusable(address):
        raise InputError(problem)
    if not is_address(address):
        raise InputError("that is not a web address")
    return address


def read_records(records: Sequence[Mapping[str, object]]) -> Table:
    """Unlike a file's, every row must be usable: the program that sent it can mend it."""
    table = read_table([dict(record) for record in records])
    for row, error in enumerate(table.errors):
        if error:
            raise InputError(f"items.{row} has no title or text")
    return table


def store_records(database: Database, records: Sequence[Mapping[str, object]]) -> Changes:
    """A site's own items. One whose id the site has sent before replaces that."""
    table = read_records(records)
    # Within one request too, where the table's reader would make up another id for the repeat.
    latest = dict(zip(table.written_ids, table.articles, strict=True))
    articles = [replace(article, id=written) for written, article in latest.items()]
    with database.writing() as db:
        intake = Intake(origins.find_or_add(db, SITE), datetime.now(UTC), ids_are_final=True)
        return intake.take(db, articles, "given")


def store_upload(
    database: Database, name: str, content: IO[bytes], columns: Columns
) -> tuple[Changes, int]:
    """Store a table, or subscribe to an OPML list. Also returns how many feeds that names."""
    name = "".join(filter(str.isprintable, name.replace("\\", "/").rpartition("/")[2]))
    name = name.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore").lstrip(".") or "file"
    adding = Adding(database, columns, False, False, origin=_UPLOAD + name)
    with TemporaryDirectory(prefix="polywire-") as folder:
        path = Path(folder, name)
        with path.open("wb") as file:
            copyfileobj(content, file)
        changes, wanted = adding.read([path])
    if adding.refusals:
        raise InputError(adding.refusals[0].replace(str(path), name))
    with database.writing() as db:
        followed = subscriptions.subscribe(db, wanted, allow_private=False, full_text=False)
    return changes, len(followed)


def get_uploads(database: Database) -> list[Upload]:
    with database.reading() as db:
        found = origins.starting_with(db, _UPLOAD)
    return [Upload(origin, name.removeprefix(_UPLOAD), items) for origin, name, items in found]


def remove_upload(database: Database, upload: int) -> int:
    """Delete the items that only this upload gave. Returns their number."""
    if upload not in (each.id for each in get_uploads(database)):
        raise InputError(f"there is no upload {upload}")
    with database.writing() as db:
        return origins.remove(db, upload)
