"""Classes of outcome over both species' cohesion, c1 (table 5.8).

The table has one run of each point, so near an edge it is itself a matter of chance.
"""

from hpcswarm.studies.chemistry._tables import against_table
from hpcswarm.studies.claims import Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size

SIZE = Size(2, "one run at each point", "default")

COHESIONS = (0.2, 0.4, 0.6, 0.8, 1.0)
TABLE = """
Y Y  Y  0  0
Y Y  3D 0  0
Y Y  0  0  0
Y Y  3D 0  0
Y 2D 2D 3D 3D
"""


def run(lab: Lab) -> list[Finding]:
    return against_table(lab, "cohesion", COHESIONS, COHESIONS, TABLE)
