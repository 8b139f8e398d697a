import numpy as np
import polars as pl
import pytest

from polywire.stories.calibration import sample_rows


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    """Made-up reports: three to an `event`, and two events with like words to a `subject`."""
    english = " ".join(row["text"] for row in sample_rows() if row["text"].isascii())
    words = sorted({word for word in english.lower().split() if word.isalpha() and len(word) > 3})
    random, rows = np.random.default_rng(0), []
    for subject in range(40):
        common = random.choice(words, 6)
        for event in (2 * subject, 2 * subject + 1):
            own = [*common, *random.choice(words, 7)]
            for _ in range(3):
                title = " ".join(random.permutation([*own, *random.choice(words, 4)]))
                row = {"title": title, "lang": "en", "subject": subject, "event": event}
                rows.append({"id": f"n{len(rows)}", **row})
    path = tmp_path_factory.mktemp("desk") / "news.csv"
    pl.DataFrame(rows).write_csv(path)
    return path
