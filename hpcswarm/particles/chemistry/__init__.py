"""Sayama's Swarm Chemistry, and the cell division of Erskine (2016, chapter 5)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy
from hpcswarm.particles.chemistry.parameters import Chemistry
from hpcswarm.particles.chemistry.reader import read_recipe
from hpcswarm.particles.chemistry.recipes import RECIPES, Recipe, Species

if TYPE_CHECKING:
    from hpcswarm.particles.chemistry import division, dynamics, measures
    from hpcswarm.particles.chemistry.clustering import clusters, pair_histogram
    from hpcswarm.particles.chemistry.measures import occupancy, speed_spread
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            **{module: module for module in ("division", "dynamics", "measures")},
            "clusters": "clustering",
            "pair_histogram": "clustering",
            "occupancy": "measures",
            "speed_spread": "measures",
        },
    )

__all__ = [
    "RECIPES",
    "Chemistry",
    "Recipe",
    "Species",
    "clusters",
    "division",
    "dynamics",
    "measures",
    "occupancy",
    "pair_histogram",
    "read_recipe",
    "speed_spread",
]
