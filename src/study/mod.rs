//! Every command as a function from options to a plain table.
//!
//! A [`Request`] holds options by name. [`run`] answers a [`Command`] with a [`Table`], and [`start`]
//! with [`Rows`] that are found as they are taken. [`report`](crate::report) writes either in any
//! format. [`plot`] draws a figure.
//!
//! ```
//! use chipgame::Context;
//! use chipgame::study::{self, Command, Entry, Request};
//!
//! let request = Request::new().set("a", 1)?.set("b", 2)?.set("n", "5..7")?;
//! let table = study::run(Command::Table, &request.set("columns", "n, alice_exact")?, &Context::default())?;
//! let last = table.row(2).unwrap();
//! assert_eq!(last.get("n"), Some(Entry::Whole(7)));
//! assert_eq!(last.get("alice_exact"), Some(Entry::Fraction("127/250".parse()?)));
//! # Ok::<(), chipgame::Error>(())
//! ```

mod commands;
mod plot;
mod record;
mod rows;
mod words;

pub use self::words::rules;
use crate::context::Context;
use crate::error::Result;
use crate::game::Game;
pub use crate::query::{Command, Input, Plot, Request, Setting};
use crate::query::{Query, field};
use crate::report::Figure;
pub use crate::table::{Column, Entry, FormulaGroup, Note, Row, Rows, Table};

/// Answers a command in full.
pub fn run(command: Command, request: &Request, context: &Context) -> Result<Table> {
    start(command, request, context)?.into_table()
}

/// Checks the request, and does the work that must come before the first row.
pub fn start(command: Command, request: &Request, context: &Context) -> Result<Rows> {
    commands::start(Query::new(command, request, context)?, context)
}

/// Which methods `solve` or `compare` would weigh for the request, with their time and memory.
pub fn explain(command: Command, request: &Request, context: &Context) -> Result<Note> {
    commands::explain(record::Session::new(Query::new(command, request, context)?, context))
}

/// Draws a figure.
///
/// ```
/// use chipgame::report::Picture;
/// use chipgame::study::{Plot, Request, plot};
///
/// let race = Request::new().set("steps", "d6")?.set("goal", "at-least")?.set("n", 30)?;
/// let figure = plot(Plot::Lengths, &race.set("width", "3in")?, &Default::default())?;
/// assert_eq!(figure.size().0, 216.0);
/// assert!(figure.render(Picture::Svg)?.starts_with(b"<svg"));
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn plot(kind: Plot, request: &Request, context: &Context) -> Result<Figure> {
    plot::draw(kind, Query::new(Command::Plot(kind), request, context)?, context)
}

/// Every field of a built-in game: the names that columns, filters and claims can use.
pub fn fields() -> impl Iterator<Item = &'static Column> {
    field::of_built_in().iter().map(|field| &field.column)
}

impl Request {
    /// The one game that the request describes, or the reason why it describes none.
    pub fn game(&self) -> Result<Game> {
        self.game_within(&Context::default())
    }

    pub(crate) fn game_within(&self, context: &Context) -> Result<Game> {
        Query::new(Command::Solve, self, context)?.case().game().cloned()
    }
}
