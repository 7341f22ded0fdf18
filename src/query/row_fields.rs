//! The fields of the commands whose rows are not games. A command gives its values in this order.

use super::command::{Command, Plot};
use super::event::Event;
use super::games::Games;
use crate::expr::Type;
use crate::game::Game;
use crate::model::{Outcome, Player};
use crate::process::Variable;
use crate::table::ColumnType::{
    Decimal, Formula, Fraction, LowerBound, Mean, Text, Truth, UpperBound, Whole,
};
use crate::table::{Column, ColumnType};

/// Those of a command about one game.
pub fn of_game(command: Command, game: &Game, games: &Games, is_played: bool) -> Vec<Column> {
    let round = Column::new("round", "Round", Whole);
    let and_exact = |columns: Vec<Column>| {
        [columns.clone(), columns.iter().map(Column::exact).collect()].concat()
    };
    let probability = |outcome: Outcome| match outcome {
        Outcome::Draw => Column::new("tie", "Draw", Decimal),
        _ => Column::new(outcome.name(), outcome.title(), Decimal),
    };
    let played = |c: &Column| {
        Column::new(format!("sim_{}", c.name), format!("{}, sim.", c.title()), Decimal)
    };
    match command {
        Command::Lengths => {
            let mut solved: Vec<_> = game.outcomes().into_iter().map(probability).collect();
            solved.push(Column::new("ended", "Ended so far", Decimal));
            let played = solved.iter().filter(|_| is_played).map(played);
            [vec![round], and_exact(solved.clone()), played.collect()].concat()
        }
        Command::Distribution => {
            let solved = [("chance", "Chance"), ("at_most", "At most"), ("at_least", "At least")];
            let solved = solved.map(|(name, title)| Column::new(name, title, Decimal));
            let value = vec![Column::new("value", "Value", ColumnType::Rational)];
            [
                value,
                and_exact(solved.to_vec()),
                solved.iter().filter(|_| is_played).map(played).collect(),
            ]
            .concat()
        }
        Command::Endings => [
            position(game, &game.variables()),
            vec![winner()],
            and_exact(vec![Column::new("chance", "Chance", Decimal)]),
        ]
        .concat(),
        Command::Positions | Command::Plot(Plot::Positions) => {
            let mut solved: Vec<_> = game.wins().into_iter().map(probability).collect();
            solved.extend([
                Column::new("rounds", "Mean rounds", Mean),
                Column::new("visits", "Visits", Decimal),
            ]);
            [position(game, &game.state_variables()), and_exact(solved)].concat()
        }
        Command::Play => {
            let step = |p: &Player| {
                Column::new(format!("{}_step", p.name()), format!("{p}'s step"), Whole)
            };
            let shows_rolls = games
                .template
                .rules()
                .is_some_and(|rules| rules.names().all(|name| name != "rolls"));
            let turn = match game.model() {
                Some(model) => model
                    .players()
                    .iter()
                    .flat_map(|player| [step(player), chips(*player)])
                    .collect(),
                None if shows_rolls => {
                    [vec![Column::new("rolls", "Rolls", Text)], position(game, &game.variables())]
                        .concat()
                }
                None => position(game, &game.variables()),
            };
            [vec![round], turn, vec![winner()]].concat()
        }
        _ => Vec::new(),
    }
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
    let players: Vec<_> = Player::ALL.iter().map(|&player| Outcome::Win(player)).collect();
    let events = Event::all(games.scope.outcomes.as_deref().unwrap_or(&players)).map(Event::name);
    let names = events.chain(["rounds", "rounds_variance"]);
    let fields: Vec<_> = names.map(|name| games.field_column(name).column).collect();
    let named = |ending| {
        fields.iter().map(move |c| Column::new(format!("{}{ending}", c.name), c.title(), Formula))
    };
    named("").chain(named("_formula")).collect()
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
        Type::Truths => ColumnType::Truths,
        Type::Numbers => ColumnType::Numbers,
        _ if variable.is_total => ColumnType::Rational,
        _ => Whole,
    };
    match game {
        Game::BuiltIn(model) => model.players().iter().copied().map(chips).collect(),
        Game::Custom(custom) if game.label(custom.start()).is_some() => {
            vec![Column::new("state", "State", Text)]
        }
        Game::Custom(_) => variables
            .iter()
            .map(|variable| Column::of_variable(&variable.name, kind(variable)))
            .collect(),
    }
}
