"""A checkpoint that writes summaries, headlines or questions in the language of its input."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from polywire.errors import InputError
from polywire.generation.prompts import Prompts, check_template
from polywire.generation.slips import slipped_into
from polywire.generation.spelling import spelling_fault
from polywire.generation.tasks import OUTPUT_TOKENS, Example, Task, check_task
from polywire.generation.tokens import Tokens
from polywire.inference.portable import Portable
from polywire.progress import log, progress

MAX_BEAM = 32
MAX_TOKENS = 4096
# Enough to find texts of like length for each batch, and few enough to stop at soon.
_EXAMPLES_A_ROUND = 256
_OPENING_TOKENS = 3


@dataclass(frozen=True, slots=True)
class Generated:
    text: str
    slipped_into: str | None = None
    """The language that the text is in, if that is not its input's."""


class Generator(Portable):
    """Any T5 or mT5 checkpoint, by hub name or folder. It is converted on first use.

    `prompt` replaces the checkpoint's own template, as in "<2{lang}> summarize: {text}".
    With `retry`, output that slips into another language is written again.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        prompt: str | None = None,
        beam: int = 4,
        max_input_tokens: int | None = None,
        max_tokens: int | None = None,
        retry: bool = True,
        precision: str = "auto",
        device: str = "cpu",
    ) -> None:
        if prompt is not None:
            check_template(prompt)
        if not 1 <= beam <= MAX_BEAM:
            raise InputError(f"the beam must be from 1 to {MAX_BEAM}, not {beam}")
        for limit in (max_input_tokens, max_tokens):
            if limit is not None and not 1 <= limit <= MAX_TOKENS:
                raise InputError(f"a number of tokens must be from 1 to {MAX_TOKENS}, not {limit}")
        self.model = os.fspath(model)
        from polywire.generation.engine import Engine, converted_model  # It needs an extra.

        folder = converted_model(self.model, precision, device)
        self.fingerprint = folder.name
        self._has_warned = False
        self.tokens, self._prompts = Tokens.load(folder), Prompts.load(folder)
        self._engine = Engine(folder, device)
        self._prompt, self._beam, self._max_tokens, self._retry = prompt, beam, max_tokens, retry
        self._max_input_tokens = max_input_tokens or self._prompts.max_input_tokens
        # A decoder that was frozen after denoising still reaches for sentinels.
        self._banned = [self.tokens.pad, self.tokens.unknown, *self.tokens.sentinels()]

    def template(self, task: Task) -> str:
        check_task(task)
        return self._prompt or self._prompts.template(task)

    def generate(self, task: Task, examples: Sequence[Example]) -> list[Generated]:
        """One output for each example, in order. Equal examples are written once."""
        self.template(task)
        distinct = list(dict.fromkeys(examples))
        if not self._has_warned and (fault := spelling_fault(self.tokens, self.model, distinct)):
            self._has_warned = True
            log.warning("%s: it cannot write these well", fault)
        written: dict[Example, Generated] = {}
        with progress("Generating", len(distinct)) as advance:
            for start in range(0, len(distinct), _EXAMPLES_A_ROUND):
                batch = distinct[start : start + _EXAMPLES_A_ROUND]
                for example, output in zip(batch, self._write(task, batch), strict=True):
                    written[example] = output
                    advance(1)
                if self._retry:
                    written |= self._write_again(
                        task, [e for e in batch if written[e].slipped_into]
                    )
        return [written[example] for example in examples]

    def _write_again(self, task: Task, slipped: Sequence[Example]) -> dict[Example, Generated]:
        """A decoder goes on in the language that it starts in, so it is given the input's start."""
        openings = [self.tokens.text(example.text, _OPENING_TOKENS) for example in slipped]
        outputs = zip(slipped, self._write(task, slipped, openings), strict=True)
        return {example: output for example, output in outputs if not output.slipped_into}

    def _write(
        self, task: Task, examples: Sequence[Example], openings: Sequence[list[int]] | None = None
    ) -> Iterator[Generated]:
        template, limit = self.template(task), self._max_input_tokens
        found = self._engine.search(
            [self.tokens.source(template, example, limit) for example in examples],
            beam=self._beam,
            max_tokens=self._max_tokens or OUTPUT_TOKENS[task],
            banned=self._banned,
            openings=openings,
        )
        for example, beams in zip(examples, found, strict=True):
            texts = map(self.tokens.decode, islice(beams, None if self._retry else 1))
            outputs = [Generated(t, slipped_into(t, example.lang, example.text)) for t in texts]
            yield next((output for output in outputs if not output.slipped_into), outputs[0])
