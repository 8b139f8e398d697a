import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from polywire.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark sets, which the repository does not hold."""
    folder = Path(os.environ.get("POLYWIRE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set POLYWIRE_DATA to the folder of benchmark sets")
    return folder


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

    return run
