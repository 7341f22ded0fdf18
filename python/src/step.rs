//! A Python function as a process. `chipgame._step` numbers its states and remembers their moves.

use chipgame::{Error, Fraction, Moves, Process};
use pyo3::prelude::*;

use crate::values::fraction;

pub struct Step {
    states: Py<PyAny>,
    outcomes: Vec<String>,
}

impl Step {
    pub fn new(states: &Bound<PyAny>) -> PyResult<Self> {
        let outcomes = states.getattr("outcomes")?.extract()?;
        Ok(Self { states: states.clone().unbind(), outcomes })
    }

    /// Reads what a method of the states says about the one at a position.
    fn ask<T>(
        &self,
        method: &str,
        position: &[i64],
        read: impl FnOnce(&Bound<PyAny>) -> PyResult<T>,
    ) -> chipgame::Result<T> {
        Python::attach(|py| {
            let answer = self.states.bind(py).call_method1(method, (position[0],));
            answer
                .and_then(|answer| read(&answer))
                .map_err(|e| Error::invalid(e.value(py).to_string()))
        })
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
        self.ask("label", position, |label| label.extract()).ok()
    }

    fn value(&self, position: &[i64], _: usize) -> chipgame::Result<Fraction> {
        self.ask("value", position, fraction)
    }

    fn moves(&self, from: &[i64], moves: &mut Moves) -> chipgame::Result<()> {
        self.ask("moves", from, |listed| {
            for (weight, outcome, to) in
                listed.extract::<Vec<(Bound<PyAny>, Option<usize>, i64)>>()?
            {
                match outcome {
                    Some(outcome) => moves.end(fraction(&weight)?, outcome, &[to]),
                    None => moves.go(fraction(&weight)?, &[to]),
                }
            }
            Ok(())
        })
    }
}
