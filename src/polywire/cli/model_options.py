"""The options that choose an encoder and how it runs."""

from typing import Annotated, Literal

import typer

from polywire.cli.option_groups import keyword_options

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
    typer.Option("--pooling", help="How tokens become one vector, if the checkpoint does not say."),
]
PrecisionOption = Annotated[
    Literal["auto", "int8", "float32"],
    typer.Option("--precision", help="auto takes int8 where it is faithful on this machine."),
]
DeviceOption = Annotated[
    Literal["cpu", "cuda"], typer.Option("--device", help="Where the model runs.")
]
_FastOption = Annotated[
    bool, typer.Option("--fast", help="Merge similar tokens: twice as fast, a little less exact.")
]
_FastOrExactOption = Annotated[
    bool | None, typer.Option("--fast/--exact", help="Merge tokens. [default: for LaBSE only]")
]
_TokensOption = Annotated[
    int | None,
    typer.Option(
        "--max-tokens", metavar="N", help="Read this many a text. [default: the model's limit]"
    ),
]

_RUNNING = {
    "pooling": (PoolingOption, None),
    "precision": (PrecisionOption, "auto"),
    "device": (DeviceOption, "cpu"),
}
encoder_options = keyword_options(
    "encoding",
    model=(ModelOption, None),
    fast=(_FastOption, False),
    max_tokens=(_TokensOption, None),
    **_RUNNING,
)
story_encoder_options = keyword_options(
    "encoding", model=(ModelOption, None), fast=(_FastOrExactOption, None), **_RUNNING
)
ranker_encoder_options = keyword_options("encoding", encoder=(EncoderOption, None), **_RUNNING)
