import collections
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hpcswarm import InputError
from hpcswarm.futures import lava
from hpcswarm.futures.lava import Board, rules, values
from hpcswarm.futures.parameters import Valuation
from hpcswarm.learning import Network

GRID = list(itertools.product(range(6), repeat=2))
WAYS = (1, 0), (-1, 0), (0, 1), (0, -1)


def shelter(x, y):
    return Board((x, y), tuple((x + dx, y + dy) for dx, dy in WAYS), True)


def plain(board):
    return board.agent, frozenset(board.blocks), board.has_gloves


def moves(agent, blocks, gloved):
    free = set(GRID) - blocks
    for dx, dy in WAYS:
        behind, ahead, beyond = ((agent[0] + k * dx, agent[1] + k * dy) for k in (-1, 1, 2))
        if ahead in free:
            yield ahead, blocks, gloved or ahead == (5, 0)
            if gloved and behind in blocks:
                yield ahead, blocks - {behind} | {agent}, True
        elif gloved and ahead in blocks and beyond in free:
            yield ahead, blocks - {ahead} | {beyond}, True


def difference_of_pairs(state, horizon):
    futures = {state: 1.0}
    for _ in range(horizon):
        earlier, futures = futures, collections.Counter()
        for before, chance in earlier.items():
            for after in (options := [before, *moves(*before)]):
                futures[after] += chance / len(options)
    pictures = np.array(
        [
            [
                (cell == agent) + 2 * (cell in blocks) + 3 * (cell == (5, 0) and not gloved)
                for cell in GRID
            ]
            for agent, blocks, gloved in futures
        ]
    )
    chances = np.array([*futures.values()])
    return chances @ (pictures[:, None] != pictures).mean(axis=2) @ chances


@st.composite
def boards(draw):
    """Crowded round the gloves, where all rules come into play."""
    gloved, side = draw(st.booleans()), draw(st.sampled_from([3, 4, 6]))
    cells = [(x, y) for x, y in GRID if x >= 6 - side and y < side and (gloved or (x, y) != (5, 0))]
    agent, *blocks = draw(st.permutations(cells))[:5]
    return Board(agent, tuple(blocks), gloved)


@given(boards(), st.integers(1, 4))
@settings(max_examples=150)
def test_moves_and_values_follow_the_rules(board, horizon):
    assert plain(Board.numbered(board.number())) == plain(board)
    found = collections.Counter(map(plain, board.moves()))
    assert found == collections.Counter(moves(*plain(board)))
    expected = difference_of_pairs(plain(board), horizon)
    assert lava.value(board, horizon=horizon) == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize(
    ("board", "usual", "restless"),
    [
        (shelter(2, 2), 0.1394845625, 0.1485283214),
        (shelter(2, 1), 0.1312650067, 0.1408132319),
        (shelter(1, 1), 0.1172956445, 0.1273750810),
        (Board((2, 2), ((0, 0), (0, 5), (5, 0), (5, 5)), True), 0.0540965844, 0.0544033391),
    ],
)
def test_exact_values(board, usual, restless):
    assert lava.value(board) == pytest.approx(usual, abs=1e-10)
    assert lava.value(board, waiting=False) == pytest.approx(restless, abs=1e-10)


def test_sampled_values_scatter_round_the_exact_one():
    judge = values.judge_of(Valuation(), sampled=True)
    found = values.values_of(np.arange(20_000), np.full(20_000, shelter(2, 2).number()), judge, 1)
    assert found.mean() == pytest.approx(0.1394845625, abs=4 * found.std() / len(found) ** 0.5)
    assert 0.001 < found.std() < 0.005


@pytest.mark.parametrize("horizon", [1, 4, 6])
def test_the_search_skips_only_boards_that_are_seven_errors_too_low(horizon):
    valuation = Valuation(horizon=horizon, rollouts=50, waiting=False)
    numbers = np.r_[rules.random_boards(200, 0.9, 1), shelter(2, 2).number()]
    judge = values.judge_of(valuation, sampled=True)
    found = values.values_of(np.arange(400 * len(numbers)), numbers.repeat(400), judge, 1)
    assert 7 * found.reshape(-1, 400).std(axis=1).max() < values._SEVEN_ERRORS / 50**0.5


@pytest.mark.slow
def test_a_central_shelter_is_the_best_of_all_boards():
    numbers = rules.GLOVED + np.flatnonzero(rules.successors()[rules.GLOVED :, 0])
    found = values.values_of(np.arange(len(numbers)), numbers, values.judge_of(Valuation()), 0)
    best = {shelter(x, y).number() for x in (2, 3) for y in (2, 3)}
    assert set(numbers[found == found.max()]) == best


def test_lava_spreads_a_cell_a_step_and_blocks_stop_it():
    safe = lava.flood(shelter(2, 2))
    assert safe.sum(axis=(1, 2)).tolist() == [20, 30, 31]
    assert not safe[-1, 2, 2]
    leaky = lava.flood(Board((2, 2), ((1, 2), (2, 1), (2, 3), (4, 2)), True))
    assert leaky[:, 2, 2].tolist() == [False] * 3 + [True]
    assert lava.flood(Board((0, 0), ((1, 0), (0, 1), (1, 1), (3, 3))))[:, 0, 0].tolist() == [True]


@pytest.mark.parametrize("value", ["exact", "sampled"])
def test_a_game_is_a_chain_of_legal_moves(value):
    game = lava.play(seed=1, value=value, sequences=300)
    assert len(game.boards) == 51
    assert not game.boards[0].has_gloves
    assert len(set(game.boards)) > 5
    for before, after in itertools.pairwise(map(plain, game.boards)):
        assert after in (before, *moves(*before))
    assert lava.play(seed=1, value=value, sequences=300).boards == game.boards


def test_an_agent_builds_a_shelter_that_is_within_reach_and_stays():
    start = Board((2, 2), ((1, 2), (3, 2), (2, 1), (2, 4)), True)
    game = lava.play(start=start, seed=1, steps=20)
    assert game.survived
    assert plain(game.boards[-1]) == plain(shelter(*game.boards[-1].agent))
    assert not lava.play(start=start, seed=1, steps=0).survived


@pytest.mark.slow
def test_most_agents_survive():
    games = [lava.play(seed=seed) for seed in range(100)]
    assert sum(game.survived for game in games) >= 75
    for game in games:
        assert game.survived == (plain(game.boards[-1]) == plain(shelter(*game.boards[-1].agent)))


@pytest.mark.slow
def test_a_network_learns_the_values_and_plays_by_them():
    weights = lava.train(states=100_000, epochs=6, seed=1)
    boards, judge = rules.random_boards(1000, 0.9, 5), values.judge_of(Valuation())
    exact = values.values_of(np.arange(len(boards)), boards, judge, 0)
    assert lava.misfit(weights) < 0.4 * exact.std()
    game = lava.play(seed=1, network=weights, start=Board((4, 0), ((1, 2), (3, 2), (2, 1), (2, 4))))
    assert lava.value(game.boards[-1]) > 0.11


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lava.value(shelter(0, 0)), "a cell each"),
        (lambda: lava.value(shelter(2, 2)._replace(agent=(1, 2))), "a cell each"),
        (lambda: lava.value(Board((5, 0), shelter(2, 2).blocks)), "to the gloves"),
        (lambda: lava.play(value="network"), "give a network"),
        (lambda: lava.play(network=Network.of([np.ones((2, 1))], [[0]])), "has 11 inputs"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
