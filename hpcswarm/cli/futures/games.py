"""The commands for a particle in a box, and for the lava game."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from hpcswarm import futures
from hpcswarm.cli import report
from hpcswarm.cli.calculations import PICTURE, TABLE, Output, Request, calculation
from hpcswarm.cli.methods import sweep_of
from hpcswarm.cli.options import flags_of
from hpcswarm.engine.files import replacing
from hpcswarm.futures.parameters import Box, Diffusion, Game, Schooling

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hpcswarm.model import State

_GAME = [
    *flags_of(Game),
    click.Option(["--network"], metavar="FILE", help="Weights from `hpcswarm futures train`."),
]


@calculation(*flags_of(Box), TABLE, PICTURE)
def box(request: Request) -> None:
    """Move a particle in a box by its causal entropic force."""
    from hpcswarm.futures.forces import checked

    plan = request.settings(Box)
    here, sides = checked(*plan.places)
    trail = request.compute(
        lambda team, progress: futures.entropic_drift(
            here, sides, **plan.drift, comm=team, progress=progress
        ),
        "move",
    )
    diffusion = plan.model_dump(include=set(Diffusion.model_fields))
    first = futures.entropic_force(here, sides, **diffusion, comm=request.team)

    def paint(figure: Figure) -> None:
        from hpcswarm.view.futures import draw_trail

        draw_trail(trail, sides, figure.add_subplot())

    request.draw(paint)
    axes = [f"x{k + 1}" for k in range(len(here))]
    request.tabulate(["move", *axes], range(plan.moves + 1), *trail.positions.T)
    force = ", ".join(map(report.with_error, first.force, first.error))
    lines = [
        ("entropy", report.with_error(first.entropy, first.entropy_error)),
        ("force", force if first.survivors.all() else "unknown: no path survives"),
        (f"after {plan.moves} moves", ", ".join(f"{x:.4g}" for x in trail.positions[-1])),
    ]
    fields = first._asdict() | {"position": trail.positions[-1], "parameters": dict(plan)}
    request.finish(fields, f"a particle at {plan.position}, seed {plan.seed}", lines)


@calculation(*_GAME, Output("--movie", "Also save the game: MP4 or GIF."), PICTURE)
def lava(request: Request) -> None:
    """Play the lava game."""
    from hpcswarm.learning import Network

    weights, rules = _weights(request.given), request.settings(Game)
    network = Network(**weights) if weights else None
    game = request.compute(
        lambda team, progress: futures.lava.play(
            network=network, comm=team, progress=progress, **dict(rules)
        ),
        "step",
    )
    if request.files:
        from hpcswarm.view.lava import draw_game, lava_movie

        request.draw(lambda figure: draw_game(game, figure), 12, 2.2)
        if "movie" in request.files:
            lava_movie(game, request.files["movie"], overwrite=True)
    gloves = next((step for step, board in enumerate(game.boards) if board.has_gloves), None)
    (agent, blocks, _), steps = game.boards[-1], len(game.boards) + len(game.lava) - 1
    lines = [
        ("gloves", "never" if gloves is None else f"at step {gloves}"),
        ("agent", agent),
        ("blocks", " ".join(map(str, blocks))),
        ("outcome", "survived" if game.survived else f"lost at step {steps}"),
    ]
    fields: dict[str, Any] = {"survived": game.survived, "gloves": gloves, "steps": steps}
    fields |= {"agent": agent, "blocks": blocks, "seed": game.seed, "parameters": dict(rules)}
    request.finish(fields, f"the lava game with the {rules.value} value, seed {game.seed}", lines)


def _weights(given: dict[str, Any]) -> State | None:
    """The user's network, which makes `network` the default value."""
    from hpcswarm.learning import Network

    if (path := given.pop("network")) is None:
        return None
    given["value"] = given["value"] or "network"
    return Network.load(path)._asdict()


@calculation(*flags_of(Schooling), Output("--out", "The file for its weights.", "lava.npz"))
def train(request: Request) -> None:
    """Train the lava game's value network."""
    plan = request.settings(Schooling)
    network = request.compute(
        lambda team, progress: futures.lava.train(**dict(plan), comm=team, progress=progress),
        "state",
    )
    with replacing(request.files["out"]) as draft:
        network.save(draft, schooling=plan.model_dump_json())
    error = futures.lava.misfit(network, horizon=plan.horizon, waiting=plan.waiting)
    title = f"{plan.epochs} epochs of {plan.states} states, seed {plan.seed}"
    lines = [("misfit", f"{error:.2g}, as the root mean square against exact values")]
    request.finish({"misfit": error} | dict(plan), title, lines)


SWEEPS = [
    sweep_of(box, "futures-box", flags_of(Box)),
    sweep_of(lava, "futures-lava", _GAME, _weights),
]
