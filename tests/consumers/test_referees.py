"""The two scripts for referees accept chipgame's values, and the first rejects wrong ones."""

import csv
import io
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def options(game):
    return "-a {} -b {} -m {} -n {} -p {}".format(*game.split())


def check(game, table):
    # With -S no installed package can be imported.
    command = [sys.executable, "-S", EXAMPLES / "check_positions.py", *game.split()]
    return subprocess.run(command, input=table, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("game", ["2 5 11 11 1/2", "2 4 12 6 1/3", "1 2 5 7 0.1", "1 3 8 9 1"])
def test_exact_positions_follow_from_the_rules(run, record, game):
    done = check(game, run(f"chipgame positions {options(game)} --exact --format csv"))
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith(f" {record(f'solve {options(game)} --exact')['alice_exact']}.\n")


def test_any_wrong_value_or_missing_position_is_caught(run):
    game = "1 2 4 5 1/3"
    table = run(f"chipgame positions {options(game)} --exact --format csv")
    assert "WRONG" in check("1 2 4 5 1/2", table).stderr
    header, *rows = csv.reader(io.StringIO(table))
    for k, row in enumerate(rows):
        column = header.index(["alice", "bob", "rounds", "visits"][k % 4] + "_exact")
        wrong = list(row)
        wrong[column] = str(Fraction(row[column]) + Fraction(1, 10**40))
        for instead in [wrong], []:
            lines = [header, *rows[:k], *instead, *rows[k + 1 :]]
            done = check(game, "\n".join(map(",".join, lines)))
            assert (done.returncode, done.stderr[:5]) == (1, "WRONG")


@pytest.mark.parametrize("game", ["2 5 10007 10007 1/2", "2 5 503 509 3/10", "1 3 8 8 1/2"])
def test_a_large_game_is_recomputed_to_ten_places(run, record, game):
    printed = run(f"{sys.executable} {EXAMPLES / 'recompute.py'} {game}").split()
    theirs = dict(zip(printed[::2], map(float, printed[1::2]), strict=True))
    ours = record(f"solve {options(game)}")
    assert [theirs["alice"], theirs["bob"]] == pytest.approx(
        [ours["alice"], ours["bob"]], abs=1e-10
    )
    assert theirs["rounds"] == pytest.approx(ours["rounds"], rel=1e-9)
