import numpy as np
import pytest

from polywire.sources.parallel import Bitext

WORDS = "the minister said city water fire police people new week bank river".split()  # noqa: SIM905


@pytest.fixture(scope="session")
def cipher():
    """English words, and a language that spells each of them otherwise."""
    random = np.random.default_rng(0)
    spelt = {word: "".join(random.choice(list("kuwazo"), 6)) for word in WORDS}
    texts = [random.choice(WORDS, 4, replace=False) for _ in range(200)]
    return Bitext(("en", "lg"), [(" ".join(t), " ".join(map(spelt.get, t))) for t in texts])
