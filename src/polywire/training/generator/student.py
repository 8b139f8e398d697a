"""A T5 or mT5 checkpoint in torch: its loss on token ids, what is frozen, and how it is saved."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import torch
import transformers
from safetensors import SafetensorError

from polywire.errors import ModelError
from polywire.generation.architecture import read_t5_config
from polywire.generation.prompts import Prompts, tagged_template
from polywire.generation.tasks import OUTPUT_TOKENS, Example, Task
from polywire.generation.tokens import Tokens
from polywire.inference.hub import fetch
from polywire.training.recipe import device_of
from polywire.training.token_batches import padded

Pair: TypeAlias = tuple[list[int], list[int]]
"""The ids of an input and of its target."""

_IGNORED = -100  # the label that transformers leaves out of the loss
_VALIDATION_BATCH = 16


class Student:
    def __init__(self, base: str, task: Task, max_input_tokens: int | None = None) -> None:
        # Every T5 v1.1 and mT5 draws a warning that its output layer is not its embeddings.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model_type = read_t5_config(fetch(base, weights=False))["model_type"]
            folder = fetch(base)
            if not any(folder.glob("*.model")) and not (folder / "tokenizer.json").exists():
                raise ModelError("it has no tokenizer files")
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                folder, dtype=torch.float32, use_kernels=False
            )
            inherited = Prompts.of_checkpoint(folder, model_type, has_tags=False)
        except (ModelError, OSError, ValueError, SafetensorError) as error:
            reason = str(error).strip().splitlines()[0]
            raise ModelError(f"cannot train from {base}: {reason}") from error
        self.tokens = Tokens(self._tokenizer.backend_tokenizer)
        self.task = task
        self.template = tagged_template(model_type, task)
        self.max_input_tokens = max_input_tokens or inherited.max_input_tokens

    def freeze_embeddings_and_decoder(self) -> None:
        """What writes the output keeps its languages while the encoder learns the task."""
        for part in (self.model.shared, self.model.decoder, self.model.lm_head):
            part.requires_grad_(False)
        self.model.encoder.embed_tokens.requires_grad_(False)

    def pairs(self, examples: Sequence[Example]) -> list[Pair]:
        return [
            (
                self.tokens.source(self.template, example, self.max_input_tokens),
                self.tokens.target(example.reference, OUTPUT_TOKENS[self.task]),
            )
            for example in examples
        ]

    def loss(
        self, pairs: Sequence[Pair], weights: Mapping[str, torch.Tensor] | None = None
    ) -> torch.Tensor:
        """The mean loss a target token, with `weights` in place of the model's own."""
        sources, targets = zip(*pairs, strict=True)
        device = device_of(self.model)
        inputs = {
            **padded(sources, self.tokens.pad, device),
            "labels": padded(targets, _IGNORED, device)["input_ids"],
            "use_cache": False,
        }
        outputs = torch.func.functional_call(self.model, dict(weights or {}), kwargs=inputs)
        loss: torch.Tensor = outputs.loss
        return loss

    def held_out_loss(self, pairs: Sequence[Pair]) -> dict[str, float]:
        total = 0.0
        for start in range(0, len(pairs), _VALIDATION_BATCH):
            batch = pairs[start : start + _VALIDATION_BATCH]
            total += self.loss(batch).item() * sum(len(target) for _, target in batch)
        return {"held-out loss": total / sum(len(target) for _, target in pairs)}

    def export(self, folder: Path, *, knows_task: bool) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
        templates = {self.task: self.template} if knows_task else {}
        Prompts(templates, self.max_input_tokens).save(folder)
