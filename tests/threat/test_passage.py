"""Each result must lie within its own error of an independent value, or be refused."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, interpolate, optimize, special

from hpcswarm import InputError, threat
from hpcswarm.threat import ConstantDrift, Table, ToleranceError, first_passage

MOVING = {"diffusivity": lambda t: 1 + t, "boundary": lambda t: 0.3 * np.sin(np.pi * t)}
DANIELS = {
    "diffusivity": 0.5,
    "boundary": lambda t: t * math.log(0.25 + math.sqrt(1 / 16 + 0.5 * math.exp(-1 / t))),
}
REFERENCE = [
    (0.2, 0, {}, 0.887537083982),
    (0.2, 1, {}, 0.782806328845),
    (0.2, 5, {}, 0.367870813326),
    (1, -1, {}, 0.713791788078),
    (0.2, lambda t: 4 * (1 - t), {}, 0.505562427981),
    (0.2, lambda t: 10 * math.exp(-5 * t), {}, 0.266346564174),
    (0.5, lambda t: 2 * t, {}, 0.622559079054),
    (0.5, lambda t: 3 * np.sin(2 * np.pi * t), {}, 0.595415528242),
    (1, lambda t: 2 - 6 * t, {}, 0.593870820011),
    (0.3, lambda t: 3 if t < 0.25 else 0, {}, 0.573738124672),
    (0.5, 1, MOVING, 0.694164152895),
    (0.5, 0, DANIELS, 0.479749354969),
]


def assert_holds(exact, x0, drift, tolerances=(1e-2, 1e-6), **options):
    for tolerance in tolerances:
        passage = first_passage(x0, drift, **options, tolerance=tolerance)
        assert abs(passage.capture_probability - exact) <= passage.error + 1e-12 * exact + 1e-280
        assert passage.error <= tolerance * passage.capture_probability + 1e-280


def chain(times, gaps):
    """The capture probability for a gap that is straight between the times, by exact steps."""
    nodes, weights = np.polynomial.legendre.leggauss(12)
    steps, places, masses, captured = np.diff(times), np.array(gaps[:1]), np.ones(1), 0
    for k, (step, climb) in enumerate(zip(steps, np.diff(gaps), strict=True)):
        spread = math.sqrt(2 * step)
        image = -climb / step * places + special.log_ndtr((climb - places) / spread)
        captured += masses @ (special.ndtr(-(places + climb) / spread) + np.exp(image))
        width, root = 2 * math.sqrt(steps[k : k + 2].min()), math.sqrt(times[k + 1])
        # A tiny probability comes from particles far below the mean.
        low, high = max(gaps[k + 1] - 54 * root, 0), max(gaps[k + 1], 0) + 14 * root
        edges = low + width * np.r_[0, 4.0 ** np.arange(-12, 0), 1 : (high - low) / width + 1]
        halves = np.diff(edges)[:, None] / 2
        new = (edges[:-1, None] + halves * (nodes + 1)).reshape(-1, 1)
        free = np.exp(-((new - places - climb) ** 2) / (4 * step)) / math.sqrt(4 * math.pi * step)
        masses = (free * -np.expm1(-new * places / step)) @ masses * (halves * weights).ravel()
        places = new.ravel()
    return captured


def powers(least, most):
    return st.floats(least, most).map(lambda exponent: 10**exponent)


def signed(least, most):
    return st.tuples(st.sampled_from([-1, 1]), powers(least, most)).map(math.prod)


@pytest.mark.parametrize(("x0", "drift", "options", "exact"), REFERENCE)
def test_reference_values(x0, drift, options, exact):
    assert threat.capture_probability(x0, drift, **options) == pytest.approx(exact, abs=1e-9)
    passage = first_passage(x0, drift, **options, tolerance=1e-11)
    assert passage.capture_probability == pytest.approx(exact, abs=2e-12)


@settings(max_examples=300)
@given(powers(-12, 2), signed(-3, 8), powers(-12, 6), powers(-9, 9))
def test_a_constant_drift_of_any_size_in_any_units(x0, drift, diffusivity, duration):
    units = {"diffusivity": diffusivity, "duration": duration}
    x0, drift = x0 * math.sqrt(diffusivity * duration), drift * math.sqrt(diffusivity / duration)
    exact = ConstantDrift(x0=x0, drift=drift, **units).capture_probability
    assert_holds(exact, x0, drift, **units)


@settings(max_examples=20)
@given(powers(-3, 0.5), st.lists(st.tuples(st.floats(0.1, 0.5), signed(-1, 4)), min_size=2))
def test_jumps_of_any_size_as_a_function_and_as_a_table(x0, spells):
    lengths, speeds = np.array(spells[:4]).T
    times = np.r_[0, lengths.cumsum()]
    exact = chain(times, x0 + np.r_[0, (lengths * speeds).cumsum()])
    table = Table(np.repeat(times, 2)[1:-1], np.repeat(speeds, 2))
    for drift in (table, lambda t: speeds[np.searchsorted(times[1:-1], t)]):
        assert_holds(exact, x0, drift, duration=times[-1])


@pytest.mark.parametrize(("spells", "speed"), [(30, 5), (10, 500)])
def test_a_square_wave_and_its_zigzag_boundary(spells, speed):
    times, climbs = np.linspace(0, 1, spells + 1), np.arange(spells + 1) % 2 * speed / spells
    exact = chain(times, 0.3 + climbs)
    wave = lambda t: speed * np.sign(np.sin(np.pi * spells * t))  # noqa: E731
    assert_holds(exact, 0.3, wave, (1e-3, 1e-8))
    assert_holds(exact, 0.3, 0, boundary=Table(times, -climbs))


@pytest.mark.parametrize("weights", [(0.5, 0.5), (1e-40, 1e-80), (1e6, 1e3)])
def test_curved_boundaries_from_the_method_of_images(weights):
    sources = list(zip(weights, (-1.0, -3.0), strict=True))

    def boundary(t):
        def excess(x):
            return np.logaddexp(*(math.log(w) + (2 * x - s) * s / (4 * t) for w, s in sources))

        return optimize.brentq(excess, -1e3, 1e3, xtol=1e-15, rtol=1e-15)

    images = sum(w * special.ndtr((s - boundary(1)) / math.sqrt(2)) for w, s in sources)
    exact = special.ndtr(boundary(1) / math.sqrt(2)) + images
    assert_holds(exact, 0, 0, [1e-5], boundary=boundary)


@pytest.mark.parametrize(
    ("drift", "climb"),
    [
        (lambda t: 1 / math.sqrt(t), lambda t: 2 * np.sqrt(t)),
        (lambda t: 0.1 * t**-0.9, lambda t: t**0.1),
        (lambda t: -((1 - t) ** -0.5), lambda t: 2 * np.sqrt(1 - t) - 2),
        (lambda t: 60 * np.cos(600 * t), lambda t: np.sin(600 * t) / 10),
        (lambda t: 1e3 * (abs(t - 0.37) < 2e-4), lambda t: 1e3 * np.clip(t - 0.3698, 0, 4e-4)),
    ],
)
def test_singular_fast_and_brief_drifts_agree_with_their_integrals(drift, climb):
    one, other = first_passage(0.2, drift), first_passage(0.2, boundary=lambda t: -climb(t))
    assert abs(one.capture_probability - other.capture_probability) <= one.error + other.error


@pytest.mark.parametrize(
    "diffusivity",
    [lambda t: 2 * t, lambda t: 0.5 / np.sqrt(t), lambda t: np.where(t < 0.2, 0.01, 1.2475)],
)
def test_a_drift_in_proportion_to_the_diffusivity_only_changes_the_clock(diffusivity):
    exact = ConstantDrift(x0=0.2, drift=3).capture_probability
    assert_holds(exact, 0.2, lambda t: 3 * diffusivity(t), diffusivity=diffusivity)


@pytest.mark.parametrize(("x0", "drift"), [(1.2, 0.5), (0.01, 30), (4, -3)])
def test_densities_match_the_closed_forms(x0, drift):
    units = {"diffusivity": 0.7, "duration": 3}
    exact = ConstantDrift(x0=x0, drift=drift, **units)
    passage = first_passage(x0, drift, **units, tolerance=1e-9)
    times, places = passage.times, np.r_[-1, 0, 1e-6, 1e-3, passage.positions()]
    peak = exact.density(times).max()
    assert passage.density(times) == pytest.approx(exact.density(times), abs=1e-8 * peak)
    assert passage.captured(times) == pytest.approx(exact.captured(times), abs=1e-9)
    for time in (None, 0.4):
        found = passage.surviving_density(places, time)
        assert found == pytest.approx(exact.surviving_density(places, time), abs=1e-8)


def test_the_captured_and_the_survivors_add_up():
    passage = first_passage(0.5, lambda t: 20 * np.sin(90 * t), **MOVING)
    places, times = passage.positions(2001), np.linspace(0, 1, 20_001)
    survival = integrate.simpson(passage.surviving_density(places), x=places)
    assert survival + passage.capture_probability == pytest.approx(1, abs=1e-6)
    captured = integrate.simpson(passage.density(times), x=times)
    assert captured == pytest.approx(passage.capture_probability, abs=1e-6)


def test_the_thesis_scheme_converges_to_the_same_density():
    for x0, drift, options, exact in (REFERENCE[4], REFERENCE[10]):
        found = threat.thesis_scheme(x0, drift, **options, steps=2000)
        assert found.capture_probability == pytest.approx(exact, abs=2e-6)
        ours = first_passage(x0, drift, **options).density(found.times.clip(0, 1))
        assert found.density == pytest.approx(ours, abs=0.01 * ours.max())
    with pytest.raises(InputError, match="needs 100000 steps"):
        threat.thesis_scheme(0.01)


def test_a_long_smooth_table_costs_few_panels():
    times = np.linspace(-1, 2, 100_001)
    passage = first_passage(0.2, np.column_stack([times, 4 * (1 - times)]))
    assert passage.capture_probability == pytest.approx(0.505562427981, abs=1e-9)
    assert len(passage.times) < 500


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"boundary": lambda t: 0.1 * (t > 0.3)}, "abruptly at time 0.3"),
        ({"drift": lambda t: 1e-3 / t}, "abruptly at time 0"),
        ({"drift": lambda t: np.random.default_rng(1).normal(size=t.shape)}, "too rough"),
        ({"drift": lambda t: np.float32(4 - 4 * t), "tolerance": 1e-8}, "ask for 1e-05"),
        ({"drift": lambda t: abs(t - 0.5) ** -0.5, "tolerance": 1e-10}, "ask for 1e-0"),
    ],
)
def test_a_tolerance_out_of_reach_gives_no_number(options, cause):
    with pytest.raises(ToleranceError, match=cause):
        threat.capture_probability(0.2, **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"x0": 0}, "greater than the boundary"),
        ({"boundary": lambda t: 0.3 - t}, "boundary's start, 0.3"),
        ({"duration": 0}, "duration = 0"),
        ({"diffusivity": 0}, "must be positive"),
        ({"diffusivity": lambda t: 0.5 - t}, "must be positive"),
        ({"drift": math.nan}, "must be finite"),
        ({"drift": lambda t: np.sqrt(0.5 - t)}, "nan at time 0.5"),
        ({"drift": lambda t: math.sqrt(0.5 - t)}, "fails at 0.5.*ValueError"),
        ({"drift": lambda t: None}, "one real number"),
        ({"drift": lambda t: 1j * t}, "one real number"),
        ({"drift": lambda: 1}, "TypeError"),
        ({"drift": [[0, 4], [1, 0]]}, "Table"),
        ({"drift": Table([0, 0.5], [1, 1])}, "must cover 0 to the duration"),
        ({"drift": Table([0, 2, 1], [1, 1, 1])}, "sort the rows"),
        ({"drift": "nothing.csv"}, "give a number, a file"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        first_passage(**{"x0": 0.2} | options)


@pytest.mark.parametrize(
    ("starts", "width", "duration"),
    [
        ([0.37], 1e-7, 1),
        ([12.5], 1e-5, 60),
        ([1 / math.pi], 1e-7, 1),
        ([3e-6], 1e-9, 1),
        ([0.25, 1 / math.pi, 1 / math.e], 3e-6, 1),
    ],
)
def test_a_function_with_brief_pulses_gives_what_its_table_does(starts, width, duration):
    edges = np.ravel([(start, start + width) for start in starts])
    heights = np.arange(len(edges) + 1) % 2 / width
    table = Table(np.r_[0, edges.repeat(2), duration], heights.repeat(2))
    exact = threat.capture_probability(0.2, table, duration=duration, tolerance=1e-7)
    assert threat.capture_probability(0.2, duration=duration) > exact + 0.001
    found = threat.capture_probability(
        0.2, lambda t: heights[np.searchsorted(edges, t)], duration=duration
    )
    assert found == pytest.approx(exact, rel=1.1e-6)


def masked(t, start=0.318309886):
    speeds = np.zeros(t.shape)
    speeds[(t > start) & (t < start + 1e-7)] = 1e7
    return speeds


def branched(t):
    if t < 0.25:
        return 0
    return 1e7 if abs(t - 1 / math.pi) < 5e-8 else 0


@pytest.mark.parametrize(
    "drift",
    [
        lambda t: 1e7 if 1 / math.pi < t < 1 / math.pi + 1e-7 else 0,
        lambda t: np.where(abs(math.pi * t - 1) < math.pi * 5e-8, 1e7, 0),
        lambda t: math.exp(-(((t - 1 / math.pi) / 1e-7) ** 2)) * 1e7 / math.sqrt(math.pi),
        lambda t: np.interp(t, 1 / math.pi + np.array([-1e-7, 0, 1e-7]), [0, 1e7, 0]),
        interpolate.interp1d([0, *(1 / math.pi + np.r_[-1e-7, 0, 1e-7]), 1], [0, 0, 1e7, 0, 0]),
        lambda t: np.exp(-((np.cos(np.pi**2 / 2 * t) / 1e-7) ** 2)) * np.pi**1.5 / 2e-7 * (t < 0.5),
        masked,
        branched,
    ],
)
@pytest.mark.parametrize("tolerance", [1e-3, 1e-6])
def test_a_kick_between_the_samples_is_found_however_it_is_written(drift, tolerance):
    before, width = ConstantDrift(x0=0.2, duration=1 / math.pi), 2 * math.sqrt(1 - 1 / math.pi)
    later = integrate.quad(lambda x: before.surviving_density(x) * math.erfc((x + 1) / width), 0, 9)
    exact = before.capture_probability + later[0]
    found = threat.capture_probability(0.2, drift, tolerance=tolerance)
    assert found == pytest.approx(exact, rel=tolerance)


def test_every_pulse_of_a_train_is_found():
    edges = np.add.outer(np.arange(1, 10) / math.pi**2, [0, 1e-7]).ravel()
    table = Table(np.r_[0, edges.repeat(2), 1], (np.arange(19) % 2 * 1e6).repeat(2))
    found = threat.capture_probability(0.2, lambda t: 1e6 * (t % math.pi**-2 < 1e-7) * (t > 0.01))
    assert found == pytest.approx(threat.capture_probability(0.2, table), rel=2e-6)


@pytest.mark.parametrize(("name", "height"), [("boundary", 1), ("diffusivity", 1e5)])
def test_a_brief_lunge_or_a_burst_of_noise_is_seen(name, height):
    table = Table([0, 0.41 - 1e-6, 0.41, 0.41 + 1e-6, 1], [0.1, 0.1, height, 0.1, 0.1])
    exact = threat.capture_probability(1.5, **{name: table})
    found = threat.capture_probability(1.5, **{name: lambda t: np.interp(t, *table)})
    assert found == pytest.approx(exact, rel=2e-6)


@pytest.mark.parametrize("jump", [0.93, 0.96, 0.98, 0.99])
def test_a_jump_just_before_the_end(jump):
    exact = chain([0, jump, 1], np.array([1, 1, 1 - 5 * (1 - jump)]))
    assert_holds(exact, 1, Table([0, jump, jump, 1], [0, 0, -5, -5]))
