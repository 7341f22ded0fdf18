"""Exact odds, proven bounds and fast simulation for races with coins and dice.

Keywords are the command line's options, and attributes are its fields. Exact values are
`Fraction`s. Games and results never change, and can be pickled.

>>> import chipgame
>>> chipgame.Game(a=1, b=2, n=7).solve().alice_exact
Fraction(127, 250)
>>> race = chipgame.Game(steps="d6", goal="at-least", n=100, players=3)
>>> round(race.solve().carol, 4)
0.2801
>>> [row.n for row in chipgame.table(a=1, b=2, n=range(3, 9), where="bob > 0")]
[4, 5, 6, 7, 8]
"""

from . import _native
from ._answers import Result, Row, Table
from ._commands import formula, guess, plot, root, table, verify
from ._errors import Error, InvalidInput
from ._figure import Figure
from ._formula import Formula
from ._game import Game, Matrix
from ._step import End

__version__: str = _native.VERSION

__all__ = [
    "End",
    "Error",
    "Figure",
    "Formula",
    "Game",
    "InvalidInput",
    "Matrix",
    "Result",
    "Row",
    "Table",
    "formula",
    "guess",
    "plot",
    "root",
    "table",
    "verify",
]
