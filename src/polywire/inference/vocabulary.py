"""A WordPiece tokenizer for just the texts at hand.

LaBSE's half a million pieces take a second and 130 MB to load, which is most of a small job. Only
pieces that are part of some word can be chosen, so a tokenizer with those alone gives the same ids.
"""

import json
from collections.abc import Iterable
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from polywire.records import Indices

WHOLE = "tokenizer.json"
_BARE, _PIECES, _IDS = "bare-tokenizer.json", "pieces.npy", "piece-ids.npy"
_NO_ID = -1


def save_tokenizer(tokenizer: Tokenizer, folder: Path) -> None:
    """The whole tokenizer and, where it can be narrowed, its parts."""
    tokenizer.save(str(folder / WHOLE), pretty=False)
    if not isinstance(tokenizer.model, WordPiece) or tokenizer.pre_tokenizer is None:
        return
    saved = json.loads(tokenizer.to_str())
    model, vocabulary = saved["model"], saved["model"]["vocab"]
    always = [model["unk_token"], *(token["content"] for token in saved["added_tokens"])]
    # On loading, a token that the vocabulary lacks is numbered by the vocabulary's size.
    if not all(token in vocabulary for token in always):
        return
    model["vocab"] = {token: vocabulary[token] for token in always}
    (folder / _BARE).write_text(json.dumps(saved))
    prefix = model["continuing_subword_prefix"]
    pieces = sorted(
        {piece.encode() for token in vocabulary for piece in (token, token.removeprefix(prefix))}
    )
    texts = map(bytes.decode, pieces)
    ids = [[vocabulary.get(text, _NO_ID), vocabulary.get(prefix + text, _NO_ID)] for text in texts]
    np.save(folder / _PIECES, np.array(pieces))
    np.save(folder / _IDS, np.array(ids, np.int32))


def can_narrow(folder: Path) -> bool:
    return (folder / _BARE).exists()


def narrowed(folder: Path, texts: Iterable[str]) -> Tokenizer:
    """A tokenizer that splits these texts as the whole one does."""
    tokenizer = Tokenizer.from_file(str(folder / _BARE))
    bare, normalizer = tokenizer.model, tokenizer.normalizer
    pieces, ids = (np.load(folder / name, mmap_mode="r") for name in (_PIECES, _IDS))
    split = tokenizer.pre_tokenizer.pre_tokenize_str
    normal = map(normalizer.normalize_str, texts) if normalizer else texts
    places = _places_within({word for text in normal for word, _ in split(text)}, pieces)
    vocabulary, prefix = tokenizer.get_vocab(), bare.continuing_subword_prefix
    for piece, both in zip(pieces[places].tolist(), ids[places].tolist(), strict=True):
        for start, number in zip(("", prefix), both, strict=True):
            if number != _NO_ID:
                vocabulary[start + piece.decode()] = number
    tokenizer.model = WordPiece(
        vocabulary,
        unk_token=bare.unk_token,
        max_input_chars_per_word=bare.max_input_chars_per_word,
        continuing_subword_prefix=prefix,
    )
    return tokenizer


def _places_within(words: set[str], pieces: NDArray[np.bytes_]) -> Indices:
    """Those of the sorted `pieces` that are part of some word.

    A part grows only while some piece starts with it, since a run of Thai has thousands of parts.
    """
    tails = {word[at : at + pieces.itemsize] for word in words for at in range(len(word))}
    found, length = [np.zeros(0, np.intp)], 1
    while tails:
        parts = list({tail[:length] for tail in tails})
        # A part that is cut short here can only find a piece that is never used.
        wanted = np.array([part.encode() for part in parts], pieces.dtype)
        places = np.minimum(np.searchsorted(pieces, wanted), len(pieces) - 1)
        found.append(places[pieces[places] == wanted])
        growing = set(compress(parts, np.strings.startswith(pieces[places], wanted)))
        tails = {tail for tail in tails if len(tail) > length and tail[:length] in growing}
        length += 1
    return np.concatenate(found)
