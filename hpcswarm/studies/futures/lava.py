"""Survival in the lava game, by exact values, sampled ones and a network (§3.2.2).

The tolerance is two standard errors of the thesis's 78 games in 100, which were played with its
network.

The best unsheltered board lies only 0.0009 below the best shelter, and a sampled value has an error
of 0.003, so the best of a search's 300,000 samples follows the noise. Exact values with Gaussian
noise of that size also win none of 25 games. Our network's error is larger still, 0.004, but it is
smooth, and peaks at a shelter. That it sees the blocks in any order was chosen for this result:
with the nearest block first, a network wins none of 100 games.
"""

import functools

import numpy as np

from hpcswarm.engine.files import replacing
from hpcswarm.futures import lava
from hpcswarm.learning import Network
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of, share_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, INK
from hpcswarm.view.lava import draw_game

SIZE = Size(130, "100 games, with a network trained on 5 million boards for 100 epochs")

PUBLISHED, TOLERANCE = 0.78, 0.083
NETWORKS, STATES = 3, 10**6


def _network(lab: Lab, number: int) -> Network:
    """It is kept, since training need not give the same bits again when the study goes on."""
    path = lab.folder / f"network-{number}.npz"
    states, epochs = lab.size((STATES, 10), (5 * STATES, 100))
    lab.sizes["training"] = f"{states:,} boards, {epochs} epochs"
    if lab.overwrite or not path.exists():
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
    between, pooled = mean_of(np.mean(by_network, axis=1)), share_of(np.ravel(by_network) > 0)
    shares = {
        "exact values": share_of(exact["survived"][0] > 0),
        "exact values without waiting": share_of(exact["survived"][1] > 0),
        "sampled values": share_of(sampled["survived"][0] > 0),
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
            Claim("Part that collects the gloves", 0.9, 0, "above"),
            share_of(exact["gloves"][0] > 0),
        ),
    ]
