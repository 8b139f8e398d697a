"""Stage 2: the task in English. Alone after denoising, it gives the EnZ baseline."""

import math

from polywire.records import Indices
from polywire.training.generator.data import ByLanguage, hold_out
from polywire.training.generator.student import Student
from polywire.training.recipe import Recipe, shuffled_batches


def english_recipe(student: Student, english: ByLanguage, batch_size: int) -> Recipe[Indices]:
    kept, held = hold_out(english)
    (examples,) = kept.values()
    held_pairs = student.pairs(held)
    return Recipe(
        model=student.model,
        batches=lambda random: shuffled_batches(len(examples), batch_size, random),
        batches_per_epoch=math.ceil(len(examples) / batch_size),
        loss=lambda rows: student.loss(student.pairs([examples[row] for row in rows])),
        validate=(lambda: student.held_out_loss(held_pairs)) if held else None,
        lower_is_better=True,
    )
