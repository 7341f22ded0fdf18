//! The library for the web page: a job comes in as JSON, and its reply goes out as JSON.
//! `web/src/protocol.ts` has the types of both. Nothing here knows an option or a field.

mod answer;
mod host;
mod question;

use chipgame::study::{Command, Plot};
use chipgame::{Context, Error};
use serde_json::{Value as Json, json};

use crate::question::Question;

/// A refusal of the library's, or a failure to write.
type Outcome = Result<Json, Box<dyn std::error::Error>>;

fn reply(job: &Json, context: &Context) -> Json {
    let outcome = match job["kind"].as_str() {
        Some("catalogue") => Ok(catalogue()),
        _ => Question::read(job).map_err(Into::into).and_then(|question| {
            match (question.command, job["format"].as_str()) {
                (Command::Plot(kind), _) => answer::figure(kind, &question, context),
                (_, Some(format)) => answer::file(format.parse()?, &question, context),
                (_, None) => answer::table(&question, context),
            }
        }),
    };
    outcome.unwrap_or_else(|error| match error.downcast::<Error>() {
        Ok(error) => refusal(&error, job),
        Err(error) => refusal(&Error::invalid(error.to_string()), job),
    })
}

/// Every command that the page can answer, with its settings.
fn catalogue() -> Json {
    let settings = |command: Command| {
        // The page's buttons choose the format.
        let offered = command.settings().filter(|setting| setting.name() != "format");
        let described = offered.map(|setting| {
            json!({
                "name": setting.name(),
                "help": setting.help(),
                "isFlag": setting.is_flag(),
                "repeats": setting.repeats(),
                "isOfTheGame": setting.is_of_the_game(),
            })
        });
        (command.to_string(), described.collect::<Json>())
    };
    let commands = Command::ALL.iter().copied().chain(Plot::ALL.iter().copied().map(Command::Plot));
    json!({ "kind": "catalogue", "commands": commands.map(settings).collect::<Vec<_>>() })
}

fn refusal(error: &Error, job: &Json) -> Json {
    let given = |wanted: &str| question::options(job).find(|(name, _)| *name == wanted);
    let is_elsewhere = error.setting().is_some_and(|name| name != "rules" && given(name).is_some());
    let place = given("rules").zip(error.span()).filter(|_| !is_elsewhere);
    // JavaScript counts text in units of UTF-16.
    let place = place.and_then(|((_, rules), span)| {
        let units = |end: usize| Some(rules.get(..end)?.encode_utf16().count());
        units(span.start).zip(units(span.end))
    });
    json!({
        "kind": "refusal",
        "cause": format!("{:?}", error.kind()),
        "message": error.to_string(),
        "setting": error.setting(),
        "placeInRules": place,
    })
}
