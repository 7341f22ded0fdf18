//! What an answer holds beside its rows, so that it can be told in words without more work.

use std::path::Path;
use std::sync::Arc;

use crate::compare::Agreement;
use crate::expr::value::Value;
use crate::model::CoinGame;
use crate::number::decimal;
use crate::rules::Rules;
use crate::simulate::Tally;
use crate::solve::{Formula, Odds};
use crate::study::facts::field::{Field, Shape};
use crate::study::games::Games;
use crate::study::games::case::Case;
use crate::study::games::parameter::{BUILT_IN, M, P, PLAYERS, Parameter};
use crate::theory::{Reach, Route};

#[derive(Clone, Debug)]
pub enum Story {
    /// The rows say it all.
    Rows,
    /// The rows follow the rules of their game.
    RowsOf(Subject),
    Odds(Box<Voices>),
    Reach {
        subject: Subject,
        game: CoinGame,
        reach: Arc<Reach>,
        route: Option<((u64, u64), Route)>,
    },
    /// The findings, and a remark to follow them.
    Findings(Vec<Finding>, Option<&'static str>),
    /// Sentences that stand in for the rows, at a terminal and on a page.
    Phrases(Vec<Phrase>),
    /// The formulas of each game, after the values that tell it from the others.
    Formulas {
        subject: Option<Subject>,
        groups: Vec<(String, Vec<(String, Formula)>)>,
    },
    Told(Box<Told>),
}

impl Story {
    pub fn phrases(&self) -> &[Phrase] {
        match self {
            Self::Phrases(phrases) => phrases,
            Self::Told(told) => &told.phrases,
            _ => &[],
        }
    }

    /// The formulas of each game, if there are any.
    pub fn formulas(&self) -> &[(String, Vec<(String, Formula)>)] {
        match self {
            Self::Formulas { groups, .. } => groups,
            Self::Told(told) => &told.formulas,
            _ => &[],
        }
    }
}

/// What is kept of a story when its answer is stored.
#[derive(Clone, Debug, Default)]
pub struct Told {
    /// The whole answer in words, or what comes before the rows if it `has_rows`.
    pub text: String,
    pub has_rows: bool,
    pub summary: Option<Summary>,
    pub phrases: Vec<Phrase>,
    pub formulas: Vec<(String, Vec<(String, Formula)>)>,
}

/// One game's odds as a small table for a paper.
#[derive(Clone, Debug)]
pub struct Summary {
    /// What its caption adds to the rules.
    pub about: String,
    /// Each has a title, and the text of its cells.
    pub columns: Vec<(String, Vec<String>)>,
}

/// Mathematics is written as in a claim.
#[derive(Clone, Debug)]
pub enum Phrase {
    Words(String),
    /// Words with `$x$` for a variable.
    Marked(String),
    Math(String),
    /// On a line of its own.
    Equation(String),
    /// A remark that a page leaves out.
    Aside(String),
    /// A line to be pasted, which a page also leaves out.
    Data(String),
    /// The end of a paragraph.
    Break,
}

/// The one game that an answer is about.
#[derive(Clone, Debug)]
pub struct Subject {
    pub case: Case,
    /// Its parameters and the like, each with its value.
    pub settings: Vec<(String, String)>,
    /// What the first lines of its `rules` say of it.
    pub description: String,
    /// Whether `p` is a symbol.
    pub is_p_open: bool,
}

/// What the solver, the simulator and their comparison say, as far as each was asked.
#[derive(Clone, Debug)]
pub struct Voices {
    pub subject: Subject,
    pub odds: Option<Arc<Odds>>,
    pub tally: Option<Arc<Tally>>,
    pub agreement: Option<Arc<Agreement>>,
    pub wants_fractions: bool,
    /// How the odds fall short of what was asked.
    pub shortfall: Option<String>,
}

/// How a claim, or one of the paper's statements, fared.
#[derive(Clone, Debug)]
pub struct Finding {
    pub claim: String,
    pub games: u64,
    pub counterexamples: u64,
    pub first: Vec<Counterexample>,
    /// The settings of a table that lists all the counterexamples.
    pub listing: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub name: String,
    /// The values of the parameters, as the columns `first_a` and so on give them.
    pub parameters: Vec<Value>,
    /// What deciding the claim read, other than the game's own numbers.
    pub values: Vec<(String, &'static Field, Value)>,
}

/// Why there is no path, if there is none.
pub fn reason(route: &Route) -> Option<String> {
    match route {
        Route::Path(_) => None,
        Route::OutsideSubgroup => Some("it is outside the subgroup that the moves generate".into()),
        Route::Blocked(ways) => {
            Some(format!("every way in passes a winning or unreachable position: {ways}"))
        }
    }
}

impl Parameter {
    /// How its values are written, where the usual way is not how it was typed.
    pub fn typed_shape(&self) -> Option<Shape> {
        let shape = if self.text.contains('%') { Shape::Percentage } else { Shape::Typed };
        (!self.is_whole() && self.is_decimal()).then_some(shape)
    }
}

impl Games {
    /// The parameters of the game itself, in the order in which they are listed.
    pub fn listed(&self) -> Vec<&Parameter> {
        let is_listed = |parameter: &&Parameter| match parameter.place {
            M => parameter.is_given || self.rules.is_coin(),
            place => place <= PLAYERS || place >= BUILT_IN.len(),
        };
        let mut listed: Vec<_> = self.ranges.parameters.iter().filter(is_listed).collect();
        listed.sort_by_key(|p| (p.place < BUILT_IN.len(), p.place != PLAYERS, p.place));
        listed
    }

    pub fn subject(&self, case: &Case) -> Subject {
        let dice =
            self.written_rules().filter(|(name, _)| matches!(*name, "steps" | "moves" | "rules"));
        let dice = dice.map(|(name, text)| (name.to_owned(), text));
        let value =
            |p: &Parameter| Some((p.name.clone(), case.point[p.place].as_ref()?.to_string()));
        let settings = dice.chain(self.listed().into_iter().filter_map(value)).collect();
        let description = self.request.rules().map(Rules::description).unwrap_or_default();
        Subject { case: case.clone(), settings, description, is_p_open: false }
    }

    /// For a caption, the parameters that do not range as they were typed, and the rules.
    pub fn about_constants(&self, with_p: bool) -> String {
        self.about_constants_but((!with_p).then_some(P))
    }

    pub fn about_constants_but(&self, open: Option<usize>) -> String {
        let constants = self.listed().into_iter().filter(|p| !p.is_free && Some(p.place) != open);
        let constants = constants.map(|p| format!("{} = {}", marked(&p.name), marked(&p.text)));
        let rules = Some(self.about(None, true)).filter(|rules| !rules.is_empty());
        constants.chain(rules).collect::<Vec<_>>().join(", ")
    }

    /// The rules for a caption, with the values of one game. `$x$` marks a variable.
    pub fn about(&self, case: Option<&Case>, with_p: bool) -> String {
        let value = |parameter: &Parameter| {
            let number = case?.point[parameter.place]
                .as_ref()
                .filter(|_| with_p || parameter.name != "p")?;
            let typed = parameter
                .typed_shape()
                .and_then(|s| decimal::as_typed(&number.ratio(), s == Shape::Percentage));
            let (name, value) = (&parameter.name, typed.unwrap_or_else(|| number.to_string()));
            Some(format!("{} = {value}", marked(name)))
        };
        // A paper's readers have no use for the folders of its author.
        let rules = self.written_rules().map(|(name, text)| match Path::new(&text) {
            path if name == "rules" && path.is_file() => {
                format!("rules from {}", path.file_name().unwrap_or_default().display())
            }
            _ => format!("{name} {text}"),
        });
        self.listed().into_iter().filter_map(value).chain(rules).collect::<Vec<_>>().join(", ")
    }
}

/// Marks a lone letter as a variable.
fn marked(text: &str) -> String {
    let is_letter = matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    if is_letter { format!("${text}$") } else { text.into() }
}
