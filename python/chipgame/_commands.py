"""Questions about many games. A value may be a `range`, a list, or text such as "n..3*n"."""

from functools import partial
from typing import Any, cast

from . import _native
from ._answers import Result, Table, ask
from ._figure import Figure
from ._help import with_figure_keywords, with_keywords
from ._work import perform


@with_keywords("table")
def table(**options: Any) -> Table:
    """A row for each game in some ranges. An omitted `a` or `b` means every valid value.

    >>> table(a=1, b=2, n=range(4, 7), columns=["n", "alice_exact"]).alice_exact
    [Fraction(1, 2), Fraction(33, 62), Fraction(19, 26)]
    """
    return cast(Table, ask("table", [], options))


@with_keywords("verify")
def verify(*statements: str, **options: Any) -> Any:
    """Tests a `claim` of your own, or the paper's statements, on every game in some ranges.

    It gives a `Result` for one claim or statement, and a `Table` for several. Both have `passed`.

    >>> verify(n=range(3, 20), claim="alice >= 1/2").counterexamples
    0
    """
    answer = ask("verify", [("statement", str(name)) for name in statements], options)
    return answer._as(Result) if len(answer._answer) == 1 else answer


@with_keywords("formula")
def formula(**options: Any) -> Any:
    """The odds as rational functions of `p`: a `Table` for ranges, or a `Result` for one game."""
    return ask("formula", [], options)


@with_keywords("root")
def root(equation: str, **options: Any) -> Table:
    """A row for each value of `p`, or of the parameter `for_`, at which an equation holds.

    >>> [round(p, 8) for p in root("alice == 1/2", a=1, b=2, n=5).root]
    [0.57020556, 0.73026785]
    """
    return cast(Table, ask("root", [], {"equation": equation, **options}))


@with_keywords("guess")
def guess(of: str, **options: Any) -> Table:
    """Conjectures a closed form, a recurrence and a limit for `of` as one parameter grows.

    `in_` names that parameter if several have ranges, and the others then give a row each.

    >>> sixes = guess("rounds", steps="1@1,-n@5", floor=0, players=1, goal="at-least", n="1..20")
    >>> sixes.closed_form
    ['6*(6^n - 1)/5']
    """
    return cast(Table, ask("guess", [], {"of": of, **options}))


@with_figure_keywords()
def plot(figure: str, **options: Any) -> Figure:
    """A figure. "odds" draws curves if one option varies, and a heat map if two do.

    The keywords are those of `chipgame plot`, such as `columns`, `by`, `width`, `title` and `log`.
    """
    return Figure(perform(partial(_native.plot, figure), [], options))
