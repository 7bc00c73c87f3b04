"""The commands for channels, and for actions whose outcomes are uncertain."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from hpcswarm import futures
from hpcswarm.cli.calculations import PICTURE, TABLE, Request, calculation
from hpcswarm.cli.futures.graphs import DIRECTED, FILE, tabulate_nodes
from hpcswarm.cli.options import flags_of, switch
from hpcswarm.errors import InputError
from hpcswarm.futures.parameters import Choice, Foresight, Moves, Precision

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hpcswarm.numerics.arrays import Floats

_WORLD = [
    FILE,
    click.Option(["--state"], metavar="NAME", help="Only this state: a name, or a cell x,y."),
    switch("--graph", "FILE is a map, a list of edges or a matrix, and its edges are the actions."),
    DIRECTED,
    *flags_of(Moves),
]


def _world(request: Request) -> futures.Transitions:
    moves = request.settings(Moves)
    if request["graph"]:
        graph = futures.read_graph(request["file"], directed=request["directed"])
        return futures.Transitions.from_graph(graph, **dict(moves))
    if moves != Moves() or request["directed"]:
        raise InputError("--stay, --failure and --directed apply only with --graph")
    return futures.read_transitions(request["file"])


def _bars(request: Request, names: list[str], values: Floats, column: str, label: str) -> None:
    def paint(figure: Figure) -> None:
        from hpcswarm.view.futures import draw_bars

        draw_bars(names, values, figure.add_subplot(ylabel=column), label)

    request.draw(paint)
    request.tabulate([column, label], names, values)


def _heights(request: Request, graph: futures.Graph, heights: Floats, label: str) -> None:
    def paint(figure: Figure) -> None:
        from hpcswarm.view.futures import draw_landscape

        draw_landscape(graph, heights, figure.add_subplot(), label=label)

    request.draw(paint)


@calculation(FILE, *flags_of(Precision), TABLE, PICTURE)
def capacity(request: Request) -> None:
    """Find the capacity of a channel, from a row of chances for each input."""
    limits, channel = dict(request.settings(Precision)), futures.read_channel(request["file"])
    found = request.compute(lambda team, _: futures.capacity(channel, comm=team, **limits))
    rows = [str(row + 1) for row in range(len(found.inputs))]
    _bars(request, rows, found.inputs, "row", "chance")
    lines = (
        (f"row {row}", f"{chance:.6f}") for row, chance in zip(rows, found.inputs, strict=True)
    )
    request.finish(found._asdict(), f"capacity {found.bits:.10f} bits, to {found.gap:.1g}", lines)


@calculation(*_WORLD, *flags_of(Foresight), *flags_of(Precision), TABLE, PICTURE)
def empowerment(request: Request) -> None:
    """Find n-step empowerment, from rows of state, action, next and probability."""
    horizon, limits = request.settings(Foresight).horizon, dict(request.settings(Precision))
    world, title = _world(request), f"empowerment at horizon {horizon}"
    if (state := request["state"]) is None:
        bits = request.compute(
            lambda team, _: futures.empowerments(world, horizon, **limits, comm=team)
        )
        _heights(request, world.graph, bits, "empowerment in bits")
        tabulate_nodes(request, world.graph, bits=bits)
        states = [world.graph.label(k) for k in range(len(bits))]
        lines = ((label, f"{value:.10f}") for label, value in zip(states, bits, strict=True))
        request.finish({"states": states, "bits": bits}, f"{title}, in bits", lines)
        return
    found = request.compute(lambda *_: futures.empowerment(world, state, horizon, **limits))
    order = (-found.chances.round(9)).argsort(kind="stable")
    names = [" ".join(sequence) for sequence in found.sequences[order]]
    _bars(request, names, chances := found.chances[order], "sequence", "chance")
    lines = ((f"{chance:.6f}", name) for name, chance in zip(names, chances, strict=True))
    request.finish(found._asdict(), f"{title}: {found.bits:.10f} bits, to {found.gap:.1g}", lines)


@calculation(*_WORLD, *flags_of(Choice), TABLE, PICTURE)
def actions(request: Request) -> None:
    """Find the entropy that each action keeps open, and the best action in each state."""
    import numpy as np

    choice, world = request.settings(Choice), _world(request)
    title = f"{choice.measure} at horizon {choice.horizon}, in nats"
    graph, names = world.graph, world.actions.tolist()
    place = None if request["state"] is None else graph.index(request["state"])
    table = request.compute(
        lambda team, progress: futures.action_entropies(
            world, **dict(choice), comm=team, progress=progress
        )
    )
    if place is not None:
        _bars(request, names, table[place], "action", choice.measure)
        lines = ((n, f"{v:.10g}") for n, v in zip(names, table[place], strict=True) if v >= 0)
        request.finish({"actions": names, "entropies": table[place]}, title, lines)
        return
    best, heights = np.nan_to_num(table, nan=-1).round(10).argmax(axis=1), np.fmax.reduce(table, 1)
    _heights(request, graph, heights, f"{choice.measure} after the best action")
    tabulate_nodes(request, graph, **dict(zip(names, table.T, strict=True)))
    states = [graph.label(k) for k in range(len(graph))]
    texts = (
        f"{h:.10g} by {names[k]}" if h >= 0 else "no action"
        for k, h in zip(best, heights, strict=True)
    )
    fields = {"states": states, "actions": names, "entropies": table}
    request.finish(fields, title, zip(states, texts, strict=True))
