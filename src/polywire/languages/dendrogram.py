"""A dendrogram as lines of text, with branches to scale."""

from collections.abc import Sequence

from scipy.cluster import hierarchy

from polywire.languages.svcca import Matrix

# By the sides that a line leaves a cell from: up, down, left, right.
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_LINES = " │││─┘┐┤─└┌├─┴┬┼"


def draw(linkage: Matrix, labels: Sequence[str], width: int = 40) -> list[str]:
    """A line for each label. Two branches join the further right, the more distant they are."""
    order = hierarchy.leaves_list(linkage).tolist()
    scale = (width - 1) / (linkage[-1, 2] or 1)
    # A node's row and column: first the leaves', then each merge's.
    places = [(order.index(leaf), -1) for leaf in range(len(labels))]
    cells: list[dict[int, int]] = [{} for _ in labels]

    def mark(row: int, column: int, sides: int) -> None:
        cells[row][column] = cells[row].get(column, 0) | sides

    for first, second, distance, _ in linkage:
        top, bottom = sorted((places[int(first)], places[int(second)]))
        join = max(round(distance * scale), top[1] + 1, bottom[1] + 1)
        for row, start in (top, bottom):
            for column in range(start, join):
                mark(row, column, _RIGHT)
                mark(row, column + 1, _LEFT)
        for row in range(top[0], bottom[0]):
            mark(row, join, _DOWN)
            mark(row + 1, join, _UP)
        places.append(((top[0] + bottom[0]) // 2, join))
    margin = max(map(len, labels))
    return [
        f"{labels[leaf]:>{margin}} " + "".join(_LINES[row.get(c, 0)] for c in range(max(row) + 1))
        for leaf, row in zip(order, cells, strict=True)
    ]
