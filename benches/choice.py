"""Time the automatic choice of method on awkward games, and the other methods on the slowest.

Usage: python3 benches/choice.py [CHIPGAME]
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from time import perf_counter

BINARY = sys.argv[1] if len(sys.argv) > 1 else "target/release/chipgame"
BIASES = ["1/2", "1/3", "1/1000", "1e-7", "1e-20"]
SLOWEST = 12
GIVE_UP_SECONDS = 60.0


def games() -> Iterator[str]:
    for n, prime in [(1000, 1009), (100_000, 100_003)]:
        divisors = [n // k for k in (1, 2, 10, 20, 50, 100, 200)]
        shapes = [(3, total - 3, n, n) for total in divisors if total > 6]
        shapes += [(2, 5, n, n), (2, 5, prime, prime), (n // 3, n // 3 * 2 + 5, prime, prime)]
        shapes += [(1, n // 2, n, n), (n // 10, n // 4, n, n), (1, n // 2 + 1, n, n)]
        shapes += [(1, n - 1, n, prime), (7, n - 7, n, 3 * prime), (2, 5, n, n + 2)]
        shapes += [(2, 5, 7, prime), (2, 5, prime, 7), (2, 5, prime, 1000 * prime), (5, 95, 100, n)]
        for a, b, m, target in shapes:
            for p in BIASES:
                yield f"-a {a} -b {b} -m {m} -n {target} -p {p}"


def timed(options: str, limit: float) -> tuple[float, str]:
    """The seconds taken, and the method or what went wrong."""
    start = perf_counter()
    command = [BINARY, "solve", "--float", "--format", "json", *options.split()]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=limit, check=False)
    except subprocess.TimeoutExpired:
        return limit, "slower"
    seconds = perf_counter() - start
    if done.returncode != 0:
        return seconds, "refused"
    record = json.loads(done.stdout)
    return seconds, record["method"] + (", no mean" if record["rounds"] is None else "")


def main() -> None:
    runs = sorted(((*timed(game, GIVE_UP_SECONDS), game) for game in games()), reverse=True)
    print(f"{len(runs)} games; median {runs[len(runs) // 2][0]:.3f} s")
    for seconds, method, game in runs[:SLOWEST]:
        others = [name for name in ("front", "eliminate", "cycles") if name != method]
        tried = ((name, *timed(f"{game} --method {name}", seconds)) for name in others)
        faster = [f"{name} {time:.2f} s" for name, time, result in tried if result == name]
        print(f"{seconds:6.2f} s  {method:10} {game}  faster: {', '.join(faster) or 'none'}")
    for seconds, method, game in runs:
        if method in ("refused", "slower") or method.endswith("no mean"):
            print(f"{seconds:6.2f} s  {method:10} {game}")


if __name__ == "__main__":
    main()
