//! Remarks that go with an answer.

use std::fmt;

/// Something that the person who asked should know, such as a seed that was drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note(String);

impl Note {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub(crate) fn of_seed(seed: u64) -> Self {
        Self(format!("`seed={seed}` repeats what was played here"))
    }

    /// The text, with its settings written as in [`Error::spelled`](crate::Error::spelled).
    pub fn spelled(&self, spell: impl Fn(&str, Option<&str>) -> String) -> String {
        crate::error::spelled(&self.0, spell)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
