"""FSM of the flock's centre avoids a maze's dead ends, and finds its room (figure 4.21).

The thesis gives no coordinates, so the maze is ours.
"""

import numpy as np

from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock import _steering
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(7)

ROOM, SIDE = 2250 + 1800j, 1350
"""The middle of the room at the top right, and its size."""


def settled_in_room(meta_horizon: int, heading: float) -> dict[str, float]:
    """Whether the route is in the room from meta-step 100 to 200, and how far from its middle."""
    offsets = _steering.route("maze", meta_horizon, heading, 2000)[1000:] - ROOM
    is_inside = np.maximum(abs(offsets.real), abs(offsets.imag)) < SIDE / 2
    return {"solved": float(is_inside.all()), "distance": float(abs(offsets).mean())}


def run(lab: Lab) -> list[Finding]:
    vary = {"meta_horizon": [5, 20], "heading": range(-20, 21, lab.size(4, 1))}
    routes = lab.sweep("routes", settled_in_room, vary)
    steps, repeats = lab.size((600, 5), (2000, 20))
    flock = Flock(walls="maze")
    flown = lab.sweep(
        "flights", flock, {}, steps=steps, every=2, repeats=repeats, observe=_steering.positions
    )
    tree, flight = lab.figure("maze", 12, 5.4).subplots(1, 2)
    _steering.draw_tree(tree, "maze", 13)
    _steering.draw_walls(flight, "maze", "The route from looking 20 meta-steps ahead")
    _steering.draw_flight(flight, _steering.route("maze", 20, 0, steps), flown["positions"][0], 14)
    near, far = routes["solved"][..., 0]
    middle = Claim("the route's mean distance from the room's middle", SIDE / 4, 0, "below")
    return [
        Finding(Claim("part of the routes that settle in the room", 1, 0, "above"), mean_of(far)),
        Finding(Claim("its gain over looking 5 ahead", 0, 0, "above"), mean_of(far - near)),
        Finding(middle, mean_of(routes["distance"][1, :, 0])),
        *_steering.following(flown),
    ]
