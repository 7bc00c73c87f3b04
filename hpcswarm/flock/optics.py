"""Bodies and senses, in the form that compiled code takes."""

from typing import NamedTuple


class Optics(NamedTuple):
    """What an agent looks like, and how it sees.

    Attributes:
        along, across: A body's semi-axes, in radii.
        tangent: Whether a body covers its true outline.
        origin: Where the field of view begins, in turns anticlockwise from the heading.
        span: The field's width in turns, which the sensors share equally.
        first_blind, end_blind: The range of sensors that always read 0.
    """

    along: float
    across: float
    tangent: bool
    origin: float
    span: float
    sensors: int
    threshold: float
    first_blind: int
    end_blind: int
