"""`polywire train nase`: from a corpus to an encoder's folder, with its scores before and after."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import polars as pl
from accelerate import PartialState

from polywire.errors import InputError
from polywire.progress import log
from polywire.sources.parallel import Bitext
from polywire.stories.encoding import story_encoder
from polywire.training.folder import ModelFolder
from polywire.training.model_card import ModelCard
from polywire.training.nase.adaptation import Adapted, adapt
from polywire.training.nase.corpus import Corpus
from polywire.training.nase.plan import Plan
from polywire.training.nase.validation import Clicks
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

    Without `validation` pairs, part of the corpus is held out.
    """
    plan.stages(has_pairs=bool(corpus.bitexts))
    held_out = Corpus(bitexts=list(validation)) if validation else corpus.held_out()
    corpus, has_pairs = corpus.without(held_out), bool(corpus.bitexts)
    if not (corpus.bitexts if has_pairs else corpus.texts):
        raise InputError("nothing is left to train on once the validation texts are taken out")
    folder = ModelFolder(output)
    adapted = adapt(corpus, held_out, plan, settings, clicks, folder.checkpoint)
    folder.finish(adapted.backbone.export, _card(adapted, corpus, plan, output))
    rows = [(name, score, adapted.after[name]) for name, score in adapted.before.items()]
    del adapted  # Building the engine needs the memory.
    if not PartialState().is_main_process:
        return None
    name, before, after = rows[0]
    if name == "denoising loss":
        log.warning("denoising can pull languages apart unseen: check with polywire eval bitext")
    elif after < before:
        log.warning("%s fell from %.1f to %.1f: the base model is the better one", *rows[0])
    stories = recalibrate(output, story_encoder(plan.base, pooling=plan.pooling))
    rows += [(column.name, column[0], column[1]) for column in stories.select(pl.selectors.float())]
    return pl.DataFrame(rows, schema=["score", "before", "after"], orient="row")


def _card(adapted: Adapted, corpus: Corpus, plan: Plan, output: Path) -> ModelCard:
    data = {f"{code} sentences": len(texts) for code, texts in corpus.texts.items()}
    data |= {f"{bitext.name} pairs": len(bitext.pairs) for bitext in corpus.bitexts}
    options = {name.replace("_", " "): value for name, value in asdict(plan).items()}
    del options["base"]
    options |= {"variant": "-then-".join(adapted.stages), "layers": plan.layers or "all"}
    return ModelCard(
        title="Sentence encoder adapted to news",
        summary="A multilingual sentence encoder, adapted after NaSE (Iana et al.).",
        base_model=plan.base,
        usage=f"polywire stories news.csv --model {output.resolve().name}",
        data=data,
        options=options | {"new words": adapted.new_words},
        stages={f"Stage {name}": stage for name, stage in adapted.stages.items()},
        scores={f"{name}, base": score for name, score in adapted.before.items()} | adapted.after,
    )
