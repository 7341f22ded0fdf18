"""Storm, SciPy, SymPy, Graphviz and GNU parallel read the output and reach the same answers."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import stormpy
import sympy

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RULES = [
    f"--coins {coins} --goal {goal}"
    for coins in ("shared", "independent")
    for goal in ("multiple", "at-least")
]
GAMES = [f"-a 2 -b 5 -m 9 -n 11 {rules}" for rules in RULES] + [
    "-a 2 -b 5 -n 11",
    "-a 2 -b 4 -m 12 -n 6",
    "-a 0 -b 2 -m 7 -n 10 --coins independent --goal at-least",
]


@pytest.mark.parametrize("p", ["1/2", "1/3", "1e-20", "1"])
@pytest.mark.parametrize("game", GAMES[:-1])
def test_storm_gets_our_fractions(run, record, game, p):
    run(f"chipgame export {game} -p {p} --to prism -o game.pm")
    program = stormpy.parse_prism_program("game.pm")
    queries = 'P=? [F "alice"]; P=? [F "bob"]; R{"rounds"}=? [F "alice" | "bob"]'
    properties = stormpy.parse_properties(queries, program)
    model = stormpy.build_model[stormpy.Rational](program, properties)
    ours = record(f"solve {game} -p {p} --exact")
    for name, query in zip(("alice", "bob", "rounds"), properties, strict=True):
        result = stormpy.model_checking(model, query, environment=stormpy.environments.exact())
        assert str(result.get_value(model.initial_states[0])) == ours[f"{name}_exact"]


@pytest.mark.parametrize("game", GAMES)
def test_scipy_solves_the_matrix(run, record, game):
    run(f"chipgame export {game} -p 0.3 --to mtx -o game.mtx")
    matrix = scipy.io.mmread("game.mtx", spmatrix=False).toarray()
    assert matrix.sum(axis=1) == pytest.approx(1)
    states = len(matrix) - 2
    ends = np.column_stack([matrix[:states, states:], np.ones(states)])
    theirs = np.linalg.solve(np.eye(states) - matrix[:states, :states], ends)[0]
    ours = record(f"solve {game} -p 0.3")
    assert theirs == pytest.approx([ours["alice"], ours["bob"], ours["rounds"]], rel=1e-12)


@pytest.mark.parametrize("game", GAMES)
def test_sympy_reads_the_formulas_in_lowest_terms(record, game):
    formulas, ours = record(f"formula {game}"), record(f"solve {game} -p 3/7 --exact")
    p = sympy.Symbol("p")
    for name in ("alice", "bob", "rounds"):
        text = formulas[f"{name}_formula"]
        value = sympy.sympify(text).subs(p, sympy.Rational(3, 7))
        assert Fraction(str(value)) == Fraction(ours[f"{name}_exact"])
        top, _, bottom = text.partition("/")
        assert sympy.Poly(top, p).gcd(sympy.Poly(bottom or "1", p)).as_expr() == 1


def test_graphviz_draws_the_graph(run):
    run("chipgame export -a 1 -b 2 -n 3 --to dot -o game.dot")
    lines = [line.split() for line in run("dot -Tplain game.dot").splitlines()]
    labels = {line[6].strip('"') for line in lines if line[0] == "node"}
    assert labels == {"start", "(1,2)", "(2,1)", "Alice", "Bob"}
    assert sum(line[0] == "edge" for line in lines) == 6


def test_gnu_parallel_gives_the_unsharded_table(run):
    columns = "'a,b,n,p,alice,gcd(a,n),sim_alice'"
    ranges = "-n 3..20 -p 1/3,1/2 --where 'a + b != 7' --games 100 --seed 1"
    whole = run(f"chipgame table {ranges} --columns {columns} --format csv")
    assert whole.count("\n") > 2000
    assert run(f"{EXAMPLES}/shards-parallel.sh 7 {columns} {ranges}") == whole
