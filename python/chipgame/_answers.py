"""Results, tables and their rows: views of the library's answer, whose fields they do not know."""

import html
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, SupportsIndex, TypeVar, overload

from . import _native
from ._errors import InvalidInput, make
from ._formula import Formula, typeset
from ._fractions import shortened
from ._options import Settings, as_keywords, settings
from ._pickles import reduced
from ._step import States
from ._work import Work, perform

if TYPE_CHECKING:
    import pandas

V = TypeVar("V", bound="_View")
# For each row of `formula`, the formula of each name.
Formulas = list[dict[str, Formula]]

FIELDS = frozenset(_native.fields())
# A screen shows no more of a table than this.
_SHOWN_ROWS = 20
_SHOWN_COLUMNS = 30
_SHOWN_LINE = 120


def _narrowed(lines: list[str]) -> list[str]:
    """A table whose long numbers were shortened, without the room that they took."""
    start = len(lines) - lines[::-1].index("") if "" in lines else 0
    rows = [re.split(" {2,}", line.strip()) for line in lines[start:]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    return lines[:start] + ["  ".join(map(str.rjust, row, widths)) for row in rows]


def _on_screen(text: str, is_table: bool = False) -> str:
    lines = shortened(text).rstrip().splitlines()
    if is_table and lines != text.rstrip().splitlines():
        lines = _narrowed(lines)
    return "\n".join(line[:_SHOWN_LINE] + "..." * (len(line) > _SHOWN_LINE) for line in lines)


def _dtype(values: list[Any], keeps_fractions: bool) -> Any:
    known = [value for value in values if value is not None]
    if any(isinstance(value, Fraction) for value in known):
        return object if keeps_fractions or max(map(abs, known)) > 1e308 else float
    if not known:
        return float
    # Beside a missing value, pandas would make whole numbers floats, and truths objects.
    if len(known) < len(values) and all(isinstance(value, int) for value in known):
        whole = "Int64" if max(map(abs, known)) < 2**63 else object
        return "boolean" if isinstance(known[0], bool) else whole
    return None


class _View:
    """An answer, and the question that it answers."""

    __slots__ = ("_answer", "_command", "_formulas", "_settings")
    _KIND: ClassVar[str]

    def __init__(
        self, answer: _native.Answer, command: str, settings: Settings, formulas: Formulas
    ) -> None:
        self._answer, self._command = answer, command
        self._settings, self._formulas = settings, formulas

    def _as(self, kind: type[V]) -> V:
        return kind(self._answer, self._command, self._settings, self._formulas)

    @property
    def columns(self) -> list[str]:
        """The names of the fields, in order."""
        return self._answer.columns()

    @property
    def notes(self) -> list[str]:
        """What else there is to know, such as a seed that was drawn."""
        return self._answer.notes()

    @property
    def passed(self) -> bool:
        """False if `compare` disagrees, or if `verify` found a counterexample."""
        return self._answer.passed()

    def _write(self, format: str, options: dict[str, Any]) -> str:
        text, note = self._answer.write(settings({**options, "format": format}))
        if note:
            warnings.warn(note, stacklevel=3)
        return text

    def to_text(self, **options: Any) -> str:
        """What the command line prints. It takes `caption`."""
        return self._write("text", options)

    def to_json(self) -> str:
        """The command line's JSON."""
        return self._write("json", {})

    def to_csv(self, **options: Any) -> str:
        """The command line's CSV. With `numeric=True` even chosen fractions are decimals."""
        return self._write("csv", options)

    def to_markdown(self, **options: Any) -> str:
        """A Markdown table. It takes `caption`."""
        return self._write("markdown", options)

    def to_latex(self, **options: Any) -> str:
        """A LaTeX table. It takes `caption`, `label`, `standalone`, `raw` and `bare`."""
        return self._write("latex", options)

    def to_typst(self, **options: Any) -> str:
        """A Typst table. It takes `caption`, `label`, `standalone`, `raw` and `bare`."""
        return self._write("typst", options)

    def _column(self, name: str) -> list[Any]:
        entry = self._answer.entry
        return [entry(row, name) for row in range(len(self._answer))]

    def to_pandas(self, *, fractions: bool = False) -> "pandas.DataFrame":
        """A data frame with numeric columns.

        Columns whose names end in `_exact` hold `Fraction`s. Other fractions, such as `p`, become
        floats unless `fractions` is true.
        """
        import pandas

        def series(name: str) -> "pandas.Series[Any]":
            values = self._column(name)
            keeps_fractions = fractions or name.endswith("_exact")
            return pandas.Series(values, dtype=_dtype(values, keeps_fractions))

        return pandas.DataFrame({name: series(name) for name in self.columns})

    def __str__(self) -> str:
        return as_keywords(self._answer.write([])[0].rstrip())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _View) or type(self) is not type(other):
            return NotImplemented
        names = self.columns
        return names == other.columns and all(self._column(n) == other._column(n) for n in names)

    def __reduce__(self) -> tuple[Any, ...]:
        # A function is not stored with its answers, so they cannot be added to.
        is_plain = not isinstance(dict(self._settings).get("rules"), States)
        question = self._settings if is_plain else []
        return reduced(self._KIND, self._answer.store(), self._command, question, self._formulas)

    def _repr_latex_(self) -> str | None:
        def left(row: int, name: str) -> str:
            values = ", ".join(f"{x} = {self._answer.entry(row, x)}" for x in varied)
            return (f"\\mathrm{{{name}}}" + f"({values})" * bool(values)).replace("_", r"\_")

        if not 0 < len(self._formulas) <= _SHOWN_ROWS:
            return None
        given = (name for name in self.columns if not name.endswith(("_formula", "holds_for")))
        varied = [name for name in given if len(set(self._column(name))) > 1]
        rows = enumerate(self._formulas)
        named = [(left(k, name), formula) for k, row in rows for name, formula in row.items()]
        return typeset(named, names_q="q" not in self.columns)

    @property
    def _ipython_display_(self) -> Callable[[], None] | None:
        """Shows formulas as mathematics, to which a notebook would otherwise prefer the HTML."""
        if not (latex := self._repr_latex_()):
            return None
        bundle = {"text/plain": repr(self), "text/latex": latex}
        return lambda: import_module("IPython.display").display(bundle, raw=True)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self.columns)]

    def _missing(self, name: str) -> AttributeError:
        hint = "; name it in `columns`" if name in FIELDS else ""
        return AttributeError(f"this {self._KIND} has no field {name!r}{hint}", name=name, obj=self)


class Row(_View, Mapping[str, Any]):
    """One row: a mapping, as in `row["alice - bob"]`, whose fields are also attributes."""

    __slots__ = ()
    _KIND: ClassVar[str] = "row"

    def __len__(self) -> int:
        return len(self.columns)

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __getitem__(self, name: str) -> Any:
        if self._formulas and name in self._formulas[0]:
            return self._formulas[0][name]
        return self._answer.entry(0, name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in _View.__slots__:
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError:
            raise self._missing(name) from None

    def __repr__(self) -> str:
        fields = (f"{name}={self[name]!r}" for name in self.columns[:_SHOWN_COLUMNS])
        return shortened(f"Row({', '.join(fields)})")


class Result(Row):
    """The answer to one question, such as `solve`. Its fields are attributes.

    A field that the command leaves out by default, such as `rounds_variance`, is computed when it
    is read, for the same seed. To get several at the cost of one, name them in `columns`.
    """

    __slots__ = ()
    _KIND: ClassVar[str] = "result"

    def __getitem__(self, name: str) -> Any:
        try:
            return super().__getitem__(name)
        except KeyError:
            has_own_fields = "rules" in dict(self._settings) and not name.startswith("_")
            if name not in FIELDS and not has_own_fields:
                raise
        question = [setting for setting in self._settings if setting[0] != "columns"]
        if "seed" not in dict(question) and "seed" in self.columns:
            question.append(("seed", self["seed"]))
        # Another run with a seed of its own would not be about the same games.
        if self._command in ("simulate", "compare") and "seed" not in dict(question):
            raise KeyError(name)
        try:
            further = ask(self._command, question, {"columns": name})
        except InvalidInput:
            raise KeyError(name) from None
        return Row.__getitem__(further if isinstance(further, Row) else further[0], name)

    @property
    def notes(self) -> list[str]:
        """What else there is to know, such as a seed that was drawn."""
        values = dict(self)
        names = [f"{x}_exact" for x in values if values[x] is not None]
        missing = [name for name in names if name in values and values[name] is None]
        if not missing or {"exact", "float", "method"} & dict(self._settings).keys():
            return super().notes
        hint = f"`{missing[0]}` is None, as the game is not small; give `exact=True` for fractions"
        return [*super().notes, hint]

    def __repr__(self) -> str:
        return "\n".join([_on_screen(str(self)), *(f"note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


class Table(_View, Sequence[Row]):
    """A sequence of rows. A column is a list: `table.alice` or `table["alice - bob"]`."""

    __slots__ = ()
    _KIND: ClassVar[str] = "table"

    def __len__(self) -> int:
        return len(self._answer)

    @overload
    def __getitem__(self, key: SupportsIndex) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> "Table": ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: SupportsIndex | slice | str) -> "Row | Table | list[Any]":
        if isinstance(key, str):
            if key not in self.columns:
                raise KeyError(key)
            return self._column(key)
        rows = range(len(self))[key]
        if isinstance(rows, int):
            return self._part(Row, rows, rows + 1)
        if rows.step != 1:
            raise make("a table cannot be sliced with a step; make a list of it first")
        return self._part(Table, rows.start, rows.stop)

    def __getattr__(self, name: str) -> list[Any]:
        if name.startswith("__") or name in _View.__slots__:
            raise AttributeError(name)
        if name not in self.columns:
            raise self._missing(name)
        return self._column(name)

    def _part(self, kind: type[V], start: int, end: int) -> V:
        answer = self._answer.part(start, end)
        return kind(answer, self._command, self._settings, self._formulas[start:end])

    def _footer(self) -> str:
        size = f"{len(self):,} rows, {len(self.columns):,} columns"
        is_cut = len(self) > _SHOWN_ROWS or len(self.columns) > _SHOWN_COLUMNS
        return "\n".join([f"[{size}]"] * is_cut + self.notes)

    def __repr__(self) -> str:
        return f"{_on_screen(str(self[:_SHOWN_ROWS]), is_table=True)}\n{self._footer()}".rstrip()

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            shown = (html.escape(_on_screen(cell)) for cell in cells[:_SHOWN_COLUMNS])
            return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in shown)}</tr>"

        body = "".join(line("td", row) for row in self._answer.part(0, _SHOWN_ROWS).cells())
        table = f"<table><thead>{line('th', self.columns)}</thead><tbody>{body}</tbody></table>"
        return table + "".join(f"<p>{html.escape(x)}</p>" for x in self._footer().splitlines())


def _formulas(answer: _native.Answer) -> Formulas:
    return [
        {name: Formula(text, tuple(domain)) for name, text in texts}
        for texts, domain in answer.formulas()
    ]


def ask(command: str, given: Settings, options: dict[str, Any]) -> Result | Table:
    """Runs a command on a game's settings and the keywords of a call."""

    def job(question: Settings, work: Work) -> Result | Table:
        answer = _native.run(command, question, work)
        return (Result if answer.is_record() else Table)(
            answer, command, question, _formulas(answer)
        )

    return perform(job, given, options)
