"""What one eye sees of spheres, as one bit for each cell of a longitude-latitude grid.

A cell is covered if its centre is. Along a row, a cap covers the longitudes within h of its own,
where cos h = (d cos α - z sin e) / (ρ cos e) for a row of elevation e, and a cap of half-angle α
whose sphere lies at the distance d, the height z and the horizontal distance ρ.

The arithmetic is float32, which moves a cap's cos α by at most 1e-6.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.bitmaps import WORD
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.elementary import directions
from hpcswarm.numerics.lanes import (
    WIDTH,
    bitmask,
    empty_rows,
    fill,
    fma,
    load,
    loader,
    maximum,
    minimum,
    padded,
    polynomial,
    sqrt,
    store,
    to_float32,
    to_int32,
    trailing_zeros,
    where,
)
from hpcswarm.numerics.views import bearing_of

# Angles are whole numbers, in which a cell spans 2**_CELL_BITS.
_CELL_BITS = 16
# A small cap fits in 8 rows of one window. Windows are a word wide, and half a word apart.
_SMALL_ROWS, _STRIDE = 8, WORD // 2
_load_small = loader(_SMALL_ROWS)
# acos(1 - t) / √t, good to 3e-7 radians for angles up to 30°, and up to 90°.
_NARROW = (0.0282304788, 0.117761609, 1.41421425)
_WIDE = (
    *(0.002207656, -0.00236626583, 0.00531428555, 0.00689672924),
    *(0.0266900077, 0.117840037, 1.41421368),
)


class Grid(NamedTuple):
    """`rows` equal steps of elevation from the bottom up, by twice as many of azimuth.

    Attributes:
        secants, tangents: Of each row's elevation.
        areas: The part of the sphere that one cell of each row takes.
    """

    rows: int
    secants: Array
    tangents: Array
    areas: Floats


@functools.cache
def grid_of(rows: int) -> Grid:
    """The grid with so many rows, which must be a multiple of 16."""
    elevations = directions((np.arange(rows) + 0.5 - rows / 2) * (math.pi / rows))
    cosines, sines = elevations.real, elevations.imag
    areas = cosines / (2 * rows * math.fsum(cosines))
    return Grid(rows, (1 / cosines).astype(np.float32), (sines / cosines).astype(np.float32), areas)


class Balls(NamedTuple):
    """`number` spheres. The arrays are padded to whole vectors, and `radii` is float32.

    Attributes:
        tangent: Whether one at the distance d has the half-angle asin(r/d), and not atan(r/d).
    """

    x: Floats
    y: Floats
    z: Floats
    radii: Array
    number: int
    tangent: bool


class Canvas(NamedTuple):
    """A view in the making, and what `paint` has found out about each cap.

    Attributes:
        cells: The result of `develop`. Word w of row r is at `w * rows + r`.
        secant_parts, tangent_parts: 1 - cos h = 1 + these times a row's secant and tangent.
        small_parts: Like `secant_parts`, but such that a large cap covers nothing.
        azimuths, elevations: From the first column and the lowest row.
        sines, widths: sin α, and that over the cosine of the cap's elevation.
        places, middles: A small cap's place in `windows`, and its column there.
        large: A bit for each cap that is not small.
    """

    cells: Integers
    windows: Integers
    secant_parts: Array
    small_parts: Array
    tangent_parts: Array
    azimuths: Integers
    elevations: Integers
    sines: Array
    widths: Array
    places: Integers
    middles: Array
    large: Integers


@compiled
def make_canvas(grid: Grid, balls: int) -> Canvas:
    """A blank canvas, for painting up to so many balls at a time."""
    size, vectors = padded(balls), grid.rows * grid.rows // _STRIDE // WIDTH
    windows = empty_rows(2 * vectors)
    for row in range(len(windows)):
        store(windows, row, fill(np.int32(0)))
    reals, wholes = np.empty(6 * size, np.float32), np.empty(3 * size, np.int32)
    return Canvas(
        empty_rows(vectors).reshape(-1),
        windows.reshape(-1),
        reals[:size],
        reals[size : 2 * size],
        reals[2 * size : 3 * size],
        wholes[:size],
        wholes[size : 2 * size],
        reals[3 * size : 4 * size],
        reals[4 * size : 5 * size],
        wholes[2 * size :],
        reals[5 * size :],
        np.zeros(size // 64 + 1, np.int64),
    )


@borrowing
def paint(
    canvas: Canvas, grid: Grid, balls: Balls, x: float, y: float, z: float, turned: float
) -> None:
    """Add what an eye at x, y, z sees. Its first column begins `turned` cells, -1 to 1, from +x."""
    _locate(canvas, grid, balls, x, y, z, turned)
    per_radian = grid.rows / math.pi
    narrow = _NARROW[0] * per_radian, _NARROW[1] * per_radian, _NARROW[2] * per_radian
    secants, tangents, windows = grid.secants, grid.tangents, canvas.windows
    for k in range(balls.number):
        place, row = canvas.places[k] >> 10, canvas.places[k] & 1023
        versine = fma(_load_small(secants, row), canvas.small_parts[k], 1)
        versine = maximum(fma(_load_small(tangents, row), canvas.tangent_parts[k], versine), 0)
        root, factor, middle = sqrt(versine), polynomial(narrow, versine), canvas.middles[k]
        start, end = to_int32(fma(-root, factor, middle)), to_int32(fma(root, factor, middle))
        store(windows, place, _load_small(windows, place) | (-1 << start) ^ (-1 << end))
    for group in range((balls.number + 63) // 64):
        large, canvas.large[group] = canvas.large[group], 0
        while large:
            _paint_large(canvas, grid, 64 * group + trailing_zeros(large))
            large &= large - 1


@inlined
def _locate(
    canvas: Canvas, grid: Grid, balls: Balls, x: float, y: float, z: float, turned: float
) -> None:
    rows, cell = grid.rows, 1 << _CELL_BITS
    turn, angle = 2 * rows * cell, math.pi / rows
    tallest, widest = _sine_below(3.9 * angle), _sine_below(min(7.9 * angle, 0.52))
    # With half a cell more, rounding down gives the first cell whose centre lies beyond an edge.
    origin = int((0.5 - _STRIDE / 2 - turned) * cell)
    for k in range(0, balls.number, WIDTH):
        dx, dy = to_float32(load(balls.x, k) - x), to_float32(load(balls.y, k) - y)
        dz, radius = to_float32(load(balls.z, k) - z), load(balls.radii, k)
        flat_squared = fma(dx, dx, dy * dy)
        squared, overhead = fma(dz, dz, flat_squared), flat_squared < 1e-20
        dx, flat = where(overhead, 1e-10, dx), sqrt(maximum(flat_squared, 1e-20))
        if balls.tangent:
            leg_squared, sine = fma(radius, -radius, squared), radius / sqrt(squared + 1e-20)
            along = where(leg_squared > 0, sqrt(abs(leg_squared)), -2 * radius)
            per_flat = 1 / flat
        else:
            slant = sqrt(fma(radius, radius, squared))
            both = 1 / (slant * flat)
            per_flat, per_slant = both * slant, both * flat
            along = where(squared > MARGIN**2, squared * per_slant, 1)
            sine = radius * per_slant
        width = radius * per_flat
        azimuth, elevation = bearing_of(dx, dy, turn) + origin, bearing_of(flat, dz, turn)
        azimuth, elevation = azimuth + (azimuth >> 31 & turn), elevation + turn // 4
        row = (elevation + cell // 2 >> _CELL_BITS) - _SMALL_ROWS // 2
        row = minimum(maximum(row, 0), rows - _SMALL_ROWS)
        large = (sine > tallest) | (width > widest)
        store(canvas.secant_parts, k, -along * per_flat)
        store(canvas.small_parts, k, where(large, -1e30, -along * per_flat))
        store(canvas.tangent_parts, k, dz * per_flat)
        store(canvas.azimuths, k, azimuth)
        store(canvas.elevations, k, elevation)
        store(canvas.sines, k, sine)
        store(canvas.widths, k, width)
        store(canvas.places, k, (azimuth >> _CELL_BITS + 4) * rows + row << 10 | row)
        store(canvas.middles, k, fma(to_float32(azimuth & _STRIDE * cell - 1), 1 / cell, 8))
        exists = (1 << min(balls.number - k, WIDTH)) - 1
        canvas.large[k >> 6] |= (bitmask(large) & exists) << (k & 63)


@inlined
def _sine_below(angle: float) -> float:
    return angle - angle * angle * angle / 6


@inlined
def _angle_above(sine: float) -> float:
    return sine + 0.571 * sine * sine * sine if sine < 0.999 else math.pi


@inlined
def _paint_large(canvas: Canvas, grid: Grid, k: int) -> None:
    rows, per_radian, per_cell = grid.rows, grid.rows / math.pi, 1 / (1 << _CELL_BITS)
    height, level = _angle_above(canvas.sines[k]) * per_radian, canvas.elevations[k] * per_cell
    width = _angle_above(canvas.widths[k]) * per_radian + 1
    # A whole turn further on, all columns are positive.
    middle = canvas.azimuths[k] * per_cell + _STRIDE / 2 + 2 * rows
    first_word, last_word = int(middle - width) // WORD, int(middle + width) // WORD
    centre, words = np.float32(middle - first_word * WORD), rows // _STRIDE
    first_word -= words * (int(first_word >= words) + int(first_word >= 2 * words))
    row, end_row = max(int(level - height + 0.49), 0), min(int(level + height + 0.51), rows)
    while row < end_row:
        row = min(row, rows - WIDTH)
        versine = fma(load(grid.secants, row), canvas.secant_parts[k], 1)
        versine = fma(load(grid.tangents, row), canvas.tangent_parts[k], versine)
        acute = maximum(minimum(versine, 2 - versine), 0)
        half = sqrt(acute) * per_radian * polynomial(_WIDE, acute)
        half = where(versine > 1, where(versine < 2, rows - half, rows + 1), half)
        start, end, word = to_int32(centre - half), to_int32(centre + half), first_word
        for _ in range(last_word - int(middle - width) // WORD + 1):
            place, bits = 2 * word * rows + row, (-1 << maximum(start, 0)) ^ (-1 << maximum(end, 0))
            store(canvas.windows, place, load(canvas.windows, place) | bits)
            start, end, word = start - WORD, end - WORD, word + 1 if word + 1 < words else 0
        row += WIDTH


@borrowing
def develop(canvas: Canvas, grid: Grid) -> None:
    """Put what has been painted in `cells`, and leave the canvas blank."""
    rows, windows, zero = grid.rows, canvas.windows, fill(np.int32(0))
    for row in range(0, rows, WIDTH):
        before = load(windows, len(windows) - rows + row)
        for place in range(row, len(canvas.cells), rows):
            even = 2 * place - row
            after = load(windows, even + rows)
            store(canvas.cells, place, load(windows, even) | before >> 16 & 0xFFFF | after << 16)
            store(windows, even, zero)
            store(windows, even + rows, zero)
            before = after


@borrowing
def turn_view(view: Integers, grid: Grid, cells: int, turned: Integers) -> None:
    """Write the view of an eye that faces so many cells further anticlockwise."""
    rows = grid.rows
    word, bits = divmod(cells % (2 * rows), WORD)
    low, kept = word * rows, (1 << WORD - bits) - 1
    for place in range(0, len(view), rows):
        high = low + rows if low + rows < len(view) else 0
        for row in range(0, rows, WIDTH):
            moved = load(view, low + row) >> bits & kept | load(view, high + row) << WORD - bits
            store(turned, place + row, moved)
        low = high


def covered_cells(
    offsets: Floats, radii: Floats, tangent: bool, heading: float, rows: int
) -> Array:
    """The reference: which of the (rows, 2 rows) cells spheres at these offsets cover."""
    elevations = (np.arange(rows)[:, None] + 0.5) * math.pi / rows - math.pi / 2
    azimuths = (np.arange(2 * rows) + 0.5) * math.pi / rows + heading
    flat = np.cos(elevations) * np.exp(1j * azimuths)
    cells = np.stack(np.broadcast_arrays(flat.real, flat.imag, np.sin(elevations)), axis=-1)
    distances = np.linalg.norm(offsets, axis=1)
    if tangent and (distances <= radii).any():
        return np.ones(flat.shape, np.bool_)
    apart = distances > MARGIN
    half_angles = (np.arcsin if tangent else np.arctan)(radii[apart] / distances[apart])
    return np.asarray((cells @ offsets[apart].T > distances[apart] * np.cos(half_angles)).any(-1))
