import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import hpcswarm
from hpcswarm import InputError
from hpcswarm.cli.main import execute
from hpcswarm.particles.vicsek import Vicsek, motion, reference
from hpcswarm.particles.vicsek.order import fluctuations
from hpcswarm.particles.vicsek.topological import voronoi_directions

RULES = [("metric", 2), ("metric", 3), ("nearest", 2), ("nearest", 3), ("voronoi", 2)]


def in_pieces(work, count, *arguments):
    """As ranks may share a map: in pieces whose indices do not follow each other."""
    pieces = [np.arange(first, count, 2) for first in (0, 1)]
    rows = np.concatenate([work(piece, *arguments) for piece in pieces])
    return rows[np.argsort(np.concatenate(pieces))]


def run(steps, start=None, settle=None, **parameters):
    options = {"seed": 1, "every": 10**6, "threads": 1}
    return hpcswarm.run(Vicsek(**parameters), steps=steps, start=start, settle=settle, **options)


def order(steps, **parameters):
    return run(steps, **parameters).summary["order"].mean


@pytest.mark.parametrize(("neighbours", "dim"), RULES)
@settings(max_examples=25)
@given(
    agents=st.integers(4, 200),
    density=st.sampled_from([0.02, 0.5, 2, 40]),
    boundary=st.sampled_from(["periodic", "open"]),
    speed=st.sampled_from([0.03, 0.5, 70]),
    noise=st.sampled_from([{"noise": 0}, {"noise": 200}, {"vectorial_noise": 0.6}]),
    seed=st.integers(0, 2**63 - 1),
)
def test_a_step_matches_the_reference(neighbours, dim, seed, noise, **parameters):
    model = Vicsek(neighbours=neighbours, dim=dim, **noise, **parameters)
    state = model.step(model.first_state(seed, None), 1, seed, in_pieces)
    expected = reference.step(model, state, 2, seed)
    for name, array in model.step(state, 2, seed, in_pieces).items():
        assert_allclose(array, expected[name], atol=1e-9)


@pytest.mark.parametrize(("neighbours", "dim"), RULES)
def test_a_large_swarm_with_far_escapees_matches_the_reference(neighbours, dim):
    size = {"metric": {"radius": 9}, "nearest": {"k": 20}, "voronoi": {}}[neighbours]
    model = Vicsek(agents=1500, boundary="open", neighbours=neighbours, dim=dim, **size)
    state = model.first_state(1, None)
    state["position"][:40] = np.random.default_rng(1).normal(size=(40, dim)) * 1e4
    found = model.step(state, 1, 1, in_pieces)
    assert_allclose(found["velocity"], reference.step(model, state, 1, 1)["velocity"], atol=1e-9)


@pytest.mark.parametrize("size", [{"neighbours": "voronoi"}, {"neighbours": "nearest", "k": 40}])
@pytest.mark.parametrize("boundary", ["periodic", "open"])
def test_clumps_and_a_cell_of_many_sides_match_the_reference(size, boundary):
    model, random = Vicsek(agents=600, box=40, boundary=boundary, **size), np.random.default_rng(1)
    state, angles = model.first_state(1, None), random.uniform(0, 2 * np.pi, 60)
    state["position"][:] = (random.normal(size=(600, 2)) ** 3) % 40
    state["position"][:60] = 20 + 3 * np.array([np.cos(angles), np.sin(angles)]).T
    state["position"][60] = 20.1
    found = model.step(state, 1, 1, in_pieces)
    assert_allclose(found["velocity"], reference.step(model, state, 1, 1)["velocity"], atol=1e-9)


@pytest.mark.parametrize("jitter", [1e-6, 1e-5, 1e-4])
def test_near_ties_of_voronoi_cells_match_the_reference(jitter):
    model = Vicsek(agents=400, box=20, neighbours="voronoi")
    lattice = np.indices((20, 20)).reshape(2, -1).T + 0.5
    state = model.first_state(1, None) | {
        "position": np.random.default_rng(1).normal(lattice, jitter)
    }
    found = model.step(state, 1, 1, in_pieces)
    assert_allclose(found["velocity"], reference.step(model, state, 1, 1)["velocity"], atol=1e-9)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_small_step_has_the_bits_of_a_shared_one(dim, monkeypatch):
    model = Vicsek(agents=300, dim=dim)
    state = model.first_state(1, None)
    whole = model.step(state, 1, 1, in_pieces)
    monkeypatch.setattr(motion, "_WORTH_SHARING", 0)
    for name, array in model.step(state, 1, 1, in_pieces).items():
        assert_array_equal(array, whole[name])


def test_a_step_worked_out_on_paper():
    # The first two are neighbours across a face, and the third is exactly a radius from the first.
    start = {"position": [[0.25, 5], [9.5, 5], [1.25, 5]], "heading": [np.pi / 2, 0, np.pi]}
    state, root = run(1, start, box=10, noise=0, speed=1).state, 0.5**0.5
    expected = [[0.25 + root, 5 + root], [root - 0.5, 5 + root], [0.25, 5]]
    assert_allclose(state["position"], expected)


def counts(positions, **parameters):
    """Each particle's number of Voronoi neighbours, from how far it alone turns the others."""
    found = []
    for own in range(len(positions)):
        start = {"position": positions, "heading": np.pi / 2 * (np.arange(len(positions)) == own)}
        x, y = run(1, start, neighbours="voronoi", noise=0, **parameters).state["velocity"][own]
        found.append(round(x / y))
    return found


def test_periodic_voronoi_cells_have_six_neighbours_on_average():
    assert np.mean(counts(np.random.default_rng(1).random((40, 2)), box=1)) == 6


def test_voronoi_cells_of_a_lattice_a_line_and_twins():
    lattice = 0.1 * np.indices((5, 5)).reshape(2, -1).T
    assert counts(lattice, box=0.5) == [4] * 25
    assert counts(lattice, boundary="open")[:7] == [2, 3, 3, 3, 2, 3, 4]
    assert counts(np.outer(range(5), [0.1, 0.3]), boundary="open") == [1, 2, 2, 2, 1]
    assert counts([[0, 0], [1, 0], [1, 0]], boundary="open") == [1, 1, 1]
    alone = voronoi_directions(np.zeros((30, 2)), np.tile([0.0, 1], (30, 1)), 0, 1, 1, 1)
    assert_allclose(alone, np.tile([0, 1], (30, 1)), atol=1e-15)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("direction", [[0, 1, 0], [-0.6, 0, -0.8]])
def test_angular_noise_is_uniform_about_the_mean_direction(dim, direction):
    mean = np.array(direction[:dim]) / np.linalg.norm(direction[:dim])
    position = np.random.default_rng(1).random((4000, dim)) * 40
    start = {"position": position, "velocity": np.tile(mean, (4000, 1))}
    new = run(1, start, box=40, noise=100, speed=1).state["velocity"]
    half, cosines = math.radians(50), new @ mean
    shares = np.arccos(cosines) / half if dim == 2 else (1 - cosines) / (1 - math.cos(half))
    assert stats.kstest(shares, "uniform").pvalue > 0.001
    assert_allclose(new.mean(axis=0), cosines.mean() * mean, atol=0.03)


@pytest.mark.parametrize("noise", [{"noise": 0}, {"vectorial_noise": 0}])
def test_directions_that_cancel_give_a_random_one(noise):
    start = {"position": [[1, 1], [1, 1.5]], "velocity": [[1, 0], [-1, 0]]}
    velocity = run(1, start, box=5, **noise).state["velocity"]
    assert_allclose(np.linalg.norm(velocity, axis=1), 0.5)
    assert not np.allclose(*velocity)


@pytest.mark.parametrize(
    ("dim", "mean", "binder"), [(2, np.pi / 4, 1 / 3), (3, 8 / 3 / np.pi, 4 / 9)]
)
def test_full_noise_gives_the_statistics_of_a_random_walk(dim, mean, binder):
    summary = run(4000, settle=0, agents=400, noise=360, dim=dim).summary
    exact = {"order": math.sqrt(mean / 400), "susceptibility": 1 - mean, "binder": binder}
    for name, (value, error) in summary.items():
        assert abs(value - exact.pop(name)) < 3.5 * error < 0.2 * value
    assert not exact


def test_the_errors_of_the_fluctuations_match_their_scatter_between_runs():
    # Each value lasts for ten steps, as if correlated in time.
    series = np.random.default_rng(1).beta(2, 3, (200, 300)).repeat(10, axis=1)
    found = [fluctuations(orders, 0, 50) for orders in series]
    first = series[0]
    assert found[0]["susceptibility"].mean == pytest.approx(50 * first.var())
    assert found[0]["binder"].mean == pytest.approx(
        1 - np.mean(first**4) / 3 / np.mean(first**2) ** 2
    )
    for name in ("susceptibility", "binder"):
        values, errors = np.array([each[name] for each in found]).T
        assert errors.mean() == pytest.approx(values.std(), rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("eta", "expected"), [(1, 0.95), (2, 0.79), (3, 0.54), (4, 0.22), (5, 0.06)]
)
def test_the_original_setting_gives_the_known_orders(eta, expected):
    found = order(10_000, agents=400, box=10, speed=0.03, noise=math.degrees(eta))
    assert found == pytest.approx(expected, abs=0.03)


@pytest.mark.slow
def test_the_metric_rule_jumps_with_vectorial_noise():
    setting = {"box": 32, "density": 2, "headings": "aligned"}
    assert order(4000, vectorial_noise=0.6, **setting) > 0.7
    assert order(4000, vectorial_noise=0.63, **setting) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("density", [1, 0.25])
@pytest.mark.parametrize(("eta", "expected"), [(0.55, 0.85), (0.68, 0.08)])
def test_the_voronoi_rule_does_not_depend_on_the_density(density, eta, expected):
    setting = {"agents": 400, "neighbours": "voronoi", "headings": "aligned", "density": density}
    assert order(1500, vectorial_noise=eta, **setting) == pytest.approx(expected, abs=0.03)


def test_a_run_starts_where_another_ended_and_in_its_box():
    first = hpcswarm.run(Vicsek(agents=50, dim=3, box=7), steps=3, seed=1, out="a.h5")
    second = run(0, "a.h5")
    assert second.model.periodic_box() == (7, 7, 7)
    assert_array_equal(second.state["position"], first.state["position"])
    assert_allclose(second.state["velocity"], first.state["velocity"])
    assert_allclose(run(0, first.state, box=14).state["position"], 2 * first.state["position"])


def test_a_table_starts_a_run():
    Path("a.csv").write_text("x;y;heading (deg)\n-1;2;90\n3;4;180\n")
    state = run(0, "a.csv", box=10, speed=2).state
    assert_allclose(state["position"], [[9, 2], [3, 4]])
    assert_allclose(state["velocity"], [[0, 2], [-2, 0]], atol=1e-15)
    with pytest.raises(InputError, match="give box or density"):
        run(0, "a.csv")


@pytest.mark.parametrize(
    ("start", "parameters", "cause"),
    [
        (None, {"agents": 5, "box": 3, "density": 1}, "at most two"),
        (None, {"box": 0.1, "density": 1}, "give 0 agents"),
        (None, {"noise": 10, "vectorial_noise": 0.1}, "only one kind"),
        (None, {"k": 7}, "neighbours = nearest"),
        (None, {"neighbours": "voronoi", "radius": 2}, "neighbours = metric"),
        (None, {"neighbours": "voronoi", "dim": 3}, "dim = 2"),
        ({"position": [[0, 0]]}, {"box": 1, "dim": 3}, "has 2 dimensions"),
        ({"position": [[0, 0]]}, {"box": 1, "agents": 2}, "the start has 1"),
        ({"position": [[0, np.nan]]}, {"box": 1}, "coordinates"),
        ({"position": [[0, 0]], "velocity": [[0, 0]]}, {"box": 1}, "no direction"),
        ({"position": [[0, 0, 0]], "heading": [1]}, {"box": 1}, "along each axis"),
        ({"position": [[0, 0]], "box": [0]}, {"box": 1}, "box is 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(start, parameters, cause):
    with pytest.raises(InputError, match=cause):
        run(1, start, **parameters)


@pytest.mark.parametrize("neighbours", ["metric", "nearest", "voronoi"])
def test_a_lone_particle_is_in_order(neighbours):
    assert order(3, agents=1, neighbours=neighbours) == pytest.approx(1)


def test_the_command_and_a_sweep_give_the_fluctuations_with_errors(capsys):
    assert execute(["vicsek", "--box=5", "--density=2", "--steps=60", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    sweep = hpcswarm.sweep(Vicsek(agents=50), {"vectorial_noise": [0.1, 0.9]}, steps=200, seed=1)
    for name in ("order", "susceptibility", "binder"):
        assert printed[f"{name}_error"] > 0 and (sweep[f"{name}_error"] > 0).all()
    assert sweep["order"][0] > 0.9 > 0.4 > sweep["order"][1]
    assert hpcswarm.load("vicsek.h5").state["position"].shape == (50, 2)
