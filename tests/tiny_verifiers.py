"""A small verifier, written without torch so that tests start quickly."""

import numpy as np
from safetensors.numpy import load_file, save_file

from polywire.stories.verifier import LABELS, SHARED, TOKENS_KEY
from tests.tiny_classifiers import write_classifier


def write_verifier(folder, verdict=None):
    """It gives every pair the log-odds `verdict`, or with None ones that vary with the texts."""
    write_classifier(folder, LABELS, type_vocab_size=2 * SHARED, **{TOKENS_KEY: 48})
    tensors = load_file(folder / "model.safetensors")
    types = np.random.default_rng(0).normal(0, 0.5, (2 * SHARED, 64)).astype(np.float32)
    tensors["bert.embeddings.token_type_embeddings.weight"] = types
    if verdict is not None:
        tensors["classifier.weight"][:] = 0
        tensors["classifier.bias"][1] = verdict
    save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})
    return folder
