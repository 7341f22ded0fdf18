//! What a user asks for: options by name, not yet read.

use std::fmt::Display;

use super::custom::Custom;
use super::setting::{CONFLICTS, Reader};
use super::{Command, Input, Options, Setting};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::lexer::{Kind, Tokens};
use crate::rules::Rules;

/// Options by name.
///
/// The names are those of the command line's long options, with `_` or `-` between words. A value
/// is read when the request is [run](crate::study::run), and an error then names its setting.
///
/// ```
/// use chipgame::study::Request;
///
/// let race = Request::new().set("goal", "at-least")?.set("n", 100)?;
/// let uneven = race.add("steps", "d6")?.add("steps", "d8")?;
/// assert!(uneven.set("taget", 5).is_err());
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Request {
    /// In the order in which they were given, but for `let`.
    pub(super) inputs: Vec<(&'static str, Input)>,
    /// The names that `let` gives values to.
    pub(super) lets: Vec<(String, Input)>,
    /// What `rules` names, which is read just once.
    pub(super) custom: Option<Custom>,
}

impl Request {
    /// A request with nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a setting this text, in place of any value that it had. A flag takes `true` or `false`.
    pub fn set(self, name: &str, text: impl Display) -> Result<Self> {
        self.without(name).add(name, text)
    }

    /// Gives a setting one more text. Only those that [repeat](Setting::repeats) take several.
    pub fn add(self, name: &str, text: impl Display) -> Result<Self> {
        self.put(name, Input::Text(text.to_string()))
    }

    /// Gives a setting one more value. The file that `rules` names is read and checked at once.
    pub fn put(mut self, name: &str, input: Input) -> Result<Self> {
        let setting = Setting::named(name)?;
        let (name, in_setting) = (setting.name(), Error::in_setting(setting.name()));
        if self.has(name) && !setting.repeats() {
            return Err(Error::invalid(format!("`{name}` is given twice; drop one")));
        }
        match (name, input) {
            ("let", Input::Pairs(pairs)) => {
                self.lets.extend(pairs.into_iter().map(|(name, value)| (name.to_string(), value)));
            }
            ("let", input) => self.lets.extend(assignments(input.text().map_err(in_setting)?)),
            ("rules", input) => {
                self.custom = Some(input.text().and_then(Custom::read).map_err(in_setting)?);
                self.inputs.push((name, input));
            }
            (_, input) if setting.is_flag() && !input.flag().map_err(in_setting)? => {}
            (_, input) => self.inputs.push((name, input)),
        }
        Ok(self)
    }

    /// Makes a game that was stated in Rust the request's `rules`, under a name for captions.
    /// A built-in game is refused, as its own options state it.
    pub fn set_game(self, name: &str, game: Game) -> Result<Self> {
        let advice =
            "`rules` takes a game from rules or a process; give a built-in one by its options";
        let Game::Custom(game) = game else { return Err(Error::invalid(advice)) };
        let mut request = self.without("rules");
        request.inputs.push(("rules", Input::Text(name.into())));
        Ok(Self { custom: Some(Custom::Process(game)), ..request })
    }

    /// The rules that `rules` gave, if it gave any in the language.
    pub fn rules(&self) -> Option<&Rules> {
        self.custom.as_ref()?.rules()
    }

    /// The request without this setting, or without the parameter of this name.
    pub fn without(mut self, name: &str) -> Self {
        self.inputs.retain(|(given, _)| *given != name.replace('_', "-"));
        let is_setting = self.custom.is_none() && Setting::named(name).is_ok();
        self.lets.retain(|(given, _)| name != "let" && (given != name || is_setting));
        self.custom.take_if(|_| name == "rules");
        self
    }

    pub(super) fn all(&self, name: &str) -> impl Iterator<Item = &Input> {
        debug_assert!(Setting::named(name).is_ok());
        self.inputs.iter().filter(move |(given, _)| *given == name).map(|(_, input)| input)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    /// Reads a setting's value, if it has one. An error names the setting.
    pub(super) fn read<T>(
        &self,
        name: &'static str,
        read: impl FnOnce(&Input) -> Result<T>,
    ) -> Result<Option<T>> {
        self.all(name).next().map(read).transpose().map_err(Error::in_setting(name))
    }

    /// Checks that the settings suit the command and each other, and reads those that it can.
    pub(super) fn options(&self, command: Command) -> Result<Options> {
        let mut options = Options::default();
        for (name, input) in &self.inputs {
            let setting = command.settings().find(|setting| setting.name() == *name);
            let unfit = || Error::invalid(format!("'{command}' does not take `{name}`"));
            if let Reader::Options(read) = setting.ok_or_else(unfit)?.reader {
                read(&mut options, input).map_err(Error::in_setting(name))?;
            }
        }
        for (one, others) in CONFLICTS.iter().filter(|(one, _)| self.has(one)) {
            if let Some(other) = others.iter().find(|other| self.has(other)) {
                let message = format!("`{one}` cannot be used with `{other}`; drop one");
                return Err(Error::invalid(message));
            }
        }
        Ok(options)
    }
}

/// The names and the values in `k=4, j=2,3`. A new name begins at a comma before `name=`.
fn assignments(text: &str) -> impl Iterator<Item = (String, Input)> {
    let (mut tokens, mut parts, mut start, mut depth) = (Tokens::new(text), Vec::new(), 0, 0);
    while tokens.peek().kind != Kind::End {
        let token = tokens.take();
        match token.kind {
            Kind::Symbol("(" | "{") => depth += 1,
            Kind::Symbol(")" | "}") => depth -= 1,
            Kind::Symbol(",") if depth == 0 && tokens.ahead().sees("=") => {
                parts.push(&text[std::mem::replace(&mut start, token.span.end)..token.span.start]);
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    let parts = parts.into_iter().map(|part| part.split_once('=').unwrap_or_default());
    parts.map(|(name, value)| (name.trim().into(), Input::Text(value.trim().into())))
}
