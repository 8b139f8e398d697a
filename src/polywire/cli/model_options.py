"""The options that choose an encoder and how it runs."""

from typing import Annotated, Literal

import typer

ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="NAME", help="A hub name or a folder. [default: LaBSE]"),
]
EncoderOption = Annotated[
    str | None,
    typer.Option("--encoder", metavar="NAME", help="A hub name or a folder. [default: LaBSE]"),
]
PoolingOption = Annotated[
    Literal["cls", "mean", "max", "pooler"] | None,
    typer.Option(help="How tokens become one vector, for a checkpoint that does not say."),
]
PrecisionOption = Annotated[
    Literal["auto", "int8", "float32"],
    typer.Option(help="auto takes int8 where it is faithful on this machine."),
]
DeviceOption = Annotated[Literal["cpu", "cuda"], typer.Option(help="Where the model runs.")]
