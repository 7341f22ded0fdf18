//! Figures, read back from their SVG.

use chipgame::Context;
use chipgame::report::Picture;
use chipgame::study::{Plot, plot};

use super::*;

const ALICE: &str = "#0072b2";
const BOB: &str = "#e69f00";

struct Svg(String);

#[track_caller]
fn svg(arguments: &str) -> Svg {
    Svg(text(&format!("plot {arguments}")))
}

fn attribute<'a>(line: &'a str, name: &str) -> &'a str {
    line.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap()
}

fn numbers(text: &str) -> Vec<f64> {
    text.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|n| n.parse().ok()).collect()
}

fn without_tags(line: &str) -> String {
    line.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()
}

impl Svg {
    fn lines<'a>(&'a self, tag: &'a str, part: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.lines().filter(move |line| line.starts_with(tag) && line.contains(part))
    }

    fn words(&self) -> String {
        self.lines("<text", "").map(without_tags).collect::<Vec<_>>().join(" ")
    }

    /// Each number on the left or the lower axis, and its place.
    fn marks(&self, is_left: bool) -> Vec<(f64, f64)> {
        let mark = |line| {
            let value = without_tags(line).replace('−', "-").parse().ok()?;
            Some((value, numbers(attribute(line, "transform"))[usize::from(is_left)]))
        };
        self.lines("<text", if is_left { "\"end\"" } else { "\"middle\"" })
            .filter_map(mark)
            .collect()
    }

    /// The value at a place, as a reader would take it from a linear axis.
    fn read(&self, is_left: bool, place: f64) -> f64 {
        let marks = self.marks(is_left);
        let (first, last) = (marks[0], marks[marks.len() - 1]);
        first.0 + (last.0 - first.0) * (place - first.1) / (last.1 - first.1)
    }

    /// The points of the first line in a colour.
    fn curve(&self, colour: &str) -> Vec<(f64, f64)> {
        let line = self.lines("<polyline", colour).next().unwrap();
        numbers(attribute(line, "points")).chunks(2).map(|point| (point[0], point[1])).collect()
    }

    /// The place and the height of each bar in a colour, by the axes.
    fn bars(&self, colour: &str) -> Vec<(f64, f64)> {
        let boxes = numbers(attribute(self.lines("<path", colour).next().unwrap(), "d"));
        let bar = |b: &[f64]| {
            (self.read(false, (b[0] + b[2]) / 2.0), self.read(true, b[3]) - self.read(true, b[1]))
        };
        boxes.chunks(5).map(bar).collect()
    }
}

#[track_caller]
fn assert_close(found: &[(f64, f64)], expected: &[(f64, f64)]) {
    let is_close =
        |(x, y): (&(f64, f64), &(f64, f64))| (x.0 - y.0).abs().max((x.1 - y.1).abs()) < 2e-3;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_close), "{found:?}");
}

#[test]
fn a_range_of_p_is_the_whole_curve() {
    let figure = svg("odds -a 1 -b 2 -n 4 -p 0..1");
    let read = |(x, y)| (figure.read(false, x), figure.read(true, y));
    let curve: Vec<_> = figure.curve(ALICE).into_iter().map(read).collect();
    // Alice wins on two tails, or on one of each and then heads.
    let truth =
        (0..=100).map(|k| f64::from(k) / 100.0).map(|p| (p, (1.0 - p) * (1.0 - p + 2.0 * p * p)));
    assert_close(&curve, &truth.collect::<Vec<_>>());
}

#[test]
fn a_power_is_straight_on_logarithmic_axes() {
    let line = svg("odds -a 1 -b 2 -n 10,100,10000 --columns 1/n^2 --log x,y").curve(ALICE);
    for places in [line.iter().map(|p| p.0).collect::<Vec<_>>(), line.iter().map(|p| p.1).collect()]
    {
        assert!(((places[1] - places[0]) / (places[2] - places[0]) - 1.0 / 3.0).abs() < 1e-3);
    }
}

#[test]
fn values_that_are_left_out_are_counted() {
    let odds = "odds -a 1 -b 2 -n 3..12 --columns n-5";
    assert_contains(&svg(&format!("{odds} --log y")).words(), "3 values are not above 0");
    let clipped = svg(&format!("{odds} --range 0..4.5"));
    assert_contains(&clipped.words(), "5 values are out of range");
    let heights: Vec<_> =
        clipped.curve(ALICE).iter().map(|point| clipped.read(true, point.1)).collect();
    assert_close(&[(heights[0], heights[heights.len() - 1])], &[(0.0, 4.5)]);
}

#[test]
fn axes_are_plain_and_suit_their_values() {
    let zero = svg("odds -a 1 -b 3 -n 8 -p 0.1..0.9:0.1 --columns bob").marks(true);
    assert!(zero.len() > 2 && zero.iter().all(|mark| (0.0..=1.0).contains(&mark.0)));
    let large = svg("odds -a 1 -b 2 -m 7 -n 999999990..1000000000 --columns rounds");
    assert!(large.marks(false).len() > 2 && !large.words().contains('×'));
    assert!(svg("convergence -a 2 -b 5 -n 11 --games 30 --seed 1").marks(false).len() > 3);
    // Bob needs a chip in each round while Alice gets none, which has the probability 0.1^n.
    let tiny = svg("odds --goal at-least -a 0 -b 1 -m 1 -n 323..330 -p 0.1 --columns bob_exact");
    assert_contains(&tiny.words(), "1.0×10−323");
}

#[test]
fn by_gives_a_curve_for_each_value_and_games_adds_points() {
    let figure = svg("odds -a 1 -b 2 -n 4,5 -p 0.1..0.9:0.2 --by n --games 100 --seed 1");
    assert_contains(&figure.words(), "n = 4 n = 5 100 games each, seed 1, 95% intervals");
    assert_eq!([ALICE, BOB].map(|colour| figure.curve(colour).len()), [5, 5]);
    assert_eq!(figure.lines("<polyline", BOB).filter(|line| line.contains("\"0.60\"")).count(), 5);
}

#[test]
fn outliers_are_clipped_and_said_to_be() {
    let shades = |figure: &Svg| figure.lines("<path", "zM").count();
    let (clipped, whole) = (svg("odds -n 31"), svg("odds -n 31 --range 0.5..1"));
    assert_contains(&clipped.words(), "clipped: above 0.5");
    assert!(shades(&clipped) > 2 * shades(&whole));
    assert!(!(whole.words() + &svg("odds -n 31 --where 'bob > 0'").words()).contains("clipped"));
}

#[test]
fn each_round_has_its_own_bar() {
    let figure = svg("lengths -a 1 -b 2 -n 4 -p 2/3");
    assert_close(&figure.bars(ALICE), &[(2.0, 1.0 / 9.0), (3.0, 8.0 / 27.0)]);
    assert_close(&figure.bars(BOB), &[(2.0, 4.0 / 9.0), (3.0, 4.0 / 27.0)]);
    let spiky = svg("lengths -a 2 -b 5 -n 101").bars(ALICE);
    assert!(spiky.len() > 50 && spiky.iter().all(|bar| (bar.0 - bar.0.round()).abs() < 0.05));
}

#[test]
fn a_lone_die_overshoots_as_six_to_one() {
    let bars = svg("endings --steps d6 --players 1 --goal at-least -n 101").bars(ALICE);
    let truth: Vec<_> = (0..6).map(f64::from).map(|k| (101.0 + k, (6.0 - k) / 21.0)).collect();
    assert_close(&bars, &truth);
}

#[test]
fn endings_that_never_occur_are_named_too() {
    let figure = svg("endings -a 1 -b 3 -n 8 --width 8cm");
    assert_contains(&figure.words(), "(0,0) (0,1)");
    assert_contains(&figure.words(), "(6,0) (7,0)");
    // Bob's colour is in the legend alone.
    assert_eq!([ALICE, BOB].map(|colour| figure.lines("<path", colour).count()), [2, 1]);
}

#[test]
fn the_exact_value_is_printed_beside_the_simulated() {
    let words = svg("convergence -a 1 -b 2 -n 4 -p 2/3 --games 100 --seed 1").words();
    assert_contains(&words, "exact: 11/27 (0.407407)");
    let ran = run("plot convergence --steps d6 --players 1 --goal multiple -n 10 --games 100");
    assert_contains(&ran.out, "exact: 10<");
    assert_contains(&ran.err, "--seed");
}

#[test]
fn a_diagram_has_each_state_and_an_arrow_for_each_move() {
    let figure = svg("chain -a 1 -b 2 -n 4 -p 2/3");
    for name in ["0,0", "1,2", "2,1", "3,3", "Alice", "Bob"] {
        assert_contains(&figure.0, &format!(">{name}<"));
    }
    assert_eq!([">2/3<", ">1/3<"].map(|label| figure.0.matches(label).count()), [4, 4]);
    assert_eq!(figure.lines("<polygon", "#111111").count(), 8);
}

#[test]
fn the_gamblers_ruin_is_a_line_from_bob_to_alice() {
    let ruin = "chain --moves '(1,-1)@p (-1,1)@1-p' -p 3/5 --goal at-least -n 6 --start 2,4";
    let figure = svg(ruin);
    let place = |name| {
        let name = format!(">{name}<");
        numbers(attribute(figure.lines("<text", &name).next().unwrap(), "transform"))
    };
    let places = ["Bob", "1,5", "2,4", "3,3", "4,2", "5,1", "Alice"].map(place);
    assert!(places.windows(2).all(|pair| pair[0][0] < pair[1][0] && pair[0][1] == pair[1][1]));
    assert!(place("3/5")[1] < places[0][1] && places[0][1] < place("2/5")[1]);
    assert_contains(&figure.words(), "Alice takes 1 from Bob with chance 3/5");
    assert!(!figure.words().contains('@'));

    let symbolic = svg(&ruin.replace("-p 3/5", "--symbolic"));
    let count =
        |words| symbolic.lines("<text", "").filter(|line| without_tags(line) == words).count();
    assert_eq!(["p", "1−p"].map(count), [5, 5]);
    assert!(!symbolic.words().contains("3/5"));
}

#[test]
fn by_takes_an_expression() {
    let figure = svg("odds -a 1 -b 2 -n 4..12 --by n%3 --columns n");
    assert_contains(&figure.words(), "n%3 = 0 n%3 = 1 n%3 = 2");
    let read = |(x, y)| (figure.read(false, x), figure.read(true, y));
    let second: Vec<_> = figure.curve(BOB).into_iter().map(read).collect();
    assert_close(&second, &[(4.0, 4.0), (7.0, 7.0), (10.0, 10.0)]);
    assert_contains(&svg("odds -a 1 -b 2 -n 4..12 --by 'is_prime(n)'").words(), "otherwise");
    assert_refused("plot odds -a 1 -b 2 -n 4..12 --by k%3 | --by");
}

#[test]
fn simulated_lengths_have_their_intervals() {
    let figure = svg("lengths -a 1 -b 2 -n 4 --games 100 --seed 1");
    assert_contains(&figure.words(), "95% intervals");
    let whiskers: Vec<_> = figure.lines("<polyline", "\"0.60\"").collect();
    assert_eq!(whiskers.len(), 2);
    // Near a half, Wilson's interval for 100 games is 0.19 wide.
    let ends = numbers(attribute(whiskers[0], "points"));
    assert!((figure.read(true, ends[3]) - figure.read(true, ends[1]) - 0.19).abs() < 0.01);
}

#[test]
fn every_kind_takes_any_game_at_any_size() {
    let games: [&[_]; 5] = [
        &[("steps", "d6"), ("players", "1"), ("goal", "at-least")],
        &[("steps", "1,2"), ("players", "6"), ("goal", "at-least"), ("ties", "draw")],
        &[("steps", "-1,2"), ("floor", "0"), ("goal", "at-least")],
        &[("moves", "(1,2,3) (2,3,1) (3,1,2)"), ("goal", "multiple")],
        &[("steps", "1"), ("goal", "at-least")],
    ];
    let kinds = Plot::ALL.iter().filter(|&&kind| kind != Plot::Reach);
    for (&kind, game) in kinds.flat_map(|kind| games.map(|game| (kind, game))) {
        let own: &[_] = match kind {
            Plot::Odds => &[("n", "2..4")],
            Plot::Convergence => &[("n", "2"), ("games", "50")],
            Plot::Distribution => &[("n", "2"), ("of", "rounds")],
            _ => &[("n", "2")],
        };
        let size = [("width", "3in"), ("height", "8in"), ("x_label", "<&>")];
        let size = &size[..if kind == Plot::Chain { 2 } else { 3 }];
        let set = |request: chipgame::study::Request, (name, text)| request.add(name, text);
        let request =
            [game, own, size].concat().into_iter().try_fold(Default::default(), set).unwrap();
        let figure = plot(kind, &request, &Context::default());
        let figure = figure.unwrap_or_else(|error| panic!("{kind} of {game:?}: {error}"));
        assert_close(&[figure.size()], &[(216.0, 576.0)]);
        let svg = String::from_utf8(figure.render(Picture::Svg).unwrap()).unwrap();
        assert!(svg.contains("font-size=\"8\"") && !svg.contains("NaN") && !svg.contains("<&>"));
    }
}

#[test]
fn everything_grows_with_the_lettering() {
    let odds = "odds -a 1 -b 2 -n 4..9";
    let usual = svg(&format!("{odds} --width 200pt"));
    let large = svg(&format!("{odds} --width 500pt --font-size 20pt"));
    assert_contains(&large.0, "width=\"500pt\"");
    // The same drawing is shown larger.
    let drawing = |figure: &Svg| figure.0.split_once("</desc>").unwrap().1.to_owned();
    assert_contains(&large.0, "viewBox=\"0 0 200 ");
    assert_eq!(drawing(&large), drawing(&usual));
    let tikz = text(&format!("plot {odds} --font-size 20 --format tikz"));
    assert_contains(&tikz, "\\fontsize{20}");
    assert_contains(&tikz, "line width=2.75pt, dash pattern=on 10.00pt off 5.00pt");
}

#[test]
fn tikz_keeps_the_width_in_the_unit_that_was_given() {
    // 4 in is 288 of TeX's big points. Its `pt` is shorter, and is what `\the\columnwidth` shows.
    for (width, unit) in [("4in", "x=1bp, y=1bp"), ("288pt", "x=1pt, y=1pt")] {
        let tikz = text(&format!("plot odds -a 1 -b 2 -n 4..9 --width {width} --format tikz"));
        assert_contains(&tikz, unit);
        assert_contains(&tikz, "(0,0) rectangle (288.00,");
    }
}

#[test]
fn a_reference_line_is_in_view_and_not_in_the_legend() {
    for figure in ["odds -a 1 -b 2 -n 4..9", "lengths -a 1 -b 2 -n 4 -p 2/3"] {
        let figure = svg(&format!("{figure} --line 3/4"));
        let heights: Vec<_> =
            figure.curve("#666666").iter().map(|end| figure.read(true, end.1)).collect();
        assert_close(&[(heights[0], heights[1])], &[(0.75, 0.75)]);
        assert_eq!(figure.lines("<polyline", "#666666").count(), 1);
    }
}

#[test]
fn words_that_a_format_cannot_set_are_refused() {
    let plot = |title, file| format!("plot lengths -a 1 -b 2 -n 4 --title {title} -o {file}");
    for title in ["概率", "משחק", "لعبة"] {
        for file in ["x.pdf", "x.png"] {
            assert_refused(&format!("{} | write SVG", plot(title, file)));
        }
        assert_eq!(text(&plot(title, "x.svg")), "");
    }
    assert_eq!(text(&plot("Игра", "x.pdf")), "");
    assert_refused(&format!("{} --raw | only in TikZ", plot("'$\\pi$'", "x.pdf")));
}

#[test]
fn an_empty_title_is_none() {
    assert!(svg("lengths -a 1 -b 2 -n 4").words().starts_with("a = 1, b = 2"));
    assert!(!svg("lengths -a 1 -b 2 -n 4 --title ''").words().contains('='));
    assert!(svg("lengths -a 1 -b 2 -n 4 --title '$5 & up'").words().starts_with("$5 &amp; up"));
}

#[test]
fn bad_requests_are_refused_by_name() {
    assert_refused(
        "plot chain -a 2 -b 5 -n 11                             | 'export'
         plot chain --steps -1,1 --goal at-least -n 2           | --floor
         plot reach --steps d6 --goal multiple -n 7             | the paper's game
         plot odds -a 2 -b 5 -n 11                              | 0 options vary
         plot odds -n 1000                                      | 20,000 games
         plot odds -n 31 --by p                                 | --by must name
         plot odds -n 31 --by a                                 | up to 12 curves
         plot odds -n 31 --log x                                | does not apply
         plot odds -n 31 --columns alice,bob                    | one number
         plot odds -a 1 -b 3 -n 8 -p 0..1 --columns bob --log y | above 0
         plot positions -a 1 -b 2 -n 5 --columns carol          | alice, bob, rounds, visits
         plot lengths -a 2 -b 5 -n 1e9                          | every game lasts longer
         plot lengths -a 1 -b 2 -n 5 --width 8                  | such as 8cm
         plot lengths -a 1 -b 2 -n 5 --width 1e9cm              | from 2cm
         plot lengths -a 1 -b 2 -n 5 --height 2cm               | raise --height
         plot lengths -a 1 -b 2 -n 5 --range 1..0               | --range
         plot lengths -a 1 -b 2 -n 5 --font-size 1pt            | from 4pt
         plot lengths -a 1 -b 2 -n 5 --font-size 40 --width 8cm | lower --font-size
         plot lengths -a 1 -b 2 -n 5 --line half                | --line needs numbers
         plot odds -n 31 --line 1/2                             | does not apply
         plot lengths -a 1 -b 2 -n 5 --log z                    | --log takes
         plot lengths -a 1 -b 2 -n 5 -o figure.jpg              | .pdf",
    );
}
