//! Values in both directions. `chipgame._options` has brought those of a user to a few plain types.

use chipgame::Fraction;
use chipgame::study::{Entry, Input};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyInt, PyList, PyRange, PyString, PyTuple, PyType};

use crate::errors::Raise;

/// Settings by name, in the order in which they were given.
pub type Settings<'py> = Vec<(String, Bound<'py, PyAny>)>;

pub fn input(value: &Bound<PyAny>) -> PyResult<Input> {
    static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    Ok(if value.is_instance_of::<PyString>() {
        Input::Text(value.extract()?)
    } else if value.is_instance_of::<PyBool>() {
        Input::Flag(value.extract()?)
    } else if let Ok(items) = value.cast::<PyTuple>() {
        Input::List(items.iter().map(|item| input(&item)).collect::<PyResult<_>>()?)
    } else if let Ok(pairs) = value.cast::<PyList>() {
        let pair =
            |pair: Bound<PyAny>| Ok((input(&pair.get_item(0)?)?, input(&pair.get_item(1)?)?));
        Input::Pairs(pairs.iter().map(pair).collect::<PyResult<_>>()?)
    } else if value.is_instance_of::<PyRange>() {
        let (first, last, step) = (value.get_item(0)?, value.get_item(-1)?, value.getattr("step")?);
        Input::Range([fraction(&first)?, fraction(&last)?, fraction(&step)?])
    } else if value.is_instance(DECIMAL.import(value.py(), "decimal", "Decimal")?)? {
        Input::Decimal(fraction(value)?)
    } else {
        Input::Number(fraction(value)?)
    })
}

/// An `int`, a `Fraction` or a `Decimal`. Fractions cross as bytes, since Python refuses to read or
/// write a decimal number of more than 4,300 digits.
pub fn fraction(number: &Bound<PyAny>) -> PyResult<Fraction> {
    static TO_BYTES: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Some(small) = number.cast::<PyInt>().ok().and_then(|int| int.extract::<i64>().ok()) {
        return Ok(small.into());
    }
    let to_bytes = TO_BYTES.import(number.py(), "chipgame._fractions", "to_bytes")?;
    let (is_negative, top, bottom): (bool, Vec<u8>, Vec<u8>) =
        to_bytes.call1((number,))?.extract()?;
    Fraction::from_le_bytes(is_negative, &top, &bottom).or_raise(number.py())
}

pub fn of_fraction<'py>(py: Python<'py>, fraction: &Fraction) -> PyResult<Bound<'py, PyAny>> {
    static FROM_BYTES: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    FROM_BYTES.import(py, "chipgame._fractions", "from_bytes")?.call1(fraction.to_le_bytes())
}

pub fn of_entry(py: Python, entry: Entry) -> PyResult<Bound<PyAny>> {
    match entry {
        Entry::Truth(truth) => truth.into_bound_py_any(py),
        Entry::Whole(number) => number.into_bound_py_any(py),
        Entry::Text(text) => text.into_bound_py_any(py),
        Entry::List(entries) => entries
            .into_iter()
            .map(|entry| of_entry(py, entry))
            .collect::<PyResult<Vec<_>>>()?
            .into_bound_py_any(py),
        Entry::Fraction(fraction) => of_fraction(py, &fraction),
        other => other.to_f64().into_bound_py_any(py),
    }
}
