"""Species, recipes, and the recipes that have names."""

import decimal
from typing import NamedTuple, Self

SAYAMAS_SIDE, THESIS_SIDE = 300.0, 100.0


class Species(NamedTuple):
    """How many particles there are of a kind, and their R, Vn, Vm and c1 to c5."""

    count: int  # type: ignore[assignment]
    radius: float
    speed: float
    top_speed: float
    cohesion: float
    alignment: float
    separation: float
    whim: float
    pace: float

    @property
    def colour(self) -> tuple[float, float, float]:
        """Sayama's red, green and blue."""
        red, green, blue = (
            0.8 * min(part, 1) for part in (self.cohesion, self.alignment, self.separation / 100)
        )
        return red, green, blue

    def __str__(self) -> str:
        return f"{self.count} * ({', '.join(map(_digits, self[1:]))})"


SYMBOLS = dict(
    zip(("r", "vn", "vm", "c1", "c2", "c3", "c4", "c5"), Species._fields[1:], strict=True)
)
SAYAMAS_MAXIMA = dict(zip(Species._fields[1:], (300, 20, 40, 1, 1, 100, 0.5, 1), strict=True))


class Recipe(NamedTuple):
    """A swarm's species. `str` gives a text that `read_recipe` reads back without loss.

    Attributes:
        side: That of the starting square or cube, if the recipe states it.
    """

    species: tuple[Species, ...]
    name: str = ""
    side: float | None = None

    @property
    def start_side(self) -> float:
        """The thesis's species form a cell only from a smaller start than Sayama's."""
        if self.side is not None:
            return self.side
        known = {kind[1:] for kind in (YELLOW, RED, PINK)}
        return THESIS_SIDE if any(kind[1:] in known for kind in self.species) else SAYAMAS_SIDE

    def with_side(self, side: float) -> Self:
        """The recipe with this side, which it states only if it must."""
        plain = self._replace(side=None)
        return plain if plain.start_side == side else self._replace(side=side)

    def __str__(self) -> str:
        side = [] if self.side is None else [f"side = {_digits(self.side)}"]
        return "\n".join([*filter(None, [self.name]), *map(str, self.species), *side]) + "\n"


def _digits(value: float) -> str:
    """The shortest exact text, without an exponent, which Sayama's programs would misread."""
    return f"{decimal.Decimal(repr(float(value))).normalize():f}"


# Erskine (2016), tables 5.2 and 5.9.
YELLOW = Species(300, 20.5, 1.94, 20.7, 1, 1, 18.6, 0.05, 1)
RED = Species(50, 300, 15.58, 37.08, 1, 0.05, 9.11, 0.47, 0.61)
PINK = Species(92, 124.4, 13.63, 40, 1, 0.8, 98.5, 0.32, 0.84)

_NAMED = (
    Recipe((YELLOW, RED), "Cell Division"),
    Recipe((YELLOW, RED, PINK), "Pink Catalyst"),
    Recipe((YELLOW._replace(count=350),), "Yellow"),
    Recipe((RED._replace(count=350),), "Red"),
    # From Sayama's Swarm Chemistry homepage.
    Recipe((Species(300, 20.8, 1.95, 20.75, 0.95, 0.99, 9.31, 0.05, 0.68),), "Blobs"),
    Recipe(
        (
            Species(133, 214.41, 17.93, 35.14, 0.64, 0.13, 0.29, 0.08, 0.97),
            Species(24, 253.6, 7.19, 15.51, 0.82, 0.33, 32.65, 0.34, 0.56),
        ),
        "Linear Oscillator",
    ),
    Recipe(
        (
            Species(134, 262.65, 12.01, 25.87, 0.97, 1, 56.35, 0.26, 0.61),
            Species(67, 288.17, 6.19, 23.37, 0.95, 1, 1.31, 0.1, 0.9),
            Species(68, 150.5, 12.97, 15.87, 0.46, 0.39, 57.95, 0.17, 0.48),
        ),
        "Jelly Fish",
    ),
    Recipe(
        (
            Species(29, 122.13, 19.19, 17.98, 0.65, 0.44, 19.88, 0.46, 0.2),
            Species(51, 299.13, 0.79, 38.71, 0.25, 0.18, 86.49, 0.38, 0.43),
            Species(10, 252.92, 19.99, 10.21, 0.23, 0.17, 1.22, 0.28, 0.92),
        ),
        "Rotary",
    ),
)
RECIPES = {recipe.name.lower().replace(" ", "-"): recipe for recipe in _NAMED}
