"""`polywire update` of 200 unchanged feeds on one loopback server, process start included.

python benchmarks/newsroom_update.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import interleaved

from polywire import Newsroom

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.tiny_models import write_bert
from tests.web import Page, Server, rss

FEEDS = 200
ENTRIES = 20


def main():
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        model = write_bert(Path(folder) / "model")
        jobs = {}
        for way, headers in (("304", {"ETag": '"1"'}), ("same body", {})):
            paths = [f"/{len(headers)}/{feed}" for feed in range(FEEDS)]
            for path in paths:
                entries = (
                    {"link": f"{path}/{n}", "title": f"Report {path} {n}"} for n in range(ENTRIES)
                )
                server.pages[path] = Page(rss(*entries), headers=headers)
            database = Path(folder) / f"{way}.db"
            with Newsroom(database, encoder=model, classifier="none") as room:
                host, port = server.server_address
                room.add(*(f"http://{host}:{port}{path}" for path in paths), allow_private=True)
            jobs[way] = lambda database=database: update(database)
        for way, seconds in interleaved(jobs, 5).items():
            print(f"{FEEDS} feeds, {way}: {seconds:.2f} s")


def update(database):
    command = [sys.executable, "-m", "polywire", "update", "--db", database]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert printed == f"{FEEDS} feeds checked\n0 new items\n", printed


if __name__ == "__main__":
    main()
