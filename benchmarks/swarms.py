"""Measuring a swarm, and reading tracks."""

import numpy as np
from scipy import spatial
from scipy.sparse import coo_array, csgraph

import hpcswarm
from benchmarks.tables import BESIDE, Table, alone, beside
from benchmarks.timing import least_cpu, race
from hpcswarm.analysis import measures
from hpcswarm.analysis.correlations import pair_sums
from hpcswarm.analysis.groups import group_labels
from hpcswarm.numerics.arrays import Floats

MEASURES = Table("measures", "Task", *BESIDE)

_LINK = 20.0


def scattered(agents: int, dim: int = 2) -> tuple[Floats, float]:
    """Bodies of radius 1 as dense as a flock's start, and the side of their square or cube."""
    side = {2: 14, 3: 5.5}[dim] * agents ** (1 / dim)
    return side * np.random.default_rng().random((agents, dim)), side


@MEASURES.cases(
    "Opacity of {:,} in {}D{}",
    (200, 3, ""),
    (2000, 3, ""),
    (500, 2, ""),
    (10_000, 2, ""),
    (2000, 2, ", in a box"),
)
def _opacity(agents: int, dim: int, boxed: str) -> list[str]:
    places, side = scattered(agents, dim)
    box = (side,) * dim if boxed else None
    return alone(
        *least_cpu(lambda: measures.opacity(places, 1, box=box)),
        limit=2e-3 + 5e-9 * dim**2 * agents**2,
    )


@MEASURES.cases("Groups of {:,} in a box", (10_000,))
def _groups(agents: int) -> list[str]:
    import freud

    freud.parallel.set_num_threads(1)
    places, side = scattered(agents)
    system = freud.Box.square(side), np.pad(places - side / 2, [(0, 0), (0, 1)])

    def with_scipy() -> object:
        pairs = spatial.cKDTree(places, boxsize=side).query_pairs(_LINK, output_type="ndarray")
        links = coo_array((np.ones(len(pairs)), pairs.T), shape=(agents, agents))
        return csgraph.connected_components(links, directed=False)

    peers = {
        "scipy": with_scipy,
        "freud": lambda: freud.cluster.Cluster().compute(system, neighbors={"r_max": _LINK}),
    }
    return beside(*race(lambda: group_labels(places, _LINK, (side, side)), peers))


@MEASURES.cases("The correlation function of {:,} in a box", (1000,))
def _correlation(agents: int) -> list[str]:
    import freud

    freud.parallel.set_num_threads(1)
    (places, side), velocities = scattered(agents), scattered(agents)[0]
    system = freud.Box.square(side), np.pad(places - side / 2, [(0, 0), (0, 1)])
    function = freud.density.CorrelationFunction(round(side / 4), 0.499 * side)
    peers = {"freud": lambda: function.compute(system, velocities @ [1, 1j])}
    return beside(*race(lambda: pair_sums(places, velocities, 2, (side, side)), peers))


@MEASURES.cases("All measures of a frame of {:,} in {}D", (50, 2), (500, 2), (500, 3))
def _everything(agents: int, dim: int) -> list[str]:
    film = scattered(agents, dim)[0] + np.random.default_rng().random((20, agents, dim))
    return alone(least_cpu(lambda: hpcswarm.measure(film, radius=1, threads=1))[0] / len(film))


@MEASURES.cases("Tracks from a table of {:,} rows", (1_000_000,))
def _table(rows: int) -> list[str]:
    import pandas

    def with_pandas() -> object:
        return pandas.read_csv("a.csv", float_precision="round_trip").sort_values(["frame", "id"])

    hpcswarm.export(np.random.default_rng().random((rows // 100, 100, 2)), "a.csv")
    return beside(*race(lambda: hpcswarm.open_tracks("a.csv"), {"pandas": with_pandas}))
