from .decision import draw_decision as draw_decision
from .grids import draw_sweep as draw_sweep
from .plots import draw_correlation as draw_correlation
from .plots import draw_series as draw_series
from .snapshot import draw_snapshot as draw_snapshot
