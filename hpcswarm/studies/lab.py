"""What a study works with."""

import dataclasses
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from matplotlib.figure import Figure

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.settings import Progress
from hpcswarm.engine.sweeps.driver import sweep
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.model import Model
from hpcswarm.parallel.team import Team
from hpcswarm.view.figures import blank_figure

Size = TypeVar("Size")


@dataclasses.dataclass
class Lab:
    """A study is a module with a one-line docstring and `run(lab) -> list[Finding]`.

    It runs on rank 0, and does all heavy work through `sweep`, which spreads, saves and resumes.

    Attributes:
        folder: Where the study's files go.
        full: Whether to use the published size, and not one that takes a minute or two.
        figures: Those to be saved at the end, by name.
        repeats: The user's choice of runs per point, if any.
    """

    folder: Path
    full: bool
    seed: int
    overwrite: bool
    team: Team
    clock: Clock
    progress: Progress | None = None
    figures: dict[str, Figure] = dataclasses.field(default_factory=dict)
    repeats: int | None = None

    def size(self, quick: Size, full: Size) -> Size:
        """Whichever of the two applies."""
        return full if self.full else quick

    def sweep(
        self,
        name: str,
        subject: Model | Callable[..., Any],
        vary: Mapping[str, Iterable[Any] | str],
        **options: Any,
    ) -> Sweep:
        """`hpcswarm.sweep` into `name`.h5. A function must be picklable, and safe in threads.

        Where the study asks for `repeats`, the user's choice replaces its own.
        """
        if self.repeats and "repeats" in options:
            options["repeats"] = self.repeats
        left = max(self.clock.deadline - time.monotonic(), 1e-9)
        result = sweep(
            subject,
            vary,
            **options,
            seed=self.seed,
            out=self.folder / f"{name}.h5",
            overwrite=self.overwrite,
            resume=not self.overwrite,
            checkpoint=self.clock.pace.checkpoint,
            walltime=self.clock.pace.walltime and left,
            comm=self.team,
            threads=self.team.threads[0],
            progress=self.progress,
        )
        if result.errors:
            raise RuntimeError(f"cells of {result.path} failed, so there is no verdict")
        return result

    def figure(self, name: str, width: float = 7, height: float = 4.5) -> Figure:
        """A blank figure, sized in inches, which will be saved as `name`.png."""
        return self.figures.setdefault(name, blank_figure(width, height))
