"""Swarm Chemistry and the Vicsek model, per particle and step of a run with its measures."""

import math
from collections.abc import Callable

import numpy as np
from scipy import spatial

import hpcswarm
from benchmarks import yardstick
from benchmarks.tables import BESIDE, Table, alone, beside
from benchmarks.timing import Action, fresh_seed, least_cpu, race
from hpcswarm import Chemistry, Vicsek
from hpcswarm.model import Model, State
from hpcswarm.numerics.arrays import Floats, Integers

CHEMISTRY = Table("chemistry", "Particles", *BESIDE)
VICSEK = Table("vicsek", "Neighbours and particles", *BESIDE)

NOISE = 0.5
# At this density, yellows in the plane neither spread nor shrink.
_SETTLED_SIDE = 155


def running(model: Model, steps: int, start: State | None = None) -> Callable[[], hpcswarm.Run]:
    """A run on one core that records no frames."""
    seed = fresh_seed()
    return lambda: hpcswarm.run(model, steps=steps, every=10**9, seed=seed, start=start, threads=1)


def mixture(particles: int, dim: int = 2, reds: float = 1 / 7, side: float = 100) -> Chemistry:
    """The thesis's mixture, as dense at the start as 350 particles within `side`."""
    count, side = round(reds * particles), side * (particles / 350) ** (1 / dim)
    return Chemistry(dim=dim, side=side, count_1=particles - count, count_2=count)


def _particle_step(model: Chemistry, steps: int, start: State | None = None) -> float:
    return least_cpu(running(model, steps, start))[0] / steps / model.particles


# The rates of Sayama's Java and of a port to JavaScript, in millions a second.
@CHEMISTRY.cases("The mixture, {:,}", (350, 5000, 0.77, 0.95, 10), (5000, 500, 0.076, 0.062, 50))
def _in_the_plane(particles: int, steps: int, java: float, port: float, target: float) -> list[str]:
    peers = {"Java": yardstick.carried_over(java), "JavaScript": yardstick.carried_over(port)}
    # The target is stated in the Java.
    target *= min(peers.values()) / peers["Java"]
    return beside(_particle_step(mixture(particles), steps), peers, target)


@CHEMISTRY.cases("The mixture in 3D, {:,}", (350, 2000), (5000, 100))
def _in_space(particles: int, steps: int) -> list[str]:
    return alone(_particle_step(mixture(particles, 3), steps))


@CHEMISTRY.cases("Yellows at one density, {:,}", (3500,), (35_000,), (350_000,))
def _yellows(particles: int) -> list[str]:
    return alone(_particle_step(mixture(particles, 2, 0, _SETTLED_SIDE), 700_000 // particles + 4))


@CHEMISTRY.cases("The same with 1% very far away, {:,}", (350_000,))
def _with_escapees(particles: int) -> list[str]:
    model = mixture(particles, 2, 0, _SETTLED_SIDE)
    start = model.first_state(fresh_seed(), None)
    start["position"][::100] *= 1e7
    return alone(_particle_step(model.replace(side=None), 6, start))


def _beside_steps(
    model: Vicsek, start: State, peers: dict[str, Action]
) -> tuple[float, dict[str, float]]:
    """Our run goes on long enough to hide its set-up. A peer's action is one step."""
    steps = max(20, 300_000 // model.count)
    ours, theirs = race(running(model, steps, start), peers, model.count)
    return ours / steps, theirs


# Settled particles cluster, and have more neighbours. The last number is the rate of the fastest
# C++ that was found, in float32.
@VICSEK.cases(
    "Metric in {}D, {:,} after {} steps",
    *((2, 400, 300, 0), (2, 10**4, 300, 5.3), (2, 10**5, 0, 3.5), (3, 10**4, 100, 0)),
)
def _metric(dim: int, agents: int, settling: int, compiled: float) -> list[str]:
    from vicsek.models.particle import Particle
    from vicsek.models.vicsek import Vicsek as Peer

    peers = {"C++": yardstick.carried_over(compiled)} if compiled else {}
    model = Vicsek(agents=agents, dim=dim, vectorial_noise=NOISE)
    start = running(model, settling)().state
    pairs = zip(start["position"], start["velocity"], strict=True)
    particles = [Particle(position, velocity, name="", type="") for position, velocity in pairs]
    peer = Peer(model.side, particles, 1.0, model.speed, NOISE, seed=fresh_seed())
    ours, timed = _beside_steps(model, start, {"pyvicsek": peer.step})
    return beside(ours, peers | timed)


@VICSEK.cases(
    "{} in {} space, {:,}",
    *((rule, space, 10**4) for rule in ("Nearest", "Voronoi") for space in ("periodic", "open")),
)
def _topological(rule: str, boundary: str, agents: int) -> list[str]:
    model = Vicsek(agents=agents, neighbours=rule.lower(), boundary=boundary, vectorial_noise=NOISE)
    start = running(model, 40)().state
    searches = (_nearest if rule == "Nearest" else _voronoi)(model, start["position"])
    steps = {name: _numpy_step(start, search) for name, search in searches.items()}
    return beside(*_beside_steps(model, start, steps))


Search = Callable[[], tuple[Integers, Integers]]
"""Gives each particle that sees another, and that other."""


def _numpy_step(state: State, search: Search) -> Action:
    """What a user would write round a library's search."""
    position, velocity, random = state["position"], state["velocity"], np.random.default_rng()

    def step() -> Floats:
        own, other = search()
        x, y = (row + np.bincount(own, row[other], len(row)) for row in velocity.T.copy())
        angles = np.arctan2(y, x) + NOISE * random.uniform(-math.pi, math.pi, len(x))
        return np.asarray(position + np.stack([np.cos(angles), np.sin(angles)], axis=1))

    return step


def _nearest(model: Vicsek, points: Floats) -> dict[str, Search]:
    from pykdtree.kdtree import KDTree

    k, box = model.nearest, model.periodic_box()
    own = np.arange(len(points)).repeat(k)

    def with_scipy() -> tuple[Integers, Integers]:
        return own, spatial.cKDTree(points, boxsize=box).query(points, k + 1)[1][:, 1:].ravel()

    def with_pykdtree() -> tuple[Integers, Integers]:
        images, whose = _with_images(model, points)
        return own, whose[KDTree(images).query(points, k + 1)[1][:, 1:].ravel()]

    return {"scipy": with_scipy, "pykdtree": with_pykdtree}


def _voronoi(model: Vicsek, points: Floats) -> dict[str, Search]:
    import triangle

    def by(edges_of: Callable[[Floats], tuple[Integers, Integers]]) -> tuple[Integers, Integers]:
        images, whose = _with_images(model, points)
        own, other = edges_of(images)
        return own[own < len(points)], whose[other[own < len(points)]]

    def of_scipy(images: Floats) -> tuple[Integers, Integers]:
        starts, others = spatial.Delaunay(images).vertex_neighbor_vertices
        return np.arange(len(images)).repeat(np.diff(starts)), others

    def of_triangle(images: Floats) -> tuple[Integers, Integers]:
        edges = triangle.triangulate({"vertices": images}, "Qe")["edges"]
        return edges.ravel(), edges[:, ::-1].ravel()

    return {"scipy": lambda: by(of_scipy), "triangle": lambda: by(of_triangle)}


def _with_images(model: Vicsek, points: Floats) -> tuple[Floats, Integers]:
    """For a library that knows no box: the points, then their images near it, and whose each is."""
    whose, margin = np.arange(len(points)), 5.0
    for shift in np.diag(model.periodic_box() or []):
        low, high = (
            (points @ shift / model.side < margin),
            (points @ shift / model.side > model.side - margin),
        )
        points = np.concatenate([points, points[low] + shift, points[high] - shift])
        whose = np.concatenate([whose, whose[low], whose[high]])
    return points, whose
