"""What every file says about itself."""

import datetime
import functools
import importlib.metadata
import os
import platform
import sys
import uuid
from pathlib import Path
from typing import Any, Literal, Self

import pydantic

import hpcswarm
from hpcswarm.engine.settings import Schedule
from hpcswarm.errors import InputError
from hpcswarm.parallel.team import Team

FORMAT_VERSION = 1

_PACKAGES = ("numpy", "scipy", "numba", "mpi4py", "h5py")
# A sweep that is continued may have a wider grid.
_GROWING = {"vary", "zipped", "repeats"}


class Job(pydantic.BaseModel):
    """One launch that worked on a file."""

    started: str
    job_id: str | None
    restarts: int = 0
    command: list[str]
    ranks: int
    threads: int
    versions: dict[str, str]

    @classmethod
    def current(cls, team: Team) -> Self:
        """This launch."""
        # A script's own arguments are none of our business, and might hold a secret.
        is_command = Path(sys.argv[0]).name == "hpcswarm" or "hpcswarm/__main__" in sys.argv[0]
        words = [os.fsencode(word).decode(errors="replace") for word in sys.argv[1:]]
        return cls(
            started=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            job_id=_job_id(),
            restarts=_restarts(),
            command=words if is_command else [],
            ranks=len(team.threads),
            threads=team.threads[0],
            versions=_versions(),
        )

    def was_requeued_as_this(self) -> bool:
        """Whether this process belongs to a later allocation of the same batch job."""
        return self.job_id is not None and self.job_id == _job_id() and self.restarts < _restarts()


def _job_id() -> str | None:
    return os.environ.get("SLURM_JOB_ID") or os.environ.get("PBS_JOBID")


def _restarts() -> int:
    return int(os.environ.get("SLURM_RESTART_COUNT") or 0)


@functools.cache
def _versions() -> dict[str, str]:
    own = {"hpcswarm": hpcswarm.__version__, "python": platform.python_version()}
    return own | {name: importlib.metadata.version(name) for name in _PACKAGES}


class Header(pydantic.BaseModel):
    """The full configuration of a run or sweep, and the jobs that worked on it.

    Attributes:
        id: Ties a finished file to the checkpoints that extend it.
        model: The model's name, or that of a user's function.
        defaults: The model's, which stand in for parameters that are newer than a file. Not stored.
        start: A digest of the user's start, if there was one.
        sweep: The grid and its options, for a sweep.
        contents: For each varied parameter, what the model took from the files that it names.
        inputs: A digest of each of the model's `input_files`, from when it was first read.
        functions: The user's functions that the model's parameters name.
        bound: The plain values that the user's functions have bound or enclosed.
        code: A digest of the source of the user's functions.
        replaces: Whether the user gave leave to overwrite another file of this name.
        extends: Whether the checkpoints go on from the finished file.
    """

    format_version: int = FORMAT_VERSION
    kind: Literal["run", "sweep"]
    id: str = pydantic.Field(default_factory=lambda: uuid.uuid4().hex)
    model: str
    parameters: dict[str, Any]
    defaults: dict[str, Any] = pydantic.Field({}, exclude=True)
    schedule: Schedule
    start: str | None = None
    sweep: dict[str, Any] | None = None
    contents: dict[str, dict[str, Any]] = {}
    inputs: dict[str, str] = {}
    functions: list[str] = []
    bound: dict[str, Any] = {}
    code: str | None = None
    replaces: bool = False
    extends: bool = False
    jobs: list[Job] = []

    @classmethod
    def parse(cls, text: str | bytes, source: Path) -> Self:
        """The header in a file's JSON."""
        try:
            version = _Versioned.model_validate_json(text).format_version
            if version > FORMAT_VERSION:
                raise InputError(f"{source} has format version {version}: upgrade hpcswarm")
            return cls.model_validate_json(text)
        except pydantic.ValidationError:
            raise InputError(f"{source}: its header is damaged; restore it from a copy") from None

    @property
    def observers(self) -> list[str]:
        """The names of the user's functions that observe a sweep's cells."""
        return list((self.sweep or {}).get("observe", ()))

    @property
    def needs_script(self) -> bool:
        """Whether the work uses a function that only the user's own script can supply."""
        return any(name.endswith("()") for name in (self.model, *self.observers))

    def identity(self) -> dict[str, Any]:
        """What must stay the same for this work to be continued."""
        fixed = {"kind": self.kind, "model": self.model, "seed": self.schedule.seed} | self.bound
        # The user's files may have moved.
        fixed |= {n: Path(v).name if v in self.functions else v for n, v in self.parameters.items()}
        if self.sweep is None:
            return fixed | {"every": self.schedule.every, "start": self.start}
        options = {name: value for name, value in self.sweep.items() if name not in _GROWING}
        options["observe"] = [Path(text).name for text in self.observers]
        return fixed | self.schedule.model_dump() | options | {"start": self.start}


class _Versioned(pydantic.BaseModel):
    format_version: int
