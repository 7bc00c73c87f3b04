"""Figures, movies, the player and exports. Each `draw_` function takes and returns axes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
