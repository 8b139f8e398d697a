"""The server's own work: polling feeds, encoding and linking, and renewing the rankings."""

import ctypes
import os
import platform
import sys
import threading
import time
from collections.abc import Callable

from polywire.errors import PolywireError
from polywire.newsroom.desk import Desk
from polywire.progress import log
from polywire.text.language import language_name

_LOOK_SECONDS = 1.0
_RETRY_SECONDS = 30.0
# A ranking of a crowded week takes seconds, and is outdated at once during an import.
_REST_A_SECOND_OF_RANKING = 4
_NICENESS = 10


class Chore:
    """A job that a thread repeats. It returns the seconds to rest, which `wake` cuts short."""

    def __init__(self, name: str, job: Callable[[], float]) -> None:
        self.is_failing = False
        self._job = job
        self._woken = threading.Event()
        self._is_stopped = False
        # A daemon: every step is a transaction, and the next start takes up what is left.
        self._thread = threading.Thread(target=self._repeat, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()

    def _repeat(self) -> None:
        _give_way()
        while not self._is_stopped:
            self._woken.clear()
            try:
                rest, self.is_failing = self._job(), False
            except Exception as error:
                rest, self.is_failing = _RETRY_SECONDS, True
                if not self._is_stopped:
                    is_bug = not isinstance(error, PolywireError)
                    log.error("%s failed: %s", self._thread.name, error, exc_info=is_bug)
            self._woken.wait(rest)


class Background:
    def __init__(self, desk: Desk, poll_minutes: float, allow_private: bool) -> None:
        self.waiting = desk.room.count_waiting()
        """How many items have yet to be encoded or linked, as of a moment ago."""
        self.unscored = desk.room.count_unscored()
        self.poll_minutes, self.allow_private = poll_minutes, allow_private
        self._desk, self._room = desk, desk.room
        self.polling = Chore("polling", self._poll)
        self._linking = Chore("linking", self._link)
        self._ranking = Chore("ranking", self._rank)
        self._chores = self.polling, self._linking, self._ranking

    @property
    def is_failing(self) -> bool:
        return any(chore.is_failing for chore in self._chores)

    def start(self) -> None:
        language_name("en")  # Its tables take half a second to load, which no page should wait.
        for chore in self._chores:
            chore.start()

    def stop(self) -> None:
        for chore in self._chores:
            chore.stop()

    def catch_up(self) -> None:
        """Call it after a change, so that the work starts now and the next page says so."""
        self.waiting = self._room.count_waiting()
        self._linking.wake()
        self._ranking.wake()

    def _poll(self) -> float:
        changes = self._room.update(allow_private=self.allow_private, link=False)
        if changes.added or changes.failures:
            counts = changes.feeds_checked, changes.added, len(changes.failures)
            log.info("feeds asked: %d; new items: %d; failures: %d", *counts)
        self.catch_up()
        return 60 * self.poll_minutes

    def _link(self) -> float:
        """Other processes may leave work too, so it keeps looking."""
        self._desk.follow_encoder()
        if self._room.count_waiting() or self._room.count_unscored():
            self._room.link_items()
            self._ranking.wake()
        return _LOOK_SECONDS

    def _rank(self) -> float:
        began = time.monotonic()
        waiting = self._room.count_waiting()
        is_busy = waiting or self.waiting or self.unscored
        # A page that waits for the last item must find it ranked.
        self.waiting = waiting or self.waiting
        self._desk.refresh()
        if is_busy:
            _hand_back_memory()
        self.waiting, self.unscored = waiting, self._room.count_unscored()
        return max(_LOOK_SECONDS, _REST_A_SECOND_OF_RANKING * (time.monotonic() - began))


def _hand_back_memory() -> None:
    """glibc keeps what a thread has freed for that thread, so each job's peak would add up."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _give_way() -> None:
    """On Linux a priority belongs to one thread, and to those it starts, such as the encoder's."""
    if sys.platform == "linux":
        os.nice(_NICENESS)
