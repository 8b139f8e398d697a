"""A cross-encoder on the int8 engine: it reads two articles at once, and judges them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from tokenizers import Tokenizer

from polywire.errors import InputError, ModelError
from polywire.inference.classifier import Classifier
from polywire.inference.engine import Engine
from polywire.inference.portable import Portable
from polywire.progress import progress
from polywire.records import Article, Floats
from polywire.stories.encoding import story_text

LABELS = ("different", "same")
TOKENS_KEY = "tokens_an_article"
"""In the model's `config.json`: how much of each article it was trained to read."""
# A token's type is its side, plus this if the other side has it too.
SHARED = 2
CALLS_AN_ARTICLE = 2.0
_CHARACTERS_A_TOKEN = 12
_PAIRS_AT_ONCE = 2048
_SUREST = 1e-4


@dataclass(frozen=True, slots=True)
class PairTokens:
    ids: list[int]
    type_ids: list[int]

    def __len__(self) -> int:
        return len(self.ids)


def pair_tokens(
    tokenizer: Tokenizer, pairs: Sequence[tuple[str, str]], tokens: int
) -> list[PairTokens]:
    """The first `tokens` of both texts as one input, with the tokens that they share marked.

    Unmarked, a model spends its first thousands of examples learning to see that a name recurs.
    """
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    cut = [text[: tokens * _CHARACTERS_A_TOKEN].encode(errors="replace").decode() for text in texts]
    split = dict(
        zip(texts, tokenizer.encode_batch_fast(cut, add_special_tokens=False), strict=True)
    )
    for encoding in split.values():
        encoding.truncate(tokens)
    own = {text: encoding.ids for text, encoding in split.items()}
    # The special tokens before, between and after the texts are the same for every pair.
    frame = tokenizer.encode("a", "a")
    start, middle, end = _special_runs(frame.ids, frame.special_tokens_mask)

    def joined(first: list[int], second: list[int]) -> PairTokens:
        both, ids = set(first) & set(second), [*start, *first, *middle, *second, *end]
        boundary = len(ids) - len(second) - len(end)
        return PairTokens(ids, [(n >= boundary) + SHARED * (t in both) for n, t in enumerate(ids)])

    return [joined(own[first], own[second]) for first, second in pairs]


def _special_runs(ids: list[int], is_special: list[int]) -> list[list[int]]:
    runs = groupby(zip(ids, is_special, strict=True), key=lambda token: token[1])
    return [[token for token, _ in run] for special, run in runs if special]


class Verifier(Portable):
    """A model from `polywire train pairs`. Linking asks it at most `calls` times an article."""

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        calls: float = CALLS_AN_ARTICLE,
        precision: str = "auto",
        device: str = "cpu",
    ) -> None:
        if not 0 < calls < float("inf"):
            raise InputError(f"the verifier's calls an article must be above 0, not {calls}")
        self.model, self.calls = os.fspath(model), calls
        config = Engine(self.model, precision=precision, device=device).manifest["config"]
        if TOKENS_KEY not in config:
            raise ModelError(f"{self.model} is not a verifier: `polywire train pairs` makes one")
        self._classifier = Classifier(self.model, precision=precision, device=device)
        self._tokens: int = config[TOKENS_KEY]
        self.fingerprint = self._classifier.fingerprint
        self.asked = 0
        """How many pairs it has read."""

    def log_odds(self, first: Sequence[Article], second: Sequence[Article]) -> Floats:
        """That each pair reports one event, whichever of the two comes first."""
        texts = zip(map(story_text, first), map(story_text, second), strict=True)
        pairs = [(min(pair), max(pair)) for pair in texts]
        found = np.empty((len(pairs), len(LABELS)), dtype=np.float32)
        with progress("Verifying", len(pairs), "pairs") as advance:
            for start in range(0, len(pairs), _PAIRS_AT_ONCE):
                part = slice(start, start + _PAIRS_AT_ONCE)
                tokens = pair_tokens(self._classifier.engine.tokenizer, pairs[part], self._tokens)
                found[part] = self._classifier.read(tokens, advance)[0]
        self.asked += len(pairs)
        different, same = np.log(np.maximum(found, _SUREST)).T
        return np.asarray(same - different)
