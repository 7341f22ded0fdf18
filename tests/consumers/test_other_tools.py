"""Storm, SciPy, SymPy, Graphviz and GNU parallel read the output and reach the same answers."""

import re
import subprocess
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
MODELS = [
    "--steps d6 --goal at-least -n 12 --players 3",
    "--steps d6 --steps d8 --goal at-least -m 5 -n 7 --ties last",
    "--steps d4 --players 3 --goal multiple --targets 3,4,5 --ties draw",
    "--steps d6 --players 1 --goal multiple -n 10",
    "--steps -1,2 --goal multiple -n 5 --start 7,-1",
    "--steps -1@2/3,2@1/3 --floor 0 --goal at-least -n 6 --start 0,2",
    "--steps d6-3 --floor -2 --goal at-least -n 4 --ties draw",
    "--steps 1,2 --steps -1,3 --goal at-least -n 5",
    "--steps 1,2 --players 6 --goal at-least -n 3 --ties last",
    "--moves '(1,2,3) (2,3,1) (3,1,2)' --goal multiple -n 5 --ties last",
    "--moves '(1,-1)@2 (-1,1)' --goal at-least -n 3 --start 1,2",
    "--moves '(1,-2) (-2,1) (1,1)' --floor 0 --goal at-least -n 4",
    "-a 2 -b 5 -n 11 --start 1,0 --ties draw",
]
PLAYERS = ["alice", "bob", "carol", "dave", "erin", "frank"]


def by_storm(path, queries):
    program = stormpy.parse_prism_program(path)
    properties = stormpy.parse_properties(";".join(queries), program)
    model = stormpy.build_model[stormpy.Rational](program, properties)
    exact = stormpy.environments.exact()
    results = [stormpy.model_checking(model, query, environment=exact) for query in properties]
    return [str(result.get_value(model.initial_states[0])) for result in results]


@pytest.mark.parametrize("name", ["craps", "drift", "ladders", "lead", "penney", "trap", "urn"])
def test_storm_gets_our_fractions_for_rules(run, record, name):
    game = f"--rules {EXAMPLES}/rules/{name}.rules"
    run(f"chipgame export {game} -o game.pm")
    queries = re.findall(r"[PR]\S*=\? \[.*?\]", Path("game.pm").read_text())
    ours = record(f"solve {game} --exact")
    names = [re.findall(r'"(\w+)"', query)[0] for query in queries]
    count = len(names) - ours["rounds_infinite"]
    assert count > 0
    assert by_storm("game.pm", queries[:count]) == [ours[f"{x}_exact"] for x in names[:count]]


@pytest.mark.parametrize(
    ("name", "total"), [("exploding", "total"), ("odds-bet", "profit"), ("chuck-a-luck", "profit")]
)
def test_storm_gets_our_means_of_running_totals(run, record, name, total):
    game = f"--rules {EXAMPLES}/rules/{name}.rules"
    run(f"chipgame export {game} -o game.pm")
    [ending] = re.findall(r'R\{"rounds"\}(=\? \[.*?\])', Path("game.pm").read_text())
    ours = record(f"solve {game} --columns 'expect({total}) as mean'")
    assert by_storm("game.pm", [f'R{{"{total}"}}{ending}']) == [ours["mean_exact"]]


def test_storm_reads_any_outcomes(run):
    names = ["é", "outcome_1", "ma", "smg", "endmodule", "atLeastOneOf"]
    ends = "; ".join(f"if face == {face} {{ end {name} }}" for face, name in enumerate(names, 1))
    run(f"chipgame export --rules 'start x = 0; face = roll(d6); {ends}' -o game.pm")
    labels = re.findall(r'label "(\w+)" = s=\d+; // (.*)', Path("game.pm").read_text())
    assert [name for _, name in labels] == names
    assert by_storm("game.pm", [f'P=? [F "{label}"]' for label, _ in labels]) == ["1/6"] * 6


@pytest.mark.parametrize("game", MODELS)
def test_storm_gets_our_fractions_for_any_game(run, record, game):
    run(f"chipgame export {game} -o game.pm")
    ours = record(f"solve {game} --exact")
    names = [name for name in [*PLAYERS, "tie"] if ours.get(f"{name}_exact") is not None]
    assert {"alice", "tie"} <= set(names)
    queries = [f'P=? [F "{name}"]' for name in names] + ['R{"rounds"}=? [F "done"]']
    assert by_storm("game.pm", queries) == [ours[f"{name}_exact"] for name in [*names, "rounds"]]


@pytest.mark.parametrize("game", MODELS)
def test_the_matrix_names_its_states_and_gives_the_odds_from_each(run, record, game):
    run(f"chipgame export {game} -o game.mtx")
    names = re.findall(r"% state \d+: (.*)", Path("game.mtx").read_text())
    matrix = scipy.io.mmread("game.mtx", spmatrix=False).toarray()
    assert len(names) == len(matrix)
    assert matrix.sum(axis=1) == pytest.approx(1)
    states = names.index("alice")
    alice = np.linalg.solve(np.eye(states) - matrix[:states, :states], matrix[:states, states])
    ours = {}
    for row in record(f"positions {game}"):
        chips = (row[f"{player}_chips"] for player in PLAYERS if f"{player}_chips" in row)
        ours[",".join(map(str, chips))] = row["alice"]
    theirs = {name.strip("()"): chance for name, chance in zip(names, alice, strict=False)}
    assert theirs == pytest.approx(ours, abs=1e-12)


def test_numpy_gets_numbers_from_numeric_csv(run):
    games = "-a 2 -b 5 -m 1009 -n 1009000 -p 1/3,1/2 --columns p,alice,bob"
    run(f"chipgame table {games} --numeric -o numbers.csv")
    numbers = np.loadtxt("numbers.csv", delimiter=",", skiprows=1)
    assert numbers == pytest.approx(np.array([[1 / 3, 1, 0], [1 / 2, 1, 0]]))


@pytest.mark.parametrize("p", ["1/2", "1/3", "1e-20", "1"])
@pytest.mark.parametrize("game", GAMES[:-1])
def test_storm_gets_our_fractions(run, record, game, p):
    run(f"chipgame export {game} -p {p} --to prism -o game.pm")
    queries = ['P=? [F "alice"]', 'P=? [F "bob"]', 'R{"rounds"}=? [F "alice" | "bob"]']
    ours = record(f"solve {game} -p {p} --exact")
    expected = [ours[f"{name}_exact"] for name in ("alice", "bob", "rounds")]
    assert by_storm("game.pm", queries) == expected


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


@pytest.mark.parametrize("game", [*GAMES, "-a 1 -b 2 -n 5", "-a 1 -b 2 -n 9 --goal at-least"])
def test_the_short_formulas_equal_the_expanded_ones(run, record, game):
    expanded, p = record(f"formula {game}"), sympy.Rational(3, 7)
    short = re.findall(r"^(alice|bob|rounds) = (.*)", run(f"chipgame formula {game}"), re.MULTILINE)
    assert len(short) == 3
    for name, text in short:
        values = [
            sympy.sympify(x, {"p": p, "q": 1 - p}) for x in (text, expanded[f"{name}_formula"])
        ]
        assert values[0] == values[1]


@pytest.mark.parametrize(
    "game",
    [
        *(f"-a 1 -b 3 -m 4 -n 5 {rules}" for rules in RULES),
        "--steps 1@p,2@1,5@p^2 --players 3 --goal multiple -n 2 --ties draw",
        "--moves '(1,-2)@1/p (-2,1) (1,1)' --floor 0 --goal at-least -n 3 --start 1,0",
    ],
)
def test_a_symbolic_matrix_is_the_matrix_for_any_p(record, game):
    symbolic, ours = record(f"matrix {game} --symbolic"), record(f"matrix {game} -p 3/7")
    for formulas, chances in zip(symbolic, ours, strict=True):
        assert formulas.pop("from") == chances.pop("from")
        at = {"p": sympy.Rational(3, 7)}
        assert {to: str(sympy.sympify(text, at)) for to, text in formulas.items()} == chances


def test_storm_reads_weights_beyond_a_double(run, record):
    game = "--steps 1@10^400,2@3*10^400+1 --players 1 --goal multiple -n 3"
    run(f"chipgame export {game} -o game.pm")
    ours = record(f"solve {game} --exact")["rounds_exact"]
    assert by_storm("game.pm", ['R{"rounds"}=? [F "done"]']) == [ours]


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


def test_a_failed_shard_shows_why():
    command = [EXAMPLES / "shards-parallel.sh", "2", "a,alcie", "-n", "4"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.count("error:") == 1
    assert "'alice'" in done.stderr
