"""Write the reference into docs/reference, from the commands, parameter classes and docstrings."""

import ast
import collections
import importlib
import inspect
import re
import shutil
import textwrap
import typing
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import click
from commands import COMMANDS
from pydantic.fields import FieldInfo
from sphinx.application import Sphinx
from sphinx.ext.napoleon import GoogleDocstring

from hpcswarm.parameters import Parameters

MODULES = (
    "hpcswarm",
    "hpcswarm.flock",
    "hpcswarm.flock.steering",
    "hpcswarm.flock.mimic",
    "hpcswarm.particles.vicsek",
    "hpcswarm.particles.chemistry",
    "hpcswarm.pso",
    "hpcswarm.pso.functions",
    "hpcswarm.pso.stability",
    "hpcswarm.futures",
    "hpcswarm.futures.lava",
    "hpcswarm.threat",
    "hpcswarm.analysis.measures",
    "hpcswarm.view",
    "hpcswarm.model",
)
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", _write_pages)
    app.connect("source-read", _list_pages)
    app.connect("autodoc-process-docstring", _mark_up_docstring)
    app.connect("autodoc-process-signature", _signature_as_written)
    app.connect("autodoc-skip-member", _skip_fields)
    app.connect("sphinx-click-process-description", _mark_up_help)
    app.connect("sphinx-click-process-options", _mark_up_help)


def _write_pages(app: Sphinx) -> None:
    folder = app.confdir / "reference"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    pages: dict[str, Iterable[str]] = {
        "commands": _contents("Commands", {name: f"hpcswarm-{name}" for name in COMMANDS}),
        "api": _contents("Python API", {name.removeprefix("hpcswarm."): name for name in MODULES}),
    }
    for name in COMMANDS:
        options = [f"   :prog: hpcswarm {name}", "   :nested: full"]
        pages[f"hpcswarm-{name}"] = [f".. click:: commands:{name}", *options]
    documented: list[Any] = []
    for name in MODULES:
        pages[name] = list(_module_page(name, documented))
    pages["parameters"] = _parameters_page(documented)
    for name, lines in pages.items():
        (folder / f"{name}.rst").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _list_pages(app: Sphinx, page: str, source: list[str]) -> None:
    if page == "docs/reference":
        entries = ["reference/commands", "reference/parameters", "reference/api"]
        source[0] += "\n".join(["", "```{toctree}", ":maxdepth: 1", *entries, "```"])


def _heading(title: str, rule: str = "=") -> list[str]:
    return ["", title, rule * len(title), ""]


def _contents(title: str, pages: dict[str, str]) -> list[str]:
    entries = [f"   {label} <{page}>" for label, page in pages.items()]
    return [*_heading(title), ".. toctree::", "   :maxdepth: 2", "", *entries]


def _members(module: ModuleType) -> dict[str, Any]:
    """What a module offers, and then the classes that its functions return."""
    own = [
        name
        for name, item in vars(module).items()
        if inspect.getmodule(item) is module and not name.startswith("_")
    ]
    offered = {name: getattr(module, name) for name in getattr(module, "__all__", own)}
    members = {name: item for name, item in offered.items() if callable(item)}
    for item in offered.values():
        result = item.__annotations__.get("return") if inspect.isfunction(item) else None
        if inspect.isclass(result) and result.__module__.startswith("hpcswarm."):
            members.setdefault(result.__name__, result)
    return members


def _module_page(path: str, documented: list[Any]) -> Iterator[str]:
    module = importlib.import_module(path)
    yield from [*_heading(path), f".. automodule:: {path}", ""]
    for name, item in _members(module).items():
        target = name if hasattr(module, name) else _label(item)
        if not inspect.isclass(item):
            yield f".. autofunction:: {target}"
        else:
            yield f".. autoclass:: {target}" + "(**parameters)" * _is_parameters(item)
            yield "   :members:"
            # Signatures link to a class by its bare name, so only the first of a name is a target.
            if any(inspect.isclass(other) and other.__name__ == name for other in documented):
                yield "   :no-index:"
        if _is_parameters(item):
            yield from ["", f"   See :ref:`its parameters <{_label(item)}>`."]
        yield ""
        documented.append(item)


def _parameters_page(documented: list[Any]) -> Iterator[str]:
    """A table for each class of parameters that is public, or that a public docstring names."""
    parts = [part for item in documented for part in (item, *vars(item).values())]
    named = [kind for part in parts for kind in _classes_named_by(part).values()]
    packages = collections.defaultdict(list)
    for kind in dict.fromkeys(filter(_is_parameters, [*documented, *named])):
        packages[kind.__module__.split(".")[1]].append(kind)
    yield from _heading("Parameters")
    yield "A name is a Python argument and a TOML key. Its flag has hyphens for its underscores."
    for package, kinds in sorted(packages.items()):
        yield from _heading(package, "-")
        for kind in kinds:
            yield from _table(kind)


def _table(kind: type[Parameters]) -> Iterator[str]:
    yield from ["", f".. _{_label(kind)}:", *_heading(kind.__name__, "~")]
    yield from [_plain(inspect.getdoc(kind) or ""), "", ".. list-table::", "   :header-rows: 1"]
    yield from _row(["Name", "Default", "Values", "Meaning"])
    for name, field in kind.model_fields.items():
        yield from _row([f"`{name}`", _default(field), _values(field), field.description or ""])
    if kind.numbered:
        yield from ["", _plain(f"It also takes the {kind.numbered}.")]


def _row(cells: Iterable[str]) -> Iterator[str]:
    yield ""
    for index, cell in enumerate(cells):
        yield f"   {' ' if index else '*'} - {_plain(cell)}"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return "" if field.default is None else f"`{str(field.default).splitlines()[0]}`"


def _values(field: FieldInfo) -> str:
    kinds = typing.get_args(field.annotation) or (field.annotation,)
    choices = [f"`{kind}`" for kind in kinds if isinstance(kind, str)]
    types = [kind.__name__ for kind in (int, float, bool, str) if kind in kinds]
    bounds = [
        f"{sign}\N{NO-BREAK SPACE}{getattr(bound, key):g}"
        for bound in field.metadata
        for key, sign in _BOUNDS.items()
        if hasattr(bound, key)
    ]
    return ", ".join([*choices, *types, *bounds])


def _is_parameters(item: Any) -> bool:
    return inspect.isclass(item) and issubclass(item, Parameters) and bool(item.model_fields)


def _label(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def _classes_named_by(item: Any) -> dict[str, type]:
    names, module = re.findall(r"`(\w+)`", item.__doc__ or ""), inspect.getmodule(item)
    found = {name: getattr(module, name, None) for name in names}
    return {name: kind for name, kind in found.items() if _is_parameters(kind)}


def _plain(text: str) -> str:
    """Our docstrings and help have no markup but backticks: |z| and α* mean what they say."""
    return re.sub(
        r"(`[^`]*`)|([|*]|-(?=-)|_(?!\w))", lambda found: found[1] or f"\\{found[2]}", text
    )


def _mark_up_docstring(
    app: Sphinx, what: str, name: str, item: Any, options: Any, lines: list[str]
) -> None:
    text = _plain("\n".join(lines))
    # Napoleon would take an attribute's words before a colon for its type.
    if callable(item):
        text = str(GoogleDocstring(text))
        for word, kind in _classes_named_by(item).items():
            text = text.replace(f"`{word}`", f":ref:`{word} <{_label(kind)}>`")
    lines[:] = text.split("\n")


def _mark_up_help(app: Sphinx, context: click.Context, lines: list[str]) -> None:
    lines[:] = [line if line.startswith(("..", "| ")) else _plain(line) for line in lines]


def _signature_as_written(
    app: Sphinx, what: str, name: str, item: Any, *_: Any
) -> tuple[str, str] | None:
    """Evaluated, an alias such as ArrayLike fills several lines."""
    if what not in ("function", "method"):
        return None
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(item))).body
    arguments = re.sub("^(self|cls)(, |$)", "", ast.unparse(definition.args))
    return f"({arguments})", ast.unparse(definition.returns)


def _skip_fields(
    app: Sphinx, what: str, name: str, item: Any, skip: bool, options: Any
) -> bool | None:
    """Leave out what pydantic and NamedTuple describe in stock phrases."""
    is_stock = name.startswith("model_") or str(item.__doc__).startswith("Alias for field")
    return is_stock or None
