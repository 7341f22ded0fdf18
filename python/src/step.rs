//! A Python function as a process. `chipgame._step` numbers its states and remembers their moves.

use chipgame::{Error, Fraction, Moves, Process};
use pyo3::prelude::*;

pub struct Step {
    states: Py<PyAny>,
    outcomes: Vec<String>,
}

impl Step {
    pub fn new(states: &Bound<PyAny>) -> PyResult<Self> {
        let outcomes = states.getattr("outcomes")?.extract()?;
        Ok(Self { states: states.clone().unbind(), outcomes })
    }
}

impl Process for Step {
    fn start(&self) -> Vec<i64> {
        vec![0]
    }

    fn outcomes(&self) -> Vec<String> {
        self.outcomes.clone()
    }

    fn names(&self) -> Vec<String> {
        vec!["state".into()]
    }

    fn label(&self, position: &[i64]) -> Option<String> {
        Python::attach(|py| self.states.call_method1(py, "label", (position[0],))?.extract(py)).ok()
    }

    fn moves(&self, from: &[i64], moves: &mut Moves) -> chipgame::Result<()> {
        let listed: PyResult<Vec<(String, Option<usize>, i64)>> =
            Python::attach(|py| self.states.call_method1(py, "moves", (from[0],))?.extract(py));
        for (weight, outcome, to) in listed.map_err(|error| Error::invalid(error.to_string()))? {
            let weight: Fraction = weight.parse().map_err(|error| {
                let state = self.label(from).unwrap_or_default();
                Error::invalid(format!("`step` gave the weight {weight} for {state}: {error}"))
            })?;
            match outcome {
                Some(outcome) => moves.end(weight, outcome, &[to]),
                None => moves.go(weight, &[to]),
            }
        }
        Ok(())
    }
}
