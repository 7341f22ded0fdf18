//! The commands, run through the library.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use chipgame::report::{self, Document, Format};
use chipgame::study::{self, Command, Entry, Request, Table};
use chipgame::{Context, ErrorKind, Progress};

use super::*;

/// A request from settings written as `name=value`, with spaces between them.
fn request(settings: &str) -> Request {
    let settings = settings.split(' ').map(|setting| setting.split_once('=').unwrap());
    settings.fold(Request::new(), |request, (name, value)| request.add(name, value).unwrap())
}

fn written(table: &Table, format: Format) -> String {
    let mut bytes = Vec::new();
    report::write(table, &Document::new(format), &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// With (a,b,m,n) = (1,2,4,4), the second round gives (4,2), (2,4) or, half of the time, (3,3).
/// From there the third gives (4,5) or (5,4).
#[test]
fn commands_give_the_values_of_a_game_worked_by_hand() {
    for (command, more, column, truth) in [
        (Command::Solve, "", "rounds", &[2.5][..]),
        (Command::Table, " p=0,1/2,1", "alice", &[1.0, 0.5, 0.0]),
        (Command::Lengths, " up-to=4", "bob", &[0.0, 0.25, 0.25, 0.0]),
        (Command::Endings, "", "chance", &[0.25; 4]),
        (Command::Positions, "", "visits", &[1.0, 0.5, 0.5, 0.5]),
        (Command::Reach, "", "reachable", &[7.0]),
    ] {
        let table =
            study::run(command, &request(&format!("a=1 b=2 n=4{more}")), &Context::default());
        let found: Vec<_> =
            table.unwrap().rows().flat_map(|row| row.get(column)?.to_f64()).collect();
        assert_eq!(found, truth, "{command}");
    }
}

#[test]
fn every_command_can_be_stored() {
    for &command in Command::ALL {
        let further = [
            ("seed", "1"),
            ("games", "100"),
            ("claim", "alice>0"),
            ("equation", "alice==1/2"),
            ("of", "alice"),
        ];
        let further = further.iter().filter(|(name, _)| command.takes(name));
        let game = if command == Command::Guess { "a=1 b=2 n=3..20" } else { "a=1 b=2 n=5" };
        let settings =
            further.fold(game.to_owned(), |all, (name, value)| format!("{all} {name}={value}"));
        let table = study::run(command, &request(&settings), &Context::default()).unwrap();
        let restored = report::restore(&report::store(&table)).unwrap();
        for format in [Format::Json, Format::Csv, Format::Markdown] {
            assert_eq!(written(&restored, format), written(&table, format), "{command}");
        }
        assert!(restored.rows().zip(table.rows()).all(|(x, y)| x.entries().eq(y.entries())));
    }
    assert!(report::restore(r#"{"version": 1, "columns": 3}"#).is_err());
}

#[test]
fn entries_have_the_types_of_their_columns() {
    let columns = "columns=n,p,alice,alice_exact,goal,bob_can_win,carol,2^200,sqrt(2)";
    let table = study::run(
        Command::Solve,
        &request(&format!("a=1 b=2 n=4 {columns}")),
        &Context::default(),
    );
    let entries: Vec<_> = table.unwrap().row(0).unwrap().entries().collect();
    let half = Entry::Fraction(exactly("1/2"));
    assert_eq!([&entries[0], &entries[1], &entries[3]], [&Entry::Whole(4), &half, &half]);
    assert_eq!(entries[4..7], [Entry::Text("multiple".into()), Entry::Truth(true), Entry::Null]);
    let [Entry::Real(alice), Entry::Fraction(power), Entry::Real(root)] =
        [2, 7, 8].map(|k| &entries[k])
    else {
        panic!("{entries:?}")
    };
    assert_eq!((alice.value, power.to_f64(), root.value), (0.5, 2f64.powi(200), 2f64.sqrt()));
    assert!(root.width() > 0.0 && root.width() < 3e-16);
}

#[test]
fn an_error_names_its_setting() {
    for (command, settings, setting) in [
        (Command::Solve, "a=1 b=2 n=5 games=3", "games"),
        (Command::Solve, "a=1 b=2 n=5 time_limit=0", "time-limit"),
        (Command::Table, "n=5 where=alcie", "where"),
        (Command::Play, "steps=d0 goal=at-least n=5", "steps"),
    ] {
        let error = study::run(command, &request(settings), &Context::default()).unwrap_err();
        assert_eq!((error.kind(), error.setting()), (ErrorKind::Invalid, Some(setting)));
    }
}

/// The second game would take hours, so the test ends only if it is stopped.
#[test]
fn rows_in_progress_stop_when_no_more_are_wanted() {
    let endless = request("a=2 b=5 n=11 games=10,1e15 seed=1");
    let rows = study::start(Command::Table, &endless, &Context::default().threads(2)).unwrap();
    let mut seen = Vec::new();
    let notes = rows.for_each(|row| {
        seen.extend(row.get("games"));
        ControlFlow::Break(())
    });
    assert_eq!((seen, notes), (vec![Entry::Whole(10)], Ok(Vec::new())));
}

/// Wherever the work is when it is cancelled, even in refining a solution, it must say so.
#[test]
fn a_cancellation_is_never_swallowed() {
    for (command, settings) in [
        (Command::Solve, "a=4 b=9 m=997 n=13 p=9/10 method=front"),
        (Command::Table, "a=1 b=2 n=5..7 digits=30"),
        (Command::Verify, "n=5 claim=alice+bob==1"),
    ] {
        let attempt = |refused_call: u32| {
            let calls = Arc::new(AtomicU32::new(0));
            let counter = calls.clone();
            let progress = Progress::new(move |_| {
                match counter.fetch_add(1, Ordering::Relaxed) == refused_call {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            });
            let outcome =
                study::run(command, &request(settings), &Context::from(progress).threads(1));
            (calls.load(Ordering::Relaxed) > refused_call)
                .then(|| outcome.err().map(|error| error.kind()))
        };
        let kinds: Vec<_> = (0..200).map_while(attempt).collect();
        assert!(
            !kinds.is_empty() && kinds.iter().all(|&kind| kind == Some(ErrorKind::Cancelled)),
            "{command}: {kinds:?}"
        );
    }
}
