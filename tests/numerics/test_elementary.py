import math

import numba
import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from hpcswarm.numerics import elementary, keyed

log = numba.njit(lambda x: elementary.log(x))
absorb = numba.njit(lambda state, word: keyed.absorb(np.uint64(state), word))


def test_directions_match_the_library():
    rng = np.random.default_rng(1)
    angles = np.concatenate([rng.uniform(-1, 1, 5000) * 10.0**k for k in (-9, 0, 1, 6)])
    assert_allclose(elementary.directions(angles), np.exp(1j * angles), rtol=0, atol=5e-16)


def test_log_matches_the_library():
    values = np.concatenate([np.logspace(-300, 300, 999), np.linspace(0.5, 2, 1000)])
    assert_allclose([log(x) for x in values], [math.log(x) for x in values], rtol=6e-16)


def test_the_mixer_is_splitmix64():
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [absorb(1234567, word) for word in range(3)] == expected


def test_keyed_numbers_have_their_distributions():
    assert stats.kstest(keyed.uniforms(1, 1, 0, 100_000), "uniform").pvalue > 1e-3
    assert stats.kstest(keyed.normals(1, 1, 0, 100_000), "norm").pvalue > 1e-3


def test_each_part_of_the_key_gives_an_independent_stream():
    keys = [(1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2), (2**63 - 1, 1, 1)]
    streams = [keyed.uniforms(*key, 40_001) for key in keys]
    correlations = np.corrcoef([streams[0][1:], *(stream[:-1] for stream in streams)])
    assert abs(correlations - np.eye(6)).max() < 4 / 200
