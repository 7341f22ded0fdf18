//! The fields of the commands whose rows are not games. A command gives its values in this order.

use itertools::Itertools;

use super::{Command, Event, Games, Plot};
use crate::expr::Type;
use crate::game::Game;
use crate::model::{Outcome, Player};
use crate::process::Variable;
use crate::table::Column;
use crate::table::ColumnType::*;

/// Those of a command about one game.
pub fn of_game(command: Command, game: &Game, games: &Games, is_played: bool) -> Vec<Column> {
    let decimal = |name: &str, title: &str| Column::new(name, title, Decimal);
    let probability = |outcome: Outcome| match outcome {
        Outcome::Draw => decimal("tie", "Draw"),
        _ => decimal(outcome.name(), &outcome.title()),
    };
    let round = vec![Column::new("round", "Round", Whole)];
    let (chance, winner) = (decimal("chance", "Chance"), vec![winner()]);
    // What tells the rows apart comes before what the solver finds for each.
    let (keys, solved) = match command {
        Command::Play => return [round, of_turn(game, games), winner].concat(),
        Command::Lengths => {
            let ended = decimal("ended", "Ended so far");
            (round, game.outcomes().into_iter().map(probability).chain([ended]).collect())
        }
        Command::Distribution => (
            vec![Column::new("value", "Value", Rational)],
            vec![chance, decimal("at_most", "At most"), decimal("at_least", "At least")],
        ),
        Command::Endings => ([position(game, &game.variables()), winner].concat(), vec![chance]),
        Command::Positions | Command::Plot(Plot::Positions) => {
            let means = [Column::new("rounds", "Mean rounds", Mean), decimal("visits", "Visits")];
            let solved = game.wins().into_iter().map(probability).chain(means).collect();
            (position(game, &game.state_variables()), solved)
        }
        _ => return Vec::new(),
    };
    let exact = solved.iter().map(Column::exact).collect();
    let played = |c: &Column| decimal(&format!("sim_{}", c.name), &format!("{}, sim.", c.title()));
    let played = solved.iter().filter(|_| is_played).map(played).collect();
    [keys, solved, exact, played].concat()
}

/// What `play` shows of a round.
fn of_turn(game: &Game, games: &Games) -> Vec<Column> {
    let step = |p: Player| Column::new(format!("{}_step", p.name()), format!("{p}'s step"), Whole);
    let Some(model) = game.model() else {
        let rolls = shows_rolls(games).then(|| Column::new("rolls", "Rolls", Text));
        return rolls.into_iter().chain(position(game, &game.variables())).collect();
    };
    model.players().iter().flat_map(|&player| [step(player), chips(player)]).collect()
}

/// The field `rolls` gives way to a variable of that name.
pub fn shows_rolls(games: &Games) -> bool {
    games.template.rules().is_some_and(|rules| rules.names().all(|name| name != "rolls"))
}

pub fn of_roots() -> Vec<Column> {
    vec![
        Column::new("root", "Root", Decimal),
        Column::new("root_lower", "Lower bound", LowerBound),
        Column::new("root_upper", "Upper bound", UpperBound),
        Column::new("root_exact", "Exact", Fraction),
        Column::new("complete", "Complete", Truth),
        Column::new("status", "Status", Text),
    ]
}

/// Each formula by the name of its field, and then again as `NAME_formula`.
pub fn of_formulas(games: &Games) -> Vec<Column> {
    let names = Event::all(&games.scope.wins()).map(Event::name);
    let fields = names.chain(["rounds", "rounds_variance"]).map(|name| games.field_column(name));
    let named = ["", "_formula"].into_iter().cartesian_product(fields.map(|field| field.column));
    named.map(|(ending, c)| Column::new(c.name.clone() + ending, c.title(), Formula)).collect()
}

pub fn chips(player: Player) -> Column {
    Column::new(format!("{}_chips", player.name()), format!("{player}'s chips"), Whole)
}

pub fn winner() -> Column {
    Column::new("winner", "Winner", Text)
}

/// The columns of a position: each player's chips, the names in `start`, or a process's label.
fn position(game: &Game, variables: &[Variable]) -> Vec<Column> {
    let kind = |variable: &Variable| match variable.kind {
        Type::Truth => Truth,
        Type::Truths => Truths,
        Type::Numbers => Numbers,
        _ if variable.is_total => Rational,
        _ => Whole,
    };
    match game {
        Game::BuiltIn(model) => model.players().iter().copied().map(chips).collect(),
        Game::Custom(custom) if game.label(&custom.start).is_some() => {
            vec![Column::new("state", "State", Text)]
        }
        _ => variables.iter().map(|own| Column::of_variable(&own.name, kind(own))).collect(),
    }
}
