"""The studies by name. Listing them imports none."""

import ast
import importlib
from pathlib import Path
from types import ModuleType

from hpcswarm.errors import unknown


def _sources() -> dict[str, Path]:
    """A file whose name begins with an underscore holds what several studies share."""
    paths = sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
    return {f"{path.parent.name}-{path.stem}".replace("_", "-"): path for path in paths}


def titles() -> dict[str, str]:
    """Each study's name and title."""
    return {
        name: (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]
        for name, path in _sources().items()
    }


def module_of(study: str) -> ModuleType:
    """The module of a study's name."""
    if not (source := _sources().get(study)):
        raise unknown("study", study, _sources())
    return importlib.import_module(f"{__package__}.{source.parent.name}.{source.stem}")
