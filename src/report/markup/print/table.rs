//! Sets rows as panels, with notes for the cells that are too long.

use super::cells::{self, running};
use super::fit::{self, Fit, Page};
use super::measure::{self, Form};
use super::{Cell, Column, Document, Heading, Height, Panel, Title, Typesetter};
use super::{caption, latex_text, typesetter};
use crate::report::markup::Syntax;

/// A longer table is set in parts of this many rows, which bounds the memory.
const ROWS_A_PART: usize = 20_000;
/// LaTeX holds few floats at a time, so a table of more panels than this does not float.
const MOST_FLOATS: usize = 8;

pub struct Printer<'a> {
    document: &'a Document,
    syntax: &'static dyn Typesetter,
    headings: Vec<Heading>,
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
    pub fn new(document: &'a Document, headings: Vec<Heading>) -> Self {
        let (syntax, rows, notes) = (typesetter(document.format), Vec::new(), Vec::new());
        Self { document, syntax, headings, rows, is_begun: false, notes, marks: 0, warning: None }
    }

    /// The rows so far as tables, and then their notes.
    fn part(&mut self, is_last: bool) -> String {
        let (document, syntax, mut rows) =
            (self.document, self.syntax, std::mem::take(&mut self.rows));
        let is_first = !std::mem::replace(&mut self.is_begun, true);
        let is_whole = is_first && is_last;
        let constants =
            is_whole.then(|| caption::take_constants(document, &mut self.headings, &mut rows));
        let caption = caption::write(document, &document.about, &constants.unwrap_or_default());
        let page = Page::of(document, caption.as_ref().map_or(0, String::len));
        let columns = Column::all(self.headings.len(), &rows, true);
        let fits = fit::panels(&self.headings, &columns, &rows, &page);
        let are_many = fits.len() > MOST_FLOATS || !is_whole;

        let (mut tables, mut packages) = (String::new(), "booktabs");
        for (k, fit) in fits.iter().enumerate() {
            let mut panel = self.panel(&columns, &rows, fit);
            (panel.caption, panel.is_continued) = (caption.clone(), !is_first || k > 0);
            panel.is_wide = fit.width() > page.column;
            panel.is_long = !document.bare && (are_many || fit.height > page.height);
            packages = if panel.is_long { "booktabs,longtable" } else { packages };
            tables += &syntax.table(document, &panel);
            self.warning = self.warning.take().or(page.complaint(fit));
        }
        if !self.notes.is_empty() {
            let table = if caption.is_some() { syntax.last_table() } else { "the table" };
            self.notes.insert(0, format!("The long entries of {table}, in full:"));
            tables += &syntax.paragraphs(&std::mem::take(&mut self.notes));
        }
        self.warning = self.warning.take().or_else(|| latex_text::complaint(&tables));
        if is_first { syntax.head(document, packages) + &tables } else { tables }
    }

    fn panel(&mut self, columns: &[Column], rows: &[Vec<Cell>], fit: &Fit) -> Panel {
        let (syntax, mut panel) = (self.syntax, Panel { style: fit.style, ..Panel::default() });
        for (&k, &width) in fit.columns.iter().zip(&fit.widths) {
            let (title, is_left) = (self.title(k), columns[k].flush_left);
            let wraps = measure::title(&self.headings[k].title, self.document.raw).whole > width;
            let title = if wraps { syntax.wrapped(&title, width, is_left, true) } else { title };
            panel.titles.push(title);
            panel.flush_left.push(is_left);
            panel.widest.push(String::new());
        }
        let mut widths = vec![0.0; fit.columns.len()];
        for row in rows.iter().filter(|row| fit.shows(row)) {
            let (mut cells, mut height) = (Vec::new(), Height::Line);
            for (place, &k) in fit.columns.iter().enumerate() {
                let (cell, size) = (&row[k], measure::cell(&row[k], fit.room, columns[k]));
                height = height.max(match (size.form, cell) {
                    (Form::Stacked(_) | Form::Wrapped, _) => Height::Lines,
                    (Form::Whole, Cell::Fraction(text)) if text.contains('/') => Height::Fraction,
                    _ => Height::Line,
                });
                let markup = match (size.form, &*columns[k].padding(cell, [".", "0"])) {
                    (Form::Whole, "") => cells::set(syntax, cell, usize::MAX),
                    (Form::Whole, blank) => {
                        cells::set(syntax, cell, usize::MAX) + &syntax.blank(blank)
                    }
                    (Form::Stacked(digits), _) => cells::set(syntax, cell, digits),
                    (Form::Wrapped, _) => {
                        syntax.wrapped(&syntax.text(cell.plain()), size.width, true, false)
                    }
                    (Form::Noted, _) => self.note(row, k),
                };
                if size.width > widths[place] {
                    (widths[place], panel.widest[place]) = (size.width, markup.clone());
                }
                cells.push(markup);
            }
            panel.rows.push((cells, height));
        }
        panel
    }

    fn title(&self, column: usize) -> String {
        match &self.headings[column].title {
            Title::Cell(title) => cells::set(self.syntax, title, usize::MAX),
            Title::Math(pieces) => format!("${}$", self.syntax.math(pieces)),
            Title::Given(markup) if self.document.raw => markup.clone(),
            Title::Given(text) => self.syntax.text(text),
        }
    }

    /// Writes the note for a cell, and returns what stands in its place.
    fn note(&mut self, row: &[Cell], column: usize) -> String {
        self.marks += 1;
        let (syntax, mark) = (self.syntax, format!("({})", self.marks));
        let place = match &row[0] {
            first if column == 0 || first.plain().len() > caption::LONGEST_VALUE => String::new(),
            Cell::Text(name) => format!(" for {}", syntax.text(name)),
            first => format!(" for {} = {}", self.title(0), cells::set(syntax, first, usize::MAX)),
        };
        self.notes.push(format!("{mark} {}{place}:", self.title(column)));
        match (&row[column], row[column].plain().split_once('/')) {
            (Cell::Fraction(_), Some((top, bottom))) => {
                self.notes.extend([running(syntax, top), "over".into(), running(syntax, bottom)]);
            }
            (other, _) => self.notes.push(running(syntax, other.plain())),
        }
        let rough =
            cells::roughly(&row[column]).map(|rough| cells::number(syntax, &rough, usize::MAX));
        rough.map_or(format!("see {mark}"), |x| format!("${} {x}$ {mark}", syntax.symbol("about")))
    }
}
