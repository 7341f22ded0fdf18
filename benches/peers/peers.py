"""What a researcher would use without chipgame: Storm, or a tuned loop in numba.

Each peer solves a game of multiples with m = n and times itself, leaving out imports and
compilation.
"""

import math
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from time import perf_counter

import numpy as np
import stormpy
from numba import njit
from numpy.typing import NDArray

TOLERANCE = 1e-12


@dataclass(frozen=True)
class Timed:
    seconds: float
    # Alice's probability of winning, unless the peer says otherwise.
    value: Fraction
    tosses: int = 0


def storm(steps: list[tuple[int, int]], n: int, exact: bool) -> Timed:
    moves = " + ".join(
        f"1/{len(steps)} : (x'=mod(x+{hers},{n})) & (y'=mod(y+{his},{n})) & (begun'=true)"
        for hers, his in steps
    )
    return storm_on(
        f"dtmc module game x : [0..{n - 1}]; y : [0..{n - 1}]; begun : bool;\n"
        f"[] !begun | x>0 & y>0 -> {moves};\n[] begun & (x=0 | y=0) -> true;\n"
        'endmodule label "alice" = begun & x=0;\n',
        exact,
    )


def storm_on(text: str, exact: bool, question: str = 'P=? [F "alice"]') -> Timed:
    """Storm's exact solver, or interval iteration, which is the fastest of its sound ones here."""
    settings = stormpy.environments
    environment = settings.exact() if exact else settings.sound()
    if not exact:
        solver = environment.solver()
        solver.set_linear_equation_solver_type(settings.EquationSolverType.NATIVE)
        solver.native().method = settings.NativeLinearEquationSolverMethod.INTERVAL_ITERATION
        solver.native().precision = stormpy.Rational(f"1/{round(1 / TOLERANCE)}")
    start = perf_counter()
    with tempfile.NamedTemporaryFile("w", suffix=".pm") as file:
        file.write(text)
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    queries = stormpy.parse_properties(question, program)
    model = stormpy.build_model[stormpy.Rational if exact else float](program, queries)
    result = stormpy.model_checking(
        model, queries[0], only_initial_states=True, environment=environment
    )
    value = result.get_value(model.initial_states[0])
    return Timed(perf_counter() - start, Fraction(str(value)))


@njit(fastmath=True)
def toss_once(now: NDArray[np.float64], then: NDArray[np.float64]) -> None:
    """Apart from the caller's loop, and on slices, this is vectorised and four times as fast."""
    then[0] = 0.5 * (now[0] + now[-1])
    after, by_heads, by_tails = then[1:], now[1:], now[:-1]
    for tails in range(after.size):
        after[tails] = 0.5 * (by_heads[tails] + by_tails[tails])


@njit(fastmath=True)
def push_front(a: int, b: int, n: int) -> float:
    """The distribution over the tails modulo n, a round at a time, for a fair coin."""
    tails_for = np.zeros(n, np.int64)
    for tails in range(n):
        tails_for[tails * (b - a) % n] = tails
    now, then = np.zeros(n), np.zeros(n)
    now[0], in_play, alice, rounds = 1.0, 1.0, 0.0, 0
    while in_play > TOLERANCE:
        toss_once(now, then)
        rounds += 1
        hers, his = tails_for[-rounds * a % n], tails_for[rounds * b % n]
        alice += then[hers]
        then[hers] = then[his] = 0.0
        now, then = then, now
        if rounds % 256 == 0:
            in_play = now.sum()
    return alice


def numba_front(a: int, b: int, n: int) -> Timed:
    assert math.gcd(b - a, n) == 1
    push_front(1, 2, 3)
    start = perf_counter()
    alice = push_front(a, b, n)
    return Timed(perf_counter() - start, Fraction(alice))


@njit
def play(a: int, b: int, n: int, p: float, games: int) -> tuple[int, int]:
    """A branch-free step on SplitMix64. A fair coin takes 64 tosses from each word."""
    word, state = np.uint64, np.uint64(1)
    x = y = wins = tosses = 0
    while True:
        state += word(0x9E3779B97F4A7C15)
        bits = (state ^ state >> word(30)) * word(0xBF58476D1CE4E5B9)
        bits = (bits ^ bits >> word(27)) * word(0x94D049BB133111EB)
        bits ^= bits >> word(31)
        if p != 0.5:
            bits = word((bits >> word(11)) * 2.0**-53 < p)
        for _ in range(64 if p == 0.5 else 1):
            difference = int(-np.int64(bits & word(1)) & (b - a))
            bits >>= word(1)
            x, y, tosses = x + b - difference, y + a + difference, tosses + 1
            x, y = x - n if x >= n else x, y - n if y >= n else y
            if x == 0 or y == 0:
                wins, games, x, y = wins + (x == 0), games - 1, 0, 0
                if games == 0:
                    return wins, tosses


def numba_sim(a: int, b: int, n: int, p: Fraction, games: int) -> Timed:
    play(1, 2, 3, 0.5, 1)
    start = perf_counter()
    wins, tosses = play(a, b, n, float(p), games)
    return Timed(perf_counter() - start, Fraction(wins, games), tosses)
