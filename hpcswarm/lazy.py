"""Names that load on first use, so that `--help` need not wait for numba."""

import pkgutil
from collections.abc import Callable
from typing import Any


def exports(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`, from the module under `package` that defines each name."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        home = homes[name]
        return pkgutil.resolve_name(f"{package}.{home}:{name}" if home else f"{package}.{name}")

    return load
