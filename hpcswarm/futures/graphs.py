"""Graphs, from matrices, lists of edges and grids of cells."""

import functools
import numbers
import re
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Flags, Floats, Integers

Node: TypeAlias = int | str | tuple[int, int]
"""A cell (x, y), a name, or an index where the nodes have no names."""

MOST_EDGES = 2**31 - 1
MOST_CELLS = 10**8


class Graph:
    """States, and the steps between them.

    Args:
        matrix: Square, sparse or dense. A positive [i, j] is an edge from i to j, and a random
            walk takes each edge in proportion to it.
        cells: (nodes, 2), each node's x and y on a grid.
        names: Each node's name.
        start: The index of the node at which a walk begins by default.
    """

    def __init__(
        self,
        matrix: Any,
        *,
        cells: ArrayLike | None = None,
        names: ArrayLike | None = None,
        start: int | None = None,
    ) -> None:
        self.matrix = checked_matrix(matrix, "a graph's matrix")
        if self.matrix.shape != (len(self), len(self)):
            raise InputError(
                f"a graph's matrix of shape {self.matrix.shape}: must be square; "
                "Graph.from_edges takes a list of edges"
            )
        self.cells = None if cells is None else np.ascontiguousarray(cells, np.int64)
        self.names = None if names is None else np.asarray(names, str)
        self.start = start
        if self.cells is not None and self.cells.shape != (len(self), 2):
            raise InputError(f"cells of shape {self.cells.shape}: must be ({len(self)}, 2)")
        if self.names is not None and self.names.shape != (len(self),):
            raise InputError(f"names of shape {self.names.shape}: must be ({len(self)},)")

    @classmethod
    def from_edges(
        cls, edges: ArrayLike, weights: ArrayLike | None = None, *, directed: bool = False
    ) -> Self:
        """From pairs of names or numbers. An edge that is listed again counts once."""
        pairs = np.asarray(edges)
        if pairs.shape[1:] != (2,) or not len(pairs):
            raise InputError(f"edges of shape {pairs.shape}: must be pairs of nodes")
        given = np.ones(len(pairs)) if weights is None else np.asarray(weights, np.float64)
        if given.shape != (len(pairs),) or not np.isfinite(given).all():
            raise InputError(f"weights: give a finite number for each of the {len(pairs)} edges")
        names, ends = numbered(pairs)
        if not directed:
            ends, given = np.concatenate([ends, ends[:, ::-1]]), np.tile(given, 2)
        _, first, which = np.unique(ends @ [len(names), 1], return_index=True, return_inverse=True)
        for a, b in names[ends[given != given[first][which]][:1]]:
            remedy = "keep one" if directed else "keep one, or say that the graph is directed"
            raise InputError(f"the edge from {a} to {b} has two weights: {remedy}")
        return cls(_matrix(ends[first], len(names), given[first]), names=names)

    @classmethod
    def from_cells(cls, free: ArrayLike, start: tuple[int, int] | None = None) -> Self:
        """The cells at which `free[y, x]` holds, each joined to its four neighbours."""
        flags = np.asarray(free, np.bool_)
        if flags.ndim != 2 or not flags.any():
            raise InputError("a map needs rows and columns, and at least one free cell")
        graph = cls(_grid_matrix(flags, periodic=False), cells=np.argwhere(flags)[:, ::-1])
        graph.start = None if start is None else graph.index(start)
        return graph

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def index(self, node: Node) -> int:
        """A node's place in the arrays. A cell may be given as text, such as "24,29"."""
        if self.cells is not None and not isinstance(node, numbers.Integral):
            place = [float(word) for word in re.findall(r"-?\d+(?:\.\d+)?", _text(node))]
            if len(place) == 2 and (found := (self.cells == place).all(axis=1)).any():
                return int(found.argmax())
            raise InputError(f"{node} is not a free cell: give x,y, from 0,0 at the bottom left")
        return _index_among(self.names, len(self), node)

    def label(self, index: int) -> Node:
        """The inverse of `index`."""
        if self.cells is not None:
            return int(self.cells[index, 0]), int(self.cells[index, 1])
        return int(index) if self.names is None else str(self.names[index])

    @property
    def is_even(self) -> bool:
        """Whether all edges have one weight."""
        return bool((self.matrix.data == self.matrix.data[:1]).all())

    @functools.cached_property
    def chain(self) -> sparse.csr_array:
        """The transition matrix of a random walk, which stays where it meets a dead end."""
        stuck = np.diff(self.matrix.indptr) == 0
        return normalised(self.matrix + sparse.diags_array(1.0 * stuck, format="csr"))

    def tobytes(self) -> bytes:
        """What a sweep's file knows this graph by."""
        parts = self.matrix.indptr, self.matrix.indices, self.matrix.data, self.cells
        return b"".join(part.tobytes() for part in parts if part is not None)


def as_graph(graph: Any) -> Graph:
    """A graph, or the graph of a matrix."""
    return graph if isinstance(graph, Graph) else Graph(graph)


def lattice(width: int, height: int | None = None, *, periodic: bool = False) -> Graph:
    """A square lattice, whose node x + width·y is the cell (x, y)."""
    shape = (width if height is None else height, width)
    if min(shape) < 1 + 2 * periodic or shape[0] * width > MOST_CELLS:
        raise InputError(
            f"a lattice of {width} by {shape[0]}: each side must be at least {1 + 2 * periodic}, "
            f"and the cells at most {MOST_CELLS:,}"
        )
    free = np.ones(shape, np.bool_)
    return Graph(_grid_matrix(free, periodic), cells=np.argwhere(free)[:, ::-1])


def well() -> Graph:
    """The 40 × 40 lattice with a C-shaped wall of §3.1, and a start at the back of the well."""
    whole = lattice(40)
    back = [(23 + 40 * y, 24 + 40 * y) for y in range(24, 35)]
    sides = [(x + 40 * y, x + 40 * (y + 1)) for x in range(24, 34) for y in (23, 34)]
    wall = _matrix(np.array(back + sides), len(whole), np.ones(len(back + sides)))
    return Graph(whole.matrix - wall - wall.T, cells=whole.cells, start=whole.index((24, 29)))


def checked_matrix(given: Any, what: str) -> sparse.csr_array:
    """A table of weights with sorted rows, and without zeros. `given` is left as it is."""
    try:
        table: Any = given if sparse.issparse(given) else np.asarray(given, float)
        matrix = sparse.csr_array(table)
        matrix.check_format()
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a table of numbers, dense or scipy.sparse") from None
    if matrix.ndim != 2 or not all(matrix.shape) or max(matrix.nnz, *matrix.shape) > MOST_EDGES:
        raise InputError(f"{what} needs rows and columns, and at most {MOST_EDGES:,} entries")
    least, most = matrix.data.min(initial=1), matrix.data.max(initial=1)
    if matrix.dtype.kind == "c" or not 0 <= float(least) <= float(most) <= 1e290:
        raise InputError(f"{what} has {most if least >= 0 else least}: must be finite and >= 0")
    matrix = matrix.astype(np.float64, copy=False)
    if not (least and matrix.has_canonical_format):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return cast(sparse.csr_array, matrix)


def normalised(matrix: sparse.csr_array) -> sparse.csr_array:
    """With each row that has entries scaled to sum to 1."""
    totals = np.repeat(matrix @ np.ones(matrix.shape[1]), np.diff(matrix.indptr))
    return sparse.csr_array((matrix.data / totals, matrix.indices, matrix.indptr), matrix.shape)


def arrays_of(matrix: sparse.csr_array) -> tuple[Array, Array]:
    """Where each row starts, and each entry's column. Kernels index faster without a sign."""
    starts, targets = (np.asarray(part, np.int32) for part in (matrix.indptr, matrix.indices))
    return starts.view(np.uint32), targets.view(np.uint32)


def numbered(labels: Array) -> tuple[Array, Integers]:
    """The distinct labels as text, in numerical or else alphabetical order, and their places."""
    flat = labels.ravel()
    if flat.dtype.kind == "U" and np.strings.isdecimal(flat).all() and flat.itemsize <= 4 * 18:
        flat = flat.astype(np.int64)
    if flat.dtype.kind == "f" and (abs(flat) < 2**53).all() and (flat == flat.round()).all():
        flat = flat.astype(np.int64)
    names, places = np.unique(
        flat.astype(str) if flat.dtype == object else flat, return_inverse=True
    )
    return names.astype(str), places.reshape(labels.shape)


def _index_among(names: Array | None, count: int, wanted: object) -> int:
    """The place of a name or, where there are no names, a checked index."""
    text = str(wanted).strip()
    number = str(int(text)) if text.isdecimal() else None
    if names is None and number and int(number) < count:
        return int(number)
    for spelling in filter(None, (text, number)) if names is not None else ():
        for found in np.flatnonzero(names == spelling):
            return int(found)
    known = f"0 to {count - 1}" if names is None else ", ".join(names[:5]) + ", ..." * (count > 5)
    raise InputError(f"there is no node {text!r}: choose from {known}")


def _text(node: str | Iterable[int] | int) -> str:
    return str(node) if isinstance(node, str | int) else " ".join(map(str, node))


def _matrix(ends: Integers, count: int, weights: Floats | Sequence[float]) -> sparse.csr_array:
    return sparse.csr_array((weights, tuple(ends.T.astype(np.int32))), shape=(count, count))


def _grid_matrix(free: Flags, periodic: bool) -> sparse.csr_array:
    nodes = np.where(free, free.cumsum(dtype=np.int32).reshape(free.shape) - 1, -1)
    rim = np.pad(nodes, 1, "wrap") if periodic else np.pad(nodes, 1, constant_values=-1)
    sides = rim[:-2, 1:-1], rim[1:-1, :-2], rim[1:-1, 2:], rim[2:, 1:-1]
    around = np.stack([side[free] for side in sides], axis=1)
    joined = around >= 0
    starts = np.r_[0, joined.cumsum(dtype=np.int32)[3::4]].astype(np.int32)
    return sparse.csr_array((np.ones(starts[-1]), around[joined], starts), (len(around),) * 2)
