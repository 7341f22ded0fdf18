"""Time chipgame, as a whole process on one thread, beside its peers, and print the ratios.

Usage: ratios.py CHIPGAME
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from time import perf_counter
from typing import Any

import peers

BINARY = sys.argv[1]
# Each side gets its best of this many runs, unless a run is long.
RUNS, LONG_SECONDS = 5, 5.0
# The usual amounts, and for each n some far from them.
OTHER_AMOUNTS = {53: (13, 31), 503: (123, 311), 2003: (314, 777), 100_003: (31415, 77777)}


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    record: dict[str, Any]

    def tosses_a_second(self) -> float:
        return float(self.record["sim_rounds"] * self.record["games"] / self.seconds)


def ours(arguments: str, threads: int = 1, simd: str = "") -> Run:
    command = [BINARY, *arguments.split(), "--threads", str(threads), "--format", "json"]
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
    flags = Path("/proc/cpuinfo").read_text().split()
    levels = [("avx512", "avx512_vbmi2", 20), ("avx2", "avx2", 10)]
    for n, p in [(11, "1/2"), (101, "1/2"), (1009, "1/2"), (101, "1/3")]:
        runs = [peers.numba_sim(2, 5, n, Fraction(p), 200_000_000 // n) for _ in range(RUNS)]
        theirs = max(run.tosses / run.seconds for run in runs)
        for level, _, target in (level for level in levels if level[1] in flags):
            run = ours(f"simulate -a 2 -b 5 -n {n} -p {p} --games {8 * 10**9 // n}", simd=level)
            assert abs(run.record["sim_alice"] - runs[0].alice) < 0.01
            rate, work = run.tosses_a_second(), f"simulate, n = {n:,}, p = {p}, {level}"
            row(work, f"numba, {theirs:.2g}/s", f"{rate:.2g}/s", rate / theirs, str(target))
    one, two = (ours("simulate -a 2 -b 5 -n 101 --games 2e8", threads) for threads in (1, 2))
    timed_row("simulate, two threads", "one thread", one.seconds, two, "1.8")


def bounds(usual: bool) -> None:
    for n, name, target in [(2003, "Storm, sound", "500"), (100_003, "numba front", "100")]:
        a, b = (2, 5) if usual else OTHER_AMOUNTS[n]
        theirs = peers.storm(a, b, n, exact=False) if n == 2003 else peers.numba_front(a, b, n)
        run = ours(f"solve -a {a} -b {b} -n {n}")
        assert abs(run.record["alice"] - theirs.alice) < 1e-9
        timed_row(f"bounds, ({a},{b}), n = {n:,}", name, theirs.seconds, run, target)
    larger = [(2, 5, 1_000_003, "1/15"), (1, 100_002, 100_003, "1"), (2, 49_999, 100_002, "1")]
    for a, b, n, target in larger if usual else [(314_159, 777_777, 1_000_003, "1/15")]:
        other = ours(f"solve -a {a} -b {b} -n {n}")
        timed_row(f"bounds, ({a},{b}), n = {n:,}", "ours at 100,003", run.seconds, other, target)


def fractions(usual: bool) -> None:
    a, b = (2, 5) if usual else OTHER_AMOUNTS[53]
    theirs = peers.storm(a, b, 53, exact=True)
    sizes = [(53, 53, "500"), (503, 503, "2"), (1009, 1009, "1/10"), (503, 509, "1/10")]
    for m, n, target in sizes:
        a, b = (2, 5) if usual else OTHER_AMOUNTS[min(m, 503)]
        run = ours(f"solve -a {a} -b {b} -m {m} -n {n} --exact")
        assert n != 53 or Fraction(run.record["alice_exact"]) == theirs.alice
        work = f"exact, ({a},{b}), {m:,} x {n:,}"
        timed_row(work, "Storm, exact, at 53", theirs.seconds, run, target)


def main() -> None:
    print("| work | other | chipgame | times as fast | aim |\n| --- | --- | --- | ---: | ---: |")
    simulation()
    for table in (bounds, fractions):
        table(usual=True)
        table(usual=False)


if __name__ == "__main__":
    main()
