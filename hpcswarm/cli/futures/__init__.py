"""`hpcswarm futures`: measures of future freedom, and what follows from them."""

import click

from hpcswarm.cli.futures import choices, games, graphs

futures = click.Group(
    "futures",
    [
        *(graphs.well, graphs.graph, graphs.maze),
        *(choices.capacity, choices.empowerment, choices.actions),
        *(games.box, games.lava, games.train),
    ],
    help="Count futures: on graphs, in mazes, through channels, in a box and in the lava game.",
)
SWEEPS = [*graphs.SWEEPS, *games.SWEEPS]
