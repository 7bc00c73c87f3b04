"""Open any swarm as tracks, and measure it."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hpcswarm.analysis import filmed
from hpcswarm.analysis.measures import unit_vectors
from hpcswarm.analysis.periodic import wrapped
from hpcswarm.analysis.summary import MEASURES, Measurements, measure_tracks
from hpcswarm.analysis.tracks import Frame, Species, Tracks
from hpcswarm.analysis.units import Sampling, Units
from hpcswarm.engine import hdf
from hpcswarm.engine.output import Output
from hpcswarm.engine.result import Run
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.errors import InputError
from hpcswarm.flock.angles import angles_of, courses
from hpcswarm.numerics.arrays import Array
from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.parameters import PathLike, Progress
from hpcswarm.reopen import load

Swarm: TypeAlias = Run | Tracks | PathLike | Array
"""A run or its file, a table or .npy file of tracks, or positions of (frames, agents, 2 or 3)."""

_IN_A_FRAME = {"position", "velocity", "heading", "elevation", "species"}
_IN_A_FRAME |= {"present", "predator_position"}


def opened(source: Swarm | Sweep) -> Run | Sweep | Tracks | Path | Array:
    """What is in one of our own files. Anything else comes back as it is."""
    if not isinstance(source, str | os.PathLike):
        return source
    output = Output(source)
    return load(source) if hdf.is_hdf5(output.path) or output.journal.header() else Path(source)


def open_tracks(
    source: Swarm,
    *,
    radius: float | None = None,
    fps: float | None = None,
    link: float | None = None,
    box: float | None = None,
) -> Tracks:
    """The frames of a swarm. See `Units` for the options, which a run sets for itself."""
    units, found = Units(radius=radius, fps=fps, link=link, box=box), opened(source)
    if isinstance(found, Sweep):
        raise InputError(f"{source} is a sweep: give a run, such as one that --keep has saved")
    if units.fps and isinstance(found, Run | Tracks):
        raise InputError(f"fps = {fps}: this is for files of tracks; a run counts time in steps")
    if units.box and isinstance(found, Run | Tracks):
        raise InputError(f"box = {box}: this is for files of tracks; a run knows its own")
    if isinstance(found, Run):
        tracks = _tracks_of(found)
    elif isinstance(found, Path):
        tracks = filmed.from_file(found.expanduser(), units.fps, units.box)
    elif isinstance(found, Tracks):
        tracks = found
    else:
        tracks = filmed.from_array(found, units.fps or 1, units.box)
    if not (units.radius or units.link):
        return tracks
    radius, link = units.radius or tracks.radius, units.link or tracks.given_link
    return dataclasses.replace(tracks, radius=radius, given_link=link)


def _tracks_of(run: Run) -> Tracks:
    if "position" not in run.frames or run.state["position"].shape[1] not in (2, 3):
        raise InputError(f"this {run.model.name} run has no positions in two or three dimensions")
    agents, dimensions = run.state["position"].shape
    every, box = run.schedule.every, run.model.periodic_box()
    kinds = run.state["species"].max() + 1 if "species" in run.frames else 0
    colours: Sequence[Any] = run.model.species_colours() or (None,) * kinds

    def read(indices: range) -> list[Frame]:
        span = slice(indices.start, indices.stop, indices.step)
        rows = {name: run.rows(name, span) for name in run.frames if name in _IN_A_FRAME}
        return [frame(index, {n: a[k] for n, a in rows.items()}) for k, index in enumerate(indices)]

    def frame(index: int, state: dict[str, Array]) -> Frame:
        ids = np.flatnonzero(state["present"]) if "present" in state else np.arange(agents)
        position = wrapped(state["position"][ids], box)
        velocity = state["velocity"][ids] if "velocity" in state else position * np.nan
        has_angles = ("heading" if dimensions == 2 else "elevation") in state
        facing = courses(angles_of(state)[ids]) if has_angles else unit_vectors(velocity)
        species = state["species"][ids] if "species" in state else np.zeros_like(ids)
        hunters = state.get("predator_position")
        hunters = None if hunters is None or np.isnan(hunters).any() else hunters
        return Frame(index * every, ids, position, velocity, facing, species, hunters)

    return Tracks(
        np.arange(0, run.schedule.steps + 1, every),
        agents,
        dimensions,
        read,
        radius=getattr(run.model, "radius", None) if run.model.has_bodies else None,
        given_link=run.model.link_distance(),
        tangent=getattr(run.model, "half_width", "tangent") == "tangent",
        axes=getattr(run.model, "axes", (1.0, 1.0)),
        unit="step",
        settled=min(run.schedule.first_averaged, run.schedule.steps // every * every),
        box=box,
        species=[Species(str(kind), colour) for kind, colour in enumerate(colours)],
        scenery=run.model.scenery(run.state),
        predator_radius=run.model.predator_size() if "predator_position" in run.frames else 0,
    )


def measure(
    source: Swarm,
    *,
    only: Sequence[str] = MEASURES,
    settle: int | None = None,
    every: int = 1,
    radius: float | None = None,
    fps: float | None = None,
    link: float | None = None,
    box: float | None = None,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Measurements:
    """Measure a simulated or filmed swarm. Its frames are read a few at a time.

    Args:
        source: See `Swarm`.
        only: The measures to take. Opacity and the correlation length cost agents² a frame.
        settle, every, radius, fps, link, box: See `Sampling` and `Units`.
        comm, threads, progress: As in `run`. Only rank 0 reads the source.
    """
    with team_of(comm, threads) as team:

        def plan() -> Measurements:
            sampling = Sampling(settle=settle, every=every)
            tracks = open_tracks(source, radius=radius, fps=fps, link=link, box=box)
            skipped = (
                tracks.settled if sampling.settle is None else tracks.numbers[0] + sampling.settle
            )
            indices = range(
                int(np.searchsorted(tracks.numbers, skipped)), len(tracks), sampling.every
            )
            names = [only] if isinstance(only, str) else only
            return measure_tracks(tracks, indices, names, team, progress)

        return team.lead(plan)
