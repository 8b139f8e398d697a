"""Slowing down the guessing of passwords."""

import math
import threading
import time
from collections import deque
from ipaddress import ip_network

from polywire.web.refusals import too_busy

WINDOW_SECONDS = 600
TRIES_AN_ADDRESS = 10
TRIES_A_NAME = 30
"""More than one address gets, so that one stranger cannot lock an account's owner out."""


class Throttle:
    """A try counts before its password is checked, so that tries made at once count too."""

    def __init__(self) -> None:
        self._tries: deque[tuple[float, str, str]] = deque()
        self._lock = threading.Lock()

    def admit(self, address: str, name: str) -> tuple[float, str, str]:
        """Returns the try, for `forgive`."""
        now, network, name = attempt = time.monotonic(), _network_of(address), name.casefold()
        with self._lock:
            while self._tries and self._tries[0][0] < now - WINDOW_SECONDS:
                self._tries.popleft()
            for limit, times in (
                (TRIES_AN_ADDRESS, [at for at, other, _ in self._tries if other == network]),
                (TRIES_A_NAME, [at for at, _, other in self._tries if other == name]),
            ):
                if len(times) >= limit:
                    wait = math.ceil(times[0] + WINDOW_SECONDS - now)
                    raise too_busy("too many wrong passwords", wait)
            self._tries.append(attempt)
        return attempt

    def forgive(self, attempt: tuple[float, str, str]) -> None:
        with self._lock:
            self._tries.remove(attempt)


def _network_of(address: str) -> str:
    """One IPv6 customer has a whole /64 to choose from."""
    try:
        is_ipv6 = ":" in address and "." not in address
        return str(ip_network(f"{address}/64", strict=False)) if is_ipv6 else address
    except ValueError:
        return address
