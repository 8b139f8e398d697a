from hypothesis import given
from hypothesis import strategies as st

from polywire.inference.batches import plan_batches


@given(st.lists(st.integers(2, 512), max_size=80), st.integers(1, 8), st.booleans())
def test_every_text_is_in_one_run_of_its_length(lengths, workers, fast):
    batches = list(plan_batches(lengths, "cpu", workers, fast=fast))
    placed = [(row, run.length) for batch in batches for run in batch for row in run.rows]
    assert sorted(placed) == list(enumerate(lengths))
    assert all(sum(run.length * len(run.rows) for run in batch) <= 768 for batch in batches)
    assert not fast or all(len(batch) == 1 for batch in batches)


def test_short_texts_of_different_lengths_share_a_batch_for_each_worker():
    assert len(list(plan_batches(range(10, 26), "cpu", 2, fast=False))) in (2, 3)
