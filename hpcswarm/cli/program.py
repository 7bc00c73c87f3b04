"""Every command by name. Only the one that is run is loaded."""

import collections
import functools
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from typing import Any

import click

from hpcswarm import __version__
from hpcswarm.cli import models
from hpcswarm.errors import unknown
from hpcswarm.registry import MODELS

_SECTIONS = {
    "Calculations": {
        "futures": "futures:futures",
        "threat": "threat:threat",
        "lyapunov": "lyapunov:lyapunov",
        "mimic": "mimic:mimic",
        "self-consistent": "consistency:command",
    },
    "Results": {
        **{name: f"swarms:{name}" for name in ("measure", "plot", "movie", "view", "export")},
        "clusters": "chemistry:clusters",
        "recipe": "chemistry:recipe",
        "reproduce": "studies:reproduce",
    },
    "Long work": {
        "resume": "files:resume",
        "info": "files:info",
        "job": "cluster:job",
        "doctor": "cluster:doctor",
    },
}
_SWEPT = ("futures:SWEEPS", "threat:SWEEPS", "lyapunov:SWEEPS")

Makers = Mapping[str, Callable[[], click.Command]]


def program() -> click.Group:
    """All commands."""
    sections: dict[str, Makers] = {
        "Models": {**_for_each_model(models.run_command), "sweep": _sweeps},
        **{
            title: {name: functools.partial(_found, home) for name, home in homes.items()}
            for title, homes in _SECTIONS.items()
        },
    }
    group = _Group(
        "hpcswarm",
        sections,
        help="Swarm research, from a laptop to a SLURM cluster, with the same numbers on both.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    return click.version_option(__version__, message="hpcswarm %(version)s")(group)


def _sweeps() -> click.Group:
    calculations = [command for home in _SWEPT for command in _found(home)]
    sections: dict[str, Makers] = {
        "Models": _for_each_model(models.sweep_command),
        "Calculations": {c.name: functools.partial(_summarised, c) for c in calculations},
    }
    text = "Run a model or a calculation over a grid of parameters."
    return _Group("sweep", sections, help=text, no_args_is_help=False)


def _for_each_model(command: Callable[[str], click.Command]) -> Makers:
    return {name: functools.partial(command, name) for name in MODELS}


def _found(home: str) -> Any:
    return pkgutil.resolve_name(f"hpcswarm.cli.{home}")


def _summarised(command: click.Command) -> click.Command:
    """Lists then show its whole first paragraph, which click would cut short."""
    command.short_help = " ".join(inspect.cleandoc(command.help or "").split("\n\n")[0].split())
    return command


class _Commands(collections.UserDict[str, Any]):
    """Holds what makes each command, and gives the command."""

    def __getitem__(self, name: str) -> click.Command:
        command = _summarised(self.data[name]())
        if type(command) is click.Group:
            for member in command.commands.values():
                _summarised(member)
        return command


class _Group(click.Group):
    """Its help lists the commands under titles."""

    def __init__(self, name: str, sections: dict[str, Makers], **options: Any) -> None:
        commands = _Commands({n: make for part in sections.values() for n, make in part.items()})
        super().__init__(name, commands, **options)
        self._sections = sections

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not (args[0] in self.commands or args[0].startswith("-") or ctx.resilient_parsing):
            raise unknown("command", args[0], self.commands)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in self._sections.items():
            with formatter.section(title):
                formatter.write_dl([(n, self.commands[n].get_short_help_str()) for n in names])
