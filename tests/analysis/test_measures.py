import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from hpcswarm.analysis import measures, sectors
from hpcswarm.analysis.averages import average, mean_and_error, share_of
from hpcswarm.analysis.groups import main_swarm
from hpcswarm.analysis.periodic import shortest
from hpcswarm.numerics.arcs import covered_arcs
from hpcswarm.numerics.arrays import as_complex


def test_the_main_swarm_is_the_longest_chain_of_links():
    positions = np.array([[500, 0], [0, 0], [20, 0], [505, 0], [20, 20], [40.1, 20]], float)
    assert main_swarm(positions, 20).tolist() == [1, 2, 4]


def test_order_and_density_worked_out_on_paper():
    assert measures.order(np.array([[1.0, 0], [0, 1]])) == pytest.approx(0.5**0.5)
    square = np.array([[0, 0], [4, 0], [4, 4], [0, 4], [1, 1]]) + 1e9
    assert measures.density(square) == pytest.approx(5 / 16)
    assert np.isnan(measures.density(np.array([[0.0, 0], [1, 1], [2, 2]])))


@pytest.mark.parametrize("tangent", [False, True])
@pytest.mark.parametrize("agents", [1, 2, 16, 45])
def test_opacity_matches_casting_rays(agents, tangent):
    positions = np.random.default_rng(agents).uniform(0, 60, (agents, 2)) + 1e7
    positions[-1] = positions[agents // 3] + (agents < 10) * 3
    rays, points, fractions = np.linspace(0, 2 * np.pi, 20_000), positions @ [1, 1j] / 1.5, []
    for k, eye in enumerate(points):
        offsets = np.delete(points, k)[:, None] - eye
        with np.errstate(divide="ignore", invalid="ignore"):
            atan = np.where(offsets == 0, 0, np.arctan(1 / abs(offsets)))
            half = np.where(abs(offsets) <= 1, 4, np.arcsin(1 / abs(offsets))) if tangent else atan
        fractions.append((abs(np.angle(offsets * np.exp(-1j * rays))) < half).any(axis=0).mean())
    found = measures.opacity(positions, 1.5, tangent=tangent)
    assert found == pytest.approx(np.mean(fractions), abs=1e-4)


@given(st.integers(1, 200), st.floats(-1, 6), st.booleans(), st.booleans(), st.booleans())
def test_sectors_give_the_exact_union_of_arcs(agents, power, tangent, periodic, on_a_lattice):
    centres = np.random.default_rng(agents).random((agents, 2)) ** 3 * 10**power
    centres, box = centres.round() if on_a_lattice else centres, (10**power + 1,) * 2 * periodic
    views = (
        np.delete(as_complex(shortest(centres - centres[eye], box)), eye) for eye in range(agents)
    )
    expected = [np.diff(covered_arcs(offsets, 0.0, tangent)).sum() for offsets in views]
    found = sectors.covered_fractions(centres, tangent, np.arange(agents), box)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("memory", "length"), [(0, 500), (0.9, 500), (0.99, 20_000)])
def test_errors_match_the_theory_of_an_autoregressive_series(memory, length):
    noise = np.random.default_rng(1).normal(size=(200, length + 1000))
    series = signal.lfilter([1], [1, -memory], noise)
    errors = np.array([average(row, 1000).error for row in series])
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(1 / (1 - memory) / length**0.5, rel=0.12)


def test_the_mean_skips_settling_and_gaps():
    series = np.random.default_rng(1).normal(5, 1, 700_001)
    series[::7], series[1000:90_000] = np.nan, np.nan
    assert average(series, 333).mean == pytest.approx(np.nanmean(series[333:]), rel=1e-12)
    assert np.isnan(average(series[:7]).error)


def test_averages_of_independent_values_worked_out_on_paper():
    assert mean_and_error([1, 3, 5, 7]) == pytest.approx((4, (5 / 3) ** 0.5))
    assert np.isnan([mean_and_error([1]).error, *mean_and_error([])]).all()
    assert share_of(0, 8) == pytest.approx((0, 0.3 / 8**0.5))
