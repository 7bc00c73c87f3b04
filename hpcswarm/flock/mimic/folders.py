"""A folder of samples: one .npy file per run, and a JSON file that says how they were made."""

import hashlib
import os
from collections.abc import Callable, Iterator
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

LABEL = "samples.json"


class Label(pydantic.BaseModel):
    """All that decides the runs in a folder.

    Attributes:
        weights: A digest of the network that flew or predicted, if one did.
    """

    format_version: int = 1
    flock: dict[str, Any]
    steps: int
    seed: int
    weights: str | None

    @classmethod
    def of(cls, flock: Flock, steps: int, seed: int) -> Self:
        """The label for new runs."""
        _refuse_code(flock)
        digest = None
        if flock.uses_network:
            digest = hashlib.sha256(network_of(flock).values.tobytes()).hexdigest()
        return cls(flock=flock.model_dump(mode="json"), steps=steps, seed=seed, weights=digest)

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
        return flock | self.model_dump(exclude={"flock"})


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
    earlier = None if overwrite else Label.found_in(folder)
    for name, value in earlier.settings().items() if earlier else ():
        if value != (wanted := label.settings()[name]):
            raise InputError(
                f"{folder} has samples with {name} = {value}, not {wanted}: choose another folder, "
                "or add --overwrite"
            )
    paths = [folder / f"run-{number:06}.npy" for number in range(runs)]
    missing = [number for number, path in enumerate(paths) if overwrite or not path.exists()]
    made = labelled(Flock(**label.flock), missing, label.steps, label.seed, None, team)
    for done, rows in enumerate(made):
        if not earlier and not done:
            for old in run_files(folder):
                old.unlink()
            with replacing(folder / LABEL) as draft:
                draft.write_text(label.model_dump_json(indent=1))
        with replacing(paths[missing[done]]) as draft:
            np.save(draft, rows)
        yield runs - len(missing) + done + 1


def run_files(folder: Path) -> list[Path]:
    """The runs that a folder has, in order."""
    return sorted(folder.glob(f"run-{'[0-9]' * 6}.npy"))


def open_samples(folder: str | os.PathLike[str]) -> Samples:
    """What `hpcswarm mimic gather` wrote. The runs are read when they are needed."""
    path = Path(folder).expanduser()
    _refuse_code(flock := Flock(**Label.read(path).flock))
    return Samples(flock, run_files(path))


def _refuse_code(flock: Flock) -> None:
    """A file alone never makes code run."""
    for name in flock.user_code():
        raise InputError(f"{name}: with your own function, gather and train from Python")
