import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from hpcswarm import InputError, futures
from hpcswarm.futures import Transitions, capacity, empowerment, empowerments, lattice


def divergences(channel, inputs):
    return special.rel_entr(channel, inputs @ channel).sum(axis=1) / math.log(2)


@pytest.mark.parametrize(
    ("channel", "bits"),
    [
        ([[0.9, 0.1], [0.1, 0.9]], 0.5310044064),
        ([[0.75, 0.25, 0], [0, 0.25, 0.75]], 0.75),
        ([[1, 0], [0.5, 0.5]], 0.3219280949),
        ([[1, 0], [0.1, 0.9]], 0.7628482520),
        ([[0.33, 0.33, 0.33]], 0),
        (np.eye(40), math.log2(40)),
    ],
)
def test_known_capacities(channel, bits):
    assert capacity(channel).bits == pytest.approx(bits, abs=1e-9)


@given(st.integers(0, 999), st.integers(1, 60), st.integers(1, 40), st.sampled_from([0.02, 1, 1e3]))
@settings(max_examples=100)
def test_the_inputs_attain_the_capacity_and_none_could_do_better(seed, inputs, outputs, evenness):
    channel = np.random.default_rng(seed).dirichlet(np.full(outputs, evenness), inputs)
    found = capacity(channel)
    gains = divergences(channel, found.inputs)
    assert found.inputs @ gains == pytest.approx(found.bits, abs=1e-12)
    assert found.gap <= 1e-9
    assert gains.max() < found.bits + 1e-4


@pytest.mark.parametrize("steps", range(7))
def test_empowerment_on_an_open_grid(steps):
    for stay, states in ((False, (steps + 1) ** 2), (True, 2 * steps**2 + 2 * steps + 1)):
        world, bits = Transitions.from_graph(lattice(15), stay=stay), math.log2(states)
        assert empowerment(world, (7, 7), steps).bits == pytest.approx(bits, abs=1e-9)
        assert empowerments(world, steps, threads=1)[7 + 15 * 7] == pytest.approx(bits, abs=1e-9)


@pytest.mark.parametrize(("steps", "bits"), [(1, 1.6), (2, 2.4325263064), (3, 2.9722799440)])
def test_empowerment_with_moves_that_fail(steps, bits):
    world = Transitions.from_graph(lattice(7), failure=0.2)
    assert empowerment(world, (3, 3), steps).bits == pytest.approx(bits, abs=1e-9)
    assert empowerments(world, steps, threads=1)[24] == pytest.approx(bits, abs=1e-9)


@pytest.mark.parametrize("certain", [False, True])
@pytest.mark.parametrize("sensors", [None, ["a", "b", "a", "c", "b"]])
def test_empowerment_is_the_capacity_of_all_sequences(sensors, certain):
    table = np.random.default_rng(3).dirichlet(np.full(5, 0.2), (5, 3))
    table = np.eye(5)[table.argmax(axis=2)] if certain else table
    table[2, 1] = np.eye(5)[2]
    seen = np.eye(5) if sensors is None else np.eye(3)[[0, 1, 0, 2, 1]]

    def outcome(sequence):
        return np.linalg.multi_dot([table[:, int(action)] for action in sequence])[2] @ seen

    whole = capacity([outcome(sequence) for sequence in itertools.product(range(3), repeat=3)])
    withheld = table * ~np.outer(np.arange(5) == 2, np.arange(3) == 1)[..., None]
    found = empowerment(withheld, 2, 3, sensors=sensors)
    assert found.bits == pytest.approx(whole.bits, abs=2e-9)
    listed = np.array([outcome(sequence) for sequence in found.sequences])
    assert found.chances @ divergences(listed, found.chances) == pytest.approx(found.bits)


def test_an_action_weighs_the_entropies_of_its_outcomes():
    table = np.random.default_rng(4).dirichlet(np.ones(4), (4, 3))
    table[1, 2] = 0
    chain = table.sum(axis=1) / table.sum(axis=(1, 2))[:, None]
    one_step = special.entr(chain).sum(axis=1)
    of_ends = special.entr(chain @ chain).sum(axis=1)
    for measure, entropies in {
        "path-entropy": one_step + chain @ one_step,
        "end-entropy": of_ends,
    }.items():
        expected = np.where(table.any(axis=2), table @ entropies, np.nan)
        np.testing.assert_allclose(futures.action_entropies(table, measure, 2), expected)


def test_sure_moves_on_a_graph_have_the_entropy_of_their_targets():
    for graph in (futures.well(), futures.Graph(futures.well().matrix)):
        heights = futures.landscape(graph, "path-entropy", 9).heights
        table = futures.action_entropies(graph, "path-entropy", 9)
        assert table[~np.isnan(table)] == pytest.approx(heights[graph.matrix.indices])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: capacity([[0.5, 0.4], [0.1, 0.9]]), "row 1 of the channel sums to 0.9"),
        (lambda: capacity([[1, 0.5], [0, 0.5]]), "transpose"),
        (lambda: capacity([[1, 0], [0.5, 0.5]], max_iterations=3), "the gap is still"),
        (lambda: Transitions(np.ones((2, 3, 3))), "must be .states, actions, states"),
        (lambda: Transitions.from_rows(["a"], ["go"], ["b"], 0.5), "go in state a sum to 0.5"),
        (lambda: empowerment(lattice(3), (1, 1), sensors=[0]), "each of the 9 states"),
        (
            lambda: empowerment(np.random.default_rng(0).dirichlet(np.ones(99), (99, 99)), 0, 9),
            "the most that can be had is 2",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
