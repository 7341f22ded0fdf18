//! Figures by name. This module asks the solvers and the simulator for plain numbers, and
//! `report::figure` draws them.

mod chain;
mod convergence;
mod lengths;
mod odds;
mod places;
mod title;

use std::fmt;
use std::str::FromStr;

use crate::any_game::AnyGame;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::{Model, Outcome, Player};
use crate::report::figure::{self, Ending, Figure, Look, Measure};
use crate::simulate::fresh_seed;
use crate::study::request::{Group, Key};
use crate::study::{Command, Note, Request, Setting, typed};

/// Each position of `reach` is looked at, which takes seconds at this limit.
const MAX_POSITIONS: u64 = 400_000_000;
const SIMULATOR: [&str; 5] = ["games", "seed", "margin", "confidence", "max-rounds"];

/// A kind of figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Plot {
    /// Curves over one option that varies, or a heat map over two.
    Odds,
    /// The chance of each length of the game, split by the winner.
    Lengths,
    /// The simulated estimate closing in on the exact value.
    Convergence,
    /// The chance of each last position.
    Endings,
    /// The odds from each position, as a heat map.
    Positions,
    /// The state diagram of a small game.
    Chain,
    /// The grid of reachable and winning positions in the paper's game.
    Reach,
}

impl Plot {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Odds,
        Self::Lengths,
        Self::Convergence,
        Self::Endings,
        Self::Positions,
        Self::Chain,
        Self::Reach,
    ];

    /// The settings of figures that a [`Request`] does not have. `by` is for `Odds` alone.
    pub const SETTINGS: &[&str] = &[
        "width",
        "height",
        "font-size",
        "line",
        "title",
        "x-label",
        "y-label",
        "log",
        "range",
        "raw",
        "standalone",
        "by",
    ];

    /// Whether this kind takes the setting of this name.
    pub fn takes(self, name: &str) -> bool {
        let name = &*name.replace('_', "-");
        let own: &[_] = match self {
            Self::Odds => &["by", "columns", "where"],
            Self::Lengths => &["up-to"],
            Self::Convergence | Self::Positions => &["columns"],
            Self::Chain => &["symbolic"],
            Self::Endings | Self::Reach => &[],
        };
        let simulates = match self {
            Self::Lengths => Command::Lengths.takes(name),
            other => matches!(other, Self::Odds | Self::Convergence),
        };
        let is_of_game = |setting: &Setting| matches!(setting.group, Group::Game | Group::Rules);
        Setting::named(name).is_ok_and(is_of_game)
            || own.contains(&name)
            || simulates && SIMULATOR.contains(&name)
            || name != "by" && Self::SETTINGS.contains(&name)
    }
}

impl fmt::Display for Plot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Plot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        typed::choice(text, Self::ALL).map_err(|error| error.within("the kind of figure"))
    }
}

/// Draws a figure. The settings are those of a [`Request`], and [those of figures](Plot::SETTINGS).
///
/// ```
/// use chipgame::Context;
/// use chipgame::report::Picture;
/// use chipgame::study::{Plot, plot};
///
/// let settings = [("steps", "d6"), ("goal", "at-least"), ("n", "30"), ("width", "3in")];
/// let figure = plot(Plot::Lengths, settings, &Context::default())?;
/// assert_eq!(figure.size().0, 216.0);
/// assert!(figure.render(Picture::Svg)?.starts_with(b"<svg"));
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn plot(
    kind: Plot,
    settings: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    context: &Context,
) -> Result<Figure> {
    plot_with(Request::new(), kind, settings, context)
}

/// The same, with some settings given as a request, which can hold a game that was stated in Rust.
pub fn plot_with(
    request: Request,
    kind: Plot,
    settings: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    context: &Context,
) -> Result<Figure> {
    let mut job = Job { request, look: Look::default(), by: None, context };
    for (name, text) in settings {
        let (name, text) = (name.as_ref().replace('_', "-"), text.as_ref());
        match name.as_str() {
            "by" => job.by = Some(text.trim().into()),
            _ if Plot::SETTINGS.contains(&&*name) => job.look.set(&name, text)?,
            _ => job.request = job.request.add(&name, text)?,
        }
    }
    let names = || job.request.iter().map(|(name, _)| name).chain(job.by.as_ref().map(|_| "by"));
    if let Some(name) = names().find(|name| !kind.takes(name)) {
        return Err(Error::invalid(format!("'plot {kind}' does not take `{name}`")));
    }

    let simulates = kind == Plot::Convergence || job.asks_for_games();
    let drawn_seed = (simulates && !job.request.has(Key::Seed)).then(fresh_seed);
    if let Some(seed) = drawn_seed {
        job.request = job.request.with(Key::Seed, seed);
    }
    let mut figure = match kind {
        Plot::Odds => odds::draw(&job),
        Plot::Lengths => lengths::draw(&job),
        Plot::Convergence => convergence::draw(&job),
        Plot::Endings => places::endings(&job),
        Plot::Positions => places::positions(&job),
        Plot::Chain => chain::draw(&job),
        Plot::Reach => reach(&job),
    }?;
    figure.notes.extend(
        drawn_seed.map(|seed| Note::new(format!("`seed={seed}` repeats these simulations"))),
    );
    Ok(figure)
}

/// What was asked for.
struct Job<'a> {
    request: Request,
    look: Look,
    by: Option<String>,
    context: &'a Context,
}

impl Job<'_> {
    fn asks_for_games(&self) -> bool {
        [Key::Games, Key::Seed, Key::Margin].into_iter().any(|key| self.request.has(key))
    }

    /// The one field that `columns` names, as its place among the wins and then `others`.
    fn field(&self, game: &AnyGame, others: &[&'static str]) -> Result<(usize, &'static str)> {
        let names: Vec<_> =
            game.wins().iter().map(|win| win.name()).chain(others.iter().copied()).collect();
        let usual = telling_wins(game, self.context).first().map_or("rounds", |win| win.name());
        let name = self.request.text(Key::Columns).map_or(usual, str::trim);
        let place = names.iter().position(|known| *known == name).ok_or_else(|| {
            Error::invalid(format!("`columns` must here be one of {}", names.join(", ")))
        })?;
        Ok((place, names[place]))
    }
}

/// The wins whose chances are worth a figure. The only one of a game that surely ends is not.
fn telling_wins(game: &AnyGame, context: &Context) -> Vec<Outcome> {
    let may_never_end = || match game {
        AnyGame::BuiltIn(model) => model.may_never_end(),
        AnyGame::Custom(game) => game.glance(context).is_ok_and(|[has_trap, _]| has_trap),
    };
    Some(game.wins()).filter(|wins| wins.len() > 1 || may_never_end()).unwrap_or_default()
}

/// How a figure shows each way in which a game can end.
fn endings_of(outcomes: &[Outcome]) -> Vec<Ending> {
    let ending = |&outcome: &Outcome| {
        let name = outcome.title();
        let (initial, in_words) = match outcome {
            Outcome::Win(player) => (name[..1].into(), format!("{player} wins")),
            Outcome::Draw => ("=".into(), name.clone()),
            _ => (name.clone(), name.clone()),
        };
        Ending { name, initial, in_words, series: outcome.place() }
    };
    outcomes.iter().map(ending).collect()
}

/// What a field is called on an axis, if it has such words.
fn measure_of(job: &Job, field: &str) -> Option<Measure> {
    let player = Player::ALL.iter().find(|player| player.name() == field);
    let mut outcomes = job.request.own.iter().flat_map(|own| own.outcomes());
    Some(match (player, field) {
        (None, _) if outcomes.any(|outcome| outcome.name() == field) => {
            Measure::of(&format!("chance of {field}")).chance()
        }
        (Some(player), _) => Measure::of(&format!("chance that {player} wins")).chance(),
        (_, "tie") => Measure::of("chance of a tie").chance(),
        (_, "never") => Measure::of("chance that nobody finishes").chance(),
        (_, "rounds") => Measure::of("mean rounds"),
        (_, "visits") => Measure::of("expected visits"),
        _ => return None,
    })
}

fn reach(job: &Job) -> Result<Figure> {
    let game = job.request.any_game()?.model().and_then(Model::as_game).ok_or_else(|| {
        Error::invalid("'plot reach' belongs to the paper's game; 'plot positions' takes any")
    })?;
    if game.m().saturating_mul(game.n()) > MAX_POSITIONS {
        return Err(Error::too_large(
            "a figure shows up to 4*10^8 positions; choose smaller `m` and `n`",
        ));
    }
    figure::reach::draw(&game, &game.reach(job.context)?, job.title(&[])?, &job.look, job.context)
}
