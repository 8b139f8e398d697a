"""Stage 3: MAML over the centroid languages, or plain fine-tuning on the same episodes."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from polywire.generation.tasks import Example
from polywire.training.generator.data import ByLanguage, hold_out
from polywire.training.generator.plan import Plan
from polywire.training.generator.student import Pair, Student
from polywire.training.recipe import Recipe

Episodes = list[list[Example]]
"""For each language, a support set and then a query set."""


def meta_recipe(student: Student, centroids: ByLanguage, plan: Plan) -> Recipe[Episodes]:
    kept, held = hold_out(centroids)
    held_pairs = student.pairs(held)

    def batches(random: np.random.Generator) -> Iterator[Episodes]:
        while True:
            yield [
                [group[row] for row in random.choice(len(group), 2 * plan.shots, replace=False)]
                for group in kept.values()
            ]

    def episode_loss(examples: Sequence[Example]) -> torch.Tensor:
        pairs = student.pairs(examples)
        if plan.method == "fine-tune":
            return student.loss(pairs)
        return adapted_loss(student, pairs[: plan.shots], pairs[plan.shots :], plan)

    return Recipe(
        model=student.model,
        batches=batches,
        loss=lambda episodes: torch.stack([episode_loss(each) for each in episodes]).sum(),
        # The model is used with no adaptation, so it is validated with none.
        validate=(lambda: student.held_out_loss(held_pairs)) if held else None,
        lower_is_better=True,
    )


def adapted_loss(
    student: Student, support: Sequence[Pair], query: Sequence[Pair], plan: Plan
) -> torch.Tensor:
    """The query loss after SGD steps on the support set, as a function of the weights before."""
    weights: dict[str, torch.Tensor] = {
        name: weight for name, weight in student.model.named_parameters() if weight.requires_grad
    }
    # The fused attention kernels have no second derivative.
    with sdpa_kernel(SDPBackend.MATH):
        for _ in range(plan.inner_steps):
            gradients = torch.autograd.grad(
                student.loss(support, weights),
                list(weights.values()),
                create_graph=plan.method == "maml",
            )
            weights = {
                name: weight.add(gradient, alpha=-plan.inner_rate)
                for (name, weight), gradient in zip(weights.items(), gradients, strict=True)
            }
    return student.loss(query, weights)
