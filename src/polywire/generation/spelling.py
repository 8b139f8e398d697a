"""Whether a checkpoint's vocabulary can spell a language."""

from collections.abc import Iterable, Sequence

from polywire.generation.tasks import Example
from polywire.generation.tokens import Tokens
from polywire.text.language import language_name

MAX_UNKNOWN_SHARE = 0.01
_SAMPLED_TEXTS, _SAMPLED_TOKENS = 500, 256
# One foreign name or sign is over the limit in a short text, and says nothing of its language.
_MOST_STRAYS, _STRAY_SHARE = 3, 0.1


def unknown_share(tokens: Tokens, examples: Sequence[Example]) -> float:
    sample = examples[:: max(1, len(examples) // _SAMPLED_TEXTS)]
    texts = (text for example in sample for text in (example.text, example.reference))
    ids = [token for text in texts for token in tokens.text(text, _SAMPLED_TOKENS)]
    unknown = ids.count(tokens.unknown)
    return unknown / len(ids) if unknown > min(_MOST_STRAYS, _STRAY_SHARE * len(ids)) else 0.0


def spelling_fault(tokens: Tokens, model: str, examples: Iterable[Example]) -> str | None:
    """A message that names each language with too many unknown tokens, if there is one."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(example.lang, []).append(example)
    unspelled = [
        f"{language_name(lang)} ({share:.1%})"
        for lang in sorted(groups)
        if (share := unknown_share(tokens, groups[lang])) > MAX_UNKNOWN_SHARE
    ]
    if not unspelled:
        return None
    return (
        f"the tokenizer of {model} gives over {MAX_UNKNOWN_SHARE:.0%} unknown tokens in "
        + ", ".join(unspelled)
    )
