"""How articles are encoded for stories."""

import os

from polywire.inference.encoder import DEFAULT_MODEL, Encoder
from polywire.records import Article

# A headline and lead. Half as many tokens cost 0.13 of B-cubed F1 across languages.
STORY_TOKENS = 96


def story_encoder(
    model: str | os.PathLike[str] | None = None,
    *,
    fast: bool | None = None,
    precision: str = "auto",
    device: str = "cpu",
    pooling: str | None = None,
) -> Encoder:
    """Tokens are merged for the default model only, the one known to hold up under it."""
    return Encoder(
        model,
        fast=model in (None, DEFAULT_MODEL) if fast is None else fast,
        precision=precision,
        device=device,
        pooling=pooling,
        max_tokens=STORY_TOKENS,
    )


def story_text(article: Article) -> str:
    return article.content
