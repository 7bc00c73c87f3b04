"""The swarm studies: their statistics, and their verdicts on results whose truth is known."""

import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import hpcswarm
from hpcswarm.pso import cec2013
from hpcswarm.pso.stability import critical_alpha
from hpcswarm.studies.pso import _swarms
from hpcswarm.studies.pso._swarms import best_cells, combined, even_swarms


def cells(function, omega, alpha, iterations=200):
    function, omega, alpha = np.broadcast_arrays(function, omega, alpha)
    ones = np.ones(len(function), int)
    sizes = {"dim": 10 * ones, "iterations": iterations * ones, "seed": np.arange(len(ones))}
    return even_swarms(number=function, omega=omega, alpha=alpha, **sizes)


def test_a_swarm_that_flies_off_finds_no_false_optimum_of_f9():
    # The organisers' code gives about 20 out there, and never less than 10 in thousands of points.
    runs = cells([9] * 8, -1.25, 3.0)
    assert runs["diverged"].all()
    assert runs["cost"].min() > 5


def test_a_batch_may_mix_functions():
    mixed = cells([1, 11, 1, 11], 0.7, 3.0)
    for number, rows in ((1, [0, 2]), (11, [1, 3])):
        assert np.array_equal(mixed["cost"][rows], cells([number] * 4, 0.7, 3.0)["cost"][rows])
    assert (mixed["cost"][:, 1] < mixed["cost"][:, 0]).all()


@pytest.mark.slow
def test_the_valley_of_f7_matches_the_prototype():
    alphas, published = [2, 3.5, 4.25, 4.5, 5], [(100, 8), (61, 7), (52, 9), (111, 12), (367, 32)]
    costs = cells(7, 0.55, np.repeat(alphas, 64), 2000)["cost"][:, -1].reshape(5, 64)
    for runs, (mean, error) in zip(costs, published, strict=True):
        assert abs(runs.mean() - mean) < 3.5 * math.hypot(error, runs.std() / 8)


def test_costs_are_scaled_between_the_best_cell_and_a_random_point():
    points = np.random.default_rng(0).uniform(-100, 100, (20_000, 10))
    means = np.ones((28, 2))
    means[0, 1] = cec2013(1, 10)(points).mean() + 1400
    assert 28 * combined(means) == pytest.approx([0, 1], abs=0.02)


def test_the_best_cells_are_a_twentieth_in_order():
    rows, columns = best_cells(-np.arange(60).reshape(6, 10))
    assert (rows.tolist(), columns.tolist()) == ([5, 5, 5], [9, 8, 7])


def planted(function, seeds, *, record, omega, alpha1, alpha2, **_):
    """Swarms that do best at α = 3.5 on a small budget, and ever lower: not as the thesis says."""
    best = np.array([3.5, 3, 2.5, 2][: len(record)]) * (0.5 + function.dim / 20)
    miss = (
        abs((alpha1 + alpha2)[:, None] - best)
        + 100 * np.maximum(abs(omega - 0.55) - 0.3, 0)[:, None]
    )
    return SimpleNamespace(history={"best": 0.01 + miss / 1000}, mean_gap=1 + 0 * omega, diverged=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ("slice", {0: 2, 2: -1, 3: 2}),
        ("performance", {2: 1, 7: 0, 10: 1}),
        ("gaps", {0: 1, 2: 0}),
        ("dimension", {}),
    ],
)
def test_a_planted_result_is_measured_and_differs(monkeypatch, study, expected):
    monkeypatch.setattr(_swarms, "trials", planted)
    findings = hpcswarm.reproduce(f"pso-{study}", repeats=2, out="out", threads=1).findings
    assert {row: findings[row].measured for row in expected} == expected
    assert "differs" in [finding.verdict for finding in findings]
    assert Path(f"out/{study}.png").exists()
    assert hpcswarm.load(next(Path("out").glob("swarms*.h5"))).grid.repeats == 2


@pytest.mark.slow
def test_a_planted_valley_has_its_slope(monkeypatch):
    def tilted(function, seeds, *, record, omega, alpha1, alpha2, **_):
        edges = np.array([critical_alpha(value) for value in omega])
        miss = abs(np.where(omega < 0, 0, alpha1) + alpha2 - np.where(omega < 0, 0.45, 0.8) * edges)
        return SimpleNamespace(history={"best": miss[:, None] / 100}, mean_gap=0, diverged=0)

    monkeypatch.setattr(_swarms, "trials", tilted)
    level, straight, _ = hpcswarm.reproduce("pso-pulls", threads=1).findings
    assert (level.measured, straight.measured) == pytest.approx((0, -1), abs=1e-9)
