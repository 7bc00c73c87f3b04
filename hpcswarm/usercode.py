"""Functions that users name on the command line."""

import contextlib
import functools
import hashlib
import inspect
import os
import pkgutil
import runpy
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from hpcswarm.errors import InputError


class UserFunction:
    """`module:name` or `file.py:name`. It travels as that text, and each rank loads it itself."""

    def __init__(self, text: str) -> None:
        self.text, self.__name__ = located(text), text.rpartition(":")[2]
        _load(self.text)

    @property
    def loaded(self) -> Callable[..., Any]:
        """The function itself."""
        return _load(self.text)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.loaded(*arguments, **options)


def located(text: str) -> str:
    """A function's name as a later job, in another folder, must give it. This loads nothing."""
    source, _, name = text.rpartition(":")
    if not source or not name:
        raise InputError(f"{text!r}: name a function as file.py:name or module:name")
    if os.path.isfile(f"{source}.py"):
        source += ".py"
    source = str(Path(source).expanduser().absolute()) if source.endswith(".py") else source
    return f"{source}:{name}"


def name_of(function: Callable[..., Any]) -> str:
    """What a file's header calls a function. The name ends in () unless it can be loaded."""
    if isinstance(function, UserFunction):
        return function.text
    if isinstance(function, functools.partial):
        return name_of(function.func)
    return f"{getattr(function, '__name__', type(function).__name__)}()"


def settings_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The plain values that a function has bound or enclosed, which decide its results too."""
    if isinstance(function, functools.partial):
        bound = {f"argument {k + 1}": value for k, value in enumerate(function.args)}
        bound |= function.keywords
        return settings_of(function.func) | {n: _described(value) for n, value in bound.items()}
    if not inspect.isfunction(function):
        return {}
    enclosed = inspect.getclosurevars(function).nonlocals
    return {n: repr(value) for n, value in enclosed.items() if isinstance(value, int | float | str)}


def _described(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_described(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _described(item) for key, item in value.items()}
    if value is None or isinstance(value, int | float | str | complex):
        return str(value)
    if hasattr(value, "tobytes") and getattr(value, "dtype", None) != "O":
        return digest_of(value.tobytes())
    return name_of(value)


def source_digest(functions: Iterable[Callable[..., Any]]) -> str | None:
    """A short text that changes with the functions' own source, where that can be found."""
    sources = []
    for function in functions:
        while isinstance(function, functools.partial):
            function = function.func
        with contextlib.suppress(OSError, TypeError):
            found = function.loaded if isinstance(function, UserFunction) else function
            sources.append(inspect.getsource(found))
    return digest_of("".join(sources).encode()) if sources else None


def digest_of(data: bytes) -> str:
    """A short text that changes with the data."""
    return hashlib.sha256(data).hexdigest()[:16]


def require_signature(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> None:
    """Refuse now a function that every call would fail on."""
    loaded = function.loaded if isinstance(function, UserFunction) else function
    try:
        inspect.signature(loaded).bind(*arguments, **options)
    except (TypeError, ValueError) as error:
        wanted = ", ".join([*map(str, arguments), *options])
        raise InputError(f"{name_of(function)} must take ({wanted}): {error}") from None


@functools.cache
def _load(text: str) -> Callable[..., Any]:
    source, _, name = text.rpartition(":")
    is_file = source.endswith(".py")
    # As when Python runs a script, its neighbours can be imported.
    sys.path.append(os.path.dirname(source) if is_file else os.getcwd())
    try:
        function = runpy.run_path(source).get(name) if is_file else pkgutil.resolve_name(text)
    except Exception as error:
        raise InputError(f"{text} cannot be loaded: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise InputError(f"{source} has no function named {name}")
    return function  # type: ignore[no-any-return]
