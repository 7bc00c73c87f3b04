"""Whatever a reader is given, it returns a result or raises an `InputError` of one line.

Each case is a good sample with a few edits, so that it gets deep into its parser.
"""

import contextlib
import datetime
import io
import itertools
import pkgutil
import re
import warnings
from pathlib import Path

import click
import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import hpcswarm
from hpcswarm import Chemistry, Flock, InputError, Vicsek, futures
from hpcswarm.cli.main import program
from hpcswarm.engine.settings import Pace
from hpcswarm.engine.slurm import Resources
from hpcswarm.engine.starts import load_start
from hpcswarm.engine.sweeps.grid import Grid
from hpcswarm.flock.steering.walls import read_walls
from hpcswarm.learning import Network
from hpcswarm.registry import METHODS, MODELS, model_class
from hpcswarm.threat.courses import course_of

EXAMPLES = 60
PIECES = [
    *' \t\n,;|"#%()[]*=:./-+_eE019\0\ufeff−²٣é',
    *("", "", "", "\n\n", "nan", "inf", "NA", "1e308", "1e-320", "-1", "0.0", "1,5", "9" * 30),
    *("x", "id", "time", "frame", "deg", "side", "true"),
]


def start(model):
    def read(name):
        arrays = load_start(model, name)
        assert all(np.isfinite(array).all() for array in arrays.values())

    return read


def tracks(name):
    found = hpcswarm.open_tracks(name)
    assert all(np.isfinite(frame.positions).all() for frame in found.frames(range(len(found))))


def config(name):
    command = program().get_command(None, "sweep").get_command(None, "flock")
    with contextlib.suppress(click.UsageError):
        command.make_context("flock", [f"--config={name}"])


def of_text(parse):
    return lambda name: parse(Path(name).read_text("utf-8"))


TEXTS = {
    "start": (start(Flock()), "x,y,heading (deg)\n1.5,2,30\n4,5,6\n"),
    "bare start": (start(Flock()), "1.5 2 0.3\n4 5 6\n"),
    "particles": (start(Vicsek()), "x;y;vx;vy\n1,5;2;0;1\n4;5;1;0\n"),
    "filmed start": (start(Flock()), "frame id x y\n0 a 1 2\n0 b 4 5\n1 a 2 2\n1 b 5 6\n"),
    "tracks": (
        tracks,
        "frame,id,species,x,y,z\n0,1,a,1,2,3\n0,2,b,4,5,6\n1,1,a,2,2,3\n2,1,a,3,2,1",
    ),
    "timed tracks": (tracks, "time\tid\tx\ty\n0\t1\t1\t2\n0.5\t1\t2\t2\n1\t1\t3\t2\n2\t1\t4\t2\n"),
    "periodic": (tracks, "frame,time,id,x,y,periodic_side\n0,0,1,1,2,9\n1,2,1,2,2,9\n2,4,1,3,2,9"),
    "walls": (read_walls, "x1 y1 x2 y2\n0 1 2 3\n"),
    "drift": (lambda name: course_of("drift", name), "time,drift\n0,4\n1,0.5\n"),
    "edges": (futures.read_graph, "source,target,weight\na,b,1\nb,c,1/2\n"),
    "bare edges": (futures.read_graph, "1 2\n2 3\n3 1\n"),
    "map": (futures.read_graph, "####\n#S.#\n#..#\n"),
    "transitions": (futures.read_transitions, "state,action,next,p\na,go,b,50%\na,go,a,0.5\n"),
    "channel": (futures.read_channel, "in,a,b\nu,0.5,0.5\nv,0,1\n"),
    "recipe": (
        lambda name: Chemistry(recipe=name),
        "Mine\n9 * (20, 1.9, 20, 1, 1, 18, 0.05, 1)\nside = 50\n",
    ),
    "config": (config, 'agents = 9\nzip = ["turn"]\npaired = true\n[vary]\nturn = [1, 2]\n'),
    "axis": (of_text(lambda text: Grid({"a": text})), "1,2.5,10:20:5"),
    "duration": (of_text(lambda text: (Pace(walltime=text), Resources(time=text))), "1h30m"),
    "clock": (of_text(lambda text: (Pace(walltime=text), Resources(time=text))), "2-12:00:00"),
    "pose": (of_text(lambda text: Flock(goal=text)), "600,900,0"),
}


def edited(parts, edits):
    parts = list(parts)
    for place, length, piece in edits:
        first = place % len(parts) if parts else 0
        parts[first : first + length] = [piece]
    return parts


def edits_with(pieces):
    edit = st.tuples(st.sampled_from(range(997)), st.sampled_from([0, 1, 1, 1, 2, 7, 99]), pieces)
    return st.lists(edit, min_size=1, max_size=4)


def attempt(read, name, data):
    Path(name).write_bytes(data)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        try:
            read(name)
        except InputError as error:
            assert len(str(error)) < 1000


@pytest.mark.parametrize("kind", TEXTS)
def test_any_text(kind):
    read, sample = TEXTS[kind]
    Path("file").write_text(sample)
    read("file")

    @settings(max_examples=EXAMPLES)
    @given(edits_with(st.sampled_from(PIECES)))
    def check(edits):
        attempt(read, "file", "".join(edited(re.findall(r"[\w.]+|\W", sample), edits)).encode())

    check()


def saved(write, *arguments):
    write(buffer := io.BytesIO(), *arguments)
    return buffer.getvalue()


def network():
    Network.of([np.ones((3, 2))], [np.ones(2)]).save("good.npz")
    return Path("good.npz").read_bytes()


BINARIES = {
    "tracks.npy": (tracks, lambda: saved(np.save, np.arange(12.0).reshape(3, 2, 2))),
    "graph.npy": (futures.read_graph, lambda: saved(np.save, np.ones((2, 2)))),
    "graph.npz": (futures.read_graph, lambda: saved(sparse.save_npz, sparse.eye_array(2).tocsr())),
    "graph.mtx": (futures.read_graph, lambda: saved(scipy.io.mmwrite, sparse.eye_array(2))),
    "network.npz": (Network.load, network),
}


@pytest.mark.parametrize("name", BINARIES)
def test_any_bytes(name):
    read, make = BINARIES[name]
    Path(name).write_bytes(sample := make())
    read(name)

    @settings(max_examples=EXAMPLES)
    @given(edits_with(st.sampled_from(b"\0\1\xff 019,()<Of")))
    def check(edits):
        attempt(read, name, bytes(edited(sample, edits)))

    check()


ODD_VALUES = [
    *("", " ", ":", "a:b", "-1", "0", "1e400", "1e-320", "9" * 30, "1,2", "/", "."),
    *(True, -0.5, 10**400, [], [1, 2], [["a"]], {"a": 1}, datetime.date(2020, 1, 1)),
]


@pytest.mark.parametrize("name", [*MODELS, *METHODS])
def test_any_value_that_a_flag_or_a_toml_key_can_have(name):
    kind = model_class(name) if name in MODELS else pkgutil.resolve_name(METHODS[name]).kind
    for field, value in itertools.product(kind.model_fields, ODD_VALUES):
        with contextlib.suppress(InputError):
            made = kind(**{field: value})
            if name in MODELS:
                made.check()
                assert made.memory() > 0, (field, value)
