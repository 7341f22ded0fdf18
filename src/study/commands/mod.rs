//! What each command asks of the core, and how the answer becomes rows.

mod conjecture;
mod equation;
mod formula;
mod guess;
mod lengths;
mod odds;
mod pivot;
mod play;
mod positions;
mod reach;
mod root;
mod sort;
mod symbolic;
mod table;
mod verify;

pub(crate) use self::formula::symbolic_rows;
pub(crate) use self::lengths::usual_last_round;
pub use self::odds::explain;
use crate::any_game::AnyGame;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::model::Player;
use crate::study::facts::field::Shape;
use crate::study::facts::inquiry::Inquiry;
use crate::study::games::case::Case;
use crate::study::games::own;
use crate::study::request::{Command, Key, Request};
use crate::study::table::column::Column;
use crate::study::table::story::Story;
use crate::study::table::{Rows, Table};

pub fn start(command: Command, request: &Request, context: &Context) -> Result<Rows> {
    let of_one_game = |answer: fn(Inquiry, Case) -> Result<Rows>| {
        let (inquiry, case) = Inquiry::of_one(request, context)?;
        inquiry.games.check_all_used([])?;
        let rows = answer(inquiry, case)?;
        request
            .has(Key::Rules)
            .then(|| own::check_apart(rows.columns().iter().map(Column::name)))
            .transpose()?;
        pick_columns(sort::by_column(rows, request)?, request)
    };
    match command {
        Command::Compare | Command::Solve | Command::Simulate => {
            odds::record(command, request, context).map(Rows::from)
        }
        Command::Table => table::start(request, context),
        Command::Verify => verify::findings(request, context).map(Rows::from),
        Command::Formula => formula::formulas(request, context).map(Rows::from),
        Command::Root => root::roots(request, context),
        Command::Guess => guess::guesses(request, context).map(Rows::from),
        Command::Lengths => of_one_game(lengths::start),
        Command::Play => of_one_game(play::start),
        Command::Endings => of_one_game(positions::endings),
        Command::Positions => of_one_game(positions::positions),
        Command::Matrix => of_one_game(positions::matrix),
        Command::Reach => of_one_game(reach::start),
    }
}

/// A table, as yet without rows, that is about one game.
fn about_game(inquiry: &Inquiry, case: &Case, columns: Vec<Column>) -> Table {
    let (about, story) =
        (inquiry.games.about(Some(case), true), Story::RowsOf(inquiry.games.subject(case)));
    Table { about, story, ..Table::new(columns, Vec::new()) }
}

fn chips_column(player: Player) -> Column {
    Column::new(format!("{}_chips", player.name()), format!("{player}'s chips"), Shape::Whole)
}

/// The columns of a position: each player's chips, the names in `start`, or a process's label.
fn position_columns(game: &AnyGame) -> Vec<Column> {
    match game {
        AnyGame::BuiltIn(model) => model.players().iter().copied().map(chips_column).collect(),
        AnyGame::Custom(game) if game.label(game.start()).is_some() => {
            vec![Column::new("state", "State", Shape::Text)]
        }
        AnyGame::Custom(game) => {
            game.names().iter().map(|name| Column::of_name(name, Shape::Whole)).collect()
        }
    }
}

fn position_values(game: &AnyGame, position: &[i64]) -> Vec<Value> {
    let shown = if let AnyGame::Custom(game) = game { game.names().len() } else { position.len() };
    let numbers = || position[..shown].iter().copied().map(Value::whole).collect();
    game.label(position).map_or_else(numbers, |label| vec![Value::Text(label)])
}

fn winner_column() -> Column {
    Column::new("winner", "Winner", Shape::Text)
}

/// The places among `names` of those that the request's `columns` lists, if it has that.
fn places_of(request: &Request, names: &[&str]) -> Result<Option<Vec<usize>>> {
    let place = |name: &str| {
        names.iter().position(|known| *known == name.trim()).ok_or_else(|| {
            let name = name.trim().replace('`', "'");
            Error::invalid(format!("'{name}' is not one of {}", names.join(", ")))
        })
    };
    request.read(Key::Columns, |list| {
        let places = list.split(',').map(place).collect::<Result<Vec<_>>>()?;
        match (0..places.len()).find(|&k| places[..k].contains(&places[k])) {
            Some(k) => {
                Err(Error::invalid(format!("'{}' is there twice; drop one", names[places[k]])))
            }
            None => Ok(places),
        }
    })
}

/// Keeps the columns that the request names, if it names any.
fn pick_columns(rows: Rows, request: &Request) -> Result<Rows> {
    let names: Vec<_> = rows.columns().iter().map(Column::name).collect();
    Ok(match places_of(request, &names)? {
        Some(places) => rows.with_only(places),
        None => rows,
    })
}
