"""The newsroom's verifier, if it has one."""

import os
from typing import TYPE_CHECKING

from polywire.errors import ModelError
from polywire.newsroom.encoding import portable_name
from polywire.store import settings
from polywire.store.database import Database

if TYPE_CHECKING:
    from polywire.stories.verifier import Verifier

NO_VERIFIER = "none"
_SETTING = "verifier"


class Verifying:
    """Loads the verifier on first need, so that polling and listing never pay for it."""

    def __init__(self, database: Database, chosen: str | os.PathLike[str] | None) -> None:
        self._database = database
        self._chosen: str | None = None
        if chosen is not None:
            self._chosen = NO_VERIFIER if chosen == NO_VERIFIER else portable_name(chosen)
        self._loaded: Verifier | None = None

    def verifier(self) -> "Verifier | None":
        """The one that the caller chose, or else the one that the newsroom remembers."""
        name = self._chosen or self._remembered()
        if name == NO_VERIFIER:
            return None
        from polywire.newsroom.verdicts import RememberingVerifier

        if self._loaded is None or self._loaded.model != name:
            try:
                self._loaded = RememberingVerifier(name, self._database)
            except ModelError as error:
                raise ModelError(f"{error} (--verify {NO_VERIFIER} links without one)") from error
        return self._loaded

    def remember_choice(self) -> None:
        """A model that cannot load is not remembered."""
        if self._chosen not in (None, self._remembered()):
            self.verifier()
            with self._database.writing() as db:
                settings.put(db, _SETTING, self._chosen)

    def _remembered(self) -> str:
        with self._database.reading() as db:
            return settings.get(db, _SETTING) or NO_VERIFIER
