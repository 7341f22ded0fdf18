"""LaTeX, Typst and poppler take the figures at their stated size, and the example paper builds."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FIGURES = [
    "reach -a 1 -b 2 -n 13",
    "reach -a 1 -b 3 -n 110",
    "odds -a 2 -b 5 -n 11 -p 0..1:1/5000",
    "odds -a 1 -b 2 -n 11,101 -p 0..1 --by n --games 100 --seed 1",
    "odds -a 1 -b 2 -n 5..40 --columns 'n % 3 as \"50% <a_1> & b\"'",
    "odds -a 1 -b 2 -n 5 -p 1e-7..9e-7:1e-7 --columns bob --log x,y",
    "odds -n 200",
    "convergence -a 2 -b 5 -n 11 --seed 1",
    "lengths -a 2 -b 5 -n 101 --coins independent",
    "lengths --steps d6 --players 6 --goal at-least -n 30 --games 1000 --seed 1",
    "endings -a 1 -b 3 -n 8",
    "positions -a 2 -b 5 -n 301",
    "chain -a 1 -b 2 -n 5",
]
EIGHT_CM = 8 / 2.54 * 72


def words_of_svg(name):
    labels = ElementTree.parse(name).iterfind("{*}text")
    return [word for label in labels for word in "".join(label.itertext()).split()]


@pytest.mark.parametrize("arguments", FIGURES)
def test_a_figure_has_the_same_words_in_each_format_and_fits_a_column(run, typeset, arguments):
    for ending in ("svg", "tex", "pdf"):
        run(f"chipgame plot {arguments} --width 8cm -o figure.{ending}")
    words = [word for word in words_of_svg("figure.svg") if word.isalpha()]
    assert len(words) > 5
    for text in (typeset("figure.tex", "two columns"), run("pdftotext figure.pdf -")):
        assert all(word in text for word in words)

    size = re.search(r"Page size: +([\d.]+) x ([\d.]+)", run("pdfinfo figure.pdf"))
    assert float(size[1]) == pytest.approx(EIGHT_CM, abs=0.01)
    corners = re.findall(r'([xy])M..="(.*?)"', run("pdftotext -bbox figure.pdf -"))
    assert all(0 <= float(at) <= float(size[1 if side == "x" else 2]) for side, at in corners)
    fonts = run("pdffonts figure.pdf").splitlines()[2:]
    assert fonts
    assert all(font.split()[-5:-2] == ["yes"] * 3 for font in fonts)


@pytest.mark.parametrize("arguments", ["odds -n 31", "chain -a 1 -b 2 -n 5"])
def test_the_usual_size_fits_an_article_and_stands_alone_on_one_page(run, typeset, arguments):
    run(f"chipgame plot {arguments} -o figure.tex")
    assert "Alice" in typeset("figure.tex", "one column")
    run(f"chipgame plot {arguments} --standalone -o alone.tex")
    assert typeset("alone.tex").count("\f") == 1


@pytest.mark.parametrize("ending", ["png", "pdf"])
def test_latex_includes_a_picture_at_its_stated_size(run, typeset, ending):
    run(f"chipgame plot lengths -a 2 -b 5 -n 11 --width 8cm --height 5cm -o figure.{ending}")
    picture = f"\\sbox0{{\\includegraphics{{figure.{ending}}}}}"
    Path("sizes.tex").write_text(picture + r"\the\wd0, \the\ht0\par\noindent\box0")
    sizes = re.search(r"([\d.]+)pt, ([\d.]+)pt", typeset("sizes.tex", "two columns"))
    assert [float(size) * 2.54 / 72.27 for size in sizes.groups()] == pytest.approx([8, 5], 2e-3)


def test_a_png_looks_as_poppler_draws_the_pdf(run):
    figure = (
        "odds -a 1 -b 2 -n 5..9 --columns alice,bob --title 'Größe й' --font-size 20 --width 12cm"
    )
    for ending in ("png", "pdf"):
        run(f"chipgame plot {figure} -o figure.{ending}")
    run("pdftoppm -r 384 -png -singlefile figure.pdf poppler")
    ours, theirs = (Image.open(f"{name}.png").convert("L") for name in ("figure", "poppler"))
    inks = [
        255.0 - np.array(picture.crop((0, 0, *ours.size)).reduce(8)) for picture in (ours, theirs)
    ]
    assert np.corrcoef(inks[0].ravel(), inks[1].ravel())[0, 1] > 0.97


def test_typst_includes_svg_and_pdf(run, typeset):
    for ending in ("svg", "pdf"):
        run(f"chipgame plot lengths -a 2 -b 5 -n 11 --width 7cm -o figure.{ending}")
    Path("both.typ").write_text('#image("figure.svg")\n#image("figure.pdf")')
    assert "Alice wins" in typeset("both.typ", "two columns")


def test_tikz_leaves_what_is_behind_it(run, typeset):
    run("chipgame plot odds -a 1 -b 2 -n 5..9 --width 8cm -o figure.tex")
    Path("ground.tex").write_text("\\pagecolor{red}\\input{figure}")
    typeset("ground.tex", "one column")
    run("pdftoppm -r 36 -singlefile main.pdf page")
    assert b"\xff\xff\xff" not in Path("page.ppm").read_bytes()[:-1000]


def test_raw_words_in_tikz_are_mathematics(run, typeset):
    words = r"--title 'Of $\pi_n$' --x-label '$\pi$' --columns 'alice as " + '"$\\pi^2$"' + "'"
    run(f"chipgame plot odds -a 1 -b 2 -n 5..9 {words} --raw -o figure.tex")
    assert typeset("figure.tex", "one column").count("π") == 3


def test_the_example_paper_builds_with_nothing_out_of_place(run):
    run(f"{EXAMPLES}/paper/build.sh")
    log = Path("paper.log").read_text(errors="replace")
    assert not re.findall(r"Overfull.*|Float too large.*|.*undefined.*", log)
    text = run("pdftotext paper.pdf -")
    for kind, count in (("Table", 4), ("Figure", 5)):
        assert all(f"{kind} {number}:" in text for number in range(1, count + 1))
    assert "263147325727" in text
    assert "(2 pages" in log.replace("\n", "")
