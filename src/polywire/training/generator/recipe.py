"""`train generator`: which examples each stage of Meta-XNLG learns from."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from polywire.errors import InputError, needs_extra
from polywire.generation.tasks import Example
from polywire.progress import log
from polywire.text.language import language_name, normalize_language
from polywire.training.generator.data import ByLanguage, by_language, hold_out
from polywire.training.generator.plan import Plan, Stage

_ENGLISH = "en"


def train_generator(
    labelled: Sequence[Example], texts: Sequence[Example], output: str | Path, plan: Plan
) -> pl.DataFrame | None:
    """Train on `labelled` examples in English and a few languages, for those of `texts` too."""
    examples, plain = by_language(labelled), by_language(texts)
    everything = {
        lang: [*plain.get(lang, ()), *examples.get(lang, ())] for lang in sorted(plain | examples)
    }
    data: dict[Stage, ByLanguage] = {}
    for stage in plan.active_stages:
        if stage == "denoise":
            if not everything:
                raise InputError("denoising needs text in each language")
            data[stage] = everything
        elif stage == "english":
            data[stage] = _examples_in([_ENGLISH], examples, fewest=1)
        else:
            centroids = _meta_languages(plan, list(everything), examples)
            data[stage] = _examples_in(centroids, examples, fewest=2 * plan.shots)
    with needs_extra("train", "Training"):
        from polywire.training.generator.stages import run_stages
    return run_stages(plan, data, output)


def _meta_languages(plan: Plan, languages: Sequence[str], examples: ByLanguage) -> list[str]:
    if plan.meta_languages:
        return sorted({normalize_language(lang) for lang in plan.meta_languages})
    candidates = [lang for lang in examples if lang != _ENGLISH]
    if not candidates:
        raise InputError(
            "the meta stage needs labelled examples in a language other than English; "
            "the enz method does without"
        )
    if len(candidates) == 1:
        return candidates
    from polywire.batch.languages import cluster_languages

    clustering = cluster_languages(
        languages, k=plan.clusters, with_data=candidates, learned=plan.learned
    )
    for cluster in clustering.clusters:
        log.info("centroid of %s: %s", " ".join(cluster.members), cluster.centroid or "no labels")
    return sorted(cluster.centroid for cluster in clustering.clusters if cluster.centroid)


def _examples_in(languages: Sequence[str], examples: ByLanguage, fewest: int) -> ByLanguage:
    kept, _ = hold_out({lang: examples.get(lang, ()) for lang in languages})
    for lang in languages:
        if (count := len(kept[lang])) < fewest:
            raise InputError(
                f"training needs at least {fewest} labelled in {language_name(lang)}, "
                f"and the input has {count} to train on"
            )
    return {lang: examples[lang] for lang in languages}
