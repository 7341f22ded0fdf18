//! The library's settings as options of the command line, and back.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::error::{Result, spelled};
use crate::format::Choice;
use crate::query::{Command, Group, Reader, Request, Setting};
use crate::report::{Document, Format, Language, Picture};
use crate::theory::Statement;

/// A setting, and any value of it, as it is typed in a shell: `-n`, or `--goal at-least`.
pub fn spell(name: &str, value: Option<&str>) -> String {
    let option = match name {
        "statement" => return value.unwrap_or("NAME").into(),
        "output" => "-o".into(),
        _ => format!("{}{name}", if name.len() == 1 { "-" } else { "--" }),
    };
    let is_plain =
        |value: &str| value.chars().all(|c| c.is_alphanumeric() || "-_./,:=+%@".contains(c));
    match value {
        None => option,
        Some(value) if is_plain(value) && !value.is_empty() => format!("{option} {value}"),
        Some(value) => format!("{option} '{}'", value.replace('\'', "'\\''")),
    }
}

/// A command's options: its settings, and where its output goes.
pub fn arguments(command: Command) -> impl Iterator<Item = Arg> {
    let file =
        Arg::new("output").short('o').long("output").value_name("FILE").help_heading("Output");
    let file = file
        .help("Write to this file, in the format that its ending names")
        .value_parser(value_parser!(PathBuf));
    let picture = Arg::new("format")
        .long("format")
        .value_name("FORMAT")
        .help_heading("Output")
        .hide_short_help(true);
    let picture = matches!(command, Command::Plot(_)).then(|| {
        choices::<Picture>(
            picture.help("The format [default: by the ending of -o, or SVG without -o]"),
        )
    });
    command
        .settings_and_those_of_documents()
        .map(move |setting| argument(command, setting))
        .chain([file])
        .chain(picture)
}

fn argument(command: Command, setting: &'static Setting) -> Arg {
    let name = setting.name();
    let heading = match setting.group {
        Group::Command => None,
        Group::Game => Some("Game"),
        Group::Rules => Some("Further rules"),
        Group::Solver => Some("Solver"),
        Group::Simulator => Some("Simulator"),
        Group::Output => Some("Output"),
    };
    let argument = Arg::new(name).help(spelled(setting.help(), spell)).help_heading(heading);
    let argument = argument.hide_short_help(!setting.is_common);
    let argument = match name.parse::<char>() {
        Ok(letter) => argument.short(letter).alias(name),
        Err(_) if name == "statement" => argument,
        Err(_) => argument.long(name),
    };
    if setting.is_flag() {
        return argument.action(ArgAction::SetTrue);
    }
    let argument = argument.value_name(setting.value).action(if setting.repeats() {
        ArgAction::Append
    } else {
        ArgAction::Set
    });
    match name {
        "statement" => argument
            .num_args(1..)
            .ignore_case(true)
            .value_parser(PossibleValuesParser::new(Statement::ALL.iter().map(|one| one.name()))),
        "list" => argument.num_args(0..=1).default_missing_value("reachable"),
        "format" => choices::<Format>(argument),
        "to" if command == Command::Export => choices::<Language>(argument),
        _ => argument.allow_hyphen_values(name != "label"),
    }
}

/// Lets an option take a choice by any of its spellings, and lists the names in the help.
fn choices<T: Choice>(argument: Arg) -> Arg {
    let names = T::CHOICES
        .iter()
        .map(|choice| PossibleValue::new(choice.spellings()[0]).aliases(&choice.spellings()[1..]));
    argument.ignore_case(true).value_parser(PossibleValuesParser::new(names))
}

/// What was asked, and how a table of it is to be written in this format.
pub fn read(command: Command, matches: &ArgMatches, format: Format) -> Result<(Request, Document)> {
    let (mut request, mut document) = (Request::new(), Document::new(format));
    for setting in command.settings_and_those_of_documents() {
        for value in matches.get_raw(setting.name()).into_iter().flatten() {
            match setting.reader {
                Reader::Document(_) => document = document.set(setting.name(), value.display())?,
                _ => request = request.add(setting.name(), value.display())?,
            }
        }
    }
    Ok((request, document))
}
