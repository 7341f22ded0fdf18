//! Remarks that go with an answer.

/// Something that the person who asked should know, such as a seed that was drawn.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{text}")]
pub struct Note {
    text: String,
    /// Whether the answer in words already says it.
    pub(crate) is_in_words: bool,
}

impl Note {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_in_words: false }
    }

    pub(crate) fn also_in_words(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_in_words: true }
    }

    /// The text, with its settings written as in [`Error::spelled`](crate::Error::spelled).
    pub fn spelled(&self, spell: impl Fn(&str, Option<&str>) -> String) -> String {
        crate::error::spelled(&self.text, spell)
    }
}
