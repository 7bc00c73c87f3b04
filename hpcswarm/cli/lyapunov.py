"""The command that says whether a particle swarm's parameters are stable."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from hpcswarm.cli import report
from hpcswarm.cli.calculations import PICTURE, Request, calculation
from hpcswarm.cli.methods import sweep_of
from hpcswarm.cli.options import flags_of, switch
from hpcswarm.pso import stability
from hpcswarm.pso.stability.parameters import Question

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hpcswarm.parallel.team import Team

_TABLES = {"measure": ("angles", "density"), "curves": ("omega", "critical", "mean_square")}


@calculation(
    *flags_of(Question),
    switch("--measure", "Also list the invariant measure."),
    switch("--curves", "Also list the critical and mean-square curves for this split of alpha."),
    PICTURE,
)
def lyapunov(request: Request) -> None:
    """Say whether a particle swarm's parameters are stable, and how far from the edge."""
    from hpcswarm.pso.stability.answers import answer

    question, is_drawn = request.settings(Question), "picture" in request.files

    def work(team: Team, _: object) -> tuple[stability.Stability, dict[str, Any]]:
        result, further = answer(question, team)
        if request["measure"] or is_drawn:
            further["measure"] = stability.invariant_measure(*question.values)
        if request["curves"] or is_drawn:
            further["curves"] = stability.critical_curves(split=question.split, comm=team)
        return result, further

    result, further = request.compute(work)
    panels = 2 + ("finite_time" in further)
    request.draw(lambda figure: _paint(figure, panels, result, further), 5 * panels, 4.2)
    fields = {
        name: {key: value for key, value in found._asdict().items() if key != "exponents"}
        for name, found in further.items()
        if name not in _TABLES or request[name]
    }
    request.finish(result.numbers() | fields, str(result), _lines(question, result, further))
    for name, columns in _TABLES.items():
        if request[name] and not request["as_json"]:
            click.echo("\n" + "".join(f"{column:>14}" for column in columns))
            for row in zip(*(fields[name][column] for column in columns), strict=True):
                click.echo("".join(f"{value:14.5g}" for value in row))


def _lines(
    question: Question, result: stability.Stability, further: dict[str, Any]
) -> Iterator[tuple[str, object]]:
    shown = report.with_error
    how = f"{result.steps:.2g} steps" if result.steps else "the invariant measure"
    yield "Lyapunov exponent", f"{shown(result.exponent, result.error)}, from {how}"
    yield "L(2), exact", f"{result.mean_square_exponent:.6g}"
    if moment := further.get("generalised"):
        yield f"L({question.order:g}), resampled", shown(moment.value, moment.error)
    if growth := further.get("finite_time"):
        rest = f"{growth.growing:.1%} grow; that of the mean size is {growth.of_mean:.4g}"
        yield f"over {question.finite_time} steps", f"{shown(growth.mean, growth.error)}; {rest}"
    if fate := further.get("escape"):
        rest = f"captured {fate.captured:.4g}, undecided {fate.undecided:.4g}"
        yield "escape probability", f"{shown(fate.escaped, fate.error)}; {rest}"
    if share := further.get("convergence"):
        edge = further["neutral_alpha"]
        yield f"converging, gap {question.gap:g}", shown(share.value, share.error)
        yield "neutral at alpha", shown(edge.value, edge.error)
    if result.steps or further.keys() - _TABLES:
        yield "seed", question.seed


def _paint(
    figure: Figure, panels: int, result: stability.Stability, further: dict[str, Any]
) -> None:
    from hpcswarm.view.stability import draw_finite_time, draw_measure, draw_verdict

    left, middle, *right = figure.subplots(1, panels)
    draw_verdict(result, further["curves"], left)
    draw_measure(further["measure"], middle)
    for axes in right:
        draw_finite_time(further["finite_time"], axes)


SWEEPS = [sweep_of(lyapunov, "lyapunov", flags_of(Question))]
