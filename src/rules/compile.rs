//! Gives a program its parameters, which makes it a game.

use std::sync::{Arc, Mutex};

use dashu_base::UnsignedAbs;

use super::code::{Name, Program, Step};
use super::machine::Runner;
use super::quick::Quick;
use super::values::{Held, Store, Values};
use crate::context::Context;
use crate::error::Result;
use crate::expr::{Weighting, marked};
use crate::number::polynomial::Quotient;
use crate::process::{CustomGame, Machine, Parts, Source};

pub struct Compiled {
    pub program: Arc<Program>,
    pub parameters: Vec<Held>,
    /// For each step, its expression on words, and the registers that a roll's die depends on.
    pub quick: Vec<Quick>,
    pub inputs: Vec<Vec<usize>>,
    pub width: usize,
    pub symbolic_rolls: Mutex<Vec<(Vec<Quotient>, Weighting)>>,
}

impl Source for Arc<Compiled> {
    fn machine(&self, context: Context) -> Box<dyn Machine> {
        Box::new(Runner::new(self.clone(), context))
    }

    fn symbolic_rolls(&self) -> Vec<(Vec<Quotient>, Weighting)> {
        self.symbolic_rolls.lock().expect("no one panics with the lock").clone()
    }
}

fn parameters(program: &Program, given: Vec<Option<Held>>) -> Result<Vec<Held>> {
    let (mut parameters, store) = (Vec::new(), &Store::default());
    for (declared, given) in program.parameters.iter().zip(given) {
        let default =
            || Values { parameters: &parameters, registers: &[], store }.evaluate(&declared.value);
        parameters
            .push(given.map_or_else(default, Ok).map_err(|error| marked(&program.text, error))?);
    }
    Ok(parameters)
}

pub fn game(program: &Arc<Program>, given: Vec<Option<Held>>) -> Result<CustomGame> {
    let (parameters, store, mut start) =
        (parameters(program, given)?, &Store::default(), Vec::new());
    for declared in &program.start {
        let number = Values { parameters: &parameters, registers: &start, store }
            .whole(&declared.value, &declared.name);
        start.push(number.map_err(|error| marked(&program.text, error))?);
    }
    let constants = Values { parameters: &parameters, registers: &[], store };
    let compile = |step: &Step| match step {
        Step::Set(_, node) | Step::Count(_, node) | Step::Unless(node, _) => {
            (Quick::of(node, constants), Vec::new())
        }
        Step::Roll(_, node) => {
            (Quick::Constant(0), node.names().filter_map(Name::register).collect())
        }
        Step::Jump(_) | Step::End(_) => (Quick::Constant(0), Vec::new()),
    };
    let (quick, inputs) = program.steps.iter().map(compile).unzip();
    let low_words = |value: &Held| {
        let ratio = value.number().map(|number| number.ratio().into_owned()).unwrap_or_default();
        let top = ratio.numerator().unsigned_abs() & u64::MAX;
        [
            if ratio.numerator().sign() == dashu_base::Sign::Negative {
                top.wrapping_neg()
            } else {
                top
            },
            ratio.denominator() & u64::MAX,
        ]
    };
    let seed_words = parameters.iter().flat_map(low_words).collect();
    start.resize(program.width(), 0);
    let source = Arc::new(Compiled {
        program: program.clone(),
        parameters,
        quick,
        inputs,
        width: start.len(),
        symbolic_rolls: Mutex::default(),
    });
    let (names, outcomes) = (
        program.start.iter().map(|number| number.name.clone()).collect(),
        program.outcomes.clone(),
    );
    Ok(CustomGame::of(Parts { names, outcomes, start, seed_words, source: Box::new(source) }))
}
