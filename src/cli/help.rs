//! What each command is for, with examples and reference. A test runs every example.

use itertools::Itertools;

use crate::expr::FUNCTIONS;
use crate::study::{self, Plot};
use crate::table::paragraph;

pub const PROGRAM: &str = "\
In the paper's game a coin decides whether Alice collects a chips and Bob b, or
the reverse, and a multiple of n wins. Other games have dice, up to six players,
and races to a target.

Examples:
  chipgame compare -a 2 -b 5 -n 11
  chipgame solve --steps d6 --goal at-least -n 100 --players 3
  chipgame table -n 3..9 --exact -o odds.tex
  chipgame verify --max 30

After a command, -h shows its common options, and --help all of them.
The exit status is 0 for success, 1 when a check fails, and 2 for bad input, a
refusal or an I/O failure.";

pub const PLOT: &str = "\
Examples:
  chipgame plot odds -a 1 -b 2 -n 11,101 -p 0..1 --by n -o bias.tex
  chipgame plot odds -n 31 --width 8cm -o map.pdf
  chipgame plot lengths --steps d6 --goal at-least -n 100 -o lengths.png
  chipgame plot convergence -a 2 -b 5 -n 11 --seed 1 -o convergence.svg
  chipgame plot endings -a 1 -b 3 -n 8 -o endings.svg
  chipgame plot distribution -a 2 -b 5 -n 11 --of 'bob_chips given alice' -o chips.svg
  chipgame plot positions -a 2 -b 5 -n 31 --columns visits -o visits.svg
  chipgame plot chain -a 1 -b 2 -n 5 -o chain.pdf
  chipgame plot reach -a 1 -b 2 -n 13 -o reach.svg";

const RANGES: &str = "Each of -a, -b, -m, -n, -p, --players and --let takes a list or a range, \
                      such as 5,7,11 or 3..20 or 3..99:2 or 10..1e6:*10, and may use the others, \
                      as in -b n-a. An omitted -a or -b takes every valid value.";
const EXPRESSIONS: &str = "+ - * / // % ^, comparisons, in {2, 3}, in 1..6, if C then X else Y, {1: 38}[x], [1, 2][i], \
     and or not implies iff, pi, rounds_quantile(0.9), and a neighbouring game's field as in \
     alice(n = n+1). expect(Q), variance(Q) and sim_expect(Q) take a quantity about the finished \
     game, such as bob_chips given alice. Arithmetic is exact, and only known digits are shown.";

/// A command's name, its purpose, a remark, and examples of which short help shows two.
type Page = (&'static str, &'static str, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const PAGES: &[Page] = &[
    ("compare", "Solver, simulator and theorem side by side, with a verdict",
        "The exit status is 1 if the simulation contradicts the chain, which happens by chance at \
         most once in a million runs, or if the theorem is contradicted.", &[
        "-a 2 -b 5 -n 11",
        "--steps d6 --goal at-least -n 100 --players 3",
        "-a 2 -b 4 -m 12 -n 6 -p 1/3 --seed 1 --format json",
        "-a 2 -b 5 -n 11 --seed 1 -o compare.tex",
    ]),
    ("solve", "The odds from the Markov chain",
        "Small games get exact fractions, and large ones proven bounds.", &[
        "-a 2 -b 5 -n 11",
        "--steps -1,2 --floor 0 --goal at-least -n 20",
        "-a 2 -b 5 -n 100003 --explain",
        "-a 1 -b 2 -m 5 -n 7 -p 0.1 --digits 50",
        "-a 2 -b 5 -n 11 --start 1,0 --ties draw",
        "--moves '(1,2,3) (2,3,1) (3,1,2)' --goal multiple -n 11",
        "--goal at-least -a 0 -b 1 -n 4 --columns rounds,rounds_sd",
    ]),
    ("simulate", "The odds from played games", "", &[
        "-a 2 -b 5 -n 11 --games 1e7 --seed 1",
        "--steps 2d6 --goal multiple -n 10",
        "-a 2 -b 5 -n 11 --margin 1e-3 --confidence 99%",
        "--steps -1@2,1 --goal at-least -n 1 --max-rounds 100",
    ]),
    ("play", "One game, round by round", "", &[
        "-a 2 -b 5 -n 11 --seed 1",
        "--steps d6 --goal at-least -n 20 --players 3",
    ]),
    ("lengths", "Who wins in which round", "", &[
        "-a 2 -b 5 -n 11",
        "--steps d6 --goal at-least -n 20 --games 1e5 --seed 1",
        "--goal at-least -a 0 -b 1 -n 4 --up-to 7 --exact",
    ]),
    ("distribution", "The chance of each value of a quantity",
        "A quantity is a number about a finished game: its last position, rounds, and the outcomes, each \
         of which is true or false. It may end in 'given CONDITION'.", &[
        "-a 2 -b 5 -n 11 --of 'bob_chips given alice'",
        "--rules 'start x = 0; x = roll(4d6kh3); end' --of x",
        "-a 2 -b 5 -n 11 --of rounds --games 10000",
    ]),
    ("endings", "The chance of each last position",
        "Where the goal is a multiple, chips are counted modulo the target.", &[
        "-a 1 -b 3 -n 8",
        "--steps d6 --players 1 --goal at-least -n 101",
    ]),
    ("positions", "The odds from each position, and how often it is visited",
        "The first row is the start.", &[
        "-a 1 -b 2 -n 5",
        "--steps -1,1 --floor 0 --goal at-least -n 3 --exact",
    ]),
    ("matrix", "The transition matrix, in fractions",
        "The first state is the start, and the last ones are the outcomes.", &[
        "-a 1 -b 2 -n 4",
        "--steps 1,2 --goal at-least -n 3 -o matrix.tex",
    ]),
    ("formula", "The odds as rational functions of p",
        "The range of p in which they hold is stated, and -p is refused. With ranges, each game gets its own. \
         --columns picks among the players, tie, rounds and rounds_variance.", &[
        "-a 1 -b 2 -n 5",
        "--steps -1@1-p,2@p --floor 0 --goal at-least -n 3",
        "-a 1 -b 2 -n 3..6 --columns alice",
        "--coins independent --goal at-least -a 1 -b 2 -n 3 -o f.tex",
    ]),
    ("reach", "Which positions can occur, and what the theorems predict", "", &[
        "-a 1 -b 2 -n 7",
        "-a 2 -b 5 -n 11 --to 3,4",
        "-a 1 -b 3 -n 8 --list unreachable",
    ]),
    ("table", "A table with a row for each game in some ranges", "", &[
        "-n 3..9 --exact -o odds.tex",
        "--steps dk --let k=2..12 --goal at-least -n 50",
        "-a 2 -b 5 -n 10..1e4:*10 --columns 'n,(alice-1/2)*sqrt(n)'",
        "-n 60 --where bob_can_win --sort alice --descending --limit 5",
        "-a 2 -b 5 -n 11 --games 10..1e6:*10 --seed 1..3",
        "-n 8 --pivot a,b --digits 3",
    ]),
    ("verify", "Test the paper's statements, or a conjecture of your own",
        "The exit status is 1 if there is a counterexample. Probabilities are compared by their \
         proven bounds, and by exact fractions where those do not suffice.", &[
        "--max 30",
        "-n 3..40 --claim 'alice >= 1/2'",
        "corollary-as-printed --max 30",
        "-n 3..40 -a 1 -b n-1 --claim 'rounds == n'",
        "-n 3..20 --claim 'alice == alice(a = n-b, b = n-a)'",
    ]),
    ("root", "Where an equation holds, such as the coin that makes a game fair",
        "Small games get all their roots, from their formulas. Larger ones are scanned for changes \
         of sign, and 'complete' is then false. Every root lies within its proven bounds.", &[
        "-a 1 -b 2 -n 5 --equation 'alice == 1/2'",
        "-a 1 -b 2 -n 4..7 --equation 'rounds == n'",
        "-a 1 -b 2 -n 5 --equation 'alice == bob' --between 2/3..1",
    ]),
    ("guess", "Conjecture a closed form, a recurrence and a limit",
        "One parameter takes consecutive whole values. A law is reported only if it also holds on \
         10 or more terms that were not used to find it. Nothing here is proven.", &[
        "--steps 1,2 --goal at-least -n 1..100 --of bob",
        "--steps d2 --players 1 --goal at-least -n 1..30 --of rounds",
        "--steps 1,2 --goal at-least -n 1..99 --of 'tie*sqrt(n)'",
        "-a 1 -b 2 -n 5..30 -m 3..4 --in n --of alice",
    ]),
    ("plot", "A figure, as SVG, PNG, PDF or TikZ", "", &[
        "lengths -a 2 -b 5 -n 11 -o lengths.svg",
        "odds -a 2 -b 5 -n 11 -p 0..1:1/100 -o curve.png",
        "reach -a 1 -b 2 -n 13 -o reach.svg",
    ]),
    ("export", "The chain, for other tools", "", &[
        "-a 2 -b 5 -n 11 --to prism",
        "-a 1 -b 2 -n 5 -o chain.dot",
    ]),
    ("completions", "A script that completes chipgame's options in a shell",
        "Save the script where your shell looks for completions. For bash that is \
         ~/.local/share/bash-completion/completions/chipgame.", &[
        "bash",
    ]),
];

pub fn of_figure(kind: Plot) -> &'static str {
    match kind {
        Plot::Odds => "Curves over one varying option, or a heat map over two",
        Plot::Lengths => "The distribution of the length, split by winner",
        Plot::Convergence => "The simulated estimate closing in on the exact value",
        Plot::Endings => "The probability of each last position",
        Plot::Distribution => "The probability of each value of a quantity",
        Plot::Positions => "A heat map of the odds from each position",
        Plot::Chain => "The state diagram of a small game",
        Plot::Reach => "The grid of reachable and winning positions in the paper's game",
    }
}

/// Gives a command its purpose, and the rest of its page if it is called.
pub fn describe(command: clap::Command, is_called: impl Fn(&str) -> bool) -> clap::Command {
    let page = PAGES.iter().find(|page| page.0 == command.get_name());
    let (name, purpose, remark, examples) = page.expect("every command has a page");
    if !is_called(name) {
        return command.about(purpose);
    }
    let examples = examples.iter().map(|example| format!("\n  chipgame {name} {example}"));
    let mut long = if remark.is_empty() { String::new() } else { paragraph(0, remark) + "\n" };
    if matches!(*name, "table" | "verify") {
        let mut add = |title, text: &str| long += &format!("{title}:\n{}\n", paragraph(2, text));
        add("Ranges", RANGES);
        add("Fields", &study::fields().map(|field| field.name()).join(" "));
        add("Expressions", EXPRESSIONS);
        add("Functions", &FUNCTIONS.iter().map(|function| function.0).join(" "));
    }
    let command = command.after_help(format!("Examples:{}", examples.clone().take(2).format("")));
    let long = format!("{long}Examples:{}", examples.format(""));
    command.about(purpose).long_about(None).after_long_help(long)
}
