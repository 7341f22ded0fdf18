//! Every field of a game's record. Its name is a JSON key, a CSV header, a column and a variable.
//!
//! A new field must be `yielding`, since users' rules and scripts may already use its name.

use dashu_ratio::RBig;

use super::values::{fraction, mean_bounds, mean_played, p_value, per_game, statistic};
use super::{Event, Field, Need, Shape, Source};
use crate::error::Result;
use crate::expr::square_root;
use crate::expr::value::Value;
use crate::model::{Model, Player};
use crate::number::estimate::Estimate;
use crate::simulate::{Count, Tally};
use crate::solve::Quantity;
use crate::study::facts::Facts;
use crate::study::games::parameter::{A, B, BUILT_IN, GAMES, M, N, P, PLAYERS, SEED};
use crate::study::games::rules::Chance as Written;
use crate::study::request::Key;
use crate::theory::Statement;

fn field(
    name: impl Into<String>,
    title: impl Into<String>,
    (source, shape): (Source, Shape),
    read: impl Fn(&mut Facts) -> Result<Value> + Send + Sync + 'static,
) -> Field {
    let (name, title, read) = (name.into(), title.into(), Box::new(read));
    Field {
        name,
        title,
        source,
        shape,
        needs: &[],
        parameter: None,
        is_real: false,
        yields: false,
        read,
    }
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
pub fn of_the_game() -> Vec<Field> {
    use Shape::{Fraction, Text, Truth, Whole};
    use Source::{Game, Search};
    let by_theorem = |says: fn(&crate::model::CoinGame) -> Option<bool>| {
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
pub fn of_event(event: Event) -> Vec<Field> {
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
fn has_infinite_mean(facts: &mut Facts) -> Result<Value> {
    if let Some(model) = facts.case.model() {
        return Ok(model.has_infinite_moment(1).into());
    }
    let odds = facts.odds()?;
    Ok((odds.rounds_infinite || odds.unexplored.is_none()).then_some(odds.rounds_infinite).into())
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

/// The other fields that any game has.
#[rustfmt::skip]
pub fn of_the_rest() -> Vec<Field> {
    use Need::{Spread, Variance};
    use Shape::{Decimal, Fraction, LowerBound, Mean, Setting, Text, Truth, UpperBound, Whole};
    use Source::{Comparison, Game, Place, Simulator, Solver};
    let mean_interval = |end: fn(&Estimate) -> f64| move |f: &mut Facts| Ok(f.tally()?.rounds.as_ref().map(end).map(statistic).into());
    vec![
        field("rounds", "Mean rounds", (Solver, Mean), mean),
        field("rounds_lower", "Mean rounds, lower", (Solver, LowerBound), |f| Ok(mean_bounds(f.odds()?)[0].clone())),
        field("rounds_upper", "Mean rounds, upper", (Solver, UpperBound), |f| Ok(mean_bounds(f.odds()?)[1].clone())),
        field("rounds_exact", "Mean rounds, exact", (Solver, Fraction), |f| Ok(f.odds_for_fractions()?.rounds.as_ref().map(fraction).into())),
        field("rounds_infinite", "Infinite mean", (Solver, Truth), has_infinite_mean),
        field("rounds_variance", "Variance of rounds", (Solver, Mean), variance).needing(&[Variance]),
        field("rounds_variance_exact", "Variance, exact", (Solver, Fraction), |f| Ok(f.odds_for_fractions()?.variance.as_ref().map(fraction).into())).needing(&[Variance]),
        field("rounds_sd", "SD of rounds", (Solver, Decimal), standard_deviation).needing(&[Variance]).real(),
        field("rounds_median", "Median rounds", (Solver, Whole), |f| f.quantile(&(RBig::ONE / RBig::from(2)))).yielding(),
        field("method", "Method", (Solver, Text), |f| Ok(Value::text(f.odds()?.method))),
        field("timed_out", "Timed out", (Solver, Truth), |f| Ok((f.odds()?.timed_out || f.is_late()).into())),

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
