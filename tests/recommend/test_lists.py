import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from polywire.recommend.impressions import ranks
from polywire.recommend.lists import Lists, blocks

nested = st.lists(st.lists(st.integers(0, 99), max_size=9), min_size=1, max_size=12)


def plain(lists):
    return [lists[row].tolist() for row in range(len(lists))]


@given(nested, st.randoms())
def test_lists_behave_like_lists_of_lists(values, random):
    lists = Lists.of(values)
    rows = np.array(random.choices(range(len(values)), k=5))
    assert plain(lists.take(rows).last(3)) == [values[row][-3:] for row in rows]
    assert lists.flat[lists.entries(rows)].tolist() == [v for row in rows for v in values[row]]
    assert plain(lists.where(lists.flat > 50)) == [[v for v in row if v > 50] for row in values]
    matrix, real = lists.padded()
    assert [row[keep].tolist() for row, keep in zip(matrix, real, strict=True)] == values


@given(nested)
def test_blocks_hold_every_row_once(values):
    lists = Lists.of(values)
    assert sorted(np.concatenate(blocks(lists, lists, 10))) == list(range(len(values)))


@given(st.lists(st.lists(st.floats(width=32, allow_nan=False), max_size=6), min_size=1))
def test_ranks_fall_with_the_score_and_ties_keep_their_order(scores):
    lists = Lists.of([[0] * len(row) for row in scores])
    found = ranks(lists, np.array([score for row in scores for score in row], np.float32))
    orders = [sorted(range(len(row)), key=lambda n, row=row: -row[n]) for row in scores]
    assert found.tolist() == [order.index(n) + 1 for order in orders for n in range(len(order))]
