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
from ._errors import make
from ._fractions import in_lowest_terms
from ._pickles import reduced

_TERM = re.compile(r"(?:([-+]) ?)?(?=[\dp])(\d*)\*?(p?)\^?(\d*)")
# Longer formulas are cut short on a screen.
_SHOWN_CHARACTERS = 300
_TYPESET_CHARACTERS = 5000


@dataclass(frozen=True, repr=False)
class Formula:
    """A rational function of `p` in lowest terms. Call it for a value; `str` gives it expanded."""

    _text: str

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
            return self.to_sympy().subs("p", p)
        if hasattr(p, "__array__") and getattr(p, "ndim", 0) > 0:
            import numpy

            return numpy.vectorize(self, otypes=[float])(p)
        if isinstance(p, Iterable) and not isinstance(p, str) and not hasattr(p, "ndim"):
            return [self(each) for each in p]
        # The terms cancel, so floating point would lose every digit of a long formula.
        text = str(p).strip()
        try:
            x = Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except (ValueError, ZeroDivisionError):
            raise make(f"`p` must be a number, not {p!r}", setting="p") from None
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
        return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."

    def _repr_latex_(self) -> str | None:
        return typeset([("", self)])

    def __reduce__(self) -> tuple[Any, ...]:
        return reduced("formula", self._text)


def typeset(formulas: list[tuple[str, Formula]], names_q: bool = True) -> str | None:
    """Formulas, each after what it is equal to, for a notebook; or None if they are too long."""
    forms = [(left, _native.shortest(str(formula), names_q)) for left, formula in formulas]
    lines = [f"{left} &= {latex}" if left else latex for left, (_, latex) in forms]
    lines += ["q &= 1 - p"] * any("q" in text for _, (text, _) in forms)
    if len(formulas) == 1 and not formulas[0][0]:
        math = r", \quad ".join(lines).replace("&", "")
    else:
        math = r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"
    return f"$\\displaystyle {math}$" if len(math) <= _TYPESET_CHARACTERS else None
