"""How a checkpoint expects its input: read from a folder that polywire trained, or inferred."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from polywire.errors import InputError, ModelError
from polywire.generation.tasks import DEFAULT_INPUT_TOKENS, Example, Task

FILE_NAME = "generator.json"
_FORMAT = 1

# Meta-XNLG's source and target language tags. They are plain text, so any language can have them.
TAGS = "<f{lang}> <2{lang}> "
# T5 and Flan-T5 were trained on instructions. mT5 was not, and is tuned on the bare text.
_UNTAGGED: dict[str, dict[Task, str]] = {
    "t5": {
        "summary": "summarize: {text}",
        "headline": "Write a headline for this article: {text}",
        "question": 'Write a question whose answer is "{answer}": {text}',
    },
    "mt5": {"summary": "{text}", "headline": "{text}", "question": "{answer} </s> {text}"},
}
_FIELD = re.compile(r"\{(\w*)\}")


@dataclass(frozen=True)
class Prompts:
    """A template for each task that a checkpoint can do."""

    templates: Mapping[Task, str]
    max_input_tokens: int = DEFAULT_INPUT_TOKENS

    @classmethod
    def of_checkpoint(cls, folder: Path, model_type: str, has_tags: bool) -> "Prompts":
        if (folder / FILE_NAME).exists():
            return cls.load(folder)
        tags = TAGS if has_tags else ""
        return cls({task: tags + template for task, template in _UNTAGGED[model_type].items()})

    @classmethod
    def load(cls, folder: Path) -> "Prompts":
        try:
            saved = json.loads((folder / FILE_NAME).read_bytes())
            if saved["format"] > _FORMAT:
                raise ModelError("a newer polywire wrote it: upgrade")
            templates = dict(saved["templates"])
            for template in templates.values():
                check_template(template)
            return cls(templates, int(saved["max_input_tokens"]))
        except (InputError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"its {FILE_NAME} is damaged ({error!r})") from error

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(json.dumps({"format": _FORMAT, **asdict(self)}, indent=1))

    def template(self, task: Task) -> str:
        if task not in self.templates:
            known = " and ".join(self.templates) or "denoising"
            raise ModelError(f"this model was trained for {known} only, not for a {task}")
        return self.templates[task]


def tagged_template(model_type: str, task: Task) -> str:
    """The template that Meta-XNLG trains a base of this type with."""
    return TAGS + _UNTAGGED[model_type][task]


def check_template(template: str) -> None:
    fields = _FIELD.findall(template)
    if fields.count("text") != 1 or not set(fields) <= {"text", "lang", "answer"}:
        raise InputError(
            f"a prompt holds {{text}} once, and may hold {{lang}} and {{answer}}; not {template!r}"
        )


def around_text(template: str, example: Example) -> tuple[str, str]:
    """What goes before and after the example's text."""
    values = {"lang": example.lang, "answer": example.answer}
    before, after = (_FIELD.sub(lambda m: values[m[1]], part) for part in template.split("{text}"))
    return before.strip(), after.strip()
