"""Subgroups and informed leaders. Species 0 is the ordinary agents, and the last is any leaders."""

import math

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock.actions import options_of
from hpcswarm.flock.angles import angles_of, courses
from hpcswarm.flock.kernel import DEAD
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.perturbations.parameters import numbers_in
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Floats, Integers


def assigned(flock: Flock) -> Integers:
    """Each agent's species: the subgroups first, then the leaders, and then the rest."""
    parts = numbers_in(flock.subgroups if flock.subgroups else None) + [flock.leaders] * bool(
        flock.leaders
    )
    ends = np.floor(np.cumsum(parts) * flock.agents + 0.5 + 1e-9).astype(np.int64)
    sizes = np.diff(ends, prepend=0)
    for part in np.array(parts)[(sizes == 0) & (np.array(parts) > 0)]:
        raise InputError(f"a part of {part:g} of {flock.agents} agents is nobody: make it larger")
    species = np.repeat(np.arange(1, len(parts) + 1, dtype=np.int8), sizes)
    return np.pad(species, (0, flock.agents - len(species)))


def paces(flock: Flock, state: State) -> Floats:
    """Each agent's speed, as a multiple of the ordinary one: (agents, 1)."""
    speeds = np.array([[rules.speed] for rules in flock.rules_by_species])
    return np.asarray(speeds[state["species"]] / flock.speed)


def preferred(flock: Flock) -> Floats:
    """The leaders' direction."""
    angles = [[math.radians(flock.leader_heading), math.radians(flock.leader_elevation)]]
    return np.asarray(courses(np.array(angles))[0, : flock.dim])


def biased(flock: Flock, state: State, scores: Floats, seed: int, step: int) -> Floats:
    """The scores by which agents choose. A leader's are parts of its best, plus its bias."""
    leaders = np.flatnonzero(state["species"] == len(flock.rules_by_species) - 1)
    own, turns = scores[leaders], options_of(flock, leaders, seed, step)[..., :1]
    if flock.dim == 3:
        turns = np.concatenate([turns, 0 * turns + np.array(flock.pitches)[:, None]], axis=-1)
    angles = angles_of(state)[leaders].reshape(-1, 1, flock.dim - 1) + turns
    after = courses(angles.reshape(-1, 2) if flock.dim == 3 else angles.ravel())
    cosines = (after * preferred(flock)).sum(axis=1).reshape(own.shape)
    best = np.maximum(own.max(axis=1, keepdims=True), 1e-300)
    scores = scores.copy()
    # The 1 keeps a live move above a dead one.
    scores[leaders] = np.where(own == DEAD, DEAD, own / best + flock.leader_bias * (1 + cosines))
    return scores
