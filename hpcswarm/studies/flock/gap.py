"""A flock follows a Bézier path between two poses, through a gap in a wall (figure 4.19).

The horizon is 5. The thesis gives no coordinates, so the wall and the goal are ours. Agents do not
see the wall, so a straggler can cross it.
"""

from hpcswarm.engine.export import write_csv
from hpcswarm.flock import Flock
from hpcswarm.flock.steering import Pose, path_between
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._steering import draw_flight, draw_walls, following, positions
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(2.5)

GOAL = (600, 900, 0)
WALLS = (("x1", "y1", "x2", "y2"), (-200, 450, 200, 450), (400, 450, 900, 450))


def run(lab: Lab) -> list[Finding]:
    write_csv(WALLS, walls := lab.folder / "walls.csv")
    flock = Flock(goal=GOAL, walls=walls)
    flown = lab.sweep(
        "flights", flock, {}, steps=140, every=2, repeats=lab.size(10, 100), observe=positions
    )
    axes = lab.figure("gap", 6, 5.5).subplots()
    draw_walls(axes, str(walls), "Through a gap of 200")
    path = path_between(Pose.of(0, 0, 0), Pose.of(*GOAL), flock)
    draw_flight(axes, path, flown["positions"][0], 8)
    arrival = Finding(Claim("part of the path flown", 1, 0, "above"), mean_of(flown["path_flown"]))
    return [arrival, *following(flown)]
