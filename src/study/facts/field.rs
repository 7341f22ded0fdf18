//! Every field of a game's record. Its name is a JSON key, a CSV header, a column and a variable.

use std::fmt;
use std::sync::{LazyLock, Mutex};

use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::Facts;
use crate::error::Result;
use crate::estimate::Estimate;
use crate::expr::square_root;
use crate::expr::value::Value;
use crate::model::{Model, Outcome, Player};
use crate::simulate::{Count, Tally};
use crate::solve::{Odds, Quantity};
use crate::study::games::Scope;
use crate::study::games::parameter::{A, B, BUILT_IN, GAMES, M, N, P, PLAYERS, SEED};
use crate::study::games::rules::Chance as Written;
use crate::study::request::Key;
use crate::theory::Statement;

/// The relative error of the simulator's intervals, and of a p-value summed over 10^9 terms.
const INTERVAL_ERROR: f64 = 1e-13;
const P_VALUE_ERROR: f64 = 1e-7;
/// A p-value below this has lost its digits to underflow, and is shown as a limit.
const LEAST_P_VALUE: f64 = 1e-290;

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
    pub read: Reader,
}

impl Field {
    fn needing(self, needs: &'static [Need]) -> Self {
        Self { needs, ..self }
    }

    /// Whether it is irrational as a rule, even for a game that is solved exactly.
    pub fn is_real(&self) -> bool {
        self.name == "rounds_sd"
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// An event that has a chance: an outcome that is no draw, a tie, or that the game never ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Win(Outcome),
    Tie,
    Never,
}

impl Event {
    /// The events of a game with these wins, in the order in which they are listed. Only players tie.
    pub fn all(wins: Vec<Outcome>) -> impl Iterator<Item = Self> + Clone {
        let tie = matches!(wins[0], Outcome::Win(_)).then_some(Self::Tie);
        wins.into_iter().map(Self::Win).chain(tie).chain([Self::Never])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Win(outcome) => outcome.name(),
            Self::Tie => "tie",
            Self::Never => "never",
        }
    }

    pub fn title(self) -> String {
        match self {
            Self::Win(outcome) => outcome.title(),
            Self::Tie => "Tie".into(),
            Self::Never => "Never".into(),
        }
    }

    /// The name of its count, if play can show it.
    pub fn count_name(self) -> Option<String> {
        match self {
            Self::Win(outcome) => Some(format!("{outcome}_wins")),
            Self::Tie => Some("tie_games".into()),
            Self::Never => None,
        }
    }

    pub fn chance(self, odds: &Odds) -> Option<&Quantity> {
        match self {
            Self::Win(outcome) => odds.wins.get(outcome.place()?),
            Self::Tie => odds.tie.as_ref(),
            Self::Never => Some(&odds.never),
        }
    }

    pub fn count(self, tally: &Tally) -> Option<&Count> {
        match self {
            Self::Win(outcome) => tally.wins.get(outcome.place()?),
            Self::Tie => tally.tie.as_ref(),
            Self::Never => None,
        }
    }
}

impl From<&Quantity> for Value {
    fn from(quantity: &Quantity) -> Self {
        match quantity {
            Quantity { exact: None, bounds: Estimate { lower: f64::INFINITY, .. } } => {
                Self::Infinite
            }
            Quantity { exact, bounds } => Self::solved(exact.as_ref(), *bounds),
        }
    }
}

pub fn fraction(quantity: &Quantity) -> Value {
    quantity.exact.as_ref().map(|fraction| fraction.0.clone()).into()
}

pub fn per_game(count: impl Into<u128>, tally: &Tally) -> Value {
    Value::Exact(RBig::from_parts(count.into().into(), tally.games.into()))
}

/// The mean length of the played games, unless some were cut off.
pub fn mean_played(tally: &Tally) -> Value {
    tally.mean_rounds().map(|_| per_game(tally.total_rounds, tally)).into()
}

/// An end of one of the simulator's intervals, or a standard deviation.
pub fn statistic(value: f64) -> Value {
    Value::computed(value, INTERVAL_ERROR)
}

pub fn p_value(value: f64) -> Value {
    match value < LEAST_P_VALUE {
        true => Value::Bounded(Estimate { value, lower: 0.0, upper: 9.0 * LEAST_P_VALUE }),
        false => Value::computed(value, P_VALUE_ERROR),
    }
}

fn field(
    name: impl Into<String>,
    title: impl Into<String>,
    (source, shape): (Source, Shape),
    read: impl Fn(&mut Facts) -> Result<Value> + Send + Sync + 'static,
) -> Field {
    let (name, title, read) = (name.into(), title.into(), Box::new(read));
    Field { name, title, source, shape, needs: &[], parameter: None, read }
}

/// A field that is the parameter of its name where that is set, and `otherwise` where it is not.
fn parameter(
    place: usize,
    title: &str,
    kind: (Source, Shape),
    otherwise: impl Fn(&mut Facts) -> Result<Value> + Send + Sync + 'static,
) -> Field {
    let read = move |facts: &mut Facts| match &facts.case.point[place] {
        Some(number) => Ok(number.into()),
        None => otherwise(facts),
    };
    Field { parameter: Some(place), ..field(BUILT_IN[place], title, kind, read) }
}

fn list(numbers: &[i64]) -> Value {
    Value::Text(numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(","))
}

fn as_written(facts: &Facts, key: Key) -> Value {
    let texts: Vec<_> = facts.inquiry.games.request.all(key).map(str::trim).collect();
    (!texts.is_empty()).then(|| Value::Text(texts.join("; "))).into()
}

fn of_model(read: fn(&Model) -> Value) -> impl Fn(&mut Facts) -> Result<Value> {
    move |facts| Ok(facts.case.model().map(read).into())
}

/// The target that all but Alice share, if there is one.
fn common_target(model: &Model) -> Value {
    let (targets, last) = (model.targets(), model.targets()[model.targets().len() - 1]);
    targets[1..].iter().all(|&target| target == last).then(|| Value::whole(last)).into()
}

/// The fields that only a built-in game has.
#[rustfmt::skip]
fn of_the_game() -> Vec<Field> {
    use Shape::{Fraction, Text, Truth, Whole};
    use Source::{Game, Search};
    let by_theorem = |says: fn(&crate::game::Game) -> Option<bool>| {
        move |f: &mut Facts| Ok(f.case.as_game().and_then(|game| says(&game)).into())
    };
    vec![
        parameter(A, "a", (Game, Whole), |_| Ok(Value::Null)),
        parameter(B, "b", (Game, Whole), |_| Ok(Value::Null)),
        parameter(M, "m", (Game, Whole), of_model(|model| Value::whole(model.targets()[0]))),
        parameter(N, "n", (Game, Whole), of_model(common_target)),
        parameter(P, "p", (Game, Fraction), |_| Ok(Value::Null)),
        parameter(PLAYERS, "Players", (Game, Whole), of_model(|model| Value::whole(model.players().len()))),
        field("coins", "Coins", (Game, Text), |f| match f.inquiry.games.rules.chance {
            Written::Coin(coins) => Ok(Value::text(coins)),
            _ => Ok(Value::Null),
        }),
        field("goal", "Goal", (Game, Text), |f| Ok(Value::text(f.inquiry.games.rules.goal))),
        field("steps", "Steps", (Game, Text), |f| Ok(as_written(f, Key::Steps))),
        field("moves", "Moves", (Game, Text), |f| Ok(as_written(f, Key::Moves))),
        field("targets", "Targets", (Game, Text), of_model(|model| list(model.targets()))),
        field("start", "Start", (Game, Text), of_model(|model| list(model.start()))),
        field("floor", "Floor", (Game, Whole), of_model(|model| model.floor().map(Value::whole).into())),
        field("ties", "Ties", (Game, Text), |f| Ok(Value::text(f.case.ties))),
        field("all_reachable_by_theorem", "All reachable, by theorem", (Game, Truth),
            by_theorem(|game| Statement::Theorem11.says_all_reachable(game))),
        field("bob_can_win_by_theorem", "Bob can win, by theorem", (Game, Truth),
            by_theorem(|game| Statement::Corollary.says_bob_can_win(game))),
        field("reachable", "Reachable", (Search, Whole), |f| Ok(Value::whole(f.survey()?.reachable))),
        field("unreachable", "Unreachable", (Search, Whole), unreachable),
        field("all_reachable", "All reachable", (Search, Truth), |f| Ok(f.survey()?.all_reachable.into())),
        field("alice_can_win", "Alice can win", (Search, Truth), |f| Ok(f.can_win(Player::Alice)?.into())),
        field("bob_can_win", "Bob can win", (Search, Truth), |f| Ok(f.can_win(Player::Bob)?.into())),
    ]
}

/// An event's chance, bounds and fraction, and its share of played games with count and interval.
#[rustfmt::skip]
fn of_event(event: Event) -> Vec<Field> {
    use Shape::{Decimal, Fraction, LowerBound, UpperBound, Whole};
    use Source::{Simulator, Solver};
    let (name, title) = (event.name(), event.title());
    let (solved, played): (&[_], &[_]) = if event == Event::Tie { (&[Need::Tie], &[Need::TiedGames]) } else { (&[], &[]) };
    let chance = move |read: fn(&Quantity) -> Value| move |f: &mut Facts| Ok(event.chance(f.odds()?).map(read).into());
    let count = move |read: fn(&Count, &Tally) -> Value| move |f: &mut Facts| {
        let tally = f.tally()?;
        Ok(event.count(tally).map(|count| read(count, tally)).into())
    };
    let chances = [
        field(name, &title, (Solver, Decimal), chance(|quantity| quantity.into())),
        field(format!("{name}_lower"), format!("{title}, lower"), (Solver, LowerBound), chance(|q| Value::double(q.bounds.lower))),
        field(format!("{name}_upper"), format!("{title}, upper"), (Solver, UpperBound), chance(|q| Value::double(q.bounds.upper))),
        field(format!("{name}_exact"), format!("{title}, exact"), (Solver, Fraction),
            move |f| Ok(event.chance(f.odds_for_fractions()?).map(fraction).into())),
    ];
    let counted = if event == Event::Tie { "Tied games".into() } else { format!("{title}'s wins") };
    let counted = if title.starts_with(char::is_uppercase) { counted } else { format!("{title}, games") };
    let counts = event.count_name().map(|count_name| [
        field(count_name, counted, (Simulator, Whole), count(|count, _| Value::whole(count.games))),
        field(format!("sim_{name}"), format!("{title}, sim."), (Simulator, Decimal), count(|count, tally| per_game(count.games, tally))),
        field(format!("sim_{name}_lower"), format!("{title}, CI from"), (Simulator, Decimal), count(|count, _| statistic(count.share.lower))),
        field(format!("sim_{name}_upper"), format!("{title}, CI to"), (Simulator, Decimal), count(|count, _| statistic(count.share.upper))),
    ]);
    let counts = counts.into_iter().flatten().map(|field| field.needing(played));
    chances.into_iter().map(|field| field.needing(solved)).chain(counts).collect()
}

fn mean(facts: &mut Facts) -> Result<Value> {
    let odds = facts.odds()?;
    Ok(if odds.rounds_infinite { Value::Infinite } else { odds.rounds.as_ref().into() })
}

/// It is not known where positions were left unexplored.
fn is_infinite(odds: &Odds) -> Value {
    (odds.rounds_infinite || odds.unexplored.is_none()).then_some(odds.rounds_infinite).into()
}

/// The proven bounds on the mean, as far as there are any.
pub fn mean_bounds(odds: &Odds) -> [Value; 2] {
    match (&odds.rounds, &odds.unexplored) {
        _ if odds.rounds_infinite => [Value::Infinite, Value::Infinite],
        (Some(Quantity { bounds, .. }), _) => [bounds.lower, bounds.upper].map(Value::double),
        (None, rest) => {
            [rest.as_ref().map(|rest| Value::double(rest.rounds_lower)).into(), Value::Null]
        }
    }
}

fn variance(facts: &mut Facts) -> Result<Value> {
    Ok(match facts.odds()?.variance.as_ref().map(Value::from) {
        None if facts.odds()?.rounds_infinite => Value::Infinite,
        None if facts.case.model().is_some_and(|model| model.has_infinite_moment(2)) => {
            Value::Infinite
        }
        known => known.into(),
    })
}

fn standard_deviation(facts: &mut Facts) -> Result<Value> {
    let variance = variance(facts)?.in_fractions();
    Ok(if variance.ends().is_some() { square_root(&variance, facts.bits) } else { variance })
}

fn unreachable(facts: &mut Facts) -> Result<Value> {
    let game = facts.case.paper_game()?;
    Ok(Value::whole(game.m() * game.n() - facts.survey()?.reachable))
}

#[rustfmt::skip]
fn of_the_rest() -> Vec<Field> {
    use Need::{Spread, Variance};
    use Shape::{Decimal, Fraction, LowerBound, Mean, Setting, Text, Truth, UpperBound, Whole};
    use Source::{Comparison, Game, Place, Simulator, Solver};
    let mean_interval = |end: fn(&Estimate) -> f64| move |f: &mut Facts| Ok(f.tally()?.rounds.as_ref().map(end).map(statistic).into());
    vec![
        field("rounds", "Mean rounds", (Solver, Mean), mean),
        field("rounds_lower", "Mean rounds, lower", (Solver, LowerBound), |f| Ok(mean_bounds(f.odds()?)[0].clone())),
        field("rounds_upper", "Mean rounds, upper", (Solver, UpperBound), |f| Ok(mean_bounds(f.odds()?)[1].clone())),
        field("rounds_exact", "Mean rounds, exact", (Solver, Fraction), |f| Ok(f.odds_for_fractions()?.rounds.as_ref().map(fraction).into())),
        field("rounds_infinite", "Infinite mean", (Solver, Truth), |f| f.case.model().map(|model| model.has_infinite_moment(1)).map_or_else(|| f.odds().map(|odds| is_infinite(odds)), |known| Ok(known.into()))),
        field("rounds_variance", "Variance of rounds", (Solver, Mean), variance).needing(&[Variance]),
        field("rounds_variance_exact", "Variance, exact", (Solver, Fraction), |f| Ok(f.odds_for_fractions()?.variance.as_ref().map(fraction).into())).needing(&[Variance]),
        field("rounds_sd", "SD of rounds", (Solver, Decimal), standard_deviation).needing(&[Variance]),
        field("rounds_median", "Median rounds", (Solver, Whole), |f| f.quantile(&(RBig::ONE / RBig::from(2)))),
        field("method", "Method", (Solver, Text), |f| Ok(Value::text(f.odds()?.method))),
        field("timed_out", "Timed out", (Solver, Truth), |f| Ok(f.odds()?.timed_out.into())),

        parameter(GAMES, "Games", (Simulator, Whole), |f| Ok(Value::whole(f.inquiry.simulator.checked_games()?))),
        parameter(SEED, "Seed", (Simulator, Whole), |f| Ok(Value::whole(f.inquiry.seed_for(&f.case)?))),
        field("confidence", "Confidence", (Simulator, Setting), |f| Ok(f.tally()?.confidence.0.clone().into())),
        field("max_rounds", "Most rounds", (Simulator, Whole), |f| Ok(f.tally()?.max_rounds.map(Value::whole).into())),
        field("unfinished", "Unfinished", (Simulator, Whole), |f| Ok(Value::whole(f.tally()?.unfinished))),
        field("sim_rounds", "Mean rounds, sim.", (Simulator, Decimal), |f| Ok(mean_played(f.tally()?))),
        field("sim_rounds_lower", "Mean rounds, CI from", (Simulator, Decimal), mean_interval(|mean| mean.lower)).needing(&[Spread]),
        field("sim_rounds_upper", "Mean rounds, CI to", (Simulator, Decimal), mean_interval(|mean| mean.upper)).needing(&[Spread]),
        field("sim_rounds_sd", "SD of rounds, sim.", (Simulator, Decimal), |f| Ok(f.tally()?.rounds_sd.map(statistic).into())).needing(&[Spread]),

        field("p_value", "p-value", (Comparison, Decimal), |f| Ok(p_value(f.agreement()?.p_value))).needing(&[Need::Outcomes]),
        field("rounds_p_value", "p-value of the mean", (Comparison, Decimal), |f| Ok(f.agreement()?.rounds_p_value.map(p_value).into())).needing(&[Variance, Spread]),
        field("consistent", "Consistent", (Comparison, Truth), |f| Ok(f.agreement()?.consistent().into())).needing(&[Need::Outcomes, Variance, Spread]),

        field("index", "Index", (Place, Whole), |f| Ok(Value::whole(f.index))),
        field("version", "Version", (Game, Text), |_| Ok(Value::text(env!("CARGO_PKG_VERSION")))),
        field("rules", "Rules", (Game, Text), |f| Ok(f.inquiry.games.request.text(Key::Rules).map(Value::text).into())),
    ]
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
