"""Subgroups and informed leaders. Species 0 is the ordinary agents, and the last is any leaders."""

import math

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock.actions import options_of
from hpcswarm.flock.angles import courses
from hpcswarm.flock.kernel import DEAD
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.perturbations.parameters import numbers_in
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Floats, Integers


def assigned(flock: Flock) -> Integers:
    """Each agent's species: the subgroups first, then the leaders, and then the rest."""
    parts = numbers_in(flock.subgroups) + ([flock.leaders] if flock.leaders else [])
    ends = np.floor(np.cumsum(parts) * flock.agents + 0.5 + 1e-9).astype(np.int64)
    sizes = np.diff(ends, prepend=0)
    for part, size in zip(parts, sizes, strict=True):
        if part and not size:
            raise InputError(
                f"a part of {part:g} of {flock.agents} agents is nobody: make it larger"
            )
    species = np.repeat(np.arange(1, len(parts) + 1, dtype=np.int8), sizes)
    return np.pad(species, (0, flock.agents - len(species)))


def paces(flock: Flock, state: State) -> Floats:
    """Each agent's speed, as a multiple of the ordinary one: (agents, 1)."""
    speeds = np.array([[rules.speed] for rules in flock.rules_by_species])
    return np.asarray(speeds[state["species"]] / flock.speed)


def options(flock: Flock, state: State, seed: int, step: int) -> Floats:
    """As from `options_of`, for all agents, each by the rules of its species."""
    table = options_of(flock, np.arange(len(state["position"])), seed, step)
    for kind, rules in enumerate(flock.rules_by_species):
        if rules is not flock:
            members = np.flatnonzero(state["species"] == kind)
            table[members] = options_of(rules, members, seed, step)
    return table


def preferred(flock: Flock) -> Floats:
    """The leaders' direction."""
    angles = [[math.radians(flock.leader_heading), math.radians(flock.leader_elevation)]]
    return np.asarray(courses(np.array(angles))[0, : flock.dim])


def biased(flock: Flock, state: State, scores: Floats, seed: int, step: int) -> Floats:
    """The scores by which agents choose. A leader's are parts of its best, plus its bias."""
    leaders = np.flatnonzero(state["species"] == len(flock.rules_by_species) - 1)
    own, turns = scores[leaders], options_of(flock, leaders, seed, step)[..., 0]
    headings, elevations = state["heading"][leaders, None] + turns, np.zeros(own.shape)
    if flock.dim == 3:
        elevations = state["elevation"][leaders, None] + np.array(flock.pitches)
    after = courses(np.column_stack([headings.ravel(), elevations.ravel()]))[:, : flock.dim]
    cosines = (after * preferred(flock)).sum(axis=1).reshape(own.shape)
    best = np.maximum(own.max(axis=1, keepdims=True), 1e-300)
    scores = scores.copy()
    # The 1 keeps a live move above a dead one.
    scores[leaders] = np.where(own == DEAD, DEAD, own / best + flock.leader_bias * (1 + cosines))
    return scores
