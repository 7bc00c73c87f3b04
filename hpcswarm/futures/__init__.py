"""Measures of future freedom, and what follows from them (Charlesworth 2019, chapters 2 and 3)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
