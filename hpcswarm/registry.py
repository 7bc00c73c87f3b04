"""The models by name, loaded lazily."""

import pkgutil

from hpcswarm.errors import unknown
from hpcswarm.model import Model

MODELS = {
    "flock": "hpcswarm.flock.parameters:Flock",
    "vicsek": "hpcswarm.particles.vicsek.parameters:Vicsek",
    "chemistry": "hpcswarm.particles.chemistry.parameters:Chemistry",
    "pso": "hpcswarm.pso.model:ParticleSwarm",
}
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
    return found
