"""How articles are encoded for stories."""

import os
import re
from typing import Any

from polywire.inference.encoder import DEFAULT_MODEL, Encoder
from polywire.records import Article

# A headline and lead. Half as many tokens cost 0.13 of B-cubed F1 across languages.
STORY_TOKENS = 96
CHARACTERS_READ = 3000
_CLUTTER = re.compile(r"https?://[!-~]+|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d)?")


def story_encoder(model: str | os.PathLike[str] | None = None, **options: Any) -> Encoder:
    return Encoder(model, **story_options(model, **options))


def story_options(model: object, *, fast: bool | None = None, **options: Any) -> dict[str, Any]:
    """Tokens are merged for the default model only, the one known to hold up under it."""
    fast = model in (None, DEFAULT_MODEL) if fast is None else fast
    return options | {"fast": fast, "max_tokens": STORY_TOKENS}


def story_text(article: Article) -> str:
    """The start of an article, without the addresses and time stamps that crowd out its words."""
    text = article.content[:CHARACTERS_READ]
    return _CLUTTER.sub(" ", text).strip() or text if "://" in text else text
