//! Arguments, output files, progress and exit status. Only this module prints.

mod commands;
mod help;
mod meter;
mod one_game;
mod options;
mod output;
mod plot;
mod table;
mod values;
mod verify;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::commands::{Cli, Command};
use crate::error::Error;
use crate::report::prose;
use crate::simd;

/// Why a command did not run to its end.
enum Failure {
    Refused(Error),
    Io(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Whether every check that the command made has passed.
type Outcome = Result<bool, Failure>;

/// Runs the command line: 0 for success, 1 for a failed check, 2 for a refusal or failure.
pub fn main() -> ExitCode {
    let outcome = run(Cli::parse());
    meter::clear();
    let message = match outcome {
        Ok(passed) => return ExitCode::from(u8::from(!passed)),
        Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Io(error)) => error.to_string(),
        Err(Failure::Refused(error)) => error.to_string(),
    };
    tell("error", &message);
    ExitCode::from(2)
}

fn run(Cli { command, threads }: Cli) -> Outcome {
    check_simd_choice()?;
    if let Some(threads) = threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
        pool.map_err(|error| {
            Error::too_large(format!("--threads {threads}: {error}; ask for fewer"))
        })?;
    }
    match command {
        Command::Compare { game, solver, simulator, output } => {
            one_game::odds(&game.build()?, Some(&solver), Some(&simulator), &output)
        }
        Command::Solve { game, solver, output } => {
            one_game::odds(&game.build()?, Some(&solver), None, &output)
        }
        Command::Simulate { game, simulator, output } => {
            one_game::odds(&game.build()?, None, Some(&simulator), &output)
        }
        Command::Reach { game, to, output } => one_game::reach(&game.build()?, to, &output),
        Command::Lengths { game, up_to, exact, output } => {
            one_game::lengths(&game.build()?, up_to, exact, &output)
        }
        Command::Formula { game, output } => one_game::formula(&game.build()?, &output),
        Command::Export { game, to, output } => {
            one_game::export(&game.build()?, to, output.as_deref())
        }
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Table(arguments) => table::run(&arguments),
        Command::Plot(figure) => plot::run(&figure),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "chipgame", &mut script);
            output::Output::open(None)?.finish(&script)
        }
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
    let (first, rest) =
        message.split_once('\n').map_or((message, None), |(first, rest)| (first, Some(rest)));
    let first = format!("{kind}: {first}");
    let first = if meter::is_terminal() { prose::paragraph(0, &first) } else { first + "\n" };
    // With standard error gone there is nobody left to tell.
    let _ =
        write!(io::stderr(), "{first}{}", rest.map(|rest| format!("{rest}\n")).unwrap_or_default());
}
