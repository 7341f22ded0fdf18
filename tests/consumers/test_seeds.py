"""A second simulator, written from docs/simulation.md alone, gives the pinned counts."""

import csv
from bisect import bisect_right
from collections import Counter
from fractions import Fraction
from itertools import accumulate, count, islice
from math import gcd, lcm, prod
from pathlib import Path

import pytest

REFERENCE = Path(__file__).resolve().parents[2] / "data/reference"
WORD, STATE = 2**64, 2**128
MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
JUMP = 0x9E3779B97F4A7C15F39CC0605CEDC835
CHUNK, LANES = 2**17, 128


def pinned(name):
    return list(csv.DictReader((REFERENCE / name).read_text().splitlines()))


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


def play_coins(row):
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


def after(word):
    while True:
        word = mix(word)
        yield word


def xoshiro(a, b, c, d):
    def turned(word, by):
        return (word << by | word >> 64 - by) % WORD

    while True:
        yield (turned((a + d) % WORD, 23) + a) % WORD
        a, b, c, d = a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << 17) % WORD, turned(b ^ d, 45)


def rolls(weights, key, chunk, draw):
    """Lists of the outcome of each lane."""
    seeds = list(islice(after(mix(mix(key ^ chunk) ^ draw)), 129))
    generators = [xoshiro(*seeds[g:128:32]) for g in range(32)]
    n, total, cuts = len(weights), sum(weights), list(accumulate(weights))
    k = 1 if total > n or n > 8 else 6 if n <= 2 else 3 if n <= 4 else 2
    for u in count():
        numbers, size = [0] * LANES, 1
        for _ in range(2 if n > 32 else 1):
            bits = [word >> 16 * i & 0xFFFF for word in map(next, generators) for i in range(4)]
            numbers, size = [x << 16 | y for x, y in zip(numbers, bits, strict=True)], size << 16
        # One more word leaves a doubt once in 2^70 draws.
        numbers = [x * WORD + mix(seeds[128] ^ 128 * u + lane) for lane, x in enumerate(numbers)]
        for _ in range(k):
            wholes, numbers = zip(*(divmod(x * total, size * WORD) for x in numbers), strict=True)
            yield [bisect_right(cuts, whole) for whole in wholes]


def normal_form(outcomes):
    merged = Counter()
    for steps, weight in outcomes:
        merged[steps] += weight
    scale = lcm(*(Fraction(weight).denominator for weight in merged.values()))
    whole = {steps: int(weight * scale) for steps, weight in sorted(merged.items()) if weight}
    common = gcd(*whole.values())
    return {steps: weight // common for steps, weight in whole.items()}


def outcomes(text):
    """Reads a sum of dice such as 2d6, or outcomes such as `-1 2@1/3` or `1,2 2,1@3`."""
    if "d" in text:
        dice, sides = map(int, text.split("d"))
        sums = Counter([0])
        for _ in range(dice):
            sums = sum(
                (Counter({s + f: w for s, w in sums.items()}) for f in range(sides)), Counter()
            )
        return [((total + dice,), weight) for total, weight in sums.items()]
    parts = (part.partition("@") for part in text.split())
    return [(tuple(map(int, steps.split(","))), Fraction(w or 1)) for steps, _, w in parts]


def draws_of(row):
    draws = [normal_form(outcomes(text)) for text in row["draws"].split(";")]
    if len(draws) > 1:
        return draws
    moves = draws[0]
    players = range(len(next(iter(moves))))
    dice = [normal_form(((steps[i],), w) for steps, w in moves.items()) for i in players]
    products = ((steps, prod(dice[i][(steps[i],)] for i in players)) for steps in moves)
    is_complete = prod(map(len, dice)) == len(moves)
    return dice if is_complete and normal_form(products) == moves else draws


def play_dice(row):
    draws, race = draws_of(row), row["goal"] == "at-least"
    targets, start = ([int(x) for x in row[name].split()] for name in ("targets", "start"))
    floor = int(row["floor"]) if row["floor"] else None
    games, limit, key = int(row["games"]), int(row["max_rounds"]), mix(int(row["seed"]))
    rule = ["first", "last", "draw"].index(row["ties"])
    described = [len(targets), race, rule, floor is not None, floor or 0, *targets, *start]
    for draw in draws:
        described += [len(draw), *(x for steps, weight in draw.items() for x in (*steps, weight))]
    for word in described:
        key = mix(key ^ word % WORD)
    faces, wins, others = [list(draw) for draw in draws], [0] * len(targets), Counter()
    for chunk, first in enumerate(range(0, games, CHUNK)):
        sources = [rolls(list(draw.values()), key, chunk, d) for d, draw in enumerate(draws)]
        left = [len(range(lane, min(CHUNK, games - first), LANES)) for lane in range(LANES)]
        lanes = [(start, 0)] * LANES
        while any(left):
            drawn = [next(source) for source in sources]
            for lane in (lane for lane in range(LANES) if left[lane]):
                steps = [step for d, picks in enumerate(drawn) for step in faces[d][picks[lane]]]
                chips = [x + step for x, step in zip(lanes[lane][0], steps, strict=True)]
                chips = chips if floor is None else [max(x, floor) for x in chips]
                done = [
                    i
                    for i, t in enumerate(targets)
                    if (chips[i] >= t if race else chips[i] % t == 0)
                ]
                age = lanes[lane][1] + 1
                lanes[lane] = (chips, age)
                if done or age == limit:
                    left[lane], lanes[lane] = left[lane] - 1, (start, 0)
                    others.update(tie_games=len(done) > 1, unfinished=not done, total_rounds=age)
                    if len(done) == 1 or done and row["ties"] != "draw":
                        wins[done[-1 if row["ties"] == "last" else 0]] += 1
    return {"wins": " ".join(map(str, wins))} | {name: str(int(n)) for name, n in others.items()}


@pytest.mark.parametrize("row", pinned("seeded-counts.csv"))
def test_the_documented_steps_give_the_pinned_counts_of_coins(row):
    assert play_coins(row) == (int(row["alice_wins"]), int(row["total_rounds"]))


@pytest.mark.parametrize("row", pinned("seeded-dice.csv"))
def test_the_documented_steps_give_the_pinned_counts_of_dice(row):
    counts = ("wins", "tie_games", "unfinished", "total_rounds")
    assert play_dice(row) == {name: row[name] for name in counts}


class Roller:
    """The rolls of one game with rules of its own."""

    def __init__(self, key, game):
        first = mix(key ^ game)
        self.state = [first % 2**32, first >> 32, mix(first) % 2**32, mix(first) >> 32]

    def renew(self):
        def rotated(x, by):
            return (x % 2**32 << by | x % 2**32 >> 32 - by) % 2**32

        s = self.state
        word, shifted = (rotated(s[0] + s[3], 7) + s[0]) % 2**32, (s[1] << 9) % 2**32
        s[2] ^= s[0]
        s[3] ^= s[1]
        s[1] ^= s[2]
        s[0] ^= s[3]
        s[2] ^= shifted
        s[3] = rotated(s[3], 11)
        self.unused = [word >> 16, word]

    def roll(self, weights):
        if not self.unused:
            self.renew()
        w = self.unused.pop()
        rest = mix(mix(self.state[0] + (self.state[1] << 32)) ^ w)
        place = Fraction(w % 2**16 * WORD + rest, 2**80) * sum(weights.values())
        for face, weight in sorted(weights.items()):
            if place < weight:
                return face
            place -= weight


def lead(roll, lead):
    lead += 1 if roll({False: 2, True: 3}) else -1
    return {2: "alice", -2: "bob"}.get(lead, lead)


def craps(roll, point):
    total = roll(Counter(x + y for x in range(1, 7) for y in range(1, 7)))
    if point == 0:
        return "pass" if total in (7, 11) else "miss" if total in (2, 3, 12) else total
    return {point: "pass", 7: "miss"}.get(total, point)


def drift(roll, k):
    k = sum(roll({0: 12 - k, 1: k}) for _ in range(12))
    return {12: "fixed", 0: "lost"}.get(k, k)


OWN_RULES = {
    "lead": (lead, [2, 1, 3, 5], 0),
    "craps": (craps, [], 0),
    "drift": (drift, [12, 1, 3, 1], 3),
}


def own_counts(name, seed, games):
    play, parameters, start = OWN_RULES[name]
    key, counts = mix(seed), Counter()
    for word in [*parameters, start]:
        key = mix(key ^ word)
    for game in range(games):
        roller, state = Roller(key, game), start
        while not isinstance(state, str):
            roller.renew()
            state = play(roller.roll, state)
            counts["rounds"] += 1
        counts[state] += 1
    return counts


@pytest.mark.parametrize("row", pinned("seeded-rules.csv"), ids=lambda row: row["rules"])
def test_rules_give_the_pinned_counts(row):
    counts = own_counts(row["rules"], int(row["seed"]), int(row["games"]))
    assert (counts[row["outcome"]], counts["rounds"]) == (int(row["wins"]), int(row["rounds"]))
