"""Movies. Frames are painted by a kernel, since matplotlib would draw only a few a second."""

import collections
import contextlib
import math
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import matplotlib.colors
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.engine.files import output_path, replacing
from hpcswarm.errors import InputError, import_extra
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.parameters import PathLike, Progress
from hpcswarm.swarms import Swarm, open_tracks
from hpcswarm.view.camera import Camera
from hpcswarm.view.colours import INK, PALETTE, colour_indices, colouring_of, palette_for
from hpcswarm.view.scenery import strokes
from hpcswarm.view.settings import Colouring, Filming
from hpcswarm.view.snapshot import (
    TRAIL_FRAMES,
    body_radius,
    least_radius,
    predator_paths,
    trail_length,
    trails,
)

# A pixel is one byte: a colour of the palette, and one of so many strengths over white.
SHADES = 256 // len(PALETTE)
_ENCODERS = {
    ".mp4": ["-c:v", "libx264", "-preset", "veryfast", "-crf", "20", "-pix_fmt", "yuv420p"],
    ".gif": [],
}
# Space is seen from the side and a little above.
_OBLIQUE = np.array([[0.866, 0.5, 0], [-0.21, 0.366, 0.906]])


def movie(
    source: Swarm,
    path: PathLike,
    *,
    colour: Colouring | None = None,
    every: int = 1,
    rate: float = 25,
    size: int = 720,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write an MP4 or GIF, with a camera that follows the swarm. See `Filming` for the options."""
    filming = Filming(colour=colour, every=every, rate=rate, size=size)
    target, tracks = movie_path(path, overwrite), open_tracks(source)
    colour = colouring_of(tracks, filming.colour, "heading")
    indices, camera = range(0, len(tracks), filming.every), Camera(tracks)
    recent = collections.deque[Frame](maxlen=TRAIL_FRAMES + 1)
    # H.264 needs even sides.
    side, palette = filming.size // 2 * 2, palette_for(tracks, colour)
    with replacing(target) as draft, encoder(draft, side, filming.rate, palette) as encode:
        for done, frame in enumerate(tracks.frames(indices), 1):
            recent.append(frame)
            camera.follow(frame)
            encode(_render(list(recent), tracks, camera, colour, side))
            if progress:
                progress(done, len(indices))


def movie_path(path: PathLike, overwrite: bool) -> Path:
    """The path, once it is clear that a movie can be made there."""
    if Path(path).suffix.lower() not in _ENCODERS:
        raise InputError(f"{path}: end the name in .mp4 or .gif")
    import_extra("imageio_ffmpeg", "a movie")
    return output_path(path, overwrite)


def _render(
    frames: list[Frame], tracks: Tracks, camera: Camera, colour: Colouring, side: int
) -> Array:
    pixels, scale = np.zeros((side, side), np.uint8), side / 2 / camera.reach

    def on_screen(points: Floats) -> Floats:
        offsets = points - camera.centre
        flat = offsets @ _OBLIQUE.T if tracks.dimensions == 3 else offsets
        return np.asarray(side / 2 + scale * flat * [1, -1])

    paths = trails(frames, trail_length(tracks), tracks.box)
    colours = colour_indices(frames[-1], colour, tracks)
    if tracks.dimensions == 3:
        # Of equally strong colours the first stays, so the nearest agents go first.
        order = np.argsort(paths[:, 0] @ np.cross(_OBLIQUE[1], _OBLIQUE[0]))
        paths, colours = paths[order], colours[order]
    radius = max(body_radius(tracks) * scale, least_radius(len(paths), tracks) * side / 1.6, 0.5)
    paths = on_screen(paths)
    _paint(pixels, paths, colours, max(radius / 4, 0.5), 0.35)
    if max(tracks.axes) > 1:
        _paint_ellipses(pixels, paths[:, 0], frames[-1].directions, colours, radius, tracks.axes)
    else:
        _paint(pixels, np.repeat(paths[:, :1], 2, axis=1), colours, radius, 1.0)
    for points, ink, width in strokes(tracks.scenery, tracks.box):
        inks = np.array([PALETTE.index(ink)])
        _paint(pixels, on_screen(points)[None], inks, max(width * side / 1200, 0.5), 1.0)
    if len(hunts := on_screen(predator_paths(frames))):
        inks, size = np.full(len(hunts), PALETTE.index(INK)), tracks.predator_radius * scale
        _paint(pixels, hunts, inks, max(radius / 3, 0.5), 0.5)
        _paint(pixels, np.repeat(hunts[:, :1], 2, axis=1), inks, max(size, 2 * radius), 1.0)

    bar, margin = round_length(camera.reach / 2), side // 30
    caption = Image.new("L", (side, 3 * margin))
    pen, font = ImageDraw.Draw(caption), ImageFont.load_default(max(margin * 0.7, 6))
    pen.line([margin, 2 * margin, margin + bar * scale, 2 * margin], 255, max(1, margin // 8))
    pen.text((margin, 1.7 * margin), f"{bar:g}", 255, font, "ls")
    pen.text((side - margin, 2 * margin), f"{tracks.unit} {frames[-1].number}", 255, font, "rs")
    shades, strip = np.asarray(caption) // (256 // SHADES), pixels[-3 * margin :]
    strip[shades > 0] = PALETTE.index(INK) * SHADES + shades[shades > 0]
    return pixels


def _paint_ellipses(
    pixels: Array,
    centres: Floats,
    facings: Floats,
    colours: Integers,
    radius: float,
    axes: tuple[float, float],
) -> None:
    """An ellipse is the union of the round-ended lines that fit it, along its long axis."""
    ahead, long = facings * [1, -1], radius * max(axes)
    way = ahead if axes[0] > axes[1] else ahead[:, ::-1] * [1, -1]
    focus = math.sqrt(long**2 - radius**2)
    # The radii fall in equal steps, from the short semi-axis to the curvature's at the tips.
    for size in np.linspace(radius, radius**2 / long, 2 + 4 * math.ceil(radius)).tolist():
        half = focus * math.sqrt(max(1 - (size / radius) ** 2, 0)) * way
        _paint(pixels, np.stack([centres - half, centres + half], axis=1), colours, size, 1.0)


def round_length(most: float) -> float:
    """The largest of 1, 2, 5, 10 and so on that is no more than `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return power * max(digit for digit in (1, 2, 5) if digit == 1 or digit * power <= most)


@kernel
def _paint(pixels: Array, paths: Floats, colours: Integers, radius: float, strength: float) -> None:
    """Draw smooth lines with round ends through each path's points."""
    side = len(pixels)
    for agent in range(len(paths)):
        for k in range(paths.shape[1] - 1):
            x, y = paths[agent, k, 0], paths[agent, k, 1]
            dx, dy = paths[agent, k + 1, 0] - x, paths[agent, k + 1, 1] - y
            left, right = (
                max(min(x, x + dx) - radius - 1, 0),
                min(max(x, x + dx) + radius + 2, side),
            )
            top, bottom = (
                max(min(y, y + dy) - radius - 1, 0),
                min(max(y, y + dy) + radius + 2, side),
            )
            if left >= right or top >= bottom:
                continue
            for row in range(int(top), int(bottom)):
                for column in range(int(left), int(right)):
                    along = ((column - x) * dx + (row - y) * dy) / (dx * dx + dy * dy + 1e-12)
                    along = min(max(along, 0.0), 1.0)
                    away = math.sqrt((column - x - along * dx) ** 2 + (row - y - along * dy) ** 2)
                    shade = int(min(radius + 0.5 - away, 1.0) * strength * (SHADES - 1) + 0.5)
                    if shade > pixels[row, column] % SHADES:
                        pixels[row, column] = colours[agent] * SHADES + shade


@contextlib.contextmanager
def encoder(
    path: Path, side: int, rate: float, colours: Sequence[str] = PALETTE
) -> Iterator[Callable[[Array], None]]:
    """Pipe frames to ffmpeg, each followed by the palette as blue, green, red and alpha."""
    strengths = np.linspace(0, 1, SHADES)[:, None]
    tints = [1 - strengths * (1 - matplotlib.colors.to_rgba_array(colour)) for colour in colours]
    palette = np.rint(255 * np.concatenate(tints)[:, [2, 1, 0, 3]]).astype(np.uint8).tobytes()
    program = import_extra("imageio_ffmpeg", "a movie").get_ffmpeg_exe()
    command = [program, "-loglevel", "error", "-y", "-f", "rawvideo", "-pix_fmt", "pal8"]
    command += ["-s", f"{side}x{side}", "-r", str(rate), "-i", "-"]
    command += [*_ENCODERS[path.suffix.lower()], "-f", path.suffix[1:].lower(), f"file:{path}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as ffmpeg:

        def encode(pixels: Array) -> None:
            assert ffmpeg.stdin is not None
            ffmpeg.stdin.write(pixels.tobytes() + palette)

        with contextlib.suppress(BrokenPipeError):
            yield encode
        complaint = ffmpeg.communicate()[1].decode(errors="replace").strip()
    if ffmpeg.returncode or complaint:
        raise OSError(f"ffmpeg could not write the movie: {complaint[-300:]}")
