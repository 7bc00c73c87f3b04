"""One iteration of global-best PSO and CriPS (Erskine 2016, eqs. 3.1 and 4.1 to 4.6).

An iteration is `propose`, an evaluation of the positions by the caller, and `learn`.
"""

import math

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing, inlined
from hpcswarm.numerics.keyed import absorb
from hpcswarm.numerics.lanes import Lanes, any_lane, maximum, minimum, store, where
from hpcswarm.numerics.streams import Streams, uniform_pair
from hpcswarm.pso import layout as at
from hpcswarm.pso.layout import Setting, Swarm, read, zeros
from hpcswarm.pso.metrics import metric

SLOWEST = 1e-150
"""A slower velocity counts as 0. It would decay into subnormal numbers, which CPUs crawl over."""


@borrowing
def propose(swarm: Swarm, setting: Setting, iteration: int, afresh: bool) -> None:
    """Move the particles, or scatter them, and mark in `swarm.cost` which are to be evaluated."""
    keys = absorb(read(swarm.key, 0), iteration)
    streams = absorb(keys, 0), absorb(keys, 1), absorb(keys, 2), 1
    if afresh:
        _scatter(swarm, setting, streams)
    else:
        _move(swarm, setting, streams)
    particles, diverged = len(swarm.cost), read(swarm.status, at.DIVERGED) > 0
    for particle in range(particles):
        unwanted = diverged
        for axis in range(len(swarm.best) if setting.boundary == at.PENALTY else 0):
            x = read(swarm.position, axis * particles + particle)
            unwanted |= (x < setting.bounds[axis, 0]) | (x > setting.bounds[axis, 1])
        store(swarm.cost, particle, where(unwanted, math.inf, zeros(swarm)))


@borrowing
def learn(swarm: Swarm, setting: Setting, iteration: int, afresh: bool, values: Floats) -> None:
    """Update p, g and the parameters from a value for each particle. Unwanted ones are ignored."""
    status = swarm.status
    improved = _remember(swarm, values)
    running = read(status, at.DIVERGED) == 0
    store(status, at.ITERATIONS, where(running, iteration, read(status, at.ITERATIONS)))
    store(status, at.IMPROVED_AT, where(improved, iteration, read(status, at.IMPROVED_AT)))
    if afresh:
        store(status, at.METRIC, metric(swarm, setting))
        return
    count = read(status, at.IMPROVEMENTS)
    store(status, at.IMPROVEMENTS, where(improved, count + 1, count))
    if any_lane(read(status, at.EPSILON) > 0):
        _tune(swarm, setting)


@borrowing
def _scatter(swarm: Swarm, setting: Setting, streams: Streams) -> None:
    particles = len(swarm.cost)
    for axis in range(len(swarm.best)):
        low, high = setting.start[axis, 0], setting.start[axis, 1]
        span = read(swarm.status, at.SPAN) * (setting.bounds[axis, 1] - setting.bounds[axis, 0])
        for row in range(axis * particles, (axis + 1) * particles):
            r1, r2, streams = uniform_pair(streams)
            store(swarm.position, row, low + r1 * (high - low))
            store(swarm.personal, row, read(swarm.position, row))
            store(swarm.velocity, row, (r2 - 0.5) * span)
        store(swarm.best, axis, read(swarm.position, axis * particles))
    for particle in range(particles):
        store(swarm.personal_cost, particle, zeros(swarm) + math.inf)


@borrowing
def _move(swarm: Swarm, setting: Setting, streams: Streams) -> None:
    particles, status, farthest = len(swarm.cost), swarm.status, zeros(swarm)
    omega, alpha1, alpha2 = read(status, at.OMEGA), read(status, at.ALPHA1), read(status, at.ALPHA2)
    for axis in range(len(swarm.best)):
        g, low, high = read(swarm.best, axis), setting.bounds[axis, 0], setting.bounds[axis, 1]
        for row in range(axis * particles, (axis + 1) * particles):
            r1, r2, streams = uniform_pair(streams)
            x, v, p = (
                read(swarm.position, row),
                read(swarm.velocity, row),
                read(swarm.personal, row),
            )
            v = omega * v + alpha1 * r1 * (p - x) + alpha2 * r2 * (g - x)
            v = where(abs(v) < SLOWEST, 0.0, v)
            x += v
            if setting.boundary == at.BOUNCE:
                v = where((x < low) | (x > high), -0.5 * v, v)
                x = minimum(maximum(x, low), high)
            store(swarm.position, row, x)
            store(swarm.velocity, row, v)
            farthest = maximum(farthest, maximum(abs(x), abs(v)))
    store(status, at.DIVERGED, where(farthest > setting.limit, 1.0, read(status, at.DIVERGED)))


@borrowing
def _remember(swarm: Swarm, values: Floats) -> Lanes:
    """Keep strict improvements, so that NaN and +∞ never win. Returns whether g has moved."""
    particles, status = len(swarm.cost), swarm.status
    before = best = read(status, at.BEST)
    evaluations = read(status, at.EVALUATIONS)
    for particle in range(particles):
        wanted, own = read(swarm.cost, particle) == 0, read(swarm.personal_cost, particle)
        cost = where(wanted, read(values, particle), math.inf)
        evaluations = where(wanted, evaluations + 1, evaluations)
        store(swarm.cost, particle, cost)
        if any_lane(cost < own):
            store(swarm.personal_cost, particle, minimum(cost, own))
            for row in range(particle, len(swarm.position), particles):
                x, p = read(swarm.position, row), read(swarm.personal, row)
                store(swarm.personal, row, where(cost < own, x, p))
        if any_lane(cost < best):
            for axis in range(len(swarm.best)):
                x, g = read(swarm.position, axis * particles + particle), read(swarm.best, axis)
                store(swarm.best, axis, where(cost < best, x, g))
            best = minimum(cost, best)
    store(status, at.BEST, best)
    store(status, at.EVALUATIONS, evaluations)
    return best < before


@borrowing
def _tune(swarm: Swarm, setting: Setting) -> None:
    """CriPS: lower the parameters while the swarm grows, and raise them while it shrinks."""
    status, now = swarm.status, metric(swarm, setting)
    signal = (now - read(status, at.METRIC)) / (2 * read(status, at.SIGMA))
    change = read(status, at.EPSILON) * squashed(signal, setting.squash)
    for row in (at.OMEGA, at.ALPHA1, at.ALPHA2):
        store(status, row, read(status, row) - change)
    store(status, at.METRIC, now)


@inlined
def squashed(signal: Lanes, squash: int) -> Lanes:
    """The signal mapped to [−1, 1]."""
    if squash == at.STEP:
        return where(signal > 0, 1.0, where(signal < 0, -1.0, signal))
    if squash == at.LINEAR:
        return minimum(maximum(signal, -1.0), 1.0)
    # The series for a 1024th of the signal, doubled ten times, keeps small signals' digits.
    x = minimum(maximum(signal, -20.0), 20.0) / 1024
    tanh = x - x * (x * x) * (1 / 3 - (x * x) * (2 / 15 - (x * x) * (17 / 315)))
    for _ in range(10):
        tanh = 2 * tanh / (1 + tanh * tanh)
    return tanh
