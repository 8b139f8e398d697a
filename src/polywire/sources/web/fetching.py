"""GET requests, many at a time, each bounded in time and size."""

import asyncio
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from queue import SimpleQueue

import httpcore2
import httpx2

from polywire.sources.web.addresses import why_unusable, without_credentials
from polywire.sources.web.guard import GuardedTransport, PrivateAddressError

MAX_BYTES = 30 * 2**20
"""After decompression: room for a podcast feed that lists every episode."""
REQUEST_SECONDS = 30
AT_ONCE = 24
AT_ONCE_A_HOST = 4
_MAX_REDIRECTS = 10
_PERMANENT_REDIRECTS = (301, 308)
_HEADERS = {
    "User-Agent": "polywire (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, "
    "application/xml;q=0.9, text/html;q=0.8, */*;q=0.5",
}
# Reads and writes any header byte, so that a validator goes back exactly as it came.
_HEADER_ENCODING = "latin-1"


@dataclass(frozen=True, slots=True)
class Request:
    address: str = field(repr=False)
    allow_private: bool = False
    etag: str = ""
    last_modified: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    """How a request ended."""

    error: str = ""
    """Empty for 2xx and 304. It never quotes an address, which may hold a secret."""
    refused: bool = False
    """polywire would not contact the address."""
    status: int | None = None
    headers: httpx2.Headers = field(default_factory=httpx2.Headers)
    body: bytes = field(default=b"", repr=False)
    address: str = field(default="", repr=False)
    """After redirects."""
    moved: bool = False
    """There were redirects, and all were permanent."""


def fetch_all(requests: Sequence[Request], deadline: float) -> Iterator[tuple[int, Reply]]:
    """Each reply as it arrives, with its request's position.

    At `deadline`, a `time.monotonic()` reading, open requests fail and waiting ones get no reply.
    The event loop has its own thread, so the caller may be slow, or inside another loop.
    """
    if not requests:
        return
    replies: SimpleQueue[tuple[int, Reply] | None] = SimpleQueue()
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(AT_ONCE))  # Name look-ups block a thread each.
    session = _Session(deadline, backlog=replies.qsize)
    job = loop.create_task(session.run(requests, replies.put))
    job.add_done_callback(lambda _: replies.put(None))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield from iter(replies.get, None)
        job.result()
    finally:
        asyncio.run_coroutine_threadsafe(_wind_up(job), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _wind_up(job: asyncio.Task[None]) -> None:
    job.cancel()
    await asyncio.wait([job])
    await asyncio.get_running_loop().shutdown_asyncgens()


class _Session:
    def __init__(self, deadline: float, backlog: Callable[[], int]) -> None:
        self._deadline = deadline
        self._backlog = backlog
        tls = httpx2.create_ssl_context()
        # Two pools, so that a connection which one feed was allowed is not reused for another.
        self._clients = {
            allowed: httpx2.AsyncClient(
                transport=GuardedTransport(tls, allow_private=allowed),
                headers=_HEADERS,
                timeout=None,
                trust_env=False,
            )
            for allowed in (False, True)
        }
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._host_slots: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(AT_ONCE_A_HOST)
        )

    async def run(
        self, requests: Sequence[Request], deliver: Callable[[tuple[int, Reply]], None]
    ) -> None:
        async def serve(position: int, request: Request) -> None:
            if reply := await self._attempt(request):
                deliver((position, reply))

        async with self._clients[False], self._clients[True], asyncio.TaskGroup() as group:
            for position, request in enumerate(requests):
                group.create_task(serve(position, request))

    async def _attempt(self, request: Request) -> Reply | None:
        if reason := why_unusable(request.address):
            return Reply(reason, refused=True)
        try:
            return await self._follow(request)
        except PrivateAddressError as error:
            return Reply(str(error), refused=True)
        except (httpx2.InvalidURL, UnicodeError):
            return Reply("not a valid address", refused=True)
        except (TimeoutError, httpcore2.TimeoutException):
            return Reply("timed out")
        except socket.gaierror:
            return Reply("the host name was not found")
        except httpcore2.ConnectError as error:
            return Reply(f"cannot connect: {error}")
        except httpx2.DecodingError:
            return Reply("the answer cannot be decompressed")
        except (OSError, httpx2.HTTPError, httpcore2.NetworkError, httpcore2.ProtocolError):
            return Reply("the answer broke off, or is not HTTP")

    async def _follow(self, request: Request) -> Reply | None:
        # httpx's own redirect loop would read each redirect's body, however large.
        client = self._clients[request.allow_private]
        first = httpx2.URL(request.address)
        outgoing = client.build_request(
            "GET", without_credentials(request.address), headers=_validators(request)
        )
        if first.userinfo:
            # As a header, which httpx drops when a redirect leads to another origin.
            outgoing = next(httpx2.BasicAuth(first.username, first.password).auth_flow(outgoing))
        permanent = True
        for hops in range(_MAX_REDIRECTS + 1):
            async with self._host_slots[outgoing.url.host], self._slots:
                while self._backlog() >= AT_ONCE:  # Bodies must not pile up unread.
                    await asyncio.sleep(0.01)
                if (seconds := self._deadline - time.monotonic()) <= 0:
                    return None
                async with (
                    asyncio.timeout(min(seconds, REQUEST_SECONDS)),
                    aclosing(await client.send(outgoing, stream=True)) as response,
                ):
                    if response.next_request is None:
                        reply = await _read(response)
                        address = _address_of(outgoing, first)
                        return replace(reply, address=address, moved=permanent and hops > 0)
            permanent &= response.status_code in _PERMANENT_REDIRECTS
            outgoing = response.next_request
            if reason := why_unusable(str(outgoing.url)):
                return Reply(f"redirected, but {reason}", refused=True)
        return Reply("too many redirects")


def _validators(request: Request) -> dict[bytes, bytes]:
    named = {b"If-None-Match": request.etag, b"If-Modified-Since": request.last_modified}
    return {name: value.encode(_HEADER_ENCODING) for name, value in named.items() if value}


def _address_of(outgoing: httpx2.Request, first: httpx2.URL) -> str:
    """The address that was reached, with the credentials if they were sent that far."""
    if first.userinfo and "Authorization" in outgoing.headers:
        return str(outgoing.url.copy_with(userinfo=first.userinfo))
    return str(outgoing.url)


async def _read(response: httpx2.Response) -> Reply:
    status = response.status_code
    headers = httpx2.Headers(response.headers.raw, encoding=_HEADER_ENCODING)
    if not response.is_success and status != httpx2.codes.NOT_MODIFIED:
        error = f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip()
        return Reply(error, status=status, headers=headers)
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > MAX_BYTES:
            return Reply(f"larger than {MAX_BYTES >> 20} MB", status=status)
    return Reply(status=status, headers=headers, body=bytes(body))
