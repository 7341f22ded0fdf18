//! Fits a table to a page: by wrapping its titles, by smaller type, by breaking its long cells, and
//! as a last resort by splitting its columns into panels. Lengths are in ems.

use super::measure::{self, LINE, Room};
use super::{Cell, Column, Document, Heading};

/// The text of LaTeX's `article` is at least this wide at 10, 11 and 12 points.
const ARTICLE_WIDTH: f64 = 32.8;
/// So is one of its two columns.
pub(crate) const COLUMN_WIDTH: f64 = 19.5;
/// A4 with margins of 2 cm, at 10 points, less some slack.
pub(crate) const STANDALONE_WIDTH: f64 = 47.0;
/// A float of this height fits on a page of `article` with room to spare.
const FLOAT_HEIGHT: f64 = 40.0;
/// The width of `\small` type, as a fraction of the normal.
const SMALL: f64 = 0.93;
/// Long cells get no less room than this before the table is split, and this much afterwards.
const LEAST_ROOM: usize = 8;
const ROOM_IN_PANELS: f64 = 13.0;
/// A title wraps to no less than this, so that it does not become a tower.
const LEAST_TITLE: f64 = 4.0;

/// Widths are written to this precision.
const ROUNDING: f64 = 0.1;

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

pub(super) struct Page {
    width: f64,
    /// The width beyond which a table takes both of two columns.
    pub column: f64,
    pub height: f64,
    is_bare: bool,
    raw: bool,
}

impl Page {
    /// The room under a caption of this many characters.
    pub fn of(document: &Document, caption: usize) -> Self {
        let width = if document.standalone { STANDALONE_WIDTH } else { ARTICLE_WIDTH };
        let height = FLOAT_HEIGHT - LINE * (0.5 * caption as f64 / COLUMN_WIDTH).ceil();
        let column = if document.standalone { width } else { COLUMN_WIDTH };
        Self { width, column, height, is_bare: document.bare, raw: document.raw }
    }

    /// What the user must change if the panel is still too large.
    pub fn complaint(&self, fit: &Fit) -> Option<String> {
        let (size, remedy) = match (fit.width() > self.width, self.is_bare) {
            (true, true) => ("wider", "leave out `bare`, or choose fewer `columns`"),
            (true, false) => ("wider", "give its long `columns` short names with 'as'"),
            (false, true) if fit.height > self.height => {
                ("taller", "leave out `bare` to let it break across pages")
            }
            _ => return None,
        };
        Some(format!("the table may be {size} than the text of a page; {remedy}"))
    }
}

/// Some columns side by side.
pub(super) struct Fit {
    pub columns: Vec<usize>,
    /// If the table is split, how many of those name the rows.
    keys: Option<usize>,
    pub widths: Vec<f64>,
    pub style: Style,
    pub room: Room,
    pub height: f64,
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

    /// Gives any spare width back to the wrapped titles, first to those that need the least.
    fn unwrap_titles(&mut self, titles: &[measure::Span], page: f64) {
        let missing = |(&k, width): (&usize, &f64)| (titles[k].whole - width).max(0.0);
        let mut wants: Vec<_> =
            self.columns.iter().zip(&self.widths).map(missing).zip(0..).collect();
        wants.sort_by(|x, y| x.0.total_cmp(&y.0));
        for (missing, k) in wants {
            let spare = (page - self.width() - ROUNDING).max(0.0);
            self.widths[k] += if missing > 0.0 { spare.min(missing + ROUNDING / 2.0) } else { 0.0 };
        }
    }
}

/// The table as one panel if it can be made to fit, and otherwise as several.
pub(super) fn panels(
    headings: &[Heading],
    layout: &[Column],
    rows: &[Vec<Cell>],
    page: &Page,
) -> Vec<Fit> {
    let mut all: Vec<_> = (0..headings.len()).collect();
    let titles: Vec<_> = headings.iter().map(|h| measure::title(&h.title, page.raw)).collect();
    let room = |width| Room { width, has_notes: !page.is_bare };
    let cell_widths = |room: Room| -> Vec<f64> {
        let width = |row: &[Cell], k: usize| measure::cell(&row[k], room, layout[k]).width;
        let widest = |k| rows.iter().map(|row| width(row, k)).fold(0.0, f64::max);
        (0..headings.len()).map(widest).collect()
    };
    let fit = |columns: &[usize], cells: &[f64], style: Style, room| {
        let width = |&k: &usize| {
            let measure::Span { whole, rigid } = titles[k];
            let wrapped = rigid.max(LEAST_TITLE).max((whole / 3.0).min(ROOM_IN_PANELS)).min(whole);
            cells[k].max(if style.wraps_titles { wrapped } else { whole })
        };
        let widths = columns.iter().map(width).collect();
        Fit { columns: columns.to_vec(), keys: None, widths, style, room, height: 0.0 }
    };
    let finished = |mut fit: Fit| {
        let width = if fit.width() <= page.column { page.column } else { page.width };
        fit.unwrap_titles(&titles, width);
        let height = |row: &[Cell], k: usize| measure::cell(&row[k], fit.room, layout[k]).height;
        let tallest =
            |row: &Vec<_>| fit.columns.iter().map(|&k| height(row, k)).fold(LINE, f64::max);
        let lines = fit.columns.iter().zip(&fit.widths).map(|(&k, width)| titles[k].whole / width);
        let head = LINE * (lines.fold(1.0, f64::max).ceil() + 1.0);
        fit.height = head + rows.iter().filter(|row| fit.shows(row)).map(tallest).sum::<f64>();
        fit
    };

    let whole = |columns: &[usize]| {
        (LEAST_ROOM..page.width as usize).rev().map(|width| room(width as f64)).find_map(|room| {
            let cells = cell_widths(room);
            // Wrapped titles are a small price for staying within one column.
            let narrow = Some(fit(columns, &cells, STYLES[1], room))
                .filter(|fit| fit.width() <= page.column);
            let mut fits = STYLES.into_iter().map(|style| fit(columns, &cells, style, room));
            narrow.or_else(|| fits.find(|fit| fit.width() <= page.width))
        })
    };
    let fitting = whole(&all).or_else(|| {
        // Empty columns go before the table is split for them.
        all.retain(|&k| k == 0 || rows.iter().any(|row| row[k] != Cell::Null));
        (all.len() < headings.len()).then(|| whole(&all)).flatten()
    });
    if let Some(fit) = fitting {
        return vec![finished(fit)];
    }
    let room = room(ROOM_IN_PANELS);
    let cells = cell_widths(room);
    let panel = |columns: &[usize]| fit(columns, &cells, STYLES[2], room);
    if page.is_bare {
        return vec![finished(panel(&all))];
    }
    // Each panel repeats the columns that name the rows, up to half of its width.
    let names_rows = |count: &usize| {
        let keys = rows.iter().map(|row| row[..*count].iter().map(Cell::plain).collect::<Vec<_>>());
        keys.collect::<std::collections::HashSet<_>>().len() == rows.len()
    };
    let is_narrow = |count: &usize| panel(&all[..*count]).width() <= page.width / 2.0;
    let keys = (1..all.len()).take_while(is_narrow).find(names_rows).unwrap_or(1);
    let keys = if keys < all.len() && is_narrow(&keys) { keys } else { 0 };
    let mut panels = vec![all[..keys].to_vec()];
    for &column in &all[keys..] {
        let last = panels.last_mut().expect("there is a first panel");
        last.push(column);
        if last.len() > keys + 1 && panel(last).width() > page.width {
            last.pop();
            panels.push([&all[..keys], &[column]].concat());
        }
    }
    let fits = panels.iter().map(|columns| finished(Fit { keys: Some(keys), ..panel(columns) }));
    fits.collect()
}
