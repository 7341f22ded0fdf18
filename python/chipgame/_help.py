"""Docstrings and signatures that list a command's keywords, in the library's own words."""

import inspect
import keyword
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from . import _native
from ._options import as_keywords
from ._work import KEYWORDS

F = TypeVar("F", bound=Callable[..., Any])

RULES = {name for name, *_, is_rule in _native.settings("solve") if is_rule}


def _keyword(setting: str) -> str:
    return setting.replace("-", "_") + "_" * keyword.iskeyword(setting)


def with_signature(settings: Iterable[str]) -> Callable[[F], F]:
    """Names the settings that `**options` stands for, so that a notebook knows them."""
    names = dict.fromkeys(map(_keyword, settings))
    keywords = [inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=None) for n in names]

    def sign(function: F) -> F:
        signature = inspect.signature(function)
        *own, others = signature.parameters.values()
        more = [keyword for keyword in keywords if keyword.name not in signature.parameters]
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *more, others])
        return function

    return sign


def with_keywords(
    command: str, shown: Callable[[str], bool] = lambda _: True, more: Iterable[str] = KEYWORDS
) -> Callable[[F], F]:
    """Adds the command's settings to a function's docstring and signature."""
    meanings = {name: text for name, text, *_ in _native.settings(command) if shown(name)}

    def entry(name: str) -> str:
        line = f"{_keyword(name)}: {as_keywords(meanings[name])}"
        return textwrap.fill(line, 88, initial_indent="    ", subsequent_indent="        ")

    def document(function: F) -> F:
        first, _, rest = (function.__doc__ or "").partition("\n")
        prose = f"{first}\n{textwrap.dedent(rest)}".rstrip()
        function.__doc__ = "\n".join([prose, "", "Keywords:", *map(entry, meanings)])
        return with_signature([*meanings, *more])(function)

    return document


def with_figure_keywords(shown: Callable[[str], bool] = lambda _: True) -> Callable[[F], F]:
    """Adds the settings of figures to a function's signature."""
    return with_signature([*filter(shown, _native.figure_settings()), *KEYWORDS])
