"""A folder of samples: one .npy file per run, and a JSON file that says how they were made."""

import hashlib
import os
from pathlib import Path
from typing import Any, Self

import pydantic

from hpcswarm.errors import InputError
from hpcswarm.flock.mimic.pilot import network_of
from hpcswarm.flock.mimic.samples import Samples
from hpcswarm.flock.parameters import Flock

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

    def settings(self) -> dict[str, Any]:
        """What must stay the same for more runs to be added. The network's file may move."""
        flock = Flock(**self.flock).model_dump(mode="json", exclude={"network"})
        return flock | self.model_dump(exclude={"flock"})


def run_file(folder: Path, number: int) -> Path:
    """Where a run belongs."""
    return folder / f"run-{number:06}.npy"


def run_files(folder: Path) -> list[Path]:
    """The runs that a folder has, in order."""
    return sorted(folder.glob(f"run-{'[0-9]' * 6}.npy"))


def open_samples(folder: str | os.PathLike[str]) -> Samples:
    """What `hpcswarm mimic gather` wrote. The runs are read when they are needed."""
    path = Path(folder).expanduser()
    return Samples(Flock(**Label.read(path).flock), run_files(path))
