//! What ends up on a page: tables, figures and exports. `tests/consumers` typesets them.
#![cfg(all(feature = "cli", feature = "pictures"))]

mod exports;
mod figures;
mod tables;

use std::process::Command;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

/// Runs the program in a folder of its own.
fn run(arguments: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_chipgame"));
    let output =
        command.args(shlex::split(arguments).unwrap()).current_dir(&folder).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), out, err }
}

/// The output of a command that must succeed.
#[track_caller]
fn text(arguments: &str) -> String {
    let ran = run(arguments);
    assert_eq!(ran.status, 0, "{arguments}: {}", ran.err);
    ran.out
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// Each line has a command, a bar, and a part of its error.
#[track_caller]
fn assert_refused(lines: &str) {
    for (arguments, message) in lines.lines().filter_map(|line| line.split_once('|')) {
        let ran = run(arguments);
        assert_eq!((ran.status, &*ran.out), (2, ""), "{arguments}: {}", ran.err);
        assert_contains(&ran.err, message.trim());
    }
}
