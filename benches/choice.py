"""Time the default solve on a seeded sample of awkward games, and other methods on slow ones.

Usage: python3 benches/choice.py CHIPGAME coins|dice|walks [GAMES [SEED]]

Times are processor time on one thread.
"""

import json
import random
import resource
import shlex
import statistics
import subprocess
import sys
from dataclasses import dataclass

BINARY = sys.argv[1]
METHODS = ["front", "eliminate", "cycles", "iterate", "laps", "waves", "exact"]
BIASES = ["1/2", "1/2", "1/2", "1/3", "0.9", "1/1000", "0.9999", "1e-7", "1e-20"]
DICE = ["d6", "d20", "2d6", "3d6", "d100", "0..3", "1,2,7", "-1,2", "d6-3", "-1,1", "-1@2,1"]
# Dice whose mean step is 0, a little above it, and below it.
LEVEL = ["-1,1", "-1,0,1", "-2,1,1", "-1@2,2", "2d6-7", "d6-d6", "-3,-1,4", "d21-11", "-5,2@5/2"]
RISING = ["d6-3", "-1@49,1@51", "-1,2", "-1@19,20", "d20-10", "-1@999,1@1000"]
SINKING = ["d6-4", "-1@2,1", "-1@19,1@18", "-1@36,35", "-1@25,2@12", "d20-11", "-1@1000,1@999"]
GIVE_UP_SECONDS = 10.0
# Below this, starting the process and the machine's noise hide the difference between methods.
NOTICEABLE_SECONDS = 0.05


@dataclass(frozen=True, order=True)
class Timed:
    seconds: float
    outcome: str


def coin_game(draw: random.Random) -> str:
    n = draw.choice([1000, 1009, 1024, 10_000, 10_007, 30_030, 65_536, 99_991, 100_000])
    m = draw.choice([n, n, n, n + 2 if n < 100_000 else n - 2, draw.randint(7, 100_000), n // 10])
    most = min(m, n) - 1
    total = draw.choice([k for k in range(3, most + 2) if n % k == 0] or [most + 1])
    a = draw.randint(1, min(9, (total - 1) // 2))
    a, b = draw.choice(
        [(a, total - a), (a, total - a), (2, 5), sorted(draw.sample(range(1, most), 2))]
    )
    coins = draw.choice(["shared", "shared", "independent"])
    goal = draw.choice(["multiple", "multiple", "at-least"])
    return f"-a {a} -b {b} -m {m} -n {n} -p {draw.choice(BIASES)} --coins {coins} --goal {goal}"


def dice_game(draw: random.Random) -> str:
    players = draw.choice([1, 2, 2, 2, 3, 6])
    goal = draw.choice(["multiple", "at-least", "at-least", "at-least --floor 0"])
    if draw.random() < 0.75:
        dice = f"--steps {draw.choice(DICE)} --players {players}"
        n = draw.choice([10, 30, 100, 1000, 10_000])
    else:
        least = -2 if "floor" in goal else 1
        players = min(max(players, 2), 3)
        moves = (
            [draw.randint(least, 6) for _ in range(players)] for _ in range(draw.randint(3, 5))
        )
        dice = "--moves '" + " ".join(f"({','.join(map(str, move))})" for move in moves) + "'"
        n = draw.choice([10, 30, 100, 1000 if players == 2 else 100])
    start = draw.choice(["0", "0", ",".join(str(k) for k in range(players))])
    return f"{dice} --goal {goal} -n {n} --start {start}"


def long_game(draw: random.Random) -> str:
    """Independent players with little drift, who may differ in die, target and start."""
    players, n = draw.choice([1, 2, 2, 2, 3, 4, 6]), draw.choice([20, 50, 100, 1000, 3000, 10_000])
    kind = draw.choice([LEVEL, LEVEL, RISING, SINKING, LEVEL + RISING + SINKING])
    dice = [draw.choice(kind) for _ in range(draw.choice([1, players]))]
    targets = [n - draw.randrange(n // 4) for _ in range(draw.choice([1, 1, players]))]
    start = [draw.randrange(n // 2) for _ in range(players)] if draw.random() < 0.3 else [0]
    return (
        f"--steps {' --steps '.join(dice)} --players {players} "
        f"--goal {draw.choice(['multiple', 'at-least', 'at-least --floor 0'])} "
        f"--targets {','.join(map(str, targets))} --start {','.join(map(str, start))}"
    )


def timed(options: str, limit: float) -> Timed:
    command = [BINARY, "solve", "--format", "json", "--threads", "1", *shlex.split(options)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=limit, check=False)
    except subprocess.TimeoutExpired:
        return Timed(limit, "slower")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if done.returncode != 0:
        return Timed(seconds, "refused")
    record = json.loads(done.stdout)
    has_mean = record["rounds"] is not None or record.get("rounds_infinite")
    return Timed(seconds, record["method"] + ("" if has_mean else ", no mean"))


def regret(game: str, chosen: Timed) -> tuple[float, str]:
    """How many times as fast the best other method is, and its name."""
    best = chosen
    # Fractions that are owed cannot be had from another method.
    for method in (method for method in METHODS if chosen.outcome not in (method, "exact")):
        other = timed(f"{game} --method {method}", best.seconds / 1.5)
        best = min(best, other) if other.outcome == method else best
    return chosen.seconds / best.seconds, best.outcome


def main() -> None:
    count, seed = [*map(int, sys.argv[3:]), *[300, 1][len(sys.argv) - 3 :]]
    draw = random.Random(seed)
    sample = {"coins": coin_game, "dice": dice_game, "walks": long_game}[sys.argv[2]]
    usual = min(timed("-a 2 -b 5 -n 100003", GIVE_UP_SECONDS) for _ in range(5)).seconds
    games = [sample(draw) for _ in range(count)]
    runs = sorted(((timed(game, GIVE_UP_SECONDS), game) for game in games), reverse=True)
    slow = sum(run.seconds > 20 * usual for run, _ in runs)
    print(f"{count} games; median {statistics.median(run.seconds for run, _ in runs):.3f} s")
    print(f"{slow} take over 20 times the {usual:.3f} s of (2,5,100003)")
    worst = 1.0
    for run, game in runs:
        is_short = run.outcome in ("refused", "slower") or run.outcome.endswith("no mean")
        times, best = regret(game, run) if run.seconds > NOTICEABLE_SECONDS else (1.0, "")
        worst = max(worst, times)
        if is_short or times > 2 or run.seconds > 20 * usual:
            better = f"  ({best} is {times:.1f} times as fast)" if times > 1 else ""
            print(f"{run.seconds:6.2f} s  {run.outcome:14} {game}{better}", flush=True)
    print(f"the choice is within {worst:.1f} times of the best method")


if __name__ == "__main__":
    main()
