//! What the releases promised. Users' scripts and programs rely on it, so these pins never change.
//! Files that end in 2, `options.csv` and `fields.txt` are those of the second release.
//!
//! The expected values were recorded from the released binary. Wording, and the choice among the
//! floating-point methods, are free to change.

#[cfg(feature = "png")]
mod command_line;
mod library;
mod library_2;
