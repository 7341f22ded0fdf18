//! What a user asks for: options by name, as text.

mod note;
mod own;
mod setting;
pub mod typed;

use std::fmt::Display;

pub use self::note::Note;
pub(crate) use self::own::Own;
pub use self::setting::{Command, Setting};
pub(crate) use self::setting::{Group, Key};
use crate::error::{Error, Result};
use crate::process::CustomGame;
use crate::rules::Rules;

/// Options by name, each as the text that a person would type.
///
/// The names are those of the command line's long options, with `_` or `-` between words. A value
/// is read when the request is [run](crate::study::run), and an error then names its setting.
///
/// ```
/// use chipgame::study::Request;
///
/// let race = Request::new().set("goal", "at-least")?.set("n", 100)?;
/// let uneven = race.add("steps", "d6")?.add("steps", "d8")?;
/// assert_eq!(uneven.get("n"), Some("100"));
/// assert!(uneven.set("taget", 5).is_err());
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Request {
    texts: Vec<(Key, String)>,
    /// What `rules` names, which is read just once.
    pub(crate) own: Option<Own>,
}

impl Request {
    /// A request with nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a setting this value, in place of any that it had. A flag takes `true` or `false`.
    pub fn set(self, name: &str, value: impl Display) -> Result<Self> {
        self.without(name).add(name, value)
    }

    /// Gives a setting one more value. Only `steps`, `let` and `statement` take several.
    ///
    /// The file that `rules` names is read and checked at once.
    pub fn add(mut self, name: &str, value: impl Display) -> Result<Self> {
        let (setting, value) = (Setting::named(name)?, value.to_string());
        let key = setting.key;
        if self.has(key) && !setting.repeats() {
            return Err(Error::invalid(format!("`{key}` is given twice; drop one")));
        }
        if key == Key::Rules {
            self.own = Some(Own::read(&value).map_err(within(key))?);
        }
        let is_on =
            !setting.is_flag() || typed::choice(&value, &[true, false]).map_err(within(key))?;
        Ok(if is_on { self.inserting(key, value) } else { self })
    }

    /// Makes a game that was stated in Rust the request's `rules`, under a name for captions.
    pub fn set_game(self, name: &str, game: CustomGame) -> Self {
        Self { own: Some(Own::Process(game)), ..self.with(Key::Rules, name) }
    }

    /// The rules that `rules` gave, if it gave any in the language.
    pub fn rules(&self) -> Option<&Rules> {
        if let Some(Own::Written(rules)) = &self.own { Some(rules) } else { None }
    }

    /// The request without this setting.
    pub fn without(self, name: &str) -> Self {
        Setting::named(name)
            .into_iter()
            .fold(self, |request, setting| request.dropping(setting.key))
    }

    /// The request with the settings of `other` as well, which replace its own.
    pub fn and(mut self, other: Self) -> Self {
        self.texts.retain(|(key, _)| !other.has(*key));
        self.own = other.own.or(self.own);
        other.texts.into_iter().fold(self, |request, (key, text)| request.inserting(key, text))
    }

    /// A setting's text, or the first if it has several.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.text(Setting::named(name).ok()?.key)
    }

    /// Every setting with its text, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.texts.iter().map(|(key, text)| (key.name(), text.as_str()))
    }

    /// A fixed order makes requests equal that say the same.
    fn inserting(mut self, key: Key, text: String) -> Self {
        let place = self.texts.partition_point(|(other, _)| other.name() <= key.name());
        self.texts.insert(place, (key, text));
        self
    }

    /// Gives a setting this value, in place of any that it had.
    pub(crate) fn with(self, key: Key, value: impl Display) -> Self {
        self.dropping(key).inserting(key, value.to_string())
    }

    pub(crate) fn dropping(mut self, key: Key) -> Self {
        self.texts.retain(|(other, _)| *other != key);
        self.own.take_if(|_| key == Key::Rules);
        self
    }

    pub(crate) fn all(&self, key: Key) -> impl Iterator<Item = &str> {
        self.texts.iter().filter(move |(other, _)| *other == key).map(|(_, text)| text.as_str())
    }

    pub(crate) fn text(&self, key: Key) -> Option<&str> {
        self.all(key).next()
    }

    pub(crate) fn has(&self, key: Key) -> bool {
        self.text(key).is_some()
    }

    /// Reads a setting's text, if it has one. An error names the setting.
    pub(crate) fn read<T>(
        &self,
        key: Key,
        read: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.text(key).map(read).transpose().map_err(within(key))
    }

    /// Refuses to have both of two settings.
    pub(crate) fn check_apart(&self, one: Key, other: Key) -> Result<()> {
        if self.has(one) && self.has(other) {
            return Err(Error::invalid(format!("`{one}` cannot be used with `{other}`; drop one")));
        }
        Ok(())
    }

    pub(crate) fn check_suits(&self, command: Command) -> Result<()> {
        match self.iter().find(|(name, _)| !command.takes(name)) {
            Some((name, _)) => Err(Error::invalid(format!("'{command}' does not take `{name}`"))),
            None => Ok(()),
        }
    }
}

/// Says that an error arose in this setting.
pub(crate) fn within(key: Key) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("`{key}`"))
}
