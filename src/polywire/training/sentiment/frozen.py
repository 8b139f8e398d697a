"""Classifiers whose encoder stays as it is, and so reads each text only once, on the engine."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from polywire.inference.engine import Engine
from polywire.progress import progress
from polywire.records import Indices
from polywire.sources.labelled import LabelledTexts
from polywire.text.posts import with_placeholders
from polywire.training.pretrained import load_classifier
from polywire.training.recipe import device_of
from polywire.training.sentiment.learner import Learner

_DROPOUT = 0.2


def head_learners(
    base: str, data: LabelledTexts, max_tokens: int, precision: str
) -> Callable[[], Learner]:
    """Encode the texts, and return a maker of untrained heads over their first tokens' states.

    The head is the one that transformers gives both BERT and XLM-R: dense, tanh, dense.
    """
    engine = Engine(base, precision=precision)
    limit = min(max_tokens, engine.manifest["max_tokens"])
    encodings = engine.tokenise([with_placeholders(text) for text in data.texts], limit)
    with progress("Encoding", len(encodings)) as advance:
        found = engine.run(encodings, lambda states: states[:, 0], first_only=True, advance=advance)
    # A language model's first token hardly varies between texts until it is standardised.
    states = torch.from_numpy(found)
    seen = states[data.rows("train")]
    mean, deviation = seen.mean(dim=0), seen.std(dim=0, correction=0) + 1e-6
    states = (states - mean) / deviation

    def make() -> Learner:
        width = states.shape[1]
        dense, output = nn.Linear(width, width), nn.Linear(width, len(data.labels))
        head = nn.Sequential(nn.Dropout(_DROPOUT), dense, nn.Tanh(), output)

        def logits(rows: Indices) -> torch.Tensor:
            return torch.as_tensor(head(states[rows].to(device_of(head))))

        def export(folder: Path) -> None:
            model, tokenizer = load_classifier(base, data.labels)
            if isinstance(model.classifier, nn.Linear):
                first, second = model.base_model.pooler.dense, model.classifier
            else:
                first, second = model.classifier.dense, model.classifier.out_proj
            head.cpu()
            weight = dense.weight / deviation
            first.load_state_dict({"weight": weight, "bias": dense.bias - weight @ mean})
            second.load_state_dict(output.state_dict())
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)

        return Learner(
            data=data,
            model=head,
            logits=logits,
            lengths=np.zeros(len(states), dtype=np.intp),
            export=export,
            identity={"base": base, "mode": "head", "max tokens": max_tokens},
        )

    return make
