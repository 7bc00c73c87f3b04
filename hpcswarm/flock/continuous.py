"""The `continuous` score (Charlesworth 2019, equation 4.5), from the edges of all views."""

import math

import numpy as np

from hpcswarm.flock.coverage import TURN, integrate_disagreement
from hpcswarm.flock.definitions import summed_difference
from hpcswarm.flock.futures import MOST_MOVES, load_moves
from hpcswarm.flock.optics import Optics
from hpcswarm.flock.survivors import Survivors
from hpcswarm.numerics.arcs import within
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, compiled
from hpcswarm.numerics.exact import exact_view
from hpcswarm.numerics.lanes import WIDTH, lane, store, to_float32
from hpcswarm.numerics.looking import cut_off, look
from hpcswarm.numerics.views import UNKNOWN, Bodies, Eyes, Views, make_views, number_seen

TOLERANCE = 1e-4
"""The relative error of a score, at most."""


@compiled
def score_differences(survivors: Survivors, others: Bodies, optics: Optics, scores: Floats) -> None:
    """Write each move's score."""
    eyes, sequences = survivors.eyes, survivors.sequences
    views, span = (
        make_views(number_seen(others), float(TURN), optics.tangent, optics.origin),
        optics.span,
    )
    starts, ends, errors = views.starts.ravel(), views.ends.ravel(), views.errors
    poses, all_paths, sizes = survivors.poses, survivors.paths, eyes.sizes
    # Each view has two rows of changes, which its edges take in turn: its paths, and minus that.
    changes = np.empty((2 * poses.size, MOST_MOVES), np.int32)
    angles, firsts = np.empty(64 * poses.size, np.int32), np.empty(poses.size + 1, np.uint64)
    view = firsts[0] = 0
    count, ahead = 0, load_moves(sequences, 0) * 0
    variances = to_float32(ahead)
    for tile in range(len(sizes)):
        arcs = look(views, eyes, tile, others, 0, False)
        if span < 1:
            cut_off(views, arcs, int(span * TURN))
        if count + 2 * len(starts) > len(angles):
            angles = _grown(angles, 2 * len(starts))
        for k in range(sizes[tile]):
            if errors[k] != UNKNOWN:
                last, covers_ahead = _list_edges(starts, ends, k, arcs, angles, count)
            else:
                last, covers_ahead = count, False
                for angle in _exact_edges(views, eyes, tile, k, others, span):
                    angles[last] = int(angle * TURN)
                    last += 1
            paths, sign = load_moves(all_paths, poses[tile, k]), 1 - 2 * covers_ahead
            store(changes, 2 * view, paths * sign)
            store(changes, 2 * view + 1, paths * -sign)
            ahead += paths * int(covers_ahead)
            shifts = max(errors[k], 1) ** 2 * (last - count)
            variances += to_float32(paths) * to_float32(paths) * shifts
            view += 1
            count = firsts[view] = last

    totals = integrate_disagreement(angles[:count], firsts[: view + 1], changes, ahead, sequences)
    for move in range(len(scores)):
        scores[move] = 2 * lane(totals, move) / max(sequences[move], 1)
        # Moving an edge changes the score by at most twice its shift times its paths. Taking
        # each shift at its bound, and their signs as independent, covers their sum amply.
        error = 2 * math.sqrt(lane(variances, move)) / TURN
        if sequences[move] > 1 and error > scores[move] * TOLERANCE / 2:
            scores[move] = _exact_score(views, survivors, others, span, move)


@compiled
def _grown(array: Array, at_least: int) -> Array:
    grown = np.empty(len(array) + max(len(array), at_least), array.dtype)
    for k in range(len(array)):
        grown[k] = array[k]
    return grown


@borrowing
def _list_edges(
    starts: Integers, ends: Integers, k: int, arcs: int, angles: Integers, first: int
) -> tuple[int, bool]:
    """List the edges of lane k's view from `angles[first]` on, except those of the cut.

    Returns:
        The end of the list, and whether the view is covered straight ahead.
    """
    one, place, arc = np.uint64(1), np.uint64(first), 1
    while arc < arcs and ends[(arc - 1) * WIDTH + k] == 0 == starts[arc * WIDTH + k]:
        arc += 1
    covers_ahead = ends[(arc - 1) * WIDTH + k] > 0
    if arc == arcs and not covers_ahead:
        return first, False
    angles[place] = starts[arc * WIDTH + k]
    place, arc = place + np.uint64(not covers_ahead), arc + (not covers_ahead)
    for index in range(arc * WIDTH + k, arcs * WIDTH, WIDTH):
        end, start = ends[np.uint64(index - WIDTH)], starts[np.uint64(index)]
        angles[place], angles[place + one] = end, start
        place += np.uint64(2 * (start > end))
    angles[place] = ends[(arcs - 1) * WIDTH + k]
    return np.int64(place) + (angles[place] < TURN), covers_ahead


@compiled
def _exact_edges(
    views: Views, eyes: Eyes, tile: int, k: int, others: Bodies, span: float
) -> Floats:
    return within(exact_view(views, eyes, tile, k, others, 0.0, span), span, 1.0).ravel()


@compiled
def _exact_score(
    views: Views, survivors: Survivors, others: Bodies, span: float, move: int
) -> float:
    """One move's score in float64, for views that are nearly empty or nearly all alike."""
    edges, changes, count = np.empty(0), np.empty(0, np.int64), 0
    for tile in range(len(survivors.poses)):
        for k in range(survivors.eyes.sizes[tile]):
            paths = survivors.paths[survivors.poses[tile, k], move]
            if paths:
                angles = _exact_edges(views, survivors.eyes, tile, k, others, span)
                if count + len(angles) > len(edges):
                    edges, changes = _grown(edges, len(angles)), _grown(changes, len(angles))
                for angle in angles:
                    edges[count], changes[count] = angle, -paths if count % 2 else paths
                    count += 1
    return summed_difference(edges[:count], changes[:count], survivors.sequences[move])
