"""pdflatex and Typst compile the tables, formulas and figures, which then read as they should."""

import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typst

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CAPTIONS = ["50% of a_1 & b", "[x] #1 $y$ {z} \\w <v> *u* @t a|b -- // c", "Erdős, p ≤ α"]
DOCUMENTS = [
    "table -n 3..9 --exact",
    "table -n 7 --columns 'a,b,alice,sim_alice_lower,sim_alice_upper,consistent' --seed 1",
    "table -n 8 --pivot a,b --exact",
    "table -a 1 -b 2 -n 5..7 -p 1e-7..3e-7:1e-7 --pivot n,p --columns bob",
    "table -a 2 -b 5 -n 7,23,53 --exact",
    "table -a 1 -b 2 -n 5 --exact --columns '-(alice-1/2)^(1+1)*n, n%3 == 2 and not n<=2, 5%'",
    "table -a 1 -b 2 -n 5 --columns 'bob-alice as \"[50%_&\", bob-1 < 0 implies true iff n!=2'",
    "table -a 2 -b 5 -m 1009 -n 1009000 --columns bob --time-limit 5",
    "table -a 1 -b 2 -n 5 --columns alice --digits 50",
    "compare -a 1 -b 2 -n 5 -p 1e-7 --seed 1",
    "reach -a 1 -b 2 -n 7 --to 2,3",
    "verify --max 12",
    "lengths -a 2 -b 5 -n 11 --up-to 90 --exact",
    "formula -a 1 -b 2 -n 4",
    "formula -a 2 -b 5 -n 19",
]
FIGURES = [
    "reach -a 1 -b 2 -n 13",
    "reach -a 2 -b 5 -n 1009",
    "reach -a 1 -b 3 -n 110",
    "odds -a 2 -b 5 -n 11 -p 0..1:1/5000",
    "odds -a 1 -b 2 -n 5..40 --columns 'n % 3 as \"50% <a_1> & b\"'",
    "odds -a 1 -b 2 -n 5 -p 1e-7..9e-7:1e-7 --columns bob",
    "odds -n 200",
    "convergence -a 2 -b 5 -n 11 --seed 1",
    "lengths -a 2 -b 5 -n 101 --coins independent",
]


@pytest.fixture
def typeset(run):
    """The text of the PDF that a .tex or .typ file compiles to."""

    def typeset(name):
        pdf = Path(name).with_suffix(".pdf")
        if name.endswith(".tex"):
            log = run(f"pdflatex -interaction=nonstopmode -halt-on-error {name}")
            assert "Overfull \\hbox" not in log
        else:
            typst.compile(name, output=pdf)
        return run(f"pdftotext -layout {pdf} -")

    return typeset


@pytest.mark.parametrize("ending", ["tex", "typ"])
@pytest.mark.parametrize("arguments", DOCUMENTS)
def test_documents_compile(run, typeset, arguments, ending):
    run(f"chipgame {arguments} --standalone -o out.{ending}")
    assert any(character.isdigit() for character in typeset(f"out.{ending}"))


@pytest.mark.parametrize("ending", ["tex", "typ"])
@pytest.mark.parametrize("sizes", ["5", "3..9"])
@pytest.mark.parametrize("caption", CAPTIONS)
def test_captions_read_as_typed(run, typeset, caption, sizes, ending):
    options = f"--caption {shlex.quote(caption)} --label tab:x --standalone"
    run(f"chipgame table -n {sizes} {options} -o out.{ending}")
    text = "".join(typeset(f"out.{ending}").split())
    # pdflatex builds accented letters from two glyphs.
    assert "".join(caption.removeprefix("Erdős").split()) in text


@pytest.mark.parametrize("ending", ["tex", "typ"])
def test_long_tables_break_across_pages_and_keep_every_row(run, typeset, ending):
    run(f"chipgame table -n 3..12 --columns 'index+7000,alice' --standalone -o out.{ending}")
    text = typeset(f"out.{ending}")
    assert text.count("\f") > 2
    assert text.count("Alice") == text.count("\f")
    assert all(str(7000 + row) in text for row in range(1, 221))


def test_fragments_fit_into_a_document(run, typeset):
    run("chipgame table -n 3..9 --exact --caption Odds --label tab:odds -o odds.tex")
    Path("main.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs,longtable}\n"
        "\\begin{document}\\input{odds}\\end{document}\n"
    )
    assert "Table 1: Odds" in typeset("main.tex")
    run("chipgame table -n 3..9 --exact --caption Odds --label tab:odds -o odds.typ")
    Path("main.typ").write_text('See @tab:odds.\n#include "odds.typ"\n')
    assert "See Table 1" in " ".join(typeset("main.typ").split())


@pytest.mark.parametrize("arguments", FIGURES)
def test_figures_have_the_same_words_in_tikz_and_svg(run, typeset, arguments):
    run(f"chipgame plot {arguments} --standalone -o out.tex")
    run(f"chipgame plot {arguments} -o out.svg")
    text = typeset("out.tex")
    assert text.count("\f") == 1
    labels = ElementTree.parse("out.svg").iterfind("{*}text")
    words = [word for label in labels for word in "".join(label.itertext()).split()]
    assert len(words) > 10
    assert all(word in text for word in words if word.isalpha())


def test_the_example_paper_compiles(run):
    run(f"{EXAMPLES}/paper/build.sh")
    text = run("pdftotext paper.pdf -")
    assert "Table 1" in text
    assert "chance of winning" in text
    assert "??" not in text
