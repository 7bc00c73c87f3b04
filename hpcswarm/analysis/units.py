"""What a user may say about a swarm's data. Importing this loads neither numpy nor numba."""

from pydantic import Field

from hpcswarm.parameters import Parameters


class Units(Parameters):
    """What a file of tracks does not say itself. Lengths are in the file's own unit."""

    radius: float | None = Field(
        None, gt=0, description="A body's radius, which opacity and collisions need."
    )
    fps: float | None = Field(None, gt=0, description="The film's frames per second.")
    link: float | None = Field(
        None, gt=0, description="Agents this close share a group; by default 4 usual spacings."
    )
    box: float | None = Field(None, gt=0, description="The side of the tracks' periodic box.")


class Sampling(Parameters):
    """Which frames to measure."""

    settle: int | None = Field(
        None,
        ge=0,
        description="Steps or frames to skip; by default a run's own, and none of a film.",
    )
    every: int = Field(1, ge=1, description="Take every n-th frame.")
