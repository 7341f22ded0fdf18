//! What the releases promised. Users' scripts and programs rely on it.
//!
//! The expected values were recorded from released binaries. Wording, and the choice among the
//! floating-point methods, are free to change.

#[cfg(feature = "cli")]
mod command_line;
mod library;
