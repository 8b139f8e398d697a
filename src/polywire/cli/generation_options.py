"""The options that generating, scoring and training a generator share."""

from typing import Annotated, Literal

import typer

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
PromptOption = Annotated[
    str | None,
    typer.Option(
        metavar="TEMPLATE",
        help="The model's input, of {text}, {lang} and {answer}. [default: the model's own]",
    ),
]
BeamOption = Annotated[int, typer.Option(help="The width of the search.")]
InputTokensOption = Annotated[
    int | None, typer.Option(help="How much is read. [default: as trained, or 512]")
]
OutputTokensOption = Annotated[
    int | None, typer.Option(help="The longest output. [default: 128 for a summary, else 64]")
]
RetryOption = Annotated[
    bool, typer.Option(help="Write again what came out in another language than its input.")
]
PrecisionOption = Annotated[
    Literal["auto", "int8", "float32"],
    typer.Option(help="auto takes int8 on a CPU, and float32 on a GPU."),
]
