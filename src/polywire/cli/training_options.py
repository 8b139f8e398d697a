"""The options that every `polywire train` recipe shares. Each recipe sets its own defaults."""

from pathlib import Path
from typing import Annotated, Literal

import typer

FolderOption = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="FOLDER", help="Where the model goes. A stopped run resumes."
    ),
]
EpochsOption = Annotated[int, typer.Option(min=1, help="The most passes over the data.")]
MaxStepsOption = Annotated[int | None, typer.Option(min=1, help="The most updates.")]
BatchSizeOption = Annotated[int, typer.Option(min=1, help="Examples a batch, on each device.")]
AccumulateOption = Annotated[int, typer.Option(min=1, help="Batches an update.")]
LearningRateOption = Annotated[float | None, typer.Option(help="AdamW's peak rate.")]
DefaultRateOption = Annotated[float, typer.Option("--learning-rate", help="AdamW's peak rate.")]
PatienceOption = Annotated[
    int, typer.Option(min=1, help="Stop after this many validations without a better score.")
]
MixedPrecisionOption = Annotated[
    Literal["auto", "no", "bf16", "fp16"],
    typer.Option(help="auto takes half precision where the hardware has it."),
]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")]
