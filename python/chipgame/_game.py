"""One game, and the questions that can be put to it."""

import contextlib
import html
import warnings
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, ClassVar, cast

from . import _native
from ._answers import FIELDS, Result, Table, ask
from ._errors import Error, InvalidInput, make
from ._figure import Figure
from ._help import RULES, F, with_figure_keywords, with_keywords, with_signature
from ._options import Settings, settings, shown
from ._pickles import reduced
from ._step import States, Step
from ._work import perform

_SHOWN_CHARACTERS = 60


def _method(command: str) -> Callable[[F], F]:
    return with_keywords(command, lambda name: name not in RULES)


def _as_settings(rules: dict[str, Any]) -> Settings:
    for name in rules.keys() - RULES:
        known = ", ".join(sorted(RULES))
        raise make(f"`{name}` is no rule of a game; the rules are {known}", setting=name)
    return settings(rules)


class Matrix(Table):
    """A transition matrix. The first column names the state that a row is from."""

    __slots__ = ()
    _KIND: ClassVar[str] = "matrix"

    @property
    def states(self) -> list[str]:
        """The names of the states, in the order of the rows and of the columns."""
        return self.columns[1:]

    def to_scipy(self) -> Any:
        """The probabilities as a sparse array of floats."""
        from scipy.sparse import csr_array

        return csr_array(csr_array([[float(x) for x in self[state]] for state in self.states]).T)

    def to_sympy(self) -> Any:
        """The probabilities as an exact SymPy matrix."""
        import sympy

        return sympy.Matrix([self[state] for state in self.states]).T


class Game:
    """The rules of one game: a coin with `a` and `b`, a die each with `steps`, or joint `moves`.

    Any other game has `rules`, a path or a text, or a `start` and a function `step` that gives the
    weights of what follows a state.

    >>> Game(a=2, b=5, n=11, p="1/3") == Game(moves={(2, 5): 1, (5, 2): 2}, goal="multiple", n=11)
    True
    >>> Game(steps=[-1, 2], floor=0, goal="at-least", n=3).solve().alice_exact
    Fraction(506, 871)

    Each method is a command of the command line, and takes its options as keywords. All of them
    also take `threads`, `memory`, and `progress`, a function that hears how much of the work
    is done. The rules are attributes, such as `game.n`.
    """

    __slots__ = ("_rules", "_settings")

    _settings: Settings
    _rules: Hashable

    @with_keywords("solve", RULES.__contains__, more=())
    def __init__(self, *, step: Step | None = None, **rules: Any) -> None:
        """Checks the rules. A die is a string, a list of faces, or a mapping to their weights."""
        if step is not None:
            if rules.keys() != {"start"}:
                raise make("`step` needs a `start`, and takes no other rule", setting="step")
            self._settings = [("rules", States(rules["start"], step))]
            self._rules = (rules["start"], step)
            return
        self._settings = _as_settings(rules)
        self._identify()

    def _identify(self) -> None:
        """Checks the settings. A game that is not built in is known by how they are written."""
        self._rules = _native.rules(self._settings) or tuple(sorted(self._written()))

    def _written(self) -> list[tuple[str, str]]:
        return [(name, shown(name, value)) for name, value in self._settings]

    def _function(self) -> dict[str, Any]:
        """The `start` and the `step`, if a function is the rules."""
        states = dict(self._settings).get("rules")
        return {"start": states.start, "step": states.step} if isinstance(states, States) else {}

    @classmethod
    def _restored(cls, settings: Settings) -> "Game":
        """A pickled game opens even if its rules are now refused. Its methods give the refusal."""
        game = cls.__new__(cls)
        game._settings = settings
        try:
            game._identify()
        except Error:
            game._rules = tuple(sorted(game._written()))
        return game

    def _without(self, unknown: Any) -> Settings:
        """The settings, for a question in which this parameter stays a symbol."""
        return [*self._settings, (str(unknown).strip(), None)]

    def _for_chain(self, options: dict[str, Any]) -> Settings:
        is_symbolic = str(options.get("symbolic")).strip().lower() == "true"
        return self._without("p") if is_symbolic else self._settings

    @with_signature(sorted(RULES))
    def replace(self, **rules: Any) -> "Game":
        """The game with some rules changed. None takes one away."""
        if function := self._function():
            return Game(**function | rules)
        game = Game.__new__(Game)
        game._settings = [kept for kept in self._settings if kept[0] not in rules]
        game._settings += _as_settings(rules)
        game._identify()
        return game

    @_method("solve")
    def solve(self, **options: Any) -> Result:
        """The odds from the Markov chain: exact for small games, and always with proven bounds."""
        return cast(Result, ask("solve", self._settings, options))

    @_method("simulate")
    def simulate(self, **options: Any) -> Result:
        """The odds from played games."""
        return cast(Result, ask("simulate", self._settings, options))

    @_method("compare")
    def compare(self, **options: Any) -> Result:
        """The solver, the simulator and the theorem side by side, with the verdict `consistent`."""
        return cast(Result, ask("compare", self._settings, options))

    @_method("formula")
    def formula(self, **options: Any) -> Result:
        """The odds as rational functions of `p`. `alice`, `bob` and `rounds` are `Formula`s."""
        return cast(Result, ask("formula", self._without("p"), options))

    @_method("root")
    def root(self, equation: str, **options: Any) -> Table:
        """A row for each value of `p`, or of the parameter `for_`, at which an equation holds."""
        given = self._without(options.get("for_") or options.get("for") or "p")
        return cast(Table, ask("root", given, {"equation": equation, **options}))

    @_method("reach")
    def reach(self, **options: Any) -> Any:
        """Which positions occur in the paper's game: a `Result`, or with `list` a `Table`."""
        return ask("reach", self._settings, options)

    @_method("play")
    def play(self, **options: Any) -> Table:
        """One game, with a row for each round."""
        return cast(Table, ask("play", self._settings, options))

    @_method("lengths")
    def lengths(self, **options: Any) -> Table:
        """The probability that each player wins in each round."""
        return cast(Table, ask("lengths", self._settings, options))

    @_method("distribution")
    def distribution(self, of: str, **options: Any) -> Table:
        """The probability of each value of a quantity, such as "total given stands"."""
        return cast(Table, ask("distribution", self._settings, {"of": of, **options}))

    @_method("endings")
    def endings(self, **options: Any) -> Table:
        """The probability of each last position."""
        return cast(Table, ask("endings", self._settings, options))

    @_method("positions")
    def positions(self, **options: Any) -> Table:
        """The odds and the mean length from each position, and how often it is visited."""
        return cast(Table, ask("positions", self._settings, options))

    @_method("matrix")
    def matrix(self, **options: Any) -> Matrix:
        """The labelled transition matrix, in fractions."""
        return ask("matrix", self._for_chain(options), options)._as(Matrix)

    @with_figure_keywords(lambda name: name not in RULES)
    def plot(self, figure: str, **options: Any) -> Figure:
        """A figure of this game, such as "chain", "lengths", "distribution" or "convergence".

        The keywords are those of `chipgame plot`, such as `width`, `title` and `log`.
        """
        return Figure(perform(partial(_native.plot, figure), self._for_chain(options), options))

    def export(
        self, to: str, *, threads: int | None = None, memory: Any = None, progress: Any = None
    ) -> str:
        """The chain for another tool: `to` is "prism", "mtx" or "dot"."""
        options = {"threads": threads, "memory": memory, "progress": progress}
        text, note = perform(partial(_native.export, to), self._settings, options)
        if note:
            warnings.warn(note, stacklevel=2)
        return text

    def __getattr__(self, name: str) -> Any:
        """A rule: its value if it is a field, and otherwise its text. An unused one is None."""
        if name not in RULES and name != "step":
            raise AttributeError(f"a game has no rule {name!r}", name=name, obj=self)
        if function := self._function():
            return function.get(name)
        if name in FIELDS and name != "rules":
            # With `rules`, only the parameters that they declare are fields.
            with contextlib.suppress(InvalidInput):
                return ask("solve", self._settings, {"columns": name})[name]
        texts = [text for given, text in self._written() if given == name]
        values = [int(text) if text.removeprefix("-").isdigit() else text for text in texts]
        return values if len(values) > 1 else next(iter(values), None)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *RULES]

    def __eq__(self, other: object) -> bool:
        return self._rules == other._rules if isinstance(other, Game) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._rules)

    def __str__(self) -> str:
        if isinstance(self._rules, _native.Rules):
            return self._rules.in_words().rstrip()
        if not self.rules:
            return repr(self)
        given = (f"{n}={text}".removeprefix("let=") for n, text in self._written() if n != "rules")
        return "\n".join([self.rules.rstrip(), *(f"# with {text}" for text in given)])

    def __repr__(self) -> str:
        def short(text: str) -> str:
            text = text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."
            return text if text.removeprefix("-").isdigit() else repr(text)

        if function := self._function():
            return f"Game(start={function['start']!r}, step={self._settings[0][1]})"
        texts: dict[str, list[str]] = {}
        for name, text in self._written():
            texts.setdefault(name, []).append(short(text))
        rules = (
            f"{n}={x[0]}" if len(x) == 1 else f"{n}=[{', '.join(x)}]" for n, x in texts.items()
        )
        return f"Game({', '.join(rules)})"

    def _repr_html_(self) -> str:
        tag = "p" if isinstance(self._rules, _native.Rules) else "pre"
        return f"<{tag}>{html.escape(str(self))}</{tag}>"

    def __reduce__(self) -> tuple[Any, ...]:
        function = self._function()
        return reduced("step", *function.values()) if function else reduced("game", self._settings)
