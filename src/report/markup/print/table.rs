//! Sets rows as panels, with notes for the cells that are too long.

use super::cells::{self, running};
use super::fit::{self, COLUMN_WIDTH, Fit};
use super::measure::{self, Form, LINE, Span};
use super::{Alignment, Cell, Column, Document, Panel, Title, Typesetter};
use super::{caption, latex_text, typesetter};
use crate::report::markup::Syntax;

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
    pub fn new(document: &'a Document, columns: Vec<Column>) -> Self {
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
        let alignments = Alignment::all(self.columns.len(), &rows, true);
        let titles: Vec<_> = self.columns.iter().map(|c| measure::title(c, document.raw)).collect();
        let fits = fit::panels(document, &titles, &alignments, &rows);
        let are_many = fits.len() > MOST_FLOATS || !is_whole;

        let (mut tables, mut packages) = (String::new(), "booktabs");
        for (k, fit) in fits.iter().enumerate() {
            let mut panel = self.panel(&titles, &alignments, &rows, fit);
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

    fn panel(
        &mut self,
        titles: &[Span],
        sides: &[Alignment],
        rows: &[Vec<Cell>],
        fit: &Fit,
    ) -> Panel {
        let (syntax, mut panel) = (self.syntax, Panel { style: fit.style, ..Panel::default() });
        for (&k, &width) in fit.columns.iter().zip(&fit.widths) {
            let (title, is_left) = (self.title(k), sides[k].flush_left);
            let lines = (titles[k].whole / width).max(1.0).ceil();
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
                let cell = &row[k];
                let size = measure::cell(cell, fit.room, sides[k], !self.document.bare);
                let whole = || cells::set(syntax, cell, usize::MAX);
                let markup = match (size.form, &*sides[k].padding(cell, [".", "0"])) {
                    (Form::Whole, "") => whole(),
                    (Form::Whole, blank) => whole() + &syntax.blank(blank),
                    (Form::Stacked(digits), _) => cells::set(syntax, cell, digits),
                    (Form::Wrapped, _) => syntax.wrapped(&whole(), size.width, true, false),
                    (Form::Noted, _) => self.note(row, k),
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

    fn title(&self, k: usize) -> String {
        match &self.columns[k].title {
            Title::Math(pieces) => format!("${}$", self.syntax.math(pieces)),
            Title::Given if self.document.raw => self.columns[k].name.clone(),
            _ => cells::set(self.syntax, &Cell::title(&self.columns[k], false), usize::MAX),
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
