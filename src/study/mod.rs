//! Every command as a function from options by name to typed rows.
//!
//! A [`Request`] holds options as a person would type them. [`run`] answers a [`Command`] with a
//! [`Table`], and [`start`] with [`Rows`] that are found as they are taken.
//! [`report`](crate::report) writes either in any format.
//!
//! Its rooms each use only those before them: `request` holds the options, `games` makes games of
//! them, `facts` finds each game's fields, `table` holds rows, and `commands` puts those together.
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

pub(crate) mod facts;
pub(crate) mod games;
pub(crate) mod request;
pub(crate) mod table;

pub(crate) use self::commands::{symbolic_rows, usual_last_round};
pub(crate) use self::facts::{digits, field};
use self::request::Key;
pub(crate) use self::request::typed;
pub use self::request::{Command, Note, Request, Setting};
pub use self::table::column::Column;
pub use self::table::{Entry, Row, Rows, Table};
pub(crate) use self::table::{column, story};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
pub use crate::plot::{Plot, plot, plot_with};

/// Answers a command in full.
pub fn run(command: Command, request: &Request, context: &Context) -> Result<Table> {
    start(command, request, context)?
        .into_table()
        .map_err(|error| with_doubts(error, command, request))
}

/// Checks the request, and does the work that must come before the first row.
pub fn start(command: Command, request: &Request, context: &Context) -> Result<Rows> {
    request.check_suits(command)?;
    let mut rows = commands::start(command, request, context)
        .map_err(|error| with_doubts(error, command, request))?;
    rows.table.notes.splice(..0, games::doubts(command, request));
    rows.table.places = request.read(Key::Digits, digits::places)?.or(rows.table.places);
    Ok(rows)
}

/// The cause of a refusal may be that the input was read in another way than it was meant.
fn with_doubts(error: Error, command: Command, request: &Request) -> Error {
    let doubts = (error.kind() == ErrorKind::Invalid).then(|| games::doubts(command, request));
    doubts
        .into_iter()
        .flatten()
        .fold(error, |error, note| error.followed_by(format_args!("\nnote: {note}")))
}

/// Which methods `solve` or `compare` would weigh for the request, with their time and memory.
pub fn explain(command: Command, request: &Request, context: &Context) -> Result<Note> {
    request.check_suits(command)?;
    commands::explain(command, request, context)
}

/// Every field of a game: the names that columns, filters and claims can use.
pub fn fields() -> impl Iterator<Item = Column> {
    field::all().iter().map(Column::of)
}
