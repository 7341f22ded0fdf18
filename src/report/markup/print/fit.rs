//! Fits a table to a page: by wrapping its titles, by smaller type, by breaking its long cells, and
//! as a last resort by splitting its columns into panels. Lengths are in ems.

use itertools::Itertools;

use super::measure::{self, Span};
use super::{Alignment, Cell, Document};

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
const LEAST_TITLE: f64 = 4.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub is_small: bool,
    /// The space on each side of a column.
    pub gap: f64,
    wraps_titles: bool,
}

/// The gap that LaTeX and Typst are left with unless it must shrink.
pub(super) const USUAL_GAP: f64 = 0.6;

/// From the roomiest to the tightest.
const STYLES: [Style; 4] = [
    Style { is_small: false, gap: USUAL_GAP, wraps_titles: false },
    Style { is_small: false, gap: USUAL_GAP, wraps_titles: true },
    Style { is_small: true, gap: 0.45, wraps_titles: true },
    Style { is_small: true, gap: 0.3, wraps_titles: true },
];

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
    pub style: Style,
    /// The width that a cell may take.
    pub room: f64,
}

impl Fit {
    pub fn width(&self) -> f64 {
        let width: f64 = self.widths.iter().map(|width| width + 2.0 * self.style.gap).sum();
        if self.style.is_small { SMALL * width } else { width }
    }

    /// A split table leaves a row out of the panels in which it is empty.
    pub fn shows(&self, row: &[Cell]) -> bool {
        self.keys.is_none_or(|keys| self.columns[keys..].iter().any(|&k| row[k] != Cell::Null))
    }
}

/// The table as one panel if it can be made to fit, and otherwise as several.
pub(super) fn panels(
    document: &Document,
    titles: &[Span],
    alignments: &[Alignment],
    rows: &[Vec<Cell>],
) -> Vec<Fit> {
    let (page, column) = (document.text_width(), document.column_width());
    let cell_widths = |room| -> Vec<f64> {
        let size =
            |row: &[Cell], k: usize| measure::cell(&row[k], room, alignments[k], !document.bare);
        let widest = |k| rows.iter().map(|row| size(row, k).width).fold(0.0, f64::max);
        (0..titles.len()).map(widest).collect()
    };
    let fit = |columns: &[usize], cells: &[f64], style: Style, room| {
        let width = |&k: &usize| {
            let Span { whole, rigid } = titles[k];
            let wrapped = rigid.max(LEAST_TITLE).max((whole / 3.0).min(ROOM_IN_PANELS)).min(whole);
            cells[k].max(if style.wraps_titles { wrapped } else { whole })
        };
        let widths = columns.iter().map(width).collect();
        Fit { columns: columns.to_vec(), keys: None, widths, style, room }
    };
    let whole = |columns: &[usize]| {
        (LEAST_ROOM..page as usize).rev().find_map(|room| {
            let cells = cell_widths(room as f64);
            let fits = || STYLES.into_iter().map(|style| fit(columns, &cells, style, room as f64));
            // Wrapped titles are a small price for staying within one column, and small type is not.
            let narrow = fits().find(|fit| fit.width() <= column && !fit.style.is_small);
            narrow.or_else(|| fits().find(|fit| fit.width() <= page))
        })
    };
    let mut all: Vec<_> = (0..titles.len()).collect();
    let fitting = whole(&all).or_else(|| {
        // Empty columns go before the table is split for them.
        all.retain(|&k| k == 0 || rows.iter().any(|row| row[k] != Cell::Null));
        (all.len() < titles.len()).then(|| whole(&all)).flatten()
    });
    if let Some(fit) = fitting {
        return vec![fit];
    }
    let cells = cell_widths(ROOM_IN_PANELS);
    let panel = |columns: &[usize]| fit(columns, &cells, STYLES[2], ROOM_IN_PANELS);
    if document.bare {
        return vec![panel(&all)];
    }
    // Each panel repeats the columns that name the rows, up to half of its width.
    let names_rows = |&count: &usize| rows.iter().map(|row| &row[..count]).all_unique();
    let mut narrow = (1..all.len()).take_while(|&count| panel(&all[..count]).width() <= page / 2.0);
    let keys = narrow.clone().find(names_rows).or(narrow.next()).unwrap_or(0);
    let mut panels = vec![all[..keys].to_vec()];
    for &column in &all[keys..] {
        let last = panels.last_mut().expect("there is a first panel");
        last.push(column);
        if last.len() > keys + 1 && panel(last).width() > page {
            last.pop();
            panels.push([&all[..keys], &[column]].concat());
        }
    }
    panels.iter().map(|columns| Fit { keys: Some(keys), ..panel(columns) }).collect()
}
