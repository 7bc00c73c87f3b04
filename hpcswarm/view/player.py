"""One self-contained web page that plays a swarm."""

import base64
import importlib.resources
import json
import math
from pathlib import Path
from typing import Any, get_args

import numpy as np

from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.engine.files import output_path, replacing
from hpcswarm.engine.result import Run
from hpcswarm.errors import InputError
from hpcswarm.flock import Flock
from hpcswarm.flock.decisions import choose_moves
from hpcswarm.flock.flight import hazards_in, scores_at
from hpcswarm.flock.inspection import sight
from hpcswarm.flock.perturbations.predators import survivors
from hpcswarm.numerics.arrays import Array
from hpcswarm.parallel.team import Comm, Team, team_of
from hpcswarm.parameters import PathLike, Progress
from hpcswarm.swarms import Swarm, open_tracks, opened
from hpcswarm.view.camera import Camera
from hpcswarm.view.colours import colour_indices, colouring_of, palette_for
from hpcswarm.view.plots import time_series
from hpcswarm.view.scenery import strokes
from hpcswarm.view.settings import Colouring, Thinning
from hpcswarm.view.snapshot import CROWD, body_radius, least_radius, trail_length

_MOST_FRAMES = 5000
_PAGE_BYTES, _SERIES_BYTES, _FRAME_BYTES = 20_000, 70_000, 400
# About 20 seconds of one core, in the units of `Flock.work`.
_SCORING_WORK = 4e10


def write_player(
    source: Swarm,
    path: PathLike,
    *,
    title: str = "Swarm",
    megabytes: float = 20,
    overwrite: bool = False,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> str:
    """Write an HTML page that needs no other file and no network. Returns a line on what it holds.

    A flock's decisions are computed again, for as many frames as take about 20 s of one core.
    """
    with team_of(comm, threads) as team:

        def plan() -> str:
            room = Thinning(megabytes=megabytes).megabytes * 1e6 - _PAGE_BYTES - _SERIES_BYTES
            if Path(path).suffix.lower() not in (".html", ".htm"):
                raise InputError(f"{path}: end the name in .html")
            target, found = output_path(path, overwrite), opened(source)
            tracks = open_tracks(found)  # type: ignore[arg-type]
            run = found if isinstance(found, Run) else None
            data = _gather(tracks, run, room, team, progress)
            data["title"] = title
            page = (importlib.resources.files(__package__) / "player.html").read_text("utf-8")
            # Escaped so, no text can end the script element that holds it.
            text = json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")
            with replacing(target) as draft:
                draft.write_text(page.replace("/*DATA*/", text), encoding="utf-8")
            return str(data["note"])

        return team.lead(plan)


def _gather(
    tracks: Tracks, run: Run | None, room: float, team: Team, progress: Progress | None
) -> dict[str, Any]:
    flock = run.model if run and isinstance(run.model, Flock) else None
    flock = flock if flock and flock.is_replayable else None
    per_agent = 4 * tracks.dimensions + 7 + 4 * (max(tracks.axes) > 1)
    if flock:
        per_agent += 5 + 4 * len(flock.move_names) + math.ceil(flock.sensors / 8)
    crowd = (
        max(len(frame.ids) for frame in tracks.frames())
        if run is None or "present" in run.frames
        else tracks.agents
    )
    labels = None if tracks.labels is None else tracks.labels.tolist()
    scenery = [[points.tolist(), *style] for points, *style in strokes(tracks.scenery, tracks.box)]
    per_frame = _FRAME_BYTES + 4 / 3 * (
        per_agent * crowd + 12 * getattr(run and run.model, "predators", 0)
    )
    room -= len(json.dumps([labels, scenery]))
    if per_frame > room:
        raise InputError("not even one frame fits in the page: allow more megabytes")
    indices = range(0, len(tracks), math.ceil(len(tracks) / min(room // per_frame, _MOST_FRAMES)))
    scored = math.ceil(len(indices) * flock.work() / _SCORING_WORK) if flock else 0
    if flock and flock.work() > _SCORING_WORK:
        scored = 0

    camera, frames = Camera(tracks), []
    for k, frame in enumerate(tracks.frames(indices)):
        camera.follow(frame)
        frames.append(_described(frame, camera, tracks))
        if max(tracks.axes) > 1:
            frames[-1]["angles"] = _packed(np.arctan2(*frame.directions.T[::-1]), "<f4")
        if run and flock and scored and k % scored == 0 and len(frame.ids):
            frames[-1] |= _decisions(run, flock, frame, indices[k], team)
        if progress:
            progress(k + 1, len(indices))

    times, series = time_series(run or tracks)
    note = f"{len(indices)} of {len(tracks)} frames"
    if flock:
        note += f", with decisions in {sum('scores' in frame for frame in frames)}"
    return {
        "note": note,
        "unit": tracks.unit,
        "dimensions": tracks.dimensions,
        "radius": body_radius(tracks),
        "predator": tracks.predator_radius,
        "axes": tracks.axes,
        "least": least_radius(crowd, tracks),
        "trail": trail_length(tracks) if crowd <= CROWD else 0,
        "box": tracks.box,
        "scenery": scenery,
        "colour": colouring_of(tracks, None, "heading"),
        "palettes": {by: palette_for(tracks, by) for by in get_args(Colouring)},
        "labels": labels,
        "flock": flock
        and {"moves": flock.move_names, "score": flock.score, **flock.optics._asdict()},
        "times": _packed(times, "<f8"),
        "series": {name: _packed(values, "<f4") for name, values in series.items()},
        "frames": frames,
    }


def _described(frame: Frame, camera: Camera, tracks: Tracks) -> dict[str, Any]:
    """Positions count from the camera, so that float32 suffices however far the swarm has flown."""
    predators = np.empty(0) if frame.predators is None else frame.predators - camera.centre
    return {
        "number": frame.number,
        "predators": _packed(predators, "<f4"),
        "centre": camera.centre.tolist(),
        "reach": camera.reach,
        "ids": _packed(frame.ids, "<i4"),
        "positions": _packed(frame.positions - camera.centre, "<f4"),
        **{by: _packed(colour_indices(frame, by, tracks), "u1") for by in get_args(Colouring)},
    }


def _decisions(run: Run, flock: Flock, frame: Frame, index: int, team: Team) -> dict[str, str]:
    assert run.schedule.seed is not None
    recorded = {name: run.rows(name, slice(index, index + 1))[0] for name in run.frames}
    state, step = survivors(run.state | recorded), frame.number + 1
    scores = scores_at(flock, state, step, run.schedule.seed, team.map)
    found = {
        "scores": _packed(scores, "<f4"),
        "chosen": _packed(choose_moves(scores, flock, run.schedule.seed, step), "u1"),
    }
    if flock.dim == 3:
        return found
    snapshot, hazards = (state["position"], state["heading"]), hazards_in(flock, state)
    sensors = np.array([sight(*snapshot, k, flock, hazards)[1] for k in range(len(scores))])
    bits = np.packbits(sensors, axis=1, bitorder="little")
    return found | {"angles": _packed(state["heading"], "<f4"), "sensors": _packed(bits, "u1")}


def _packed(array: Array, dtype: str) -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode()
