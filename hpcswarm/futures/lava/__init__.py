"""The lava game, won by keeping futures different (Charlesworth 2019, §3.2.2)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
