"""Functions that users name on the command line."""

import functools
import os
import pkgutil
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hpcswarm.errors import InputError


class UserFunction:
    """`module:name` or `file.py:name`. It travels as that text, and each rank loads it itself."""

    def __init__(self, text: str) -> None:
        source, _, self.__name__ = text.rpartition(":")
        if not source or not self.__name__:
            raise InputError(f"{text!r}: name a function as file.py:name or module:name")
        # A later job may be started in another folder.
        if Path(f"{source}.py").is_file():
            source += ".py"
        source = str(Path(source).expanduser().absolute()) if source.endswith(".py") else source
        self.text = f"{source}:{self.__name__}"
        _load(self.text)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return _load(self.text)(*arguments, **options)


def name_of(function: Callable[..., Any]) -> str:
    """What a file's header calls a function. The name ends in () unless it can be loaded."""
    if isinstance(function, UserFunction):
        return function.text
    if isinstance(function, functools.partial):
        return name_of(function.func)
    return f"{getattr(function, '__name__', type(function).__name__)}()"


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
