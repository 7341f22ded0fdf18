//! The commands, and how each kind of answer gets out.

use std::io;

use clap::{Arg, ArgMatches, value_parser};

use super::output::{self, format_of, is_closed_pipe, output_file};
use super::{Outcome, help, meter, options};
use crate::context::Context;
use crate::error::Error;
use crate::report::{self, Format, Language, Picture};
use crate::study::{self, Command, Input, Plot};

const MAX_THREADS: usize = 1024;

/// Building every command would take a millisecond, so one that is not called gets only its name
/// and its purpose.
pub fn program(is_called: impl Fn(&str) -> bool) -> clap::Command {
    let global = |name: &'static str, value, help: &'static str| {
        let option =
            Arg::new(name).long(name).value_name(value).help(help).allow_hyphen_values(true);
        option.global(true).hide_short_help(true).display_order(100)
    };
    let threads = global("threads", "N", "The number of threads [default: all cores]");
    let count = |text: &str| Input::Text(text.into()).whole_within(1..=MAX_THREADS);
    let memory = "The most memory to use, such as 4GB [default: what is available]";
    let shell =
        Arg::new("shell").required(true).value_name("SHELL").help("The shell").ignore_case(true);
    let completions = clap::Command::new("completions")
        .arg(shell.value_parser(value_parser!(clap_complete::Shell)));
    let subcommand = |name: String, command| {
        let arguments = is_called(&name).then(|| options::arguments(command));
        clap::Command::new(name).args(arguments.unwrap_or_default())
    };
    let figure = |&kind: &Plot| {
        let figure = subcommand(kind.to_string(), Command::Plot(kind));
        figure.about(help::of_figure(kind)).after_help(help::PLOT)
    };
    let plot = clap::Command::new("plot").subcommand_required(true).arg_required_else_help(true);
    let plot = plot.subcommands(Plot::ALL.iter().map(figure));
    let tabular = Command::ALL.iter().map(|&command| subcommand(command.to_string(), command));
    let all = tabular.chain([plot, subcommand("export".into(), Command::Export), completions]);
    clap::Command::new("chipgame")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Odds of games with chips, coins and dice: exact, bounded and simulated")
        .after_help(help::PROGRAM)
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(threads.display_order(99).value_parser(count))
        .arg(global("memory", "SIZE", memory).value_parser(Context::parse_memory))
        .subcommands(all.map(|command| help::describe(command, &is_called)))
}

pub fn tabulate(name: &str, matches: &ArgMatches, line: String, context: &Context) -> Outcome {
    let command = name.parse()?;
    let usual = if matches.get_flag("numeric") { Format::Csv } else { Format::Text };
    let format = format_of(matches)?.unwrap_or(usual);
    let (request, mut document) = options::read(command, matches, format)?;
    let (request, path) = (request.set("format", format)?, output_file(matches));
    document.check()?;
    let mut out = output::open(path)?;
    if let Ok(Some(true)) = matches.try_get_one::<bool>("explain") {
        super::say(study::explain(command, &request, context)?.spelled(options::spell).trim_end());
    }
    let mut rows = study::start(command, &request, context)?;
    let seed = rows.table.drawn_seed.map(|seed| format!(" --seed {seed}"));
    document.command = line + &seed.unwrap_or_default();
    document.is_watched = path.is_none() && io::IsTerminal::is_terminal(&io::stdout());
    document.spell = Some(options::spell);
    let (passed, notes) = (rows.passed(), &mut rows.table.notes);
    notes.retain(|note| !(note.is_in_words && format == Format::Text));
    if rows.finder.is_some() {
        // The rows may take long, or be interrupted.
        notes.drain(..).for_each(meter::note);
        meter::stop_gently_on_signals();
    }
    let notes = match report::stream(rows, &document, &mut out) {
        Ok(notes) => notes,
        Err(error) if is_closed_pipe(&error) => return Ok(passed),
        Err(failure) => return output::keep_rows(out, failure),
    };
    output::finish(out, b"")?;
    notes.into_iter().for_each(meter::note);
    Ok(passed)
}

pub fn plot(matches: &ArgMatches, line: String, context: &Context) -> Outcome {
    let (kind, matches) = matches.subcommand().expect("clap requires a kind");
    let (kind, path) = (kind.parse()?, output_file(matches));
    let picture = format_of(matches)?.or(path.is_none().then_some(Picture::Svg));
    let unknown = Error::invalid("`output` must end in .pdf, .svg, .png or .tex; or give `format`");
    let picture = picture.ok_or(unknown)?;
    let (request, _) = options::read(Command::Plot(kind), matches, Format::Text)?;
    let out = output::open(path)?;
    let mut figure = study::plot(kind, &request, context)?;
    figure.command = line;
    let bytes = figure.render(picture)?;
    figure.notes().iter().cloned().chain(figure.warning(picture)).for_each(meter::note);
    output::finish(out, &bytes)
}

pub fn export(matches: &ArgMatches, context: &Context) -> Outcome {
    let request = options::read(Command::Export, matches, Format::Text)?.0.without("to");
    let unnamed = || Error::invalid("`to` is missing; give `to=prism`, `to=mtx` or `to=dot`");
    let language: Language = format_of(matches)?.ok_or_else(unnamed)?;
    let mut out = output::open(output_file(matches))?;
    let export = request.game_within(context)?.export(language, context)?;
    export.write_to(&mut out)?;
    export.warning().into_iter().for_each(meter::note);
    output::finish(out, b"")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_options_do_not_clash() {
        super::program(|_| true).debug_assert();
    }
}
