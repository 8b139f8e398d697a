"""What an adaptation does, stage by stage. This module needs no torch."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from polywire.errors import InputError

Variant: TypeAlias = Literal["dae", "mt", "dae+mt", "dae-then-mt", "contrastive"]
Task: TypeAlias = Literal["dae", "mt", "contrastive"]

_STAGES: dict[Variant, list[tuple[Task, ...]]] = {
    "dae": [("dae",)],
    "mt": [("mt",)],
    "dae+mt": [("dae", "mt")],
    "dae-then-mt": [("dae",), ("mt",)],
    "contrastive": [("contrastive",)],
}


@dataclass(frozen=True, kw_only=True)
class Plan:
    base: str = "sentence-transformers/LaBSE"
    pooling: str | None = None
    variant: Variant | None = None
    """None takes `contrastive` if there are pairs, and else `dae`."""
    contrastive: float = 0.0
    """The weight of the contrastive term beside the decoder's loss, in batches of pairs."""
    new_words: bool = True
    """Whether the words of a poorly served language join the vocabulary first."""
    tuned_layers: int | None = None
    """How many are trained, from the top. None trains them all, and the embeddings."""
    max_tokens: int = 96

    def stages(self, *, has_pairs: bool, batch_size: int) -> list[tuple[Task, ...]]:
        """For each stage, the tasks from which each batch draws one."""
        variant = self.variant or ("contrastive" if has_pairs else "dae")
        if variant != "dae" and not has_pairs:
            raise InputError(f"the variant {variant} needs parallel text, and the files have none")
        if self.contrastive and variant in ("dae", "contrastive"):
            raise InputError("--contrastive adds to the variants mt, dae+mt and dae-then-mt only")
        if batch_size < 2 and (self.contrastive or variant == "contrastive"):
            raise InputError("the contrastive term needs batches of at least 2")
        return _STAGES[variant]
