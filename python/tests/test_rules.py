"""Rules of one's own: as a file, as text and as a function."""

import pickle
from collections import Counter
from fractions import Fraction
from pathlib import Path

import chipgame
import pytest
from chipgame import End, Game

LEAD = Path(__file__).parents[2] / "examples/rules/lead.rules"


def tennis(state):
    if state == "deuce":
        return {"advantage in": 3, "advantage out": 2}
    if state == "advantage in":
        return {End("server"): 0.6, "deuce": 0.4}
    return {"deuce": "3/5", End("receiver"): Fraction(2, 5), "nowhere": 0}


def test_a_file_is_read_once_and_pickles_whole(tmp_path):
    path = tmp_path / "lead.rules"
    path.write_text(LEAD.read_text())
    game = Game(rules=path, let={"k": 3})
    path.unlink()
    copy = pickle.loads(pickle.dumps(game))
    # The gambler's ruin gives p^k / (p^k + q^k).
    assert copy.solve().alice_exact == Fraction(27, 27 + 8)
    assert copy == game == Game(rules=LEAD.read_text(), let={"k": 3}) != game.replace(p=0.5)
    assert (game.p, game.n, game.rules) == (Fraction(3, 5), None, LEAD.read_text())
    assert str(game).endswith("# with k=3")


def test_tables_and_formulas_take_rules():
    table = chipgame.table(rules=LEAD, let={"k": range(1, 4)}, columns=["k", "bob_exact"])
    assert table.bob_exact == [Fraction(2**k, 3**k + 2**k) for k in range(1, 4)]
    assert Game(rules=LEAD).formula().alice(Fraction(1, 3)) == Fraction(1, 5)


def test_a_formula_of_rules_holds_where_its_toss_is_a_probability():
    found = chipgame.formula(rules="let p = 1/2; start x = 0; if toss(3*p) { end u }; end v")
    assert found.v("1/4") == Fraction(1, 4)
    with pytest.raises(chipgame.InvalidInput, match="0 < p < 1/3"):
        found.v("1/2")


def test_a_function_answers_every_question_and_is_asked_once():
    calls = Counter()
    game = Game(start="deuce", step=lambda state: calls.update([state]) or tennis(state))
    result = game.solve()
    assert (result.server_exact, result.rounds_exact) == (Fraction(9, 13), Fraction(50, 13))
    # The length is twice a geometric number with the probability 13/25.
    assert result.rounds_variance == pytest.approx(4 * (12 / 25) / (13 / 25) ** 2)
    assert game.compare(seed=1, games=10_000, threads=2).consistent
    assert game.positions().state == ["deuce", "advantage in", "advantage out"]
    assert game.matrix().states[3:] == ["server", "receiver"]
    assert game.play(seed=1).winner[-1] in ("server", "receiver")
    assert game.lengths(up_to=2).server[1] == pytest.approx(9 / 25)
    assert "advantage in" in game.export("dot")
    assert "<svg" in game.plot("chain").to_svg()
    assert set(calls.values()) == {1}


def test_games_with_functions_and_their_results_pickle():
    game = Game(start="deuce", step=tennis)
    assert pickle.loads(pickle.dumps(game)) == game != game.replace(start="advantage in")
    result = Game(start=0, step=lambda _: [End()]).solve()
    assert pickle.loads(pickle.dumps(result)) == result


def test_an_outcome_may_first_come_late():
    def step(k):
        return [End("early"), 1] if k == 0 else [k + 1 if k < 12_000 else End("late")]

    assert Game(start=0, step=step).solve(exact=True).late_exact == Fraction(1, 2)


@pytest.mark.parametrize("last", [0, 12_000])
def test_an_exception_reaches_the_caller(last):
    def step(k):
        return {End(): k == 0, k + 1: 1} if k < last else 1 / 0

    with pytest.raises(ZeroDivisionError):
        Game(start=0, step=step).solve()


@pytest.mark.parametrize(
    ("follows", "message"),
    [
        ((1, 2), "must give a dict"),
        ({End(): 1, 0: -1}, "a weight is negative"),
        ({End(): "half"}, "the weight half"),
        ({End(): float("nan")}, "NaN"),
        ([0], "no End"),
        ({End(1): 0.3, End(2): 0.6}, "add up to 0.9"),
        ({End(1): "60%", End(2): 1}, "add up to 1.6"),
        ({End(1): 1 / 3, End(2): 1 / 2}, "add up to 0.83"),
    ],
)
def test_a_bad_step_is_named(follows, message):
    with pytest.raises(chipgame.InvalidInput, match=message):
        Game(start=0, step=lambda _: follows).solve()


@pytest.mark.parametrize(
    ("weights", "first"),
    [
        ([1 / 365, 1 - 1 / 365], "1/365"),
        ([1 - 0.7, 0.7], "3/10"),
        ([0.33, 0.33, 0.33], "1/3"),
        ([0.5, 1.5], "1/4"),
    ],
)
def test_a_step_means_what_its_floats_stand_for(weights, first):
    follows = dict(zip(map(End, ["x", "y", "z"]), weights, strict=False))
    assert Game(start=0, step=lambda _: follows).solve().x_exact == Fraction(first)


def test_a_mean_at_the_end_is_that_of_the_states_themselves():
    def ending_in(*states):
        return Game(start="start", step=lambda at: list(states) if at == "start" else [End()])

    for states, mean in [((100, 200), 150), ((0.1, Fraction(2, 5)), 0.25)]:
        assert ending_in(*states).solve(columns="expect(state) as mean").mean == mean
    for states in [("100", "200"), ((1, 2), (3, 4))]:
        with pytest.raises(chipgame.InvalidInput, match="is no number"):
            ending_in(*states).solve(columns="expect(state)")


def test_a_state_must_be_hashable():
    with pytest.raises(chipgame.Error, match="hashable"):
        Game(start=(1, [2]), step=lambda _: [End()])
    with pytest.raises(chipgame.Error, match="hashable"):
        Game(start=0, step=lambda _: [End(), [1]]).solve()


def test_graphviz_shows_a_state_as_it_is():
    game = Game(start=0, step=lambda state: [End(), "a&lt;b"])
    assert 'label="a&amp;lt;b"' in game.export("dot")


def test_quantities_are_fractions_and_lists_are_lists():
    dealer = Game(rules=LEAD.with_name("dealer.rules"))
    mean = dealer.solve(columns="expect(total given stands) as m").m
    assert mean == Fraction(1016725678957973, 53551714940955)
    totals = dealer.distribution("total given stands", exact=True)
    assert totals.value == [17, 18, 19, 20, 21]
    assert sum(x * p for x, p in zip(totals.value, totals.chance_exact, strict=True)) == mean
    endings = Game(rules="start x = [0, 0]; x[roll(0, 1)] = 1; end").endings()
    assert endings.x == [[0, 1], [1, 0]] == pickle.loads(pickle.dumps(endings)).x


def test_a_function_has_quantities_too():
    game = Game(start="deuce", step=tennis)
    # Each pair of points ends the game with the probability 13/25, whoever wins it.
    assert game.solve(columns="expect(rounds given server) as m").m == Fraction(50, 13)
    assert game.distribution("rounds").chance[0] == pytest.approx(13 / 25)
