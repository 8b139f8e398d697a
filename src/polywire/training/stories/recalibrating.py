"""What follows the training of an encoder, so that its folder works at once in `stories`."""

import os
from pathlib import Path

import polars as pl

from polywire.errors import OutputError
from polywire.evaluation.clusters import bcubed
from polywire.inference.encoder import Encoder
from polywire.progress import log
from polywire.sources.output import atomic_path
from polywire.sources.table import read_table
from polywire.stories.calibration import measure_calibration, sample_rows
from polywire.stories.encoding import story_encoder
from polywire.stories.linking import link_stories
from polywire.stories.refitting import Refit
from polywire.stories.saved_score import SCORE_FILE, SavedScore
from polywire.training.stories.labels import Labels
from polywire.training.stories.score_fit import Fit, fit_score


def recalibrate(folder: Path, base: Encoder) -> tuple[float, float]:
    """Save the calibration of the encoder in `folder`, which needs no labels.

    Returns the F1 of `base`, and then its own, on the bundled sample. The folder must be complete.
    """
    trained = story_encoder(folder)
    _save(folder, trained, Refit())
    rows = sample_rows()
    articles, events = read_table(rows).articles, [row["event"] for row in rows]
    before, after = (bcubed(link_stories(articles, e).story, events).f1 for e in (base, trained))
    return before, after


def refit_trained(folder: Path, base: Encoder, held_out: Labels) -> pl.DataFrame:
    """Calibrate the encoder in `folder`, and refit its score to labels that it has not seen."""
    trained = story_encoder(folder)
    fit = fit_score(held_out, trained)
    _save(folder, trained, fit.refit)
    untrained = fit_score(held_out, base)
    if fit.after["stories"] < untrained.after["stories"]:
        log.warning("the base encoder groups the held-out articles better: prefer --score-only")
    return pl.DataFrame([*_rows("base", untrained), *_rows("trained", fit)])


def refit_alone(labels: Labels, encoder: Encoder, folder: Path) -> pl.DataFrame:
    """Write a folder that holds a refitted score and the name of its encoder."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise OutputError(f"{folder} is not empty: delete it, or choose another folder")
    fit = fit_score(labels, encoder)
    source = Path(encoder.model)
    _save(
        folder,
        encoder,
        fit.refit,
        os.fspath(source.resolve()) if source.is_dir() else encoder.model,
    )
    return pl.DataFrame(_rows("base", fit)).drop("encoder")


def _save(folder: Path, encoder: Encoder, refit: Refit, name: str | None = None) -> None:
    calibration = measure_calibration(encoder)
    score = SavedScore(
        fingerprint=encoder.fingerprint,
        space=encoder.space,
        scale=calibration.scale,
        shift=calibration.shift,
        refit=refit,
        encoder=name,
    )
    path = folder / SCORE_FILE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write to {folder}: {error.strerror}") from error
    with atomic_path(path) as draft:
        draft.write_text(score.as_json())


def _rows(encoder: str, fit: Fit) -> list[dict[str, object]]:
    return [
        {"encoder": encoder, "score": score, **{f"{name} F1": f1 for name, f1 in found.items()}}
        for score, found in (("default", fit.before), ("refitted", fit.after))
    ]
