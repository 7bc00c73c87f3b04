"""An output's name stands for a finished file, the checkpoints of unfinished work, or both."""

import contextlib
import itertools
import logging
import shlex
from collections.abc import Iterator
from pathlib import Path

from hpcswarm.engine import hdf
from hpcswarm.engine.files import output_path, shown
from hpcswarm.engine.journal import INPUTS, START, Journal, claim, is_claimed
from hpcswarm.engine.provenance import Header, Job
from hpcswarm.errors import InputError, Stopped
from hpcswarm.model import State
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import PathLike


class Output:
    """A name that a run or sweep writes to, or has written to."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        if self.path.is_dir() and self.path.suffix == ".parts":
            self.path = self.path.with_suffix("")
        if self.path.is_symlink():
            self.path = self.path.resolve()
        if not self.path.name:
            raise InputError(f"{str(path)!r}: give the name of a file")
        # A user's function may change the current folder.
        self.path = self.path.absolute()
        self.journal = Journal.beside(self.path)
        self.kept = self.path.with_name(f"{self.path.name}.cells")

    def __str__(self) -> str:
        return str(shown(self.path))

    def latest(self) -> Header | None:
        """The header of the unfinished work if there is any, or else of the finished file."""
        return self.journal.header() or (hdf.read_header(self.path) if self.path.exists() else None)

    def existing(self) -> Header:
        """Like `latest`, where there must be one."""
        if header := self.latest():
            return header
        raise InputError(f"{self}: no such file, and no checkpoints of it")

    def has_saved_work(self) -> bool:
        """Whether the latest work has a finished part or a checkpoint."""
        header = self.latest()
        return bool(header and (self.finished_part(header) or self.journal.holds_work()))

    def is_taken(self) -> bool:
        """Whether any work lies under this name, or is under way."""
        exists = self.path.exists() or self.kept.exists()
        return exists or self.journal.holds_work() or is_claimed(self.path)

    def finished_part(self, header: Header) -> Header | None:
        """The header of the finished file, if that is an earlier stage of the same work."""
        # What lies there may be anything, if the work began with leave to overwrite it.
        with contextlib.suppress(InputError):
            if (finished := hdf.read_header(self.path)).id == header.id:
                return finished
        return None

    def planned(self, wanted: Header, *, overwrite: bool, resume: bool) -> Header:
        """The header to work under: `wanted` with a seed, and any past that it continues."""
        if overwrite and resume:
            raise InputError("choose between --overwrite and --resume")
        if overwrite:
            # A requeued job must not overwrite what its own earlier allocations have done.
            with contextlib.suppress(InputError):
                if (own := self.latest()) and own.jobs[-1].was_requeued_as_this():
                    return self.planned(wanted, overwrite=False, resume=True)
        if (
            not (overwrite or resume)
            and self.journal.holds_work()
            and (begun := self.journal.header())
        ):
            remedy = self.how_to_resume(begun)
            raise InputError(f"{self} is unfinished: add --overwrite, or go on: {remedy}")
        output_path(self.path, overwrite or resume)
        earlier = self.latest() if resume else None
        schedule = wanted.schedule.completed(earlier.schedule if earlier else None)
        wanted = wanted.model_copy(update={"schedule": schedule, "replaces": overwrite})
        if earlier is None:
            return wanted
        wanted.start = wanted.start or earlier.start
        fixed = wanted.parameters.keys() - (earlier.sweep or {}).get("vary", {}).keys()
        newer = {name: value for name, value in wanted.defaults.items() if name in fixed}
        new, old = wanted.identity(), newer | earlier.identity()
        for name in old | new:
            if old.get(name) != new.get(name):
                had, has = (settings.get(name, "varied") for settings in (old, new))
                raise InputError(
                    f"{self} has {name} = {had}, not {has}: "
                    "keep its settings, or choose another name"
                )
        for name, digest in wanted.inputs.items():
            if earlier.inputs.get(name, digest) != digest:
                logging.getLogger("hpcswarm").warning(
                    "%s has changed since %s was begun. What it held then is used.", name, self
                )
        wanted.inputs = wanted.inputs | earlier.inputs
        if earlier.code and wanted.code and earlier.code != wanted.code:
            logging.getLogger("hpcswarm").warning(
                "Your code has changed since %s was begun. What it holds already is kept.", self
            )
        wanted.id, wanted.jobs, wanted.replaces = earlier.id, earlier.jobs, earlier.replaces
        wanted.extends = self.finished_part(wanted) is not None
        if earlier.extends and not wanted.extends:
            raise InputError(f"{self}.parts goes on from {self}: put that file back")
        self.require_ours(wanted)
        return wanted

    def require_ours(self, header: Header) -> None:
        """Refuse to replace a file that has taken this name since the work began."""
        if self.path.exists() and not header.replaces and not self.finished_part(header):
            raise InputError(f"another {self} has appeared: move it, then resume")

    def begin(
        self, header: Header, start: State | None, team: Team, inputs: State | None = None
    ) -> Header:
        """Open the journal for this job, without the checkpoints of any other work."""
        if not self.continues(header):
            self.journal.remove()
        for name, arrays in ((START, start), (INPUTS, inputs)):
            if arrays:
                self.journal.write(name, arrays)
        header = header.model_copy(update={"jobs": [*header.jobs, Job.current(team)]})
        self.journal.write_header(header)
        return header

    def continues(self, header: Header) -> bool:
        """Whether the checkpoints belong to this work."""
        with contextlib.suppress(InputError):
            return (earlier := self.journal.header()) is not None and earlier.id == header.id
        return False

    def stored_start(self, header: Header) -> State | None:
        """The user's start, if the work had one."""
        if header.start is None:
            return None
        if self.finished_part(header):
            with hdf.reading(self.path) as file:
                return {name: dataset[...] for name, dataset in file[START].items()}
        if start := self.journal.read(START):
            return start
        raise InputError(f"{self} has lost its start: repeat its first command with --resume")

    def stopped(self, header: Header, reason: str, where: str) -> Stopped:
        """Tell the user how to go on, and give the exception to raise."""
        logging.getLogger("hpcswarm").warning(
            "Stopped by %s %s. To go on: %s", reason, where, self.how_to_resume(header)
        )
        return Stopped()

    def how_to_resume(self, header: Header) -> str:
        """What the user must do to continue the work."""
        if header.needs_script:
            return "run it again (a script needs resume=True, a command --resume)"
        name = str(self)
        words = ["hpcswarm", "resume", f"./{name}" if name.startswith("-") else name]
        words += [f"--function={text}" for text in header.functions]
        return shlex.join([*words, *(f"--observe={text}" for text in header.observers)])


@contextlib.contextmanager
def claimed(path: PathLike) -> Iterator[Output]:
    """An output that no other job can write meanwhile."""
    output = Output(path)
    with claim(output_path(output.path, overwrite=True)):
        yield output


def free_name(stem: str) -> Path:
    """The first of `stem.h5`, `stem-2.h5` and so on that nothing is using."""
    paths = (Path(f"{stem}-{k}.h5" if k > 1 else f"{stem}.h5") for k in itertools.count(1))
    return next(path for path in paths if not Output(path).is_taken())
