"""New words for the vocabulary, each starting from the embeddings of its translations.

An encoder that lacks a language cuts its words into pieces that mean something else, or nothing.
Gradient steps mend that slowly. Counting which words stand opposite which takes seconds.
"""

from collections import Counter
from collections.abc import Sequence

import langcodes
import numpy as np
import regex
from scipy import sparse
from tokenizers import AddedToken, Tokenizer

from polywire.inference.engine import Engine
from polywire.inference.pooling import unit
from polywire.records import Floats
from polywire.sources.parallel import Bitext
from polywire.training.nase.alignment import align

_WORDS = regex.compile(r"[\p{L}\p{M}]+").findall
# Chosen on MAFAND's development sets. Words seen once double the rows and gain nothing.
_FEWEST_USES = 2
_OWN_SHARE = 0.2
# These bound the memory of the alignment, and the size of the model.
_MOST_PAIRS = 30_000
_LONGEST_TEXT = 400
_MOST_WORDS = 50_000


def new_words(bitexts: Sequence[Bitext], engine: Engine) -> tuple[Tokenizer, Floats]:
    """The engine's tokenizer with the lesser languages' words added, and a row for each.

    They match whole words only, so a text that has none of them keeps its tokens.
    """
    tokenizer = Tokenizer.from_str(engine.tokenizer.to_str())
    pairs = [pair for bitext in bitexts for pair in _lesser_first(bitext)]
    pairs = [pair for pair in pairs if max(map(len, pair)) <= _LONGEST_TEXT]
    pairs = pairs[:: len(pairs) // _MOST_PAIRS + 1]
    sources, targets = ([_WORDS(pair[side]) for pair in pairs] for side in (0, 1))
    words = _lacking(sources, {word for text in targets for word in text}, tokenizer)
    if not words:
        return tokenizer, engine.word_vectors([0])[:0]

    numbers: dict[str, int] = {}
    numbered = [[numbers.setdefault(w.lower(), len(numbers)) for w in text] for text in sources]
    counts = align(numbered, _pieces([" ".join(text) for text in targets], tokenizer))
    counts = counts[[numbers[word.lower()] for word in words]]
    tokens = np.unique(counts.indices)
    shares = sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1e-30)) @ counts[:, tokens]
    known = engine.word_vectors(tokens)
    own = np.array([engine.word_vectors(ids).mean(axis=0) for ids in _pieces(words, tokenizer)])
    rows = unit((1 - _OWN_SHARE) * (shares @ known) + _OWN_SHARE * own)
    # A mean is shorter than its parts, and the position's embedding would drown it.
    rows *= (shares @ np.linalg.norm(known, axis=1))[:, None]

    tokenizer.add_tokens([AddedToken(word, single_word=True, lstrip=True) for word in words])
    return tokenizer, rows


def _lesser_first(bitext: Bitext) -> list[tuple[str, str]]:
    """The language that more people write is taken to be the one that the encoder knows."""
    first, second = (langcodes.Language.get(code).writing_population() for code in bitext.languages)
    return bitext.pairs if first < second else [(b, a) for a, b in bitext.pairs]


def _lacking(sources: list[list[str]], known: set[str], tokenizer: Tokenizer) -> list[str]:
    """Words that are cut up or unknown, commonest first. Names occur on both sides, and stay."""
    uses = Counter(word.lower() for text in sources for word in text)
    spelt = {word for text in sources for word in text if uses[word.lower()] >= _FEWEST_USES}
    words = sorted(spelt - known, key=lambda word: (-uses[word.lower()], word))
    # A tokenizer that folds case or accents would give two spellings one token.
    normalise = tokenizer.normalizer.normalize_str if tokenizer.normalizer else str
    words = list({normalise(word): word for word in words}.values())
    unknown = {tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")}
    return [
        word
        for word, ids in zip(words, _pieces(words, tokenizer), strict=True)
        if (len(ids) > 1 or unknown.intersection(ids)) and tokenizer.token_to_id(word) is None
    ][:_MOST_WORDS]


def _pieces(texts: list[str], tokenizer: Tokenizer) -> list[list[int]]:
    return [text.ids for text in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
