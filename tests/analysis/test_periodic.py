"""Periodic boxes, species and crowds, in measures and exports."""

import csv
from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph
from support import Toy

import hpcswarm
from hpcswarm import InputError, measure, open_tracks
from hpcswarm.analysis import measures
from hpcswarm.analysis.correlations import pair_sums
from hpcswarm.analysis.groups import group_labels
from hpcswarm.cli.main import execute
from hpcswarm.particles.vicsek import Vicsek


def means(source, **options):
    return {name: mean for name, (mean, _) in measure(source, **options).summary.items()}


@given(st.integers(1, 300), st.integers(2, 3), st.floats(0.001, 0.3), st.booleans())
def test_groups_are_those_of_all_pairs(agents, dimensions, link, periodic):
    positions = np.random.default_rng(agents).random((agents, dimensions)) ** 3
    offsets = abs(positions - positions[:, None])
    offsets = np.minimum(offsets, 1 - offsets) if periodic else offsets
    expected = csgraph.connected_components(np.linalg.norm(offsets, axis=2) <= link)[1]
    found = group_labels(positions, link, (1,) * dimensions if periodic else None)
    assert_array_equal(found == found[:, None], expected == expected[:, None])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_swarm_across_the_corner_of_a_box_measures_as_in_open_space(dimensions):
    random = np.random.default_rng(1)
    places = random.uniform(-4, 4, (40, dimensions))
    velocities = 0.1 + 0.03 * places + random.normal(0, 0.02, places.shape)
    tracks = places + np.arange(6)[:, None, None] * velocities
    expected = means(tracks, radius=0.4, link=5)
    assert np.isfinite([*expected.values()]).all() and expected["collisions"]
    assert means(tracks % 50, radius=0.4, link=5, box=50) == pytest.approx(expected, rel=1e-4)
    assert open_tracks(tracks % 50, box=50).link == pytest.approx(open_tracks(tracks).link)


def test_a_band_round_the_box_has_a_density_but_no_ends():
    band = np.indices((20, 5)).reshape(2, -1).T + np.array([0.5, -2])
    found = means(np.array([band, band + 0.1]), box=20, link=1.5)
    assert (found["groups"], found["density"]) == (1, pytest.approx(100 / (19 * 4)))
    assert np.isnan([found["length"], found["width"], found["milling"]]).all()


def test_in_a_box_all_agents_count_and_a_table_keeps_the_box():
    run = hpcswarm.run(Vicsek(agents=60, density=0.5), steps=9, seed=1)
    found = measure(run, settle=0)
    assert found.series["groups"].min() > 1
    assert_allclose(found.series["order"], run.measures["order"])
    hpcswarm.export(run, "a.csv")
    again = measure("a.csv", link=1)
    assert_allclose(again.series["nearest_neighbour"], found.series["nearest_neighbour"])
    assert again.series["speed"].max() < 0.5001
    with pytest.raises(InputError, match="a run knows its own"):
        measure(run, box=3)


def test_an_export_of_frames_far_apart_keeps_the_order_and_the_speed():
    run = hpcswarm.run(Vicsek(agents=40, box=4, dim=3), steps=60, every=20, seed=1)
    hpcswarm.export(run, "a.csv")
    header, *rows = Path("a.csv").read_text().splitlines()
    Path("a.csv").write_text("\n".join([header, *rows[::-1]]))
    found = measure("a.csv", fps=10, only=["order", "speed"]).series
    assert_allclose(found["order"], run.measures["order"][::20])
    assert_allclose(found["speed"], 5)
    assert_allclose(open_tracks("a.csv").frame(20).velocities, run.frames["velocity"][1])


def test_the_command_says_if_a_mean_is_of_only_some_frames(capsys):
    row = np.outer(np.arange(10.0), [1, 0])
    np.save("a.npy", [row, row / 2, row])
    assert execute(["measure", "a.npy", "--box=10", "--link=1.5", "--only=length,groups"]) == 0
    *_, length, groups = capsys.readouterr().out.splitlines()
    assert length.endswith("4.5, defined in 1 of the frames") and "defined" not in groups


def test_samples_of_a_crowd_estimate_the_sums_over_all_pairs():
    places, velocities = np.random.default_rng(1).random((2, 300, 3)) * 20
    samples = [slice(first, None, 3) for first in range(3)]
    sums = [pair_sums(places, velocities, 1, None, sample) for sample in samples]
    assert_allclose(np.mean(sums, axis=0), pair_sums(places, velocities, 1), atol=1e-8)
    seen = [measures.opacity(places, 0.5, sample=sample) for sample in samples]
    assert np.mean(seen) == pytest.approx(measures.opacity(places, 0.5))


def test_the_correlation_of_a_crowd_in_a_box_is_that_of_its_wave():
    # Velocities of cos(2πx/L) have the correlation J0(2πr/L), whose zero is at 0.383 L.
    places = np.random.default_rng(1).random((12_000, 2)) * 100
    moved = places + 0.01 * np.cos(2 * np.pi * places[:, :1] / 100)
    found = means(np.array([places, moved]), box=100, link=10, only="correlation_length")
    assert found["correlation_length"] == pytest.approx(38.3, abs=1)


def test_the_species_of_a_table_are_read_and_written_back():
    rows = ["0,a,0,0,Röd", "0,b,1,0,=blue", "1,a,0,1, röd", "1,b,1,1,Röd"]
    Path("a.csv").write_text("\n".join(["frame,id,x,y,Species", *rows]))
    tracks = open_tracks("a.csv")
    assert [kind.name for kind in tracks.species] == ["=blue", "Röd"]
    assert [frame.species.tolist() for frame in tracks.frames()] == [[1, 0], [1, 1]]
    hpcswarm.export("a.csv", "b.csv")
    written = [row["species"] for row in csv.DictReader(Path("b.csv").read_text().splitlines())]
    assert written == ["Röd", "'=blue", "Röd", "Röd"]
    hpcswarm.export("a.csv", "b.gsd")
    with gsd.hoomd.open("b.gsd") as file:
        assert file[1].particles.types == ["species =blue", r"species R\xf6d"]


def test_exports_hold_the_box():
    run = hpcswarm.run(Toy(), steps=3, seed=1)
    hpcswarm.export(run, "a.xyz")
    assert (
        'pbc="T T T" Lattice="10.0 0.0 0.0 0.0 10.0 0.0 0.0 0.0 10.0"' in Path("a.xyz").read_text()
    )
    hpcswarm.export(run, "a.gsd")
    with gsd.hoomd.open("a.gsd") as file:
        assert file[3].configuration.box.tolist() == [10, 10, 10, 0, 0, 0]
        assert_allclose(file[3].particles.position + 5, run.state["position"], atol=1e-5)
