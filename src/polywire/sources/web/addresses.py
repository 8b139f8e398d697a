"""Web addresses: telling them from paths, comparing them, and showing them without secrets."""

import re
from urllib.parse import urlsplit

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=://)[^/?#]*@")
_SECRET_PARAMETER = re.compile(
    r"([?&;][\w.-]{0,40}(?:key|token|secret|auth|pass|password|pwd|sig|signature|session)=)[^&#]+",
    re.IGNORECASE,
)


def is_address(source: object) -> bool:
    return isinstance(source, str) and _SCHEME.match(source) is not None and "\n" not in source


def without_credentials(address: str) -> str:
    return _CREDENTIALS.sub("", address, count=1)


def redacted(address: str) -> str:
    """Fit to show: no user name or password, and no value of a parameter named like a secret."""
    if why_unusable(address):
        # A password with a bare / or ? in it runs on into what would be the path.
        address = re.sub(r"(?<=://).*@", "", address, count=1)
    return _SECRET_PARAMETER.sub(r"\1***", without_credentials(address))


def why_unusable(address: str) -> str | None:
    """What rules an address out before any connection is tried."""
    try:
        parts = urlsplit(address)
        host, _port = parts.hostname, parts.port
    except ValueError:
        return "not a valid address (percent-encode any / ? # in a password)"
    if parts.scheme not in ("http", "https"):
        return "only http and https addresses are fetched"
    return None if host else "the address has no host"
