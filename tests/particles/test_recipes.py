import logging
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hpcswarm import InputError
from hpcswarm.particles.chemistry import RECIPES, Chemistry, Recipe, Species, read_recipe

YELLOW = "300 * (20.5, 1.94, 20.7, 1, 1, 18.6, 0.05, 1)"
RED = "50 * (300, 15.58, 37.08, 1, 0.05, 9.11, 0.47, 0.61)"
BOTH = f"{YELLOW}\n{RED}\n"
FLAT = BOTH.replace(" * (", ", ").replace(")", "")
CELL = (
    (300, 20.5, 1.94, 20.7, 1, 1, 18.6, 0.05, 1),
    (50, 300, 15.58, 37.08, 1, 0.05, 9.11, 0.47, 0.61),
)


def from_file(text):
    Path("r.txt").write_text(text, newline="")
    return read_recipe("r.txt")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (BOTH, ""),
        *((f"{name}\n{BOTH}", name) for name in ("Cell 2, fast-3", "2001", "3-2-1", "2 cells")),
        ("R2-D2, 3\n" + FLAT, "R2-D2, 3"),
        ("Side by side\nby me, 2016\n-----\n" + BOTH, "Side by side"),
        ("Cell: " + BOTH.replace("\n", " "), "Cell"),
        ("Cell 2," + FLAT.replace("\n", ",").replace(" ", ""), "Cell 2"),
        ("\ufeff\r\n" + BOTH.replace("\n", "\r\n\r\n"), ""),
        (BOTH.replace("\n", "\r"), ""),
        (BOTH.replace(" ", "\n"), ""),
        (BOTH.replace(" ", ""), ""),
        (BOTH.replace(" ", " \t\u00a0"), ""),
        (BOTH.replace("*", "x"), ""),
        (BOTH.replace("*", "×").replace("(", "[").replace(")", "]"), ""),
        (BOTH.replace("0.05", ".05").replace(" 1,", " 1.00,").replace("20.5", "2.05E+1"), ""),
        (FLAT, ""),
        (FLAT.replace(", ", "\n"), ""),
        (FLAT.replace(", ", ";").replace(".", ","), ""),
        (BOTH.replace(".", ","), ""),
        (f"# mine\n{YELLOW}  # yellow 1\n{RED} // red", ""),
        ("Cell\ncount,R,Vn,Vm,c1,c2,c3,c4,c5\n" + FLAT, "Cell"),
        ("N,R,Vn,Vm,c1,c2,c3,c4,c5\n" + FLAT, ""),
        (f"> {YELLOW}\n> > {RED}".replace("*", "\\*"), ""),
    ],
)
def test_a_recipe_is_read_however_it_is_pasted(text, name):
    assert from_file(text) == Recipe(CELL, name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name\n\n" + BOTH.replace("9.11", "-9.11"), "line 4: separation = -9.11: must not be neg"),
        (BOTH.replace("9.11", "−9.11"), "line 2: separation = -9.11"),
        (BOTH.replace("300 *", "-300 *"), "line 1: count = -300"),
        (BOTH.replace("1.94, ", ""), "line 1: this species has 8 numbers"),
        (BOTH.replace(", 0.61)", ""), "line 2: this species has 8 numbers"),
        (BOTH.replace(", 1)", ""), "line 1: this species has 8 numbers"),
        (BOTH.replace("1.94", "1, 94"), "line 1: more than eight numbers"),
        (BOTH.replace("50 * ", ""), "line 2: this species has 8 numbers"),
        (FLAT.replace("1.94, ", ""), "line 1: this species has 8 numbers"),
        (FLAT.replace("1.94, ", "1, 94, "), "line 1: this species has 10 numbers"),
        (BOTH.replace("1.94", "fast"), "line 1: speed = fast: must be a number"),
        (BOTH.replace("1.94", "1.9.4"), "line 1: speed = 1.9.4: must be a number"),
        (FLAT.replace("20.5", "NaN"), "line 1: radius = NaN: must be a number"),
        (FLAT.replace("20.5", "#DIV/0!"), "line 1: radius = #DIV/0!: must be a number"),
        (BOTH.replace("1.94", "nan"), "line 1: speed = nan"),
        (BOTH.replace("1.94", "1e999"), "line 1: speed = 1e999: must be at most"),
        (BOTH.replace("50 *", "50.5 *"), "line 2: count = 50.5: must be a whole number"),
        (BOTH.replace("300 *", "3OO *"), "line 1: count = 3OO"),
        (BOTH.replace("300 *", "3,000 *"), "line 1: write the count 3,000 as digits only"),
        (BOTH.replace("300 *", "3.000 *"), "line 1: write the count 3.000 as digits only"),
        ("count,Vn,R,Vm,c1,c2,c3,c4,c5\n" + FLAT, "line 1: put the columns in the order"),
        (BOTH.replace("300 *", "3 000 *"), "line 1: "),
        (BOTH.replace("300 *", "many *"), "line 1: "),
        ("300 * (20.5, 1.94\n" + RED, "line 1: this species has 3 numbers"),
        (f"One\n{YELLOW}\nTwo\n{RED}", "line 3: 'Two' is not a number"),
        (BOTH + "side = 0", "line 3: side = 0: must be above 0"),
        ("Only a name\n", "has no species"),
        ("", "has no species"),
        ("a\0b", "is not UTF-8 text"),
    ],
)
def test_a_broken_recipe_gets_its_line_and_cause(text, message):
    with pytest.raises(InputError, match=r"^r\.txt") as raised:
        from_file(text)
    assert message in str(raised.value)


@pytest.mark.parametrize("filler", ["1", "a", "1,", "1.", " ", "side ", "(", "ab,"])
def test_a_long_line_of_rubbish_is_refused_without_a_hang(filler):
    with pytest.raises(InputError):
        from_file("1 2 3 4 5 " + filler * 30_000 + "!")


@given(
    st.lists(st.builds(Species, st.integers(0, 10**6), *[st.floats(0, 1e9)] * 8), min_size=1),
    st.sampled_from(["", "Blobs", "No. 5, with-a-tail", "2001", "細胞"]),
    st.none() | st.floats(1e-9, 1e9),
)
def test_a_written_recipe_is_read_back_without_loss(species, name, side):
    recipe = Recipe(tuple(species), name, side)
    assert read_recipe(str(recipe)) == recipe
    assert "e" not in "".join(map(str, species))


def test_named_recipes_have_their_published_text_and_start():
    assert str(read_recipe("Cell_Division")) == f"Cell Division\n{BOTH}"
    assert read_recipe("jellyfish") is RECIPES["jelly-fish"]
    sides = {name: recipe.start_side for name, recipe in RECIPES.items()}
    assert [sides[n] for n in ("cell-division", "pink-catalyst", "blobs")] == [100, 100, 300]
    assert read_recipe(BOTH).start_side == 100
    with pytest.raises(InputError, match="did you mean 'rotary'"):
        read_recipe("rotery")
    with pytest.raises(InputError, match="no such file"):
        read_recipe("mine.txt")


def test_changed_species_keep_the_side_of_their_recipe():
    model = Chemistry(count_1="5e2", separation_1=30, separation_2=15)
    assert model.species[0] == Species(*CELL[0])._replace(count=500, separation=30)
    assert read_recipe(str(model.as_recipe())) == Recipe(model.species, "Cell Division", 100)
    assert model.species_colours()[1] == pytest.approx((0.8, 0.04, 0.12))


def test_values_above_sayamas_maxima_are_kept_with_a_warning(caplog):
    model = Chemistry(pace_2=1.5)
    with caplog.at_level(logging.WARNING):
        model.check()
    assert model.species[1].pace == 1.5
    assert "pace_2 is above 1" in caplog.text


def test_a_share_without_switching_is_refused():
    Chemistry(share_2=0.1, switching=0).check()
    with pytest.raises(InputError, match="share_2 has no effect without switching"):
        Chemistry(share_2=0.1).check()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"count_3": 1}, "the recipe has 2 species"),
        ({"count_0": 1}, "did you mean 'count_1'"),
        ({"seperation_2": 1}, "did you mean 'separation_2'"),
        ({"c3_2": 1}, "did you mean 'separation_2'"),
        ({"whim_1": -1}, "whim_1 = -1: must not be negative"),
        ({"count_1": 0, "count_2": 0}, "0 particles"),
        ({"count_1": 10**9}, "10,000,000"),
        ({"growth": 1}, "give capacity too"),
        ({"capacity": 349}, "350 at the start"),
        ({"share_1": 1.1}, "add up to 1"),
        ({"share_1": 0.5, "share_2": 0.4}, "add up to 1"),
        ({"recipe": 5}, "give a name, a file"),
    ],
)
def test_bad_parameters_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        Chemistry(**values)
