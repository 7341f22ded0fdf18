"""Checks chipgame's fractions for a game of the paper's, in plain Python.

    chipgame positions -a 2 -b 5 -n 11 --exact --format csv | python check_positions.py 2 5 11 11

The arguments are a, b, m, n and perhaps p. Each position's values must be the average of those
that the two moves lead to. Since play surely ends, only the true values satisfy these equations.
"""

import csv
import sys
from collections import defaultdict
from fractions import Fraction

# Long fractions have more digits than Python reads by default.
sys.set_int_max_str_digits(0)

a, b, m, n = map(int, sys.argv[1:5])
p = Fraction(sys.argv[5] if len(sys.argv) > 5 else "1/2")
moves = [(a, b, p), (b, a, 1 - p)]
names = ["alice", "bob", "rounds", "visits"]
table = {
    (int(row["alice_chips"]), int(row["bob_chips"])): {
        name: Fraction(row[f"{name}_exact"]) for name in names
    }
    for row in csv.DictReader(sys.stdin)
}
if (0, 0) not in table:
    sys.exit("WRONG: the start is missing")

expected: dict[tuple[tuple[int, int], str], Fraction] = defaultdict(Fraction)
expected[(0, 0), "visits"] += 1
for (x, y), values in table.items():
    expected[(x, y), "rounds"] += 1
    for dx, dy, chance in moves:
        there = ((x + dx) % m, (y + dy) % n)
        # Alice collects first, so she wins if both reach a multiple.
        if 0 in there:
            expected[(x, y), "alice" if there[0] == 0 else "bob"] += chance
        elif there in table:
            for name in names[:3]:
                expected[(x, y), name] += chance * table[there][name]
            expected[there, "visits"] += chance * values["visits"]
        elif chance:
            sys.exit(f"WRONG: {(x, y)} leads to {there}, which is missing")

for position, values in table.items():
    for name in names:
        if values[name] != expected[position, name]:
            sys.exit(f"WRONG: {name} at {position} does not follow from the rules")
print(f"All {len(table)} positions are right. Alice wins with chance {table[0, 0]['alice']}.")
