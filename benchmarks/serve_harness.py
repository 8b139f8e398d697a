"""What the server's benchmarks share: a real `polywire serve`, and a client that costs little."""

import http.client
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class Client:
    """One connection that is kept open, as a browser keeps it."""

    def __init__(self, port: int, token: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        self._headers = {"Authorization": f"Bearer {token}", "Accept-Language": "en"}

    def ask(self, path: str, body: bytes | None = None, kind: str = "") -> tuple[int, bytes]:
        headers = self._headers | {"Content-Type": kind or "application/json"}
        self._connection.request("GET" if body is None else "POST", path, body, headers)
        answer = self._connection.getresponse()
        return answer.status, answer.read()

    def read(self, path: str, body: bytes | None = None, kind: str = "") -> bytes:
        status, content = self.ask(path, body, kind)
        if status >= 400:
            raise RuntimeError(f"{path} answered {status}: {content[:300]!r}")
        return content

    def status(self) -> dict:
        status = json.loads(self.read("/api/v1/status"))
        if status["is_failing"]:
            raise RuntimeError("the server's background work has failed")
        return status


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    token: str

    def client(self) -> Client:
        return Client(self.port, self.token)

    def megabytes(self, field: str) -> int:
        """Such as VmRSS, or VmHWM for its peak. Both count the model's mapped files. Linux only."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) // 1024


@contextmanager
def serving(database: Path, token: str = "") -> Iterator[Server]:
    command = [sys.executable, "-m", "polywire", "-q", "serve", "--db", database, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process, int(re.search(r":(\d+)/", process.stdout.readline())[1]), token)
        finally:
            process.terminate()
