import time

import pytest

from polywire.sources.web.fetching import Request, fetch_all
from tests.web import web as web


@pytest.fixture
def get(web):
    def fetch(address, seconds=20, **options):
        [(_, reply)] = fetch_all([Request(address, **options)], time.monotonic() + seconds)
        return reply

    return fetch
