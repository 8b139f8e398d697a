"""An HTTP transport that connects to public addresses only.

The check is made on the very address that the socket is opened to, so neither a redirect nor a
name that resolves differently the second time gets around it. No proxy is ever used.
"""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from ssl import SSLContext

import httpcore2
import httpx2

_NAT64 = ip_network("64:ff9b::/96")  # RFC 6052
_GLOBAL_UNICAST = ip_network("2000::/3")
# Python before 3.11.10 calls most of these protocol assignments global (RFC 6890).
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")
_SECONDS_AN_ADDRESS = 4


class PrivateAddressError(Exception):
    """A host resolves to no address that may be contacted."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return (
            address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
        )
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if embedded := address.ipv4_mapped or address.sixtofour:
        return is_public(embedded)
    return address.is_global and address in _GLOBAL_UNICAST


class _GuardedNetwork(httpcore2.AsyncNetworkBackend):
    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._network: httpcore2.AsyncNetworkBackend = httpcore2.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        found = dict.fromkeys(str(answer[4][0]) for answer in answers)
        allowed = [at for at in found if self._allow_private or is_public(ip_address(at))]
        if not allowed:
            raise PrivateAddressError(
                f"{host} is a private or local address: pass --allow-private if it is yours"
            )
        for address in allowed[:-1]:
            try:
                return await self._network.connect_tcp(address, port, _SECONDS_AN_ADDRESS)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return await self._network.connect_tcp(allowed[-1], port, timeout)


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: httpcore2.Response) -> None:
        self._response = response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._response.aiter_stream()

    async def aclose(self) -> None:
        await self._response.aclose()


class GuardedTransport(httpx2.AsyncBaseTransport):
    """httpx's own transport offers no way to choose how sockets are opened."""

    def __init__(self, tls: SSLContext, *, allow_private: bool) -> None:
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=tls,
            max_connections=None,
            max_keepalive_connections=32,
            keepalive_expiry=5,
            network_backend=_GuardedNetwork(allow_private),
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        target = httpcore2.URL(
            scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
        )
        response = await self._pool.handle_async_request(
            httpcore2.Request(
                request.method, target, headers=request.headers.raw, extensions=request.extensions
            )
        )
        return httpx2.Response(response.status, headers=response.headers, stream=_Body(response))

    async def aclose(self) -> None:
        await self._pool.aclose()
