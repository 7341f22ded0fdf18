//! Decimal points in line. Numbers are set flush right, so those with fewer places are padded.

use crate::report::cell::Cell;

/// What follows a number's whole part, such as `.25` or `.5e-9`. A lone limit has no whole part.
fn tail(cell: &Cell) -> Option<&str> {
    let Cell::Number(text) = cell else { return None };
    match text.find(['.', 'e', '%']) {
        Some(at) => text[at..].starts_with('.').then(|| &text[at..]),
        None => Some(""),
    }
}

/// The most characters from the point on, among the numbers of a column.
#[derive(Clone, Copy, Default)]
pub struct Places(usize);

impl Places {
    /// More padding than this would push the other numbers out of sight.
    const MOST: usize = 24;

    pub fn of<'a>(cells: impl Iterator<Item = &'a Cell>) -> Self {
        let lengths = cells.filter_map(tail).map(str::len);
        Self(lengths.filter(|&length| length <= Self::MOST).max().unwrap_or(0))
    }

    /// The same for print, where a power of ten is no longer a matter of characters.
    pub fn in_print<'a>(cells: impl Iterator<Item = &'a Cell>) -> Self {
        Self::of(cells.filter(|cell| !cell.plain().contains('e')))
    }

    /// What a number lacks of the longest: whether a point, and how many digits.
    pub fn lacking(self, cell: &Cell) -> (bool, usize) {
        match (self.0 > 0).then(|| tail(cell)).flatten().map(str::len) {
            None => (false, 0),
            Some(0) => (true, self.0 - 1),
            Some(own) => (false, self.0.saturating_sub(own)),
        }
    }

    /// Those characters, for a typesetter to leave blank.
    pub fn padding_in_print(self, cell: &Cell) -> String {
        let (point, digits) =
            if cell.plain().contains('e') { (false, 0) } else { self.lacking(cell) };
        ".".repeat(point.into()) + &"0".repeat(digits)
    }
}
