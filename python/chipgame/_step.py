"""A function as the rules. The library sees each state as a number, and asks here for its moves."""

import numbers
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from ._errors import Error, make
from ._options import Number, number

T = TypeVar("T")
Step = Callable[[Any], Any]
# A weight, the number of the outcome if play ends, and the number of a state.
Move = tuple[Number, int | None, int]

# The outcomes are columns, so this many states are searched for them before any work.
_FIRST_STATES = 10_000
_MOST_STATES_WITHOUT_AN_END = 200_000


@dataclass(frozen=True)
class End:
    """In what a `step` function returns, the end of the game with this outcome."""

    __module__ = "chipgame"

    outcome: Any = "done"


def _is_state(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return not isinstance(value, End)


def _wrong_total(weights: list[Number]) -> Fraction | None:
    """The sum of weights written as probabilities, if it misses 1 by more than rounding."""
    if all(isinstance(weight, int) for weight in weights):
        return None
    values = [Fraction(weight) for weight in weights]
    if not all(0 <= x <= 1 for x in values) or all(x.denominator == 1 for x in values):
        return None
    # As for a die, each decimal may be off by half a unit, but a single place is exact.
    places = next((k for k in range(7) if all(10**k % x.denominator == 0 for x in values)), 7)
    rounding = min(Fraction(len(values), 2 * 10**places), Fraction(1, 20)) if places > 1 else 0
    total = sum(values, Fraction(0))
    return None if abs(total - 1) < max(rounding, Fraction(1, 10**6)) else total


class States(str):
    """The states that were met so far. As the text of a setting, it is the function's name."""

    start: Hashable
    step: Step
    outcomes: list[str]
    _states: list[Hashable]
    _numbers: dict[Hashable, int]
    _moves: dict[int, list[Move]]
    _failures: list[BaseException]
    _lock: threading.RLock

    def __new__(cls, start: Hashable, step: Step) -> "States":
        if not callable(step):
            raise make("`step` must be a function of a state", setting="step")
        if not _is_state(start):
            raise make("`start` must be a state: a hashable value, and no End", setting="start")
        self = super().__new__(cls, getattr(step, "__name__", "step"))
        self.start, self.step, self.outcomes = start, step, []
        self._states, self._numbers, self._moves = [start], {start: 0}, {}
        self._failures, self._lock = [], threading.RLock()
        return self

    def label(self, index: int) -> str:
        return str(self._states[index])

    def value(self, index: int) -> Number:
        """The state itself, for `expect` and the like."""
        state = self._states[index]
        if not isinstance(state, numbers.Number):
            raise make(f"the state {state!r:.60} is no number; end the game in states that are")
        return number("step", state)

    def moves(self, index: int) -> list[Move]:
        """None at all if `step` fails, which stops the library. `run` then raises the failure."""
        try:
            return self._cached(index)
        except BaseException as failure:
            self._failures.append(failure)
            return []

    def _cached(self, index: int) -> list[Move]:
        with self._lock:
            if index not in self._moves:
                self._moves[index] = self._follow(index)
            return self._moves[index]

    def _follow(self, index: int) -> list[Move]:
        follows = self.step(self._states[index])
        if not isinstance(follows, Mapping | list):
            raise make(
                f"`step` gave {follows!r:.60} for {self._states[index]!r:.60}; it must give a dict"
                " from states and Ends to their weights, or a list of equally likely ones",
                setting="step",
            )
        pairs = follows.items() if isinstance(follows, Mapping) else ((to, 1) for to in follows)
        moves: list[Move] = []
        for to, given in pairs:
            try:
                weight = number("step", given)
            except Error as error:
                state = self.label(index)
                message = f"`step` gave the weight {given!s:.60} for {state:.60}: {error}"
                raise make(message, setting="step") from None
            if not weight:
                continue
            if isinstance(to, End):
                if (name := str(to.outcome)) not in self.outcomes:
                    self.outcomes.append(name)
                moves.append((weight, self.outcomes.index(name), index))
            elif not _is_state(to):
                raise make(f"`step` gave {to!r:.60}, but a state must be hashable", setting="step")
            else:
                if self._numbers.setdefault(to, len(self._states)) == len(self._states):
                    self._states.append(to)
                moves.append((weight, None, self._numbers[to]))
        if total := _wrong_total([move[0] for move in moves]):
            raise make(
                f"`step` gave probabilities for {self._states[index]!r:.60} that add up to"
                f" {float(total):.9g}; make them add up to 1, or give whole numbers as weights",
                setting="step",
            )
        return moves

    def run(self, job: Callable[[], T]) -> T:
        """Does work on the game, and begins again if it meets an outcome that was not known."""
        for index, _ in enumerate(self._states):
            if index >= (_FIRST_STATES if self.outcomes else _MOST_STATES_WITHOUT_AN_END):
                break
            self._cached(index)
        if not self.outcomes:
            raise make(f"`step` gave no End for any of {len(self._moves):,} states", setting="step")
        while True:
            known = len(self.outcomes)
            try:
                return job()
            except Error:
                if len(self.outcomes) == known and not self._failures:
                    raise
            finally:
                failures, self._failures = self._failures, []
                if failures:
                    raise failures[0]
