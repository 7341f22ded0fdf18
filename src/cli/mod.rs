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

/// Why a command did not run to its end.
enum Failure {
    Refused(Error),
    Usage(clap::Error),
    Io(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<clap::Error> for Failure {
    fn from(mut error: clap::Error) -> Self {
        // The options such as --a are there for those who type them, and are no good as a hint.
        let hint = error.get(ContextKind::SuggestedArg);
        if matches!(hint, Some(ContextValue::String(option)) if option.len() <= "--a".len()) {
            error.remove(ContextKind::SuggestedArg);
            error.remove(ContextKind::Usage);
        }
        Self::Usage(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        error.downcast().map_or_else(Self::Io, Self::Refused)
    }
}

/// Whether every check that the command made has passed.
type Outcome = Result<bool, Failure>;

/// Runs the command line on this process's arguments.
pub fn main() -> ExitCode {
    run(std::env::args_os()).into()
}

/// Runs the command line on these arguments, of which the first is the program's name. The status
/// is 0 for success, 1 for a failed check, and 2 for a refusal or failure.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<_> = arguments.into_iter().collect();
    let matches = commands::program().try_get_matches_from(&arguments).map_err(Failure::from);
    let outcome = matches.and_then(|matches| dispatch(&matches, output::command_line(&arguments)));
    meter::clear();
    meter::obey_any_signal();
    let message = match outcome {
        Ok(passed) => return u8::from(!passed),
        Err(Failure::Usage(error)) => {
            // With nowhere to print there is nobody left to tell.
            let _ = error.print();
            return if error.use_stderr() { REFUSED } else { 0 };
        }
        Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => return 0,
        Err(Failure::Io(error)) => error.to_string(),
        Err(Failure::Refused(error)) => error.to_string(),
    };
    tell("error", &message);
    REFUSED
}

fn dispatch(matches: &ArgMatches, command_line: String) -> Outcome {
    check_simd_choice()?;
    let (name, matches) = matches.subcommand().expect("clap requires a command");
    let mut context = Context::from(meter::progress(commands::activity(name)));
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
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut commands::program(), "chipgame", &mut script);
            output::Output::open(None)?.finish(&script)
        }
        _ => commands::tabulate(name.parse()?, matches, command_line, &context),
    }
}

fn check_simd_choice() -> Result<(), Error> {
    let names: Vec<_> = simd::available().into_iter().map(|(name, _)| name).collect();
    match std::env::var(simd::VARIABLE) {
        Ok(name) if !name.is_empty() && !names.contains(&name.as_str()) => {
            Err(Error::invalid(format!(
                "{} is '{name}', and this CPU has {}; choose one of those, or unset it",
                simd::VARIABLE,
                names.join(", ")
            )))
        }
        _ => Ok(()),
    }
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
