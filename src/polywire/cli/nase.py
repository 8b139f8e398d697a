"""`polywire train nase` and `polywire eval bitext`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from polywire.cli.clean import AlignedOption, SidesOption, split_sides
from polywire.cli.display import print_scores
from polywire.cli.model_options import PoolingOption, encoder_options
from polywire.cli.option_groups import Keywords
from polywire.cli.table_options import FilesArgument, JsonOption, column_options
from polywire.cli.training_options import (
    LABSE,
    BaseOption,
    Choices,
    FolderOption,
    MaxTokensOption,
    TunedLayersOption,
    print_outcome,
    training_options,
)
from polywire.errors import needs_extra

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

recipes = typer.Typer()
evaluations = typer.Typer()

VariantOption = Annotated[
    Literal["dae", "mt", "dae+mt", "dae-then-mt", "contrastive"] | None,
    typer.Option(
        help="dae rebuilds a text from some of its words, and mt from its translation. "
        "[default: contrastive if there are pairs, else dae]"
    ),
]


@recipes.command("nase")
@column_options
@training_options(learning_rate=3e-5, epochs=1, batch_size=32)
def train_nase(
    files: FilesArgument,
    output: FolderOption,
    base: BaseOption = LABSE,
    pooling: PoolingOption = None,
    variant: VariantOption = None,
    contrastive: Annotated[
        float, typer.Option(min=0, help="Add the contrastive term to mt, with this weight.")
    ] = 0.0,
    new_words: Annotated[
        bool, typer.Option(help="First add a poorly served language's words, aligned from pairs.")
    ] = True,
    tuned_layers: TunedLayersOption = None,
    validation: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Validate on these pairs, not a tenth of the corpus."),
    ] = None,
    clicks: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="NEWS BEHAVIORS", help="Choose the weights by late fusion on these."),
    ] = None,
    sides: SidesOption = None,
    aligned: AlignedOption = False,
    max_tokens: MaxTokensOption = 96,
    as_json: JsonOption = False,
    *,
    choices: Choices,
    columns: "Columns",
) -> None:
    """Adapt the encoder to your languages or beat, from news text and translations."""
    from polywire.sources.parallel import aligned_sources, read_bitexts
    from polywire.training.nase.corpus import load_corpus
    from polywire.training.nase.plan import Plan
    from polywire.training.nase.validation import Clicks
    from polywire.training.settings import Settings

    with needs_extra("train", "Training"):
        from polywire.training.nase.recipe import train_nase

    plan = Plan(
        base=base,
        pooling=pooling,
        variant=variant,
        contrastive=contrastive,
        new_words=new_words,
        tuned_layers=tuned_layers,
        max_tokens=max_tokens,
    )
    settings = Settings(**choices)
    scores = train_nase(
        load_corpus(aligned_sources(files) if aligned else files, columns, split_sides(sides)),
        output,
        plan,
        settings,
        validation=read_bitexts(validation, split_sides(sides)) if validation else (),
        clicks=Clicks.read(*clicks) if clicks else None,
    )
    print_outcome(scores, output, as_json)


@evaluations.command("bitext")
@encoder_options
def evaluate_bitext(
    files: FilesArgument,
    sides: SidesOption = None,
    aligned: AlignedOption = False,
    limit: Annotated[
        int | None, typer.Option(min=2, help="Score only this many pairs of each language.")
    ] = None,
    as_json: JsonOption = False,
    *,
    encoding: Keywords,
) -> None:
    """How often an encoder finds a text's translation among all of them, in percent."""
    from polywire.batch.vector_cache import CachingEncoder
    from polywire.evaluation.bitext import score_bitexts
    from polywire.inference.encoder import Encoder
    from polywire.sources.parallel import aligned_sources, read_bitexts

    found = read_bitexts(aligned_sources(files) if aligned else files, split_sides(sides))
    bitexts = [replace(bitext, pairs=bitext.pairs[:limit]) for bitext in found]
    encoder = Encoder(**encoding)
    print_scores(score_bitexts(bitexts, CachingEncoder(encoder).encode), as_json)
