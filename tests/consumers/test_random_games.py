"""Seeded random games of every kind, against a plain reference in fractions.

Set RANDOM_GAMES to try more of them, such as 2000.
"""

import csv
import itertools
import json
import math
import os
import random
import re
from fractions import Fraction

import pytest
import scipy.stats

PLAYERS = ["alice", "bob", "carol", "dave", "erin", "frank"]
MOST_STATES = 40
# Each is above 1, so that they are relative and need not add up to 1.
WEIGHTS = [1001 * w for w in (1, 1, 1, 2, 3, Fraction(1, 7), Fraction(1, 1000))]
BIASES = ["1/2", "1/3", "0.9", "2/7", "1e-3", "1e-12", "0", "1"]
# With this probability for each count, thousands of right games still pass.
FALSE_ALARM = 1e-9


def listed(numbers):
    return ",".join(map(str, numbers))


def together(dice):
    return [
        (tuple(face for face, _ in faces), math.prod(weight for _, weight in faces))
        for faces in itertools.product(*dice)
    ]


def coin_game(rng, goal):
    a = rng.randint(goal == "multiple", 3)
    b, p = a + rng.randint(1, 3), rng.choice(BIASES)
    targets = [b + rng.randint(1, 5) for _ in range(2)]
    coin = [(a, Fraction(p)), (b, 1 - Fraction(p))]
    coins = rng.choice(["shared", "independent"])
    moves = (
        together([coin] * 2) if coins == "independent" else [((x, a + b - x), w) for x, w in coin]
    )
    return f"-a {a} -b {b} -m {targets[0]} -n {targets[1]} -p {p} --coins {coins}", moves, targets


def dice_game(rng, least):
    players = rng.choice([1, 2, 2, 2, 3, 3, 4, 6])
    most = 9 if players < 3 else 3
    targets = [rng.randint(1, most) for _ in range(players)]
    if rng.random() < 0.5:
        faces = range(rng.randint(1, 4 if players < 4 else 2))
        dice = [[(rng.randint(least, 5), rng.choice(WEIGHTS)) for _ in faces] for _ in targets]
        dice = dice if rng.random() < 0.5 else dice[:1] * players
        options = " ".join("--steps " + listed(f"{x}@{w}" for x, w in die) for die in dice)
        options, moves = f"{options} --players {players}", together(dice)
    else:
        steps = [tuple(rng.randint(least, 4) for _ in targets) for _ in range(rng.randint(1, 4))]
        moves = [(move, rng.choice(WEIGHTS)) for move in steps]
        options = "--moves '" + " ".join(f"({listed(x)})@{w}" for x, w in moves) + "'"
    return f"{options} --targets {listed(targets)}", moves, targets


def random_game(rng):
    """Its options, its start, and the probability of each next position or set of finishers."""
    goal = rng.choice(["multiple", "at-least"])
    floor = rng.choice([None, None, 0, -2]) if goal == "at-least" else None
    least = 0 if goal == "at-least" and floor is None else -2
    options, moves, targets = coin_game(rng, goal) if rng.random() < 0.3 else dice_game(rng, least)
    options += f" --goal {goal}" + ("" if floor is None else f" --floor {floor}")
    start = tuple(0 for _ in targets)
    if rng.random() < 0.3:
        start = tuple(rng.randrange(target) for target in targets)
        options += f" --start {listed(start)}"
    total = sum(weight for _, weight in moves)

    def after(position):
        for steps, weight in moves:
            chips = [x + step for x, step in zip(position, steps, strict=True)]
            if goal == "multiple":
                chips = [x % target for x, target in zip(chips, targets, strict=True)]
                finishers = [k for k, x in enumerate(chips) if x == 0]
            else:
                chips = [x if floor is None else max(x, floor) for x in chips]
                finishers = [k for k, x in enumerate(chips) if x >= targets[k]]
            if weight:
                yield Fraction(weight) / total, tuple(chips), finishers

    return options, start, after


def positions_of(start, after):
    positions = [start]
    for position in positions:
        for _, chips, finishers in after(position):
            if not finishers and chips not in positions:
                positions.append(chips)
        if len(positions) > MOST_STATES:
            return None
    return positions


def solved(matrix, columns):
    rows = [left + right for left, right in zip(matrix, columns, strict=True)]
    for k in range(len(rows)):
        rows[k] = [entry / rows[k][k] for entry in rows[k]]
        for other, row in enumerate(rows):
            if other != k and row[k]:
                rows[other] = [x - row[k] * y for x, y in zip(row, rows[k], strict=True)]
    return [row[len(rows) :] for row in rows]


def reference(positions, after, ties):
    """The odds by their fields' names, or None if the game never ends."""
    names = [*PLAYERS[: len(positions[0])], "tie", "rounds"]
    matrix = [[Fraction(x == y) for y in positions] for x in positions]
    ends = [dict.fromkeys(names, Fraction(0)) | {"rounds": Fraction(1)} for _ in positions]
    for position, row, end in zip(positions, matrix, ends, strict=True):
        for probability, chips, finishers in after(position):
            if not finishers:
                row[positions.index(chips)] -= probability
                continue
            end["tie"] += probability * (len(finishers) > 1)
            if len(finishers) == 1 or ties != "draw":
                end[PLAYERS[finishers[-1 if ties == "last" else 0]]] += probability
    if not any(map(sum, matrix)):
        return None
    answers = solved(matrix, [list(end.values()) for end in ends])
    square = solved(matrix, [[2 * answer[-1] - 1] for answer in answers])[0][0]
    odds = dict(zip(names, answers[0], strict=True))
    return odds | {"rounds_variance": square - odds["rounds"] ** 2}


def assert_rightly_printed(text, truth, places):
    digits, _, exponent = text.partition("e")
    shown = len(digits.partition(".")[2])
    unit = Fraction(10) ** (int(exponent or 0) - shown)
    assert Fraction(text) == round(truth / unit) * unit
    assert exponent or places is None or shown == places


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_GAMES", "60"))))
def test_a_random_game(run, record, seed):
    rng, positions = random.Random(seed), None
    while positions is None:
        game, start, after = random_game(rng)
        positions = positions_of(start, after)
    ties = rng.choice(["first", "first", "last", "draw"])
    game += f" --ties {ties}"
    print(game)
    truth = reference(positions, after, ties)
    if truth is None:
        assert re.search("never|nobody", run(f"chipgame solve {game}", statuses=(2,)))
        return
    probabilities = [name for name in truth if not name.startswith("rounds")]

    exact = record(f"solve {game} --exact --columns {listed(f'{name}_exact' for name in truth)}")
    assert {name: Fraction(exact[f"{name}_exact"]) for name in truth} == truth

    columns = listed(f"{name}_{end}" for name in probabilities for end in ("lower", "upper"))
    text = run(f"chipgame solve {game} --float --columns {columns} --format json")
    bounds = json.loads(text, parse_float=Fraction)
    for name in probabilities:
        lower, upper = bounds[f"{name}_lower"], bounds[f"{name}_upper"]
        assert lower <= truth[name] <= upper
        assert upper - lower <= max(1e-12, 2e-15 * truth["rounds"])

    for places in (None, rng.choice([0, 1, 2, 3, 5, 8, 11, 14, 30])):
        digits = "" if places is None else f"--digits {places}"
        text = run(f"chipgame table {game} --columns {listed(truth)} {digits} --format csv")
        (row,) = csv.DictReader(text.splitlines())
        for name, value in truth.items():
            assert_rightly_printed(row[name], value, places if name in probabilities else None)

    if truth["rounds"] + math.sqrt(truth["rounds_variance"]) < 500:
        counts = {name: "tie_games" if name == "tie" else f"{name}_wins" for name in probabilities}
        options = f"--games 4000 --seed {seed} --max-rounds 1e9 --columns {listed(counts.values())}"
        played = record(f"simulate {game} {options}")
        for name, count in counts.items():
            assert (
                scipy.stats.binomtest(played[count], 4000, float(truth[name])).pvalue > FALSE_ALARM
            )
