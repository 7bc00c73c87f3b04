"""A search by a particle swarm, as a model for the run loop."""

import os
from typing import Any

from hpcswarm.model import Model, Spread, State
from hpcswarm.pso.parameters import HISTORIES, Goals, Rules, Task, is_users


class ParticleSwarm(Goals, Rules, Task, Model):
    """Minimise a function by PSO or CriPS. A step is one iteration."""

    name = "pso"
    recorded = ("position", "velocity", "cost")
    measures = HISTORIES
    averaged = False
    start_columns = ()

    @property
    def preset_name(self) -> str:
        return self.preset or ("tuned" if self.user_code() else "thesis")

    def title(self, state: State) -> str:
        method, function = {"crips": "CriPS", "pso": "PSO"}[self.method], self.function
        return (
            f"{method} ({self.preset_name} preset, {self.settled.particles} particles) on "
            f"{os.path.basename(function)} in {self.dimensions} dimensions"
        )

    def user_code(self) -> tuple[str, ...]:
        return (self.function,) if is_users(self.function) else ()

    def check(self) -> None:
        from hpcswarm.pso import stepping

        stepping.problem_of(self)

    def first_state(self, seed: int, start: State | None) -> State:
        from hpcswarm.pso import stepping

        return stepping.first_state(self)

    def begin(self, state: State, seed: int, spread: Spread) -> State:
        return self.step(state, 0, seed, spread)

    def step(self, state: State, step: int, seed: int, spread: Spread) -> State:
        from hpcswarm.pso import stepping

        return stepping.step(self, state, step, seed, spread)

    def measure(self, state: State) -> tuple[float, ...]:
        return tuple(state["status"][: len(HISTORIES)])

    def is_over(self, state: State) -> bool:
        from hpcswarm.pso.search import early_ending

        return early_ending(state["status"], self, float(state["bias"])) is not None

    def outcome(self, state: State) -> dict[str, Any]:
        from hpcswarm.pso import stepping

        return stepping.outcome(self, state)

    def work(self) -> float:
        # The run loop costs about as much as moving so many more coordinates.
        return self.settled.particles * self.dimensions + 5000

    def memory(self) -> float:
        return self.memory_in(self.dimensions)
