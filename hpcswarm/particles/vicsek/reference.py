"""The Vicsek step as it is defined, for tests to hold the kernels to."""

import itertools

import numpy as np
from scipy import spatial

from hpcswarm.analysis.periodic import shortest, wrapped
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.keyed import Purpose, uniforms
from hpcswarm.particles.vicsek.parameters import Vicsek


def neighbours(model: Vicsek, positions: Floats) -> list[list[int]]:
    """Each particle's neighbours, and itself."""
    box, count = model.periodic_box(), len(positions)
    if model.neighbours == "voronoi":
        shifts = model.side * np.array([*itertools.product((0, 1, -1, 2, -2), repeat=2)])
        images = np.concatenate([positions + shift for shift in shifts]) if box else positions
        starts, others = spatial.Delaunay(images).vertex_neighbor_vertices
        return [[i, *others[starts[i] : starts[i + 1]] % count] for i in range(count)]
    distances = np.linalg.norm(shortest(positions - positions[:, None], box), axis=2)
    if model.neighbours == "nearest":
        return [row.argsort()[: model.nearest + 1].tolist() for row in distances]
    return [np.flatnonzero(row < model.reach).tolist() for row in distances]


def step(model: Vicsek, state: State, step: int, seed: int) -> State:
    """Charlesworth's equation 2.11, or its like with vectorial noise or in space."""
    draws = uniforms(seed, int(Purpose.PARTICLE_NOISE), step, 2 * model.count).reshape(-1, 2)
    velocity = np.empty_like(state["velocity"])
    for i, members in enumerate(neighbours(model, state["position"])):
        total = state["velocity"][members].sum(axis=0) / model.speed
        if model.vectorial_noise is not None:
            new = total + model.strength * len(members) * _in_cap(draws[i], np.pi, model.dim)
        elif model.dim == 2:
            angle = np.arctan2(total[1], total[0]) + model.strength * (draws[i, 0] - 0.5)
            new = np.array([np.cos(angle), np.sin(angle)])
        else:
            # A cap round a pole, reflected so that it lies round the mean direction.
            flip = np.array([1, 1, 1 if total[2] < 0 else -1])
            normal = total / np.linalg.norm(total) - flip * [0, 0, 1]
            new = flip * _in_cap(draws[i], model.strength / 2, 3)
            new -= 2 * normal * (normal @ new) / (normal @ normal)
        velocity[i] = model.speed * new / np.linalg.norm(new)
    position = wrapped(state["position"] + velocity, model.periodic_box())
    return state | {"position": position, "velocity": velocity}


def _in_cap(draws: Floats, half_angle: float, dimensions: int) -> Floats:
    """A random unit vector: any in the plane, and in space one within an angle of +z."""
    z = 1 - draws[1] * (1 - np.cos(half_angle)) if dimensions == 3 else 0
    angle, across = 2 * np.pi * (draws[0] - 0.5), np.sqrt(1 - z * z)
    return np.array([across * np.cos(angle), across * np.sin(angle), z][:dimensions])
