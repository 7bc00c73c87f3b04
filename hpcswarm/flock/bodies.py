"""The flock as the kernel takes it, and from there the others as one agent sees them."""

from typing import NamedTuple, TypeAlias

import numpy as np

from hpcswarm.flock.futures import Graph
from hpcswarm.flock.space.sensors import Retina
from hpcswarm.flock.space.spheres import Spheres
from hpcswarm.numerics.arrays import Complexes, Floats
from hpcswarm.numerics.caps import Grid, Stamps
from hpcswarm.numerics.compiler import compiled
from hpcswarm.numerics.elementary import direction
from hpcswarm.numerics.ellipses import Ellipses
from hpcswarm.numerics.generic import generic, version_of
from hpcswarm.numerics.lanes import WIDTH, padded
from hpcswarm.numerics.obstacles import Cluttered
from hpcswarm.numerics.sphere import Balls
from hpcswarm.numerics.views import Bodies, Discs


class Scene(NamedTuple):
    """The whole flock from above, and how its agents collide.

    Attributes:
        predicted: (horizon + 1, flock). How far each agent is expected to have moved.
    """

    positions: Complexes
    headings: Floats
    predicted: Complexes
    radius: float
    collide: bool
    swept: bool


class Outlines(NamedTuple):
    """Elliptical bodies: the unit headings that go with a prediction, and the semi-axes."""

    facings: Complexes
    along: float
    across: float


class Clutter(NamedTuple):
    """Obstacles in the plane, as rows of x, y, 0 and radius."""

    obstacles: Floats


class Space(NamedTuple):
    """The third dimension of a scene, and how the sphere is seen.

    Attributes:
        heights, rises: Like a scene's `positions` and `predicted`.
        obstacles: Rows of x, y, z and radius.
    """

    heights: Floats
    rises: Floats
    obstacles: Floats
    grid: Grid
    stamps: Stamps
    obstacle_stamps: Stamps
    retina: Retina


Extras: TypeAlias = Outlines | Clutter | Space | None
"""What a scene has besides discs. Only the code for the kind that is given gets compiled."""


@compiled
def others_of(agent: int, scene: Scene, extras: Extras, graph: Graph) -> Bodies:
    """The others at each depth, in the agent's frame and in radii."""
    positions, predicted = scene.positions, scene.predicted
    depths, number = len(predicted), len(positions) - 1
    x, y = np.zeros((depths, padded(number))), np.zeros((depths, padded(number)))
    into_frame = direction(-scene.headings[agent]) * (1 / scene.radius)
    for depth in range(depths):
        for k in range(number):
            other = k + (k >= agent)
            # Subtracting first keeps the digits of a flock that has flown far.
            offset = (positions[other] - positions[agent] + predicted[depth, other]) * into_frame
            x[depth, k], y[depth, k] = offset.real, offset.imag
    return _shaped(extras, Discs(x, y, number), agent, scene, graph)


@generic
@compiled
def _shaped(extras: Extras, discs: Discs, agent: int, scene: Scene, graph: Graph) -> Bodies:
    return discs


@version_of(_shaped, Outlines)
@compiled
def _as_ellipses(extras: Outlines, discs: Discs, agent: int, scene: Scene, graph: Graph) -> Bodies:
    facings = np.empty((len(discs.x), discs.number), np.complex128)
    rotation = direction(-scene.headings[agent])
    for depth in range(len(facings)):
        for k in range(discs.number):
            facings[depth, k] = extras.facings[depth, k + (k >= agent)] * rotation
    return Ellipses(discs.x, discs.y, discs.number, facings, extras.along, extras.across)


@compiled
def _centres(obstacles: Floats, agent: int, scene: Scene) -> Complexes:
    centres = np.empty(len(obstacles), np.complex128)
    into_frame = direction(-scene.headings[agent]) * (1 / scene.radius)
    for k in range(len(centres)):
        centres[k] = (
            complex(obstacles[k, 0], obstacles[k, 1]) - scene.positions[agent]
        ) * into_frame
    return centres


@version_of(_shaped, Clutter)
@compiled
def _as_cluttered(extras: Clutter, discs: Discs, agent: int, scene: Scene, graph: Graph) -> Bodies:
    radii = np.empty(len(extras.obstacles))
    for k in range(len(radii)):
        radii[k] = extras.obstacles[k, 3] / scene.radius
    return Cluttered(
        discs.x, discs.y, discs.number, _centres(extras.obstacles, agent, scene), radii
    )


@version_of(_shaped, Space)
@compiled
def _as_spheres(extras: Space, discs: Discs, agent: int, scene: Scene, graph: Graph) -> Bodies:
    z, own = np.zeros(discs.x.shape), extras.heights[agent]
    for depth in range(len(z)):
        for k in range(discs.number):
            other = k + (k >= agent)
            z[depth, k] = (extras.heights[other] - own + extras.rises[depth, other]) / scene.radius
    centres = _centres(extras.obstacles, agent, scene)
    balls = np.zeros((4, padded(len(centres))), np.float32)
    for k in range(len(centres)):
        balls[0, k], balls[1, k] = centres[k].real, centres[k].imag
        balls[2, k] = (extras.obstacles[k, 2] - own) / scene.radius
        balls[3, k] = extras.obstacles[k, 3] / scene.radius
    obstacles = Balls(balls[0], balls[1], balls[2], balls[3], len(centres), extras.obstacle_stamps)
    tile = np.empty((graph.children.shape[1] + 1, WIDTH))
    x, y, number = discs
    return Spheres(
        x, y, number, z, graph.heights, tile, obstacles, extras.grid, extras.stamps, extras.retina
    )
