//! The chain in the formats of other tools, so that a referee can check the answers.

mod prism;

use std::io::{self, Write};

use strum::{Display, EnumMessage, EnumString, VariantArray};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::format::{Choice, MAKER};
use crate::game::Game;
use crate::graph::Matrix;
use crate::process::{Focus, totals_but};
use crate::table::Note;

/// The work is asked whether to stop after this many states, which take some milliseconds.
const STATES_A_CHECK: usize = 1024;
/// Matrix Market allows lines of 1,024 characters.
const LONGEST_COMMENT: usize = 1000;

/// A language in which a game's chain is [exported](Game::export).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = Self::unknown)]
#[non_exhaustive]
pub enum Language {
    /// A PRISM model with exact probabilities, which Storm reads too.
    #[strum(to_string = "prism", serialize = "pm")]
    Prism,
    /// The transition matrix in Matrix Market form, in doubles.
    Mtx,
    /// A Graphviz graph with fractions on its edges.
    #[strum(to_string = "dot", serialize = "gv")]
    Dot,
}

impl Choice for Language {
    const SETTING: &str = "to";
}

/// A game's chain, ready to be written for another tool.
#[derive(Clone, Debug)]
pub struct Export {
    game: Game,
    language: Language,
    /// There is none where the other tool is given the rules themselves.
    matrix: Option<Matrix>,
    context: Context,
}

impl Game {
    /// The chain for another tool. It needs finitely many positions, and up to 4 million of them
    /// unless the game is built in and the language is PRISM's.
    ///
    /// ```
    /// use chipgame::{Context, Game};
    ///
    /// let mut text = Vec::new();
    /// Game::new(1, 2, 3, 3)?.export("dot".parse()?, &Context::default())?.write_to(&mut text)?;
    /// assert!(String::from_utf8(text)?.contains("0 -> 1 [label=\"1/2\"]"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn export(&self, language: Language, context: &Context) -> Result<Export> {
        self.check_finite("an export")?;
        let focus = Focus { rewards: totals_but(&self.variables(), &[]), ..Focus::default() };
        let matrix = match (language, self.model()) {
            (Language::Prism, Some(_)) => None,
            (Language::Prism, None) => Some(self.matrix_with(&focus, context)?),
            _ => Some(self.matrix(context)?),
        };
        Ok(Export { game: self.clone(), language, matrix, context: context.clone() })
    }
}

impl Export {
    /// Writes the text. If the context stops the work, the error holds an [`Error`].
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        match (&self.matrix, self.language) {
            (None, _) => prism::rules(out, self.game.model().expect("only a model has no matrix")),
            (Some(matrix), Language::Prism) => prism::chain(out, self, matrix),
            (Some(matrix), Language::Mtx) => self.entries(out, matrix),
            (Some(matrix), Language::Dot) => self.edges(out, matrix),
        }
    }

    /// What the other tool needs in order to read it, if that is more than usual.
    pub fn warning(&self) -> Option<Note> {
        const TOO_DEEP: &str = "a total can fall further than PRISM's integers of 32 bits reach, \
                                so this needs Storm; for PRISM, give a `floor` or smaller steps";
        let model = self.game.model().filter(|_| self.language == Language::Prism)?;
        (!prism::suits_32_bits(model)).then(|| Note::new(TOO_DEEP))
    }

    fn heading(&self) -> String {
        let names =
            || format!("rules whose positions are ({})", in_a_line(&self.game.state_names()));
        format!("{MAKER}: {}", self.game.model().map_or_else(names, ToString::to_string))
    }

    fn name(&self, matrix: &Matrix, state: usize) -> String {
        in_a_line(&self.game.in_words(matrix.position(state)))
    }

    /// Tells the context how far a pass over the states has come, and stops if it says so.
    fn report(&self, matrix: &Matrix, state: usize) -> io::Result<()> {
        if state.is_multiple_of(STATES_A_CHECK) {
            self.context.report(state as f64 / matrix.states() as f64).map_err(io::Error::other)?;
        }
        Ok(())
    }

    fn entries(&self, out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
        let size = matrix.states() + matrix.outcomes().len();
        writeln!(out, "%%MatrixMarket matrix coordinate real general")?;
        for line in textwrap::wrap(&self.heading(), LONGEST_COMMENT) {
            writeln!(out, "% {line}")?;
        }
        writeln!(out, "% Entry (i,j) is the chance of a move from i to j, to the nearest double.")?;
        let position = self.game.model().map_or("a position", |_| "the players' chips");
        writeln!(out, "% State 1 is the start. Each state is {position}, or an outcome:")?;
        let mut entries = matrix.outcomes().len();
        for state in 0..matrix.states() {
            self.report(matrix, state)?;
            writeln!(out, "% state {}: {}", state + 1, self.name(matrix, state))?;
            entries += matrix.row(state).len();
        }
        for (outcome, number) in matrix.outcomes().iter().zip(matrix.states() + 1..) {
            writeln!(out, "% state {number}: {}", in_a_line(outcome.name()))?;
        }
        writeln!(out, "{size} {size} {entries}")?;
        for from in 0..matrix.states() {
            self.report(matrix, from)?;
            for (to, probability) in matrix.row(from) {
                writeln!(out, "{} {} {:?}", from + 1, to + 1, probability.to_f64())?;
            }
        }
        (matrix.states() + 1..=size).try_for_each(|end| writeln!(out, "{end} {end} 1.0"))
    }

    fn edges(&self, out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
        writeln!(out, "// {}\ndigraph chipgame {{\n  rankdir=LR;", self.heading())?;
        let quoted =
            |text: String| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let start = quoted(self.name(matrix, 0));
        writeln!(out, "  0 [label=\"start\", tooltip=\"{start}\", shape=box];")?;
        for state in 1..matrix.states() {
            writeln!(out, "  {state} [label=\"{}\"];", quoted(self.name(matrix, state)))?;
        }
        for (outcome, number) in matrix.outcomes().iter().zip(matrix.states()..) {
            let name = quoted(outcome.title());
            writeln!(out, "  {number} [label=\"{name}\", shape=doublecircle];")?;
        }
        for from in 0..matrix.states() {
            self.report(matrix, from)?;
            for (to, probability) in matrix.row(from) {
                writeln!(out, "  {from} -> {to} [label=\"{probability}\"];")?;
            }
        }
        writeln!(out, "}}")
    }
}

/// A process may name its states as it likes, and a comment must not be left by that.
fn in_a_line(text: &str) -> String {
    text.replace(char::is_control, " ").chars().take(LONGEST_COMMENT / 4).collect()
}
