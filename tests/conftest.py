import logging
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from polywire.cli.app import main
from polywire.inference.cache import cache_folder
from tests.tiny_models import write_bert

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark sets, which the repository does not hold."""
    folder = Path(os.environ.get("POLYWIRE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set POLYWIRE_DATA to the folder of benchmark sets")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep tiny models out of the user's cache, while real ones are still built only once."""
    shared = cache_folder()
    with pytest.MonkeyPatch.context() as patch:
        own = tmp_path_factory.mktemp("cache")
        (own / "models").mkdir()
        for built in shared.glob("models/LaBSE-*"):
            if built.is_dir():
                (own / "models" / built.name).symlink_to(built)
        patch.setenv("POLYWIRE_CACHE", str(own))
        yield


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A random BERT with mean pooling: texts that share words get close vectors."""
    return write_bert(tmp_path_factory.mktemp("tiny-bert"))


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        if isinstance(stop.value.code, str):
            return Outcome(1, printed.out, printed.err + stop.value.code)
        return Outcome(stop.value.code or 0, printed.out, printed.err)

    yield run
    # The program's handler writes to a stream that ends with this test.
    logging.getLogger("polywire").handlers.clear()
