"""Where the server listens, and the names under which it answers."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from polywire.errors import InputError

_PUBLIC_URL = re.compile(
    r"(?P<scheme>https?)://(?P<host>[a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?"
    r"(?P<path>(?:/[\w.~-]+)*)/?",
    re.ASCII | re.IGNORECASE,
)
_DEFAULT_PORTS = {"http": "80", "https": "443"}


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    origin: str
    """Of the public URL, as a browser writes it. Empty without a proxy."""
    prefix: str
    """The public URL's path, which every link starts with."""

    @classmethod
    def of(cls, host: str = "127.0.0.1", public_url: str | None = None) -> "Address":
        host = host.lower().strip("[]")
        if public_url is None:
            return cls(host, "", "")
        if not (url := _PUBLIC_URL.fullmatch(public_url.strip())):
            raise InputError("--public-url must look like https://news.example.org or …/news")
        scheme = url["scheme"].lower()
        port = "" if url["port"] in (None, _DEFAULT_PORTS[scheme]) else f":{url['port']}"
        return cls(host, f"{scheme}://{url['host'].lower()}{port}", url["path"])

    @property
    def is_exposed(self) -> bool:
        """Whether other machines can reach it."""
        return bool(self.origin) or not _is_loopback(self.host)

    def answers_to(self, host_header: str) -> bool:
        """A page on another site can point its own name at this machine, but not a bare address."""
        try:
            name = urlsplit(f"//{host_header}").hostname
        except ValueError:
            return False
        if name is None or re.search(r"[@/?#\s\\]", host_header):
            return False
        if _is_loopback(name) or name in (self.host, urlsplit(self.origin).hostname):
            return True
        return not _is_loopback(self.host) and _as_ip(name) is not None


def _as_ip(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or bool((ip := _as_ip(name)) and ip.is_loopback)
