"""FSM of the flock's centre leads it into the larger of two boxes (figure 4.20).

The thesis gives no coordinates, so the boxes are ours. Only the route avoids the walls, by a
margin; the agents do not see them, so a straggler can cross one.
"""

import numpy as np

from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock import _steering
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(11)

DOOR = 450
"""The larger box lies beyond this x."""


def time_in_larger_box(meta_horizon: int, heading: float) -> float:
    """The part of 300 meta-steps. A route that meets a dead end has none."""
    return float(np.mean(_steering.route("boxes", meta_horizon, heading, 3000).real > DOOR))


def run(lab: Lab) -> list[Finding]:
    vary = {"meta_horizon": [10, 20], "heading": range(5, 180, lab.size(15, 2))}
    near, far = lab.sweep("routes", time_in_larger_box, vary)["value"][..., 0]
    steps, repeats = lab.size((600, 5), (3000, 20))
    flock = Flock(walls="boxes", meta_horizon=10, origin=(0, 0, 135))
    flown = lab.sweep(
        "flights", flock, {}, steps=steps, every=2, repeats=repeats, observe=_steering.positions
    )
    tree, flight = lab.figure("boxes", 12, 4.2).subplots(1, 2)
    _steering.draw_tree(tree, "boxes", 10)
    _steering.draw_walls(flight, "boxes", "A flock that sets out away from the door")
    course = _steering.route("boxes", 10, 135, steps)
    _steering.draw_flight(flight, course, flown["positions"][0], 12)
    gain = Claim("its gain from looking 20 meta-steps ahead", 0, 0, "above")
    return [
        Finding(Claim("part of the route in the larger box", 0.5, 0, "above"), mean_of(near)),
        Finding(gain, mean_of(far - near)),
        *_steering.following(flown),
    ]
