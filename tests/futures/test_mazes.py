import collections
import typing

import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csgraph

from hpcswarm import futures
from hpcswarm.futures.parameters import Measure


def test_all_spanning_trees_are_equally_likely():
    whole = futures.lattice(3).matrix.toarray()
    trees = round(np.linalg.det(csgraph.laplacian(whole)[1:, 1:]))
    drawn = (futures.wilson(3, seed=seed).matrix.indices.tobytes() for seed in range(15 * trees))
    counts = collections.Counter(drawn)
    assert len(counts) == trees == 192
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_a_maze_is_a_spanning_tree_of_the_lattice():
    tree = futures.wilson(31, seed=1).matrix
    assert tree.nnz == 2 * (31**2 - 1) == (tree * futures.lattice(31).matrix).sum()
    assert csgraph.connected_components(tree, connection="strong")[0] == 1


@pytest.mark.parametrize("measure", typing.get_args(Measure))
@pytest.mark.parametrize(
    ("reservoir", "size", "gate"),
    [
        ("open", 17, "corner"),
        ("open", 20, "centre"),
        ("periodic", 5, "corner"),
        ("complete", 30, "corner"),
    ],
)
def test_the_horizon_is_the_first_whose_walk_reaches_the_exit(measure, reservoir, size, gate):
    settings = {"side": 5, "reservoir": reservoir, "reservoir_size": size, "gate": gate}
    for seed in range(2 if measure == "difference" else 4 if "entropy" in measure else 8):
        graph = futures.maze(seed=seed, **settings)
        found = futures.solve_maze(seed=seed, measure=measure, max_horizon=50, **settings)
        landscapes = (futures.landscape(graph, measure, n, threads=1) for n in range(1, 51))
        solving = (each for each in landscapes if 24 in futures.climb(graph, each))
        first = next((each.outlook.horizon for each in solving), np.nan)
        np.testing.assert_equal(found.horizon, first)
        assert found.length == csgraph.shortest_path(graph.matrix, indices=0)[24]


def test_a_long_maze_before_a_complete_reservoir_needs_counts_beyond_floats():
    settings = {"side": 60, "reservoir": "complete", "reservoir_size": 100, "seed": 1}
    graph, horizon = futures.maze(**settings), int(futures.solve_maze(**settings).horizon)
    counts = [futures.path_counts(graph, n) for n in (horizon - 1, horizon)]
    assert [3599 in futures.climb(graph, each) for each in counts] == [False, True]
    assert max(counts[1]) > 2**1100


@pytest.mark.parametrize(
    ("settings", "horizon", "solved"),
    [
        ({"measure": "end-states"}, pytest.approx(51.6, abs=3), pytest.approx(0.99, abs=0.02)),
        ({}, pytest.approx(139.4, abs=7), 1),
        ({"reservoir": "periodic", "reservoir_size": 5}, pytest.approx(131.8, abs=7), 1),
        ({"reservoir": "complete", "reservoir_size": 100}, pytest.approx(65.6, abs=3), 1),
    ],
)
def test_mean_horizons(settings, horizon, solved):
    found = [futures.solve_maze(seed=seed, **settings) for seed in range(300)]
    assert np.nanmean(found, axis=0).tolist() == [horizon, pytest.approx(59.6, abs=3), solved]


def test_path_entropy_is_given_the_time_to_solve_every_maze():
    horizons = [futures.solve_maze(seed=seed, measure="path-entropy").horizon for seed in range(30)]
    assert np.max(horizons) > 2000
