//! Answers as text, data, tables for print, figures and exported chains. It computes no odds.
//!
//! [`write()`] and [`stream`] take what [`study`](crate::study) found, and a [`Document`] that says
//! in which [`Format`].

pub(crate) mod figure;
pub(crate) mod markup;
mod record;
pub(crate) mod whole_file;
mod words;

pub use self::figure::{Figure, Picture};
pub use self::markup::Document;
pub use self::record::{cells, stream, write};
pub use crate::export::{Export, Language};
pub use crate::format::Format;
pub use crate::table::{restore, store};
