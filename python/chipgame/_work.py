"""The keywords that every call takes: `threads`, `memory` and `progress`."""

import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

from ._errors import make
from ._options import Settings, settings, shown
from ._step import States

T = TypeVar("T")
Work = tuple[int | None, str | None, Callable[[float], object] | None]

KEYWORDS = ("threads", "memory", "progress")
_MOST_THREADS = 1024
# Shorter work shows no bar, and a bar is redrawn no more often than this.
_BAR_SECONDS = 0.5


class _Bar:
    """A progress bar under a notebook's cell, which appears only if the work takes a while."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _BAR_SECONDS
        self._handle: Any = None

    def __call__(self, done: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _BAR_SECONDS
            bar = f'<progress value="{done:.3f}"></progress> {done:.0%}'
            self._show({"text/html": bar, "text/plain": f"{done:.0%}"})

    def _show(self, bundle: dict[str, str]) -> None:
        if self._handle is None:
            self._handle = sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)
        else:
            self._handle.update(bundle, raw=True)

    def close(self) -> None:
        if self._handle is not None:
            self._show({"text/html": "", "text/plain": ""})


def _is_in_notebook() -> bool:
    if "ipykernel" not in sys.modules or "IPython.display" not in sys.modules:
        return False
    return hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _thread_count(threads: Any) -> int:
    if threads not in range(1, _MOST_THREADS + 1):
        raise make(f"`threads` must be from 1 to {_MOST_THREADS}", setting="threads")
    return int(threads)


def perform(job: Callable[[Settings, Work], T], given: Settings, options: dict[str, Any]) -> T:
    """Calls `job` with a game's settings, and the other options as more of them."""

    def run(work: Work) -> T:
        question, rules = given + settings(options), dict(given).get("rules")
        if isinstance(rules, States):
            return rules.run(lambda: job(question, work))
        return job(question, work)

    threads, memory, progress = (options.pop(name, None) for name in KEYWORDS)
    memory = None if memory is None else shown(*settings({"memory": memory})[0])
    threads = None if threads is None else _thread_count(threads)
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise make("`progress` must be a function or False", setting="progress")
    if callable(progress) or progress is False or not _is_in_notebook():
        return run((threads, memory, progress if callable(progress) else None))
    bar = _Bar()
    try:
        return run((threads, memory, bar))
    finally:
        bar.close()
