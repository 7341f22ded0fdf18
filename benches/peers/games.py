"""Games of examples/rules, as one would write them for Storm, numba and SciPy."""

import re
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from time import perf_counter

import numpy as np
from numba import njit
from peers import Timed, storm_on
from scipy import sparse
from scipy.sparse.linalg import splu

RULES = Path(__file__).resolve().parents[2] / "examples/rules"
JUMPS = dict(re.findall(r"(\d+): (\d+)", (RULES / "ladders-for-two.rules").read_text()))
# Where each roll leads from each square. A roll past 100 is lost.
BOARD = np.array(
    [
        [int(JUMPS.get(str(to), to)) if to <= 100 else at for to in range(at + 1, at + 7)]
        for at in range(100)
    ]
)


def storm_ladders(players: int) -> Timed:
    """The players move in turn, which is quicker for Storm than their joint moves."""
    text = f"dtmc module board mover : [0..{players - 1}];\n"
    text += "".join(f"at{player} : [0..100];\n" for player in range(players))
    for player in range(players):
        before, after = (player - 1) % players, (player + 1) % players
        for at, row in enumerate(BOARD):
            moves = " + ".join(f"1/6 : (at{player}'={to}) & (mover'={after})" for to in row)
            text += f"[] mover={player} & at{player}={at} & at{before}<100 -> {moves};\n"
    is_over = " | ".join(f"at{player}=100" for player in range(players))
    return storm_on(f'{text}[] {is_over} -> true; endmodule label "alice" = at0=100;\n', False)


def storm_herman(n: int) -> Timed:
    """A module for each bit, and all of them move together."""
    ring = [(f"x{place}", f"x{(place - 1) % n}") for place in range(n)]
    modules = "".join(
        f"module of_{bit} {bit} : [0..1];\n"
        f"[all] {bit}={left} -> 1/2 : ({bit}'=0) + 1/2 : ({bit}'=1);\n"
        f"[all] {bit}!={left} -> ({bit}'={left}); endmodule\n"
        for bit, left in ring
    )
    tokens = " + ".join(f"({bit}={left} ? 1 : 0)" for bit, left in ring)
    text = f'dtmc {modules} rewards true : 1; endrewards label "done" = {tokens} = 1;\n'
    return storm_on(text, False, 'R=? [F "done"]')


def scipy_square(k: int) -> Timed:
    """The mean length by SuperLU, in the quickest of its orderings. It gives no bounds."""
    start, width = perf_counter(), 2 * k - 1
    one_axis = sparse.diags([-0.25, 0.5, -0.25], [-1, 0, 1], shape=(width, width))
    factors = splu(sparse.kronsum(one_axis, one_axis, format="csc"), permc_spec="MMD_AT_PLUS_A")
    from_the_centre = factors.solve(np.ones(width**2))[width**2 // 2]
    return Timed(perf_counter() - start, Fraction(from_the_centre))


@njit(inline="always")
def word_number(index: int) -> np.uint64:
    """A word of SplitMix64."""
    word = np.uint64
    bits = word(index) * word(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> word(30)) * word(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> word(27)) * word(0x94D049BB133111EB)
    return bits ^ bits >> word(31)


@njit(inline="always")
def below(word: np.uint64, third: int, total: int) -> int:
    """A roll from 21 bits of a word. It is not quite exact."""
    return int(np.int64(word >> np.uint64(21 * third) & np.uint64(2**21 - 1)) * total >> 21)


@njit
def ladders(games: int, players: int) -> tuple[int, int]:
    wins = rounds = 0
    for _ in range(games):
        alice = bob = carol = 0
        while alice < 100 and bob < 100 and carol < 100:
            rounds += 1
            word = word_number(rounds)
            alice, bob = BOARD[alice, below(word, 0, 6)], BOARD[bob, below(word, 1, 6)]
            if players == 3:
                carol = BOARD[carol, below(word, 2, 6)]
        wins += alice == 100
    return wins, rounds


@njit
def nand(games: int, n: int) -> tuple[int, int]:
    reliable = rounds = 0
    for _ in range(games):
        out = 0
        for stage in range(9):
            left, right, out = out, out, 0
            for gate in range(n):
                rounds += 1
                word = word_number(rounds)
                if stage == 0:
                    x, y = int(below(word, 0, 10) > 0), int(below(word, 1, 10) > 0)
                else:
                    x, y = min(left, 1), int(below(word, 1, n - gate) < right)
                    left, right = left - x, right - y
                out += x * y ^ (below(word, 2, 50) > 0)
        reliable += 10 * out < n
    return reliable, rounds


def played(play: Callable[[int, int], tuple[int, int]], games: int, size: int) -> Timed:
    play(1, size)
    runs = []
    for _ in range(3):
        start = perf_counter()
        wins, rounds = play(games, size)
        runs.append(perf_counter() - start)
    return Timed(min(runs), Fraction(wins, games), rounds)
