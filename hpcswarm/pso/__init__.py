"""Particle swarm optimisation, CriPS and their stability (Erskine 2016, chapters 3 and 4)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy
from hpcswarm.pso.parameters import HISTORIES, Rules

if TYPE_CHECKING:
    from hpcswarm.pso import functions
    from hpcswarm.pso.batch import Trials, trials
    from hpcswarm.pso.functions import cec2013
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            "functions": "",
            "cec2013": "functions",
            "Trials": "batch",
            "trials": "batch",
        },
    )

__all__ = ["HISTORIES", "Rules", "Trials", "cec2013", "functions", "trials"]
