//! The library's settings as options of the command line, and back.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches};

use crate::error::{Result, spelled};
use crate::study::request::Group;
use crate::study::{Command, Request, Setting};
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

pub fn argument(setting: &'static Setting) -> Arg {
    let name = setting.name();
    let heading = match setting.group {
        Group::Own | Group::Output => None,
        Group::Game => Some("Game"),
        Group::Rules => Some("Further rules"),
        Group::Solver => Some("Solver"),
        Group::Simulator => Some("Simulator"),
    };
    let argument = Arg::new(name).help(spelled(setting.help(), spell)).help_heading(heading);
    let argument = argument.hide_short_help(!setting.is_common);
    let argument = match name.parse::<char>() {
        Ok(letter) => argument.short(letter).alias(name),
        Err(_) if name == "statement" => {
            let names = PossibleValuesParser::new(Statement::ALL.iter().map(|one| one.name()));
            return argument
                .value_name(setting.value)
                .num_args(1..)
                .action(ArgAction::Append)
                .ignore_case(true)
                .value_parser(names);
        }
        Err(_) => argument.long(name),
    };
    match name {
        _ if setting.is_flag() => argument.action(ArgAction::SetTrue),
        "list" => {
            argument.value_name(setting.value).num_args(0..=1).default_missing_value("reachable")
        }
        _ => {
            let action = if setting.repeats() { ArgAction::Append } else { ArgAction::Set };
            argument.value_name(setting.value).action(action).allow_hyphen_values(true)
        }
    }
}

/// A command's settings, but for those of the output, which has options of its own.
pub fn settings_of(command: Command) -> impl Iterator<Item = &'static Setting> {
    command.settings().filter(|setting| setting.group != Group::Output)
}

pub fn request(
    settings: impl Iterator<Item = &'static Setting>,
    matches: &ArgMatches,
) -> Result<Request> {
    let mut request = Request::new();
    for setting in settings {
        for value in matches.get_raw(setting.name()).into_iter().flatten() {
            request = request.add(setting.name(), value.display())?;
        }
    }
    Ok(request)
}
