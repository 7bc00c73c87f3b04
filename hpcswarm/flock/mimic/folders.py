"""A folder of samples: one .npy file per run, and a JSON file that says how they were made."""

import hashlib
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self

import numpy as np
import pydantic

from hpcswarm.errors import InputError
from hpcswarm.flock.mimic.pilot import network_of
from hpcswarm.flock.mimic.samples import Samples, labelled
from hpcswarm.flock.parameters import Flock
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import PathLike
from hpcswarm.usercode import UserFunction, located, source_digest

LABEL = "samples.json"


class Label(pydantic.BaseModel):
    """All that decides the runs in a folder.

    Attributes:
        weights: A digest of the network that flew or predicted, if one did.
        code: A digest of the source of the user's functions.
    """

    format_version: int = 1
    flock: dict[str, Any]
    steps: int
    seed: int
    weights: str | None
    code: str | None = None

    @classmethod
    def of(cls, flock: Flock, steps: int, seed: int) -> Self:
        """The label for new runs."""
        return cls(
            flock=flock.model_dump(mode="json"),
            steps=steps,
            seed=seed,
            weights=_weights_digest(flock),
            code=source_digest(map(UserFunction, flock.user_code())),
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The label of a folder."""
        try:
            return cls.model_validate_json((folder / LABEL).read_bytes())
        except (OSError, pydantic.ValidationError):
            raise InputError(
                f"{folder} has no readable {LABEL}: give a folder from `hpcswarm mimic gather`"
            ) from None

    @classmethod
    def found_in(cls, folder: Path) -> Self | None:
        """The label, unless nothing has been gathered there."""
        return cls.read(folder) if (folder / LABEL).exists() or run_files(folder) else None

    def settings(self) -> dict[str, Any]:
        """What must stay the same for more runs to be added. The network's file may move."""
        flock = Flock(**self.flock).model_dump(mode="json", exclude={"network"})
        return flock | self.model_dump(exclude={"flock", "weights", "code"})

    def require_same_network(self) -> None:
        """Each run reads the network's file, which training may have replaced meanwhile."""
        flock = Flock(**self.flock)
        if _weights_digest(flock) != self.weights:
            name = flock.network or "the shipped network"
            raise InputError(f"{name} has changed since the samples were begun: put it back")


def missing_runs(folder: Path, label: Label, runs: int, overwrite: bool) -> list[int]:
    """The numbers of the runs to make. This refuses a folder that was made with other settings."""
    if overwrite or not (earlier := Label.found_in(folder)):
        return list(range(runs))
    remedy = "choose another folder, or add --overwrite"
    for name, value in earlier.settings().items():
        if value != (wanted := label.settings()[name]):
            raise InputError(f"{folder} has samples with {name} = {value}, not {wanted}: {remedy}")
    if (earlier.weights, earlier.code) != (label.weights, label.code):
        raise InputError(f"{folder} has samples from another network or other code: {remedy}")
    return [number for number in range(runs) if not _run_file(folder, number).exists()]


def fill(
    folder: Path,
    label: Label,
    runs: int,
    overwrite: bool,
    team: Team,
    replacing: Callable[[Path], AbstractContextManager[Path]],
) -> Iterator[int]:
    """From within a plan: add the runs that are missing, and yield how many of them are there.

    Each file is written through `replacing`, which is the engine's.
    """
    missing = missing_runs(folder, label, runs, overwrite)
    is_new = overwrite or not Label.found_in(folder)
    made = labelled(Flock(**label.flock), missing, label.steps, label.seed, None, team)
    for done, rows in enumerate(made):
        label.require_same_network()
        if is_new and not done:
            for old in run_files(folder):
                old.unlink()
            with replacing(folder / LABEL) as draft:
                draft.write_text(label.model_dump_json(indent=1))
        with replacing(_run_file(folder, missing[done])) as draft:
            np.save(draft, rows)
        yield runs - len(missing) + done + 1


def run_files(folder: Path) -> list[Path]:
    """The runs that a folder has, in order."""
    return sorted(folder.glob(f"run-{'[0-9]' * 6}.npy"))


def open_samples(folder: PathLike, function: str | Sequence[str] = ()) -> Samples:
    """What `hpcswarm mimic gather` wrote. The runs are read when they are needed.

    Args:
        folder: Its `--out`.
        function: The user's functions that its flock calls, named again: a file alone never makes
            code run.
    """
    path = Path(folder).expanduser()
    flock = Flock(**Label.read(path).flock)
    named = set(map(located, [function] if isinstance(function, str) else function))
    if not named.issuperset(flock.user_code()):
        flags = shlex.join(f"--function={text}" for text in flock.user_code())
        raise InputError(f"{folder} runs code that you must name: add {flags}")
    return Samples(flock, run_files(path))


def _run_file(folder: Path, number: int) -> Path:
    return folder / f"run-{number:06}.npy"


def _weights_digest(flock: Flock) -> str | None:
    if not flock.uses_network:
        return None
    return hashlib.sha256(network_of(flock).values.tobytes()).hexdigest()
