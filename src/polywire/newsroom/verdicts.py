"""A verifier that reads no pair twice, though an article is judged at every update of its day."""

from collections.abc import Sequence

import numpy as np

from polywire.records import Article, Floats
from polywire.store import verdicts
from polywire.store.database import Database
from polywire.store.values import hash_of
from polywire.stories.encoding import story_text
from polywire.stories.verifier import Verifier


class RememberingVerifier(Verifier):
    def __init__(self, model: str, database: Database) -> None:
        super().__init__(model)
        self._database = database

    def log_odds(self, first: Sequence[Article], second: Sequence[Article]) -> Floats:
        texts = zip(map(story_text, first), map(story_text, second), strict=True)
        pairs = [hash_of(self.fingerprint, *sorted(pair)) for pair in texts]
        with self._database.reading() as db:
            known = verdicts.get(db, pairs)
        if unread := {pair: place for place, pair in enumerate(pairs) if pair not in known}:
            sides = ([side[place] for place in unread.values()] for side in (first, second))
            found = dict(zip(unread, super().log_odds(*sides).tolist(), strict=True))
            with self._database.writing() as db:
                verdicts.save(db, found)
            known |= found
        return np.array([known[pair] for pair in pairs], dtype=np.float32)
