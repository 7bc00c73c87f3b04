"""The options of movies and the player. Importing this loads neither numpy nor matplotlib."""

from typing import Literal, TypeAlias

from pydantic import Field

from hpcswarm.parameters import Parameters

Colouring: TypeAlias = Literal["heading", "group", "species"]


class Filming(Parameters):
    """How a movie looks."""

    colour: Colouring | None = Field(
        None, description="What an agent's colour shows; by default any species, or the heading."
    )
    every: int = Field(1, ge=1, description="Take every n-th frame.")
    rate: float = Field(25, ge=1, le=120, description="The movie's frames per second.")
    size: int = Field(720, ge=64, le=4096, description="Its width and height in pixels.")


class Thinning(Parameters):
    """How much a page holds."""

    megabytes: float = Field(
        20, ge=0.1, le=400, description="Frames are left out to keep the page below this size."
    )
