"""A network that mimics FSM from two views alone (Charlesworth 2019, §4.4)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy

if TYPE_CHECKING:
    from hpcswarm.flock.mimic.folders import open_samples
    from hpcswarm.flock.mimic.lessons import accuracy, train
    from hpcswarm.flock.mimic.samples import Samples, gather
    from hpcswarm.flock.mimic.trials import compare, refine
else:
    __getattr__ = lazy.exports(
        __name__,
        {"accuracy": "lessons", "train": "lessons", "compare": "trials", "refine": "trials"}
        | {"Samples": "samples", "gather": "samples", "open_samples": "folders"},
    )

__all__ = ["Samples", "accuracy", "compare", "gather", "open_samples", "refine", "train"]
