//! The command line, run as a user would.

mod answers;
mod defaults;
mod dice;
mod documents;
mod exploring;
mod files;
mod hard_cases;
mod input;
mod library;
mod limits;
mod odds;
mod quantities;
mod refusals;
mod rules;
mod sequences;
mod tables;
mod theory;
mod typed;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chipgame"));
    command.args(shlex::split(arguments).unwrap());
    command
}

fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), out, err }
}

fn run(arguments: &str) -> Ran {
    finish(&mut command(arguments))
}

fn run_in(folder: &Path, arguments: &str) -> Ran {
    finish(command(arguments).current_dir(folder))
}

/// The output of a command that must succeed.
fn text(arguments: &str) -> String {
    let ran = run(arguments);
    assert_eq!(ran.status, 0, "{arguments}: {}", ran.err);
    ran.out
}

fn json(arguments: &str) -> Value {
    serde_json::from_str(&text(&format!("{arguments} --format json"))).unwrap()
}

/// The rows of a table, without its header, joined by spaces.
fn rows(arguments: &str) -> String {
    text(&format!("{arguments} --format csv")).lines().skip(1).collect::<Vec<_>>().join(" ")
}

fn number(record: &Value, field: &str) -> f64 {
    record[field].as_f64().unwrap_or_else(|| panic!("{field} is no number in {record}"))
}

/// The rows of a table in JSON.
fn records(arguments: &str) -> Vec<Value> {
    serde_json::from_value(json(arguments)).unwrap()
}

/// A fraction or a decimal, read exactly.
fn exactly(text: &str) -> chipgame::Fraction {
    text.parse().unwrap_or_else(|_| panic!("{text} is no number"))
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
fn assert_refused(arguments: &str, cause: &str) {
    let ran = run(arguments);
    assert_eq!(ran.status, 2, "{arguments}: {}", ran.out);
    assert_contains(&ran.err, cause);
}
