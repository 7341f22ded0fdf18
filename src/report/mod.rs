//! Results as text, tables, figures and exported chains.

pub mod cell;
mod decimal;
pub mod export;
pub mod figure;
pub mod formula;
pub mod grid;
pub mod markup;
pub mod pivot;
pub mod prose;
pub mod record;

/// The program and its version, for the comment at the top of a file.
const MAKER: &str = concat!("chipgame ", env!("CARGO_PKG_VERSION"));

/// A count with its thousands set apart, as `1,009,490`.
fn grouped(count: u64) -> String {
    match (count / 1000, count % 1000) {
        (0, rest) => rest.to_string(),
        (thousands, rest) => format!("{},{rest:03}", grouped(thousands)),
    }
}

/// A count with its noun, as `1 game` or `1,000 games`.
fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A confidence as it was typed, such as `95%`.
fn percent(share: f64) -> String {
    format!("{}%", format!("{:.12}", 100.0 * share).trim_end_matches('0').trim_end_matches('.'))
}
