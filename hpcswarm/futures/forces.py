"""Causal entropic forces on a diffusing particle, by sampling its future paths (eqs. 2.9, 2.10).

Walls remove paths. With Z the part that survives, S = ln Z and F = T·∇ln Z, which is T times the
survivors' mean first step over that step's variance.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.futures.parameters import Diffusion, Drift
from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Flags, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, kernel
from hpcswarm.numerics.elementary import logs
from hpcswarm.numerics.keyed import Purpose
from hpcswarm.numerics.lanes import WIDTH, fill, load, store
from hpcswarm.numerics.streams import Streams, normal_pair, streams
from hpcswarm.parallel.team import Comm, Team, team_of
from hpcswarm.parameters import Progress

Region: TypeAlias = ArrayLike | Callable[[Floats], Flags]
"""The sides of a box with a corner at 0, or a function that says which of some points are free."""

_BLOCK = 32 * WIDTH


class Force(NamedTuple):
    """The force along each axis, and what it comes from. Without survivors, it is NaN.

    Attributes:
        entropy: ln Z, in nats, relative to a particle without walls.
        survivors: How many paths each axis's force rests on. A box's axes are sampled apart.
    """

    force: Floats
    error: Floats
    entropy: float
    entropy_error: float
    survivors: Integers
    seed: int


class Trail(NamedTuple):
    """A particle's positions (moves + 1, axes), and the `Force` at each but the last."""

    positions: Floats
    forces: Floats
    errors: Floats
    seed: int


def entropic_force(
    position: ArrayLike,
    region: Region = 1.0,
    *,
    comm: Comm = None,
    threads: int | None = None,
    **diffusion: Any,
) -> Force:
    """The force at a position.

    Args:
        position: A number, or one for each axis.
        region: A box's side or sides, or a function from (points, axes) to a flag for each.
        comm, threads: As in `hpcswarm.run`. A function must be safe in threads.
        **diffusion: The fields of `Diffusion`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Force:
            rules = Diffusion(**diffusion)
            return _force(*checked(position, region), rules, rules.chosen_seed(), 0, team)

        return team.lead(plan, region if callable(region) else None)


def entropic_drift(
    position: ArrayLike,
    region: Region = 1.0,
    *,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **drift: Any,
) -> Trail:
    """Move by the force, again and again. As `entropic_force`, with the fields of `Drift`."""
    with team_of(comm, threads) as team:

        def plan() -> Trail:
            rules, (here, walls) = Drift(**drift), checked(position, region)
            seed, positions = rules.chosen_seed(), np.tile(here, (rules.moves + 1, 1))
            forces, errors = np.empty((2, rules.moves, len(here)))
            for move in range(rules.moves):
                found = _force(positions[move], walls, rules, seed, move, team)
                if not found.survivors.all():
                    raise InputError(
                        f"no path from {_shown(positions[move])} survives: shorten the horizon, "
                        "or raise samples"
                    )
                forces[move], errors[move] = found.force, found.error
                positions[move + 1] = positions[move] + rules.mobility * found.force
                if not _is_free(positions[move + 1], walls):
                    raise InputError(
                        f"mobility = {rules.mobility:g}: move {move + 1} would end in a wall, at "
                        f"{_shown(positions[move + 1])}; lower it"
                    )
                if progress:
                    progress(move + 1, rules.moves)
            return Trail(positions, forces, errors, seed)

        return team.lead(plan, region if callable(region) else None)


def _shown(position: Floats) -> str:
    return ",".join(f"{x:g}" for x in position)


def checked(position: ArrayLike, region: Region) -> tuple[Floats, Any]:
    """A position that is free, and the region with a side for each axis."""
    try:
        here = np.array(position, np.float64, ndmin=1)
        if not callable(region):
            here, region = map(np.array, np.broadcast_arrays(here, np.asarray(region, np.float64)))
    except ValueError:
        raise InputError("give the position and the box as a number for each axis") from None
    if here.ndim != 1 or not (len(here) and np.isfinite(here).all() and _is_free(here, region)):
        raise InputError(f"position = {_shown(here.ravel())}: must be a point within the walls")
    return here, region


def _is_free(here: Floats, walls: Any) -> bool:
    return bool(np.all(walls(here[None]) if callable(walls) else (here > 0) & (here < walls)))


def _force(here: Floats, walls: Any, rules: Diffusion, seed: int, move: int, team: Team) -> Force:
    stride = math.sqrt(2 * rules.diffusivity * rules.horizon / rules.path_steps)
    draw = _Draw(seed, move, len(here), rules.path_steps, rules.samples, stride)
    tally = _tally_within if callable(walls) else _tally_in_box
    tallies = team.map(tally, math.ceil(rules.samples / _BLOCK), draw, here, walls)
    survivors, sums, squares = np.cumsum(tallies, axis=0)[-1].T
    with np.errstate(all="ignore"):
        means = sums / survivors
        errors = np.sqrt((squares / survivors - means * means) / (survivors - 1))
        independent = survivors[:1] if callable(walls) else survivors
        entropy_error = math.sqrt((1 / independent - 1 / rules.samples).sum())
    entropy = logs(independent / rules.samples).sum() if survivors.all() else -math.inf
    scale = rules.temperature / stride**2 if survivors.all() else math.nan
    counts = survivors.astype(np.int64)
    return Force(scale * means, scale * errors, float(entropy), entropy_error, counts, seed)


class _Draw(NamedTuple):
    """What decides the paths of one move."""

    seed: int
    move: int
    axes: int
    steps: int
    samples: int
    stride: float


@borrowing
def _wander(state: Streams, stride: float, offsets: Floats) -> Streams:
    """Fill (an even number of steps, `WIDTH`) with paths from 0."""
    offset = fill(0.0)
    for step in range(0, len(offsets), 2):
        first, second, state = normal_pair(state, stride)
        store(offsets, step, offset + first)
        offset = offset + first + second
        store(offsets, step + 1, offset)
    return state


@kernel
def _offsets(draw: _Draw, block: int, axis: int) -> Floats:
    """A block's paths along one axis: (vectors, steps made even, `WIDTH`)."""
    state = streams(draw.seed, Purpose.PATH_SAMPLE, draw.move, (block * draw.axes + axis) * WIDTH)
    count = lanes.padded(min(_BLOCK, draw.samples - block * _BLOCK))
    offsets = np.empty((count // WIDTH, draw.steps + draw.steps % 2, WIDTH))
    for vector in range(len(offsets)):
        state = _wander(state, draw.stride, offsets[vector])
    return offsets


@kernel
def _tally_in_box(blocks: Integers, draw: _Draw, here: Floats, sides: Floats) -> Floats:
    """(blocks, axes, 3): the survivors, and the sums of their first steps and of the squares."""
    tallies = np.zeros((len(blocks), draw.axes, 3))
    for row, block in enumerate(blocks):
        for axis in range(draw.axes):
            offsets, tally = _offsets(draw, block, axis), tallies[row, axis]
            for vector in range(len(offsets)):
                paths = offsets[vector]
                low = high = load(paths, 0)
                for step in range(draw.steps):
                    low = lanes.minimum(low, load(paths, step))
                    high = lanes.maximum(high, load(paths, step))
                alive = lanes.bitmask((here[axis] + low > 0.0) & (here[axis] + high < sides[axis]))
                for k in range(min(WIDTH, draw.samples - block * _BLOCK - vector * WIDTH)):
                    counts = alive >> k & 1
                    tally[0] += counts
                    tally[1] += counts * paths[0, k]
                    tally[2] += counts * paths[0, k] ** 2
    return tallies


def _tally_within(
    blocks: Integers, draw: _Draw, here: Floats, is_free: Callable[[Floats], Flags]
) -> Floats:
    """`_tally_in_box` for any region."""
    tallies = np.empty((len(blocks), draw.axes, 3))
    for tally, block in zip(tallies, blocks, strict=True):
        drawn = np.stack([_offsets(draw, block, axis) for axis in range(draw.axes)], axis=-1)
        paths = np.concatenate(drawn, axis=1)[: draw.steps, : draw.samples - block * _BLOCK]
        flags = np.asarray(is_free((here + paths).reshape(-1, draw.axes)), np.bool_)
        if flags.size * draw.axes != paths.size:
            raise InputError("the region's function must return one flag for each point")
        firsts = paths[0, flags.reshape(draw.steps, -1).all(axis=0)]
        tally[:, 0], tally[:, 1], tally[:, 2] = len(firsts), firsts.sum(0), (firsts**2).sum(0)
    return tallies
