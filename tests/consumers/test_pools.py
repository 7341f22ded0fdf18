"""icepool gives the same distributions for seeded random pools of dice."""

import random
from fractions import Fraction

import icepool
import pytest


def random_pool(seed):
    """The rules' expression for a score, and icepool's die for it."""
    choose = random.Random(seed)
    count, sides = choose.randint(1, 5), choose.choice([2, 3, 4, 6, 8])
    kept, face = choose.randint(1, count), choose.randint(1, sides)
    pool, rolls = icepool.d(sides).pool(count), f"[roll(d{sides}) for i in 1..{count}]"
    scores = [
        (f"roll({count}d{sides}kh{kept})", pool.highest(kept).sum()),
        (f"roll({count}d{sides}kl{kept})", pool.lowest(kept).sum()),
        (f"sorted({rolls})[{kept - 1}]", pool[kept - 1]),
        (f"count({rolls}, {face})", count @ (icepool.d(sides) == face).if_else(1, 0)),
        (f"sum([max(x, {face}) for x in {rolls}])", count @ icepool.d(sides).clip(face)),
    ]
    (first, x), (second, y) = choose.sample(scores, 2)
    return choose.choice([(f"{first} - {second}", x - y), (f"{first} * {second}", x * y)])


@pytest.mark.parametrize("seed", range(40))
def test_icepool_gives_our_distribution(record, seed):
    score, die = random_pool(seed)
    rules = f"--rules 'start score = 0; score += {score}; end' --exact"
    rows = record(f"distribution {rules} --of score")
    theirs = {value: Fraction(ways, die.denominator()) for value, ways in die.items() if ways}
    assert {row["value"]: Fraction(row["chance_exact"]) for row in rows} == theirs
    ours = record(f"solve {rules} --columns 'expect(score) as mean, variance(score) as spread'")
    assert Fraction(ours["mean_exact"]) == die.mean()
    assert Fraction(ours["spread_exact"]) == die.variance()
