"""The newsroom's classifier, and the tones that it still owes."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from polywire.errors import ModelError
from polywire.newsroom.encoding import Encoding, portable_name
from polywire.progress import log, progress
from polywire.store import items, settings, tasks, tones
from polywire.store.database import Database

if TYPE_CHECKING:
    from polywire.sentiment.model import ToneModel

BUILT_IN = "default"
NO_TONE = "none"
_SETTING = "classifier"
# About ten seconds of whole articles on two cores: the most that an interruption can cost.
_ITEMS_A_ROUND = 256


class Toning:
    """Loads the classifier on first need, so that polling and listing never pay for it."""

    def __init__(
        self, database: Database, encoding: Encoding, chosen: str | os.PathLike[str] | None
    ) -> None:
        self._database, self._encoding = database, encoding
        self._chosen: str | None = None
        if chosen is not None:
            self._chosen = str(chosen) if chosen in (BUILT_IN, NO_TONE) else portable_name(chosen)
        self._loaded: tuple[str, ToneModel] | None = None
        self._loading = threading.Lock()

    def model(self) -> "ToneModel | None":
        """The one that the caller chose, or else the remembered one. None if tone is off."""
        name = self._chosen or self._remembered()
        if name == NO_TONE:
            return None
        from polywire.sentiment.model import ToneModel

        with self._loading:
            if self._loaded is None or self._loaded[0] != name:
                if name == BUILT_IN:
                    self._loaded = name, ToneModel(encoder=self._encoding.encoder())
                else:
                    self._loaded = name, ToneModel(name)
            return self._loaded[1]

    def remember_choice(self) -> None:
        """A model that cannot load is not remembered."""
        if self._chosen not in (None, self._remembered()):
            with self._database.working_alone():
                self._adopt()

    def catch_up(self, between_rounds: Callable[[], object]) -> None:
        """Score what waits, newest first. With nothing waiting, no model is loaded.

        A backlog can take hours, so after each round the lock is let go, and other work is done.
        """
        self.remember_choice()
        if not self._waiting():
            return
        with self._database.working_alone():
            try:
                model = self._adopt()
            except ModelError as error:
                hint = f"the stories are up to date; --classifier {NO_TONE} turns tone off"
                raise ModelError(f"{error} ({hint})") from error
            if model is None:
                with self._database.writing() as db:
                    tasks.drop(db, "tone")
                return
        with progress("Scoring tone", self._waiting(), "items") as advance:
            while scored := self._score_newest(model):
                advance(scored)
                between_rounds()

    def _adopt(self) -> "ToneModel | None":
        """Make the classifier the newsroom's own. If it is a new one, every item is queued."""
        model = self.model()
        fingerprint, labels = (model.fingerprint, model.labels) if model else (None, ())
        with self._database.writing() as db:
            if self._chosen:
                settings.put(db, _SETTING, self._chosen)
            if (before := tones.fingerprint(db)) != fingerprint:
                tones.switch_model(db, fingerprint, labels)
                if before and model:
                    log.info("the classifier has changed: scoring every item again")
        return model

    def _score_newest(self, model: "ToneModel") -> int:
        with self._database.working_alone():
            with self._database.reading() as db:
                if tones.fingerprint(db) != model.fingerprint:
                    return 0  # Another process has changed the classifier, and takes over.
                batch = items.get(db, tasks.newest(db, "tone", _ITEMS_A_ROUND))
            if not batch:
                return 0
            found = model.score(item.article for item in batch)
            with self._database.writing() as db:
                kept = items.still_as_read(db, batch)
                tones.save(db, {batch[n].key: found[n] for n in kept})
        return len(batch)

    def _waiting(self) -> int:
        with self._database.reading() as db:
            return tasks.count(db, "tone")

    def _remembered(self) -> str:
        with self._database.reading() as db:
            return settings.get(db, _SETTING) or BUILT_IN
