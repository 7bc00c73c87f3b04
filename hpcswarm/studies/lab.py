"""What a study works with."""

import dataclasses
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from matplotlib.figure import Figure

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.settings import Schedule
from hpcswarm.engine.sweeps.driver import sweep
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.model import Model
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import Progress
from hpcswarm.studies.sizes import in_words
from hpcswarm.view.figures import blank_figure

Choice = TypeVar("Choice")


@dataclasses.dataclass
class Lab:
    """A study is a module with a `SIZE` and a `run(lab)` that returns `Finding`s or `Result`s.

    The first line of its docstring is its title, and the rest are the reasons and caveats that go
    with its results.

    It runs on rank 0, and does all heavy work through `sweep`, which spreads, saves and resumes.

    Attributes:
        folder: Where the study's files go.
        full: Whether to use the full size, and not one that takes a minute or two.
        figures: Those to be saved at the end, by name.
        repeats: The user's choice of runs per point, if any.
        sizes: What has been run, in words. A study adds what it does without `sweep`.
        is_cut_short: Whether the user's `repeats` have replaced a larger number.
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
    sizes: dict[str, str] = dataclasses.field(default_factory=dict)
    is_cut_short: bool = False

    def size(self, quick: Choice, full: Choice) -> Choice:
        """Whichever of the two applies."""
        return full if self.full else quick

    def runs(self, usual: int) -> int:
        """The study's own runs per point, unless the user has chosen otherwise."""
        self.is_cut_short |= (self.repeats or usual) < usual
        return self.repeats or usual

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
        if "repeats" in options:
            options["repeats"] = self.runs(options["repeats"])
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
        steps = Schedule.of(steps=options.get("steps")).steps
        self.sizes[name] = in_words(subject, result.grid, steps)
        return result

    def figure(self, name: str, width: float = 7, height: float = 4.5) -> Figure:
        """A blank figure, sized in inches, which will be saved as `name`.png."""
        return self.figures.setdefault(name, blank_figure(width, height))
