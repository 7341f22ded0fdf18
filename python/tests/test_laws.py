"""Roots, guesses, quantiles and means at the last position."""

import pickle
from fractions import Fraction

import chipgame
import pytest
import sympy


def test_roots_are_those_of_the_formula():
    game = chipgame.Game(a=1, b=2, n=5)
    p = sympy.Symbol("p")
    top = sympy.numer(sympy.together(sympy.sympify(str(game.formula().alice)) - sympy.S.Half))
    expected = [x for x in sympy.real_roots(top, p) if 0 < x < 1]
    found = game.root("alice == 1/2")
    assert found.complete == [True, True]
    for row, root in zip(found, expected, strict=True):
        assert sympy.Rational(row.root_lower) < root < sympy.Rational(row.root_upper)
    assert len(game.root("alice == 1/2", between=(Fraction(2, 3), 1))) == 1


def test_a_root_in_a_parameter_of_rules_is_a_fraction():
    rules = "let w = 1; start x = 0; if roll(0@w, 1@3) == 0 { end }"
    found = chipgame.root("rounds == 10", rules=rules, for_="w", between="0..5")
    assert found.root_exact == [Fraction(1, 3)]
    nothing = chipgame.root("rounds == 1/2", rules=rules, for_="w", between=(0, 5))
    assert len(nothing) == 0
    assert "no root" in nothing.notes[0]


def test_an_equation_that_always_holds_has_a_row_that_says_so():
    (row,) = chipgame.Game(a=1, b=2, n=5).root("alice + bob == 1")
    assert row.root is None
    assert "everywhere" in row.status


def test_a_guess_survives_pickling_in_every_format():
    ruin = {"moves": "(1,-1) (-1,1)", "goal": "at-least", "start": "k,n-k"}
    found = chipgame.guess("rounds", n=[20, 30], let={"k": "1..n-1"}, in_="k", **ruin)
    assert (found.n, found.closed_form) == ([20, 30], ["k*(20 - k)", "k*(30 - k)"])
    copy = pickle.loads(pickle.dumps(found))
    for write in ["to_text", "to_json", "to_csv", "to_markdown", "to_latex", "to_typst"]:
        assert getattr(copy, write)() == getattr(found, write)()
        assert "conjecture" in getattr(found, write)().lower()
    with pytest.raises(chipgame.InvalidInput, match="at least 11 terms"):
        chipgame.guess("rounds", n=5, let={"k": range(1, 5)}, **ruin)


def test_quantiles_and_means_at_the_end():
    columns = ["rounds_median", "rounds_quantile(0.9) as most", "expect(alice_chips) as total"]
    row = chipgame.table(steps="d2", players=1, goal="at-least", n=2, columns=columns)[0]
    assert (row.rounds_median, row.most, row.total) == (1, 2, 2.25)
