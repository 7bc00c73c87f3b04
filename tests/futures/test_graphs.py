import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, special
from scipy.sparse import csgraph

from hpcswarm import InputError, futures
from hpcswarm.futures import Graph, climb, landscape, lattice, path_counts

WELL = futures.well()


def heights(graph, measure, horizon, **options):
    return landscape(graph, measure, horizon, threads=1, **options).heights


def end_of_walk(measure, horizon):
    return WELL.label(climb(WELL, heights(WELL, measure, horizon))[-1])


@st.composite
def matrices(draw):
    """Directed, with loops, dead ends and perhaps weights."""
    random, size = np.random.default_rng(draw(st.integers(0, 999))), draw(st.integers(1, 40))
    edges = random.random((size, size)) < draw(st.sampled_from([0.03, 0.1, 0.5]))
    return edges * (random.random((size, size)) if draw(st.booleans()) else 1.0)


@given(matrices(), st.integers(0, 9))
@settings(max_examples=60)
def test_measures_match_powers_of_the_matrix(matrix, horizon):
    powers = np.linalg.matrix_power((matrix > 0).astype(np.int64), horizon)
    chain = matrix + np.diag(matrix.sum(axis=1) == 0)
    chain /= chain.sum(axis=1, keepdims=True)
    *earlier, ends = (np.linalg.matrix_power(chain, n) for n in range(horizon + 1))
    steps = csgraph.shortest_path(matrix > 0, directed=False)
    steps[np.isinf(steps)] = 0
    one_step = special.entr(chain).sum(axis=1)

    assert path_counts(matrix, horizon).tolist() == powers.sum(axis=1).tolist()
    assert np.exp(heights(matrix, "paths", horizon)) == pytest.approx(powers.sum(axis=1), rel=1e-13)
    for measure, expected in {
        "end-states": (powers > 0).sum(axis=1),
        "path-entropy": sum((power @ one_step for power in earlier), np.zeros(len(matrix))),
        "end-entropy": special.entr(ends).sum(axis=1),
        "difference": ((ends @ steps) * ends).sum(axis=1) / max(steps.max(), 1),
    }.items():
        assert heights(matrix, measure, horizon) == pytest.approx(expected, abs=1e-12), measure


def test_path_entropy_is_the_entropy_of_the_paths():
    chain = np.random.default_rng(1).dirichlet(np.ones(3), 3)
    paths = [(0, *rest) for rest in itertools.product(range(3), repeat=4)]
    chances = [chain[path[:-1], path[1:]].prod() for path in paths]
    assert heights(chain, "path-entropy", 4)[0] == pytest.approx(special.entr(chances).sum())


@pytest.mark.parametrize(
    "graph",
    [
        lattice(53, 7),
        lattice(53, 7, periodic=True),
        Graph.from_edges((3000 * np.random.default_rng(0).random((9000, 2)) ** 4).astype(int)),
    ],
)
def test_lattices_and_hubs_sum_like_any_other_nodes(graph):
    counts = np.ones(len(graph))
    for _ in range(5):
        counts = graph.matrix @ counts
    assert path_counts(graph, 5).tolist() == counts.tolist()


@pytest.mark.parametrize(
    ("measure", "horizon", "value"),
    [
        ("paths", 10, math.log(346422)),
        ("end-states", 10, 48),
        ("end-states", 20, 118),
        ("end-states", 40, 445),
        ("path-entropy", 50, 64.7101485455),
        ("end-entropy", 20, 3.6063517369),
        ("difference", 20, 0.0746815471),
    ],
)
def test_values_at_the_back_of_the_well(measure, horizon, value):
    assert heights(WELL, measure, horizon)[WELL.start] == pytest.approx(value, abs=1e-10)


def test_exact_counts_outgrow_any_word():
    assert WELL.matrix.nnz == 2 * 3089
    assert path_counts(WELL, 50)[WELL.start] == 108176447629746203000623503906
    assert path_counts(np.ones((7, 7)), 1000).tolist() == [7**1000] * 7


def test_counts_that_drift_apart_neither_overflow_nor_vanish():
    parts = [np.ones((60, 60)), lattice(20, 3).matrix, np.eye(2), np.eye(3, k=1)]
    matrix = sparse.block_diag(parts, format="lil")
    matrix[60, 120] = matrix[120, 121] = 1
    exact = [math.log(count) if count else -math.inf for count in path_counts(matrix, 1500)]
    assert heights(matrix, "paths", 1500) == pytest.approx(exact, rel=1e-13)


@pytest.mark.parametrize(
    ("measure", "horizons", "escapes"),
    [
        ("paths", range(1, 601), range(154, 601)),
        ("end-states", range(1, 81), range(16, 43)),
        ("path-entropy", range(1, 601), range(150, 601)),
        ("end-entropy", [50, 100, 200], [100, 200]),
    ],
)
def test_the_horizons_that_escape_the_well(measure, horizons, escapes):
    assert [n for n in horizons if end_of_walk(measure, n)[0] < 24] == list(escapes)


def test_where_walks_out_of_the_well_end():
    assert WELL.label(climb(WELL, path_counts(WELL, 154))[-1]) == (16, 15)
    assert end_of_walk("paths", 154) == (16, 15)
    assert end_of_walk("difference", 100)[0] >= 24
    assert end_of_walk("difference", 200) == (23, 23)
    assert np.ptp(heights(WELL, "end-states", 76)) > 0
    assert set(heights(WELL, "end-states", 77)) == {800}


def test_a_walk_climbs_strictly_and_breaks_ties_by_index():
    square = lattice(2)
    assert climb(square, [0, 1, 1 + 1e-15, 1], (0, 0)).tolist() == [0, 1]
    assert climb(square, [0, 1, 1 + 1e-9, 2], 0).tolist() == [0, 2, 3]
    assert climb(square, np.array([0, 10**30, 10**30 + 1, 0], object), "0,0").tolist() == [0, 2]
    assert climb(np.eye(2, k=1), [-math.inf, -math.inf], 0).tolist() == [0]
    assert climb(np.eye(2, k=1), [1, 0], 1).tolist() == [1]


@pytest.mark.parametrize("samples", [5, 100])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_sampled_difference_is_unbiased_and_knows_its_error(samples, weighted):
    plain = lattice(40)
    weights = np.random.default_rng(0).random(plain.matrix.shape) if weighted else 1
    graph = Graph(plain.matrix * weights, cells=plain.cells)
    found = landscape(graph, "difference", 6, samples=samples, seed=1, threads=1)
    misses = found.heights - heights(graph, "difference", 6)
    assert abs(misses.mean()) < 4 * misses.std() / 40
    assert np.sqrt((found.errors**2).mean()) == pytest.approx(misses.std(), rel=0.1)


def test_a_table_of_distances_is_taken_as_it_is():
    table = np.linalg.norm(WELL.cells[:, None] - WELL.cells, axis=2)
    scaled = heights(WELL, "difference", 5, distance=table) / math.sqrt(3200)
    assert scaled == pytest.approx(heights(WELL, "difference", 5), rel=1e-12)


@pytest.mark.parametrize("measure", ["end-states", "end-entropy", "difference"])
def test_no_height_depends_on_the_other_nodes(measure):
    alone = lattice(9)
    joined = sparse.block_diag([lattice(5, 1).matrix, alone.matrix])
    together = Graph(joined, cells=np.r_[alone.cells[:5], alone.cells])
    assert heights(together, measure, 7)[5:].tobytes() == heights(alone, measure, 7).tobytes()


def test_edges_have_names_and_count_once():
    graph = Graph.from_edges([(10, 9), (9, 10), (9, 200)])
    assert graph.names.tolist() == ["9", "10", "200"]
    assert graph.matrix.toarray().tolist() == [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    assert graph.index(200) == graph.index("200") == 2
    assert Graph.from_edges([("b", "a")], directed=True).matrix.toarray()[1, 0] == 1


def test_a_matrix_is_left_as_it_was():
    matrix = sparse.csr_array(([1.0, 0, 2], [1, 0, 0], [0, 2, 3]))
    assert Graph(matrix).matrix.nnz == 2
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([1, 0, 0], [1, 0, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Graph(np.ones((3, 2))), "must be square"),
        (lambda: Graph([[0, -1], [1, 0]]), "has -1"),
        (lambda: Graph([[0, math.nan], [1, 0]]), "has nan"),
        (lambda: Graph("edges.csv"), "table of numbers"),
        (lambda: Graph.from_edges([(0, 1), (1, 0)], [1, 2]), "two weights"),
        (lambda: landscape(WELL, "path"), "measure = path"),
        (lambda: landscape(WELL, "paths", samples=9), "only to the measure difference"),
        (lambda: landscape(np.eye(2), "difference", distance="euclidean"), "use path"),
        (lambda: landscape(np.eye(2), "difference", distance=np.eye(2)), "zeros on its diagonal"),
        (lambda: landscape(lattice(800), "difference", distance="path"), "of memory"),
        (lambda: climb(WELL, np.zeros(1600), (40, 0)), "not a free cell"),
        (lambda: climb(np.eye(2), [0, 0]), "no start"),
        (lambda: climb(np.eye(2), [0, 0], 2), "no node '2'"),
        (lambda: lattice(10**5), "at most"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
