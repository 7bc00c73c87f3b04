"""What a user might write."""

import numpy as np


def eleven_moves(rules):
    fan = [(turn * rules.turn / 4, rules.speed) for turn in range(-4, 5)]
    return [*fan, (0, 0), (rules.turn, 0)]


def usual_moves(rules):
    return [(-15, 10), (15, 10), (0, 8), (0, 10), (0, 12)]


def ballistic(positions, headings, rules, rng):
    velocities = rules.speed * np.stack([np.cos(headings), np.sin(headings)], axis=1)
    return [positions + (k + 1) * velocities for k in range(rules.horizon)]


def jittery(positions, headings, rules, rng):
    return ballistic(positions, headings, rules, rng) + rng.normal(0, 1, positions.shape)


def standing(positions, headings, rules, rng):
    return [positions] * rules.horizon


def entropy(futures):
    _, which = np.unique(futures.sensors, axis=0, return_inverse=True)
    shares = np.bincount(which.ravel(), futures.paths) / futures.paths.sum()
    return (shares * np.log2(1 / shares)).sum()
