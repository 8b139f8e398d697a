"""The options that generating, scoring and training a generator share."""

from typing import Annotated, Literal

import typer

from polywire.cli.model_options import DeviceOption
from polywire.cli.option_groups import keyword_options

TaskName = Literal["summary", "headline", "question"]

TaskOption = Annotated[TaskName, typer.Option(help="What is written.")]
LangOption = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="The language of every row. [default: read or detected]"),
]
AnswerOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of what each question asks for.")
]
ReferenceOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of what people wrote.")
]
InputTokensOption = Annotated[
    int | None,
    typer.Option("--max-input-tokens", help="How much is read. [default: as trained, or 512]"),
]
_PromptOption = Annotated[
    str | None,
    typer.Option(
        "--prompt",
        metavar="TEMPLATE",
        help="The model's input, of {text}, {lang} and {answer}. [default: the model's own]",
    ),
]
_BeamOption = Annotated[int, typer.Option("--beam", help="The width of the search.")]
_OutputTokensOption = Annotated[
    int | None,
    typer.Option("--max-tokens", help="The longest output. [default: 128 for a summary, else 64]"),
]
_RetryOption = Annotated[
    bool,
    typer.Option("--retry/--no-retry", help="Write again what came out in another language."),
]
_PrecisionOption = Annotated[
    Literal["auto", "int8", "float32"],
    typer.Option("--precision", help="auto takes int8 on a CPU, and float32 on a GPU."),
]

generator_options = keyword_options(
    "writing",
    prompt=(_PromptOption, None),
    beam=(_BeamOption, 4),
    max_input_tokens=(InputTokensOption, None),
    max_tokens=(_OutputTokensOption, None),
    retry=(_RetryOption, True),
    precision=(_PrecisionOption, "auto"),
    device=(DeviceOption, "cpu"),
)
