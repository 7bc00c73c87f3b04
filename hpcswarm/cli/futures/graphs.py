"""The commands that climb a landscape."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import click

from hpcswarm import futures
from hpcswarm.cli import report
from hpcswarm.cli.futures.shared import COMMON, CSV, SWEEP, Request, seed_of
from hpcswarm.cli.options import flags_of, switch, take
from hpcswarm.errors import InputError
from hpcswarm.futures.parameters import Maze, Outlook
from hpcswarm.parameters import Seeded

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hpcswarm.numerics.arrays import Floats, Integers

DIRECTED = switch("--directed", "A list's edges lead one way only.")
_CLIMBING = [
    *flags_of(Outlook, ["measure", "horizon", "samples", "distance", "seed"]),
    click.Option(["--start"], metavar="NODE", help="Where the walk begins: a name, or a cell x,y."),
    *(CSV, *SWEEP, *COMMON),
]


@click.command(params=_CLIMBING)
def well(**given: Any) -> int:
    """Climb out of the C-shaped well, or fail to."""
    return _climb(futures.well(), take(given, Outlook), Request(given))


@click.command(params=[click.Argument(["file"]), DIRECTED, *_CLIMBING])
def graph(file: str, directed: bool, **given: Any) -> int:
    """Measure and climb your own map, list of edges or matrix."""
    settings, request = take(given, Outlook), Request(given)
    return _climb(futures.read_graph(file, directed=directed), settings, request)


def _climb(graph: futures.Graph, settings: dict[str, Any], request: Request) -> int:
    start = graph.start if request.given["start"] is None else graph.index(request.given["start"])
    if request.needs_scan:
        from hpcswarm.futures.scans import Climbs

        if start is None and request.is_sweep:
            raise InputError("a scan follows a walk: say with --start where that begins")
        return request.scan(Climbs, settings, Climbs.inputs_of(graph, start or 0))
    with request.team() as team, report.progress("node", request.given["quiet"]) as progress:
        heights, errors, outlook = futures.landscape(
            graph, **settings, comm=team, progress=progress
        )
    walk = None if start is None else futures.climb(graph, heights, graph.label(start))
    request.draw(lambda figure: _paint(figure, graph, heights, walk, outlook))
    tabulate_nodes(request, graph, height=heights, **{"error": errors} if outlook.samples else {})

    nodes = {} if walk is None else {"start": walk[0], "end": walk[-1]}
    nodes |= {"highest": heights.argmax(), "lowest": heights.argmin()}
    fields = outlook.model_dump() | {"nodes": len(graph), "edges": graph.matrix.nnz}
    lines = []
    for name, node in nodes.items():
        fields |= {name: graph.label(node), f"{name}_height": heights[node]}
        height = (
            report.with_error(heights[node], errors[node])
            if errors[node]
            else f"{heights[node]:.10g}"
        )
        lines.append((name, f"{height} at {graph.label(node)}"))
    if walk is not None:
        fields["walk"] = [graph.label(node) for node in walk]
        lines.insert(2, ("steps", str(len(walk) - 1)))
    what = "ln paths" if outlook.measure == "paths" else outlook.measure
    title = f"{what} at horizon {outlook.horizon}, on {len(graph)} nodes"
    request.finish(fields, title + f", seed {outlook.seed}" * bool(outlook.samples), lines)
    return 0


def tabulate_nodes(request: Request, graph: futures.Graph, /, **columns: Floats) -> None:
    """Save a row for each node, if a table is wanted."""
    if graph.cells is not None:
        names, labels = ["x", "y"], [*graph.cells.T]
    else:
        names, labels = ["node"], [range(len(graph)) if graph.names is None else graph.names]
    request.tabulate([*names, *columns], zip(*labels, *columns.values(), strict=True))


def _paint(
    figure: Figure, graph: futures.Graph, heights: Floats, walk: Integers | None, outlook: Outlook
) -> None:
    from hpcswarm.view.futures import UNITS, draw_landscape

    axes = figure.add_subplot(title=f"horizon {outlook.horizon}")
    draw_landscape(graph, heights, axes, walk, UNITS[outlook.measure])


@click.command(params=[*flags_of(Maze), *flags_of(Seeded), *SWEEP, *COMMON])
def maze(**given: Any) -> int:
    """Find the least horizon that leads out of a random maze."""
    settings, request = take(given, Maze), Request(given)
    if request.needs_scan:
        from hpcswarm.futures.scans import Mazes

        return request.scan(Mazes, settings)
    plan, seed = Maze(**settings), seed_of(given)
    found = futures.solve_maze(seed=seed, **settings)

    def paint(figure: Figure) -> None:
        graph, horizon = futures.maze(seed=seed, **settings), found.horizon
        outlook = Outlook(
            measure=plan.measure, horizon=found.length if math.isnan(horizon) else horizon
        )
        heights = futures.landscape(graph, outlook.measure, outlook.horizon, threads=1).heights
        _paint(figure, graph, heights, futures.climb(graph, heights), outlook)

    request.draw(paint, 8, 6.6)
    horizon = (
        f"{found.horizon:.0f}" if found.solved else f"none up to {plan.last_horizon} solves it"
    )
    request.finish(
        found._asdict() | {"seed": seed, "parameters": plan.model_dump()},
        f"{plan.measure} in a maze of {plan.side} by {plan.side}, seed {seed}",
        [("horizon", horizon), ("length", found.length)],
    )
    return 0
