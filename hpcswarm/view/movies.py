"""Movies. Frames are painted by a kernel, since matplotlib would draw only a few a second."""

import collections
import contextlib
import math
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import matplotlib.colors
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.engine.files import PathLike, output_path, replacing
from hpcswarm.engine.settings import Progress
from hpcswarm.errors import InputError, import_extra
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.swarms import Swarm, open_tracks
from hpcswarm.view.camera import Camera
from hpcswarm.view.colours import INK, PALETTE, colour_indices
from hpcswarm.view.settings import Colouring, Filming
from hpcswarm.view.snapshot import TRAIL_FRAMES, body_radius, trails

# A pixel is one byte: a colour of the palette, and one of so many strengths over white.
_SHADES = 256 // len(PALETTE)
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
    colour: Colouring = "heading",
    every: int = 1,
    rate: float = 25,
    size: int = 720,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write an MP4 or GIF, with a camera that follows the swarm. See `Filming` for the options."""
    filming = Filming(colour=colour, every=every, rate=rate, size=size)
    if Path(path).suffix.lower() not in _ENCODERS:
        raise InputError(f"{path}: end the name in .mp4 or .gif")
    target, tracks = output_path(path, overwrite), open_tracks(source)
    indices, camera = range(0, len(tracks), filming.every), Camera(tracks.link, tracks.dimensions)
    recent = collections.deque[Frame](maxlen=TRAIL_FRAMES + 1)
    # H.264 needs even sides.
    side = filming.size // 2 * 2
    with replacing(target) as draft, _encoder(draft, side, filming.rate) as encode:
        for done, frame in enumerate(tracks.frames(indices), 1):
            recent.append(frame)
            camera.follow(frame)
            encode(_render(list(recent), tracks, camera, filming.colour, side))
            if progress:
                progress(done, len(indices))


def _render(
    frames: list[Frame], tracks: Tracks, camera: Camera, colour: Colouring, side: int
) -> Array:
    pixels, scale = np.zeros((side, side), np.uint8), side / 2 / camera.reach
    paths = trails(frames, 1.2 * tracks.link) - camera.centre
    on_screen = side / 2 + scale * (paths @ _OBLIQUE.T if tracks.dimensions == 3 else paths) * [
        1,
        -1,
    ]
    colours, radius = (
        colour_indices(frames[-1], colour, tracks.link),
        max(body_radius(tracks) * scale, 1.5),
    )
    _paint(pixels, on_screen, colours, max(radius / 4, 0.5), 0.35)
    _paint(pixels, np.repeat(on_screen[:, :1], 2, axis=1), colours, radius, 1.0)

    bar, margin = round_length(camera.reach / 2), side // 30
    caption = Image.new("L", (side, 3 * margin))
    pen, font = ImageDraw.Draw(caption), ImageFont.load_default(max(margin * 0.7, 6))
    pen.line([margin, 2 * margin, margin + bar * scale, 2 * margin], 255, max(1, margin // 8))
    pen.text((margin, 1.7 * margin), f"{bar:g}", 255, font, "ls")
    pen.text((side - margin, 2 * margin), f"{tracks.unit} {frames[-1].number}", 255, font, "rs")
    ink, strip = np.asarray(caption) // (256 // _SHADES), pixels[-3 * margin :]
    strip[ink > 0] = PALETTE.index(INK) * _SHADES + ink[ink > 0]
    return pixels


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
                    shade = int(min(radius + 0.5 - away, 1.0) * strength * (_SHADES - 1) + 0.5)
                    if shade > pixels[row, column] % _SHADES:
                        pixels[row, column] = colours[agent] * _SHADES + shade


@contextlib.contextmanager
def _encoder(path: Path, side: int, rate: float) -> Iterator[Callable[[Array], None]]:
    """Pipe frames to ffmpeg, each followed by the palette as blue, green, red and alpha."""
    strengths = np.linspace(0, 1, _SHADES)[:, None]
    tints = [1 - strengths * (1 - matplotlib.colors.to_rgba_array(colour)) for colour in PALETTE]
    palette = np.rint(255 * np.concatenate(tints)[:, [2, 1, 0, 3]]).astype(np.uint8).tobytes()
    command = [
        import_extra("imageio_ffmpeg", "a movie").get_ffmpeg_exe(),
        "-loglevel",
        "error",
        "-y",
    ]
    command += [
        "-f",
        "rawvideo",
        "-pix_fmt",
        "pal8",
        "-s",
        f"{side}x{side}",
        "-r",
        str(rate),
        "-i",
        "-",
    ]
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
