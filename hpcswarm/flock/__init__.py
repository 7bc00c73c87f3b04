"""Flocks by future state maximisation (Charlesworth 2019, chapter 4)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
