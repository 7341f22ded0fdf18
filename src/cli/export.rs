//! The `export` command.

use clap::ArgMatches;

use super::output::{Output, choice, file_of, file_option};
use super::{Outcome, meter, options};
use crate::context::Context;
use crate::error::Error;
use crate::report::{Format, Language, Picture};
use crate::study::request::Group;
use crate::study::{Command, Setting};

fn of_game() -> impl Iterator<Item = &'static Setting> {
    Command::Matrix.settings().filter(|setting| matches!(setting.group, Group::Game | Group::Rules))
}

pub fn command() -> clap::Command {
    clap::Command::new("export")
        .arg(
            choice::<Language>("LANGUAGE", "The language [default: by the ending of -o]")
                .help_heading(None),
        )
        .arg(file_option("Write to this file").help_heading(None))
        .args(of_game().map(options::argument))
}

pub fn run(matches: &ArgMatches, context: &Context) -> Outcome {
    let request = options::request(of_game(), matches)?;
    let (to, path) = (matches.get_one("to").copied(), file_of(matches));
    let unnamed = || Error::invalid("`to` is missing; give `to=prism`, `to=mtx` or `to=dot`");
    let language = to.or(path.and_then(Language::of_file)).ok_or_else(unnamed)?;
    let mut out = Output::open(path)?;
    let export = request.export(language, context)?;
    export.write_to(out.writer())?;
    export.warning().iter().for_each(|note| meter::note(&note.to_string()));

    if let Some(path) = path {
        let remedy = match (Language::of_file(path), Picture::of_file(path), Format::of_file(path))
        {
            (Some(named), ..) => (named != language).then_some("rename it, or change `to`"),
            (_, Some(_), _) => Some("'plot chain' draws the chain as a picture"),
            (.., Some(format)) if format != Format::Text => Some("'matrix' writes it as a table"),
            _ => None,
        };
        let note = |remedy| {
            format!(
                "{} holds the text of `to={language}`, whatever its ending says; {remedy}",
                path.display()
            )
        };
        remedy.map(note).iter().for_each(|note| meter::note(note));
    }
    out.finish("")
}
