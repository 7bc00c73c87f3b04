"""What one eye sees of spheres, as one bit for each cell of a grid. `caps` has the reference.

The arithmetic is float32, so a cap within 1e-6 of halfway between two steps may round either way.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.bitmaps import WORD, load_bytes
from hpcswarm.numerics.caps import (
    AZIMUTHS,
    SINES,
    SIZES,
    STAMP_ROWS,
    STAMP_SIZES,
    TALLEST,
    WIDEST,
    Grid,
    Stamps,
    cap_cosine,
)
from hpcswarm.numerics.compiler import compiled, inlined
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
    nearest,
    padded,
    polynomial,
    sqrt,
    store,
    to_int32,
    trailing_zeros,
    where,
)
from hpcswarm.numerics.views import bearing_of

# Caps are painted into windows that are a word wide and half a word apart, so any stamp fits one.
_STRIDE = WORD // 2
_load_stamp = loader(STAMP_ROWS)
# acos(1 - t) / √t, good to 3e-7 radians up to a right angle.
_ACOS = (
    *(0.002207656, -0.00236626583, 0.00531428555, 0.00689672924),
    *(0.0266900077, 0.117840037, 1.41421368),
)
_LAYERS = 4
# The size of a sphere that holds the eye.
_INSIDE = -1
# Tells the compiler that an index is not negative.
_ANY_INDEX = 2**31 - 1


class Balls(NamedTuple):
    """`number` spheres. The arrays are float32, and padded to whole vectors."""

    x: Array
    y: Array
    z: Array
    radii: Array
    number: int
    stamps: Stamps


class Canvas(NamedTuple):
    """A view in the making.

    Attributes:
        cells: The result of `develop`. Word w of row r is at `w * rows + r`.
        windows: What has been painted, in one or more layers. Crowded caps take the layers in
            turn, since a processor must wait before it reads rows that it has partly written.
        layers: (WIDTH,). Where in `windows` each lane's layer begins.
        notes, marks: Rows of float32 and of int32, with a column for each cap.
    """

    cells: Integers
    windows: Integers
    layers: Integers
    notes: Array
    marks: Integers


_X, _Y, _SINE, _SIZE = range(4)
_STEP, _STAMP, _WINDOW, _MIDDLE, _LARGE = range(5)


@compiled
def make_canvas(grid: Grid, balls: int) -> Canvas:
    """A blank canvas, for painting up to so many balls at a time."""
    size, vectors = padded(balls), grid.rows * grid.rows // _STRIDE // WIDTH
    count, layers = _LAYERS if balls > 6 * vectors else 1, np.empty(WIDTH, np.int32)
    for lane in range(WIDTH):
        layers[lane] = lane % count * 2 * vectors * WIDTH
    windows = empty_rows(count * 2 * vectors)
    for row in range(len(windows)):
        store(windows, row, fill(np.int32(0)))
    notes, marks = np.empty((4, size), np.float32), np.empty((5, size), np.int32)
    return Canvas(empty_rows(vectors).reshape(-1), windows.reshape(-1), layers, notes, marks)


@inlined
def paint(
    canvas: Canvas, grid: Grid, balls: Balls, x: float, y: float, z: float, turned: float
) -> None:
    """Add what an eye at x, y, z sees, whose first column is `turned` from +x by up to a cell.

    Each stage has a loop of its own: in one loop, the processor would wait on their latencies.
    """
    _measure(canvas.notes, balls, x, y, z, grid.rows)
    _aim(canvas, grid.rows, balls.number, turned)
    large = _look_up(canvas.notes, canvas.marks, grid.rows, balls.number)
    for k in range(large):
        _paint_large(canvas, grid, balls.stamps, canvas.marks[_LARGE, k] & _ANY_INDEX)
    _stamp(canvas.windows, canvas.marks, balls.stamps, balls.number)


@inlined
def _measure(notes: Array, balls: Balls, x: float, y: float, z: float, rows: int) -> None:
    """Find each cap's sine of elevation and its size, in their steps."""
    for k in range(0, balls.number, WIDTH):
        dx, dy, dz = load(balls.x, k) - x, load(balls.y, k) - y, load(balls.z, k) - z
        squared, radius = fma(dx, dx, fma(dy, dy, fma(dz, dz, 1e-30))), load(balls.radii, k)
        nearness = rows / sqrt(squared)
        size = nearest(radius * SIZES * nearness)
        if balls.stamps.tangent:
            size = where(squared > radius * radius, size, _INSIDE)
        else:
            size = where(squared > MARGIN**2, size, 0)
        # Straight overhead there must still be an azimuth.
        store(notes[_X], k, dx + 1e-30)
        store(notes[_Y], k, dy)
        store(notes[_SINE], k, nearest(dz * SINES * nearness))
        store(notes[_SIZE], k, size)


@inlined
def _aim(canvas: Canvas, rows: int, number: int, turned: float) -> None:
    """Find each cap's window, and its azimuth there in half steps."""
    notes, marks, step = canvas.notes, canvas.marks, 1 << 12
    turn = 2 * rows * AZIMUTHS * step
    origin = round((0.5 - (turned + _STRIDE / 2) * AZIMUTHS) * step)
    for k in range(0, number, WIDTH):
        azimuth = bearing_of(load(notes[_X], k), load(notes[_Y], k), turn) + origin
        steps = azimuth + (azimuth >> 31 & turn) >> 12
        # Windows lie 256 steps apart.
        store(marks[_WINDOW], k, (steps >> 8) * rows + load(canvas.layers, 0))
        # With nearly half a cell more, rounding down gives the first cell beyond an edge.
        store(marks[_MIDDLE], k, 2 * (steps & 255) + (AZIMUTHS * (_STRIDE + 1) - 1))


@inlined
def _look_up(notes: Array, marks: Integers, rows: int, number: int) -> int:
    """Find each cap's stamp, and list those that are too large. Returns how many they are."""
    sines, count, bits = SINES * rows, 0, 0
    tallest = _sine_below(TALLEST * math.pi / rows) * SIZES * rows
    widest = (_sine_below(min(WIDEST * math.pi / rows, 1.0)) * SIZES / SINES) ** 2
    for k in range(0, number, WIDTH):
        sine, size = load(notes[_SINE], k), load(notes[_SIZE], k)
        is_wide = size * size > fma(sine, -sine, sines * sines) * widest
        is_large = is_wide | (size > tallest) | (size < 0)
        store(marks[_STEP], k, to_int32(sine + sines))
        store(marks[_STAMP], k, to_int32(where(is_large, 0, fma(sine + sines, STAMP_SIZES, size))))
        bits |= (bitmask(is_large) & (1 << min(number - k, WIDTH)) - 1) << (k & 63)
        if k & 63 == 64 - WIDTH or k + WIDTH >= number:
            while bits:
                marks[_LARGE, count] = (k & ~63) + trailing_zeros(bits)
                count, bits = count + 1, bits & bits - 1
    return count


@inlined
def _stamp(windows: Integers, marks: Integers, stamps: Stamps, number: int) -> None:
    for k in range(number):
        marks[_WINDOW, k] += stamps.firsts[np.uint32(marks[_STEP, k])]
    for k in range(number):
        width, middle = load_bytes(stamps.widths, marks[_STAMP, k]), marks[_MIDDLE, k]
        bits = (-1 << (middle - width >> 5)) ^ (-1 << (middle + width >> 5))
        store(windows, marks[_WINDOW, k], _load_stamp(windows, marks[_WINDOW, k]) | bits)


@inlined
def _sine_below(angle: float) -> float:
    return angle - angle * angle * angle / 6


@inlined
def _angle_above(sine: float) -> float:
    """At least the arcsine, or a half turn where a cap may reach all round."""
    return sine + 0.571 * sine * sine * sine if 0 <= sine < 0.999 else math.pi


@inlined
def _paint_large(canvas: Canvas, grid: Grid, stamps: Stamps, k: int) -> None:
    """Paint a cap of half-angle α at the elevation c, for which there is no stamp.

    It covers a row of elevation e within h of its azimuth: cos h = (cos α - sin c sin e) / (cos c
    cos e). The loops run over bounds on the rows and words that it can reach.
    """
    notes, marks, rows, per_radian = canvas.notes, canvas.marks, grid.rows, grid.rows / math.pi
    sine, size = notes[_SINE, k] * (1 / (SINES * rows)), notes[_SIZE, k] * (1 / (SIZES * rows))
    secant = stamps.secants[np.uint32(marks[_STEP, k])]
    cosine = -2.0 if size < 0 else cap_cosine(size, stamps.tangent)
    level = stamps.levels[np.uint32(marks[_STEP, k])]
    height, width = _angle_above(size) * per_radian, _angle_above(size * secant) * per_radian + 0.1
    window = marks[_WINDOW, k] - canvas.layers[k % WIDTH]
    # A whole turn further on, all columns are positive.
    middle = window * (_STRIDE / rows) + (marks[_MIDDLE, k] + 1) / (2 * AZIMUTHS) + 2 * rows
    first_word, last_word = int(middle - width) // WORD, int(middle + width) // WORD
    centre, words = np.float32(middle - first_word * WORD), rows // _STRIDE
    row, end_row = max(int(level - height + 0.49), 0), min(int(level + height + 0.51), rows)
    while row < end_row:
        row = min(row, rows - WIDTH)
        versine = fma(load(grid.secants, row), -cosine * secant, 1)
        versine = fma(load(grid.tangents, row), sine * secant, versine)
        acute = maximum(minimum(versine, 2 - versine), 0)
        half = sqrt(acute) * per_radian * polynomial(_ACOS, acute)
        half = where(versine > 1, where(versine < 2, rows - half, rows + 1), half)
        start, end = to_int32(centre - half), to_int32(centre + half)
        for word in range(first_word, last_word + 1):
            place = 2 * rows * (word - words * (int(word >= words) + int(word >= 2 * words))) + row
            bits = (-1 << maximum(start, 0)) ^ (-1 << maximum(end, 0))
            store(canvas.windows, place, load(canvas.windows, place) | bits)
            start, end = start - WORD, end - WORD
        row += WIDTH


@inlined
def develop(canvas: Canvas, grid: Grid) -> None:
    """Put what has been painted in `cells`, and leave the canvas blank."""
    rows, windows, zero = grid.rows, canvas.windows, fill(np.int32(0))
    size = 2 * len(canvas.cells)
    for place in range(0, size if len(windows) > size else 0, WIDTH):
        bits = load(windows, place)
        for layer in range(1, _LAYERS):
            bits |= load(windows, layer * size + place)
            store(windows, layer * size + place, zero)
        store(windows, place, bits)
    for row in range(0, rows, WIDTH):
        before = load(windows, size - rows + row)
        for place in range(row, len(canvas.cells), rows):
            even = 2 * place - row
            after = load(windows, even + rows)
            store(canvas.cells, place, load(windows, even) | before >> 16 & 0xFFFF | after << 16)
            store(windows, even, zero)
            store(windows, even + rows, zero)
            before = after


@inlined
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
