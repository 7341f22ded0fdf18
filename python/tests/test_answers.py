"""Results and tables. The expected fractions are those of data/reference and the literature."""

import doctest
import json
import pickle
import re
import subprocess
import sys
from fractions import Fraction
from importlib.metadata import distribution
from pathlib import Path

import chipgame
import numpy
import pytest
import sympy
from chipgame import Game

PAPER = Game(a=2, b=5, n=11)
SERIES = Game(a=0, b=1, n=4, goal="at-least")


def command(*arguments):
    program = Path(sys.executable).with_name("chipgame")
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False)


def test_fields_are_attributes_with_python_types():
    solved = PAPER.solve(exact=True)
    assert solved.alice_exact == Fraction(263147325727, 524679394454)
    assert solved.alice == float(solved.alice_exact)
    assert [type(solved[name]) for name in ("n", "p", "goal", "timed_out")] == [
        int,
        Fraction,
        str,
        bool,
    ]
    assert PAPER.solve(float=True).alice_exact is None
    assert "alice_upper" in dir(solved)
    assert not hasattr(solved, "alcie")
    assert PAPER.simulate(games=3e5, seed=1).alice_wins == 150_300
    assert PAPER.simulate(games=1, seed=2**64 - 1).seed == 2**64 - 1


def test_a_further_field_is_computed_when_it_is_read():
    assert SERIES.solve().rounds_variance_exact == Fraction(263, 256)
    few = PAPER.simulate(games=1000, columns="seed")
    assert few.tie_games == PAPER.simulate(games=1000, seed=few.seed).tie_games
    assert not hasattr(PAPER.simulate(games=10, columns="alice_wins"), "bob_wins")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("solve", {}),
        ("simulate", {"games": 1000, "seed": 1}),
        ("compare", {"games": 1000, "seed": 1}),
        ("play", {"seed": 1}),
        ("lengths", {"up_to": 5}),
        ("endings", {}),
        ("positions", {}),
        ("matrix", {}),
        ("formula", {}),
        ("reach", {}),
    ],
)
def test_every_method_gives_what_the_command_gives(name, options):
    flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
    printed = command(name, "-a1", "-b2", "-n5", *flags, "--format=json").stdout
    answer = getattr(Game(a=1, b=2, n=5), name)(**options)
    assert answer.to_json() == printed
    expected = json.loads(printed)
    pairs = (
        [(answer, expected)] if isinstance(expected, dict) else zip(answer, expected, strict=True)
    )
    for row, fields in pairs:
        assert {k: str(v) if isinstance(v, Fraction) else v for k, v in dict(row).items()} == fields
    assert "<" in answer._repr_html_()
    assert 0 < len(repr(answer)) < 3000


def test_the_command_has_its_exit_statuses():
    assert command("--version").stdout.split() == ["chipgame", chipgame.__version__]
    assert command("verify", "corollary-as-printed", "--max", "12").returncode == 1
    assert command("solve", "-a", "5", "-b", "2", "-n", "11").returncode == 2


def test_fractions_of_any_size_work_and_reprs_stay_short():
    solved = Game(a=2, b=5, n=173).solve(exact=True)
    assert isinstance(solved.alice_exact, Fraction)
    assert solved.alice_exact.denominator > 10**4300
    assert solved.alice_exact + solved.bob_exact == 1
    assert f"{solved.alice_exact}" == json.loads(solved.to_json())["alice_exact"]
    assert f"{solved.alice_exact:>10}" == str(solved.alice_exact)
    assert pickle.loads(pickle.dumps(solved.alice_exact, protocol=0)) == solved.alice_exact
    assert len(repr(solved)) < 1000
    assert len(repr(solved.alice_exact)) < 100
    assert len(repr(chipgame.table(n=range(3, 40), columns="a,b,n"))) < 1000


def test_a_table_is_a_sequence_with_columns():
    table = chipgame.table(n=range(3, 8), where="gcd(a,b) == 1", columns=["a", "b", "n", "b - a"])
    coprime = [(a, b, n) for n in range(3, 8) for a in range(1, n) for b in range(a + 1, n)]
    coprime = [(a, b, n) for a, b, n in coprime if numpy.gcd(a, b) == 1]
    assert [(row.a, row.b, row.n) for row in table] == coprime
    assert table["b - a"] == [b - a for a, b, _ in coprime]
    assert (len(table), table[-1].n, table[1:3].b, len(table[5:2])) == (len(coprime), 7, [2, 3], 0)
    with pytest.raises(AttributeError, match="columns"):
        _ = table.alice


def test_pandas_gets_numeric_columns():
    columns = "n,p,alice,alice_exact,bob_can_win_by_theorem,goal"
    table = chipgame.table(a=1, b=2, n=7, p=[0, "1/2"], columns=columns)
    frame = table.to_pandas()
    assert [dtype.kind for dtype in frame.dtypes] == list("iffObO")
    assert frame.iloc[1].tolist() == [7, 0.5, 0.508, Fraction(127, 250), True, "multiple"]
    assert table.to_pandas(fractions=True).p[1] == Fraction(1, 2)


def test_tables_go_to_every_format():
    table = chipgame.table(a=1, b=2, n=7, columns="n,alice")
    assert table.to_csv() == "n,alice\n7,0.5080000000\n"
    for text in (table.to_text(), table.to_markdown(), table.to_typst(), table.to_latex()):
        assert "0.508" in text
    assert r"50\% or so" in table.to_latex(caption="50% or so", label="tab:odds")


def test_csv_has_fractions_only_where_they_were_asked_for():
    game = Game(a=1, b=2, n=7)
    assert "/" not in game.solve().to_csv()
    assert "127/250" in game.solve(exact=True).to_csv()


def test_a_coin_game_has_the_fields_of_any_other():
    dice = Game(steps="d2", goal="multiple", n=7)
    for ask in (Game.solve, lambda game: game.simulate(games=10)):
        fields = {name for name in ask(dice).columns if name.startswith(("tie", "sim_", "rounds"))}
        assert fields <= set(ask(PAPER).columns)


def test_a_users_text_stays_text_in_a_notebook():
    shown = chipgame.table(a=1, b=2, n=7, columns='alice as "<b>"')._repr_html_()
    assert "<th>&lt;b&gt;</th>" in shown
    assert "<td>0.508" in shown


def test_claims_and_statements():
    assert chipgame.verify(n=range(3, 12), claim="alice >= 1/2").counterexamples == 0
    false = chipgame.verify("corollary-as-printed", max=12)
    assert (false.passed, false.first_a, false.first_b, false.first_m, false.first_n) == (
        False,
        2,
        4,
        12,
        6,
    )
    assert chipgame.verify(max=12).counterexamples == [0] * 5


def test_formulas_go_to_sympy():
    p = sympy.Symbol("p")
    ruin = Game(moves="(1,-1)@p (-1,1)@1-p", goal="at-least", n=2).formula()
    assert sympy.cancel(ruin.alice.to_sympy() - p**2 / (p**2 + (1 - p) ** 2)) == 0
    formulas = Game(a=1, b=2, n=7).formula()
    for formula in (formulas.alice, formulas.bob, formulas.rounds):
        assert sympy.cancel(formula.to_sympy() - sympy.sympify(str(formula))) == 0
    assert r"\frac" in formulas.alice._repr_latex_()
    assert [str(row.bob) for row in chipgame.formula(a=1, b=2, n=[3, 4])] == [
        "0",
        "2*p^3 - 3*p^2 + 2*p",
    ]


def test_a_formula_is_callable_and_displays_as_mathematics():
    ruin = Game(moves="(1,-1)@p (-1,1)@1-p", goal="at-least", n=2).formula()
    assert ruin.alice(0.3) == 9 / 58
    assert ruin.alice("1/3") == ruin.alice(Fraction(1, 3)) == Fraction(1, 5)
    assert ruin.alice(numpy.array([0, 0.5, 1])).tolist() == ruin.alice([0, 0.5, 1]) == [0, 0.5, 1]
    p, x = sympy.symbols("p x")
    assert sympy.factor(ruin.bob) == (p - 1) ** 2 / (2 * p**2 - 2 * p + 1)
    assert sympy.cancel(ruin.alice(1 - x) - ruin.bob(x)) == 0
    assert r"\mathrm{alice} &= \frac{p^{2}}{p^{2} + q^{2}}" in ruin._repr_latex_()
    assert "q = 1 - p" in ruin.alice._repr_latex_()
    assert r"\mathrm{bob}(m = 4, n = 4)" in chipgame.formula(a=1, b=2, n=[3, 4])._repr_latex_()


def test_a_games_own_value_of_the_unknown_is_set_aside():
    """With two chips each, the gambler's ruin gives p^2 / (p^2 + q^2), which is 1/5 at 1/3."""
    ruin = Game(moves="(1,-1)@p (-1,1)@1-p", goal="at-least", n=2, p="3/4")
    assert ruin.formula().alice("1/3") == Fraction(1, 5)
    assert ruin.formula().rounds_variance("1/2") == 8
    assert ruin.root("alice == 1/5").root_exact == [Fraction(1, 3)]
    assert "p" in ruin.matrix(symbolic=True)["alice"]
    assert Fraction(3, 4) in ruin.matrix(symbolic=False)["alice"]
    assert "3/4" not in ruin.plot("chain", symbolic=True).to_svg()
    for let in ({"w": 7, "k": 2}, "w=7, k=2"):
        odds = Game(moves="(1,-1)@w (-1,1)@2", goal="at-least", targets="k", let=let)
        assert odds.root("alice == 1/5", for_="w", between=(0, 5)).root_exact == [1]
    for refused in (lambda: chipgame.formula(a=1, b=2, n=4, p=0.5), lambda: ruin.formula(p=0.5)):
        with pytest.raises(chipgame.InvalidInput, match="`p` cannot take effect"):
            refused()


def test_a_formula_keeps_to_its_domain():
    """A first step of 1 takes a second round."""
    game = Game(steps="1@6*p/5,2@1-6*p/5", players=1, goal="at-least", n=2)
    mean = pickle.loads(pickle.dumps(game.formula())).rounds
    assert mean.domain == ((0, Fraction(5, 6)),)
    assert mean([0, "1/2", Fraction(5, 6), 5 / 6]) == [1, Fraction(8, 5), 2, 2]
    x = sympy.Symbol("x")
    assert mean(x) == 1 + 6 * x / 5
    for outside in (0.9, -0.1, "90%", [0.5, 0.9], numpy.linspace(0, 1, 5), sympy.Rational(9, 10)):
        with pytest.raises(chipgame.InvalidInput, match="0 < p < 5/6"):
            mean(outside)
    assert all("0 < p < 5/6" in shown for shown in (repr(mean), mean._repr_latex_()))
    with pytest.raises(chipgame.InvalidInput, match="0 < p < 1"):
        Game(a=1, b=2, n=4).formula().alice(2)


def test_a_long_formula_loses_no_digit_at_a_float():
    game = Game(a=2, b=5, n=13)
    assert game.formula().alice(0.9) == game.replace(p=0.9).solve(exact=True).alice


def test_a_missing_fraction_gets_a_note():
    assert "exact=True" in Game(a=1, b=2, n=301).solve().notes[0]
    assert PAPER.solve().notes == PAPER.solve(float=True).notes == []


def test_a_table_with_long_fractions_shows_its_header_and_its_short_ones():
    games = {"steps": "d6", "goal": "at-least", "n": [3, 400]}
    lines = repr(chipgame.table(**games, exact=True, columns=["n", "alice_exact"])).splitlines()
    short = Game(**games | {"n": 3}).solve().alice_exact
    assert [line.split() for line in lines[:2]] == [["n", "alice_exact"], ["3", str(short)]]
    assert len({len(line) for line in lines}) == 1


def test_what_a_format_cannot_show_is_said():
    with pytest.raises(chipgame.InvalidInput, match="U\\+6982"):
        Game(a=1, b=2, n=4).plot("lengths", title="概率").to_pdf()
    with pytest.warns(UserWarning, match="32 bits"):
        Game(steps=["-1e9,5", "1"], goal="at-least", n=5).export("prism")


def test_matrices_go_to_scipy_and_sympy():
    matrix = Game(a=1, b=2, n=7).matrix()
    limit = numpy.linalg.matrix_power(matrix.to_scipy().toarray(), 2000)
    assert limit[0, -2:] == pytest.approx([0.508, 0.492])
    assert set(matrix.to_sympy() * sympy.ones(len(matrix.states), 1)) == {1}


def test_figures_and_exports(tmp_path):
    figure = PAPER.plot("lengths", width="8cm", title="How long?")
    figure.save(tmp_path / "lengths.pdf")
    assert (tmp_path / "lengths.pdf").read_bytes().startswith(b"%PDF")
    assert "How long?" in figure._repr_svg_()
    assert figure.to_png().startswith(b"\x89PNG")
    assert "tikzpicture" in chipgame.plot("odds", a=1, b=2, n=range(4, 9), range=(0, 1)).to_tikz()
    assert "dtmc" in PAPER.export("prism")
    with pytest.raises(ValueError, match="pdf"):
        figure.save(tmp_path / "lengths.bmp")
    with pytest.raises(FileNotFoundError):
        figure.save(tmp_path / "missing" / "lengths.svg")


def test_the_docstrings_and_the_manual_are_true(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in (chipgame, chipgame._game, chipgame._commands):
        failed, attempted = doctest.testmod(module)
        assert attempted > failed == 0
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", manual, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > failed == 0
    assert "time_limit: " in Game.solve.__doc__


def test_the_wheel_needs_nothing_and_holds_its_notices():
    package = distribution("chipgame")
    assert "cp310-abi3" in package.read_text("WHEEL")
    assert all("extra ==" in requirement for requirement in package.requires)
    notices = package.read_text("licenses/python/THIRD-PARTY-NOTICES.txt")
    assert all(name in notices for name in ("pyo3", "dashu-int", "Bitstream"))
    heavy = "import sys, chipgame; sys.exit(bool({'numpy', 'pandas', 'sympy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", heavy], check=True)


def test_a_formula_is_infinite_at_a_pole():
    mean = chipgame.Game(rules="let p = 1/2; start x = 0; if toss(p) { end }").formula().rounds
    assert mean([0.0, 1e-320, 0.5]) == [float("inf"), float("inf"), 2]
    with pytest.raises(chipgame.Error, match="infinite"):
        mean(0)


def test_pandas_takes_numbers_past_its_own_types():
    table = chipgame.table(a=1, b=2, n=[3, 4], columns="2^63 * n(n = n-1) as big, 10^400 as huge")
    frame = table.to_pandas()
    assert list(frame.big) == [None, 3 * 2**63]
    assert list(frame.huge) == [10**400] * 2


def test_a_step_is_never_taken_from_an_estimate():
    rules = "start x = 0; if toss(29/100) { end alice } else { end bob }"
    assert chipgame.table(rules=rules, columns="floor(100*alice) as percent").percent == [29]
