"""Batch scripts that checkpoint before the time limit, requeue themselves and resume."""

import math
import shlex
from collections.abc import Sequence
from typing import Self

from pydantic import Field, field_validator, model_validator

from hpcswarm.engine.settings import Seconds
from hpcswarm.errors import STOPPED_STATUS, InputError
from hpcswarm.parameters import Parameters

# sbatch reads its own lines with rules of its own, so these stay plain words.
_WORD = r"^[\w][\w.,+-]*$"


class Resources(Parameters):
    """What a job asks of SLURM."""

    ranks: int = Field(1, ge=1, description="MPI ranks.")
    threads: int = Field(1, ge=1, le=1024, description="Cores for each rank.")
    time: Seconds = Field(
        "4h", ge=60, validate_default=True, description="Limit of each allocation, as in 4:00:00."
    )
    nodes: int | None = Field(None, ge=1, description="Nodes; by default SLURM chooses.")
    memory: str | None = Field(
        None, pattern=r"^\d+[KMGTkmgt]B?$", description="Per core, as in 1G."
    )
    partition: str | None = Field(None, pattern=_WORD, description="The queue.")
    account: str | None = Field(None, pattern=_WORD, description="The project to charge.")
    name: str = Field("hpcswarm", pattern=_WORD, description="Names the job and its log.")
    margin: Seconds | None = Field(
        None, ge=5, le=65535, description="Stop this long before the limit; by default 5m."
    )
    allocations: int = Field(500, ge=1, description="Give up after so many allocations.")

    @field_validator("time", mode="before")
    @classmethod
    def _needs_unit(cls, time: object) -> object:
        if str(time).replace(".", "").isdigit():
            raise ValueError("must have a unit, as in 90m or 1:30:00")
        return time

    @model_validator(mode="after")
    def _check_margin(self) -> Self:
        if self.margin and self.margin >= self.time:
            raise ValueError(f"margin = {self.margin:g} s: must be shorter than the time limit")
        return self


def batch_script(
    resources: Resources,
    command: Sequence[str],
    *,
    python: str,
    launcher: Sequence[str] = (),
    directives: Sequence[str] = (),
    setup: Sequence[str] = (),
) -> str:
    """The text of a script for sbatch.

    Args:
        resources: What to ask for.
        command: The words to run on every rank. Run again, they must continue their work.
        python: The interpreter that has hpcswarm.
        launcher: The words that start the ranks; by default srun.
        directives: Further options of sbatch.
        setup: Lines of shell to run first, such as `module load mpi`.
    """
    minutes = math.ceil(resources.time / 60)
    margin = math.ceil(resources.margin or min(300, resources.time / 4))
    asked = {
        "job-name": resources.name,
        "partition": resources.partition,
        "account": resources.account,
        "nodes": resources.nodes,
        "ntasks": resources.ranks,
        "cpus-per-task": resources.threads,
        "mem-per-cpu": resources.memory,
        "time": f"{minutes // 60}:{minutes % 60:02d}:00",
        "signal": f"B:USR1@{margin}",
        "output": "%x-%j.log",
        "open-mode": "append",
    }
    for directive in directives:
        if not directive.startswith("-") or not directive.isprintable():
            raise InputError(f"sbatch = {directive!r}: give one option, such as --qos=long")
    options = [f"--{name}={value}" for name, value in asked.items() if value is not None]
    lines = ["#!/bin/bash", *(f"#SBATCH {o}" for o in [*options, "--requeue", *directives])]

    lines += ["", "trap 'warned=1' USR1", *setup]
    start = shlex.join(launcher)
    if not launcher:
        plugin = shlex.join([python, "-m", "hpcswarm", "doctor", "--srun-plugin"])
        lines += [
            "# srun must speak the MPI library's protocol. Set SLURM_MPI_TYPE to choose one.",
            f"plugin=${{SLURM_MPI_TYPE:-$({plugin})}}",
        ]
        # In SLURM 22.05, srun does not inherit --cpus-per-task from sbatch.
        start = 'srun ${plugin:+"--mpi=$plugin"} --cpus-per-task="$SLURM_CPUS_PER_TASK"'
    ending = _ENDING.format(
        grace=max(1, margin * 2 // 3), stopped=STOPPED_STATUS, allocations=resources.allocations
    )
    return "\n".join([*lines, f"{start} {shlex.join(command)} &", ending])


_ENDING = """\
launcher=$!

# SLURM warns this shell of the time limit, which ends the wait. The ranks then save and exit.
[ -n "$warned" ] || wait "$launcher"
status=$?
if [ -n "$warned" ]; then
    kill -USR1 "$launcher"
    for _ in $(seq {grace}); do
        kill -0 "$launcher" 2>/dev/null && sleep 1
    done
    status={stopped}
    if ! kill -0 "$launcher" 2>/dev/null && wait "$launcher"; then status=0; fi
fi

if [ "$status" -eq {stopped} ] && [ $((SLURM_RESTART_COUNT + 1)) -lt {allocations} ]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
"""
