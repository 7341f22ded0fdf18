//! A scene in each format.

#[cfg(feature = "pictures")]
mod font;
#[cfg(feature = "pictures")]
pub mod pdf;
#[cfg(feature = "pictures")]
pub mod png;
pub mod svg;
pub mod tikz;
