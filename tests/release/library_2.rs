//! What the second release added to the Rust API. Each line compiles only if it still holds.

#![allow(clippy::type_complexity)]

use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::time::Instant;

use chipgame::report::{self, Document, Export, Figure, Format, Language, Picture};
use chipgame::study::{
    self, Column, Command, Entry, Note, Plot, Request, Row, Rows, Setting, Table,
};
use chipgame::*;

/// Coerces each function to the type that it was released with.
macro_rules! signatures {
    ($($type:ty: $($function:expr),+;)+) => { $($(let _: $type = $function;)+)+ };
}

#[test]
fn models_keep_their_signatures() {
    type Moves = Vec<(Vec<i64>, Fraction)>;
    signatures! {
        fn(Vec<i64>) -> Result<Die>: Die::fair;
        fn(Vec<(i64, Fraction)>) -> Result<Die>: Die::weighted;
        fn(u64, u64) -> Result<Die>: Die::sum;
        fn(&Die, i64) -> Result<Die>: Die::plus;
        fn(&Die) -> Vec<(i64, Fraction)>: |die| die.faces().collect();
        fn(Vec<Die>) -> ModelBuilder: Model::with_dice;
        fn(Moves) -> ModelBuilder: Model::with_moves;
        fn(ModelBuilder, Goal) -> ModelBuilder: ModelBuilder::goal;
        fn(ModelBuilder, &[i64]) -> ModelBuilder: ModelBuilder::targets, ModelBuilder::start;
        fn(ModelBuilder, i64) -> ModelBuilder: ModelBuilder::floor;
        fn(ModelBuilder, Ties) -> ModelBuilder: ModelBuilder::ties;
        fn(ModelBuilder) -> Result<Model>: ModelBuilder::build;
        fn(Game) -> Model: Model::from;
        fn(&Model) -> &'static [Player]: Model::players;
        fn(&Model) -> &[i64]: Model::targets, Model::start;
        fn(&Model) -> (Goal, Option<i64>, Ties, bool): |m| (m.goal(), m.floor(), m.ties(), m.is_finite());
        fn(&Model) -> Option<Vec<Die>>: Model::dice;
        fn(&Model) -> Option<Moves>: Model::moves;
        fn(&Model) -> Option<Game>: Model::as_game;
        fn(&Model) -> Vec<Outcome>: Model::outcomes;
        fn(Player) -> (usize, &'static str): |player| (player.index(), player.name());
        fn(&Model, &SolveOptions) -> Result<Odds>: Model::solve;
        fn(&Model, &SolveOptions) -> Result<Plan>: Model::plan;
        fn(&Model, &SolveOptions) -> Result<Vec<LastPosition>>: Model::endings;
        fn(&Model, &SolveOptions) -> Result<Positions>: Model::positions;
        fn(&Model, &LengthOptions) -> Result<Vec<RoundOdds>>: |m, options| m.lengths(1u64, options)?.collect();
        fn(&Model, &SimulateOptions) -> Result<Tally>: Model::simulate;
        fn(&Model, u64) -> Vec<Turn>: |model, seed| model.play(seed).collect();
        fn(&Model, &SolveOptions, &SimulateOptions) -> Result<Agreement>: Model::compare;
        fn(&Model, &Context) -> Result<Matrix>: Model::matrix;
        fn(&Game, &SolveOptions) -> Result<OddsFormulas>: Game::formulas;
        fn(&Game, &Context) -> Result<Reach>: Game::reach;
        fn(&Game, u64, u64, &Context) -> Result<Route>: Game::route;
        fn(&Reach) -> Vec<(u64, u64)>: |reach| reach.positions().collect();
        fn(&Plan) -> (Option<Method>, Option<f64>, Option<u64>): |p| (p.method(), p.seconds(), p.bytes());
        fn(&Positions) -> (usize, &[i64], Vec<Quantity>): |p| (p.states(), p.position(0), p.wins(0));
        fn(&Positions, usize) -> Quantity: Positions::rounds, Positions::visits;
        fn(&Matrix) -> (usize, &[i64], &[Outcome]): |m| (m.states(), m.position(0), m.outcomes());
        fn(&Matrix, usize) -> Vec<(usize, Fraction)>: Matrix::row;
        fn(&Tally, u64, Outcome) -> Option<Count>: Tally::ended_in;
        fn(&Tally) -> (Option<f64>, Option<u64>): |tally| (tally.mean_rounds(), tally.longest());
        fn(Quantity) -> (Estimate, Option<Fraction>): |q| (q.bounds, q.exact);
        fn(Odds) -> (Vec<Quantity>, Quantity, Method): |o| (o.wins, o.never, o.method);
        fn(Odds) -> Option<Quantity>: |o| o.tie, |o| o.rounds, |o| o.variance;
        fn(Odds) -> bool: |o| o.rounds_infinite, |o| o.timed_out, |o| o.is_wide;
        fn(Tally) -> u64: |t| t.games, |t| t.seed, |t| t.unfinished, |t| t.wins[0].games;
        fn(Tally) -> (Fraction, Option<Count>, u128): |t| (t.confidence, t.tie, t.total_rounds);
        fn(Tally) -> (Option<u64>, Option<Estimate>, Option<f64>): |t| (t.max_rounds, t.rounds, t.rounds_sd);
        fn(Turn) -> (u64, Vec<i64>, Vec<i64>, Option<Outcome>): |t| (t.round, t.steps, t.chips, t.outcome);
        fn(LastPosition) -> (Vec<i64>, Outcome, Quantity): |l| (l.position, l.outcome, l.chance);
        fn(RoundOdds) -> (u64, Vec<Quantity>, Quantity, Quantity): |r| (r.round, r.wins, r.draw, r.ended);
        fn(Agreement) -> (bool, Odds, Tally, f64): |a| (a.consistent(), a.odds, a.tally, a.p_value);
        fn(Agreement) -> (Option<f64>, Option<bool>): |a| (a.rounds_p_value, a.bob_can_win);
        fn(SolveOptions, Context) -> SolveOptions: |o, c| o.with_tie().with_variance().context(c);
        fn(SimulateOptions) -> SimulateOptions: |o| o.with_tie().with_spread().with_lengths().max_rounds(1u64);
        fn(SimulateOptions, Fraction) -> SimulateOptions: SimulateOptions::exact_confidence;
        fn(SimulateOptions, Context) -> SimulateOptions: SimulateOptions::context;
        fn(LengthOptions, Context) -> LengthOptions: LengthOptions::context;
        fn(VerifyOptions, Context) -> VerifyOptions: VerifyOptions::context;
        fn(Progress, Instant) -> Context: |p, end| Context::default().progress(p).deadline(end).threads(1usize).memory(1u64);
        fn(&Fraction) -> (bool, Vec<u8>, Vec<u8>): Fraction::to_le_bytes;
        fn(bool, &[u8], &[u8]) -> Result<Fraction>: Fraction::from_le_bytes;
        fn(&Error) -> (Option<&str>, String): |error| (error.setting(), error.spelled(|name, _| name.into()));
    }
    let rules = [Ties::First, Ties::Last, Ties::Draw].map(|ties| ties.to_string());
    assert_eq!(rules, ["first", "last", "draw"]);
    let names: Vec<_> = Player::ALL.iter().map(|player| player.name()).collect();
    assert_eq!(names, ["alice", "bob", "carol", "dave", "erin", "frank"]);
}

#[test]
fn studies_and_reports_keep_their_signatures() {
    signatures! {
        fn(Command, &Request, &Context) -> Result<Table>: study::run;
        fn(Command, &Request, &Context) -> Result<Rows>: study::start;
        fn(Command, &Request, &Context) -> Result<Note>: study::explain;
        fn() -> Vec<Column>: || study::fields().collect();
        fn(Plot, Vec<(String, String)>, &Context) -> Result<Figure>: study::plot;
        fn(Request, &str, u8) -> Result<Request>: Request::set, Request::add;
        fn(Request) -> Request: |request| request.without("n").and(Request::new());
        fn(&Request) -> (Option<&str>, Vec<(&'static str, &str)>): |r| (r.get("n"), r.iter().collect());
        fn(&Request) -> Result<Model>: Request::model;
        fn(Command) -> (Vec<&'static Setting>, bool): |c| (c.settings().collect(), c.takes("n"));
        fn(Plot, &str) -> bool: Plot::takes;
        fn(&Setting) -> &'static str: Setting::name, Setting::help;
        fn(&Setting) -> bool: Setting::is_flag, Setting::repeats;
        fn(&Column) -> &str: Column::name, Column::title;
        fn(&Table) -> (&[Column], usize, &[Note]): |t| (t.columns(), t.len(), t.notes());
        fn(&Table) -> bool: Table::is_empty, Table::is_record, Table::passed;
        fn(&Table) -> Option<Row>: |table| table.row(0), |table| table.rows().next();
        fn(&Table, Range<usize>) -> Table: Table::part;
        fn(&Table) -> Vec<(&str, &Formula)>: |table| table.formulas().collect();
        fn(Row) -> Option<Entry>: |row| row.get("n"), |row| row.entries().next();
        fn(&Entry) -> Option<f64>: Entry::to_f64;
        fn(&Rows) -> (&[Column], bool): |rows| (rows.columns(), rows.passed());
        fn(Rows) -> Result<Vec<Note>>: |rows| rows.for_each(|_: Row| ControlFlow::Break(()));
        fn(Rows) -> Result<Table>: Rows::into_table;
        fn(&Note) -> String: |note| note.spelled(|name, _| name.into());
        fn(&Table, &Document, &mut dyn Write) -> io::Result<Option<Note>>: report::write;
        fn(Rows, &Document, &mut dyn Write) -> io::Result<Vec<Note>>: report::stream;
        fn(&Table) -> String: report::store;
        fn(&str) -> Result<Table>: report::restore;
        fn(Format) -> Result<Document>: |format| Document::new(format).set("caption", "Odds");
        fn(String) -> Option<Format>: Format::of_file;
        fn(String) -> Option<Picture>: Picture::of_file;
        fn(String) -> Option<Language>: Language::of_file;
        fn(&Model, Language, &Context) -> Result<Export>: Model::export;
        fn(&Export, &mut dyn Write) -> io::Result<()>: Export::write_to;
        fn(&Figure) -> ((f64, f64), &[Note]): |figure| (figure.size(), figure.notes());
        fn(&Figure, Picture) -> Result<Vec<u8>>: Figure::render;
        fn(&Figure, String) -> io::Result<()>: Figure::save;
    }
    let fields: Vec<_> = study::fields().collect();
    for name in include_str!("fields.txt").split_whitespace() {
        assert!(fields.iter().any(|field| field.name() == name), "{name} is gone");
    }
}
