"""Examples as T5 token ids, the same way for training and for writing."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tokenizers import Tokenizer

from polywire.errors import InputError, ModelError
from polywire.generation.prompts import around_text
from polywire.generation.tasks import Example

# mT5 spells its sentinels with a word boundary in front.
_SENTINEL = re.compile(r"(▁?)<extra_id_(\d+)>")
_CONTROL = re.compile(r"</s>|<pad>|<unk>|<extra_id_\d+>")
# No text averages longer tokens than this, so the rest of a long one need not be tokenised.
_CHARACTERS_A_TOKEN = 12


class Tokens:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self.pad, self.end, self.unknown = map(self._id_of, ("<pad>", "</s>", "<unk>"))

    @classmethod
    def load(cls, folder: Path) -> "Tokens":
        try:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The library raises nothing narrower.
            raise ModelError(f"its tokenizer.json is damaged: {error}") from error
        return cls(tokenizer)

    @property
    def has_tags(self) -> bool:
        """Whether Meta-XNLG's language tags were added to the vocabulary."""
        return None not in map(self._tokenizer.token_to_id, ("<fen>", "<2en>"))

    def sentinels(self) -> list[int]:
        """The ids that stand for the first, second, … missing span in denoising."""
        pieces = self._tokenizer.get_vocab()
        found = sorted(filter(None, map(_SENTINEL.fullmatch, pieces)), key=lambda match: match[1])
        by_number = {int(match[2]): pieces[match[0]] for match in found}
        return [by_number[number] for number in sorted(by_number)]

    def prompt(self, text: str) -> list[int]:
        """The ids of our own words, in which control tokens count as such."""
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def text(self, text: str, limit: int) -> list[int]:
        """The first ids of somebody's text."""
        return self.prompt(_plain(text[: limit * _CHARACTERS_A_TOKEN]))[:limit]

    def target(self, text: str, limit: int) -> list[int]:
        return [*self.text(text, limit - 1), self.end]

    def source(self, template: str, example: Example, limit: int) -> list[int]:
        """The filled template. Only the text is cut to fit, and around the answer if it has one."""
        answer = _plain(example.answer)
        # However long an answer is, it leaves the text most of the room.
        short = self._cut(answer, limit // 4)
        before, after = map(self.prompt, around_text(template, replace(example, answer=short)))
        room = limit - len(before) - len(after) - 1
        if room < 1:
            raise InputError(f"the prompt leaves no room for text in {limit} tokens")
        return [*before, *self._window(example.text, example.answer, room), *after, self.end]

    def decode(self, ids: Sequence[int]) -> str:
        return " ".join(self._tokenizer.decode(ids).split())

    def _id_of(self, token: str) -> int:
        if (found := self._tokenizer.token_to_id(token)) is None:
            raise ModelError(f"its tokenizer has no {token}")
        return found

    def _cut(self, text: str, limit: int) -> str:
        start = text[: limit * _CHARACTERS_A_TOKEN]
        offsets = self._tokenizer.encode(start, add_special_tokens=False).offsets
        return start[: offsets[limit][0]] if len(offsets) > limit else start

    def _window(self, text: str, answer: str, room: int) -> list[int]:
        place = text.find(answer)
        if place <= 0:
            return self.text(text, room)
        reach = room * _CHARACTERS_A_TOKEN
        earlier = _plain(text[max(0, place - reach) : place])
        encoding = self._tokenizer.encode(
            earlier + _plain(text[place : place + reach]), add_special_tokens=False
        )
        middle = bisect_left(encoding.offsets, (len(earlier), 0))
        start = max(0, min(middle - room // 2, len(encoding) - room))
        return list(encoding.ids[start : start + room])


def _plain(text: str) -> str:
    return _CONTROL.sub(" ", text)
