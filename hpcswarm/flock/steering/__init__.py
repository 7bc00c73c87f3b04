"""Steering a flock by what its agents expect (Charlesworth 2019, §4.9)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy

if TYPE_CHECKING:
    from hpcswarm.flock.steering.paths import path_between, path_through, turning_radius
    from hpcswarm.flock.steering.plane import Pose
    from hpcswarm.flock.steering.routes import Planner
    from hpcswarm.flock.steering.walls import read_walls
else:
    __getattr__ = lazy.exports(
        __name__,
        dict.fromkeys(["path_between", "path_through", "turning_radius"], "paths")
        | {"Pose": "plane", "Planner": "routes", "read_walls": "walls"},
    )

__all__ = ["Planner", "Pose", "path_between", "path_through", "read_walls", "turning_radius"]
