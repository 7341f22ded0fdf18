//! The one error type. Every message names the option at fault and a remedy.

use std::fmt;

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
}

/// A refusal, with a message for the person who made the request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The result of every fallible function in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The class of the refusal. The wording of the message may change; this does not.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(crate) fn imprecise(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Imprecise, message)
    }

    /// Says where the error arose: in which option, or for which game.
    #[cfg(feature = "cli")]
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
