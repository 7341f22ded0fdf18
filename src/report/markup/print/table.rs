//! Sets rows as panels, with notes for the cells that are too long.

use super::cells::{self, running};
use super::fit::{self, COLUMN_WIDTH, Fit};
use super::measure::{Form, Heading, LINE};
use super::{Alignment, Cell, Column, Document, Panel, Typesetter};
use super::{caption, latex_text, typesetter};
use crate::report::markup::{Sheet, Syntax};

/// A longer table is set in parts of this many rows, which bounds the memory.
const ROWS_A_PART: usize = 20_000;
/// LaTeX holds few floats at a time, so a table of more panels than this does not float.
const MOST_FLOATS: usize = 8;
/// A float of this height, in ems, fits on a page of `article` with room to spare.
const FLOAT_HEIGHT: f64 = 40.0;

pub struct Printer<'a> {
    document: &'a Document,
    syntax: &'static dyn Typesetter,
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
    is_begun: bool,
    /// The paragraphs of this part's notes, and the number of notes in all parts.
    notes: Vec<String>,
    marks: usize,
    warning: Option<String>,
}

impl Syntax for Printer<'_> {
    fn row(&mut self, cells: Vec<Cell>, out: &mut String) {
        if self.rows.len() == ROWS_A_PART {
            *out += &self.part(false);
        }
        self.rows.push(cells);
    }

    fn foot(&mut self) -> (String, Option<String>) {
        (self.part(true) + self.syntax.foot(self.document), self.warning.take())
    }
}

impl<'a> Printer<'a> {
    pub fn new(sheet: &Sheet<'a>) -> Self {
        let (document, columns) = (sheet.document, sheet.columns.clone());
        let (syntax, rows, notes) = (typesetter(document.format), Vec::new(), Vec::new());
        Self { document, syntax, columns, rows, is_begun: false, notes, marks: 0, warning: None }
    }

    /// The rows so far as tables, and then their notes.
    fn part(&mut self, is_last: bool) -> String {
        let (document, syntax) = (self.document, self.syntax);
        let mut rows = std::mem::take(&mut self.rows);
        let is_first = !std::mem::replace(&mut self.is_begun, true);
        let is_whole = is_first && is_last;
        let constants =
            is_whole.then(|| caption::take_constants(document, &mut self.columns, &mut rows));
        let caption = caption::write(document, &document.about, &constants.unwrap_or_default());
        let caption_width = 0.5 * caption.as_ref().map_or(0, String::len) as f64;
        let height = FLOAT_HEIGHT - LINE * (caption_width / COLUMN_WIDTH).ceil();
        let aligned = self.columns.iter().zip(Alignment::all(self.columns.len(), &rows, true));
        let headings = Vec::from_iter(aligned.map(|(own, how)| Heading::new(document, own, how)));
        let fits = fit::panels(document, &headings, &rows);
        let are_many = fits.len() > MOST_FLOATS || !is_whole;

        let (mut tables, mut packages) = (String::new(), "booktabs");
        for (k, fit) in fits.iter().enumerate() {
            let mut panel = self.panel(&headings, &rows, fit);
            let is_tall = panel.height > height;
            (panel.caption, panel.is_continued) = (caption.clone(), !is_first || k > 0);
            panel.is_wide = fit.width() > document.column_width();
            panel.is_long = !document.bare && (are_many || is_tall);
            packages = if panel.is_long { "booktabs,longtable" } else { packages };
            tables += &syntax.table(document, &panel);
            self.warning = self.warning.take().or(complaint(document, fit, is_tall));
        }
        if !self.notes.is_empty() {
            let table = if caption.is_some() { syntax.last_table() } else { "the table" };
            self.notes.insert(0, format!("The long entries of {table}, in full:"));
            tables += &syntax.paragraphs(&std::mem::take(&mut self.notes));
        }
        self.warning = self.warning.take().or_else(|| latex_text::complaint(&tables));
        if is_first { syntax.head(document, packages) + &tables } else { tables }
    }

    fn panel(&mut self, headings: &[Heading], rows: &[Vec<Cell>], fit: &Fit) -> Panel {
        let (syntax, mut panel) = (self.syntax, Panel { gap: fit.gap, ..Panel::default() });
        for (&k, &width) in fit.columns.iter().zip(&fit.widths) {
            let (title, is_left) = (headings[k].title.clone(), headings[k].alignment.flush_left);
            let lines = (headings[k].span.whole / width).max(1.0).ceil();
            panel.height = panel.height.max(LINE * (lines + 1.0));
            let wrapped = (lines > 1.0).then(|| syntax.wrapped(&title, width, is_left, true));
            panel.titles.push(wrapped.unwrap_or(title));
            panel.flush_left.push(is_left);
            panel.widest.push(String::new());
        }
        let mut widths = vec![0.0; fit.columns.len()];
        for row in rows.iter().filter(|row| fit.shows(row)) {
            let (mut cells, mut height) = (Vec::new(), LINE);
            for (place, &k) in fit.columns.iter().enumerate() {
                let (cell, size) = (&row[k], headings[k].size_of(&row[k], fit.room));
                let whole = || cells::set(syntax, cell, usize::MAX);
                let markup = match (size.form, &*headings[k].alignment.padding(cell, [".", "0"])) {
                    (Form::Whole, "") => whole(),
                    (Form::Whole, blank) => whole() + &syntax.blank(blank),
                    (Form::Stacked(digits), _) => cells::set(syntax, cell, digits),
                    (Form::Wrapped, _) => syntax.wrapped(&whole(), size.width, true, false),
                    (Form::Noted, _) => self.note(headings, row, k),
                };
                if size.width > widths[place] {
                    (widths[place], panel.widest[place]) = (size.width, markup.clone());
                }
                height = height.max(size.height);
                cells.push(markup);
            }
            panel.height += height;
            panel.rows.push((cells, height));
        }
        panel
    }

    /// Writes the note for a cell, and returns what stands in its place.
    fn note(&mut self, headings: &[Heading], row: &[Cell], k: usize) -> String {
        self.marks += 1;
        let (syntax, mark) = (self.syntax, format!("({})", self.marks));
        let place = match (&row[0], cells::set(syntax, &row[0], usize::MAX)) {
            (first, _) if k == 0 || first.plain().len() > caption::LONGEST_VALUE => String::new(),
            (Cell::Text(_), name) => format!(" for {name}"),
            (_, value) => format!(" for {} = {value}", headings[0].title),
        };
        self.notes.push(format!("{mark} {}{place}:", headings[k].title));
        let parts = match (&row[k], row[k].plain().split_once('/')) {
            (Cell::Fraction(_), Some((top, bottom))) => vec![top, "over", bottom],
            (other, _) => vec![other.plain()],
        };
        self.notes.extend(parts.into_iter().map(|part| running(syntax, part)));
        let rough = cells::roughly(&row[k]).map(|rough| cells::number(syntax, &rough, usize::MAX));
        rough.map_or(format!("see {mark}"), |x| format!("${} {x}$ {mark}", syntax.symbol("about")))
    }
}

/// What the user must change if a panel is still too large.
fn complaint(document: &Document, fit: &Fit, is_tall: bool) -> Option<String> {
    let (size, remedy) = match (fit.width() > document.text_width(), document.bare) {
        (true, true) => ("wider", "leave out `bare`, or choose fewer `columns`"),
        (true, false) => ("wider", "give its long `columns` short names with 'as'"),
        (false, true) if is_tall => ("taller", "leave out `bare` to let it break across pages"),
        _ => return None,
    };
    Some(format!("the table may be {size} than the text of a page; {remedy}"))
}
