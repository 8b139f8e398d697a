"""Listening on a socket until the process is told to stop."""

import gc
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from polywire.errors import InputError
from polywire.progress import log
from polywire.web.address import Address

# A request lets go of Python's lock at every row and array, and gets it back from an import only
# after this long. The default of 5 ms adds up to seconds a page.
_SWITCH_SECONDS = 0.0001
_GRACE_SECONDS = 5


def listen(address: Address, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {address.host}, port {port}: {cause}") from error
    # asyncio sets this only on sockets that it has made. Without it, a body waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(app: FastAPI, address: Address) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="none",
        log_level="warning",
        # Addresses hold searches and the tokens of Atom links.
        access_log=False,
        server_header=False,
        proxy_headers=bool(address.origin),
        # Longer than a proxy's minute, so that the proxy never reuses a connection that is closing.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def run(
    app: FastAPI,
    address: Address,
    port: int,
    announce: Callable[[str], object],
    tidy: Callable[[], object],
) -> None:
    """`announce` is given the reader's address. `tidy` is the last thing that the process does."""

    def leave(number: int, _frame: object) -> None:
        """An ordinary exit would wait for the encoder's threads to finish their batch."""
        signal.signal(number, signal.SIG_DFL)
        tidy()
        signal.raise_signal(number)

    # uvicorn takes these over, and raises them again once it has shut down.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    listener = listen(address, port)
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    local = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if address.origin:
        log.info("listening for the proxy on %s", local)
    elif address.is_exposed:
        log.warning("without a proxy that speaks HTTPS, passwords cross the network unencrypted")
    announce(f"{address.origin or local}{address.prefix}/")

    sys.setswitchinterval(_SWITCH_SECONDS)
    # Everything imported so far stays, so the collector need not stop every thread to look at it.
    gc.freeze()
    server_for(app, address).run([listener])
