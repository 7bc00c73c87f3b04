"""The commands that climb a landscape."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from hpcswarm import futures
from hpcswarm.cli import report
from hpcswarm.cli.calculations import PICTURE, TABLE, Request, calculation
from hpcswarm.cli.methods import sweep_of
from hpcswarm.cli.options import flags_of, switch
from hpcswarm.errors import InputError
from hpcswarm.futures.parameters import Maze, Outlook

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hpcswarm.model import State
    from hpcswarm.numerics.arrays import Floats, Integers

FILE, DIRECTED = click.Argument(["file"]), switch("--directed", "A list's edges lead one way only.")
_WELL = [
    *flags_of(Outlook),
    click.Option(["--start"], metavar="NODE", help="Where the walk begins: a name, or a cell x,y."),
]


@calculation(*_WELL, TABLE, PICTURE)
def well(request: Request) -> None:
    """Climb out of the C-shaped well, or fail to."""
    _climb(request)


@calculation(FILE, DIRECTED, *_WELL, TABLE, PICTURE)
def graph(request: Request) -> None:
    """Measure and climb your own map, list of edges or matrix."""
    _climb(request)


def _graph(given: dict[str, Any]) -> futures.Graph:
    """The user's graph or else the well, with the user's start."""
    if "file" in given:
        graph = futures.read_graph(given.pop("file"), directed=given.pop("directed"))
    else:
        graph = futures.well()
    if (start := given.pop("start")) is not None:
        graph.start = graph.index(start)
    return graph


def _climb(request: Request) -> None:
    settings, graph = request.settings(Outlook).model_dump(), _graph(request.given)
    heights, errors, outlook = request.compute(
        lambda team, progress: futures.landscape(graph, **settings, comm=team, progress=progress)
    )
    walk = None if graph.start is None else futures.climb(graph, heights)
    request.draw(lambda figure: _paint(figure, graph, heights, walk, outlook))
    tabulate_nodes(request, graph, height=heights, **{"error": errors} if outlook.samples else {})

    nodes = {} if walk is None else {"start": walk[0], "end": walk[-1]}
    nodes |= {"highest": heights.argmax(), "lowest": heights.argmin()}
    fields = outlook.model_dump() | {"nodes": len(graph), "edges": graph.matrix.nnz}
    lines = []
    for name, node in nodes.items():
        height, error = heights[node], errors[node]
        fields |= {name: graph.label(node), f"{name}_height": height}
        text = report.with_error(height, error) if error else f"{height:.10g}"
        lines.append((name, f"{text} at {graph.label(node)}"))
    if walk is not None:
        fields["walk"] = [graph.label(node) for node in walk]
        lines.insert(2, ("steps", str(len(walk) - 1)))
    what = "ln paths" if outlook.measure == "paths" else outlook.measure
    title = f"{what} at horizon {outlook.horizon}, on {len(graph)} nodes"
    request.finish(fields, title + f", seed {outlook.seed}" * bool(outlook.samples), lines)


def _as_inputs(given: dict[str, Any]) -> State:
    from hpcswarm.futures.methods import Climbs

    if (graph := _graph(given)).start is None:
        raise InputError("a sweep follows a walk: say with --start where that begins")
    return Climbs.start_of(graph)


def tabulate_nodes(request: Request, graph: futures.Graph, /, **columns: Floats) -> None:
    """Save a row for each node, if a table is wanted."""
    if graph.cells is not None:
        names, labels = ["x", "y"], [*graph.cells.T]
    else:
        names, labels = ["node"], [range(len(graph)) if graph.names is None else graph.names]
    request.tabulate([*names, *columns], *labels, *columns.values())


def _paint(
    figure: Figure, graph: futures.Graph, heights: Floats, walk: Integers | None, outlook: Outlook
) -> None:
    from hpcswarm.view.futures import UNITS, draw_landscape

    axes = figure.add_subplot(title=f"horizon {outlook.horizon}")
    draw_landscape(graph, heights, axes, walk, UNITS[outlook.measure])


@calculation(*flags_of(Maze), PICTURE)
def maze(request: Request) -> None:
    """Find the least horizon that leads out of a random maze."""
    plan = request.settings(Maze)
    found = request.compute(lambda *_: futures.solve_maze(**dict(plan)))

    def paint(figure: Figure) -> None:
        graph, horizon = futures.maze(**dict(plan)), found.horizon if found.solved else found.length
        heights, _, outlook = futures.landscape(
            graph, plan.measure, int(horizon), comm=request.team
        )
        _paint(figure, graph, heights, futures.climb(graph, heights), outlook)

    request.draw(paint, 8, 6.6)
    failure = f"none up to {plan.last_horizon} solves it"
    request.finish(
        found._asdict() | {"seed": plan.seed, "parameters": dict(plan)},
        f"{plan.measure} in a maze of {plan.side} by {plan.side}, seed {plan.seed}",
        [("horizon", int(found.horizon) if found.solved else failure), ("length", found.length)],
    )


SWEEPS = [
    sweep_of(well, "futures-graph", _WELL, _as_inputs),
    sweep_of(graph, "futures-graph", [FILE, DIRECTED, *_WELL], _as_inputs),
    sweep_of(maze, "futures-maze", flags_of(Maze)),
]
