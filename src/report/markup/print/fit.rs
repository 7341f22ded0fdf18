//! Fits a table to a page: by wrapping its titles, by smaller type, by breaking its long cells, and
//! as a last resort by splitting its columns into panels. Lengths are in ems.

use itertools::Itertools;

use super::measure::{Heading, Span};
use super::{Cell, Document};

/// The text of LaTeX's `article` is at least this wide at 10, 11 and 12 points.
const ARTICLE_WIDTH: f64 = 32.8;
/// So is one of its two columns.
pub const COLUMN_WIDTH: f64 = 19.5;
/// A4 with margins of 2 cm, at 10 points, less some slack.
pub const STANDALONE_WIDTH: f64 = 47.0;
/// The width of `\small` type, as a fraction of the normal.
const SMALL: f64 = 0.93;
/// Long cells get no less room than this before the table is split, and this much afterwards.
const LEAST_ROOM: usize = 8;
const ROOM_IN_PANELS: f64 = 13.0;
/// A title wraps to no less than this, so that it does not become a tower.
const LEAST_TITLE: usize = 4;

/// The space on each side of a column, as LaTeX and Typst have it. Any less goes with small type.
pub(super) const USUAL_GAP: f64 = 0.6;
const TIGHT: f64 = 0.45;
const TIGHTEST: f64 = 0.3;

impl Document {
    pub(super) fn text_width(&self) -> f64 {
        if self.standalone { STANDALONE_WIDTH } else { ARTICLE_WIDTH }
    }

    /// The width beyond which a table takes both of two columns.
    pub(super) fn column_width(&self) -> f64 {
        if self.standalone { STANDALONE_WIDTH } else { COLUMN_WIDTH }
    }
}

/// Some columns side by side.
pub(super) struct Fit {
    pub columns: Vec<usize>,
    /// If the table is split, how many of those name the rows.
    keys: Option<usize>,
    pub widths: Vec<f64>,
    pub gap: f64,
    /// The width that a cell may take.
    pub room: f64,
}

impl Fit {
    pub fn width(&self) -> f64 {
        let width: f64 = self.widths.iter().map(|width| width + 2.0 * self.gap).sum();
        if self.gap < USUAL_GAP { SMALL * width } else { width }
    }

    /// A split table leaves a row out of the panels in which it is empty.
    pub fn shows(&self, row: &[Cell]) -> bool {
        self.keys.is_none_or(|keys| self.columns[keys..].iter().any(|&k| row[k] != Cell::Null))
    }
}

/// A table's columns, and the widths that their cells take in so much room.
struct Measured<'a> {
    headings: &'a [Heading],
    cells: Vec<f64>,
    room: f64,
}

impl<'a> Measured<'a> {
    fn new(headings: &'a [Heading], rows: &[Vec<Cell>], room: f64) -> Self {
        let width = |row: &[Cell], k: usize| headings[k].size_of(&row[k], room).width;
        let widest = |k| rows.iter().map(|row| width(row, k)).fold(0.0, f64::max);
        Self { headings, cells: (0..headings.len()).map(widest).collect(), room }
    }

    /// These columns, with titles that wrap no more than they must to stay within the `limit`. If
    /// the columns are too wide even so, the titles wrap as far as they can.
    fn fit(&self, columns: &[usize], gap: f64, limit: f64) -> Fit {
        let with_titles = |title: usize| {
            let width = |&k: &usize| {
                let Span { whole, rigid } = self.headings[k].span;
                let wrapped = rigid.max(title as f64).max((whole / 3.0).min(ROOM_IN_PANELS));
                self.cells[k].max(wrapped.min(whole))
            };
            let widths = columns.iter().map(width).collect();
            Fit { columns: columns.to_vec(), keys: None, widths, gap, room: self.room }
        };
        let fitting =
            (LEAST_TITLE..limit as usize).take_while(|&k| with_titles(k).width() <= limit);
        with_titles(fitting.last().unwrap_or(LEAST_TITLE))
    }
}

/// The table as one panel if it can be made to fit, and otherwise as several.
pub(super) fn panels(document: &Document, headings: &[Heading], rows: &[Vec<Cell>]) -> Vec<Fit> {
    let (page, column) = (document.text_width(), document.column_width());
    // Wrapped titles are a small price for staying within one column, and small type is not.
    let attempts = [(USUAL_GAP, column), (USUAL_GAP, page), (TIGHT, page), (TIGHTEST, page)];
    let whole = |columns: &[usize]| {
        (LEAST_ROOM..page as usize).rev().find_map(|room| {
            let table = Measured::new(headings, rows, room as f64);
            let fits = attempts.map(|(gap, limit)| (table.fit(columns, gap, limit), limit));
            fits.into_iter().find_map(|(fit, limit)| (fit.width() <= limit).then_some(fit))
        })
    };
    let mut all: Vec<_> = (0..headings.len()).collect();
    let fitting = whole(&all).or_else(|| {
        // Empty columns go before the table is split for them.
        all.retain(|&k| k == 0 || rows.iter().any(|row| row[k] != Cell::Null));
        (all.len() < headings.len()).then(|| whole(&all)).flatten()
    });
    if let Some(fit) = fitting {
        return vec![fit];
    }
    let table = Measured::new(headings, rows, ROOM_IN_PANELS);
    let panel = |columns: &[usize]| table.fit(columns, TIGHT, page);
    let fits = |columns: &[usize], limit| table.fit(columns, TIGHT, limit).width() <= limit;
    if document.bare {
        return vec![panel(&all)];
    }
    // Each panel repeats the columns that name the rows, up to half of its width.
    let names_rows = |&count: &usize| rows.iter().map(|row| &row[..count]).all_unique();
    let mut narrow = (1..all.len()).take_while(|&count| fits(&all[..count], page / 2.0));
    let keys = narrow.clone().find(names_rows).or(narrow.next()).unwrap_or(0);
    let mut panels = vec![all[..keys].to_vec()];
    for &column in &all[keys..] {
        let last = panels.last_mut().expect("there is a first panel");
        last.push(column);
        if last.len() > keys + 1 && !fits(last, page) {
            last.pop();
            panels.push([&all[..keys], &[column]].concat());
        }
    }
    panels.iter().map(|columns| Fit { keys: Some(keys), ..panel(columns) }).collect()
}
