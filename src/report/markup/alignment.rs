//! How a column's cells line up. Words are set flush left. Numbers are set flush right, and those
//! with fewer places are padded, to bring the decimal points into line.

use super::Cell;

/// More padding than this would push the other numbers out of sight.
const MOST_PLACES: usize = 24;

#[derive(Clone, Copy, Default)]
pub struct Alignment {
    pub flush_left: bool,
    /// The most characters from the point on.
    places: usize,
    /// In print a power of ten is no longer a matter of characters, and is not padded.
    is_typeset: bool,
}

impl Alignment {
    pub fn all(count: usize, rows: &[Vec<Cell>], is_typeset: bool) -> Vec<Self> {
        let column = |k: usize| {
            let flush_left = rows.iter().any(|row| row[k].is_words());
            let tails = rows.iter().filter_map(|row| tail(&row[k], is_typeset));
            let places =
                tails.filter(|&tail| tail <= MOST_PLACES && !flush_left).max().unwrap_or(0);
            Self { flush_left, places, is_typeset }
        };
        (0..count).map(column).collect()
    }

    /// What a number lacks of the longest, given what stands for a point and for a digit.
    pub fn padding(self, cell: &Cell, [point, digit]: [&str; 2]) -> String {
        match (self.places > 0).then(|| tail(cell, self.is_typeset)).flatten() {
            None => String::new(),
            Some(0) => point.to_owned() + &digit.repeat(self.places - 1),
            Some(own) => digit.repeat(self.places.saturating_sub(own)),
        }
    }
}

/// The length of what follows a number's whole part, such as `.25` or `.5e-9`. A lone limit has no
/// whole part.
fn tail(cell: &Cell, is_typeset: bool) -> Option<usize> {
    let Cell::Number(text) = cell else { return None };
    let tail = text.find(['.', 'e', '%']).map_or("", |at| &text[at..]);
    (!(tail.starts_with(['e', '%']) || is_typeset && tail.contains('e'))).then_some(tail.len())
}
