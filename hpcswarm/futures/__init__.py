"""Measures of future freedom, and what follows from them (Charlesworth 2019, chapters 2 and 3)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy

if TYPE_CHECKING:
    from hpcswarm.futures import lava
    from hpcswarm.futures.actions import Transitions, action_entropies
    from hpcswarm.futures.channels import capacity
    from hpcswarm.futures.forces import entropic_drift, entropic_force
    from hpcswarm.futures.graphs import Graph, lattice, well
    from hpcswarm.futures.landscapes import Landscape, ascent, climb, landscape
    from hpcswarm.futures.mazes import maze, solve_maze, wilson
    from hpcswarm.futures.paths import path_counts
    from hpcswarm.futures.readers import read_channel, read_graph, read_transitions
    from hpcswarm.futures.sequences import empowerment, empowerments
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            "lava": "lava",
            "Transitions": "actions",
            "action_entropies": "actions",
            "capacity": "channels",
            "empowerment": "sequences",
            "empowerments": "sequences",
            "entropic_drift": "forces",
            "entropic_force": "forces",
            "Graph": "graphs",
            "lattice": "graphs",
            "well": "graphs",
            "Landscape": "landscapes",
            "ascent": "landscapes",
            "climb": "landscapes",
            "landscape": "landscapes",
            "maze": "mazes",
            "solve_maze": "mazes",
            "wilson": "mazes",
            "path_counts": "paths",
            "read_channel": "readers",
            "read_graph": "readers",
            "read_transitions": "readers",
        },
    )

__all__ = [
    "Graph",
    "Landscape",
    "Transitions",
    "action_entropies",
    "ascent",
    "capacity",
    "climb",
    "empowerment",
    "empowerments",
    "entropic_drift",
    "entropic_force",
    "landscape",
    "lattice",
    "lava",
    "maze",
    "path_counts",
    "read_channel",
    "read_graph",
    "read_transitions",
    "solve_maze",
    "well",
    "wilson",
]
