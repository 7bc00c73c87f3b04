import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from support import contents

import hpcswarm
from hpcswarm import Chemistry, InputError, chemistry
from hpcswarm.analysis.groups import main_swarm
from hpcswarm.cli.main import execute
from hpcswarm.numerics.keyed import Purpose, uniforms
from hpcswarm.particles.chemistry import RECIPES, Recipe, Species, division, dynamics, reference


def one_step(model, **start):
    return hpcswarm.run(model, steps=1, seed=3, start=start).state


def test_a_step_matches_sayamas_program():
    position, velocity = [[0, 0], [3, 4], [60, 0]], [[1, 0], [0, 2], [0, -5]]
    model = Chemistry(whim_1=0, whim_2=0)
    state = one_step(model, position=position, velocity=velocity, species=[0, 0, 1])
    expected = [
        [0.477538461538, 1.880307692308],
        [0.428667060171, -1.892047713860],
        [-23.939007946278, -1.115851042044],
    ]
    assert state["velocity"] == pytest.approx(np.array(expected), abs=1e-9)
    assert np.array_equal(state["position"], position + state["velocity"])


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("size", [1, 7, 300, dynamics.SMALL + 300])
def test_the_kernel_matches_the_reference(dim, size):
    random = np.random.default_rng([dim, size])
    for _ in range(6):
        rows = random.random((random.integers(1, 6), 8)) * [300, 20, 40, 1, 1, 100, 0.5, 1]
        rows[:, 0] *= random.random(len(rows)) ** 2
        rows[random.random(rows.shape) < 0.08] = 0
        kinds = [Species(1, *row) for row in rows.tolist()]
        x = random.normal(0, random.choice([10, 60, 300]), (size, dim))
        x[::29], x[1::41] = x[0], x[1::41] * 1e6
        v, species = random.normal(0, 5, x.shape), random.integers(0, len(kinds), size)
        model = Chemistry(recipe=Recipe(tuple(kinds)))
        found = one_step(model, position=x, velocity=v, species=species)["velocity"]
        draws = uniforms(3, int(Purpose.STRAY), 1, 4 * size).reshape(size, 4)
        for i in random.permutation(size)[:100]:
            expected = reference.next_velocity(i, x, v, kinds[species[i]], draws[i])
            assert found[i] == pytest.approx(expected, abs=1e-9)


def test_the_parts_of_a_large_step_stay_the_same_and_each_has_reds():
    model, counts = Chemistry(dim=2, count_1=1800, count_2=300, radius_2=60, side=400), set()

    def spread(work, count, *arguments):
        counts.add(count)
        rows = work(np.arange(count), *arguments)
        fastest = np.linalg.norm(rows, axis=2).max(axis=(1, 2))
        assert np.mean(np.isclose(fastest, 1.94) | (fastest == 0)) < 0.25
        return rows

    state = model.first_state(1, None)
    for step in range(1, 6):
        state = model.step(state, step, 1, spread)
    assert len(counts) == 1


@pytest.mark.parametrize("crowd", [1, 200, 800])
def test_a_neighbour_exactly_at_the_radius_is_not_seen(crowd):
    model = Chemistry(recipe="1 * (5, 0, 40, 1, 0, 0, 0, 0)")
    x = np.repeat([[0.0, 0], [3, 4], [0, 2]], [crowd, crowd, 1], axis=0)
    state = one_step(model, position=x, velocity=0 * x, species=[0] * len(x))
    assert state["velocity"][0] == pytest.approx([0, 2 / crowd])


def test_the_start_fills_the_recipes_volume():
    for name, side in (("cell-division", 100), ("blobs", 300)):
        state = Chemistry(recipe=name).first_state(1, None)
        assert stats.kstest(state["position"].ravel(), "uniform", (0, side)).pvalue > 0.01
        assert stats.kstest(state["velocity"].ravel(), "uniform", (-5, 10)).pvalue > 0.01


def test_switching_reaches_the_shares_at_its_rate():
    model = Chemistry(recipe="1000 * (0,0,0,0,0,0,0,0) 0 * (0,0,0,0,0,0,0,0)", share_2=0.3)
    species = hpcswarm.run(model.replace(switching=0.05), steps=200, seed=1).frames["species"]
    expected = 0.3 * (1 - 0.95 ** np.arange(201))
    assert species.mean(axis=1) == pytest.approx(expected, abs=4 * math.sqrt(0.21 / 1000))
    assert np.mean(species[101:] != species[100:-1]) == pytest.approx(0.05 * 0.42, rel=0.1)


def test_children_copy_a_parent_until_the_capacity_is_reached():
    model = Chemistry(count_1=20, count_2=20, growth=0.4, capacity=200)
    run = hpcswarm.run(model, steps=600, seed=1)
    present, population = run.frames["present"], run.measures["population"]
    assert np.array_equal(present.sum(axis=1), population)
    assert population[300] == pytest.approx(40 + 120, abs=4 * math.sqrt(300 * 0.24))
    assert population[-1] == 200
    assert np.array_equal(np.isnan(run.frames["position"]).any(axis=2), ~present)
    for child in range(40, 200):
        x, v, species = (
            run.frames[name][present[:, child].argmax()]
            for name in ("position", "velocity", "species")
        )
        (parent,) = np.flatnonzero((v[:child] == v[child]).all(axis=1))
        assert species[parent] == species[child]
        assert 0 < np.abs(x[child] - x[parent]).max() <= 5


def verdict_on(*samples):
    """Each sample has the sizes of groups of 100 yellows, 200 apart, and where one red is."""
    state = division.blank_memory(101) | {"species": np.array([0] * 100 + [1], np.int16)}
    for k, (sizes, red) in enumerate(samples):
        x = np.append(200.0 * np.repeat(range(len(sizes)), sizes), red)
        state = division.watched(state | {"position": np.c_[x, 0 * x]}, 10 * k, 101, 30.0)
    return division.verdict(state)


def test_the_verdict_follows_its_definition():
    whole, two, three = ([90, 5, 5], 100), ([10, 70, 10, 10], 100), ([40, 39, 21], 100)
    assert verdict_on(([89, 11], 0), *[two] * 9)["verdict"] == "never formed"
    assert verdict_on(whole, *[two] * 4, whole, *[two] * 4)["verdict"] == "undivided"
    assert verdict_on(whole, *[([91, 9], 0)] * 9)["verdict"] == "undivided"
    assert verdict_on(whole, *[three] * 9)["verdict"] == "fragmented"
    found = verdict_on(whole, two, whole, *[two] * 5, three)
    wanted = {"verdict": "divided", "division_step": 30, "larger": 70, "smaller": 10}
    assert found.items() >= (wanted | {"reds_joined": "undecided"}).items()
    for red, joined in ((229, "larger"), (231, "undecided"), (-29, "smaller")):
        assert verdict_on(whole, *[two] * 5, (two[0], red))["reds_joined"] == joined
    assert verdict_on(whole, *[two] * 105, (two[0], 200))["reds_joined"] == "neither"


def test_occupancy_matches_a_histogram():
    for dim in (2, 3):
        x = np.random.default_rng(dim).normal(size=(9000, dim)) * [1, 3, 0.5][:dim]
        side = np.ptp(x, axis=0).max()
        counts, _ = np.histogramdd(x - x.min(axis=0), 10, [(0, side)] * dim)
        entropy = stats.entropy(counts.ravel())
        expected = (9000 / side**dim, entropy, dim * math.log(10) - entropy)
        assert chemistry.occupancy([*x, [math.nan] * dim]) == pytest.approx(expected, rel=1e-12)
    assert chemistry.occupancy([[1, 1]]) == pytest.approx((math.nan, 0, math.log(100)), nan_ok=True)


def test_the_histogram_counts_clusters_and_k_means_finds_them():
    sizes, random = [150, 100, 50], np.random.default_rng(1)
    for centres, minima in (([0, 0, 0], 0), ([0, 400, 200], 2)):
        x = random.normal(0, 12, (300, 3)) + np.repeat(centres, sizes)[:, None] * [1, 0, 0]
        histogram = chemistry.pair_histogram(x)
        assert (histogram.pairs.sum(), len(histogram.minima)) == (300 * 299 / 2, minima)
    labels = chemistry.clusters([*x, [math.nan] * 3])
    assert labels.tolist() == [*np.repeat([0, 1, 2], sizes), -1]


def test_the_spread_of_the_mean_speed():
    run = hpcswarm.run(Chemistry(), steps=60, seed=1)
    speed = np.linalg.norm(run.frames["velocity"], axis=2).mean(axis=1)
    assert run.measures["mean_speed"] == pytest.approx(speed)
    assert run.summary["speed_spread"].mean == pytest.approx(speed[30:].std())
    spread = chemistry.speed_spread(speed, 20)
    assert np.isnan(spread[:19]).all()
    assert spread[19:] == pytest.approx([speed[k : k + 20].std() for k in range(42)])


def test_a_run_resumes_without_its_recipe_file():
    Path("mine.txt").write_text(str(RECIPES["cell-division"]))
    model = Chemistry(recipe="mine.txt", switching=0.002, growth=0.1, capacity=400)
    assert hpcswarm.run(model, steps=400, seed=1, every=7, out="whole.h5").outcome["divided"]
    hpcswarm.run(model, steps=125, seed=1, every=7, out="parts.h5")
    Path("mine.txt").unlink()
    hpcswarm.resume("parts.h5", steps=400)
    assert contents("parts.h5") == contents("whole.h5")


def test_a_sweep_keeps_the_recipes_that_it_began_with(caplog):
    def write(name, count):
        Path(name).write_text(str(Chemistry(count_1=count, count_2=0).as_recipe()))

    def rewrite(run):
        write("a.txt", 1)
        write("b.txt", 2)
        return 0

    write("a.txt", 10)
    write("b.txt", 20)
    write("c.txt", 30)
    options = {"steps": 2, "observe": rewrite, "out": "g.h5", "resume": True, "threads": 1}
    hpcswarm.sweep(Chemistry(), {"recipe": "a.txt,b.txt"}, **options)
    assert "has changed" not in caplog.text
    Path("a.txt").unlink()
    found = hpcswarm.sweep(Chemistry(), {"recipe": "a.txt,b.txt,c.txt"}, repeats=2, **options)
    assert found["population"].tolist() == [[10, 10], [20, 20], [30, 30]]
    assert "b.txt has changed" in caplog.text


def test_a_run_starts_where_a_grown_one_ended():
    grown = Chemistry(dim=2, growth=1, capacity=400, switching=0.1)
    earlier = hpcswarm.run(grown, steps=20, seed=1, out="a.h5").state
    later = hpcswarm.run(Chemistry(), steps=0, start="a.h5").state
    for name in ("position", "velocity", "species"):
        assert np.array_equal(later[name], earlier[name][:370])
    with pytest.raises(InputError, match="dim = 3: the start has 2"):
        hpcswarm.run(Chemistry(dim=3), start="a.h5")


def test_a_table_starts_a_run():
    Path("a.csv").write_text("species,X,Y,z,vx,vy,vz\n1,1,2,3,4,5,6\n0,7,8,9,0,0,0\n")
    state = hpcswarm.run(Chemistry(), steps=0, start="a.csv").state
    assert (state["species"].tolist(), state["velocity"][0].tolist()) == ([1, 0], [4, 5, 6])
    for table, message in {
        "x,y,vx\n1,2,3": "needs a column vy",
        "x,y,z\n1,2,3": "the recipe 350",
        "x,y,species\n1,2,2": "species from 0 to 1",
        "x,y,z,vx,vy\n1,2,3,4,5": "as many rows and axes",
    }.items():
        Path("a.csv").write_text(table)
        with pytest.raises(InputError, match=message):
            hpcswarm.run(Chemistry(), start="a.csv")


def test_the_commands_show_a_division_and_write_its_recipe(capsys):
    Path("c.toml").write_text('recipe = "cell-division"\nuntil = "division"\n[set]\ncount_2 = 60')
    assert execute(["chemistry", "--config=c.toml", "--seed=1", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["verdict"], summary["steps"]) == ("divided", summary["division_step"] + 40)
    assert execute(["clusters", "chemistry.h5", "--count=3", "--json", "--picture=c.png"]) == 0
    yellows, reds = np.array(json.loads(capsys.readouterr().out)["members"]).T
    assert yellows[:2] == pytest.approx([summary["larger"], summary["smaller"]], abs=15)
    assert reds.sum() == 60
    assert Path("c.png").exists()
    assert execute(["recipe", "chemistry.h5", "--out=r.txt"]) == 0
    assert chemistry.read_recipe("r.txt").species == Chemistry(count_2=60).species
    assert execute(["recipe", "blobs", "--out=r.txt"]) == 2
    assert execute(["chemistry", "--set=count_1"]) == 2


def test_species_are_swept_and_the_grid_can_widen():
    command = ["sweep", "chemistry", "rotary", "--vary=radius_2=50,80", "--set=count_3=1"]
    command += ["--steps=10", "--seed=1", "--out=g.h5", "--resume"]
    assert execute([*command, "--vary=count_1=20,30"]) == 0
    assert execute([*command, "--vary=count_1=10:30:10"]) == 0
    found = hpcswarm.load("g.h5")
    assert found["population"][1, :, 0].tolist() == [62, 72, 82]
    model = Chemistry(recipe="rotary", radius_2=80, count_1=10, count_3=1)
    alone = hpcswarm.run(model, steps=10, seed=found.seeds[1, 0, 0])
    assert found["density"][1, 0, 0] == alone.summary["density"].mean


def twenty_runs(steps=2000, observe=(), **changes):
    return hpcswarm.sweep(
        Chemistry(**changes), repeats=20, seed=1, steps=steps, every=100, observe=observe
    )


@pytest.mark.slow
def test_the_cell_divides_unevenly_and_its_reds_join_the_larger_daughter():
    found = twenty_runs(until="rejoining")
    assert found["divided"].sum() >= 18
    assert 1.1 <= np.nanmedian(found["size_ratio"]) <= 1.7
    assert found["reds_to_larger"].sum() >= 17


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "least", "most"),
    [
        ({"count_1": 350}, 17, 20),
        ({"count_1": 500}, 0, 5),
        ({"count_1": 600}, 0, 1),
        ({"count_1": 450, "recipe": "pink-catalyst"}, 14, 20),
    ],
)
def test_the_population_decides_whether_the_cell_divides(changes, least, most):
    assert least <= twenty_runs(until="division", **changes)["divided"].sum() <= most


@pytest.mark.slow
@pytest.mark.parametrize(("dim", "radius"), [(3, 37.7), (2, 57.75)])
def test_yellows_alone_stay_a_ball(dim, radius):
    def gyration(run):
        x = run.frames["position"][5]
        return math.sqrt(x[main_swarm(x, 30.75)].var(axis=0).sum())

    found = twenty_runs(count_2=0, dim=dim, observe=gyration)
    assert not found["divided"].any()
    assert found["gyration"] == pytest.approx(radius, rel=0.03)


@pytest.mark.slow
def test_the_flat_cell_divides_from_the_inside_and_stays_put():
    def shape(run):
        early, late = run.frames["position"][[1, -1]]
        out = np.linalg.norm(early - early.mean(axis=0), axis=1)
        centres = [np.median(late[run.state["daughter"] == k], axis=0) for k in (1, 2)]
        return [out[300:].mean(), out[:300].mean(), math.dist(*centres)]

    found = twenty_runs(dim=2, observe=shape)
    assert found["divided"].sum() >= 18
    assert np.nanmedian(found["shape"], axis=0) == pytest.approx([20.5, 66, 150], rel=0.15)
