"""The `count` and `entropy` scores: how varied the sensor patterns under each first move are."""

import math

import numpy as np

from hpcswarm.flock.futures import MOST_MOVES, load_moves
from hpcswarm.flock.survivors import Survivors
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import compiled
from hpcswarm.numerics.elementary import log
from hpcswarm.numerics.lanes import WIDTH, fill, lane, load, minimum, store


@compiled
def tally_patterns(patterns: Integers, survivors: Survivors) -> Integers:
    """For each distinct pattern, the sequences that see it: shape (distinct, MOST_MOVES)."""
    tiles, words, _ = patterns.shape
    bits = 6
    while 1 << bits < 8 * tiles * WIDTH:
        bits += 1
    # An open hash table of the places in `flat` where patterns were first seen, counted from 1.
    table, flat = np.zeros(1 << bits, np.uint32), patterns.ravel()
    rows, distinct = np.empty(len(flat), np.uint32), 0
    tallies = np.zeros((tiles * WIDTH, MOST_MOVES), np.int32)
    for tile in range(tiles):
        digests = fill(np.int32(0))
        for word in range(words):
            digests = ((digests ^ digests >> 15) + load(patterns[tile], word)) * 0x2C1B3C6D
        digests = (digests ^ digests >> 15) * 0x297A2D39 >> 32 - bits
        for k in range(survivors.eyes.sizes[tile]):
            own, slot = np.uint64(tile * words * WIDTH + k), lane(digests, k)
            rows[own] = distinct
            while True:
                slot &= len(table) - 1
                held = np.int64(table[np.uint64(slot)])
                first = np.uint64(held - 1 + ((held - 1 >> 63) & np.int64(own) + 1))
                difference, offset = 0, np.uint64(0)
                while offset < words * WIDTH and not difference:
                    difference = flat[first + offset] ^ flat[own + offset]
                    offset += np.uint64(WIDTH)
                if not difference:
                    break
                slot += 1
            table[np.uint64(slot)] = first + np.uint64(1)
            distinct += first == own
            paths = load_moves(survivors.paths, survivors.poses[tile, k])
            store(tallies, rows[first], load_moves(tallies, rows[first]) + paths)
    return tallies[:distinct]


@compiled
def count_patterns(tallies: Integers, scores: Floats) -> None:
    """Write the number of distinct patterns under each move."""
    counts = load_moves(np.zeros(MOST_MOVES, np.int32), 0)
    for row in range(len(tallies)):
        counts += minimum(load_moves(tallies, row), 1)
    for move in range(len(scores)):
        scores[move] = lane(counts, move)


@compiled
def pattern_entropy(tallies: Integers, sequences: Integers, scores: Floats) -> None:
    """Write the Shannon entropy in bits of the patterns over each move's sequences."""
    for move in range(len(scores)):
        # Most patterns are seen by few sequences, and these share their logarithms.
        rare = np.zeros(64, np.int64)
        total = 0.0
        for row in range(len(tallies)):
            tally = tallies[row, move]
            if tally < len(rare):
                rare[tally] += 1
            else:
                total += tally * log(sequences[move] / tally)
        for tally in range(1, len(rare)):
            if rare[tally]:
                total += rare[tally] * tally * log(sequences[move] / tally)
        scores[move] = total / max(sequences[move], 1) / math.log(2)
