"""What a model gives the engine. Importing this loads neither numpy nor numba."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, Self, TypeAlias

from hpcswarm.parameters import Parameters

if TYPE_CHECKING:
    from hpcswarm.analysis.averages import Average
    from hpcswarm.numerics.arrays import Array

State: TypeAlias = dict[str, "Array"]
"""Everything that the next step depends on, as named arrays of fixed shapes.

`position` has the shape (agents, dimensions). A model whose population changes pads the agent axis,
and keeps flags in `present`. Arrays named `predator_...` run over predators instead.
"""


class Spread(Protocol):
    """Evaluate `work(indices, *arguments)` for the indices below `count`, on all ranks."""

    def __call__(self, work: Callable[..., Array], count: int, /, *arguments: Any) -> Array: ...


class Line(NamedTuple):
    """Scenery: straight stretches through `points`, of the shape (2 or more, dimensions)."""

    kind: Literal["wall", "path", "obstacle", "arena"]
    points: Array


class Model(Parameters, abc.ABC):
    """A swarm's parameters and rules of motion. The methods keep no memory of their own."""

    name: ClassVar[str]
    recorded: ClassVar[tuple[str, ...]]
    """The arrays of the state that a trajectory holds. Their first axis runs over agents."""
    measures: ClassVar[tuple[str, ...]]
    averaged: ClassVar[bool] = True
    """Whether a run is summarised by the means of its measures, and not only by its `outcome`."""
    quick_measures: ClassVar[bool] = False
    """Whether measuring a state takes less time than copying it for the ranks to share."""
    has_bodies: ClassVar[bool] = True
    """Whether a parameter named `radius` is that of an agent's body."""
    unprinted: ClassVar[tuple[str, ...]] = ()
    """Flags of the `outcome` that are there for sweeps, and that its words say already."""
    start_columns: ClassVar[tuple[str, ...]] = ("x", "y", "heading")
    """The columns of a table that starts a run, in the order assumed if it has no header.

    A model with none takes no start.
    """
    start_extras: ClassVar[tuple[str, ...]] = ()
    """Columns that a start may also have, under a header. `vx`, `vy` and `vz` give `velocity`."""

    @abc.abstractmethod
    def first_state(self, seed: int, start: State | None) -> State:
        """The state at step 0: drawn at random, or made from a user's `start`."""

    @abc.abstractmethod
    def step(self, state: State, step: int, seed: int, spread: Spread) -> State:
        """The state at `step` from the one before it, which is left unchanged."""

    @abc.abstractmethod
    def measure(self, state: State) -> tuple[float, ...]:
        """One value for each of `measures`."""

    @abc.abstractmethod
    def work(self) -> float:
        """A number in proportion to the time that a step takes."""

    @abc.abstractmethod
    def memory(self) -> float:
        """An upper estimate of the bytes that one thread needs for a step."""

    def common_memory(self) -> float:
        """The part of `memory` that the threads of one run hold once between them."""
        return 0.0

    def begin(self, state: State, seed: int, spread: Spread) -> State:
        """`first_state` completed by any work that is to be shared, and done only once."""
        return state

    def is_over(self, state: State) -> bool:
        """Whether the run ends with this state, though it may have steps left."""
        return False

    def outcome(self, state: State) -> dict[str, Any]:
        """The results that the last state alone decides. A sweep keeps the single numbers."""
        return {}

    def statistics(self, series: Mapping[str, Any], first: int) -> dict[str, Average]:
        """What a summary holds besides the means, from each measure's values from `first` on."""
        return {}

    def title(self, state: State) -> str:
        """What a summary calls the run."""
        return f"{self.name} of {len(state['position'])} agents"

    def user_code(self) -> tuple[str, ...]:
        """The parameters' values that name a user's function. Validation must not load them."""
        return ()

    def check(self) -> None:
        """Refuse what validation cannot see, since it loads no data and no user's code."""

    def link_distance(self) -> float:
        """Agents within this distance belong to one group. 0 leaves it to their spacing."""
        return 0.0

    def starting_from(self, start: State) -> Self:
        """These parameters, completed by what the start implies."""
        return self

    def species_colours(self) -> list[tuple[float, float, float]] | None:
        """Red, green and blue from 0 to 1 for each species, if the model has a convention."""
        return None

    def periodic_box(self) -> tuple[float, ...] | None:
        """The side along each axis, or None in open space."""
        return None

    def telling_step(self, state: State) -> int | None:
        """The step that a picture of the run is to show, given the last state, if not the last."""
        return None

    def predator_size(self) -> float:
        """The radius of the predators, if a state has `predator_position`."""
        return 0.0

    def scenery(self, state: State) -> Sequence[Line]:
        """What figures, movies and the player draw behind the agents, given the last state."""
        return ()
