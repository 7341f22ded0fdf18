//! The library's settings as options of the command line, and back.

use std::marker::PhantomData;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};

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

/// Some settings, for a command that is not one of the library's.
pub trait Selection {
    fn settings() -> impl Iterator<Item = &'static Setting>;
}

/// Options that can be flattened into a command, and give a request.
pub struct Options<S>(Result<Request>, PhantomData<S>);

pub struct OfGame;
pub struct OfRanges;
pub struct OfSimulator;
pub type GameOptions = Options<OfGame>;
pub type RangeOptions = Options<OfRanges>;
pub type SimulatorOptions = Options<OfSimulator>;

impl Selection for OfGame {
    fn settings() -> impl Iterator<Item = &'static Setting> {
        settings_of(Command::Matrix)
    }
}

impl Selection for OfRanges {
    fn settings() -> impl Iterator<Item = &'static Setting> {
        Setting::named("where").into_iter().chain(OfGame::settings())
    }
}

impl Selection for OfSimulator {
    fn settings() -> impl Iterator<Item = &'static Setting> {
        Command::Simulate.settings().filter(|setting| setting.group == Group::Simulator)
    }
}

impl<S> Options<S> {
    pub fn request(&self) -> Result<Request> {
        self.0.clone()
    }
}

impl<S: Selection> FromArgMatches for Options<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(request(S::settings(), matches), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

impl<S: Selection> Args for Options<S> {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(S::settings().map(argument))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}
