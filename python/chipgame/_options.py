"""Brings a user's values to the few types that cross to the library, which does all the checking.

They are `str`, `bool`, `int`, `Fraction`, `Decimal`, `range`, a tuple of several values, and a list
of pairs for a mapping. Pickles hold them.
"""

import math
import numbers
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

from . import _native
from ._errors import make
from ._fractions import in_lowest_terms, is_long

Number = int | Fraction | Decimal
# A value of None takes away the option or the parameter of that name.
Settings = list[tuple[str, Any]]

_REPEATED = {name for name, _, repeats, _ in _native.settings("verify") if repeats}
# More than any die has, so that an endless iterator is refused and not followed.
_MOST_ITEMS = 5_000_000
_WEIGHTED = {"steps", "moves", "step"}
_EXACT = {"p", "let", *_WEIGHTED}
# How many digits a number that was meant may have, by the bytes and the bits of its float.
_MEANT_DIGITS = {8: (10, 53), 4: (4, 24)}
# Decimals of 15 digits lie further apart than this many units in a double's last place.
_ROUNDING_ULPS = 4
# A decimal with a larger exponent is left to the library, which refuses what is too large.
_MOST_EXPONENT = 400


def settings(options: Mapping[str, Any]) -> Settings:
    """The keywords of a call as settings. One whose value is None is left out."""
    found: Settings = []
    for keyword, given in options.items():
        if given is not None:
            # Python's own words, such as `for`, are written with an underscore after them.
            name, value = keyword.removesuffix("_"), _unframed(keyword, given)
            for each in _repetitions(name, value) if name in _REPEATED else [value]:
                if name == "let" and isinstance(each, Mapping):
                    found += [(name, [(str(x), _plain(name, its))]) for x, its in each.items()]
                else:
                    found.append((name, _plain(name, each)))
    return found


def shown(name: str, value: Any) -> str:
    """A setting's value as it would be typed."""
    if name == "let" and isinstance(value, list):
        return ", ".join(f"{parameter}={_native.shown(its)}" for parameter, its in value)
    return value if isinstance(value, str) else _native.shown(value)


def number(name: str, value: Any) -> Number:
    """One number, in any form that a setting takes."""
    plain = _scalar(name, value)
    return _native.read_number(plain) if isinstance(plain, str) else plain


def as_keywords(prose: str) -> str:
    """Respells the settings that the library's prose names in backticks."""
    return re.sub(r"`[a-z-]+[`=]", lambda match: match[0].replace("-", "_"), prose)


def _unframed(name: str, value: Any) -> Any:
    """A data frame as its rows, and a Series as a mapping if it counts values."""
    if hasattr(value, "itertuples"):
        return list(value.itertuples(index=False))
    is_series = hasattr(value, "value_counts") and hasattr(value, "index")
    if not is_series or name not in {"let", *_WEIGHTED}:
        return value
    index = value.index
    is_named = name == "let" and index.inferred_type == "string"
    if (is_named or value.name in ("count", "proportion")) and index.is_unique:
        return dict(value.items())
    if (index.name, getattr(index, "start", None), getattr(index, "step", None)) == (None, 0, 1):
        return value
    raise make(
        f"`{name}` is a Series with an index of its own, which may be faces or just row numbers;"
        " use .tolist() if its values are the faces, or .to_dict() if they are the weights",
        setting=name,
    )


def _repetitions(name: str, value: Any) -> list[Any]:
    if not _is_collection(value) or isinstance(value, Mapping | range):
        return [value]
    items = _listed(name, value)
    is_one_die = name == "steps" and not any(isinstance(x, str) or _is_collection(x) for x in items)
    return [items] if is_one_die else [_unframed(name, item) for item in items]


def _is_collection(value: Any) -> bool:
    # Sage's polynomials can be iterated but have no length, and NumPy's scalars have no dimension.
    has_items = isinstance(value, Iterable) and isinstance(value, Sized | Iterator)
    return has_items and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) != 0


def _listed(name: str, values: Iterable[Any]) -> list[Any]:
    items = list(islice(values, _MOST_ITEMS + 1))
    if not 0 < len(items) <= _MOST_ITEMS:
        raise make(f"`{name}` must have from 1 to {_MOST_ITEMS:,} values", setting=name)
    return items


def _rules(value: Any) -> str:
    """A file is read at once, so that a game and its pickle do not change with it."""
    if not isinstance(value, str | os.PathLike):
        raise make("`rules` must be a path or a text; give a function as `step`", setting="rules")
    return _native.read_rules(os.fspath(value)).rstrip() + "\n"


def _plain(name: str, value: Any, depth: int = 0) -> Any:
    if name == "rules":
        return _rules(value)
    if not _is_collection(value):
        return _scalar(name, value)
    # Only a move is a list within a list. This also stops a list that holds itself.
    if depth > (name == "moves"):
        raise make(f"`{name}` has lists that are nested too deeply", setting=name)
    is_rising = isinstance(value, range) and value and value.step > 0
    if is_rising and depth == 0 and not is_long(value.start, value.stop, value.step):
        return value
    if isinstance(value, Mapping):
        pairs = _listed(name, value.items())
        return [(_plain(name, face, depth + 1), _scalar(name, w)) for face, w in pairs]
    return tuple(_plain(name, item, depth + 1) for item in _listed(name, value))


def _scalar(name: str, value: Any) -> Number | str:
    if isinstance(value, str):
        return str.__str__(value)
    if getattr(value, "ndim", None) == 0 and hasattr(value, "__array__"):
        value = value[()]
    if isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", "") == "b":
        # The faces of icepool's coin are False and True.
        return int(value) if name in _WEIGHTED else bool(value)
    if isinstance(value, numbers.Rational):
        # Sage has these as methods.
        top, bottom = (int(x() if callable(x) else x) for x in (value.numerator, value.denominator))
        return top if bottom == 1 and not is_long(top) else in_lowest_terms(top, bottom)
    if isinstance(value, numbers.Real) and value != value:
        raise make(f"`{name}` has a NaN, which is no number; drop it or fill it in", setting=name)
    if name == "p" and getattr(value, "is_Symbol", False) is True and str(value) == "p":
        raise make("`p` must be a number; `formula()` gives the odds for every p", setting=name)
    dtype = getattr(value, "dtype", None)
    is_double = isinstance(value, float) or _holds_a_double(value)
    if is_double or getattr(dtype, "kind", "") == "f":
        precision = _MEANT_DIGITS.get(getattr(dtype, "itemsize", 8))
        if name in _EXACT and precision and (meant := _meant(float(value), *precision)):
            return meant
        value = Decimal(repr(float(value)) if is_double else str(value))
    if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) < _MOST_EXPONENT:
        return int(value) if value == int(value) else value
    # The expressions of SymPy and Sage print as the library reads them.
    return str(value).replace("**", "^")


@lru_cache(maxsize=4096)
def _meant(x: float, most_digits: int, bits: int) -> Decimal | Fraction | None:
    """The short decimal or the simple fraction that a float is but for rounding, if any."""
    if not sys.float_info.min <= abs(x) < math.inf or x.is_integer():
        return None
    slack = _ROUNDING_ULPS * math.ulp(x) * 2.0 ** (53 - bits)
    if abs(x) > 1e-6 and (x * 2.0**bits).is_integer():
        # A difference such as 1 - 0.999 keeps the rounding error of a number near 1.
        slack = max(slack, 2.0**-bits)
    decimal = Decimal(f"{x:.{most_digits}g}")
    most_denominator = math.sqrt(10**most_digits) / math.sqrt(abs(x))
    fraction = Fraction(x).limit_denominator(max(1, int(most_denominator)))
    both: list[Decimal | Fraction] = [decimal, fraction]
    near = [number for number in both if abs(Fraction(number) - Fraction(x)) <= slack]
    return min(near, key=lambda number: Fraction(number).denominator, default=None)


def _holds_a_double(value: Any) -> bool:
    """SymPy's and Sage's floats print too few digits. NumPy's print their own shortest decimal."""
    is_inexact = isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)
    is_inexact = is_inexact or getattr(value, "is_Float", False) is True
    return is_inexact and not hasattr(value, "dtype") and bool(value - float(value) == 0)
