"""Time chipgame, as a whole process on one thread, beside its peers, and print the ratios.

Usage: ratios.py CHIPGAME [simulation|bounds|fractions|dice|rules|loops|long|itself]...
"""

import json
import math
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from time import perf_counter
from typing import Any

import dice
import games
import loops
import peers

BINARY = sys.argv[1]
OTHER_RULES = Path(__file__).resolve().parents[1] / "rules"
# Each side gets its best of this many runs, unless a run is long.
RUNS, LONG_SECONDS = 5, 5.0
# The usual amounts, and for each n some far from them.
OTHER_AMOUNTS = {53: (13, 31), 503: (123, 311), 2003: (314, 777), 100_003: (31415, 77777)}

# The vector levels that this CPU has, by the flag that shows each.
FLAGS = {"avx512": "avx512_vbmi2", "avx2": "avx2", "neon": "asimd"}
LEVELS = [
    level for level, flag in FLAGS.items() if flag in Path("/proc/cpuinfo").read_text().split()
]
LONG_GAMES = [
    "--steps -1,1 --steps -2,1,1 --floor 0 --goal at-least -n 10000",
    "--steps -1,1 --goal multiple -n 10000",
    "--steps -1@2,1 --floor 0 --goal at-least -n 20 --players 4",
    "--steps d6-4 --floor 0 --goal at-least -n 50 --players 3",
    "--steps -1@36,35 --goal at-least -n 100 --players 1",
    "--steps -1,1 --goal at-least -n 10000 --players 3",
    "--steps d6 --goal multiple -n 10000",
]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    record: Any

    def tosses_a_second(self) -> float:
        return float(self.record["sim_rounds"] * self.record["games"] / self.seconds)


def ours(arguments: str, threads: int = 1, simd: str = "") -> Run:
    command = [BINARY, *shlex.split(arguments), "--threads", str(threads), "--format", "json"]
    environment = os.environ | {"CHIPGAME_SIMD": simd}
    # The peak memory comes from a run of its own: a child of this process would inherit its peak.
    start = perf_counter()
    measured = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command], env=environment, capture_output=True, check=True
    )
    times = [perf_counter() - start]
    while len(times) <= RUNS and times[0] < LONG_SECONDS:
        start = perf_counter()
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        times.append(perf_counter() - start)
    return Run(min(times), int(measured.stderr.split()[-1]) / 1024, json.loads(measured.stdout))


def row(work: str, other: str, mine: str, ratio: float, target: str) -> None:
    print(f"| {work} | {other} | {mine} | {ratio:,.{0 if ratio > 20 else 2}f} | {target} |")


def timed_row(work: str, other: str, seconds: float, run: Run, target: str) -> None:
    mine = f"{run.seconds:.3g} s, {run.megabytes:.0f} MB"
    row(work, f"{other}, {seconds:.3g} s", mine, seconds / run.seconds, target)


def simulation() -> None:
    for n, p in [(11, "1/2"), (101, "1/2"), (1009, "1/2"), (101, "2/7")]:
        runs = [peers.numba_sim(2, 5, n, Fraction(p), 200_000_000 // n) for _ in range(RUNS)]
        theirs = max(run.tosses / run.seconds for run in runs)
        for level in LEVELS:
            run = ours(f"simulate -a 2 -b 5 -n {n} -p {p} --games {4 * 10**9 // n}", simd=level)
            assert abs(run.record["sim_alice"] - runs[0].value) < 0.01
            rate, work = run.tosses_a_second(), f"simulate, n = {n:,}, p = {p}, {level}"
            row(
                work,
                f"numba, {theirs:.2g}/s",
                f"{rate:.2g}/s",
                rate / theirs,
                "10" if level == "avx2" else "20",
            )
    one, two = (ours("simulate -a 2 -b 5 -n 101 --games 2e8", threads) for threads in (1, 2))
    timed_row("simulate, two threads", "one thread", one.seconds, two, "1.8")


def bounds(usual: bool) -> None:
    for n, name, target in [(2003, "Storm, sound", "500"), (100_003, "numba front", "100")]:
        a, b = (2, 5) if usual else OTHER_AMOUNTS[n]
        theirs = (
            peers.storm([(a, b), (b, a)], n, False) if n == 2003 else peers.numba_front(a, b, n)
        )
        run = ours(f"solve -a {a} -b {b} -n {n}")
        assert abs(run.record["alice"] - theirs.value) < 1e-9
        timed_row(f"bounds, ({a},{b}), n = {n:,}", name, theirs.seconds, run, target)
    larger = [(2, 5, 1_000_003, "1/15"), (1, 100_002, 100_003, "1"), (2, 49_999, 100_002, "1")]
    for a, b, n, target in larger if usual else [(314_159, 777_777, 1_000_003, "1/15")]:
        other = ours(f"solve -a {a} -b {b} -n {n}")
        timed_row(f"bounds, ({a},{b}), n = {n:,}", "ours at 100,003", run.seconds, other, target)


def fractions(usual: bool) -> None:
    a, b = (2, 5) if usual else OTHER_AMOUNTS[53]
    theirs = peers.storm([(a, b), (b, a)], 53, exact=True)
    sizes = [(53, 53, "500"), (503, 503, "2"), (1009, 1009, "1/10"), (503, 509, "1/10")]
    for m, n, target in sizes:
        a, b = (2, 5) if usual else OTHER_AMOUNTS[min(m, 503)]
        run = ours(f"solve -a {a} -b {b} -m {m} -n {n} --exact")
        assert n != 53 or Fraction(run.record["alice_exact"]) == theirs.value
        work = f"exact, ({a},{b}), {m:,} x {n:,}"
        timed_row(work, "Storm, exact, at 53", theirs.seconds, run, target)


def with_dice() -> None:
    multiples = dice.icepool_chain([1, 2, 3, 4, 5, 6], lambda x: x % 11, 0)
    floor = dice.icepool_chain([-1, 2], lambda x: min(max(x, 0), 16), 16)
    for game, theirs, target in [
        ("--steps d6 --goal at-least -n 1000", dice.icepool_race(1000), "100"),
        ("--steps -1,2 --floor 0 --goal at-least -n 16", floor, "1,000"),
        ("--steps d6 --goal multiple -n 11", multiples, ""),
    ]:
        for level in LEVELS:
            run = ours(f"solve {game} --exact", simd=level)
            assert Fraction(run.record["alice_exact"]) == theirs.value
            timed_row(f"exact, `{game}`, {level}", "icepool", theirs.seconds, run, target)
    run = ours("solve --steps d6 --goal multiple -n 100 --exact")
    timed_row("exact, the same with `-n 100`", "icepool at 11", multiples.seconds, run, "4")

    theirs = peers.storm([(2, 5), (5, 2), (1, 1)], 1009, exact=False)
    for level in LEVELS:
        run = ours("solve --moves '(2,5) (5,2) (1,1)' --goal multiple -n 1009", simd=level)
        assert abs(run.record["alice"] - theirs.value) < 1e-9
        work = f"bounds, three joint moves, n = 1,009, {level}"
        timed_row(work, "Storm, sound", theirs.seconds, run, "20")

    runs = [dice.numba_race(100, 2_000_000) for _ in range(RUNS)]
    rate = max(run.tosses / run.seconds for run in runs)
    for level in LEVELS:
        run = ours("simulate --steps d6 --goal at-least -n 100 --games 4e7", simd=level)
        assert abs(run.record["sim_alice"] - runs[0].value) < 0.01
        mine, work = run.tosses_a_second(), f"simulate, a d6 each to 100, {level}"
        row(work, f"numba, {rate:.2g}/s", f"{mine:.2g}/s", mine / rate, "10")

    short, long = (ours(f"solve --steps d6 --goal at-least -n {n}") for n in ("1e5", "1e6"))
    timed_row("bounds, a d6 each to 10^6", "ours to 10^5", short.seconds, long, "1/10")


def with_rules(command: str, name: str, more: str = "", threads: int = 1, simd: str = "") -> Run:
    folder = games.RULES if (games.RULES / f"{name}.rules").exists() else OTHER_RULES
    path = shlex.quote(str(folder / f"{name}.rules"))
    return ours(f"{command} --rules {path} {more}", threads, simd)


def solved_rules() -> None:
    three_moves, coin = [(2, 5), (5, 2), (1, 1)], [(2, 5), (5, 2)]
    sound, exact, lu = "Storm, sound", "Storm, exact", "SciPy"
    for name, more, field, other, theirs, target in [
        ("three-moves", "-n 1009", "alice", sound, peers.storm(three_moves, 1009, False), "10"),
        ("ladders-for-two", "--float", "alice", sound, games.storm_ladders(2), "10"),
        ("ladders-for-three", "--float", "alice", sound, games.storm_ladders(3), "5"),
        ("herman", "-n 13 --float", "rounds", sound, games.storm_herman(13), "5"),
        ("square", "--let k=100", "rounds", lu, games.scipy_square(100), "1"),
        ("square", "--let k=300", "rounds", lu, games.scipy_square(300), "1"),
        ("paper", "-n 53 --exact", "alice", exact, peers.storm(coin, 53, True), "300"),
    ]:
        run = with_rules("solve", name, more)
        assert math.isclose(run.record[field], theirs.value, rel_tol=1e-9)
        timed_row(f"`{name}.rules {more}`", other, theirs.seconds, run, target)

    for name, size, small, large in [
        ("three-moves", "-n ", 1009, 3163),
        ("square", "--let k=", 100, 316),
    ]:
        few, many = (with_rules("solve", name, f"{size}{value}") for value in (small, large))
        timed_row(f"`{name}.rules {size}{large}`", f"ours at {small:,}", few.seconds, many, "1/20")


def simulated_rules() -> None:
    def compare(name: str, more: str, field: str, theirs: peers.Timed, target: str) -> None:
        for level in LEVELS:
            run = with_rules("simulate", name, more, simd=level)
            assert math.isclose(run.record[field], theirs.value, rel_tol=0.03)
            rate, mine = theirs.tosses / theirs.seconds, run.tosses_a_second()
            work = f"`{name}.rules`, simulated, {level}"
            row(work, f"numba, {rate:.2g}/s", f"{mine:.2g}/s", mine / rate, target)

    for name, players, target in [("ladders-for-two", 2, "2"), ("ladders-for-three", 3, "1")]:
        theirs = games.played(games.ladders, 2_000_000, players)
        compare(name, "--games 2e7", "sim_alice", theirs, target)
    compare("nand", "-n 60 --games 5e5", "sim_reliable", games.played(games.nand, 200_000, 60), "1")
    for game in loops.GAMES:
        theirs = loops.timed(game, 30_000_000)
        count = f"--games {int(10**8 / theirs.value)}"
        compare(game.__name__.replace("_", "-"), count, "sim_rounds", theirs, "1/2")

    one, two = (with_rules("simulate", "ladders-for-three", "--games 2e7", k) for k in (1, 2))
    timed_row("`ladders-for-three.rules`, two threads", "one thread", one.seconds, two, "1.8")


def long_games() -> None:
    usual = ours("solve -a 2 -b 5 -n 100003").seconds
    for game in LONG_GAMES:
        timed_row(f"bounds, `{game}`", "bounds at 100,003", usual, ours(f"solve {game}"), "1/20")


def beside_itself() -> None:
    usual = ours("solve -a 2 -b 5 -n 100003").seconds
    for game in ["-a 1 -b 4999 -m 20000 -n 10000", "-a 2 -b 149 -n 151 --coins independent"]:
        run = ours(f"solve {game} --exact")
        timed_row(f"exact, `{game}`", "bounds at 100,003", usual, run, "1/10")
    game = "-a 2 -b 5 -n 11 --games 1e8 --seed 1"
    alone, both = (ours(f"{command} {game}") for command in ("simulate", "compare"))
    timed_row(f"`compare {game}`", "`simulate`", alone.seconds, both, "2/3")
    part, whole = (ours(f"table {games} -n 503") for games in ("-a 1", ""))
    timed_row("`table -n 503`", "with `-a 1`", part.seconds, whole, "1/5")
    one, two = (ours("solve -a 2 -b 5 -n 503 --exact", threads) for threads in (1, 2))
    timed_row("exact, n = 503, two threads", "one thread", one.seconds, two, "")


def main() -> None:
    sys.set_int_max_str_digits(0)
    sections: dict[str, list[Callable[[], None]]] = {
        "simulation": [simulation],
        "bounds": [lambda: bounds(usual=True), lambda: bounds(usual=False)],
        "fractions": [lambda: fractions(usual=True), lambda: fractions(usual=False)],
        "dice": [with_dice],
        "rules": [solved_rules],
        "loops": [simulated_rules],
        "long": [long_games],
        "itself": [beside_itself],
    }
    print("| work | other | chipgame | times as fast | aim |\n| --- | --- | --- | ---: | ---: |")
    for name in sys.argv[2:] or sections:
        for table in sections[name]:
            table()


if __name__ == "__main__":
    main()
