"""A second simulator, written from docs/simulation.md alone, gives the pinned counts."""

import csv
from fractions import Fraction
from itertools import islice
from pathlib import Path

import pytest

PINNED = Path(__file__).resolve().parents[2] / "data/reference/seeded-counts.csv"
WORD, STATE = 2**64, 2**128
MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
JUMP = 0x9E3779B97F4A7C15F39CC0605CEDC835
CHUNK, LANES = 2**17, 128


def mix(z):
    z = (z + 0x9E3779B97F4A7C15) % WORD
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31


def words(key, stream):
    state = (key * WORD + mix(key) | 1) * pow(MULTIPLIER, stream * JUMP % STATE, STATE) % STATE
    while True:
        state = state * MULTIPLIER % STATE
        folded, turn = (state >> 64 ^ state) % WORD, state >> 122
        yield (folded >> turn | folded << 64 - turn) % WORD


def binary_digits(p):
    while p:
        digit = int(2 * p >= 1)
        p = 2 * p - digit
        yield digit


def tosses(p, words):
    """Lists of 64 tosses, where 1 is heads."""

    def read(lanes, digit):
        word = next(words)
        return [digit if x is None and word >> k & 1 else x for k, x in enumerate(lanes)]

    first, reserve = list(islice(binary_digits(p), 4)), []
    while True:
        lanes = [None] * 64
        for digit in first:
            lanes = read(lanes, digit)
        if lanes.count(None) > len(reserve):
            reserve = [None] * 64
            for digit in islice(binary_digits(p), 4, None):
                if None not in reserve:
                    break
                reserve = read(reserve, digit)
        yield [(reserve.pop(0) or 0) if x is None else x for x in lanes]


def play(row):
    a, b, m, n, seed, games = (int(row[name]) for name in ("a", "b", "m", "n", "seed", "games"))
    p, each, race = Fraction(row["p"]), row["coins"] == "independent", row["goal"] == "at-least"
    key = mix(seed)
    halves = [half for part in p.as_integer_ratio() for half in (part % WORD, part // WORD)]
    for word in [a, b, m, n, *halves, each, race]:
        key = mix(key ^ word)
    alice_wins = rounds = 0
    for chunk, start in enumerate(range(0, games, CHUNK)):
        low, high = (tosses(p, words(key, 2 * chunk + half)) for half in (0, 1))
        left = [len(range(lane, min(CHUNK, games - start), LANES)) for lane in range(LANES)]
        chips = [(0, 0)] * LANES
        while any(left):
            hers = next(low) + next(high)
            his = next(low) + next(high) if each else [1 - toss for toss in hers]
            for lane in (lane for lane in range(LANES) if left[lane]):
                x, y = chips[lane][0] + (b, a)[hers[lane]], chips[lane][1] + (b, a)[his[lane]]
                alice, bob = (x >= m, y >= n) if race else (x % m == 0, y % n == 0)
                rounds, alice_wins = rounds + 1, alice_wins + alice
                left[lane] -= alice or bob
                chips[lane] = (0, 0) if alice or bob else (x, y)
    return alice_wins, rounds


@pytest.mark.parametrize("row", list(csv.DictReader(PINNED.read_text().splitlines())))
def test_the_documented_steps_give_the_pinned_counts(row):
    assert play(row) == (int(row["alice_wins"]), int(row["total_rounds"]))
