"""Measures of a particle swarm (Erskine 2016, §4.3.1 and appendix B). Sums run in index order."""

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing, inlined
from hpcswarm.numerics.lanes import Lanes, sqrt, store
from hpcswarm.pso.layout import CENTROID, GAP, METRIC, SIZE, SPEED, Setting, Swarm, read, zeros


@inlined
def _mean_along(swarm: Swarm, points: Floats, axis: int) -> Lanes:
    particles, total = len(swarm.cost), zeros(swarm)
    for row in range(axis * particles, (axis + 1) * particles):
        total += read(points, row)
    return total / particles


@borrowing
def _mean_length(swarm: Swarm, vectors: Floats, from_centroid: bool) -> Lanes:
    particles, total = len(swarm.cost), zeros(swarm)
    for axis in range(len(swarm.best)):
        store(swarm.centroid, axis, _mean_along(swarm, vectors, axis) if from_centroid else total)
    for particle in range(particles):
        square = zeros(swarm)
        for axis in range(len(swarm.best)):
            offset = read(vectors, axis * particles + particle) - read(swarm.centroid, axis)
            square += offset * offset
        total += sqrt(square)
    return total / particles


@borrowing
def _mean_distance_of_pairs(swarm: Swarm) -> Lanes:
    particles, total = len(swarm.cost), zeros(swarm)
    for one in range(particles):
        for other in range(one):
            square = zeros(swarm)
            for axis in range(len(swarm.best)):
                first = axis * particles
                offset = read(swarm.position, first + one) - read(swarm.position, first + other)
                square += offset * offset
            total += sqrt(square)
    return total / max(1, particles * (particles - 1) // 2)


@borrowing
def metric(swarm: Swarm, setting: Setting) -> Lanes:
    """The S that CriPS watches."""
    if setting.metric == SPEED:
        return _mean_length(swarm, swarm.velocity, False)
    if setting.metric == CENTROID:
        return _mean_length(swarm, swarm.position, True)
    return _mean_distance_of_pairs(swarm)


@borrowing
def gap(swarm: Swarm) -> Lanes:
    """|p − g|: the distance from the centroid of the personal bests to the swarm's best."""
    square = zeros(swarm)
    for axis in range(len(swarm.best)):
        offset = _mean_along(swarm, swarm.personal, axis) - read(swarm.best, axis)
        square += offset * offset
    return sqrt(square)


@borrowing
def survey(swarm: Swarm, setting: Setting) -> None:
    """Bring up to date those of the histories that an iteration does not need."""
    store(swarm.status, METRIC, metric(swarm, setting))
    store(swarm.status, SIZE, _mean_length(swarm, swarm.position, True))
    store(swarm.status, GAP, gap(swarm))
