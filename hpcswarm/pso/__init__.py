"""Particle swarm optimisation, CriPS and their stability (Erskine 2016, chapters 3 and 4)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy
from hpcswarm.pso.model import ParticleSwarm
from hpcswarm.pso.parameters import HISTORIES, Rules

if TYPE_CHECKING:
    from hpcswarm.pso import functions, stability
    from hpcswarm.pso.batch import Trials, trials
    from hpcswarm.pso.functions import cec2013
    from hpcswarm.pso.optimize import minimize
    from hpcswarm.pso.stability import lyapunov
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            "functions": "functions",
            "stability": "stability",
            "Trials": "batch",
            "trials": "batch",
            "cec2013": "functions",
            "minimize": "optimize",
            "lyapunov": "stability",
        },
    )

__all__ = [
    "HISTORIES",
    "ParticleSwarm",
    "Rules",
    "Trials",
    "cec2013",
    "functions",
    "lyapunov",
    "minimize",
    "stability",
    "trials",
]
