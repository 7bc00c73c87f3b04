"""The lava game, won by keeping futures different (Charlesworth 2019, §3.2.2)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy

if TYPE_CHECKING:
    from hpcswarm.futures.lava.games import Play, outcome, play
    from hpcswarm.futures.lava.network import misfit, train
    from hpcswarm.futures.lava.rules import Board, flood
    from hpcswarm.futures.lava.values import value
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            "Play": "games",
            "outcome": "games",
            "play": "games",
            "misfit": "network",
            "train": "network",
            "Board": "rules",
            "flood": "rules",
            "value": "values",
        },
    )

__all__ = ["Board", "Play", "flood", "misfit", "outcome", "play", "train", "value"]
