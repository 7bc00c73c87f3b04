"""A network in flight: it chooses the moves, or predicts those of the others.

The flock's state carries the weights, so that a run resumes without their file.
"""

from pathlib import Path

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock.mimic.senses import as_inputs, view_before, views
from hpcswarm.flock.predictors import flown_along
from hpcswarm.flock.rules import Rules
from hpcswarm.learning.network import Network
from hpcswarm.model import Spread, State
from hpcswarm.numerics.arrays import Array, Complexes, Floats, Integers, as_pairs
from hpcswarm.numerics.elementary import directions

SHIPPED = Path(__file__).with_name("weights.npz")


def network_of(rules: Rules) -> Network:
    """The network that the rules name, or else the shipped one."""
    return _checked(Network.load(rules.network or SHIPPED), rules)


def memory(rules: Rules, state: State, network: Network | None = None) -> State:
    """What a first state needs for flying on a network: its weights, and the view a step ago."""
    network = _checked(network, rules) if network else network_of(rules)
    return {"layers": network.sizes, "weights": network.values, "view": view_before(state, rules)}


def _checked(network: Network, rules: Rules) -> Network:
    (inputs, *_, outputs), predicts = network.sizes, getattr(rules, "decide", "fsm") == "fsm"
    moves = len(_predicted_moves(rules, outputs) if predicts else rules.moves)
    if (inputs, outputs) != (2 * rules.sensors, moves):
        raise InputError(
            f"the network is for {inputs / 2:g} sensors and {outputs} moves, not {rules.sensors} "
            f"and {moves}: train another with `hpcswarm mimic`, and give it as network"
        )
    return network


def _predicted_moves(rules: Rules, outputs: int) -> tuple[tuple[float, float], ...]:
    """The others are expected to make the usual five moves, unless the network has the agent's."""
    is_own = rules.network and rules.actions != "sampled" and len(rules.moves) == outputs
    return rules.moves if is_own else rules.five_moves


def look(rules: Rules, state: State, spread: Spread) -> Array:
    """Every agent's present view."""
    return spread(views, len(state["heading"]), state["position"], state["heading"], rules)


def choose(state: State, now: Array, before: Array) -> Integers:
    """The move that the network rates highest."""
    network = Network(state["layers"], state["weights"])
    return np.asarray(network(as_inputs(now, before)).argmax(axis=1), np.int8)


def predict(rules: Rules, state: State) -> Complexes:
    """Fly the whole flock on the network as far as the horizon."""
    if "view" not in state:
        state = state | memory(rules, state)
    positions: Floats = state["position"]
    headings, before, steps = state["heading"], state["view"], []
    moves = np.array(_predicted_moves(rules, state["layers"][-1]))
    for _ in range(rules.horizon):
        now = views(np.arange(len(headings)), positions, headings, rules)
        turns, distances = moves[choose(state, now, before)].T
        headings, before = headings + turns, now
        steps.append(distances * directions(headings))
        positions = positions + as_pairs(steps[-1])
    return flown_along(np.array(steps))
