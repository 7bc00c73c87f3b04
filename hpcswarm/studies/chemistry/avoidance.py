"""Classes of outcome over both species' separation, c3 (table 5.7).

The table has one run of each point, so near an edge it is itself a matter of chance. At a yellow
separation of 60 the cell sheds small pieces slowly, which our rules mostly call 2D and the thesis
calls Y.
"""

from hpcswarm.studies.chemistry._tables import against_table
from hpcswarm.studies.claims import Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size

SIZE = Size(3, "one run at each point", "default")

TABLE = """
3D  2D+ 2D+ 2D+ 2D+ Y
0   3D  2D+ 2D+ 2D+ 2D+
0   0   0   3D  3D  2D+
0   0   0   0   3D  2D
0   0   0   0   0   Y
0   0   0   0   3D  Y
0   0   0   0   0   Y
0   0   0   0   3D  Y
"""


def run(lab: Lab) -> list[Finding]:
    return against_table(lab, "separation", range(5, 41, 5), range(10, 61, 10), TABLE)
