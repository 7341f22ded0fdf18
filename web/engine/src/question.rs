//! A command with its options, as the page sends it.

use chipgame::Result;
use chipgame::study::{Command, Request};
use serde_json::Value as Json;

pub struct Question {
    pub command: Command,
    pub request: Request,
    /// What a shell would be given for the same answer. Saved files quote it.
    pub command_line: String,
}

impl Question {
    pub fn read(job: &Json) -> Result<Self> {
        let name = text(&job["command"]);
        let command = match name.strip_prefix("plot ") {
            Some(kind) => Command::Plot(kind.parse()?),
            None => name.parse().map_err(|error| {
                chipgame::Error::invalid(format!("there is no command '{name}': {error}"))
            })?,
        };
        let mut request = Request::new();
        for (name, value) in options(job) {
            request = match name {
                // Without a line's end, the text could be taken for the name of a file.
                "rules" if !value.contains(['\n', ';']) => request.add(name, format!("{value}\n")),
                _ => request.add(name, value),
            }?;
        }
        Ok(Self { command, request, command_line: text(&job["commandLine"]).into() })
    }
}

pub fn options(job: &Json) -> impl Iterator<Item = (&str, &str)> {
    job["options"].as_array().into_iter().flatten().map(|pair| (text(&pair[0]), text(&pair[1])))
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}
