"""`polywire rank` and `eval recommend`, for click logs. Training and the newsroom join below."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli import recommend_newsroom, recommend_training
from polywire.cli.display import count, print_estimates, print_frame
from polywire.cli.model_options import ranker_encoder_options
from polywire.cli.option_groups import Keywords
from polywire.cli.recommend_options import (
    BehaviorsArgument,
    EarlierOption,
    HeldOutOption,
    LiveHoursOption,
    NewsArgument,
    RankerOption,
    TranslationOption,
    translations_of,
)
from polywire.cli.table_options import JsonOption, column_options
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.sources.columns import Columns

commands = typer.Typer()
evaluations = typer.Typer()
recipes = recommend_training.recipes
commands.add_typer(recommend_newsroom.commands)


@commands.command()
@column_options
@ranker_encoder_options
def rank(
    news: NewsArgument,
    behaviors: BehaviorsArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A submission (.txt, .zip), or any table."
        ),
    ] = None,
    ranker: RankerOption = None,
    earlier: EarlierOption = None,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """Rank the candidates of each impression of a MIND or EB-NeRD log, labelled or not."""
    from polywire.batch.ranking import rank_impressions
    from polywire.sources.cells import as_text
    from polywire.sources.output import STANDARD_OUTPUT

    frame = rank_impressions(
        news,
        behaviors,
        ranker=ranker,
        earlier=earlier,
        output=output,
        columns=columns,
        **encoding,
    )
    if output is None:
        print_frame(frame.with_columns(as_text(frame["ranks"])))
    elif output != STANDARD_OUTPUT:
        log.info("wrote %s to %s", count(frame.height, "impression"), output)


@evaluations.command("recommend")
@column_options
@ranker_encoder_options
def evaluate(
    news: NewsArgument,
    behaviors: BehaviorsArgument,
    ranker: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A ranker or its folder. Repeatable. [default: three built-in ones]",
        ),
    ] = None,
    translation: TranslationOption = None,
    earlier: EarlierOption = None,
    titles_only: Annotated[
        bool, typer.Option("--titles-only", help="Leave out abstracts, categories and entities.")
    ] = False,
    k: Annotated[int, typer.Option("-k", min=1, help="For a plain log: recall at this rank.")] = 20,
    held_out: HeldOutOption = 0.2,
    live_hours: LiveHoursOption = 72,
    as_json: JsonOption = False,
    *,
    encoding: Keywords,
    columns: "Columns",
) -> None:
    """Score rankers on a click log, in its own language and in translations."""
    from polywire.evaluation.recommenders import evaluate_rankers

    scores = evaluate_rankers(
        news,
        behaviors,
        rankers=ranker or (),
        translations=translations_of(translation),
        earlier=earlier,
        titles_only=titles_only,
        k=k,
        held_out=held_out,
        live_hours=live_hours,
        columns=columns,
        **encoding,
    )
    print_estimates(scores, as_json)
