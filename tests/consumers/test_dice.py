"""Dice as players write them, against icepool."""

from fractions import Fraction

import icepool
import pytest
from icepool import d

FUDGE = icepool.Die([-1, 0, 1])
DICE = {
    "2*d6": 2 * d(6),
    "2*1d6": 2 * d(6),
    "d6*10": d(6) * 10,
    "2*3d4": 2 * (3 @ d(4)),
    "(2*3)d4": 6 @ d(4),
    "3-2*1d4": 3 - 2 * d(4),
    "2*(d6+1)": 2 * (d(6) + 1),
    "4d6kh3": d(6).pool(4).highest(3).sum(),
    "2d20kl1": d(20).pool(2).lowest(1).sum(),
    "12d10kh5 - 7d4kl3": d(10).pool(12).highest(5).sum() - d(4).pool(7).lowest(3).sum(),
    "4dF": 4 @ FUDGE,
    "5dFkl2": FUDGE.pool(5).lowest(2).sum(),
    "d%": d(100),
    "2d%+1": 2 @ d(100) + 1,
    "max(d6, d8)": icepool.highest(d(6), d(8)),
    "abs(d6-d6)": abs(d(6) - d(6)),
    "(d6-4)//2": (d(6) - 4) // 2,
    "d6*d6": d(6) * d(6),
}


@pytest.mark.parametrize("text", DICE)
def test_a_roll_has_icepools_chances(record, text):
    # From 0, every face reaches this target, so the endings are the die's faces.
    rows = record(f"endings --steps '({text})+100' --players 1 --goal at-least -n 1 --exact")
    found = {row["alice_chips"] - 100: Fraction(row["chance_exact"]) for row in rows}
    assert found == {face: DICE[text].probability(face) for face in DICE[text].outcomes()}
