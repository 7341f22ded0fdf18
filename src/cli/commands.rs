//! The commands, and the one way in which the library's are run.

use std::io;

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use super::output::OutputOptions;
use super::{Failure, Outcome, export, help, meter, options, plot};
use crate::context::Context;
use crate::report;
use crate::study::{self, Command, Note, typed};

const MAX_THREADS: u64 = 1024;

pub fn program() -> clap::Command {
    let threads =
        Arg::new("threads").long("threads").global(true).value_name("N").hide_short_help(true);
    let threads = threads
        .help("The number of threads [default: all cores]")
        .display_order(100)
        .allow_hyphen_values(true);
    let shell =
        Arg::new("shell").required(true).value_name("SHELL").help("The shell").ignore_case(true);
    let completions = clap::Command::new("completions")
        .arg(shell.value_parser(value_parser!(clap_complete::Shell)));
    let others = [plot::command(), export::command(), completions];
    let memory = Arg::new("memory").long("memory").global(true).value_name("SIZE");
    let memory = memory
        .help("The most memory to use, such as 4GB [default: what is available]")
        .display_order(101)
        .hide_short_help(true)
        .allow_hyphen_values(true);
    clap::Command::new("chipgame")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Odds of games with chips, coins and dice: exact, bounded and simulated")
        .after_help(help::PROGRAM)
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(threads.value_parser(|text: &str| typed::whole_within(text, 1..=MAX_THREADS)))
        .arg(memory.value_parser(Context::parse_memory))
        .subcommands(Command::ALL.iter().copied().map(of_library).chain(others).map(help::describe))
}

fn of_library(command: Command) -> clap::Command {
    let explain =
        Arg::new("explain").long("explain").action(ArgAction::SetTrue).hide_short_help(true);
    let explain = explain
        .help("Say which methods were weighed, with their time and memory")
        .help_heading("Solver");
    let arguments = options::settings_of(command).map(options::argument);
    let arguments = arguments.chain(can_explain(command).then_some(explain));
    clap::Command::new(command.to_string()).args(arguments).args(OutputOptions::arguments())
}

fn can_explain(command: Command) -> bool {
    matches!(command, Command::Solve | Command::Compare)
}

/// What the progress bar calls the command's work.
pub fn activity(name: &str) -> &'static str {
    match name {
        "compare" => "comparing",
        "simulate" | "play" => "simulating",
        "table" => "tabulating",
        "verify" => "verifying",
        "reach" | "matrix" => "searching",
        "plot" => "plotting",
        "export" => "exporting",
        _ => "solving",
    }
}

pub fn run(command: Command, matches: &ArgMatches, context: &Context) -> Outcome {
    let output = OutputOptions::of(matches);
    let request =
        options::request(options::settings_of(command), matches)?.set("format", output.format())?;
    let request =
        output.digits.iter().try_fold(request, |request, places| request.set("digits", places))?;
    let (mut out, mut document) = (output.open()?, output.document());
    if can_explain(command) && matches.get_flag("explain") {
        super::say(study::explain(command, &request, context)?.spelled(options::spell).trim_end());
    }
    let rows = study::start(command, &request, context)?;
    document.command.extend(rows.table.drawn_seed.map(|seed| format!(" --seed {seed}")));
    let (passed, mut notes) = (rows.passed(), rows.table.notes.clone());
    if rows.finder.is_some() {
        // The rows may take long, or be interrupted.
        notes.drain(..).for_each(tell);
        meter::stop_gently_on_signals();
    }
    let written = report::stream_new_notes(rows, &document, out.writer(), options::spell);
    match written.map_err(Failure::from) {
        Ok(later) => notes.extend(later),
        Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(passed),
        Err(failure) => return out.keep_rows(failure),
    }
    out.finish("")?;
    notes.into_iter().for_each(tell);
    Ok(passed)
}

fn tell(note: Note) {
    meter::note(&note.to_string());
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_options_do_not_clash() {
        super::program().debug_assert();
    }
}
