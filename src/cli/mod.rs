//! Arguments, output files, progress and exit status. Only this module prints.

mod commands;
mod help;
mod meter;
mod options;
mod output;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::ArgMatches;
use clap::error::{ContextKind, ContextValue};

use crate::context::Context;
use crate::error::{Error, spelled};
use crate::simd;
use crate::table::paragraph;

const REFUSED: u8 = 2;

/// Whether every check that the command made has passed. The error is a refusal or an I/O failure.
type Outcome = Result<bool, Box<dyn std::error::Error>>;

/// Runs the command line on this process's arguments.
pub fn main() -> ExitCode {
    run(std::env::args_os()).into()
}

/// Runs the command line on these arguments, of which the first is the program's name. The status
/// is 0 for success, 1 for a failed check, and 2 for a refusal or failure.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<_> = arguments.into_iter().collect();
    let program = commands::program(|name| arguments.iter().any(|word| word == name));
    let matches = match program.try_get_matches_from(&arguments) {
        Ok(matches) => matches,
        Err(error) => return print_usage(error),
    };
    let outcome = dispatch(&matches, command_line(&arguments));
    meter::clear();
    meter::obey_any_signal();
    match outcome {
        Ok(passed) => u8::from(!passed),
        Err(error) if error.downcast_ref().is_some_and(output::is_closed_pipe) => 0,
        Err(error) => {
            tell("error", &error.to_string());
            REFUSED
        }
    }
}

/// Prints help, or what is wrong with the arguments, and gives the exit status.
fn print_usage(mut error: clap::Error) -> u8 {
    // The options such as --a are there for those who type them, and are no good as a hint.
    let hint = error.get(ContextKind::SuggestedArg);
    if matches!(hint, Some(ContextValue::String(option)) if option.len() <= "--a".len()) {
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::Usage);
    }
    // With nowhere to print there is nobody left to tell.
    let _ = error.print();
    if error.use_stderr() { REFUSED } else { 0 }
}

/// The command as a shell would take it.
fn command_line(arguments: &[OsString]) -> String {
    let quoted = |word: &OsString| " ".to_owned() + &options::quoted(&word.to_string_lossy(), "");
    "chipgame".to_owned() + &arguments.iter().skip(1).map(quoted).collect::<String>()
}

fn dispatch(matches: &ArgMatches, command_line: String) -> Outcome {
    check_simd_choice()?;
    let (name, matches) = matches.subcommand().expect("clap requires a command");
    let mut context = Context::from(meter::progress());
    if let Some(&threads) = matches.get_one("threads") {
        context = context.threads(threads);
    }
    if let Some(&bytes) = matches.get_one("memory") {
        context = context.memory(bytes);
    }
    match name {
        "plot" => commands::plot(matches, command_line, &context),
        "export" => commands::export(matches, &context),
        "completions" => {
            let shell: &clap_complete::Shell = matches.get_one("shell").expect("clap requires it");
            let (mut program, mut script) = (commands::program(|_| true), Vec::new());
            clap_complete::generate(*shell, &mut program, "chipgame", &mut script);
            output::finish(output::open(None)?, &script)
        }
        _ => commands::tabulate(name, matches, command_line, &context),
    }
}

fn check_simd_choice() -> Result<(), Error> {
    let names: Vec<_> = simd::available().into_iter().map(|(name, _)| name).collect();
    let chosen = std::env::var(simd::VARIABLE).unwrap_or_default();
    if chosen.is_empty() || names.contains(&chosen.as_str()) {
        return Ok(());
    }
    let (variable, names) = (simd::VARIABLE, names.join(", "));
    let remedy = "choose one of those, or unset it";
    Err(Error::invalid(format!("{variable} is '{chosen}', and this CPU has {names}; {remedy}")))
}

/// Writes to standard error. On a terminal the first line is wrapped; any others point at a place.
fn tell(kind: &str, message: &str) {
    let message = format!("{kind}: {}", spelled(message, options::spell));
    let (first, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
    let first = if meter::is_terminal() { paragraph(0, first) } else { first.into() };
    say(&format!("{}{rest}", first.trim_end()));
}

fn say(lines: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{lines}");
}
