"""The games of benches/rules, each as a plain loop that numba compiles.

Each function plays one game and gives its rounds. A roll takes one word of SplitMix64, and is not
quite exact.
"""

from collections.abc import Callable
from fractions import Fraction
from time import perf_counter

import numpy as np
from numba import njit
from numpy.typing import NDArray
from peers import Timed

State = NDArray[np.uint64]
IS_PRIME = np.array([k > 1 and all(k % d for d in range(2, int(k**0.5) + 1)) for k in range(10020)])


@njit(inline="always")
def below(state: State, total: int) -> int:
    word = np.uint64
    state[0] += word(0x9E3779B97F4A7C15)
    bits = (state[0] ^ state[0] >> word(30)) * word(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> word(27)) * word(0x94D049BB133111EB)
    return int(np.int64((bits >> word(32)) * word(total) >> word(32)))


def deck(state: State) -> int:
    cards, aces, left = np.arange(52), 0, 52
    while aces < 4:
        place = below(state, left)
        left -= 1
        aces += cards[place] % 13 == 0
        cards[place] = cards[left]
    return 52 - left


def red_or_black(state: State) -> int:
    red = black = 26
    while abs(red - black) < 5 and red + black > 0:
        is_red = below(state, red + black) < red
        red, black = red - is_red, black - 1 + is_red
    return 52 - red - black


def board(state: State) -> int:
    square = rounds = 0
    while square < 10000:
        square += 2 + below(state, 6) + below(state, 6)
        square -= 3 * IS_PRIME[square]
        rounds += 1
    return rounds


def torus(state: State) -> int:
    x = y = rounds = 0
    while x != 20 or y != 20:
        x, y = (x + below(state, 3) - 1) % 40, (y + below(state, 3) - 1) % 40
        rounds += 1
    return rounds


def polya(state: State) -> int:
    red = green = blue = 1
    while max(red, green, blue) < 60:
        ball = below(state, red + green + blue)
        if ball < red:
            red += 1
        elif ball < red + green:
            green += 1
        else:
            blue += 1
    return red + green + blue - 3


def epidemic(state: State) -> int:
    healthy, ill, rounds = 197, 3, 0
    while ill > 0:
        spreads = below(state, healthy + 80) < healthy
        healthy, ill, rounds = healthy - spreads, ill + 2 * spreads - 1, rounds + 1
    return rounds


def growing(state: State) -> int:
    k = heads = 0
    while heads < 200:
        k += 1
        for _ in range(k):
            heads += below(state, 2)
    return k


def branching(state: State) -> int:
    size, rounds = 3, 0
    while 0 < size < 40:
        children = 0
        for _ in range(size):
            tenths = below(state, 10)
            children += (tenths >= 3) + (tenths >= 6)
        size, rounds = children, rounds + 1
    return rounds


def coupons(state: State) -> int:
    seen = rounds = 0
    while seen != (1 << 20) - 1:
        seen |= 1 << below(state, 20)
        rounds += 1
    return rounds


def countdown(state: State) -> int:
    most, rounds = 1000, 0
    while most > 1:
        most, rounds = 1 + below(state, most), rounds + 1
    return rounds


def risk(state: State) -> int:
    attack = defence = 20
    while attack > 1 and defence > 1:
        x, y, z = below(state, 6), below(state, 6), below(state, 6)
        u, v = below(state, 6), below(state, 6)
        won = (max(x, y, z) > max(u, v)) + (max(min(x, y), min(max(x, y), z)) > min(u, v))
        attack, defence = attack - 2 + won, defence - won
    return (40 - attack - defence) // 2


def martingale(state: State) -> int:
    purse, bet, rounds = 1_000_000, 1000, 0
    while bet <= purse < 2_000_000:
        purse, bet = (purse + bet, 1000) if below(state, 37) < 18 else (purse - bet, 2 * bet)
        rounds += 1
    return rounds


GAMES = [deck, red_or_black, board, torus, polya, epidemic]
GAMES += [growing, branching, coupons, countdown, risk, martingale]


def timed(game: Callable[[State], int], rounds: int) -> Timed:
    """Plays games until they have had so many rounds. The value is their mean length."""
    one = njit(inline="always")(game)

    @njit
    def play(enough: int) -> tuple[int, int]:
        state, games, played = np.ones(1, np.uint64), 0, 0
        while played < enough:
            games, played = games + 1, played + one(state)
        return games, played

    play(1)
    runs = []
    for _ in range(3):
        start = perf_counter()
        games, played = play(rounds)
        runs.append(perf_counter() - start)
    return Timed(min(runs), Fraction(played, games), played)
