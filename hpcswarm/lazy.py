"""Names that load on first use, so that `--help` need not wait for numba."""

import importlib
from collections.abc import Callable
from typing import Any


def exports(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`, from the module that defines each name, relative to `package`.

    A home that ends in the name itself stands for that subpackage.
    """

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = importlib.import_module(f".{homes[name]}", package)
        return module if homes[name].rpartition(".")[2] == name else getattr(module, name)

    return load
