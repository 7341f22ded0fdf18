//! A table of the library's, whose entries become Python values only when they are read.

use chipgame::report::{self, Document, Format};
use chipgame::study::{FormulaGroup, Table};
use pyo3::exceptions::{PyIndexError, PyKeyError};
use pyo3::prelude::*;

use crate::errors::{Raise, keyword};
use crate::values::{Settings, input, of_entry, of_fraction};

/// The name and the text of each formula of a row, and the ends of the intervals in which they hold.
type Formulas<'py> = (Vec<(String, String)>, Vec<(Bound<'py, PyAny>, Bound<'py, PyAny>)>);

/// Rows under named columns.
#[pyclass(frozen, module = "chipgame._native")]
pub struct Answer(pub Table);

#[pymethods]
impl Answer {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn columns(&self) -> Vec<&str> {
        self.0.columns().iter().map(|column| column.name()).collect()
    }

    fn is_record(&self) -> bool {
        self.0.is_record()
    }

    fn passed(&self) -> bool {
        self.0.passed()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().iter().map(|note| note.spelled(keyword)).collect()
    }

    fn formulas<'py>(&self, py: Python<'py>) -> PyResult<Vec<Formulas<'py>>> {
        let of_row = |FormulaGroup { formulas, domain, .. }: &FormulaGroup| {
            let texts = formulas.iter().map(|(name, formula)| (name.clone(), formula.to_string()));
            let ends = domain.iter().map(|[x, y]| Ok((of_fraction(py, x)?, of_fraction(py, y)?)));
            Ok((texts.collect(), ends.collect::<PyResult<_>>()?))
        };
        self.0.formulas().iter().map(of_row).collect()
    }

    /// Each row as text, with only the digits that are known.
    fn cells(&self) -> Vec<Vec<String>> {
        report::cells(&self.0)
    }

    /// It raises `KeyError` if there is no such column.
    fn entry<'py>(&self, py: Python<'py>, row: usize, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let row = self.0.row(row).ok_or_else(|| PyIndexError::new_err(row))?;
        of_entry(py, row.get(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?)
    }

    /// The rows from `start` up to `end`.
    fn part(&self, start: usize, end: usize) -> Self {
        let end = end.min(self.0.len());
        Self(self.0.part(start.min(end)..end))
    }

    /// The text in some format, and any note about its layout.
    fn write(&self, py: Python, settings: Settings) -> PyResult<(String, Option<String>)> {
        let mut document = Document::new(Format::Text);
        for (name, value) in settings {
            document = document.set(&name, input(&value)?).or_raise(py)?;
        }
        let mut text = Vec::new();
        let note = py.detach(|| report::write(&self.0, &document, &mut text)).or_raise(py)?;
        Ok((String::from_utf8(text)?, note.map(|note| note.spelled(keyword))))
    }

    fn store(&self, py: Python) -> String {
        py.detach(|| report::store(&self.0))
    }

    #[staticmethod]
    fn restore(py: Python, stored: &str) -> PyResult<Self> {
        py.detach(|| report::restore(stored)).or_raise(py).map(Self)
    }
}
