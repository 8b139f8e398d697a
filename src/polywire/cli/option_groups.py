"""Options that several commands share, declared once and handed over as one argument."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

Command: TypeAlias = Callable[..., None]
Keywords: TypeAlias = Mapping[str, Any]


def with_options(
    command: Command,
    name: str,
    options: Mapping[str, tuple[Any, object]],
    gather: Callable[[dict[str, Any]], object],
) -> Command:
    """Put `options`, each an annotation and a default, in place of the command's parameter `name`.

    The command gets what `gather` makes of their values. Each option must spell out its own flag.
    """

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        values = {field: arguments.pop(f"{name}_{field}") for field in options}
        command(**arguments, **{name: gather(values)})

    own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
    added = [
        inspect.Parameter(
            f"{name}_{field}", inspect.Parameter.KEYWORD_ONLY, default=default, annotation=option
        )
        for field, (option, default) in options.items()
    ]
    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return run


def keyword_options(name: str, **options: tuple[Any, object]) -> Callable[[Command], Command]:
    """A decorator whose options reach the command as `name`, to be passed on as keywords."""
    return lambda command: with_options(command, name, options, dict)
