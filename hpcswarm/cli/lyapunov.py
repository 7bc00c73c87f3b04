"""The command that says whether a particle swarm's parameters are stable."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hpcswarm.cli import options, report
from hpcswarm.cli.options import flags_of, switch, take
from hpcswarm.pso import stability
from hpcswarm.pso.stability.parameters import Estimator, Particle, Questions, Sampling

if TYPE_CHECKING:
    from hpcswarm.parallel.team import Team

_SWITCHES = {
    "escape": "Also find how often a particle gets 1e6 times farther out before 1e6 times nearer.",
    "measure": "Also list the invariant measure.",
    "curves": "Also list the critical and mean-square curves for this split of alpha.",
}


@click.command(
    params=[
        *flags_of(Particle),
        *flags_of(Estimator, ["method", "tolerance", "max_steps", "seed"]),
        *flags_of(Questions),
        *(switch(f"--{name}", text) for name, text in _SWITCHES.items()),
        *flags_of(Sampling, ["samples"]),
        click.Option(
            ["--picture"], metavar="FILE", help="Draw the curves and the measure: PNG, PDF or SVG."
        ),
        *(options.OVERWRITE, options.THREADS, options.CONFIG, options.JSON),
    ]
)
def lyapunov(picture: str | None, threads: int | None, as_json: bool, **given: Any) -> None:
    """Say whether a particle swarm's parameters are stable, and how far from the edge."""
    from hpcswarm.parallel.team import team_of

    particle, estimator = Particle(**take(given, Particle)), Estimator(**take(given, Estimator))
    questions = Questions(**take(given, Questions))
    sampling = Sampling(
        **take(given, Sampling), steps=questions.finite_time or 1, seed=estimator.chosen_seed()
    )
    target = None
    if picture is not None:
        from hpcswarm.view.figures import picture_path

        target = picture_path(picture, given["overwrite"])

    with team_of(click.get_current_context().obj, threads) as team:
        settings = estimator.replace(seed=sampling.seed).model_dump()
        result = stability.lyapunov(*particle.values, **settings, comm=team)
        answers = dict(_answers(particle, questions, given, sampling, team))
        if target:
            _draw(result, answers.get("finite_time"), target, team)

    if as_json:
        plain = {name: _plain(answer) for name, answer in answers.items()}
        report.print_json(result.numbers() | plain | {"picture": target})
        return
    click.echo(result)
    for name, text in _lines(result, questions, answers):
        click.echo(f"  {name:<24} {text}")
    if result.steps or any(hasattr(answer, "seed") for answer in answers.values()):
        click.echo(f"  {'seed':<24} {sampling.seed}")
    if measure := answers.get("measure"):
        _table(angle=measure.angles, density=measure.density)
    if curves := answers.get("curves"):
        _table(omega=curves.omega, critical=curves.critical, mean_square=curves.mean_square)
    if target:
        click.echo(f"wrote {target}")


def _answers(
    particle: Particle, questions: Questions, wanted: dict[str, Any], sampling: Sampling, team: Team
) -> Iterator[tuple[str, Any]]:
    """Whatever is asked beside the exponent, by its key in the JSON."""
    values, order, gap = particle.values, questions.order, questions.gap
    common: dict[str, Any] = {"seed": sampling.seed, "comm": team}
    if order is not None:
        yield "generalised", stability.generalised_exponent(*values, order, **common)
    common["samples"] = sampling.samples
    if steps := questions.finite_time:
        yield "finite_time", stability.finite_time_exponents(*values, steps, **common)
    if wanted["escape"]:
        yield "escape", stability.escape_probability(*values, **common)
    if gap is not None:
        yield "convergence", stability.convergence_probability(*values, gap, **common)
        edge = stability.neutral_alpha(particle.omega, gap, particle.split, **common)
        yield "neutral_alpha", edge
    if wanted["measure"]:
        yield "measure", stability.invariant_measure(*values)
    if wanted["curves"]:
        yield "curves", stability.critical_curves(split=particle.split, comm=team)


def _plain(answer: Any) -> dict[str, Any]:
    """Without the exponent of every single particle."""
    return {name: value for name, value in answer._asdict().items() if name != "exponents"}


def _lines(
    result: stability.Stability, questions: Questions, answers: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    shown = report.with_error
    how = f"{result.steps:.2g} steps" if result.steps else "the invariant measure"
    yield "Lyapunov exponent", f"{shown(result.exponent, result.error)}, from {how}"
    yield "L(2), exact", f"{result.mean_square_exponent:.6g}"
    if moment := answers.get("generalised"):
        yield f"L({questions.order:g}), resampled", shown(moment.value, moment.error)
    if growth := answers.get("finite_time"):
        rest = f"{growth.growing:.1%} grow; that of the mean size is {growth.of_mean:.4g}"
        yield f"over {questions.finite_time} steps", f"{shown(growth.mean, growth.error)}; {rest}"
    if fate := answers.get("escape"):
        rest = f"captured {fate.captured:.4g}, undecided {fate.undecided:.4g}"
        yield "escape probability", f"{shown(fate.escaped, fate.error)}; {rest}"
    if share := answers.get("convergence"):
        edge = answers["neutral_alpha"]
        yield f"converging, gap {questions.gap:g}", shown(share.value, share.error)
        yield "neutral at alpha", shown(edge.value, edge.error)


def _table(**columns: Any) -> None:
    click.echo("\n" + "".join(f"{name:>14}" for name in columns))
    for row in zip(*columns.values(), strict=True):
        click.echo("".join(f"{value:14.5g}" for value in row))


def _draw(result: stability.Stability, growth: Any, target: Path, team: Team) -> None:

    from hpcswarm.view.figures import blank_figure, save
    from hpcswarm.view.stability import draw_finite_time, draw_measure, draw_verdict

    count = 3 if growth else 2
    figure = blank_figure(5 * count, 4.2)
    panels = figure.subplots(1, count)
    curves = stability.critical_curves(split=result.particle.split, comm=team)
    draw_verdict(result, curves, panels[0])
    draw_measure(stability.invariant_measure(*result.particle.values), panels[1])
    if growth:
        draw_finite_time(growth, panels[2])
    save(figure, target)
