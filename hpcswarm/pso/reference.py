"""PSO and CriPS in plain numpy, written to be read. The tests hold the kernels to this."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.keyed import Purpose
from hpcswarm.pso.parameters import HISTORIES, Rules

_METRICS: dict[str, Callable[[Floats, Floats], float]] = {
    "speed": lambda x, v: np.linalg.norm(v, axis=1).mean(),
    "centroid": lambda x, v: np.linalg.norm(x - x.mean(axis=0), axis=1).mean(),
    "pairs": lambda x, v: pdist(x).mean(),
}
_SQUASHES: dict[str, Callable[[float], float]] = {
    "tanh": np.tanh,
    "linear": lambda signal: np.clip(signal, -1, 1),
    "step": np.sign,
}


def random_pairs(seed: int, iteration: int, particles: int, dim: int) -> tuple[Floats, Floats]:
    """r1 and r2, each (particles, dim): the signed halves of the outputs of a keyed SFC64."""
    words = np.zeros(3, np.uint64)
    for word in (seed, Purpose.PARTICLE_SWARM, iteration, (0, 1, 2)):
        words += (np.array(word, np.uint64, ndmin=1) + 1) * 0x9E3779B97F4A7C15
        words = (words ^ (words >> 30)) * 0xBF58476D1CE4E5B9
        words = (words ^ (words >> 27)) * 0x94D049BB133111EB
        words ^= words >> 31
    generator: Any = np.random.SFC64()
    generator.state |= {"state": {"state": np.append(words, np.uint64(1))}}
    bits = generator.random_raw((dim, particles)).T
    r1, r2 = ((half.astype(np.int32) + 0.5) / 2**32 + 0.5 for half in (bits >> 32, bits))
    return r1, r2


def iterate(
    function: Callable[[Floats], Floats], bounds: Floats, start: Floats, rules: Rules, seed: int
) -> Iterator[tuple[dict[str, float], Floats]]:
    """The histories and g, at the start and after each iteration until the swarm diverges."""
    (low, high), metric = bounds.T, _METRICS[rules.metric]
    particles, boundary, omega, alpha1, alpha2, diagonal = rules.settled
    sigma = rules.sigma or (np.linalg.norm(high - low) if diagonal else max(high - low))
    limit = rules.limit or 1e10 * abs(bounds).max()
    r1, r2 = random_pairs(seed, 0, particles, len(bounds))
    x = start[:, 0] + r1 * (start[:, 1] - start[:, 0])
    v = (r2 - 0.5) * (rules.velocity_span * (high - low))
    p, own, g, best = x.copy(), np.full(len(x), np.inf), x[0], np.inf
    iteration, improvements, evaluations, s = 0, 0, 0, metric(x, v)
    while max(abs(x).max(), abs(v).max()) <= limit:
        wanted = np.all((low <= x) & (x <= high), axis=1) | (boundary != "penalty")
        cost = np.where(wanted, function(x), np.inf)
        evaluations += wanted.sum()
        p[cost < own], own = x[cost < own], np.fmin(own, cost)
        if own.min() < best:
            g, best, improvements = (
                p[own.argmin()].copy(),
                own.min(),
                improvements + (iteration > 0),
            )

        earlier, s = s, metric(x, v)
        if rules.method == "crips":
            change = rules.epsilon * _SQUASHES[rules.squash]((s - earlier) / (2 * sigma))
            omega, alpha1, alpha2 = omega - change, alpha1 - change, alpha2 - change
        size, gap = _METRICS["centroid"](x, v), float(np.linalg.norm(p.mean(axis=0) - g))
        values = best, omega, alpha1, alpha2, s, size, gap, improvements, evaluations
        yield dict(zip(HISTORIES, values, strict=True)), g

        iteration += 1
        r1, r2 = random_pairs(seed, iteration, particles, len(bounds))
        v = omega * v + alpha1 * r1 * (p - x) + alpha2 * r2 * (g - x)
        x = x + v
        if boundary == "bounce":
            x, v = np.clip(x, low, high), np.where((x < low) | (x > high), -v / 2, v)
