"""Figures, movies, the player and exports. Each `draw_` function takes and returns axes."""

from typing import TYPE_CHECKING

from hpcswarm import lazy

if TYPE_CHECKING:
    from hpcswarm.view.decision import draw_decision
    from hpcswarm.view.grids import draw_sweep
    from hpcswarm.view.plots import draw_correlation, draw_series
    from hpcswarm.view.snapshot import draw_snapshot
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            "draw_correlation": "plots",
            "draw_decision": "decision",
            "draw_series": "plots",
            "draw_snapshot": "snapshot",
            "draw_sweep": "grids",
        },
    )

__all__ = ["draw_correlation", "draw_decision", "draw_series", "draw_snapshot", "draw_sweep"]
