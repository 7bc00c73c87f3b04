"""Flags from parameter classes, TOML files, and the flags that commands share."""

import tomllib
import typing
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from hpcswarm.engine.settings import Pace
from hpcswarm.errors import InputError, unknown
from hpcswarm.parameters import Parameters

_EXAMPLES = {"--vary": "horizon=4,5,6", "--set": "count_1=500", "--at": "horizon=4"}


def flags_of(parameters: type[Parameters], only: Iterable[str] = ()) -> list[click.Parameter]:
    """One flag per field. Values go to the class as they are, so that it alone validates."""
    flags: list[click.Parameter] = []
    for name in only or parameters.model_fields:
        if name == parameters.argument:
            flags.append(click.Argument([name], required=False))
            continue
        field = parameters.model_fields[name]
        flag, text = f"--{name.replace('_', '-')}", field.description or ""
        if field.default is False:
            flags.append(switch(flag, text))
            continue
        text += "" if field.default is None else f"  [default: {field.default}]"
        metavar = _metavar(field.annotation)
        flags.append(click.Option([flag], type=click.UNPROCESSED, metavar=metavar, help=text))
    if parameters.numbered:
        text = f"Change the {parameters.numbered}."
        flags.append(click.Option(["--set"], multiple=True, metavar="NAME=VALUE", help=text))
    return flags


def _metavar(annotation: Any) -> str:
    kinds = _kinds(annotation)
    words = "|".join(kind for kind in kinds if isinstance(kind, str))
    names = {bool: "true|false", int: "N", float: "X"}
    return words or next((name for kind, name in names.items() if kind in kinds), "TEXT")


def _kinds(annotation: Any) -> list[Any]:
    """The types and words in a union."""
    if typing.get_origin(annotation) in (tuple, list) or not typing.get_args(annotation):
        return [annotation]
    return [kind for part in typing.get_args(annotation) for kind in _kinds(part)]


def take(options: dict[str, Any], parameters: type[Parameters]) -> dict[str, Any]:
    """Remove a class's fields from the options, and return those that the user has set."""
    values = {name: options.pop(name, None) for name in parameters.model_fields}
    given = {name: value for name, value in values.items() if value is not None}
    numbered = assignments("--set", options.pop("set", ())) if parameters.numbered else {}
    if twice := numbered.keys() & given.keys():
        raise InputError(f"{twice.pop()} is set twice: give it once")
    return given | numbered


def assignments(flag: str, texts: Iterable[str]) -> dict[str, str]:
    """The value of each name in the NAME=VALUE of a flag that may be repeated."""
    values: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals or as_key(name) in values:
            raise InputError(f"{flag} {text}: give each parameter once, as in {_EXAMPLES[flag]}")
        values[as_key(name)] = value
    return values


def as_key(name: str) -> str:
    """A parameter's name, from the way that a user has typed it."""
    return name.strip().lower().replace("-", "_")


def switch(name: str, text: str, *aliases: str) -> click.Option:
    """A flag that takes no value."""
    return click.Option([name, *aliases], is_flag=True, help=text)


def _read_config(context: click.Context, _: click.Parameter, path: str | None) -> None:
    if path is None:
        return
    from hpcswarm.tables import read_text

    try:
        table = tomllib.loads(read_text(Path(path).expanduser()))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}; words need quotes") from None
    flags = {as_key(flag.opts[0].lstrip("-")): flag for flag in context.command.params}
    del flags["config"]
    defaults: dict[str, Any] = {}
    # The keys may stand in a section named after the model.
    model = context.command.name or ""
    section = table.pop(model) if isinstance(table.get(model), dict) else {}
    for key, value in [*table.items(), *section.items()]:
        flag = flags.get(as_key(key))
        if flag is None:
            raise InputError(f"{path}: {unknown('key', key, flags)}")
        if flag.name in defaults:
            raise InputError(f"{path}: {key} is set twice")
        defaults[str(flag.name)] = _as_flag_value(flag, value, path)
    context.default_map = defaults


def _as_flag_value(flag: click.Parameter, value: Any, path: str) -> Any:
    """A TOML value as the command line would give it."""
    if flag.multiple and isinstance(value, dict):
        return [f"{name}={_joined(values)}" for name, values in value.items()]
    if flag.multiple:
        return [_joined(item) for item in (value if isinstance(value, list) else [value])]
    if flag.type is click.UNPROCESSED:
        return value
    if isinstance(value, list | dict):
        raise InputError(f"{path}: {flag.name} = {value}: give one value")
    return str(value)


def _joined(values: Any) -> str:
    return ",".join(map(str, values)) if isinstance(values, list) else str(values)


CONFIG = click.Option(
    ["--config"],
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_read_config,
    help="A TOML file whose keys are these flags. Flags win.",
)
THREADS = click.Option(
    ["--threads"], type=int, metavar="N", help="Per rank; by default its share of the cores."
)
JSON = switch("--json", "Print the result as one JSON object.", "as_json")
QUIET = switch("--quiet", "Show no progress.")
OVERWRITE = switch("--overwrite", "Replace outputs that exist.")
PICTURE = click.Option(["--picture"], metavar="FILE", help="Also draw the run: PNG, PDF or SVG.")
RESUME = switch("--resume", "Go on with --out if it has been begun, or else begin it.")
DRY_RUN = switch("--dry-run", "Only estimate the time, memory and disk.")
FUNCTION = click.Option(
    ["--function"],
    multiple=True,
    metavar="FILE.py:NAME",
    help="A function of yours that the work calls, named again.",
)
OBSERVE = click.Option(
    ["--observe"],
    multiple=True,
    metavar="FILE.py:NAME",
    help="A function of each cell's run that gives further results.",
)
RANKS_PER_CELL = click.Option(
    ["--ranks-per-cell"], default=1, metavar="N", help="Ranks that share each cell's run."
)
GRID = [
    click.Option(
        ["--vary"],
        multiple=True,
        metavar="NAME=VALUES",
        help="An axis, such as horizon=4,5,6 or box=100:200:50, which includes 200.",
    ),
    click.Option(
        ["--zip", "zipped"],
        multiple=True,
        metavar="NAME,NAME",
        help="Varied parameters whose values go together. All others are crossed.",
    ),
    click.Option(["--repeats"], default=1, metavar="N", help="Seeds per point.  [default: 1]"),
    switch("--paired", "Give every point the same seeds."),
]


def file_flags(default_out: str) -> list[click.Parameter]:
    """The flags of any work that goes into a file with checkpoints."""
    text = f"The file to write; by default {default_out}, numbered if that is taken."
    out = click.Option(["--out"], metavar="FILE", help=text)
    return [out, OVERWRITE, RESUME, *flags_of(Pace), DRY_RUN, THREADS, CONFIG, JSON, QUIET]
