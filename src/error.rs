//! The one error type. Every message names the setting at fault and a remedy.
//!
//! A message writes a setting in backticks, as `time-limit` or `goal=at-least`, and each front end
//! spells that its own way.

use std::fmt;
use std::ops::Range;

/// Why a request was not answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is no game, number or expression, or does not suit the request.
    Invalid,
    /// The answer would take more time or memory than the stated limits allow.
    TooLarge,
    /// Floating point cannot give the precision that was asked for.
    Imprecise,
    /// The [`Progress`](crate::Progress) callback asked to stop.
    Cancelled,
    /// The deadline of a [`Context`](crate::Context) passed.
    TimedOut,
}

/// A refusal, with a message for the person who made the request.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// The option at fault.
    setting: Option<Box<str>>,
    game: Option<Flaw>,
    /// The bytes of the user's text in which it arose, if it arose in an expression.
    span: Option<Range<usize>>,
}

/// Why some values gave no game to work on. A range goes on after either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flaw {
    NoGame,
    Unsolvable,
}

/// The result of every fallible function in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The class of the refusal. The wording of the message may change; this does not.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The setting at fault, by the name of its option, such as `n` or `time-limit`.
    pub fn setting(&self) -> Option<&str> {
        self.setting.as_deref()
    }

    /// The message, with each setting and any value of it written by `spell`.
    ///
    /// ```
    /// let error = chipgame::Game::new(1, 2, 7, 0).unwrap_err();
    /// assert_eq!(error.setting(), Some("n"));
    /// assert!(error.spelled(|name, _value| format!("-{name}")).starts_with("-n must be"));
    /// ```
    pub fn spelled(&self, spell: impl Fn(&str, Option<&str>) -> String) -> String {
        spelled(&self.message, spell)
    }

    /// The setting that a message names first is the one at fault, until it is said to be another.
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message: String = message.into();
        let setting =
            message.split('`').skip(1).step_by(2).find_map(setting).map(|(name, _)| name.into());
        Self { kind, message, setting, game: None, span: None }
    }

    /// An error of the kind `Invalid`, as a [`Process`](crate::Process) may need to give.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// Values that make no game by definition. Only these are left out of a range in silence.
    pub(crate) fn no_game(message: impl Into<String>) -> Self {
        Self { game: Some(Flaw::NoGame), ..Self::invalid(message) }
    }

    /// A real game of which nothing can be asked, such as one that never ends.
    pub(crate) fn unsolvable(message: impl Into<String>) -> Self {
        Self { game: Some(Flaw::Unsolvable), ..Self::invalid(message) }
    }

    pub(crate) fn is_no_game(&self) -> bool {
        self.game == Some(Flaw::NoGame)
    }

    pub(crate) fn is_unsolvable(&self) -> bool {
        self.game == Some(Flaw::Unsolvable)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(crate) fn imprecise(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Imprecise, message)
    }

    /// Says in which setting an error arose, unless its message begins by saying so.
    pub(crate) fn in_setting(name: &str) -> impl Fn(Self) -> Self + Copy {
        move |error| match error.message.starts_with(&format!("`{name}`")) {
            true => error,
            false => error.within(format_args!("`{name}`")).of_setting(name),
        }
    }

    pub(crate) fn of_setting(self, name: &str) -> Self {
        Self { setting: Some(name.into()), ..self }
    }

    /// Says where the error arose, such as for which game.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    pub(crate) fn followed_by(self, more: impl fmt::Display) -> Self {
        Self { message: format!("{}{more}", self.message), ..self }
    }

    pub(crate) fn at(self, span: Range<usize>) -> Self {
        Self { span: Some(span), ..self }
    }

    /// The bytes at fault in the text of that setting, or else in that of the rules.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }
}

/// Any text of the program's, with each setting in it written by `spell`.
pub(crate) fn spelled(message: &str, spell: impl Fn(&str, Option<&str>) -> String) -> String {
    let (mut text, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once('`') {
        text += before;
        let quoted =
            after.split_once('`').and_then(|(inside, rest)| Some((setting(inside)?, rest)));
        text += &quoted.map_or("`".into(), |((name, value), _)| spell(name, value));
        rest = quoted.map_or(after, |(_, rest)| rest);
    }
    text + rest
}

/// The name and the value in `name` or `name=value`.
fn setting(quoted: &str) -> Option<(&str, Option<&str>)> {
    let (name, value) = quoted.split_once('=').map_or((quoted, None), |(x, y)| (x, Some(y)));
    let is_name = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    is_name.then_some((name, value))
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_respelled_and_other_backticks_kept() {
        let error = Error::invalid("`a` needs `goal=at-least`, not '1 ` 2' or `X`");
        let spelled = error.spelled(|name, value| format!("<{name}:{}>", value.unwrap_or("")));
        assert_eq!(spelled, "<a:> needs <goal:at-least>, not '1 ` 2' or `X`");
        assert_eq!(error.setting(), Some("a"));
    }
}
