"""SymPy reads each guess and tests it on terms far beyond those that it saw."""

from fractions import Fraction
from math import comb
from pathlib import Path

import pytest
import sympy

RULES = Path(__file__).resolve().parents[2] / "examples" / "rules"
RACE = "--steps 1,2 --goal at-least"
RUIN = "--moves '(1,-1)@3 (-1,1)@2' --goal at-least --start 4,n-4"
GUESSES = [
    (RACE, "-n {}", "bob", "1..100"),
    (RACE, "-n {}", "tie", "1..100"),
    ("--steps 0,1 --goal at-least", "-n {}", "rounds", "1..80"),
    ("--steps d3 --players 1 --goal at-least", "-n {}", "rounds", "1..40"),
    ("--steps 1@1,-n@5 --floor 0 --players 1 --goal at-least", "-n {}", "rounds", "1..20"),
    (RUIN, "-n {}", "alice", "5..40"),
    (RUIN, "-n {}", "rounds", "5..40"),
    ("-a 1 -b n-1", "-n {}", "rounds", "3..30"),
    (f"--rules {RULES / 'lead.rules'}", "--let k={}", "alice", "1..30"),
    (f"--rules {RULES / 'lead.rules'}", "--let k={}", "rounds", "1..30"),
]


def assert_recurrence_holds(recurrence, n, at, term):
    side = sympy.sympify(recurrence).subs(n, at)
    assert side.replace(sympy.Function("f"), lambda k: sympy.Rational(term(int(k)))) == 0


@pytest.mark.parametrize(("game", "option", "of", "seen"), GUESSES)
def test_a_guess_holds_far_beyond_its_terms(record, game, option, of, seen):
    [found] = record(f"guess {game} {option.format(seen)} --of {of}")
    assert found["spare_terms"] >= 10
    n = sympy.Symbol("k" if "k=" in option else "n")

    def term(k):
        return record(f"table {game} {option.format(k)} --columns {of}_exact")[0][f"{of}_exact"]

    for at in found["holds_from"], 250:
        if found["closed_form"]:
            assert sympy.sympify(found["closed_form"]).subs(n, at) == sympy.Rational(term(at))
        if found["recurrence"]:
            assert_recurrence_holds(found["recurrence"], n, at, term)


def test_the_recurrence_of_the_race_holds_for_a_sum_of_binomials(record):
    def bob(n):
        short = [Fraction(sum(comb(t, j) for j in range(n - t)), 2**t) for t in range(n + 1)]
        return sum((short[t - 1] - short[t]) * short[t] for t in range(1, n + 1))

    [found] = record(f"guess {RACE} -n 1..60 --of bob")
    assert_recurrence_holds(found["recurrence"], sympy.Symbol("n"), 300, bob)


@pytest.mark.parametrize("ending", ["tex", "typ"])
@pytest.mark.parametrize("page", ["standalone", "one column", "two columns"])
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (f"guess {RACE} -n 1..60 --of bob", "Conjecture"),
        ("guess --steps 1@7,3@2 --goal at-least -n 1..150 --of bob", "Conjecture"),
        (f"guess {RACE} -n 1..99 --of '(alice-1/2)*sqrt(n)'", "0.5182"),
        (f"guess {RUIN} -n 5..40 --of rounds", "Conjecture"),
        (f"guess {RACE} -n 'my_k+r' --let my_k=1..12 --let r=0..1 --in my_k --of bob", "no conj"),
        ("root -a 1 -b 2 -n 4..6 --equation 'alice == 1/2'", "0.57020555767"),
    ],
)
def test_results_are_typeset(run, typeset, command, shown, page, ending):
    standalone = "--standalone" * (page == "standalone")
    run(f"chipgame {command} --caption 'A law' -o out.{ending} {standalone}")
    assert shown in typeset(f"out.{ending}", page)
