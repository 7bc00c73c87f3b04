"""Steering a flock by what its agents expect (Charlesworth 2019, §4.9)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
