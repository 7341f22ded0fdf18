//! What a field of a game's record is, and how one is found by its name.

mod event;
mod list;
mod values;

use std::fmt;
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;

pub use self::event::Event;
use self::list::{of_event, of_the_game, of_the_rest};
pub use self::values::{fraction, mean_bounds, mean_played, p_value, per_game, statistic};
use super::Facts;
use crate::error::Result;
use crate::expr::value::Value;
use crate::model::{Outcome, Player};
use crate::study::games::Scope;

/// What must be computed to know a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Game,
    Place,
    Solver,
    Simulator,
    Comparison,
    Search,
}

/// What the solver or the simulator gives only when asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Tie,
    Variance,
    TiedGames,
    /// Every outcome that a comparison tests, of which a tie is one but in a plain coin game.
    Outcomes,
    Spread,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A whole number, or else a decimal.
    Whole,
    /// A whole number, or else a fraction.
    Rational,
    Fraction,
    /// A fraction that was typed as a decimal, or as a percentage, and is shown so on a page.
    Typed,
    Percentage,
    Decimal,
    /// A decimal that the user gave, which is never rounded.
    Setting,
    /// A decimal of which floating point shows at most nine significant digits.
    Mean,
    /// Proven bounds are rounded outwards, so that they stay proven.
    LowerBound,
    UpperBound,
    Truth,
    Text,
    Formula,
}

impl Shape {
    pub fn is_typed(self) -> bool {
        matches!(self, Self::Typed | Self::Percentage)
    }
}

type Reader = Box<dyn Fn(&mut Facts) -> Result<Value> + Send + Sync>;

pub struct Field {
    pub name: String,
    /// The heading in a paper.
    pub title: String,
    pub source: Source,
    pub shape: Shape,
    pub needs: &'static [Need],
    /// The parameter that it repeats, if it is one.
    pub parameter: Option<usize>,
    /// Whether it is irrational as a rule, even for a game that is solved exactly.
    pub is_real: bool,
    /// Whether a user may give its name to something else, which then hides it.
    pub yields: bool,
    pub read: Reader,
}

impl Field {
    fn needing(self, needs: &'static [Need]) -> Self {
        Self { needs, ..self }
    }

    fn real(self) -> Self {
        Self { is_real: true, ..self }
    }

    fn yielding(self) -> Self {
        Self { yields: true, ..self }
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The fields of a built-in game. The last are those that any game has.
static FIELDS: LazyLock<(Vec<Field>, usize)> = LazyLock::new(|| {
    let players = Player::ALL.iter().map(|&player| Event::Win(Outcome::Win(player)));
    let mut fields = of_the_game();
    fields.extend(players.chain([Event::Tie]).flat_map(of_event));
    let first_common = fields.len();
    fields.extend(of_event(Event::Never).into_iter().chain(of_the_rest()));
    (fields, first_common)
});

pub fn all() -> &'static [Field] {
    &FIELDS.0
}

pub fn find(name: &str) -> Option<&'static Field> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Field>> =
        LazyLock::new(|| all().iter().map(|field| (field.name.as_str(), field)).collect());
    BY_NAME.get(name).copied()
}

pub fn named(name: &str) -> &'static Field {
    find(name).expect("the program names only its own fields")
}

/// An outcome's fields, which are kept for good like the others.
fn of_outcome(outcome: Outcome) -> &'static [Field] {
    static MADE: LazyLock<Mutex<FxHashMap<Outcome, &[Field]>>> = LazyLock::new(Mutex::default);
    let mut made = MADE.lock().expect("no one panics with the lock");
    made.entry(outcome).or_insert_with(|| of_event(Event::Win(outcome)).leak())
}

impl Scope {
    /// The fields of the scope's games.
    pub fn fields(&self) -> Vec<&'static Field> {
        self.fields_of(|_| true).collect()
    }

    pub fn field(&self, name: &str) -> Option<&'static Field> {
        match self.outcomes {
            None => find(name),
            _ => self
                .fields_of(|outcome| name.contains(outcome.name()))
                .find(|field| field.name == name),
        }
    }

    fn fields_of(
        &self,
        counts: impl Fn(&&Outcome) -> bool,
    ) -> impl Iterator<Item = &'static Field> {
        let own = self
            .outcomes
            .iter()
            .flat_map(|all| all.iter())
            .filter(counts)
            .flat_map(|&outcome| of_outcome(outcome));
        own.chain(&all()[self.outcomes.as_ref().map_or(0, |_| FIELDS.1)..])
    }

    /// The name of the first outcome, whose chance is shown if no other is asked for.
    pub fn first_outcome(&self) -> &'static str {
        self.outcomes.as_ref().map_or(Player::Alice.name(), |outcomes| outcomes[0].name())
    }
}
