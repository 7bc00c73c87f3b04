import csv
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import spatial
from scipy.sparse import csgraph
from support import Toy, call

import hpcswarm
from hpcswarm import Flock, InputError, measure, open_tracks
from hpcswarm.analysis import measures, rays
from hpcswarm.analysis.correlations import Correlation
from hpcswarm.analysis.groups import group_labels
from hpcswarm.cli.main import execute
from hpcswarm.engine import trajectory


def mill(frames=20, agents=12, radius=10.0):
    angles = 0.01 * np.arange(frames)[:, None] + np.arange(agents) * 2 * np.pi / agents
    return radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def means(source, **options):
    return {name: mean for name, (mean, _) in measure(source, **options).summary.items()}


def test_a_mill_worked_out_on_paper():
    side = 20 * np.sin(np.pi / 12)
    expected = {
        "present": 12,
        "groups": 1,
        "order": 0,
        "milling": 1,
        "speed": 0.1 * 30,
        "density": 12 / 300,
        "length": 20,
        "width": 20 * np.cos(np.pi / 12),
        "nearest_neighbour": side,
        "collisions": 12,
    }
    found = means(mill(), fps=30, radius=0.51 * side)
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("unit", [1e-3, 1, 1e4])
def test_groups_are_found_in_any_unit(unit):
    three = np.concatenate([mill(), mill(agents=6, radius=5) + 90, mill()[:, :1] - 200], axis=1)
    found = measure(three * unit)
    assert found.group_sizes == {1: 1, 6: 1, 12: 1}
    assert found.summary["main_fraction"].mean == pytest.approx(12 / 19)
    assert np.isnan(found.summary["opacity"].mean)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("link", [0.03, 3])
def test_groups_match_a_search_of_all_pairs(dimensions, link):
    rng = np.random.default_rng(1)
    positions = rng.random((900, dimensions)) + rng.choice([0, 3.5, 9], (900, 1))
    positions[:30] = positions[30:60]
    linked = spatial.distance.cdist(positions, positions) <= link
    _, expected = csgraph.connected_components(linked)
    found = group_labels(positions, link)
    assert_array_equal(found[:, None] == found, expected[:, None] == expected)
    assert (np.diff(np.bincount(found)) <= 0).all()


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(
    ("places", "length"), [([0], 0), ([0, 3], 3), ([0, 2, 1, 3], 3), ([0] * 4, 0)]
)
def test_few_or_collinear_agents_have_defined_values(dimensions, places, length):
    along = np.ones(dimensions) / dimensions**0.5
    found = means((np.arange(9)[:, None] + places)[..., None] * along, radius=0.1, link=5)
    assert [found[name] for name in ("order", "length", "width")] == pytest.approx(
        [1, length, 0], abs=1e-9
    )
    assert np.isnan(found["density"])


def test_the_extent_of_a_box_and_of_a_sheet_in_space():
    corners = np.array(list(np.ndindex(2, 2, 2))) * [3.0, 4, 12]
    turn = spatial.transform.Rotation.from_rotvec([0.3, -1, 0.5])
    assert measures.extent(turn.apply(corners)) == pytest.approx((13, 3))
    assert measures.extent(turn.apply(corners * [1, 1, 0])) == pytest.approx((5, 0), abs=1e-9)
    assert measures.density(corners) == pytest.approx(8 / 144)


@pytest.mark.parametrize("tangent", [False, True])
def test_opacity_in_space_matches_casting_rays(tangent):
    rng = np.random.default_rng(2)
    positions = np.vstack([rng.uniform(0, 14, (28, 3)), [[0, 0, 20], [0, 0, 23]]])
    rays, fractions = measures.unit_vectors(rng.normal(size=(30_000, 3))), []
    for k, eye in enumerate(positions):
        offsets = np.delete(positions, k, axis=0) - eye
        distances = np.linalg.norm(offsets, axis=1)
        half = np.arcsin(np.minimum(1 / distances, 1)) if tangent else np.arctan(1 / distances)
        half[tangent & (distances <= 1)] = np.pi
        fractions.append((rays @ (offsets.T / distances) >= np.cos(half)).any(axis=1).mean())
    assert measures.opacity(positions, 1, tangent=tangent) == pytest.approx(
        np.mean(fractions), abs=2e-3
    )


@given(st.integers(2, 60), st.floats(0.5, 3000), st.booleans(), st.booleans())
def test_a_cap_covers_just_the_rays_within_it(agents, side, tangent, on_a_lattice):
    centres = np.random.default_rng(agents).random((agents, 3)) ** 4 * side
    centres = centres.round() if on_a_lattice else centres
    offsets, lines = centres[1:] - centres[0], rays.all_rays().swapaxes(1, 2).reshape(-1, 3)
    distances = np.linalg.norm(offsets, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        half = np.arcsin(1 / distances) if tangent else np.arctan(1 / distances)
        angles = np.arccos(measures.unit_vectors(lines.astype(float)) @ offsets.T / distances)
    expected = ((angles < half) | (tangent & (distances <= 1))).any(axis=1).mean()
    found = rays.covered_fractions(centres, tangent, np.array([0]))
    assert found == pytest.approx([expected], abs=1.5 / len(lines))


def test_one_sphere_covers_its_solid_angle_in_any_direction():
    places = measures.unit_vectors(np.random.default_rng(1).normal(size=(400, 3))) * 9
    seen = [measures.opacity(np.array([[0, 0, 0], place]), 1) for place in places]
    assert np.mean(seen) == pytest.approx((1 - 9 / 82**0.5) / 2, rel=0.01)


def test_the_distant_birds_of_a_sparse_flock_count_in_full():
    places = np.random.default_rng(1).random((1500, 3)) * 2000
    # Their caps hardly ever overlap.
    caps = (1 - np.cos(np.arcsin(1 / spatial.distance.pdist(places)))) / 2
    assert measures.opacity(places, 1, tangent=True) == pytest.approx(
        2 * caps.sum() / 1500, rel=0.03
    )


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_width_is_the_least_of_all_chords(dimensions):
    random = np.random.default_rng(dimensions)
    lines = measures.unit_vectors(random.normal(size=(100_000, dimensions)))
    for agents in (4, 9, 60):
        places = random.normal(size=(agents, dimensions))
        faces = spatial.ConvexHull(places - places.mean(axis=0)).equations
        meetings = -faces[:, -1] / (lines @ faces[:, :-1].T)
        chords = sum(
            np.where(ahead > 0, ahead, np.inf).min(axis=1) for ahead in (meetings, -meetings)
        )
        assert 0.999 * chords.min() < measures.extent(places)[1] <= chords.min() * (1 + 1e-12)


def test_a_mills_velocities_correlate_as_the_cosine_of_their_angle():
    distances, values, _, length = measure(mill(agents=400), link=1).correlation
    assert_allclose(values, 1 - distances**2 / 200, atol=0.011)
    assert length.mean == pytest.approx(10 * 2**0.5, abs=0.05)


def test_the_correlation_length_passes_over_a_dip_at_short_range():
    pairs, curve = np.array([50, 2, 8, 20, 30, 30, 20]), [1, 0.5, -0.1, 0.1, 0.1, -0.1, -0.2]
    found = Correlation.from_blocks(np.array([[pairs * curve, pairs]]), bin_width=2)
    assert found.length.mean == pytest.approx(8)


def test_a_runs_file_gives_the_measures_of_the_run():
    run = hpcswarm.run(Flock(agents=20, horizon=3), steps=40, seed=1, out="a.h5")
    found = measure("a.h5")
    for name in run.model.measures:
        assert found.summary[name] == pytest.approx(run.summary[name], rel=1e-12)
    assert measure("a.h5", settle=31, every=4).numbers.tolist() == [31, 35, 39]


def test_a_runs_file_is_never_read_whole(monkeypatch):
    hpcswarm.run(Flock(agents=3, horizon=1), steps=1200, out="a.h5")
    read, sizes = trajectory.read_frames, []
    monkeypatch.setattr(
        trajectory, "read_frames", lambda *a: sizes.append(len(read(*a))) or read(*a)
    )
    measure("a.h5", only="order", settle=0)
    assert 0 < max(sizes) <= 1000


def test_a_changing_population_is_measured_over_those_present():
    found = measure(hpcswarm.run(Toy(), steps=4, seed=1), settle=0)
    assert (found.series["present"].tolist(), found.missing) == ([1, 2, 3, 4, 4], 0)


GAPPY = mill(8, 5)
GAPPY[2, 1] = GAPPY[4] = GAPPY[0, 3] = np.nan


def table(header, row, skip_gaps=True, delimiter=",", title=""):
    lines = [
        row.format(f=frame, t=frame / 25, i=agent, x=x, y=y).replace(" ", delimiter)
        for frame, agent in np.ndindex(GAPPY.shape[:2])
        for x, y in [GAPPY[frame, agent]]
        if not (skip_gaps and np.isnan(x))
    ]
    np.random.default_rng(1).shuffle(lines)
    return title + "\n".join([header, *lines])


@pytest.mark.parametrize(
    ("text", "fps"),
    [
        (table("frame,id,x,y", "{f} {i} {x} {y}"), 25),
        (table("Y;X;Time (s);Fish", "{y} {x} {t} f{i}", delimiter=";").replace(".", ","), None),
        (table("y,x,mass,frame,particle", "{y} {x} 3 {f}.0 {i}.0", False).replace("nan", ""), 25),
        (table("t\tid\tx_px\ty_px\tz", "{t} {i} {x} {y} 0", False, "\t", "Tank 2\n\n"), None),
        (table("frame id x y", "{f} {i} {x} {y}", False, " ").replace("nan", "NA"), 25),
        (
            table(
                "LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_T,FRAME\n"
                "Label,Spot ID,Track ID,X,Y,T,Frame\n,,,(micron),(micron),(sec),",
                "ID{f}{i} {f}{i} {i} {x} {y} {t} {f}",
            ),
            None,
        ),
    ],
    ids=["plain", "spreadsheet", "trackpy", "tabs", "R", "TrackMate"],
)
def test_tables_as_trackers_save_them_equal_the_array(text, fps):
    Path("a.csv").write_text(text)
    np.save("a.npy", GAPPY)
    found, expected = measure("a.csv", fps=fps, radius=1), measure("a.npy", fps=25, radius=1)
    assert (found.agents, found.missing, expected.missing) == (5, 7, 7)
    for name in expected.summary.keys() - {"present"}:
        assert_allclose(
            found.summary[name].mean, expected.summary[name].mean, rtol=1e-9, err_msg=name
        )


@pytest.mark.parametrize(("second_frame", "agents"), [(1, 1), (0, 2)])
def test_ids_that_differ_in_case_are_one_agent_unless_they_meet(second_frame, agents):
    Path("a.csv").write_text(f"frame,id,x,y\n0,fish #1,2,3\n{second_frame},Fish #1,4,5\n")
    found = measure("a.csv")
    assert (found.agents, found.missing) == (agents, 0)


def marching(header, stamp, frames=range(90), fps=75):
    rows = [f"{stamp(f, i)},{i},{f / fps},{i}" for f in frames for i in range(4)]
    Path("a.csv").write_text("\n".join([f"{header},id,x,y", *rows]))
    return measure("a.csv", only=["speed", "present"])


@pytest.mark.parametrize(
    ("header", "stamp", "fps"),
    [
        ("frame,time", lambda f, i: f"{f},{f / 75:.2f}", 75),
        ("time", lambda f, i: f"{f / 30:.2f}", 30),
        ("time", lambda f, i: f / 25 + i % 2 / 1000, 25),
        ("time", lambda f, i: f * 0.1 if i else f / 10, 10),
    ],
)
def test_rounded_and_jittered_times_give_the_true_speed(header, stamp, fps):
    found = marching(header, stamp, fps=fps)
    assert found.series["speed"] == pytest.approx(np.ones(90), rel=1e-3)
    assert (found.summary["present"].mean, found.missing) == (4, 0)


def test_times_too_coarse_to_tell_the_frame_rate_are_refused():
    with pytest.raises(InputError, match="frame column"):
        marching("time", lambda f, i: f"{f / 75:.2f}")


def test_skipped_frames_count_as_missing():
    assert marching("frame", lambda f, i: f, [f for f in range(10) if f % 3 != 2]).missing == 12


def test_masks_a_constant_z_and_a_short_visit_change_nothing():
    film = np.ma.masked_all((300, 12, 3))
    film[1:8] = np.pad(mill(7), [(0, 0), (0, 0), (0, 1)])
    found, expected = means(film, radius=1), means(mill(7), radius=1)
    for name in ("groups", "speed", "opacity", "density"):
        assert found[name] == pytest.approx(expected[name])
    assert "Frame 7" in hpcswarm.plot(film).axes[0].get_title()


def test_a_swarm_that_moves_as_one_has_no_correlation_length():
    assert np.isnan(means(mill(1) + np.arange(9)[:, None, None] * [0.1, 0.3])["correlation_length"])


def test_an_export_keeps_a_tables_clock():
    marching("time", lambda f, i: f / 25, fps=25)
    hpcswarm.export("a.csv", "b.csv")
    assert means("b.csv", only="speed")["speed"] == pytest.approx(1)


def test_velocities_use_whichever_neighbours_in_time_there_are():
    track = np.array([0, 1, 4, np.nan, 9, np.nan, 20, 22])[:, None, None] * [1, 0]
    speeds = [frame.velocities[:, 0].tolist() for frame in open_tracks(track).frames()]
    assert repr(speeds) == "[[1.0], [2.0], [3.0], [], [nan], [], [2.0], [2.0]]"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("0,1,2.5,3.5\n", "needs a header"),
        ("id,x,y\n1,2,3\n", "frame or time"),
        ("frame,x,y\n1,2,3\n", "named id"),
        ("frame,id,x,y\n1,a,2,3\n1,a,4,5\n", "'a' is twice in frame 1"),
        ("frame,id,x,y\n1,a,2,3\n2,a,4,far\n", "line 3: y is 'far'"),
        ("frame;id;x;y\n1;a;1 200,5;3\n", "line 2: x is '1 200,5'"),
        ("frame,id,x,y\n1,a,2,3\n1,,2,3\n", "no id"),
        ("time,id,x,y\n0.01,a,2,3\n0.02,b,2,3\n", "resample"),
        ("frame,id,x,y\n0,a,2,3\n1e29,a,2,3\n", r"at frame 1e\+29"),
        ("time,id,x,y\n0,a,2,3\n0.5,a,2,3\n1,a,2,3\n3e29,a,2,3\n", r"at frame 6e\+29"),
    ],
)
def test_doubtful_tracks_are_refused_with_the_cause(text, complaint):
    Path("a.csv").write_text(text)
    with pytest.raises(InputError, match=complaint):
        measure("a.csv")


class Trap:
    def __reduce__(self):
        return Path("sprung").touch, ()


def test_nothing_is_unpickled():
    np.save("a.npy", {"trajectories": Trap()})
    Path("b.npy").write_bytes(pickle.dumps(Trap()))
    for name in ("a.npy", "b.npy"):
        with pytest.raises(InputError, match="pickle"):
            measure(name)
    assert not Path("sprung").exists()


def test_a_filmed_frame_starts_a_simulation():
    Path("a.csv").write_text(table("frame,id,x,y,heading", "{f} {i} {x} {y} 0"))
    np.save("a.npy", GAPPY)
    for start, frame in (("a.csv", 6), ("a.npy", -2)):
        state = hpcswarm.run(Flock(), steps=0, start=start, start_frame=frame).state
        assert_array_equal(state["position"], GAPPY[6])
        assert_allclose(np.exp(1j * state["heading"]), 0.1j * (GAPPY[6] @ [1, 1j]), atol=1e-8)
    assert_array_equal(hpcswarm.run(Flock(), steps=0, start="a.csv").state["position"], GAPPY[7])


def test_the_command_says_what_is_missing_and_writes_a_table_and_a_picture(capsys):
    np.save("a.npy", GAPPY)
    assert (
        execute(["measure", "a.npy", "--only=order,opacity", "--out=a.csv", "--picture=a.svg"]) == 0
    )
    text = capsys.readouterr().out
    assert "7 positions missing" in text
    assert "needs --radius" in text
    rows = list(csv.reader(Path("a.csv").read_text().splitlines()))
    assert (rows[0], rows[5]) == (["frame", "order", "opacity"], ["4", "", ""])
    assert "correlation" in Path("a.svg").read_text()


@pytest.mark.slow
def test_a_file_larger_than_the_memory_used_is_streamed():
    positions = np.lib.format.open_memmap("a.npy", "w+", np.float64, (4000, 10_000, 2))
    positions[:] = np.random.default_rng(1).random((10_000, 2))
    del positions
    code = (
        "import hpcswarm; hpcswarm.measure('a.npy', only='order', every=4);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(call([sys.executable, "-c", code], timeout=600).stdout) < 500_000
    Path("a.npy").unlink()
