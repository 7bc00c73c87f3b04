"""Names that load on first use, so that `--help` need not wait for numba."""

import importlib
from collections.abc import Callable
from typing import Any


def exports(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`, from the module that defines each name, relative to `package`.

    An empty home stands for a subpackage of that name.
    """

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        if not (home := homes[name]):
            return importlib.import_module(f".{name}", package)
        return getattr(importlib.import_module(f".{home}", package), name)

    return load
