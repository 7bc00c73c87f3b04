"""The commands for a particle in a box, and for the lava game."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from hpcswarm import futures
from hpcswarm.cli import options, report
from hpcswarm.cli.futures.shared import COMMON, CSV, SWEEP, Request, seed_of
from hpcswarm.cli.options import flags_of, take
from hpcswarm.engine.files import output_path, replacing
from hpcswarm.errors import InputError
from hpcswarm.futures.parameters import Drift, Game, Schooling
from hpcswarm.parameters import Seeded

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _numbers(name: str, text: str) -> list[float]:
    try:
        return [float(word) for word in text.strip("()[]").replace(",", " ").split()]
    except ValueError:
        raise InputError(f"{name} = {text}: give a number for each axis, as in 0.1,0.2") from None


@click.command(
    params=[
        click.Option(["--position"], default="0.1", metavar="X,Y", help="[default: 0.1]"),
        click.Option(["--sides"], default="1", metavar="X,Y", help="Of the box.  [default: 1]"),
        *(*flags_of(Drift), CSV, *SWEEP, *COMMON),
    ]
)
def box(position: str, sides: str, **given: Any) -> int:
    """Move a particle in a box by its causal entropic force."""
    from hpcswarm.futures.forces import checked
    from hpcswarm.futures.scans import Boxes

    settings, request = take(given, Drift), Request(given)
    here, walls = checked(_numbers("position", position), _numbers("sides", sides))
    if request.needs_scan:
        return request.scan(Boxes, settings, {"position": here, "sides": walls})
    drift = Drift(**settings)
    drift = drift.replace(seed=drift.chosen_seed())
    with request.team() as team, report.progress("move", given["quiet"]) as progress:
        diffusion = drift.model_dump(exclude={"mobility", "moves"})
        first = futures.entropic_force(here, walls, **diffusion, comm=team)
        trail = futures.entropic_drift(
            here, walls, **drift.model_dump(), comm=team, progress=progress
        )

    def paint(figure: Figure) -> None:
        from hpcswarm.view.futures import draw_trail

        draw_trail(trail, walls, figure.add_subplot())

    request.draw(paint)
    axes = [f"x{k + 1}" for k in range(len(here))]
    request.tabulate(["move", *axes], ([k, *row] for k, row in enumerate(trail.positions)))
    force = ", ".join(map(report.with_error, first.force, first.error))
    lines = [
        ("entropy", report.with_error(first.entropy, first.entropy_error)),
        ("force", force if first.survivors.all() else "unknown: no path survives"),
        (f"after {drift.moves} moves", ", ".join(f"{x:.4g}" for x in trail.positions[-1])),
    ]
    fields = first._asdict() | {"position": trail.positions[-1], "parameters": drift.model_dump()}
    request.finish(fields, f"a particle at {position}, seed {drift.seed}", lines)
    return 0


@click.command(
    params=[
        *flags_of(Game),
        *flags_of(Seeded),
        click.Option(["--network"], metavar="FILE", help="Weights from `hpcswarm futures train`."),
        click.Option(["--movie"], metavar="FILE", help="Also save the game: MP4 or GIF."),
        *(*SWEEP, *COMMON),
    ]
)
def lava(network: str | None, **given: Any) -> int:
    """Play the lava game once, or count the survivors of many games."""
    from hpcswarm.cli.models import parse_axes
    from hpcswarm.engine.sweeps.grid import Grid
    from hpcswarm.futures.lava.games import settings_for
    from hpcswarm.futures.scans import Games
    from hpcswarm.learning import Network

    settings, request = take(given, Game), Request(given)
    weights = None if network is None else Network.load(network)
    varied = Grid(parse_axes(given["vary"])).vary
    for value in varied.get("value", ()):
        settings_for(weights, **settings | {"value": value})
    if "value" not in varied:
        settings["value"] = settings_for(weights, **settings).value
    if request.needs_scan:
        return request.scan(Games, settings, weights._asdict() if weights else None)
    game = futures.lava.play(seed=seed_of(given), network=weights, **settings)
    if request.files:
        from hpcswarm.view.lava import draw_game, lava_movie

        request.draw(lambda figure: draw_game(game, figure), 12, 2.2)
        if "movie" in request.files:
            lava_movie(game, request.files["movie"], overwrite=True)
    gloves = next((step for step, board in enumerate(game.boards) if board.has_gloves), None)
    last, steps = game.boards[-1], len(game.boards) + len(game.lava) - 1
    fields: dict[str, Any] = {
        "survived": game.survived,
        "gloves": gloves,
        "steps": steps,
        "seed": game.seed,
    }
    lines = [
        ("gloves", "never" if gloves is None else f"at step {gloves}"),
        ("agent", last.agent),
        ("blocks", " ".join(map(str, last.blocks))),
        ("outcome", "survived" if game.survived else f"lost at step {steps}"),
    ]
    fields |= {
        "agent": last.agent,
        "blocks": last.blocks,
        "parameters": Game(**settings).model_dump(),
    }
    request.finish(
        fields, f"the lava game with the {settings['value']} value, seed {game.seed}", lines
    )
    return 0


@click.command(
    params=[
        *flags_of(Schooling),
        click.Option(["--out"], default="lava.npz", metavar="FILE", help="[default: lava.npz]"),
        *(options.OVERWRITE, options.CONFIG, options.JSON, options.QUIET),
    ]
)
def train(**given: Any) -> None:
    """Train the lava game's value network."""
    plan, request = Schooling(**take(given, Schooling)), Request(given)
    plan, target = (
        plan.replace(seed=plan.chosen_seed()),
        output_path(given["out"], given["overwrite"]),
    )
    with report.progress("epoch", given["quiet"]) as progress:
        network = futures.lava.train(**plan.model_dump(), progress=progress)
    with replacing(target) as draft:
        network.save(draft, schooling=plan.model_dump_json())
    error = futures.lava.misfit(network, horizon=plan.horizon, waiting=plan.waiting)
    title = f"{plan.epochs} epochs of {plan.states} states, seed {plan.seed}"
    lines = [("misfit", f"{error:.2g}, as the root mean square against exact values")]
    request.finish({"misfit": error} | plan.model_dump(), title, lines)
