"""The errors that polywire raises on purpose. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class PolywireError(Exception):
    """The root of every error that a caller can do something about."""


class InputError(PolywireError):
    """A file, table or argument cannot be used as given."""


class OutputError(PolywireError):
    """A result cannot be written."""


class ModelError(PolywireError):
    """A model cannot be found, converted or run."""


class StoreError(PolywireError):
    """The newsroom's database cannot be opened, read or written."""


class ClusterError(PolywireError):
    """A cluster cannot be reached, or cannot finish a job."""


class MissingExtraError(PolywireError):
    """A feature needs an optional group of dependencies."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, so that its absence names the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra ({error.name} is missing): "
            f'run pip install ".[{extra}]" in the polywire checkout'
        ) from error
