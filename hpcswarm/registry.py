"""The models by name, loaded lazily."""

import importlib.metadata
import pkgutil

from hpcswarm.errors import InputError, unknown
from hpcswarm.model import Model

MODELS = {
    "flock": "hpcswarm.flock.parameters:Flock",
    "vicsek": "hpcswarm.particles.vicsek.parameters:Vicsek",
    "chemistry": "hpcswarm.particles.chemistry.parameters:Chemistry",
    "pso": "hpcswarm.pso.model:ParticleSwarm",
}
"""Ours, and those of any package with an entry point in the group `hpcswarm.models`."""
for _entry in importlib.metadata.entry_points(group="hpcswarm.models"):
    MODELS.setdefault(_entry.name, _entry.value)

METHODS = {
    "threat": "hpcswarm.threat.method:Escapes",
    "lyapunov": "hpcswarm.pso.stability.answers:Exponents",
    "futures-graph": "hpcswarm.futures.methods:Climbs",
    "futures-maze": "hpcswarm.futures.methods:Mazes",
    "futures-box": "hpcswarm.futures.methods:Boxes",
    "futures-lava": "hpcswarm.futures.methods:Games",
}
"""The functions whose sweeps can go on from their file alone."""


def model_class(name: str) -> type[Model]:
    """The parameters and rules of the model with this name."""
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    found: type[Model] = pkgutil.resolve_name(MODELS[name])
    if found.name != name:
        raise InputError(f"{MODELS[name]} is registered as {name!r}: give it that name")
    return found
