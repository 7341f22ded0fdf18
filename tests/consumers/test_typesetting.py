"""pdflatex and Typst compile the tables and formulas, and nothing is lost on the page."""

import re
import shlex
from pathlib import Path

import pytest

CAPTIONS = [
    "50% of a_1 & b",
    "[x] #1 $y$ {z} \\w <v> *u* @t a|b -- // c",
    "1. Odds; = (so)",
    "p ≤ α, χ",
]
DOCUMENTS = [
    "table -n 3..9 --exact",
    "table -n 7 --columns 'a,b,alice,sim_alice_lower,sim_alice_upper,consistent' --seed 1",
    "table -n 8 --pivot a,b --exact",
    "table -n 29 --pivot a,b",
    "table -a 1 -b 2 -n 5..7 -p 1e-7..3e-7:1e-7 --pivot n,p --columns bob",
    "table -a 2 -b 5 -n 11..23:4 --exact",
    "table -a 1 -b 2 -n 3..7 --games 100 --seed 1",
    "table -a 1 -b 2 -n 5 --exact --columns '-(alice-1/2)^(1+1)*n, n%3 == 2 and not n<=2, 5%'",
    "table -a 1 -b 2 -n 5 --columns 'bob-alice as \"[50%_&\", bob-1 < 0 implies true iff n!=2'",
    "table -a 2 -b 5 -m 1009 -n 1009000 --columns bob --time-limit 5",
    "table -a 1 -b 2 -n 5,7 --columns alice,bob --digits 50",
    "compare -a 1 -b 2 -n 5 -p 1e-7 --seed 1",
    "reach -a 1 -b 2 -n 7 --to 2,3",
    "reach -a 2 -b 5 -n 401 --to 300,7",
    "verify --max 12",
    "verify -n 3..20 --claim 'alice >= 1/2 and rounds <= n and (bob >= 0 or a + b == n)'",
    "lengths -a 2 -b 5 -n 11 --up-to 90 --exact",
    "formula -a 1 -b 2 -n 4",
    "formula -a 1 -b 2 -n 5",
    "formula -a 2 -b 5 -n 19",
    "formula -a 1 -b 2 -n 3..5",
    "formula --steps 1@p,2@1-p --players 3 --goal at-least -n 2",
    "compare --steps d6 --players 6 --goal at-least -n 10 --seed 1 --games 1000",
    "table --steps d6 --players 6 --goal at-least -n 5..9 --games 1000 --seed 1",
    "table -a 2 -b 5 -n 11,101 --columns 'n, (alice-1/2)*sqrt(n), log(n)/pi, alice(n = n+1)'",
    "matrix -a 1 -b 2 -n 7",
    "matrix --steps 1@p,2@1-p --goal at-least -n 3 --symbolic",
    "endings -a 1 -b 3 -n 8",
    "positions -a 1 -b 2 -n 7 --exact",
    "play --steps d6 --players 6 --goal at-least -n 30 --seed 1",
]
# Each of these has fractions that are too long for a line, and some too long for a page.
LONG_FRACTIONS = [
    "table -a 1 -b 2 -n 30..53 --exact --columns n,alice",
    "table -a 2 -b 5 -n 7..31:4 --exact --columns n,alice,bob,rounds",
    "solve -a 2 -b 5 -n 151",
    "solve -a 2 -b 5 -n 307 --exact",
]
PAGES = ["standalone", "one column", "two columns"]


def squeezed(text):
    return "".join(text.split())


@pytest.fixture(params=[(ending, page) for ending in ("tex", "typ") for page in PAGES], ids=str)
def printed(request, run, typeset):
    """The text on the pages that hold a command's output."""
    ending, page = request.param

    def printed(arguments):
        alone = "--standalone" if page == "standalone" else ""
        run(f"chipgame {arguments} {alone} -o out.{ending}", statuses=(0, 1))
        return typeset(f"out.{ending}", page)

    return printed


@pytest.mark.parametrize("arguments", DOCUMENTS)
def test_documents_stay_on_the_page(printed, arguments):
    assert any(character.isdigit() for character in printed(arguments))


@pytest.mark.parametrize("arguments", LONG_FRACTIONS)
def test_every_digit_of_a_long_fraction_is_printed(printed, record, arguments):
    rows = record(re.sub(r"(alice|bob|rounds)", r"\1_exact", arguments))
    rows = rows if isinstance(rows, list) else [rows]
    # On a page, a coin game's ties are among Alice's wins and have no row.
    names = [name for name in rows[0] if name.endswith("_exact")]
    names = [name for name in names if name != "tie_exact" or "solve -a" not in arguments]
    fractions = [row[name] for row in rows for name in names]
    numbers = [number for fraction in fractions for number in fraction.split("/")]
    assert max(map(len, numbers)) > 80
    text = printed(arguments)
    # The table may float into the middle of a number that runs over several pages.
    running = "".join(line for line in text.splitlines() if line.isdigit())
    assert all(number in squeezed(text) or number in running for number in numbers)


def test_every_coefficient_of_a_long_formula_is_printed(printed, record):
    game = "formula -a 2 -b 5 -n 23"
    coefficients = re.findall(r"\d{4,}", record(game)["rounds_formula"])
    assert max(map(len, coefficients)) > 30
    text = squeezed(printed(game))
    assert all(coefficient in text for coefficient in coefficients)


def test_long_tables_keep_every_row_and_repeat_their_titles(printed):
    text = printed("table -n 3..12 --columns 'index+7000,alice'")
    pages = [page for page in text.split("\f") if re.search(r"\b7\d{3}\b", page)]
    assert len(pages) > 1
    assert all("Alice" in page for page in pages)
    assert all(str(7000 + row) in text for row in range(1, 221))


def test_wide_tables_keep_every_column(printed):
    text = printed("table -n 25 --pivot a,b --columns '1000000 + 1000*a + b'")
    assert all(str(1000000 + 1000 * a + b) in text for b in range(2, 25) for a in range(1, b))


@pytest.mark.parametrize("size", ["11pt", "12pt"])
@pytest.mark.parametrize("page", PAGES[1:])
def test_tables_fit_with_larger_type(run, typeset, page, size):
    for arguments in ("-a 2 -b 5 -n 11..23:4 --exact", "-n 5 --games 100 --seed 1", "-n 5"):
        run(f"chipgame table {arguments} -o out.tex")
        assert "Alice" in typeset("out.tex", page, size)


@pytest.mark.parametrize("ending", ["tex", "typ"])
@pytest.mark.parametrize("sizes", ["5", "3..9"])
@pytest.mark.parametrize("caption", CAPTIONS)
def test_captions_read_as_typed(run, typeset, caption, sizes, ending):
    options = f"--caption {shlex.quote(caption)} --label tab:x --standalone"
    run(f"chipgame table -n {sizes} {options} -o out.{ending}")
    assert squeezed(caption) in squeezed(typeset(f"out.{ending}"))


def test_any_character_compiles(run, typeset):
    blocks = [(0xA0, 0x250), (0x370, 0x460), (0x2010, 0x2230), (0x4E2D, 0x4E2E), (0x1F600, 0x1F601)]
    characters = [chr(code) for first, end in blocks for code in range(first, end)]
    inputs = []
    for start in range(0, len(characters), 200):
        caption = "Dąbrowski, « χ » in ℤ " + " ".join(characters[start : start + 200])
        run(f"chipgame table -n 3 --caption {shlex.quote(caption)} -o part{start}.tex")
        inputs.append(f"\\input{{part{start}}}\\clearpage")
    Path("all.tex").write_text("\n".join(inputs))
    text = typeset("all.tex", "one column")
    assert "browski" in text
    assert "[U+4E2D]" in text


@pytest.mark.parametrize(("ending", "markup"), [("tex", r"$\pi_n$"), ("typ", "$pi_n$")])
def test_raw_words_are_mathematics_and_others_are_text(run, typeset, ending, markup):
    table = f"table -n 3 --columns 'alice as \"{markup}\"' --caption 'Of {markup}' -o out.{ending}"
    run(f"chipgame {table} --raw")
    assert typeset(f"out.{ending}", "one column").count("π") == 2
    run(f"chipgame {table}")
    assert typeset(f"out.{ending}", "one column").count("pi") == 2


def test_a_bare_table_goes_into_the_users_own_float(run, typeset):
    run("chipgame table -a 1 -b 2 -n 3..7 --games 100 --seed 1 --bare -o bare.tex")
    Path("own.tex").write_text("\\begin{table}\\input{bare}\\caption{Mine}\\end{table}")
    assert "Table 1: Mine" in typeset("own.tex", "one column")
    run("chipgame table -a 1 -b 2 -n 3..7 --bare -o bare.typ")
    Path("own.typ").write_text('#figure(include "bare.typ", caption: [Mine])')
    assert "Table 1: Mine" in " ".join(typeset("own.typ", "one column").split())


@pytest.mark.parametrize("page", PAGES[1:])
@pytest.mark.parametrize("table", ["-n 5", "-n 3..9 --exact", "-n 17 --pivot a,b"])
def test_labels_are_found_and_later_tables_keep_their_numbers(run, typeset, table, page):
    for ending, text in [
        ("tex", "See Table~\\ref{tab:one} and Table~\\ref{tab:two}. \\input{one} \\input{two}"),
        ("typ", 'See @tab:one and @tab:two.\n#include "one.typ"\n#include "two.typ"\n'),
    ]:
        run(f"chipgame table {table} --caption Odds --label tab:one -o one.{ending}")
        run(f"chipgame table -n 3 --caption More --label tab:two -o two.{ending}")
        Path(f"both.{ending}").write_text(text)
        typeset(f"both.{ending}", page)
        assert "SeeTable1andTable2" in squeezed(typeset(f"both.{ending}", page))


@pytest.mark.parametrize("ending", ["tex", "typ"])
def test_decimal_points_line_up_on_the_page(run, typeset, ending):
    run(f"chipgame table -a 1 -b 2 -n 300,3000,30000 --columns rounds --standalone -o out.{ending}")
    typeset(f"out.{ending}")
    words = re.findall(
        r'xMin="([\d.]+)".*xMax="([\d.]+)".*>(\d+)\.(\d+)<', run("pdftotext -bbox out.pdf -")
    )
    assert len({len(places) for *_, places in words}) == 3
    # Each further whole digit moves the left edge by the width of a digit, which is about 5 points.
    points = [float(left) + 4.9 * len(whole) for left, _, whole, _ in words]
    assert max(points) - min(points) < 1


def test_a_wide_table_compiles_on_a_slide(run):
    run("chipgame table -a 2 -b 5 -n 11..23:4 --exact -o wide.tex")
    run("chipgame table -a 2 -b 5 -n 11..23:4 --bare -o odds.tex")
    Path("talk.tex").write_text(
        "\\documentclass{beamer}\\usepackage{booktabs}\\begin{document}"
        "\\begin{frame}\\input{wide}\\end{frame}"
        "\\begin{frame}\\resizebox{\\linewidth}{!}{\\input{odds}}\\end{frame}\\end{document}"
    )
    run("pdflatex -interaction=nonstopmode -halt-on-error talk.tex")
    assert "263147325727" in run("pdftotext talk.pdf -")


@pytest.mark.parametrize("ending", ["tex", "typ"])
def test_names_and_files_of_users_print_as_they_were_typed(run, typeset, ending):
    Path("win$5&lose$.rules").write_text(
        "let λ = 1/3, p = 1/2; start état = 0; if toss(λ*p) { end gagné } else { end perdu }"
    )
    rules = f"--rules 'win$5&lose$.rules' --standalone -o out.{ending}"
    for command, word in [
        ("table --let λ=1/4,1/3 --columns 'λ, λ*gagné'", "win$5&lose$.rules"),
        ("formula", "gagn"),
        ("root --for λ --between 0..1 --equation 'gagné == 1/5'", "λ"),
        ("positions", "tat"),
    ]:
        run(f"chipgame {command} {rules}")
        assert word in squeezed(typeset(f"out.{ending}")), command
