"""Values as people really pass them, and what bad ones raise."""

import contextlib
import inspect
import itertools
from decimal import Decimal
from fractions import Fraction

import chipgame
import icepool
import numpy
import pandas
import pytest
import sympy
from chipgame import Game
from IPython.core.completer import IPCompleter, provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell

TENTHS = [0.1, "10%", Fraction(1, 10), Decimal("0.1"), numpy.float64(0.1), numpy.float32(0.1)]
TENTHS += [sympy.Rational(1, 10), sympy.Float(0.1), numpy.array(0.1)]
ELEVENS = [11.0, "11", Fraction(11), numpy.int8(11), numpy.float32(11), sympy.Integer(11)]
D6S = ["1..6", range(1, 7), [1, 2, 3, 4, 5, 6], numpy.arange(1, 7), icepool.d6, {6, 5, 4, 3, 2, 1}]
D6S += [
    dict.fromkeys(range(1, 7), Fraction(1, 6)),
    ["d6", icepool.d6],
    numpy.array([range(1, 7)] * 2),
]


@pytest.mark.parametrize("p", TENTHS, ids=repr)
def test_a_probability_is_read_exactly(p):
    assert Game(a=1, b=2, n=4, p=p).solve().p == Fraction(1, 10)


@pytest.mark.parametrize(
    ("p", "meant"),
    [
        (1 / 3, "1/3"),
        (sympy.Float(1 / 3), "1/3"),
        (numpy.float32(1 / 3), "1/3"),
        (1 / 365, "1/365"),
        (1 - 364 / 365, "1/365"),
        (18 / 37, "18/37"),
        (1 - 0.7, "0.3"),
        (1 - 0.9999, "0.0001"),
        (0.1 + 0.2, "0.3"),
        (1e-7, "1e-7"),
        (3e-20, "3e-20"),
        (2**-20, "1/1048576"),
        (0.333333333333333, "0.333333333333333"),
        (0.999999999999999, "0.999999999999999"),
        (0.5**0.5, "0.7071067811865476"),
    ],
)
def test_a_float_is_the_number_that_was_meant(p, meant):
    assert Game(a=1, b=2, n=4, p=p).p == Fraction(meant)


def test_every_simple_fraction_survives_as_a_float():
    meant = sorted({Fraction(top, bottom) for bottom in range(2, 120) for top in range(1, bottom)})
    for floats in ([float(p) for p in meant], [1 - float(1 - p) for p in meant]):
        assert chipgame.table(a=1, b=2, n=4, p=floats, columns="p").p == meant


@pytest.mark.parametrize("n", ELEVENS, ids=repr)
def test_whole_numbers(n):
    assert Game(a=2, b=5, n=n) == Game(a=2, b=5, n=11)


@pytest.mark.parametrize("die", D6S, ids=lambda die: type(die).__name__)
def test_dice(die):
    assert Game(steps=die, goal="at-least", n=6).solve().alice_exact == Fraction(42078967, 60466176)


def test_weights_moves_and_lists():
    def race(**rules):
        return Game(goal="at-least", n=20, **rules)

    assert race(steps=2 @ icepool.d6) == race(steps="2d6") != race(steps="d12")
    assert race(steps={-1: 2, 2: 1}) == race(steps=[-1, -1, 2]) == race(steps={-1: 2 / 3, 2: 1 / 3})
    p = sympy.Symbol("p")
    assert race(steps={-1: 1 - p**2, 2: p**2}, p=0.5) == race(steps="-1@3,2")
    assert race(moves=[(1, 2), (2, 1), (3, 3)]) == race(moves="(1,2) (2,1) (3,3)")
    assert race(steps="1..k", let={"k": 6}, start=(1, 0)) == race(steps="d6", start="1,0")
    assert race(steps=["d6", "d8"]).replace(n=5) == Game(steps=["d6", "d8"], goal="at-least", n=5)


def test_a_list_within_a_die_is_refused():
    with pytest.raises(chipgame.InvalidInput, match="nested"):
        Game(steps={(1, 2): 1, (2, 1): 1}, goal="at-least", n=5)


def test_a_weight_of_any_size_crosses_whole():
    """One step in w + 1 is a 1, and takes a second round."""
    w = 10**5000
    solved = Game(steps={1: 1, 2: w}, players=1, goal="at-least", n=2).solve(exact=True)
    assert solved.rounds_exact == 1 + Fraction(1, w + 1)
    ends = {chipgame.End("rare"): 1, chipgame.End("usual"): w}
    assert Game(start=0, step=lambda _: ends).solve(exact=True).rare_exact == Fraction(1, w + 1)


def test_a_decimal_is_printed_as_it_was_given():
    for p, printed in [(0.3, "0.3"), (Decimal("0.3"), "0.3"), (Fraction(3, 10), "{3}{10}")]:
        assert printed in chipgame.table(a=1, b=2, n=4, p=p, columns="p").to_latex()


def test_ranges():
    def targets(n):
        return chipgame.table(a=1, b=2, n=n, columns="n").n

    assert targets(range(3, 12, 4)) == targets(range(11, 2, -4)) == targets("3..11:4") == [3, 7, 11]
    assert targets([10, 100]) == targets(x for x in (10, 100)) == [10, 100]
    sweep = chipgame.table(steps="1..k", let={"k": range(2, 5)}, goal="at-least", n=5, columns="k")
    assert sweep.k == [2, 3, 4]


@pytest.mark.parametrize(
    ("call", "keyword"),
    [
        (lambda: Game(a=5, b=2, n=11), "a"),
        (lambda: Game(a=1, b=2, n=7.5), "n"),
        (lambda: Game(a=1, b=2, n=[10, 100]), "n"),
        (lambda: Game(a=1, b=2, n=7, exact=True), "exact"),
        (lambda: Game(steps="d6", n=7), "goal"),
        (lambda: Game(steps=[], n=7, goal="multiple"), "steps"),
        (lambda: Game(steps=itertools.count(), n=7, goal="multiple"), "steps"),
        (lambda: Game(a=1, b=2, n=7).solve(time_limit=-1), "time_limit"),
        (lambda: Game(a=1, b=2, n=7).simulate(max_rounds=0), "max_rounds"),
        (lambda: Game(a=1, b=2, n=7).simulate(threads=0), "threads"),
    ],
)
def test_an_error_names_the_keyword(call, keyword):
    with pytest.raises(ValueError, match=f"`{keyword}") as raised:
        call()
    assert isinstance(raised.value, chipgame.Error)
    assert raised.value.setting == keyword
    assert "--" not in str(raised.value)


def test_a_refusal_is_no_value_error():
    with pytest.raises(chipgame.Error) as raised:
        Game(a=2, b=5, n=999_999_937).solve(exact=True)
    assert not isinstance(raised.value, ValueError)


def test_no_value_of_any_keyword_panics():
    nested = []
    nested.append(nested)
    values = [-1, 0, 2**64, 10**5000, float("nan"), float("inf"), 1e308, 1j, "", "(" * 9999, "\0é"]
    values += [True, b"1", object(), {}, {(): ()}, [[]], [None], nested, range(0), range(10**30)]
    game = {"a": 1, "b": 2, "n": 4}
    for name, *_ in chipgame._native.settings("compare"):
        for value in values:
            with contextlib.suppress(chipgame.Error):
                if name in chipgame._help.RULES:
                    Game(**game | {name: value})
                else:
                    Game(**game).compare(**{"games": 10, name: value})


def test_a_series_with_an_index_of_its_own_must_be_a_count():
    def race(steps):
        return Game(steps=steps, goal="at-least", n=5)

    for rolls in ([1, 1, 2], [0, 0, 1]):
        assert (
            race(pandas.Series(rolls).value_counts()) == race(pandas.Series(rolls)) == race(rolls)
        )
    assert race(pandas.Series([1, 1, 2]).value_counts()).solve().alice == pytest.approx(
        0.700655, 1e-6
    )
    rolls = pandas.DataFrame({"roll": [1, 2, 2, 5, 6], "weight": 1})
    filtered, summed = rolls.roll[rolls.roll > 1], rolls.groupby("roll").weight.sum()
    for unclear in (filtered, summed, [pandas.Series({1: 2, 2: 1}), "d6"]):
        with pytest.raises(chipgame.InvalidInput, match=r"\.tolist\(\).*\.to_dict\(\)"):
            race(unclear)
    assert race(filtered.tolist()) == race("2,2,5,6")
    assert race(summed.to_dict()) == race(rolls.roll.value_counts(normalize=True))
    targets = pandas.Series([3, 4, 5])
    assert chipgame.table(a=1, b=2, n=targets[targets > 3], columns="n").n == [4, 5]
    moves = pandas.DataFrame({"alice": [1, 1, 2], "bob": [2, 2, 1]})
    for given in (moves, moves.value_counts()):
        assert Game(moves=given, goal="multiple", n=7) == Game(a=1, b=2, n=7, p="2/3")


def test_a_coin_of_icepool_has_the_faces_0_and_1():
    rules = {"goal": "at-least", "n": 3}
    assert Game(steps=icepool.coin(1, 3), **rules) == Game(steps="0@2,1", **rules)


def test_containers_may_be_long():
    biases = numpy.linspace(0, 1, 102)
    assert chipgame.table(a=1, b=2, n=4, p=biases, columns="p").p == [
        Fraction(k, 101) for k in range(102)
    ]
    assert chipgame.table(a=1, b=2, n=list(range(3, 1000)), columns="n").n == list(range(3, 1000))
    rules = {"goal": "at-least", "n": 5}
    assert Game(steps=30 @ icepool.d6, **rules) == Game(steps="30d6", **rules)
    assert Game(steps=numpy.arange(1, 100_001), **rules) == Game(steps="d100000", **rules)
    moves = list(itertools.product(range(1, 7), repeat=3))
    dice = Game(steps="d6", players=3, **rules)
    assert Game(moves=moves, **rules).solve().carol_exact == dice.solve().carol_exact
    weights = {face: 2 / face**4 for face in range(1, 82)}
    exact = {face: Fraction(2, face**4) for face in weights}
    once = Game(steps=weights, players=1, goal="at-least", n=2).solve(exact=True)
    assert once.rounds_exact == 1 + exact[1] / sum(exact.values())


def test_pandas_reads_a_table_as_its_values():
    table = chipgame.table(a=1, b=2, n=[4, 7], columns="n,alice")
    assert pandas.DataFrame(table).to_dict("list") == {"n": [4, 7], "alice": [0.5, 0.508]}


def test_a_refusal_names_the_real_cause():
    with pytest.raises(ValueError, match="`steps` has a NaN"):
        Game(steps={1: float("nan"), 2: 1}, goal="at-least", n=5)
    with pytest.raises(ValueError, match=r"formula\(\)"):
        Game(a=1, b=2, n=5, p=sympy.Symbol("p"))


def test_the_memory_can_be_set():
    for memory in ("2MB", 2_000_000):
        with pytest.raises(chipgame.Error, match="`memory` allows 2 MB"):
            Game(a=2, b=5, n=1999).export("mtx", memory=memory)
    assert Game(a=1, b=2, n=7).solve(memory="1GB").alice == 0.508


def test_keywords_complete_in_a_notebook():
    game = Game(a=1, b=2, n=7)
    completer = IPCompleter(InteractiveShell.instance(), {"game": game, "chipgame": chipgame})
    for typed, keyword in [
        ("game.solve(time_", "time_limit="),
        ("game.plot('chain', font", "font_size="),
        ("chipgame.Game(ste", "steps="),
        ("chipgame.table(mem", "memory="),
    ]:
        with provisionalcompleter():
            assert keyword in [found.text for found in completer.completions(typed, len(typed))]
    assert "games" not in inspect.signature(game.solve).parameters


def test_a_game_shows_its_rules():
    game = Game(a=1, b=2, n="3+4")
    assert (game.a, game.m, game.n, game.p, game.goal) == (1, 7, 7, Fraction(1, 2), "multiple")
    dice = Game(steps="d6-3", floor=-2, goal="at-least", n=9, players=3)
    assert (dice.steps, dice.floor, dice.n, dice.players, dice.a) == ("d6-3", -2, 9, 3, None)
    assert "n" in dir(game)
    assert not hasattr(game, "alice")
