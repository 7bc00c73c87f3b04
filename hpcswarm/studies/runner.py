"""Find and run the studies."""

import ast
import importlib
from pathlib import Path

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.export import write_csv
from hpcswarm.engine.files import PathLike, output_path
from hpcswarm.engine.journal import claim
from hpcswarm.engine.settings import Pace, Progress, Schedule
from hpcswarm.errors import InputError, unknown
from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.studies.claims import Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.view.figures import save


def _sources() -> dict[str, Path]:
    """A file whose name begins with an underscore holds what several studies share."""
    paths = sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
    return {f"{path.parent.name}-{path.stem}".replace("_", "-"): path for path in paths}


def catalogue() -> dict[str, str]:
    """Each study's name and title."""
    return {
        name: (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]
        for name, path in _sources().items()
    }


def folder_of(study: str, full: bool, out: PathLike | None) -> Path:
    """Where a study's files go."""
    return Path(out or f"{study}{'-full' if full else ''}").expanduser()


def reproduce(
    study: str,
    *,
    full: bool = False,
    repeats: int | None = None,
    seed: int = 1,
    out: PathLike | None = None,
    overwrite: bool = False,
    checkpoint: float | str = 60,
    walltime: float | str | None = None,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Finding]:
    """Run a study, or go on with it, and write its data, its figures and verdicts.csv.

    Args:
        study: A name from `catalogue`.
        full: Whether to use the published size.
        repeats: Runs per point, in place of the study's own number.
        out: The folder; by default it is named after the study.
        seed, overwrite, checkpoint, walltime, comm, threads, progress: As in `hpcswarm.run`.
    """
    with team_of(comm, threads) as team:

        def plan() -> list[Finding]:
            if not (source := _sources().get(study)):
                raise unknown("study", study, _sources())
            if repeats is not None and repeats < 2:
                raise InputError(f"repeats = {repeats}: an error needs at least 2")
            clock = Clock(Pace(checkpoint=checkpoint, walltime=walltime), team.stop)
            folder, checked_seed = folder_of(study, full, out), Schedule(seed=seed).seed or 0
            table = output_path(folder / "verdicts.csv", overwrite)
            lab = Lab(folder, full, checked_seed, overwrite, team, clock, progress, repeats=repeats)
            module = importlib.import_module(f"{__package__}.{source.parent.name}.{source.stem}")
            with claim(table):
                # Without its table, a study that is stopped from here on counts as unfinished.
                table.unlink(missing_ok=True)
                findings: list[Finding] = module.run(lab)
                for name, figure in lab.figures.items():
                    save(figure, folder / f"{name}.png")
                rows = [finding.row() for finding in findings]
                write_csv([rows[0].keys(), *(row.values() for row in rows)], table)
            return findings

        return team.lead(plan)
