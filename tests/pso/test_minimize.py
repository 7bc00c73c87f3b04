import json
import math
import threading

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize
from support import call, on_ranks, script

from hpcswarm import InputError
from hpcswarm.pso import HISTORIES, cec2013, minimize, trials
from hpcswarm.pso.functions import by_name

BOX = [(-5, 5)] * 3


def bowl(x, centre=1.0):
    return ((x - centre) * (x - centre)).sum(axis=0)


class Watched:
    def __init__(self, function=bowl):
        self.function, self.points, self.threads = function, [], set()

    def __call__(self, x):
        self.points.append(x.copy())
        self.threads.add(threading.get_ident())
        return self.function(x)


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    minimize(bowl, BOX, maxiter=0)


@pytest.mark.parametrize("method", ["crips", "pso"])
def test_the_defaults_find_the_bottom_of_a_curved_valley(method):
    found = minimize(optimize.rosen, optimize.Bounds([-2, -2], 2), method, 1, vectorized=True)
    assert isinstance(found, optimize.OptimizeResult)
    assert found.x == pytest.approx([1, 1], abs=1e-6)
    assert (found.success, found.nit, found.nfev) == (True, 1000, 32 * 1001)
    assert found.fun == optimize.rosen(found.x)


def test_the_defaults_work_in_many_dimensions_and_in_a_corner():
    assert minimize(bowl, [(-5, 5)] * 100, seed=1, vectorized=True, maxiter=5000).fun < 1e-4
    assert minimize(np.sum, [(2, 3)] * 20, seed=1, maxiter=300).fun == pytest.approx(40, abs=1e-6)


@pytest.mark.parametrize("method", ["crips", "pso"])
@pytest.mark.parametrize("boundary", ["none", "penalty", "bounce"])
def test_one_run_has_the_bits_of_a_run_in_a_lane(method, boundary):
    function = by_name("griewank", 4)
    function.start_bounds[:] = function.bounds
    rules = {"method": method, "boundary": boundary, "preset": "thesis"}
    alone = minimize(function, function.bounds, seed=7, maxiter=80, history=True, **rules)
    in_lane = trials(function, [6, 7], iterations=80, record=range(81), **rules)
    for name in HISTORIES:
        assert np.array_equal(alone.history[name], in_lane.history[name][1]), name
    assert np.array_equal(alone.x, in_lane.position[1])


def test_plain_vectorised_and_compiled_functions_give_one_result():
    @numba.njit
    def compiled(x, centre):
        return ((x - centre) * (x - centre)).sum()

    def by_rows(points, centre):
        return bowl(points.T, centre)[:, None]

    def spoiling(x, centre):
        x -= centre
        return np.array([bowl(x, 0.0)])

    forms = [(bowl, False), (bowl, True), (by_rows, "rows"), (compiled, False), (spoiling, False)]
    options = {"seed": 3, "args": 2.0, "maxiter": 30, "particles": 3}
    found = {minimize(f, BOX, vectorized=form, **options).x.tobytes() for f, form in forms}
    assert len(found) == 1


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.floats(-1e9, 1e9), st.just(0) | st.floats(1e-9, 1e90)), min_size=1, max_size=5
    ),
    st.sampled_from(["tuned", "thesis"]),
    st.integers(1, 300),
    st.integers(0, 2**63 - 1),
)
def test_calls_stay_within_the_bounds_and_the_budget(sides, preset, maxfev, seed):
    box = np.array([(low, low + width) for low, width in sides])
    watched = Watched(np.sum)
    found = minimize(watched, box, seed=seed, preset=preset, maxfev=maxfev)
    assert ((box[:, 0] <= watched.points) & (watched.points <= box[:, 1])).all()
    assert found.nfev == len(watched.points) <= maxfev
    assert found.nfev == maxfev or "diverged" in found.message
    assert found.fun == min(map(np.sum, watched.points)) == np.sum(found.x)


def test_equal_bounds_fix_a_coordinate():
    found = minimize(bowl, [(-5, 5), (0.3, 0.3)], seed=1, maxiter=200)
    assert found.x.tolist() == [pytest.approx(1, abs=1e-6), 0.3]


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_small_island_of_finite_costs_is_found(bad):
    def island(x):
        return np.where(abs(x - 1.2).max(axis=0) < 0.4, bowl(x), bad)

    found = minimize(island, BOX, seed=1, vectorized=True, history=True)
    assert found.history["best"][0] == math.inf
    assert found.success
    assert found.x == pytest.approx([1, 1, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("cost", "fun", "message"),
    [
        (math.nan, math.inf, "No finite"),
        (math.inf, math.inf, "No finite"),
        (-math.inf, -math.inf, "-inf"),
    ],
)
def test_only_costs_that_are_not_finite_are_no_success(cost, fun, message):
    found = minimize(lambda x: cost, BOX, seed=1, maxiter=5)
    assert (found.success, found.fun) == (False, fun)
    assert message in found.message
    assert (abs(found.x) <= 5).all()


def test_an_unstable_swarm_stops_with_its_best_so_far():
    found = minimize(bowl, BOX, "pso", 1, omega=1.5, boundary="penalty")
    assert not found.success
    assert "diverged" in found.message
    assert found.nit < 100
    assert found.fun == bowl(found.x)


def test_patience_and_a_target_end_the_search():
    patient = minimize(lambda x: round(bowl(x), 3), BOX, seed=1, patience=20, history=True)
    assert np.flatnonzero(np.diff(patient.history["best"]))[-1] + 1 + 20 == patient.nit
    content = minimize(bowl, BOX, seed=1, target=1e-3, history=True)
    assert content.history["best"][-2] > 1e-3 >= content.fun
    assert (patient.status, content.status, patient.success, content.success) == (2, 3, True, True)


def test_callbacks_follow_scipy():
    seen = []

    def with_result(intermediate_result):
        seen.append(intermediate_result.nit)
        if intermediate_result.nit == 3:
            raise StopIteration

    found = minimize(bowl, BOX, seed=1, callback=with_result)
    assert (seen, found.nit, found.success) == ([1, 2, 3], 3, False)
    assert 0.01 > minimize(bowl, BOX, seed=1, callback=lambda x: bowl(x) < 0.01).fun > 1e-6


def test_a_guess_is_the_first_point():
    assert minimize(bowl, BOX, x0=[1, 1, 1], maxfev=1).x.tolist() == [1, 1, 1]


def test_the_seed_is_local_and_a_drawn_one_is_returned():
    before = np.random.get_state()[1].copy()
    drawn, other = (minimize(bowl, BOX, maxiter=3) for _ in range(2))
    assert minimize(bowl, BOX, seed=drawn.seed, maxiter=3).fun == drawn.fun != other.fun
    assert np.array_equal(np.random.get_state()[1], before)
    assert (
        len({minimize(bowl, BOX, seed=np.random.default_rng(1), maxiter=3).fun for _ in "ab"}) == 1
    )


def test_a_function_runs_in_threads_only_when_asked():
    alone, threaded = Watched(), Watched()
    first = minimize(alone, BOX, seed=1, maxiter=3)
    assert alone.threads == {threading.get_ident()}
    assert minimize(threaded, BOX, seed=1, maxiter=3, threads=3).fun == first.fun


def test_an_exception_comes_through_with_its_point():
    with pytest.raises(ZeroDivisionError) as raised:
        minimize(lambda x: 1 // 0, BOX, x0=[1, 2, 3])
    assert "[1.0, 2.0, 3.0]" in raised.value.__notes__[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bounds": [(0, 1), (5, -5)]}, r"bounds\[1\] = \(5, -5\): give the lower bound first"),
        ({"bounds": [(0, None)]}, "give finite numbers"),
        ({"bounds": optimize.Bounds([0, 0], np.inf)}, "give finite numbers"),
        ({"bounds": [(0, 1e-200)]}, "rescale"),
        ({"bounds": (0, 1)}, "give a pair"),
        ({"bounds": []}, "give a pair"),
        ({"bounds": [(0, 1), (2,)]}, "give a pair"),
        ({"fun": lambda x: x}, r"returned float64 of shape \(3,\) for 1 point"),
        ({"fun": numba.njit(lambda x: x)}, r"returned float64 of shape \(3,\) for 1 point"),
        ({"fun": lambda x: None}, "returned None"),
        ({"fun": lambda x: "1.5"}, "returned '1.5'"),
        ({"fun": lambda x: 1j}, "returned 1j"),
        ({"fun": lambda x: (1.0, x)}, "one real number"),
        ({"fun": np.sum, "vectorized": True}, "for each of its columns"),
        ({"vectorized": "rows"}, "for each of its rows"),
        ({"vectorized": "rows", "particles": 3}, "for each of its rows"),
        ({"vectorized": "both"}, "vectorized = 'both'"),
        ({"fun": 3}, "give a function"),
        ({"method": "de"}, "method = de"),
        ({"x0": [0, 0, 6]}, "within the bounds"),
        ({"maxfev": 0}, "maxfev = 0"),
        ({"seed": -1}, "seed = -1"),
        ({"partciles": 9}, "did you mean 'particles'"),
        ({"particles": 10**6, "bounds": [(0, 1)] * 10**5}, "of memory"),
    ],
)
def test_bad_input_gets_a_clear_error(change, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"fun": bowl, "bounds": BOX, "maxiter": 2} | change)


def test_ranks_share_the_calls_and_all_get_the_result_or_the_error():
    program = script("""
        import json
        from mpi4py import MPI
        from hpcswarm.pso import minimize

        comm, calls = MPI.COMM_WORLD, []
        bowl = lambda x: calls.append(1) or ((x - 1) * (x - 1)).sum()
        found = minimize(bowl, [(-5, 5)] * 3, seed=4, maxiter=20, comm=comm)
        try:
            minimize(lambda x: 1 // (2 - comm.rank), [(0, 1)], comm=comm)
        except ZeroDivisionError:
            report = comm.gather((found.x.tolist(), len(calls)))
        if report:
            print(json.dumps(report))
    """)
    bests, calls = zip(*json.loads(call(on_ranks(3, program)).stdout), strict=True)
    assert list(bests) == [minimize(bowl, BOX, seed=4, maxiter=20).x.tolist()] * 3
    assert sum(calls) == 32 * 21
    assert min(calls) > 0


@pytest.mark.slow
def test_the_defaults_match_pygmo_on_half_of_cec2013():
    pygmo = pytest.importorskip("pygmo")
    seeds, particles, budget, no_worse = range(100, 109), 25, 20_000, 0
    for number in range(1, 29):
        function, ours, theirs = cec2013(number, 10), [], []
        for seed in seeds:
            ours.append(minimize(function, function.bounds, seed=seed, maxfev=budget).fun)
            swarm = pygmo.population(pygmo.cec2013(number, 10), particles, seed=seed)
            search = pygmo.algorithm(pygmo.pso(gen=budget // particles - 1, seed=seed))
            theirs.append(search.evolve(swarm).champion_f[0])
        # The competition counts errors below 1e-8 as none.
        no_worse += np.median(ours) <= max(np.median(theirs), function.minimum + 1e-8)
    print(f"no worse on {no_worse} of 28")
    assert no_worse >= 14


def test_a_masked_cost_never_wins():
    found = minimize(lambda x: np.ma.log(x[0]) ** 2 + 1, [(-5, 5)] * 2, seed=1, maxiter=200)
    assert (found.fun, found.x[0]) == pytest.approx((1, 1), abs=1e-3)


def test_a_swarm_at_rest_outside_the_bounds_does_not_hang():
    still = {"method": "pso", "preset": "thesis", "omega": 0.9, "alpha1": 0, "alpha2": 0}
    assert minimize(lambda x: x @ x, [(-5, 5)] * 30, maxfev=2000, seed=1, **still).status == 5
