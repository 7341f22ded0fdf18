"""Chutes and Ladders for two, as one would write it for Storm and for numba."""

import re
from fractions import Fraction
from pathlib import Path
from time import perf_counter

import numpy as np
from numba import njit
from numpy.typing import NDArray
from peers import Timed, storm_on

RULES = Path(__file__).resolve().parents[2] / "examples/rules"
JUMPS = dict(re.findall(r"(\d+): (\d+)", (RULES / "ladders-for-two.rules").read_text()))
# Where each roll leads from each square. A roll past 100 is lost.
BOARD = [
    [int(JUMPS.get(str(to), to)) if to <= 100 else square for to in range(square + 1, square + 7)]
    for square in range(100)
]


def storm() -> Timed:
    """The players move in turn, which is quicker for Storm than 36 joint moves."""

    def turn(mover: str, other: str, is_hers: str) -> str:
        def moves(row: list[int]) -> str:
            return " + ".join(f"1/6 : ({mover}'={to}) & (hers'=!hers)" for to in row)

        guard = f"{is_hers} & {other}<100 & {mover}"
        return "".join(f"[] {guard}={k} -> {moves(row)};\n" for k, row in enumerate(BOARD))

    return storm_on(
        "dtmc module board x : [0..100]; y : [0..100]; hers : bool init true;\n"
        f"{turn('x', 'y', 'hers')}{turn('y', 'x', '!hers')}"
        '[] x=100 | y=100 -> true; endmodule label "alice" = x=100;\n',
        exact=False,
    )


@njit
def play(board: NDArray[np.int64], games: int) -> tuple[int, int]:
    """Each half of a SplitMix64 word is scaled to one roll."""
    word, state = np.uint64, np.uint64(1)
    wins = rounds = 0
    for _ in range(games):
        alice = bob = 0
        while max(alice, bob) < 100:
            state += word(0x9E3779B97F4A7C15)
            bits = (state ^ state >> word(30)) * word(0xBF58476D1CE4E5B9)
            bits = (bits ^ bits >> word(27)) * word(0x94D049BB133111EB)
            bits ^= bits >> word(31)
            alice = board[alice, (bits >> word(32)) * word(6) >> word(32)]
            bob = board[bob, (bits & word(0xFFFFFFFF)) * word(6) >> word(32)]
            rounds += 1
        wins += alice == 100
    return wins, rounds


def numba(games: int) -> Timed:
    board = np.array(BOARD)
    play(board, 1)
    start = perf_counter()
    wins, rounds = play(board, games)
    return Timed(perf_counter() - start, Fraction(wins, games), rounds)
