"""`polywire train nase`: from a corpus to an encoder's folder, with its scores before and after."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import polars as pl

from polywire.errors import InputError, ModelError
from polywire.progress import log
from polywire.sources.parallel import Bitext
from polywire.stories.encoding import story_encoder
from polywire.training.folder import ModelFolder
from polywire.training.model_card import ModelCard
from polywire.training.nase.adaptation import Adapted, adapt
from polywire.training.nase.corpus import Corpus
from polywire.training.nase.plan import Plan
from polywire.training.nase.validation import Clicks
from polywire.training.recipe import Gain, gains_table, is_first_process
from polywire.training.settings import Settings
from polywire.training.stories.recalibrating import recalibrate


def train_nase(
    corpus: Corpus,
    output: Path,
    plan: Plan,
    settings: Settings,
    *,
    validation: Sequence[Bitext] = (),
    clicks: Clicks | None = None,
) -> pl.DataFrame | None:
    """Each `score`, `before` and `after`; of several processes, only the first gets them.

    Without `validation` pairs, part of the corpus is held out. An encoder that validates worse
    than its base is not written.
    """
    stages = plan.stages(has_pairs=bool(corpus.bitexts), batch_size=settings.batch_size)
    if corpus.texts and ("dae",) not in stages:
        log.warning("texts with no translation are left out: only dae and dae-then-mt read them")
        corpus = Corpus(bitexts=corpus.bitexts)
    held_out = Corpus(bitexts=list(validation)) if validation else corpus.held_out()
    corpus, has_pairs = corpus.without(held_out), bool(corpus.bitexts)
    if not (corpus.bitexts if has_pairs else corpus.texts):
        raise InputError("nothing is left to train on once the validation texts are taken out")
    folder = ModelFolder(output)
    adapted = adapt(corpus, held_out, plan, settings, clicks, folder.checkpoint)
    gains: list[Gain] = [(name, old, adapted.after[name]) for name, old in adapted.before.items()]
    chosen_by = gains[0][0]
    if adapted.new_words and adapted.after[chosen_by] < adapted.before[chosen_by]:
        folder.abandon()
        raise ModelError(
            f"no model is written, since {chosen_by} fell from {adapted.before[chosen_by]:.1f} "
            f"to {adapted.after[chosen_by]:.1f} with the new words: try --no-new-words"
        )
    folder.finish(adapted.backbone.export, _card(adapted, corpus, plan, settings, output))
    del adapted  # Building the engine needs the memory.
    if not is_first_process():
        return None
    base, trained = recalibrate(output, story_encoder(plan.base, pooling=plan.pooling))
    return gains_table([*gains, ("stories F1 on the sample", base, trained)])


def _card(
    adapted: Adapted, corpus: Corpus, plan: Plan, settings: Settings, output: Path
) -> ModelCard:
    data = {f"{code} sentences": len(texts) for code, texts in corpus.texts.items()}
    data |= {f"{bitext.name} pairs": len(bitext.pairs) for bitext in corpus.bitexts}
    options = {name.replace("_", " "): value for name, value in asdict(plan).items()}
    del options["base"]
    options |= {
        "variant": "-then-".join(adapted.stages),
        "tuned layers": plan.tuned_layers or "all",
    }
    return ModelCard(
        title="Sentence encoder adapted to news",
        summary="A multilingual sentence encoder, adapted after NaSE (Iana et al.).",
        base_model=plan.base,
        usage=f"polywire stories news.csv --model {output.resolve().name}",
        data=data,
        options=options | {"new words": adapted.new_words},
        stages={f"Stage {name}": (settings, run) for name, run in adapted.stages.items()},
        scores={f"{name}, base": score for name, score in adapted.before.items()} | adapted.after,
    )
