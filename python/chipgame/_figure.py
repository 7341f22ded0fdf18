"""Figures."""

import warnings
from os import PathLike
from pathlib import PurePath

from . import _native
from ._errors import InvalidInput


class Figure:
    """A figure. It shows itself in a notebook."""

    __slots__ = ("_drawing",)

    def __init__(self, drawing: _native.Drawing) -> None:
        self._drawing = drawing

    @property
    def notes(self) -> list[str]:
        """What else there is to know, such as a seed that was drawn."""
        return self._drawing.notes()

    def _warn(self, picture: str, stacklevel: int) -> None:
        if note := self._drawing.warning(picture):
            warnings.warn(note, stacklevel=stacklevel)

    def _render(self, picture: str) -> bytes:
        self._warn(picture, stacklevel=4)
        return self._drawing.render(picture)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a file whose name ends in .svg, .png, .pdf, or .tex for TikZ."""
        self._drawing.save(path)
        self._warn(PurePath(path).suffix[1:], stacklevel=3)

    def to_svg(self) -> str:
        """The figure as SVG."""
        return self._render("svg").decode()

    def to_tikz(self) -> str:
        """The figure as a TikZ picture."""
        return self._render("tikz").decode()

    def to_png(self) -> bytes:
        """The figure as PNG."""
        return self._render("png")

    def to_pdf(self) -> bytes:
        """The figure as a vector PDF."""
        return self._render("pdf")

    def __repr__(self) -> str:
        return "<chipgame.Figure: use .save(path), or show it in a notebook>"

    def _repr_svg_(self) -> str | None:
        try:
            return self.to_svg()
        except InvalidInput:
            # A figure with `raw` words is for TikZ alone.
            return None
