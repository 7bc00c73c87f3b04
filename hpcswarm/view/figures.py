"""Making and saving figures. Nothing here touches pyplot, so no screen is needed."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hpcswarm.engine.files import output_path, replacing
from hpcswarm.errors import InputError
from hpcswarm.parameters import PathLike


def blank_figure(width: float = 6.4, height: float = 4.8) -> Figure:
    """A figure, sized in inches."""
    return Figure(figsize=(width, height), layout="constrained")


def blank_axes(projection: str | None = None) -> Axes:
    """Axes that fill a new figure."""
    return blank_figure().add_subplot(projection=projection)


def picture_path(path: PathLike, overwrite: bool) -> Path:
    """The path, once it is clear that a picture can be saved there."""
    if Path(path).suffix.lower() not in (".png", ".pdf", ".svg", ".eps", ".jpg", ".jpeg", ".tiff"):
        raise InputError(f"{path}: end the name in .png, .pdf or .svg")
    return output_path(path, overwrite)


def save(figure: Figure, path: Path) -> None:
    """Replace a file by the figure."""
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150)


def label_of(name: str) -> str:
    """A name for an axis. Users' names are never taken for TeX."""
    return name.replace("_", " ").replace("$", r"\$")
