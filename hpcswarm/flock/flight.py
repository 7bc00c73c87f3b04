"""The flock in time: its step and its measures."""

import math

import numpy as np

from hpcswarm.analysis import ellipses, measures
from hpcswarm.analysis.groups import main_swarm
from hpcswarm.flock.angles import angles_of, courses, named_angles
from hpcswarm.flock.decisions import choose_moves, score_share
from hpcswarm.flock.mimic import pilot
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.perturbations import predators, solids, species
from hpcswarm.flock.perturbations.geometry import in_space
from hpcswarm.flock.perturbations.hazards import Hazards, zones_of
from hpcswarm.flock.predictors import bent, predict
from hpcswarm.flock.space.climbing import steepest_from
from hpcswarm.flock.steering import helm
from hpcswarm.model import Spread, State
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.elementary import directions
from hpcswarm.numerics.keyed import Purpose, normals


def step(flock: Flock, state: State, step: int, seed: int, spread: Spread) -> State:
    """All agents and predators decide from the same snapshot. Then each turns and advances."""
    flying = predators.survivors(state)
    seen = {"view": pilot.look(flock, flying, spread)} if flock.uses_network else {}
    if flock.decide == "network":
        move = pilot.choose(flying, seen["view"], flying["view"])
    else:
        move = choose_moves(scores_at(flock, flying, step, seed, spread), flock, seed, step)
    after = moved(flock, flying | seen, move, step, seed)
    return predators.hunted(flock, state, after, step) if flock.predators else after


def scores_at(flock: Flock, state: State, step: int, seed: int, spread: Spread) -> Floats:
    """The scores from which the agents choose the moves of `step`, given the state before it."""
    seen = state["position"], angles_of(state), expected(flock, state, step, seed)
    kinds, hazards = state.get("species"), hazards_in(flock, state)
    scores = spread(_score_species, len(seen[0]), flock, kinds, *seen, seed, step, hazards)
    return species.biased(flock, state, scores, seed, step) if flock.leaders else scores


def hazards_in(flock: Flock, state: State) -> Hazards | None:
    """What the agents avoid, if anything."""
    if not flock.has_hazards:
        return None
    obstacles = solids.obstacles_in(state)
    fixed = zones_of(obstacles[:, :3], np.zeros(3), obstacles[:, 3] + flock.radius, 0)
    zones = np.concatenate([fixed, predators.danger_zones(flock, state)])
    return Hazards(obstacles, zones, solids.arena_of(flock))


def expected(flock: Flock, state: State, step: int, seed: int) -> Floats:
    """How all are expected to fly, as far as anybody looks."""
    if flock.prediction_error:
        key = seed, Purpose.PREDICTION_ERROR, step
        state = state | named_angles(_jittered(angles_of(state), flock.prediction_error, *key))
    horizon = flock.longest_horizon
    rules = flock if horizon == flock.horizon else flock.model_copy(update={"horizon": horizon})
    predicted = predict(rules, state, seed, step)
    if flock.has_species and ":" not in flock.predictor:
        predicted = predicted * species.paces(flock, state)
    if flock.is_steered and flock.steering == "expectation":
        predicted = bent(predicted, np.pad(state["turns"], (0, horizon - flock.horizon), "edge"))
    return predicted


def _score_species(
    agents: Integers,
    flock: Flock,
    kinds: Integers | None,
    positions: Floats,
    angles: Floats,
    predicted: Floats,
    seed: int,
    step: int,
    hazards: Hazards | None,
) -> Floats:
    table = np.empty((len(agents), len(flock.move_names)))
    for kind, rules in enumerate(flock.rules_by_species):
        rows = slice(None) if kinds is None else kinds[agents] == kind
        seen = positions, angles, rules, predicted[: rules.horizon + 1]
        table[rows] = score_share(agents[rows], *seen, seed, step, hazards)
    return table


def moved(flock: Flock, state: State, move: Integers, step: int, seed: int) -> State:
    """The state once each agent has made its move."""
    turn, distance = species.options(flock, state, seed, step)[np.arange(len(move)), move].T
    angles = state["heading"] + turn
    if flock.dim == 3:
        # An agent whose every move is dead may have drawn one that is too steep.
        level, pitched = state["elevation"], state["elevation"] + np.array(flock.pitches)[move]
        elevation = np.where(abs(pitched) <= steepest_from(level), pitched, level)
        angles = np.column_stack([angles, elevation])
    velocity = distance[:, None] * courses(angles)
    if flock.has_solids:
        flights = in_space(state["position"]), in_space(velocity), float(flock.radius)
        surroundings = solids.obstacles_in(state), solids.arena_of(flock)
        bumps, shifts, reflected = solids.bounced(*flights, *surroundings)
        velocity[bumps] = shifts[bumps, : flock.dim]
        angles[bumps] = reflected[bumps] if flock.dim == 3 else reflected[bumps, 0]
        state = state | {"bumps": bumps.sum(keepdims=True)}
    if flock.noise:
        angles = _jittered(angles, flock.noise, seed, Purpose.HEADING_NOISE, step)
    state = state | named_angles(angles)
    heading = state["heading"]
    if flock.is_steered and flock.steering == "naive":
        heading = heading + state["turns"][0]
    state["heading"] = heading - math.tau * np.rint(heading / math.tau)
    state |= {"position": state["position"] + velocity, "velocity": velocity, "move": move}
    return helm.steered(flock, state) if flock.is_steered else state


def _jittered(angles: Floats, degrees: float, seed: int, purpose: Purpose, step: int) -> Floats:
    """Angles with normal errors. In space there is one sideways, and one up or down."""
    errors = math.radians(degrees) * normals(seed, int(purpose), step, angles.size)
    if angles.ndim == 1:
        return angles + errors
    (heading, elevation), (sideways, upwards) = angles.T, errors.reshape(-1, 2).T
    across, limit = directions(elevation.copy()).real, steepest_from(elevation) - 1e-9
    turned = heading + sideways / np.maximum(across, 0.01)
    return np.column_stack([turned, np.clip(elevation + upwards, -limit, limit)])


def measure(flock: Flock, state: State) -> tuple[float, ...]:
    """The main swarm's measures, and any counts of what has befallen agents in the last step."""
    state = predators.survivors(state)
    found: dict[str, float] = {
        name: float(state[name][0]) for name in ("catches", "bumps") if name in state
    }
    if len(state["position"]):
        members = main_swarm(state["position"], flock.link_distance())
        position, facings = state["position"][members], courses(angles_of(state)[members])
        if flock.elongation > 1:
            found["opacity"] = ellipses.opacity(position, facings, flock.radius, flock.axes)
        else:
            found["opacity"] = measures.opacity(
                position, flock.radius, tangent=flock.optics.tangent
            )
        found["order"], found["density"] = measures.order(facings), measures.density(position)
        found["main_fraction"] = len(members) / len(state["position"])
        if flock.leaders:
            along = (facings.mean(axis=0) * species.preferred(flock)).sum()
            found["alignment"] = along / (found["order"] or math.nan)
    return tuple(found.get(name, math.nan) for name in flock.measures)
