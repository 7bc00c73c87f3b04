import numpy as np
from scipy import stats

from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.keyed import uniforms
from hpcswarm.numerics.lanes import WIDTH, store
from hpcswarm.numerics.streams import normal_pair, streams, uniform_pair


@kernel
def drawn(seed, first, count):
    result, state = np.empty((2, count, WIDTH)), streams(seed, 1, 2, first)
    for k in range(count):
        one, other, state = uniform_pair(state)
        store(result[0], k, one)
        store(result[1], k, other)
    return result


@kernel
def normal(count, deviation):
    result, state = np.empty((2, count, WIDTH)), streams(1, 1, 2, 0)
    for k in range(count):
        one, other, state = normal_pair(state, deviation)
        store(result[0], k, one)
        store(result[1], k, other)
    return result


def test_normal_pairs_are_normal_in_any_direction():
    one, other = normal(2000, 3.0).reshape(2, -1)
    for projected in (one, other, 0.6 * one - 0.8 * other):
        assert stats.kstest(projected / 3, "norm").pvalue > 1e-3


def test_each_lane_is_numpys_sfc64_seeded_by_its_own_key():
    words = (uniforms(7, 1, 2, 3 * (5 + WIDTH)) * 2**53).astype(np.uint64).reshape(-1, 3)
    for lane, ours in enumerate(drawn(7, 5, 100).T):
        theirs = np.random.SFC64()
        state = np.append(words[5 + lane], np.uint64(1))
        theirs.state = theirs.state | {"state": {"state": state}}
        halves = theirs.random_raw(112)[12:].view("<i4").reshape(-1, 2)[:, ::-1]
        assert np.array_equal(ours, (halves + 0.5) / 2**32 + 0.5)


def test_lanes_and_halves_are_uniform_and_uncorrelated():
    series = drawn(3, 0, 40_000).transpose(0, 2, 1).reshape(2 * WIDTH, -1)
    assert stats.kstest(series.ravel(), "uniform").pvalue > 1e-3
    assert abs(np.corrcoef(series) - np.eye(2 * WIDTH)).max() < 5 / np.sqrt(40_000)
