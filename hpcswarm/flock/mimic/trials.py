"""Does a flock on the network fly as FSM's does? If not, teach it on the states that it reaches."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.analysis.averages import Average, mean_and_error
from hpcswarm.flock.mimic import pilot
from hpcswarm.flock.mimic.lessons import Trained, common_flock, train
from hpcswarm.flock.mimic.parameters import Refining, Testing, Training
from hpcswarm.flock.mimic.samples import Samples, labelled, run_bytes, teacher_of
from hpcswarm.flock.parameters import Flock
from hpcswarm.learning.network import Network
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.parallel.serial import alone
from hpcswarm.parallel.team import Comm, Team, threads_for

KEPT, ORDER_WITHIN, RATIO_WITHIN = 0.9, 0.01, 0.2


class Flights(NamedTuple):
    """Per flock: means over the second half of its flight, and the part kept at its end."""

    order: Floats
    opacity: Floats
    density: Floats
    kept: Floats

    @property
    def whole(self) -> int:
        """How many flocks end with 90% of their agents in the main swarm."""
        return int(np.sum(self.kept >= KEPT))

    def means(self) -> dict[str, Average]:
        """Over the flocks."""
        return {name: mean_and_error(values) for name, values in self._asdict().items()}


class Trial(NamedTuple):
    """Flocks on the network beside FSM's.

    Attributes:
        failures: The measures that miss: `whole`, `order` by over 0.01, `opacity` or `density` by
            over 20%.
    """

    network: Flights
    fsm: Flights
    failures: list[str]


class Round(NamedTuple):
    """One round of `refine`."""

    trained: Trained
    trial: Trial


def compare(
    flock: Flock,
    network: Network | None = None,
    *,
    seed: int,
    comm: Comm = None,
    threads: int | None = None,
    **testing: Any,
) -> Trial:
    """Fly flocks with the seeds `seed`, `seed + 1`, ..., on a network and by FSM.

    Args:
        flock: The rules and the start of both.
        network: By default the flock's, or else the shipped one.
        seed: The first flock's.
        comm, threads: As in `hpcswarm.run`.
        **testing: Any field of `Testing`.
    """
    with threads_for(flock.user_code(), comm, threads) as team:

        def plan() -> Trial:
            test = Testing(**testing)
            own = fly(flock, network or pilot.network_of(flock), seed, test, team)
            return _judged(own, fly(flock, None, seed, test, team), test)

        return team.lead(plan)


def refine(
    network: Network,
    *sets: Samples,
    seed: int,
    after_round: Callable[[int, Round], None] = lambda *_: None,
    comm: Comm = None,
    threads: int | None = None,
    **refining: Any,
) -> list[Round]:
    """Let the network fly, label its states by FSM and train on them, until it passes a trial.

    Each round trains on `sets` and on the runs of all rounds so far, as in DAgger (Ross, Gordon
    and Bagnell 2011). Its trial has seeds that no earlier round had.

    Args:
        network: The weights to start from.
        sets: Earlier samples. The flock is that of the first.
        seed: Of the runs, the training and the trials.
        after_round: Called with the rounds done and the last of them.
        comm, threads: As in `hpcswarm.run`. Rank 0 alone trains.
        **refining: Any field of `Refining`.
    """
    user_code = [text for each in sets for text in each.flock.user_code()]
    with threads_for(user_code, comm, threads) as team:

        def plan() -> list[Round]:
            settings, rounds = Refining(**refining), list[Round]()
            for latest in _rounds(network, list(sets), seed, settings, team):
                rounds.append(latest)
                after_round(len(rounds), latest)
                if not latest.trial.failures:
                    break
            return rounds

        return team.lead(plan)


def _rounds(
    network: Network, sets: list[Samples], seed: int, settings: Refining, team: Team
) -> Iterator[Round]:
    flock, runs, steps, fsm = teacher_of(common_flock(sets)), settings.runs, settings.steps, None
    team.require_memory(0, rank_0=settings.rounds * runs * run_bytes(flock, steps))
    training = settings.model_dump(include=set(Training.model_fields))
    for done in range(1, settings.rounds + 1):
        # These numbers lie beyond those of any gathered run.
        numbers = range(done << 20, (done << 20) + runs)
        sets.append(Samples(flock, list(labelled(flock, numbers, steps, seed, network, team))))
        trained = train(*sets, seed=seed + done, start=network, **training)
        network, fsm = trained.network, fsm or fly(flock, None, seed, settings, team)
        own = fly(flock, network, seed + done * settings.flocks, settings, team)
        yield Round(trained, _judged(own, fsm, settings))


def fly(flock: Flock, network: Network | None, seed: int, test: Testing, team: Team) -> Flights:
    """From within a plan: flocks on a network, or else by FSM."""
    teacher = teacher_of(flock)
    team.require_memory(teacher.memory())
    return Flights(*team.map(_fly_share, test.flocks, teacher, network, seed, test.flight).T)


def _fly_share(
    numbers: Integers, teacher: Flock, network: Network | None, first_seed: int, steps: int
) -> Floats:
    flock, rows = teacher.replace(decide="network") if network else teacher, []
    for seed in (first_seed + number for number in numbers.tolist()):
        state, measured = teacher.first_state(seed, None), []
        if network:
            state |= pilot.memory(flock, state, network)
        for step in range(1, steps + 1):
            state = flock.step(state, step, seed, alone)
            if 2 * step >= steps and (steps - step) % 10 == 0:
                measured.append(flock.measure(state))
        series = dict(zip(flock.measures, np.transpose(measured), strict=True))
        means = [series[name].mean() for name in ("order", "opacity", "density")]
        rows.append([*means, series["main_fraction"][-1]])
    return np.array(rows)


def _judged(own: Flights, fsm: Flights, test: Testing) -> Trial:
    met = {
        "whole": own.whole / test.flocks >= test.whole,
        "order": abs(own.order.mean() - fsm.order.mean()) <= ORDER_WITHIN,
    }
    for name in ("opacity", "density"):
        ours, theirs = getattr(own, name).mean(), getattr(fsm, name).mean()
        met[name] = abs(ours - theirs) <= RATIO_WITHIN * theirs
    return Trial(own, fsm, [name for name, holds in met.items() if not holds])
