//! A table of the library's, whose entries become Python values only when they are read.

use chipgame::report::{self, Document, Format};
use chipgame::study::{Entry, Table};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyKeyError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::Settings;
use crate::errors::{Raise, keyword};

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

    /// The name and the text of each formula, row by row.
    fn formulas(&self) -> Vec<(&str, String)> {
        self.0.formulas().map(|(name, formula)| (name, formula.to_string())).collect()
    }

    /// It raises `KeyError` if there is no such column.
    fn entry<'py>(&self, py: Python<'py>, row: usize, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let row = self.0.row(row).ok_or_else(|| PyIndexError::new_err(row))?;
        value(py, row.get(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?)
    }

    /// The rows from `start` up to `end`.
    fn part(&self, start: usize, end: usize) -> Self {
        let end = end.min(self.0.len());
        Self(self.0.part(start.min(end)..end))
    }

    /// The text in some format, and any note about its layout.
    fn write(&self, py: Python, settings: Settings) -> PyResult<(String, Option<String>)> {
        let set = |document: Document, (name, text): (String, String)| document.set(&name, text);
        let document =
            settings.into_iter().try_fold(Document::new(Format::Text), set).or_raise(py)?;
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

fn value(py: Python, entry: Entry) -> PyResult<Bound<PyAny>> {
    static FROM_BYTES: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    match entry {
        Entry::Truth(truth) => truth.into_bound_py_any(py),
        Entry::Whole(number) => number.into_bound_py_any(py),
        Entry::Text(text) => text.into_bound_py_any(py),
        // Python refuses to read a decimal number of more than 4,300 digits.
        Entry::Fraction(fraction) => FROM_BYTES
            .import(py, "chipgame._fractions", "from_bytes")?
            .call1(fraction.to_le_bytes()),
        other => other.to_f64().into_bound_py_any(py),
    }
}
