//! The `plot` command.

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};

use super::output::{Output, choice, command_line, file_of, file_option, flag, option};
use super::{Outcome, help, meter, options};
use crate::context::Context;
use crate::error::Error;
use crate::report::Picture;
use crate::study::{Command, Plot, plot};

pub fn command() -> clap::Command {
    let command = clap::Command::new("plot").subcommand_required(true).arg_required_else_help(true);
    command.subcommands(Plot::ALL.iter().map(|&kind| of_kind(kind)))
}

fn of_kind(kind: Plot) -> clap::Command {
    let (purpose, columns) = match kind {
        Plot::Odds => (
            "Curves over one varying option, or a heat map over two",
            "Fields and expressions to plot [default: each player's chance, or Alice's alone]",
        ),
        Plot::Lengths => ("The distribution of the length, split by winner", ""),
        Plot::Convergence => (
            "The simulated estimate closing in on the exact value",
            "The value to follow: a player, tie or rounds [default: alice]",
        ),
        Plot::Endings => ("The chance of each last position", ""),
        Plot::Positions => (
            "A heat map of the odds from each position",
            "The value to show: a player, rounds or visits [default: alice]",
        ),
        Plot::Chain => ("The state diagram of a small game", ""),
        Plot::Reach => ("The grid of reachable and winning positions in the paper's game", ""),
    };
    let by = "Draw a curve for each value of this option or expression";
    let own = [option("columns", "LIST", columns), option("by", "EXPR", by)];
    let mut arguments = Vec::from(own.map(|option| option.help_heading(None)));
    for setting in [Command::Lengths, Command::Matrix, Command::Table]
        .into_iter()
        .flat_map(options::settings_of)
    {
        let is_new = arguments.iter().all(|known| known.get_id() != setting.name());
        arguments.extend(is_new.then(|| options::argument(setting)));
    }
    arguments.retain(|argument| kind.takes(argument.get_id().as_str()));
    arguments.extend(of_look());
    clap::Command::new(kind.to_string()).about(purpose).after_help(help::PLOT).args(arguments)
}

fn of_look() -> Vec<Arg> {
    let rare = |option: Arg| option.hide_short_help(true);
    let repeated = |option: Arg| option.action(ArgAction::Append);
    vec![
        file_option("Write to this file: .pdf, .svg, .png, or .tex for TikZ"),
        rare(choice::<Picture>(
            "FORMAT",
            "The format [default: by the ending of -o, or SVG without -o]",
        )),
        option(
            "width",
            "LENGTH",
            "The width of the whole figure, in cm, mm, in or pt [default: 11.5cm]",
        ),
        rare(option("height", "LENGTH", "The height [default: to suit the width]")),
        option("font-size", "SIZE", "The lettering, with which all else grows [default: 8pt]"),
        repeated(option("log", "SCALES", "Logarithmic scales: x, y, x,y or colour")),
        option("range", "LOW..HIGH", "The values shown, up the side or by colour"),
        repeated(option("line", "VALUE", "A reference line at this value")),
        option("title", "TEXT", "The title; an empty one is none [default: the game]"),
        rare(option("x-label", "TEXT", "The words along the bottom")),
        rare(option("y-label", "TEXT", "The words up the side")),
        flag("raw", "In TikZ, take the title, the labels and the names given with 'as' for LaTeX"),
        flag("standalone", "Write TikZ as a whole LaTeX document"),
    ]
}

pub fn run(matches: &ArgMatches, context: &Context) -> Outcome {
    let (kind, matches) = matches.subcommand().expect("clap requires a kind");
    let (kind, path) = (kind.parse::<Plot>()?, file_of(matches));
    let is_given = |name: &&str| matches.value_source(name) == Some(ValueSource::CommandLine);
    let names =
        matches.ids().map(clap::Id::as_str).filter(|name| kind.takes(name)).filter(is_given);
    let values = |name| matches.get_raw(name).into_iter().flatten();
    let settings =
        names.flat_map(|name| values(name).map(move |text| (name, text.to_string_lossy())));

    let by_ending = path.map_or(Some(Picture::Svg), Picture::of_file);
    let unknown =
        || Error::invalid("`output` must end in .pdf, .svg, .png or .tex; or give `format`");
    let picture = matches.get_one("format").copied().or(by_ending).ok_or_else(unknown)?;
    let out = Output::open(path)?;
    let mut figure = plot(kind, settings, context)?;
    figure.command = command_line();
    let bytes = figure.render(picture)?;
    let notes = figure.notes().iter().cloned().chain(figure.warning(picture));
    notes.for_each(|note| meter::note(&note.to_string()));
    out.finish(bytes)
}
