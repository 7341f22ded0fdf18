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
    value.map_or(option.clone(), |value| format!("{option} {}", quoted(value, "@")))
}

/// A word for a shell, in quotes unless its characters are plain ones or `also_plain`.
pub fn quoted(word: &str, also_plain: &str) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "-_./,:=+%".contains(c) || also_plain.contains(c);
    let is_bare = !word.is_empty() && word.chars().all(is_plain);
    if is_bare { word.into() } else { format!("'{}'", word.replace('\'', "'\\''")) }
}

/// A command's options: its settings, and where its output goes.
pub fn arguments(command: Command) -> Vec<Arg> {
    let settings = command.settings_and_those_of_documents();
    let mut arguments: Vec<_> = settings.map(|setting| argument(command, setting)).collect();
    let output = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help).help_heading("Output")
    };
    let file = output("output", "FILE", "Write to this file, in the format that its ending names");
    arguments.push(file.short('o').value_parser(value_parser!(PathBuf)));
    if let Command::Plot(_) = command {
        let help = "The format [default: by the ending of -o, or SVG without -o]";
        arguments.push(choices::<Picture>(output("format", "FORMAT", help).hide_short_help(true)));
    }
    if let Command::Solve | Command::Compare = command {
        let explain = Arg::new("explain").long("explain").action(ArgAction::SetTrue);
        let explain = explain.help("Say which methods were weighed, with their time and memory");
        arguments.push(explain.help_heading("Solver").hide_short_help(true));
    }
    arguments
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
    let action = if setting.repeats() { ArgAction::Append } else { ArgAction::Set };
    let argument = argument.value_name(setting.value).action(action);
    let statements = PossibleValuesParser::new(Statement::ALL.iter().map(|one| one.name()));
    match name {
        "statement" => argument.num_args(1..).ignore_case(true).value_parser(statements),
        "list" => argument.num_args(0..=1).default_missing_value("reachable"),
        "format" => choices::<Format>(argument),
        "to" if command == Command::Export => choices::<Language>(argument),
        _ => argument.allow_hyphen_values(name != "label"),
    }
}

/// Lets an option take a choice by any of its spellings, and lists the names in the help.
fn choices<T: Choice>(argument: Arg) -> Arg {
    let values = T::VARIANTS.iter().map(|choice| {
        let (name, others) = choice.get_serializations().split_last().expect("it has a name");
        PossibleValue::new(name).aliases(others)
    });
    argument.ignore_case(true).value_parser(PossibleValuesParser::new(values))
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
