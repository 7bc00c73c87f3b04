"""First passage and optimal escape of a particle near a threat (Charlesworth 2019, chapter 5)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy
from hpcswarm.threat.parameters import ToleranceError

if TYPE_CHECKING:
    from hpcswarm.threat.answers import summary
    from hpcswarm.threat.approximate import approximate_escape
    from hpcswarm.threat.brownian import Simulated, simulate
    from hpcswarm.threat.constant import ConstantDrift
    from hpcswarm.threat.courses import Table
    from hpcswarm.threat.optimum import Escape, optimal_escape
    from hpcswarm.threat.passage import Passage, capture_probability, first_passage
    from hpcswarm.threat.reference import thesis_scheme
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            "summary": "answers",
            "approximate_escape": "approximate",
            "Simulated": "brownian",
            "simulate": "brownian",
            "ConstantDrift": "constant",
            "Table": "courses",
            "Escape": "optimum",
            "optimal_escape": "optimum",
            "Passage": "passage",
            "capture_probability": "passage",
            "first_passage": "passage",
            "thesis_scheme": "reference",
        },
    )

__all__ = [
    "ConstantDrift",
    "Escape",
    "Passage",
    "Simulated",
    "Table",
    "ToleranceError",
    "approximate_escape",
    "capture_probability",
    "first_passage",
    "optimal_escape",
    "simulate",
    "summary",
    "thesis_scheme",
]
