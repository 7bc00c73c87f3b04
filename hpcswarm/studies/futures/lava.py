"""Survival in the lava game, by exact values, sampled ones and a network (§3.2.2)."""

import functools
import math

import numpy as np

from hpcswarm.engine.files import replacing
from hpcswarm.futures import lava
from hpcswarm.learning import Network
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding, Measured, mean_of
from hpcswarm.studies.lab import Lab
from hpcswarm.view.colours import BLUE, INK
from hpcswarm.view.lava import draw_game

# 78 of 100, with two of that count's own standard errors.
PUBLISHED, TOLERANCE = 0.78, 0.083
NETWORKS, STATES = 3, 10**6


def _share(survived: Floats) -> Measured:
    """Two more games of each outcome keep the error from vanishing where all end alike."""
    softened = (survived.sum() + 2) / (len(survived) + 4)
    return Measured(survived.mean(), math.sqrt(softened * (1 - softened) / (len(survived) + 4)))


def _network(lab: Lab, number: int) -> Network:
    """It is kept, since training need not give the same bits again when the study goes on."""
    path = lab.folder / f"network-{number}.npz"
    if lab.overwrite or not path.exists():
        states, epochs = lab.size((STATES, 10), (5 * STATES, 100))
        with replacing(path) as draft:
            lava.train(states=states, epochs=epochs, seed=lab.seed + number).save(draft)
    return Network.load(path)


def _by_network(network: Network, number: int, seed: int) -> dict[str, bool]:
    """`number` only gives each network games of its own."""
    return lava.outcome(network=network, seed=seed)


def run(lab: Lab) -> list[Finding]:
    many = lab.size(160, 1000)
    exact = lab.sweep("exact", lava.outcome, {"waiting": [True, False]}, repeats=many, paired=True)
    sampled = lab.sweep("sampled", lava.outcome, {"value": ["sampled"]}, repeats=lab.size(25, 100))
    by_network = []
    for number in range(NETWORKS):
        cell = functools.partial(_by_network, _network(lab, number))
        found = lab.sweep(f"network-{number}", cell, {"number": [number]}, repeats=many // 2)
        by_network.append(found["survived"][0])
    # A few networks may agree by chance, more closely than their games allow.
    between, pooled = mean_of(np.mean(by_network, axis=1)), _share(np.ravel(by_network))
    shares = {
        "exact values": _share(exact["survived"][0]),
        "exact values without waiting": _share(exact["survived"][1]),
        "sampled values": _share(sampled["survived"][0]),
        f"a network, mean of {NETWORKS}": max(between, pooled, key=lambda share: share.error),
    }

    axes = lab.figure("survival", 7, 3).add_subplot(xlabel="part that survives", xlim=(0, 1))
    means, errors, _ = zip(*shares.values(), strict=True)
    axes.barh([*shares], means, xerr=errors, color=BLUE)
    axes.axvline(PUBLISHED, color=INK, linestyle="--", label="thesis")
    axes.legend(frameon=False)
    draw_game(lava.play(seed=int(exact.seeds[0, 0])), lab.figure("game", 12, 2.2))
    return [
        *(
            Finding(Claim(f"Part that survives by {name}", PUBLISHED, TOLERANCE), share)
            for name, share in shares.items()
        ),
        Finding(
            Claim("Part that collects the gloves", 0.9, 0, "above"), _share(exact["gloves"][0])
        ),
    ]
