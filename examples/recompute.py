"""Recomputes a large game of the paper's to about ten places, with NumPy and without chipgame.

    python recompute.py 2 5 10007 10007

The arguments are a, b, m, n and perhaps p. After t rounds of which k were heads, Alice has
ak + b(t - k) chips and Bob has bk + a(t - k). So one array over k holds the chances of all the
games that are still going on, and each round takes out those that end.
"""

import math
import sys
from fractions import Fraction

import numpy as np

a, b, m, n = map(int, sys.argv[1:5])
p = float(Fraction(sys.argv[5] if len(sys.argv) > 5 else "1/2"))


def on_a_multiple(for_heads: int, for_tails: int, target: int, t: int, fewest: int) -> slice:
    """The k, counted from `fewest`, for which a player's chips are a multiple of the target."""
    common = math.gcd(for_tails - for_heads, target)
    if for_tails * t % common:
        return slice(0)
    period = target // common
    k = for_tails * t // common * pow((for_tails - for_heads) // common, -1, period)
    return slice((k - fewest) % period, None, period)


going_on = np.ones(1)
fewest = t = 0
alice = bob = rounds = 0.0
while (chance := going_on.sum()) > 1e-14:
    rounds += chance
    t += 1
    # Dropping the negligible ends keeps the array about as long as the root of t.
    if t % 100 == 0:
        kept = np.flatnonzero(going_on > 1e-20)
        fewest, going_on = fewest + int(kept[0]), going_on[kept[0] : kept[-1] + 1]
    going_on = np.convolve(going_on, [1 - p, p])
    # Alice collects first, so her wins are taken out before Bob's.
    hers, his = on_a_multiple(a, b, m, t, fewest), on_a_multiple(b, a, n, t, fewest)
    alice += going_on[hers].sum()
    going_on[hers] = 0
    bob += going_on[his].sum()
    going_on[his] = 0

print(f"alice   {alice:.10f}")
print(f"bob     {bob:.10f}")
print(f"rounds  {rounds:.10g}")
print(f"lost    {abs(1 - alice - bob):.0e}")
