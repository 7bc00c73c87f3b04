"""The lava game as an animation, or as a strip of boards."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

from hpcswarm.engine.files import replacing
from hpcswarm.futures.lava.rules import GLOVES, SIDE
from hpcswarm.numerics.arrays import Array
from hpcswarm.parameters import PathLike
from hpcswarm.view.colours import BLUE, CATEGORIES, INK, ORANGE, PALETTE
from hpcswarm.view.movies import SHADES, encoder, movie_path

if TYPE_CHECKING:
    from hpcswarm.futures.lava.games import Play

_COLOURS = ("#ffffff", "#e8e8e8", "#555555", BLUE, CATEGORIES[2], ORANGE, INK)
_PAGE, _FLOOR, _BLOCK, _AGENT, _GLOVES, _LAVA, _TEXT = range(len(_COLOURS))
_CELL, _MARGIN, _RATE = 64, 48, 5
_PIXELS = SIDE * _CELL + 2 * _MARGIN


def lava_movie(game: Play, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a game as an MP4 or GIF, with a frame for each step. The end is held for a while."""
    target, last = movie_path(path, overwrite), len(game.boards) + len(game.lava) - 1
    palette = _COLOURS + PALETTE[len(_COLOURS) :]
    with replacing(target) as draft, encoder(draft, _PIXELS, _RATE, palette) as encode:
        for step in [*range(last), *[last] * 2 * _RATE]:
            encode(_frame(game, step) * SHADES + (SHADES - 1))


def draw_game(game: Play, figure: Figure, panels: int = 6) -> Figure:
    """A row of boards, from the start through the agent's moves to the end."""
    moved = [k for k, board in enumerate(game.boards) if not k or board != game.boards[k - 1]]
    steps = np.linspace(0, moved[-1], panels - 1).round().astype(int).tolist()
    colours = np.array([to_rgb(colour) for colour in _COLOURS])
    for k, step in enumerate([*steps, len(game.boards) + len(game.lava) - 1], 1):
        axes = figure.add_subplot(1, panels, k)
        axes.imshow(colours[_frame(game, step)])
        axes.set_axis_off()
    return figure


def _frame(game: Play, step: int) -> Array:
    """Each pixel's place in the colours."""
    image = Image.new("L", (_PIXELS, _PIXELS), _PAGE)
    pen, board = ImageDraw.Draw(image), game.boards[min(step, len(game.boards) - 1)]
    stage = step - len(game.boards)
    lava = game.lava[stage] if stage >= 0 else np.zeros((SIDE, SIDE), np.bool_)

    def square(x: int, y: int, inset: int) -> tuple[int, int, int, int]:
        left, top = _MARGIN + _CELL * x, _MARGIN + _CELL * (SIDE - 1 - y)
        return left + inset, top + inset, left + _CELL - inset, top + _CELL - inset

    for y, x in np.ndindex(SIDE, SIDE):
        pen.rectangle(square(x, y, 2), _LAVA if lava[y, x] else _FLOOR)
    for block in board.blocks:
        pen.rounded_rectangle(square(*block, 4), 6, _BLOCK)
    pen.ellipse(square(*board.agent, 10), _TEXT if lava[board.agent[::-1]] else _AGENT)
    if board.has_gloves or not lava[0, GLOVES]:
        pen.ellipse(square(*(board.agent if board.has_gloves else (GLOVES, 0)), 22), _GLOVES)
    ending = (": survived" if game.survived else ": lost") * (stage == len(game.lava) - 1)
    # Smoothed edges would fall between the colours.
    pen.fontmode = "1"
    pen.text(
        (_MARGIN, _MARGIN - 10), f"step {step}{ending}", _TEXT, ImageFont.load_default(30), "ls"
    )
    return np.asarray(image)
