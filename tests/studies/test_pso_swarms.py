import numpy as np
import pytest

from hpcswarm.studies.pso._swarms import even_swarms


def cells(function, omega, alpha, iterations=200):
    function, omega, alpha = np.broadcast_arrays(function, omega, alpha)
    ones = np.ones(len(function), int)
    sizes = {"dim": 10 * ones, "iterations": iterations * ones, "seed": np.arange(len(ones))}
    return even_swarms(function=function, omega=omega, alpha=alpha, **sizes)


@pytest.mark.xfail(reason="weierstrass is 0 wherever every z is a whole number, as beyond 2**52")
def test_a_swarm_that_flies_off_finds_no_false_optimum_of_f9():
    # The organisers' code gives about 20 out there, and never less than 10 in thousands of points.
    runs = cells([9] * 8, -1.25, 3.0)
    assert runs["diverged"].all()
    assert runs["cost"].min() > 5
