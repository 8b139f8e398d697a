"""The newsroom's encoder, and the vectors that it still owes."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from polywire.newsroom.nearest import refresh_sketches
from polywire.progress import log, progress
from polywire.store import items, settings, tasks, vectors
from polywire.store.database import Database, Transaction

if TYPE_CHECKING:
    from polywire.inference.encoder import Encoder

_SETTING = "encoder"
# About ten seconds of LaBSE on two cores: the most that an interruption can cost.
_ITEMS_A_ROUND = 512


class Encoding:
    """Loads the encoder on first need, so that polling and listing never pay for it."""

    def __init__(self, database: Database, chosen: str | os.PathLike[str] | None) -> None:
        self._database = database
        self._chosen = None if chosen is None else portable_name(chosen)
        self._loaded: tuple[str | None, Encoder] | None = None
        self._loading = threading.Lock()

    def encoder(self) -> "Encoder":
        """The one that the caller chose, or else the one that the newsroom remembers."""
        from polywire.stories.saved_score import open_encoder

        name = self._chosen or self._remembered()
        with self._loading:
            if self._loaded is None or self._loaded[0] != name:
                self._loaded = name, open_encoder(name)
            return self._loaded[1]

    def is_switching(self) -> bool:
        """Also if the caller names the remembered model, but it has been trained again since."""
        if self._chosen is None:
            return False
        with self._database.reading() as db:
            stored = vectors.fingerprint(db)
        return self._chosen != self._remembered() or stored != self.encoder().fingerprint

    def remember_choice(self) -> None:
        """For a newsroom whose work is put off. A model that cannot load is not remembered."""
        if self.is_switching():
            with self._database.working_alone():
                self.adopt()

    def adopt(self) -> "Encoder":
        """Make the encoder the newsroom's own. If it is a new one, every item is queued again."""
        encoder = self.encoder()
        with self._database.writing() as db:
            if self._chosen:
                settings.put(db, _SETTING, self._chosen)
            if (before := vectors.fingerprint(db)) != encoder.fingerprint:
                vectors.switch_model(db, encoder.fingerprint)
                if before:
                    log.info("the encoder has changed: encoding every item again")
        return encoder

    def encoder_for(self, db: Transaction) -> "Encoder | None":
        """The encoder, if it made the vectors that this transaction sees."""
        stored = vectors.fingerprint(db)
        if stored is None:
            return None
        encoder = self.encoder()
        if encoder.fingerprint != stored:
            log.warning("another encoder made the stored vectors, so they are not used")
            return None
        return encoder

    def _remembered(self) -> str | None:
        with self._database.reading() as db:
            return settings.get(db, _SETTING)


def encode_waiting(database: Database, encoder: "Encoder") -> None:
    from polywire.stories.encoding import story_text

    with database.reading() as db:
        total = tasks.count(db, "vector")
    with progress("Encoding", total, "items") as advance:
        while True:
            with database.reading() as db:
                batch = items.get(db, tasks.oldest(db, "vector", _ITEMS_A_ROUND))
            if not batch:
                return
            rows = encoder.encode([story_text(item.article) for item in batch])
            with database.writing() as db:
                kept = items.still_as_read(db, batch)
                vectors.save(db, [batch[n].key for n in kept], rows[kept])
            refresh_sketches(database)
            advance(len(batch))


def portable_name(model: str | os.PathLike[str]) -> str:
    """A folder must be found again from any working directory."""
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else os.fspath(model)
