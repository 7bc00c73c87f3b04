"""Find the ranks that a launcher started. Without a launcher, MPI is never loaded."""

import functools
import logging
import os
import shutil
import sys
from typing import Any, NamedTuple

from hpcswarm.errors import InputError

# SLURM_NTASKS is missing on purpose: it also reaches serial commands in a batch script.
_LAUNCHERS = (
    ("Open MPI's mpiexec", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("a PMI launcher (MPICH's mpiexec, or srun)", "PMI_SIZE", "PMI_RANK"),
    ("srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
)
_OTHER_RANK_VARIABLES = ("PMIX_RANK", "PALS_RANKID")
INSTALL_MPI = "load your site's MPI module or, on a laptop, pip install 'mpich>=4.3'"


class Launch(NamedTuple):
    """The launcher that started this process, if any, how many it started, and which this is."""

    launcher: str = ""
    size: int = 1
    rank: int = 0


def current() -> Launch:
    """What the environment says of this process."""
    for name, size, rank in _LAUNCHERS:
        if size in os.environ:
            return Launch(name, int(os.environ[size]), int(os.environ.get(rank, 0)))
    return Launch()


@functools.cache
def warn_if_unused() -> None:
    """Say once that a script under a launcher, which has not loaded MPI, repeats its work."""
    _, size, rank = current()
    if size > 1 and rank == 0 and "mpi4py.MPI" not in sys.modules:
        logging.getLogger("hpcswarm").warning(
            "Each of the %d ranks is doing the whole job: pass comm=MPI.COMM_WORLD to share it, "
            "or MPI.COMM_SELF if that is meant.",
            size,
        )


def library() -> str | None:
    """The name and version of the MPI library, if there is one. This does not start MPI."""
    import mpi4py

    starts, mpi4py.rc.initialize = mpi4py.rc.initialize, False
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError):
        return None
    finally:
        mpi4py.rc.initialize = starts
    name, version = MPI.get_vendor()
    cray = "Cray " if "CRAY" in MPI.Get_library_version() else ""
    return f"{cray}{name} {'.'.join(map(str, version))}"


def own_mpiexec() -> str | None:
    """The launcher in this Python environment, where the mpich wheel or conda puts one."""
    return shutil.which("mpiexec", path=os.path.join(sys.prefix, "bin"))


def srun_plugin() -> str:
    """The value of srun's --mpi that suits the library, or '' to leave the site's default."""
    name = library() or ""
    if name.startswith("Open MPI"):
        return "pmix"
    return "pmi2" if name.startswith(("MPICH", "MVAPICH")) else ""


def world() -> Any:
    """The communicator of all launched ranks, or None if this process was started alone.

    Raises:
        InputError: If the launcher does not match the MPI library. Each process would then
            take itself for rank 0 of 1, and all would do the whole job.
    """
    name, launched, _ = current()
    if launched == 1 and (name or not any(map(os.environ.get, _OTHER_RANK_VARIABLES))):
        return None
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError):
        raise InputError(f"a launcher is in use, but no MPI library: {INSTALL_MPI}") from None
    if not MPI.Is_initialized():
        MPI.Init_thread()
    if launched > 1 and MPI.COMM_WORLD.size == 1:
        remedy = own_mpiexec() or "that library's own mpiexec"
        raise InputError(
            f"{name} started {launched} ranks, but {library()} sees 1: "
            f"use {remedy}, or srun --mpi={srun_plugin() or 'PLUGIN'}"
        )
    return MPI.COMM_WORLD
