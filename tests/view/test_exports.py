import sys
from pathlib import Path

import ase.io
import gsd.hoomd
import imageio_ffmpeg
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageSequence
from scipy.spatial.transform import Rotation
from support import Toy

import hpcswarm
from hpcswarm.cli.main import execute
from hpcswarm.view.movies import round_length


@pytest.fixture
def run():
    start = {"position": np.mgrid[:3, :2].reshape(2, -1).T * 6 + 1e7, "heading": np.zeros(6)}
    return hpcswarm.run(hpcswarm.Flock(), steps=11, seed=1, start=start, out="a.h5")


def test_csv_reads_back_as_the_same_tracks(run):
    assert execute(["export", "a.h5"]) == 0
    frames = list(hpcswarm.open_tracks("a.csv").frames())
    assert_array_equal([frame.positions for frame in frames], run.frames["position"])


def test_ase_reads_extended_xyz(run):
    assert execute(["export", "a.h5", "--out=a.xyz", "--every=5"]) == 0
    frames = ase.io.read("a.xyz", ":")
    assert [frame.info["Time"] for frame in frames] == [0, 5, 10]
    assert_array_equal(frames[2].positions[:, :2], run.frames["position"][10])
    assert_array_equal(frames[2].arrays["velo"][:, :2], run.frames["velocity"][10])


def test_gsd_keeps_the_digits_of_a_flock_far_away(run):
    hpcswarm.export(run, "a.gsd")
    with gsd.hoomd.open("a.gsd") as frames:
        last = frames[11]
    assert (last.configuration.step, last.configuration.dimensions) == (11, 2)
    assert_allclose(
        (last.particles.position + last.log["origin"])[:, :2], run.state["position"], 0, 1e-5
    )
    assert (abs(last.particles.position) <= last.configuration.box[:3] / 2).all()


def test_exports_hold_the_shapes_and_headings_of_ellipses():
    flock = hpcswarm.Flock(elongation=3, long_axis="across", radius=2)
    run = hpcswarm.run(flock, steps=0, start={"position": [[0, 0], [0, 50]], "heading": [1, -2]})
    hpcswarm.export(run, "a.xyz")
    hpcswarm.export(run, "a.gsd")
    columns = ase.io.read("a.xyz").arrays
    with gsd.hoomd.open("a.gsd") as frames:
        particles = frames[0].particles
    assert columns["aspherical_shape"].tolist() == [[2, 6, 2]] * 2
    assert particles.type_shapes == [{"type": "Ellipsoid", "a": 2, "b": 6, "c": 2}]
    for turns in (columns["orientation"], particles.orientation[:, [1, 2, 3, 0]]):
        assert_allclose(Rotation.from_quat(turns).as_rotvec(), [[0, 0, 1], [0, 0, -2]], atol=1e-6)


def test_gsd_holds_species_and_a_changing_population():
    hpcswarm.export(hpcswarm.run(Toy(), steps=3, seed=1), "a.gsd")
    with gsd.hoomd.open("a.gsd") as frames:
        assert [frame.particles.typeid.tolist() for frame in frames[1:3]] == [[0, 1], [0, 1, 0]]


def test_the_camera_keeps_the_swarm_in_the_middle_of_a_gif(run):
    assert execute(["movie", "a.h5", "--out=a.gif", "--size=200", "--colour=group"]) == 0
    with Image.open("a.gif") as gif:
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert len(frames) == 12
    for frame in frames:
        bodies = np.argwhere((frame == [0x00, 0x72, 0xB2]).all(axis=-1))
        assert len(bodies) > 30
        assert abs(bodies.mean(axis=0) - 100).max() < 30
        assert frame[-20:, :60].min() < 60, "the scale bar"


def test_an_mp4_of_tracks_in_space_with_an_empty_frame():
    tracks = np.random.default_rng(1).normal(size=(30, 9, 3)).cumsum(axis=0)
    tracks[[0, 7]] = np.nan
    hpcswarm.movie(tracks, "-odd: name.mp4", size=101, rate=10)
    assert imageio_ffmpeg.count_frames_and_secs(Path("-odd: name.mp4").absolute())[0] == 30


def test_scale_bars_are_round():
    assert [round_length(most) for most in (1, 4.9, 5, 99, 0.021)] == [1, 2, 5, 50, 0.02]


def test_a_missing_extra_gives_its_install_command(run, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert execute(["movie", "a.h5"]) == 2
    assert "pip install imageio-ffmpeg" in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["a.h5"]
