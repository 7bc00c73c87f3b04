"""Swarm research, from a laptop to a SLURM cluster, with the same numbers on both."""

from typing import TYPE_CHECKING

from hpcswarm import lazy
from hpcswarm.errors import InputError, Stopped

__version__ = "0.1.0"

if TYPE_CHECKING:
    from hpcswarm import flock, futures, pso, threat
    from hpcswarm.analysis.summary import Measurements
    from hpcswarm.analysis.tracks import Tracks
    from hpcswarm.consistency import self_consistent
    from hpcswarm.engine.estimates import estimate
    from hpcswarm.engine.result import Run
    from hpcswarm.engine.runs import run
    from hpcswarm.engine.status import info
    from hpcswarm.engine.sweeps.driver import sweep
    from hpcswarm.engine.sweeps.storage import Sweep
    from hpcswarm.flock import Flock
    from hpcswarm.particles import chemistry, vicsek
    from hpcswarm.particles.chemistry import Chemistry
    from hpcswarm.particles.vicsek import Vicsek
    from hpcswarm.reopen import load, resume
    from hpcswarm.studies.runner import reproduce
    from hpcswarm.swarms import measure, open_tracks
    from hpcswarm.view.exports import export
    from hpcswarm.view.movies import movie
    from hpcswarm.view.player import write_player
    from hpcswarm.view.plots import plot
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            "flock": "flock",
            "futures": "futures",
            "pso": "pso",
            "threat": "threat",
            "chemistry": "particles.chemistry",
            "vicsek": "particles.vicsek",
            "Chemistry": "particles.chemistry",
            "Vicsek": "particles.vicsek",
            "reproduce": "studies.runner",
            "self_consistent": "consistency",
            "estimate": "engine.estimates",
            "Measurements": "analysis.summary",
            "Tracks": "analysis.tracks",
            "measure": "swarms",
            "open_tracks": "swarms",
            "export": "view.exports",
            "movie": "view.movies",
            "write_player": "view.player",
            "Run": "engine.result",
            "run": "engine.runs",
            "info": "engine.status",
            "sweep": "engine.sweeps.driver",
            "Sweep": "engine.sweeps.storage",
            "Flock": "flock",
            "load": "reopen",
            "resume": "reopen",
            "plot": "view.plots",
        },
    )

__all__ = [
    "Chemistry",
    "Flock",
    "InputError",
    "Measurements",
    "Run",
    "Stopped",
    "Sweep",
    "Tracks",
    "Vicsek",
    "chemistry",
    "estimate",
    "export",
    "flock",
    "futures",
    "info",
    "load",
    "measure",
    "movie",
    "open_tracks",
    "plot",
    "pso",
    "reproduce",
    "resume",
    "run",
    "self_consistent",
    "sweep",
    "threat",
    "vicsek",
    "write_player",
]
