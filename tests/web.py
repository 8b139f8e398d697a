"""A small web for tests: one loopback server, with names and sockets stubbed to lead only to it."""

import socket
import threading
from dataclasses import dataclass, field
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from xml.sax.saxutils import escape

import pytest

# What a name ending in .test resolves to. No packet goes there: see `web`.
PUBLIC = "11.22.33.44"


@dataclass
class Page:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(self.path, Page(status=404))
        if callable(page) and (page := page(self)) is None:
            self.close_connection = True
            return
        if not isinstance(page, Page):
            page = Page(page)
        body = page.body.encode() if isinstance(page.body, str) else page.body
        fresh = "ETag" in page.headers and page.headers["ETag"] == self.headers["If-None-Match"]
        self.send_response(304 if fresh else page.status)
        for name, value in page.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if not fresh:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`pages` maps a path to a body, a Page, or a function of the handler that gives one."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = {}
        self.requests = []
        self.names = {}
        self.dialled = []
        self.closing = threading.Event()

    def server_bind(self):
        # HTTPServer's own would look this machine's name up.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients here hang up on purpose."""

    @property
    def paths(self):
        return [path for path, _ in self.requests]


@pytest.fixture
def web(monkeypatch):
    """Every connection, whatever its address, ends at this server. `dialled` lists the addresses.

    The stubs lie below polywire, in the socket module, so they hold even if its guard is broken.
    """
    real_connect = socket.socket.connect
    with Server() as server:

        def resolve(host, port, *_, **__):
            host = host.decode() if isinstance(host, bytes) else host
            answer = server.names.get(host, [PUBLIC] if host.endswith(".test") else [host])
            try:
                found = [ip_address(each) for each in (answer() if callable(answer) else answer)]
            except ValueError:
                raise socket.gaierror(socket.EAI_NONAME, "unknown name") from None
            families = {4: socket.AF_INET, 6: socket.AF_INET6}
            return [
                (families[at.version], socket.SOCK_STREAM, 6, "", (str(at), port)) for at in found
            ]

        def connect(sock, address):
            server.dialled.append(address[0])
            if sock.family != socket.AF_INET:
                raise ConnectionRefusedError
            return real_connect(sock, server.server_address)

        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        monkeypatch.setattr(socket.socket, "connect", connect)
        yield server


def rss(*entries, title="The Courier"):
    """Each entry is a dict of any of guid, link, title, description and pubDate."""

    def element(name, value):
        text = value if isinstance(value, str) else format_datetime(value)
        attribute = ' isPermaLink="false"' if name == "guid" else ""
        return f"<{name}{attribute}>{escape(text)}</{name}>"

    items = "".join(
        f"<item>{''.join(element(*pair) for pair in entry.items() if pair[1])}</item>"
        for entry in entries
    )
    return f'<rss version="2.0"><channel><title>{title}</title>{items}</channel></rss>'
