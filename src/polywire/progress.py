"""Progress bars and notes on standard error. The library is silent until the CLI turns them on."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("polywire")

_QUIET_SECONDS = 1.0


@contextmanager
def progress(
    label: str, total: int | None, unit: str = "texts"
) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar, shown on a terminal after a second."""
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield lambda _steps: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=f" {unit}", delay=_QUIET_SECONDS, leave=False) as bar:
        yield bar.update
