"""Fractions of any size. By default Python refuses to write an int of over 4,300 digits."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

# Python's limit can be set as low as 640 digits, which is more than this many bytes hold.
_SHORT_BYTES = 256
_LONG_NUMBER = re.compile(r"(?<![\d.])(\d{8})(\d{20,})(\d{8})")


def is_long(*numbers: int) -> bool:
    """Whether Python might refuse to write one of them in decimal."""
    return any(number.bit_length() > 8 * _SHORT_BYTES for number in numbers)


def shortened(text: str) -> str:
    """The text with the middle of each very long number left out."""
    return _LONG_NUMBER.sub(lambda m: f"{m[1]}...({len(m[0])} digits)...{m[3]}", text)


class LongFraction(Fraction):
    """A `Fraction` that can be printed and pickled, however long it is."""

    __slots__ = ()

    def __str__(self) -> str:
        top, bottom = map(Decimal, self.as_integer_ratio())
        return str(top) if bottom == 1 else f"{top}/{bottom}"

    def __repr__(self) -> str:
        sizes = f"{self.numerator.bit_length()} over {self.denominator.bit_length()} bits"
        return f"<Fraction of {sizes}; str() gives its digits>"

    def __format__(self, spec: str, /) -> str:
        if spec.endswith(tuple("eEfFgG%")):
            return super().__format__(spec)
        # As a number, it is flush right unless the specification says otherwise.
        return format(str(self), f">{spec}" if spec.isdigit() else spec)

    def __reduce__(self) -> tuple[Any, ...]:
        from ._pickles import reduced

        # The oldest protocols write an int in decimal.
        return reduced("fraction", hex(self.numerator), hex(self.denominator))


def in_lowest_terms(top: int, bottom: int) -> Fraction:
    """Skips the constructor's gcd, which takes seconds at a million bits."""
    fraction: Any = object.__new__(LongFraction if is_long(top, bottom) else Fraction)
    fraction._numerator, fraction._denominator = top, bottom
    result: Fraction = fraction
    return result


def to_bytes(number: int | Fraction | Decimal) -> tuple[bool, bytes, bytes]:
    """The library's form of a fraction."""
    parts = number.as_integer_ratio()
    top, bottom = (abs(x).to_bytes(x.bit_length() // 8 + 1, "little") for x in parts)
    return number < 0, top, bottom


def from_bytes(is_negative: bool, top: bytes, bottom: bytes) -> Fraction:
    """The reverse of `to_bytes`."""
    size = int.from_bytes(top, "little")
    return in_lowest_terms(-size if is_negative else size, int.from_bytes(bottom, "little"))
