"""Rational functions of p."""

import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from . import _native
from ._errors import Error, make
from ._fractions import in_lowest_terms
from ._options import number
from ._pickles import reduced

_TERM = re.compile(r"(?:([-+]) ?)?(?=[\dp])(\d*)\*?(p?)\^?(\d*)")
# Longer formulas are cut short on a screen.
_SHOWN_CHARACTERS = 300
_TYPESET_CHARACTERS = 5000
_EVERY_P = ((Fraction(0), Fraction(1)),)


@dataclass(frozen=True, repr=False)
class Formula:
    """A rational function of `p` in lowest terms. Call it for a value; `str` gives it expanded."""

    _text: str
    domain: tuple[tuple[Fraction, Fraction], ...] = _EVERY_P
    """The open intervals of `p` in which the formula holds. At their ends it gives the limit."""

    def _holds_for(self) -> str:
        return " or ".join(f"{lower} < p < {upper}" for lower, upper in self.domain)

    def _check(self, p: Any) -> None:
        if not any(lower <= p <= upper for lower, upper in self.domain):
            message = f"`p` = {p} is outside the formula's range, {self._holds_for()}"
            raise make(message, setting="p")

    def _terms(self) -> list[list[tuple[int, int]]]:
        """The coefficients and the powers, above the line and below it."""
        top, _, bottom = self._text.partition("/")
        return [
            [
                (int(Decimal(sign + (size or "1"))), int(power or bool(p)))
                for sign, size, p, power in _TERM.findall(part)
            ]
            for part in (top, bottom or "1")
        ]

    def __call__(self, p: Any) -> Any:
        """The value at `p`: a float for a float, an array for an array, and otherwise exact."""
        if hasattr(p, "free_symbols"):
            if p.is_comparable:
                self._check(p)
            return self.to_sympy().subs("p", p)
        if hasattr(p, "__array__") and getattr(p, "ndim", 0) > 0:
            import numpy

            return numpy.vectorize(self, otypes=[float])(p)
        if isinstance(p, Iterable) and not isinstance(p, str) and not hasattr(p, "ndim"):
            return [self(each) for each in p]
        # The terms cancel, so floating point would lose every digit of a long formula.
        try:
            given = number("p", p)
        except Error:
            raise make(f"`p` must be a number, not {p!r}", setting="p") from None
        self._check(given)
        x = Fraction(given)
        top, bottom = (sum((c * x**k for c, k in part), Fraction(0)) for part in self._terms())
        if not isinstance(p, float) and getattr(getattr(p, "dtype", None), "kind", "") != "f":
            if not bottom:
                raise make(f"the formula is infinite at `p` = {x}", setting="p")
            return in_lowest_terms(*(top / bottom).as_integer_ratio())
        if abs(top) > abs(bottom) * Fraction(sys.float_info.max):
            return math.inf if top * bottom >= 0 else -math.inf
        return float(top / bottom)

    def to_latex(self) -> str:
        """The formula for LaTeX's math mode, in its shortest form."""
        return _native.shortest(self._text, names_q=False)[1]

    def to_sympy(self) -> Any:
        """The formula as a SymPy expression in the symbol `p`."""
        import sympy

        # `sympify` cannot read thousands of terms, or very long coefficients.
        p = sympy.Symbol("p")
        top, bottom = (sympy.Add(*(c * p**k for c, k in part)) for part in self._terms())
        return top / bottom

    _sympy_ = to_sympy

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        text = _native.shortest(self._text, names_q=False)[0]
        text = text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."
        return text if self.domain == _EVERY_P else f"{text} for {self._holds_for()}"

    def _repr_latex_(self) -> str | None:
        return typeset([("", self)])

    def __reduce__(self) -> tuple[Any, ...]:
        return reduced("formula", self._text, self.domain)


def typeset(formulas: list[tuple[str, Formula]], names_q: bool = True) -> str | None:
    """Formulas, each after what it is equal to, for a notebook; or None if they are too long."""
    lines, has_q = [], False
    for left, formula in formulas:
        text, latex = _native.shortest(str(formula), names_q)
        if formula.domain != _EVERY_P:
            latex += rf" \quad ({formula._holds_for()})".replace(" or ", r" \text{ or } ")
        lines.append(f"{left} &= {latex}" if left else latex)
        has_q |= "q" in text
    lines += ["q &= 1 - p"] * has_q
    if len(formulas) == 1 and not formulas[0][0]:
        math = r", \quad ".join(lines).replace("&", "")
    else:
        math = r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"
    return f"$\\displaystyle {math}$" if len(math) <= _TYPESET_CHARACTERS else None
