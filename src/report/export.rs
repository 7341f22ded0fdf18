//! The chain in the formats of other tools, so that a referee can check the answers.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use dashu_int::UBig;

use super::MAKER;
use super::markup::Choice;
use crate::context::Context;
use crate::decimal::with_point;
use crate::error::{Error, Result};
use crate::graph::Matrix;
use crate::model::{Draw, Finishers, Model, Outcome, Player, in_words};
use crate::study::Note;

/// The work is asked whether to stop after this many states, which take some milliseconds.
const STATES_A_CHECK: usize = 1024;
/// Matrix Market allows lines of 1,024 characters.
const LONGEST_COMMENT: usize = 1000;
/// PRISM reads a literal as a double, which has up to 308 digits before its point.
const MOST_WHOLE_DIGITS: usize = 300;
/// The PRISM variable for each player's chips.
const CHIPS: [char; 6] = ['x', 'y', 'z', 'u', 'v', 'w'];

/// A language in which a game's chain is [exported](Model::export).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A PRISM model with exact chances, which Storm reads too.
    Prism,
    /// The transition matrix in Matrix Market form, in doubles.
    Mtx,
    /// A Graphviz graph with fractions on its edges.
    Dot,
}

impl Choice for Language {
    const SETTING: &str = "to";
    const CHOICES: &[Self] = &[Self::Prism, Self::Mtx, Self::Dot];

    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Prism => &["prism", "pm"],
            Self::Mtx => &["mtx"],
            Self::Dot => &["dot", "gv"],
        }
    }
}

impl Language {
    /// The language that a file's ending names, if any.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        Self::by_ending(path.as_ref())
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::named(text)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spellings()[0])
    }
}

/// A game's chain, ready to be written for another tool.
#[derive(Clone, Debug)]
pub struct Export {
    model: Model,
    content: Content,
    context: Context,
}

#[derive(Clone, Debug)]
enum Content {
    Rules,
    Entries(Matrix),
    Edges(Matrix),
}

impl Model {
    /// The chain for another tool. It needs finitely many positions, and up to 4 million of them
    /// unless the language is PRISM's.
    ///
    /// ```
    /// use chipgame::{Context, Game, Model};
    ///
    /// let mut text = Vec::new();
    /// let model = Model::from(Game::new(1, 2, 3, 3)?);
    /// model.export("dot".parse()?, &Context::default())?.write_to(&mut text)?;
    /// assert!(String::from_utf8(text)?.contains("0 -> 1 [label=\"1/2\"]"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn export(&self, language: Language, context: &Context) -> Result<Export> {
        self.check_finite("an export")?;
        let content = match language {
            Language::Prism => Content::Rules,
            Language::Mtx => Content::Entries(self.matrix(context)?),
            Language::Dot => Content::Edges(self.matrix(context)?),
        };
        Ok(Export { model: self.clone(), content, context: context.clone() })
    }
}

impl Export {
    /// Writes the text. If the context stops the work, the error holds an [`Error`].
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.content {
            Content::Rules => prism(out, &self.model),
            Content::Entries(matrix) => self.entries(out, matrix),
            Content::Edges(matrix) => self.edges(out, matrix),
        }
    }

    /// What the other tool needs in order to read it, if that is more than usual.
    pub fn warning(&self) -> Option<Note> {
        let is_too_deep = matches!(self.content, Content::Rules) && !suits_32_bits(&self.model);
        is_too_deep.then(|| {
            Note::new(
                "a total can fall further than PRISM's integers of 32 bits reach, so this needs \
                 Storm; for PRISM, give a `floor` or smaller steps",
            )
        })
    }

    fn states(&self, matrix: &Matrix) -> impl Iterator<Item = io::Result<usize>> {
        let count = matrix.states();
        (0..count).map(move |state| {
            if state % STATES_A_CHECK == 0 {
                self.context.report(state as f64 / count as f64).map_err(io::Error::other)?;
            }
            Ok(state)
        })
    }

    fn entries(&self, out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
        let (model, size) = (&self.model, matrix.states() + matrix.outcomes().len());
        writeln!(out, "%%MatrixMarket matrix coordinate real general")?;
        for line in textwrap::wrap(&format!("{MAKER}: {model}"), LONGEST_COMMENT) {
            writeln!(out, "% {line}")?;
        }
        writeln!(out, "% Entry (i,j) is the chance of a move from i to j, to the nearest double.")?;
        writeln!(out, "% State 1 is the start. Each state is the players' chips, or an outcome:")?;
        let mut entries = matrix.outcomes().len();
        for state in self.states(matrix) {
            let state = state?;
            writeln!(out, "% state {}: {}", state + 1, in_words(matrix.position(state)))?;
            entries += matrix.row(state).len();
        }
        for (outcome, number) in matrix.outcomes().iter().zip(matrix.states() + 1..) {
            writeln!(out, "% state {number}: {outcome}")?;
        }
        writeln!(out, "{size} {size} {entries}")?;
        for from in self.states(matrix) {
            let from = from?;
            for (to, chance) in matrix.row(from) {
                writeln!(out, "{} {} {:?}", from + 1, to + 1, chance.to_f64())?;
            }
        }
        (matrix.states() + 1..=size).try_for_each(|end| writeln!(out, "{end} {end} 1.0"))
    }

    fn edges(&self, out: &mut dyn Write, matrix: &Matrix) -> io::Result<()> {
        writeln!(out, "// {MAKER}: {}\ndigraph chipgame {{\n  rankdir=LR;", self.model)?;
        let start = in_words(matrix.position(0));
        writeln!(out, "  0 [label=\"start\", tooltip=\"{start}\", shape=box];")?;
        for state in 1..matrix.states() {
            writeln!(out, "  {state} [label=\"{}\"];", in_words(matrix.position(state)))?;
        }
        for (outcome, number) in matrix.outcomes().iter().zip(matrix.states()..) {
            let name = outcome.title();
            writeln!(out, "  {number} [label=\"{name}\", shape=doublecircle];")?;
        }
        for from in self.states(matrix) {
            let from = from?;
            for (to, chance) in matrix.row(from) {
                writeln!(out, "  {from} -> {to} [label=\"{chance}\"];")?;
            }
        }
        writeln!(out, "}}")
    }
}

/// The rules themselves, so that the other tool finds the positions on its own.
fn prism(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    let players = model.players();
    let queries: String =
        model.outcomes().iter().map(|end| format!("P=? [F \"{end}\"], ")).collect();
    writeln!(out, "// {MAKER}: {model}")?;
    if !suits_32_bits(model) {
        writeln!(out, "// This needs integers of 64 bits, which Storm has and PRISM has not.")?;
    }
    writeln!(
        out,
        "// Check with {queries}P=? [F \"tie\"] and R{{\"rounds\"}}=? [F \"done\"].\ndtmc\n"
    )?;
    for (k, target) in model.targets().iter().enumerate() {
        writeln!(out, "const int {} = {target};", target_name(model, k))?;
    }
    let finished = |player: &Player| format!("{}_finished", player.name());
    for (k, (player, track)) in players.iter().zip(model.tracks()).enumerate() {
        let end = if track.modulus.is_some() { "0".into() } else { target_name(model, k) };
        writeln!(out, "formula {} = moved & {}={end};", finished(player), CHIPS[k])?;
    }
    let anyone: Vec<_> = players.iter().map(finished).collect();
    writeln!(out, "formula over = {};", anyone.join(" | "))?;
    model.draws().iter().try_for_each(|draw| module(out, model, draw))?;

    writeln!(out)?;
    for player in players {
        let prevails = |other: &&Player| {
            let both = Finishers(1 << player.index() | 1 << other.index());
            model.outcome(both) == Some(Outcome::Win(*player))
        };
        let rivals = players.iter().filter(|other| !prevails(other));
        let unless: String = rivals.map(|rival| format!(" & !{}", finished(rival))).collect();
        writeln!(out, "label \"{}\" = {}{unless};", player.name(), finished(player))?;
    }
    let count: Vec<_> = anyone.iter().map(|finished| format!("({finished} ? 1 : 0)")).collect();
    let draw = model.outcomes().contains(&Outcome::Draw).then_some("draw");
    for name in ["tie"].into_iter().chain(draw) {
        writeln!(out, "label \"{name}\" = {} > 1;", count.join(" + "))?;
    }
    writeln!(out, "label \"done\" = over;\n\nrewards \"rounds\"\n  !over : 1;\nendrewards")
}

/// Whether each variable's range, and a step down from its lowest value, fit PRISM's integers.
fn suits_32_bits(model: &Model) -> bool {
    model.tracks().iter().zip(model.targets()).enumerate().all(|(k, (track, target))| {
        let lowest = model.lowest(k).expect("the positions are finite");
        let fall = if track.modulus.is_some() { 0 } else { model.draw_of(k).extremes(k).0.min(0) };
        i32::try_from(lowest + fall).is_ok() && i32::try_from(target - lowest + 1).is_ok()
    })
}

/// `number / 10^places`. Literals with a point are read exactly, and are not limited to 32 bits.
fn literal(number: &UBig, places: usize) -> String {
    with_point(false, format!("{number}0"), places + 1)
}

fn target_name(model: &Model, player: usize) -> String {
    match model.players() {
        [_, _] => ["m", "n"][player].into(),
        players => format!("{}_target", players[player].name()),
    }
}

/// One draw. The modules share the action `round`, so their chances multiply.
fn module(out: &mut dyn Write, model: &Model, draw: &Draw) -> io::Result<()> {
    let is_first = draw.players.start == 0;
    let name =
        if model.draws().len() == 1 { "game" } else { model.players()[draw.players.start].name() };
    writeln!(out, "\nmodule {name}")?;
    let lowest = |k: usize| model.lowest(k).expect("the positions are finite");
    for k in draw.players.clone() {
        let (target, start) = (target_name(model, k), model.tracks()[k].start);
        writeln!(out, "  {} : [{}..{target}] init {start};", CHIPS[k], lowest(k))?;
    }
    writeln!(
        out,
        "{}\n  [round] !over ->",
        if is_first { "  moved : bool init false;\n" } else { "" }
    )?;
    let update = |(k, &step): (usize, &i64)| {
        let (chips, target) = (CHIPS[k], target_name(model, k));
        match model.tracks()[k].modulus {
            Some(modulus) => {
                format!("({chips}'=mod({chips}+{},{target}))", step.rem_euclid(modulus))
            }
            None if step >= 0 => format!("({chips}'=min({chips}+{step},{target}))"),
            // Without a floor, only the round that ends the game can go below the lowest total.
            None => format!("({chips}'=max({chips}{step},{}))", lowest(k)),
        }
    };
    let places = draw.total.to_string().len().saturating_sub(MOST_WHOLE_DIGITS);
    let total = literal(&draw.total, places);
    for (index, steps) in draw.outcomes().enumerate() {
        let mut updates: Vec<_> = draw.players.clone().zip(steps).map(update).collect();
        updates.extend(is_first.then(|| "(moved'=true)".into()));
        let (sign, end) =
            (if index > 0 { "+" } else { " " }, if index + 1 < draw.len() { "" } else { ";" });
        let weight = literal(&draw.weights[index], places);
        writeln!(out, "    {sign} {weight}/{total} : {}{end}", updates.join(" & "))?;
    }
    writeln!(out, "{}endmodule", if is_first { "  [] over -> true;\n" } else { "" })
}
