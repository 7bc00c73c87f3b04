"""A whole model for hpcswarm, in a package of its own. See docs/own-model.md."""

import numpy as np
from pydantic import Field

from hpcswarm.model import Model
from hpcswarm.numerics.keyed import normals

# What each random number is drawn for.
START, NOISE = 101, 102


class Pursuit(Model):
    """Each agent runs at the next, and the last at the first."""

    name = "pursuit"
    recorded = ("position", "velocity")
    measures = ("gap",)
    start_columns = ("x", "y")

    agents: int = Field(20, ge=2, description="Number of agents.")
    speed: float = Field(0.1, gt=0, le=1e6, description="Distance of a step.")
    noise: float = Field(0.1, ge=0, le=1e6, description="Deviation of a random step per axis.")

    def starting_from(self, start):
        return self.replace(agents=len(start["position"]))

    def first_state(self, seed, start):
        drawn = 10 * normals(seed, START, 0, 2 * self.agents).reshape(-1, 2)
        return {"position": start["position"] if start else drawn, "velocity": 0 * drawn}

    def step(self, state, step, seed, spread):
        velocity = self.speed * spread(directions, self.agents, state["position"])
        velocity += self.noise * normals(seed, NOISE, step, 2 * self.agents).reshape(-1, 2)
        return {"position": state["position"] + velocity, "velocity": velocity}

    def measure(self, state):
        return (offsets(np.arange(self.agents), state["position"])[1].mean(),)

    def work(self):
        return self.agents

    def memory(self):
        return 200 * self.agents


def offsets(agents, position):
    """The way from each of some agents to its quarry, and its length."""
    way = position[(agents + 1) % len(position)] - position[agents]
    return way, np.sqrt(way[:, :1] ** 2 + way[:, 1:] ** 2)


def directions(agents, position):
    """A row for each agent. Ranks and threads call this with their shares of the agents."""
    way, length = offsets(agents, position)
    return way / np.maximum(length, 1e-12)
