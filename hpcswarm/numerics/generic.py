"""Compiled functions with a version for each class of their first argument."""

from collections.abc import Callable
from typing import Any, cast

from numba import extending

from hpcswarm.numerics.compiler import Function

_versions: dict[object, dict[type, Any]] = {}


def generic(default: Function) -> Function:
    """Let `version_of` replace a compiled function for some classes of named tuple.

    The choice is made when compiling, so a version costs nothing until it is used.
    """

    def choose(*arguments: Any) -> Any:
        kind = getattr(arguments[0], "instance_class", object)
        return _versions[choose].get(kind, default).py_func

    _versions[choose] = {}
    numba: Any = extending
    options = {**cast(Any, default).targetoptions, "nopython": True}
    numba.overload(choose, jit_options=options, strict=False)(choose)
    return cast(Function, choose)


def version_of(function: Callable[..., Any], kind: type) -> Callable[[Function], Function]:
    """Use the decorated function where a `generic` one is given that kind of named tuple."""
    return lambda version: _versions[function].setdefault(kind, version)
