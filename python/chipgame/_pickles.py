"""Pickles are stored data. Each one names only `load`, and so this module's name and that
function's must never change. Later releases go on reading every earlier version."""

from typing import Any

from ._errors import Error

VERSION = 3


def reduced(kind: str, *parts: Any) -> tuple[Any, ...]:
    """The value for `__reduce__`. Beside what a user gave, it holds only Python's own types."""
    return load, (VERSION, kind, *parts)


def load(version: int, kind: str, *parts: Any) -> Any:
    """The object that `reduced` described."""
    from . import _answers, _formula, _fractions, _game, _native

    if version > VERSION:
        raise Error(f"this pickle has version {version}; a newer chipgame is needed to open it")
    if kind == "game":
        return _game.Game._restored(*parts)
    if kind == "step":
        return _game.Game(start=parts[0], step=parts[1])
    if kind == "fraction":
        return _fractions.in_lowest_terms(*(int(x, 16) if version > 1 else x for x in parts))
    if kind == "formula":
        return _formula.Formula(*parts[: 2 if version > 2 else 1])
    stored, command, settings, formulas = parts
    if version == 1:
        formulas = [{name: text for name, (text, _) in row.items()} for row in formulas]
    if version < 3:
        formulas = [
            {name: _formula.Formula(text) for name, text in row.items()} for row in formulas
        ]
        # Further formulas could then be asked of a game that had a value for `p`.
        settings = settings + [("p", None)] * (command == "formula")
    kinds = {"row": _answers.Row, "result": _answers.Result, "table": _answers.Table}
    view = (kinds | {"matrix": _game.Matrix})[kind]
    return view(_native.Answer.restore(stored), command, settings, formulas)
