"""Sayama's rule, stated plainly. Tests hold the kernel to it."""

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.particles.chemistry.recipes import Species


def next_velocity(i: int, x: Floats, v: Floats, own: Species, draws: Floats) -> Floats:
    """Particle i's, from all positions and velocities and four uniform numbers in [0, 1)."""
    offsets = x - x[i]
    squared = (offsets**2).sum(axis=1)
    near = (squared < own.radius**2) & (np.arange(len(x)) != i)
    kick = 2 * draws[1 : 1 + x.shape[1]] - 1
    if near.any():
        apart = near & (squared > 0)
        a = own.cohesion * offsets[near].mean(axis=0)
        a += own.alignment * (v[near].mean(axis=0) - v[i])
        a -= own.separation * (offsets[apart] / squared[apart, None]).sum(axis=0)
        if draws[0] < own.whim:
            a += 5 * kick
    else:
        a = 0.5 * kick
    new = _shortened(v[i] + a, own.top_speed)
    if speed := np.linalg.norm(new):
        new = new + own.pace * (own.speed - speed) * new / speed
    return _shortened(new, own.top_speed)


def _shortened(vector: Floats, most: float) -> Floats:
    length = float(np.linalg.norm(vector))
    return vector * (most / length) if length > most else vector
