"""Pickles, threads, signals, processes, a cluster and a notebook."""

import importlib
import io
import multiprocessing
import operator
import pickle
import queue
import signal
import sys
import threading
from fractions import Fraction
from pathlib import Path

import chipgame
import distributed
import nbclient
import nbformat
import numpy
import pandas
import pytest
from chipgame import Game

HERE = Path(__file__).parent
PAPER = Game(a=2, b=5, n=11)


def one_of_each():
    dice = Game(steps=["d6", {-1: 2, 2: 1}], floor=0, goal="at-least", n=5)
    table = chipgame.table(a=1, b=2, n=range(4, 8), columns="n,alice,alice_exact")
    formulas = Game(a=1, b=2, n=4).formula()
    return {
        "game": dice,
        "rules": Game(rules="start x = 0\nif roll(d6) == 6 { end }"),
        "solved": PAPER.solve(),
        "played": PAPER.simulate(games=300_000, seed=1),
        "table": table,
        "row": table[3],
        "formulas": formulas,
        "formula": formulas.bob,
        "matrix": Game(a=1, b=2, n=4).matrix(),
        "restricted": chipgame.formula(steps="1@3*p,2@1-3*p", players=1, goal="at-least", n=2),
        "values": Game(
            moves={(1, 0): 0.25, (0, 1): Fraction(3, 4)}, goal="at-least", n="k", let={"k": 1}
        ),
        "long": Game(a=2, b=5, n=53).solve(exact=True).alice_exact,
    }


def test_everything_pickles():
    for name, thing in one_of_each().items():
        copy = pickle.loads(pickle.dumps(thing))
        assert (copy, type(copy), repr(copy)) == (thing, type(thing), repr(thing)), name
        assert str(copy) == str(thing)
        assert not hasattr(thing, "to_latex") or copy.to_latex() == thing.to_latex()
    with pytest.raises(chipgame.InvalidInput) as raised:
        Game(a=1, b=2, n=0)
    assert pickle.loads(pickle.dumps(raised.value)).setting == "n"


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_pickle_of_each_version_still_opens(version):
    """A file holds `one_of_each()` as its release wrote it. It must never be rewritten."""
    stored = pickle.loads((HERE / f"version-{version}.pickle").read_bytes())
    now = one_of_each()
    assert [stored[name] for name in ("game", "formula", "long")] == [
        now["game"],
        now["formula"],
        now["long"],
    ]
    assert stored["solved"].alice_exact == Fraction(263147325727, 524679394454)
    assert stored["played"].alice_wins == 150_300
    assert stored["table"].alice_exact[3] == stored["row"].alice_exact == Fraction(127, 250)
    assert stored["table"].to_csv() == now["table"].to_csv()
    assert stored["formulas"].bob == now["formula"]
    assert stored["matrix"].to_sympy() == now["matrix"].to_sympy()
    assert stored["game"].solve() == now["game"].solve()
    assert stored["solved"].tie_exact == stored["solved"].alice_exact - stored["solved"].bob_exact
    for name in ("solved", "played", "table", "row", "formulas", "matrix"):
        for write in ("to_text", "to_json", "to_csv", "to_markdown", "to_latex", "to_typst"):
            assert getattr(stored[name], write)()
        assert repr(stored[name])
    assert version < 2 or stored["rules"].solve().rounds_exact == 6
    assert version < 3 or stored["restricted"].rounds.domain == ((0, Fraction(1, 3)),)
    assert version < 3 or stored["values"].solve().alice_exact == Fraction(1, 4)


class Strict(pickle.Unpickler):
    def find_class(self, module, name):
        assert (module, name) == ("chipgame._pickles", "load") or module in sys.stdlib_module_names
        return super().find_class(module, name)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_holds_plain_types_and_numbers_of_any_size(protocol):
    huge = 10**5000
    game = Game(steps={1: huge, 2: Fraction(1, huge)}, n=numpy.int8(2), goal=numpy.str_("at-least"))
    table = chipgame.table(a=1, b=2, n=range(4, 6), p=numpy.array([0.25]), columns="n")
    things = [game, game.solve(), table]
    stored = pickle.dumps(things, protocol, fix_imports=False)
    assert Strict(io.BytesIO(stored)).load() == things


def test_a_game_that_is_now_refused_still_opens():
    load, _ = PAPER.__reduce__()
    game = load(2, "game", [("steps", "1@30%,2"), ("goal", "at-least"), ("n", "5")])
    assert game in {pickle.loads(pickle.dumps(game))}
    assert "1@30%,2" in str(game)
    with pytest.raises(chipgame.InvalidInput, match="add up to 1"):
        game.solve()
    assert game.replace(steps="1@3,2@7") == Game(steps={1: 0.3, 2: 0.7}, goal="at-least", n=5)


def test_a_pickle_from_the_future_is_refused():
    load, (version, *parts) = PAPER.__reduce__()
    with pytest.raises(chipgame.Error, match="newer"):
        load(version + 1, *parts)


def drawn_seed(_):
    return PAPER.simulate(games=1, threads=1, progress=False).seed


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_workers_draw_seeds_of_their_own():
    seeds = [drawn_seed(None)]
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        seeds += pool.map(drawn_seed, range(4), chunksize=1)
    assert len(set(seeds)) == 5


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_work_after_the_parent_has_used_threads(method):
    simulate = operator.methodcaller("simulate", games=10**6, seed=1, threads=2)
    games = [PAPER, Game(steps="d6", goal="at-least", n=20)]
    expected = [simulate(game) for game in games]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(simulate, games).get(timeout=300) == expected


ENDLESS_WORK = [
    lambda **options: PAPER.simulate(games=1e15, **options),
    lambda **options: chipgame.verify(max=10_000, **options),
    lambda **options: chipgame.table(n=range(900, 5000), columns="alice_exact", **options),
]


@pytest.fixture
def _ctrl_c_interrupts():
    """A shell starts its background jobs with this signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_ctrl_c_interrupts")
@pytest.mark.parametrize("work", ENDLESS_WORK)
def test_another_thread_runs_meanwhile_and_its_ctrl_c_stops_the_work(work):
    # A built-in callback runs no bytecode, so the signal is seen only if the binding looks for it.
    heard = queue.SimpleQueue()

    def interrupt_once_begun():
        heard.get()
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt_once_begun, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        work(progress=heard.put)


def test_an_exception_in_the_progress_function_stops_the_work():
    with pytest.raises(ZeroDivisionError):
        PAPER.simulate(games=1e15, progress=lambda done: done / 0)


def test_shards_on_a_cluster_give_the_whole_table(monkeypatch):
    monkeypatch.syspath_prepend(HERE.parent / "examples")
    example = importlib.import_module("dask_table")
    columns, options = (
        ["a", "b", "n", "alice", "bob_exact", "alice_wins"],
        {"games": 100, "seed": 1},
    )
    whole = chipgame.table(n=range(3, 13), columns=["index", *columns], **options).to_pandas()
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **local) as cluster, cluster.get_client() as client:
        merged = example.sharded_table(client, 5, columns, n=range(3, 13), **options)
    pandas.testing.assert_frame_equal(merged, whole.set_index("index"), check_exact=True)


def test_the_notebook_runs_and_shows_its_results_and_progress():
    notebook = nbformat.read(HERE.parent / "examples/conjecture.ipynb", as_version=4)
    until_the_bar_is_drawn = """
import IPython.display
show = IPython.display.display
def show_and_stop(*arguments, **options):
    show(*arguments, **options)
    raise InterruptedError
IPython.display.display = show_and_stop
try:
    game.simulate(games=1e15)
except InterruptedError:
    pass
"""
    for source in ("chipgame.Game(a=1, b=2, n=4).formula()", until_the_bar_is_drawn):
        notebook.cells.append(nbformat.v4.new_code_cell(source))
    nbclient.execute(notebook)
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert {"text/html", "text/latex", "image/svg+xml"} <= {kind for data in shown for kind in data}
    assert [set(out.data) for out in notebook.cells[-2].outputs] == [{"text/plain", "text/latex"}]
    assert "<progress" in shown[-1]["text/html"]
