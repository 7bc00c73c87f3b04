"""Run a study, and write what it found."""

import time
from pathlib import Path
from types import ModuleType

import hpcswarm
from hpcswarm.engine.clock import Clock
from hpcswarm.engine.export import write_csv
from hpcswarm.engine.files import output_path, replacing
from hpcswarm.engine.journal import claim
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.errors import InputError, Stopped
from hpcswarm.numerics.compiler import processor
from hpcswarm.parallel.team import Comm, Team, team_of
from hpcswarm.parameters import PathLike, Progress
from hpcswarm.studies.catalogue import module_of
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.record import FILE_NAME, Record, Row
from hpcswarm.view.figures import save

_EARLIER_CPU = "cpu-seconds.txt"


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
) -> Record:
    """Run a study, or go on with it. Write its data, figures, result.json and verdicts.csv.

    Args:
        study: A name that `hpcswarm reproduce` lists.
        full: Whether to use the full size, which is the published one where a study can reach it.
        repeats: Runs per point, in place of the study's own number.
        out: The folder; by default it is named after the study.
        seed, overwrite, checkpoint, walltime, comm, threads, progress: As in `hpcswarm.run`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Record:
            module = module_of(study)
            if repeats is not None and repeats < 2:
                raise InputError(f"repeats = {repeats}: an error needs at least 2")
            clock = Clock(Pace(checkpoint=checkpoint, walltime=walltime), team.stop)
            folder, checked_seed = folder_of(study, full, out), Schedule(seed=seed).seed or 0
            table = output_path(folder / "verdicts.csv", overwrite)
            lab = Lab(folder, full, checked_seed, overwrite, team, clock, progress, repeats=repeats)
            with claim(table):
                # Without these, a study that is stopped from here on counts as unfinished.
                for path in (table, folder / FILE_NAME):
                    path.unlink(missing_ok=True)
                record = _carry_out(study, module, lab)
                with replacing(folder / FILE_NAME) as draft:
                    draft.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
                rows = [row.model_dump().values() for row in record.findings]
                write_csv([Row.model_fields, *rows], table)
                (folder / _EARLIER_CPU).unlink(missing_ok=True)
            return record

        return team.lead(plan)


def _carry_out(study: str, module: ModuleType, lab: Lab) -> Record:
    """A job that stops leaves its CPU time in the folder, for the next one to add to."""
    tally = lab.folder / _EARLIER_CPU
    earlier = float(tally.read_text()) if tally.exists() and not lab.overwrite else 0
    origin = lab.team.everywhere(_cpu_seconds) - earlier
    try:
        findings = module.run(lab)
    except Stopped:
        with replacing(tally) as draft:
            draft.write_text(str(lab.team.everywhere(_cpu_seconds) - origin))
        raise
    for name, figure in lab.figures.items():
        save(figure, lab.folder / f"{name}.png")
    is_reached = module.SIZE.is_reached(lab.full)
    return Record(
        study=study,
        full=lab.full,
        sizes=lab.sizes,
        is_published_size=is_reached and not lab.is_cut_short,
        seed=lab.seed,
        version=hpcswarm.__version__,
        processor=processor(),
        cpu_seconds=round(lab.team.everywhere(_cpu_seconds) - origin, 1),
        figures=[f"{name}.png" for name in lab.figures],
        findings=[finding.row() for finding in findings],
    )


def _cpu_seconds(team: Team) -> float:
    """On rank 0, what all the ranks have used so far."""
    return float(sum(team.wire.gather(time.process_time())))
