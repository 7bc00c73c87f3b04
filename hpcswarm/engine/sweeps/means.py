"""A sweep's results, averaged over its repeats."""

import warnings
from collections.abc import Iterator

import numpy as np

from hpcswarm.analysis.averages import Average
from hpcswarm.engine.sweeps.grid import Value
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.numerics.arrays import Floats


def plain_results(sweep: Sweep) -> list[str]:
    """The results that are one number per cell, without those that are another's error."""
    names = [n for n in sweep.values if n.removesuffix("_error") not in set(sweep.values) - {n}]
    return [name for name in names if sweep[name].ndim == len(sweep.grid.shape)]


def mean_over_repeats(sweep: Sweep, name: str) -> tuple[Floats, Floats]:
    """A result's mean and standard error at each point. A single repeat gives its own error."""
    values = sweep[name]
    counts = (~np.isnan(values)).sum(axis=-1)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        errors = np.nanstd(values, axis=-1, ddof=1) / np.sqrt(counts)
        if f"{name}_error" in sweep.values:
            errors = np.where(counts > 1, errors, np.nanmean(sweep[f"{name}_error"], axis=-1))
        return np.nanmean(values, axis=-1), errors


def point_means(sweep: Sweep) -> Iterator[tuple[dict[str, Value], dict[str, Average]]]:
    """Each point's varied parameters, and the means of its plain results."""
    means = {name: mean_over_repeats(sweep, name) for name in plain_results(sweep)}
    for at in np.ndindex(sweep.grid.shape[:-1]):
        yield sweep.point(at), {n: Average(m.item(at), e.item(at)) for n, (m, e) in means.items()}
