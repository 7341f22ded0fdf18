//! Every field of a game's record. Its name is a JSON key, a CSV header, a column and a variable.

use dashu_ratio::RBig;

use super::facts::Facts;
use super::value::Value;
use crate::compare::Comparison;
use crate::error::Result;
use crate::estimate::Estimate;
use crate::fraction::parse_decimal;
use crate::game::Player;
use crate::simulate::Simulation;
use crate::solve::{Fractions, Solution};
use crate::theory::Statement;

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

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Whole,
    Fraction,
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
}

type Reader = fn(&mut Facts) -> Result<Value>;

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    /// The heading in a paper.
    pub title: &'static str,
    pub source: Source,
    pub shape: Shape,
    pub read: Reader,
}

/// The relative error of Wilson's ends, and of a p-value summed over up to 10^9 terms.
const WILSON_ERROR: f64 = 1e-13;
const P_VALUE_ERROR: f64 = 1e-7;

fn solved(facts: &mut Facts, which: usize) -> Result<Value> {
    let Solution { alice, bob, rounds, exact, .. } = facts.solution()?;
    let fraction =
        exact.as_ref().map(|Fractions { alice, bob, rounds }| [alice, bob, rounds][which]);
    Ok(Value::solved(fraction, [Some(*alice), Some(*bob), *rounds][which]))
}

fn fraction(facts: &mut Facts, which: usize) -> Result<Value> {
    match facts.solution_for_fractions()?.exact {
        Some(_) => solved(facts, which),
        None => Ok(Value::Null),
    }
}

fn per_game(facts: &mut Facts, count: fn(&Simulation) -> u128) -> Result<Value> {
    let played = facts.simulation()?;
    Ok(Value::Exact(RBig::from_parts(count(played).into(), played.games.into())))
}

/// The decimal that was typed, which is the shortest one that gives the double.
fn confidence(facts: &mut Facts) -> Result<Value> {
    parse_decimal(&facts.simulation()?.confidence.to_string()).map(Value::Exact)
}

fn wilson(facts: &mut Facts, end: fn(&Simulation) -> f64) -> Result<Value> {
    Ok(Value::computed(end(facts.simulation()?), WILSON_ERROR))
}

fn p_value(facts: &mut Facts) -> Result<Value> {
    Ok(match *facts.comparison()? {
        Comparison { p_value: value @ ..1e-290, .. } => {
            Value::solved(None, Some(Estimate { value, lower: 0.0, upper: 9e-290 }))
        }
        Comparison { p_value, .. } => Value::computed(p_value, P_VALUE_ERROR),
    })
}

fn unreachable(facts: &mut Facts) -> Result<Value> {
    Ok(Value::whole(facts.game.m() * facts.game.n() - facts.survey()?.reachable))
}

const fn field(
    name: &'static str,
    title: &'static str,
    source: Source,
    shape: Shape,
    read: Reader,
) -> Field {
    Field { name, title, source, shape, read }
}

#[rustfmt::skip]
pub static FIELDS: &[Field] = {
    use Shape::{Decimal, Fraction, LowerBound, Mean, Setting, Text, Truth, UpperBound, Whole};
    use Source::{Comparison, Game, Place, Search, Simulator, Solver};
    &[
        field("a", "a", Game, Whole, |f| Ok(Value::whole(f.game.a()))),
        field("b", "b", Game, Whole, |f| Ok(Value::whole(f.game.b()))),
        field("m", "m", Game, Whole, |f| Ok(Value::whole(f.game.m()))),
        field("n", "n", Game, Whole, |f| Ok(Value::whole(f.game.n()))),
        field("p", "p", Game, Fraction, |f| Ok(Value::Exact(f.game.p().ratio()))),
        field("coins", "Coins", Game, Text, |f| Ok(Value::text(f.game.coins()))),
        field("goal", "Goal", Game, Text, |f| Ok(Value::text(f.game.goal()))),

        field("alice", "Alice", Solver, Decimal, |f| solved(f, 0)),
        field("bob", "Bob", Solver, Decimal, |f| solved(f, 1)),
        field("rounds", "Mean rounds", Solver, Mean, |f| solved(f, 2)),
        field("alice_lower", "Alice, lower", Solver, LowerBound, |f| Ok(Value::double(f.solution()?.alice.lower))),
        field("alice_upper", "Alice, upper", Solver, UpperBound, |f| Ok(Value::double(f.solution()?.alice.upper))),
        field("bob_lower", "Bob, lower", Solver, LowerBound, |f| Ok(Value::double(f.solution()?.bob.lower))),
        field("bob_upper", "Bob, upper", Solver, UpperBound, |f| Ok(Value::double(f.solution()?.bob.upper))),
        field("alice_exact", "Alice, exact", Solver, Fraction, |f| fraction(f, 0)),
        field("bob_exact", "Bob, exact", Solver, Fraction, |f| fraction(f, 1)),
        field("rounds_exact", "Mean rounds, exact", Solver, Fraction, |f| fraction(f, 2)),
        field("method", "Method", Solver, Text, |f| Ok(Value::text(f.solution()?.method))),
        field("timed_out", "Timed out", Solver, Truth, |f| Ok(Value::Truth(f.solution()?.timed_out))),

        field("games", "Games", Simulator, Whole, |f| Ok(Value::whole(f.simulation()?.games))),
        field("seed", "Seed", Simulator, Whole, |f| Ok(Value::whole(f.simulation()?.seed))),
        field("confidence", "Confidence", Simulator, Setting, confidence),
        field("alice_wins", "Alice's wins", Simulator, Whole, |f| Ok(Value::whole(f.simulation()?.alice_wins))),
        field("bob_wins", "Bob's wins", Simulator, Whole, |f| Ok(Value::whole(f.simulation()?.bob_wins))),
        field("sim_alice", "Alice, sim.", Simulator, Decimal, |f| per_game(f, |s| s.alice_wins.into())),
        field("sim_bob", "Bob, sim.", Simulator, Decimal, |f| per_game(f, |s| s.bob_wins.into())),
        field("sim_rounds", "Mean rounds, sim.", Simulator, Decimal, |f| per_game(f, |s| s.total_rounds)),
        field("sim_alice_lower", "Alice, CI from", Simulator, Decimal, |f| wilson(f, |s| s.alice.lower)),
        field("sim_alice_upper", "Alice, CI to", Simulator, Decimal, |f| wilson(f, |s| s.alice.upper)),
        field("sim_bob_lower", "Bob, CI from", Simulator, Decimal, |f| wilson(f, |s| s.bob.lower)),
        field("sim_bob_upper", "Bob, CI to", Simulator, Decimal, |f| wilson(f, |s| s.bob.upper)),

        field("p_value", "p-value", Comparison, Decimal, p_value),
        field("consistent", "Consistent", Comparison, Truth, |f| Ok(Value::Truth(f.comparison()?.consistent()))),

        field("reachable", "Reachable", Search, Whole, |f| Ok(Value::whole(f.survey()?.reachable))),
        field("unreachable", "Unreachable", Search, Whole, unreachable),
        field("all_reachable", "All reachable", Search, Truth, |f| Ok(Value::Truth(f.survey()?.all_reachable))),
        field("alice_can_win", "Alice can win", Search, Truth, |f| Ok(f.can_win(Player::Alice)?.into())),
        field("bob_can_win", "Bob can win", Search, Truth, |f| Ok(f.can_win(Player::Bob)?.into())),

        field("all_reachable_by_theorem", "All reachable, by theorem", Game, Truth,
            |f| Ok(Statement::Theorem11.says_all_reachable(&f.game).into())),
        field("bob_can_win_by_theorem", "Bob can win, by theorem", Game, Truth,
            |f| Ok(Statement::Corollary.says_bob_can_win(&f.game).into())),
        field("index", "Index", Place, Whole, |f| Ok(Value::whole(f.index))),
        field("version", "Version", Game, Text, |_| Ok(Value::text(env!("CARGO_PKG_VERSION")))),
    ]
};

/// The fields that name a game.
pub fn of_game() -> &'static [Field] {
    &FIELDS[..7]
}

/// The fields a, b, m, n and p, over which ranges run.
pub fn of_ranges() -> &'static [Field] {
    &FIELDS[..5]
}

pub fn named(name: &str) -> &'static Field {
    FIELDS.iter().find(|field| field.name == name).expect("the program names only its own fields")
}
