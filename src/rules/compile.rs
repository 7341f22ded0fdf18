//! Gives a program its parameters, which makes it a game.

use std::sync::{Arc, Mutex, MutexGuard};

use dashu_base::{Sign, UnsignedAbs};
use dashu_ratio::RBig;

use super::code::{Code, Step};
use super::machine::Runner;
use super::program::{Name, Program};
use super::quick::Quick;
use super::values::{self, Held, LEAST_WORD, Store, Values};
use super::{lower, vector};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::Weighting;
use crate::number::exact::Number;
use crate::number::polynomial::Quotient;
use crate::number::value::Value;
use crate::process::vector::{Assumption, VectorCode};
use crate::process::{CustomGame, MAX_WIDTH, Machine, Parts, Source, Variable};

pub struct Compiled {
    pub program: Arc<Program>,
    pub parameters: Vec<Held>,
    pub variables: Vec<Variable>,
    /// The numbers in a position. Rules without any have one, which stays 0.
    pub width: usize,
    pub start: Vec<i64>,
    pub code: Code,
    /// For each step, its expressions on words.
    pub quick: Vec<Vec<Quick>>,
    /// For each step that rolls, the registers that its die depends on, and those whose values will
    /// not be read again.
    pub inputs: Vec<Vec<usize>>,
    pub spent: Vec<Vec<usize>>,
    /// If rounds are cut into steps: for each roll at which they are, the registers that still matter. A
    /// position then has room for those, and ends with 0 or with one more than the roll's step.
    pub cuts: Vec<Option<Vec<usize>>>,
    /// The running totals in positions that fit no word. Unlike a machine's store, it forgets nothing.
    totals: Mutex<Store>,
    pub symbolic_rolls: Mutex<Vec<(Vec<Quotient>, Weighting)>>,
}

impl Compiled {
    pub fn totals(&self) -> MutexGuard<'_, Store> {
        self.totals.lock().expect("no one panics with the lock")
    }

    /// The variable that a register is part of, if that is in the position and must be whole.
    pub fn whole_variable(&self, register: usize) -> Option<&Variable> {
        self.variables
            .iter()
            .find(|variable| variable.places.contains(&register) && !variable.is_total)
    }

    pub fn value(&self, word: i64) -> Value {
        match (word < LEAST_WORD).then(|| self.totals().value(word)) {
            None => Value::Small(word),
            Some(Held::Number(number)) => (&number).into(),
            Some(Held::Formula(formula)) => formula.into(),
        }
    }
}

impl Source for Arc<Compiled> {
    fn machine(&self, ignored: Vec<usize>, context: Context) -> Box<dyn Machine> {
        Box::new(Runner::new(self.clone(), ignored, context))
    }

    fn value(&self, position: &[i64], place: usize) -> Result<Value> {
        Ok(Compiled::value(self, position[place]))
    }

    fn in_steps(&self, extra: usize) -> Option<CustomGame> {
        let mut cut =
            compiled(&self.program, self.parameters.iter().cloned().map(Some).collect()).ok()?;
        let steps = cut.code.steps.iter().zip(cut.code.live_registers(cut.width));
        let is_cut =
            |step: &Step, live: usize| matches!(step, Step::Roll(..)) && live <= cut.width + extra;
        cut.cuts = steps
            .map(|(step, live)| is_cut(step, live.count_ones(..)).then(|| live.ones().collect()))
            .collect();
        cut.start.resize(cut.width + extra + 1, 0);
        cut.cuts.iter().any(Option::is_some).then(|| game(cut))
    }

    fn step_place(&self) -> Option<usize> {
        (!self.cuts.is_empty()).then_some(self.start.len() - 1)
    }

    fn word(&self, numerator: i64, denominator: i64) -> i64 {
        self.totals().word(Held::Number(
            RBig::from_parts_signed(numerator.into(), denominator.into()).into(),
        ))
    }

    fn vector_code(&self, places: &[usize], assumed: &mut Vec<Assumption>) -> Option<VectorCode> {
        vector::code(self, places, assumed)
    }

    fn symbolic_rolls(&self) -> Vec<(Vec<Quotient>, Weighting)> {
        self.symbolic_rolls.lock().expect("no one panics with the lock").clone()
    }
}

/// Each parameter's value, or else its default.
fn parameters(program: &Program, given: Vec<Option<Held>>) -> Result<Vec<Held>> {
    let (mut parameters, store) = (Vec::new(), &Store::default());
    for (declared, given) in program.parameters.iter().zip(given) {
        let default =
            || Values { parameters: &parameters, registers: &[], store }.evaluate(&declared.value);
        parameters.push(given.map_or_else(default, Ok)?);
    }
    Ok(parameters)
}

/// The variables of the position, and its first numbers.
fn start(
    program: &Program,
    constants: Values,
    totals: &mut Store,
) -> Result<(Vec<Variable>, Vec<i64>)> {
    let (mut variables, mut words, mut firsts) = (Vec::new(), Vec::new(), Vec::<Value>::new());
    for (declared, &is_total) in program.start.iter().zip(&program.is_total) {
        let (node, name, before) = (&declared.value, declared.name.clone(), words.len());
        let first = values::settled(node, &|name| match name {
            Name::Variable(earlier, _) => Ok(firsts[*earlier].clone()),
            _ => constants.lookup(name),
        })?;
        for entry in first.entries() {
            let entry = match entry {
                Value::Truth(truth) => Held::Number(Number::Small((*truth).into())),
                _ => Held::Number(values::exact(entry.clone(), node)?),
            };
            words.push(if is_total {
                totals.word(entry)
            } else {
                values::in_position(entry, node, &name)?
            });
        }
        if words.len() > MAX_WIDTH {
            let limit = format!("this is past the limit of {MAX_WIDTH} numbers in a position");
            return Err(Error::too_large(limit).at(node.span.clone()));
        }
        variables.push(Variable { name, kind: node.kind, places: before..words.len(), is_total });
        firsts.push(first);
    }
    words.resize(words.len().max(1), 0);
    Ok((variables, words))
}

pub fn compiled(program: &Arc<Program>, given: Vec<Option<Held>>) -> Result<Compiled> {
    let (parameters, mut totals) = (parameters(program, given)?, Store::default());
    let constants = Values { parameters: &parameters, registers: &[], store: &Store::default() };
    let (variables, start) = start(program, constants, &mut totals)?;
    let places: Vec<_> = variables.iter().map(|variable| variable.places.clone()).collect();
    let code = lower::code(program, &parameters, &places, start.len())?;
    let (mut quick, mut inputs, mut spent) = (Vec::new(), Vec::new(), Vec::new());
    for (step, live) in code.steps.iter().zip(code.live_registers(start.len())) {
        let is_roll = matches!(step, Step::Roll(..));
        quick.push(
            step.nodes()
                .into_iter()
                .filter(|_| !is_roll)
                .map(|node| Quick::of(node, constants))
                .collect(),
        );
        inputs.push(step.inputs().take_while(|_| is_roll).collect());
        spent.push(live.zeroes().take_while(|_| is_roll).collect());
    }
    let (program, width, totals, symbolic_rolls) =
        (program.clone(), start.len(), totals.into(), Mutex::default());
    Ok(Compiled {
        program,
        parameters,
        variables,
        width,
        start,
        code,
        quick,
        inputs,
        spent,
        cuts: Vec::new(),
        totals,
        symbolic_rolls,
    })
}

pub fn game(compiled: Compiled) -> CustomGame {
    let low_words = |value: &Held| {
        let ratio = value.number().map(|number| number.ratio().into_owned()).unwrap_or_default();
        let top = ratio.numerator().unsigned_abs() & u64::MAX;
        [
            if ratio.numerator().sign() == Sign::Negative { top.wrapping_neg() } else { top },
            ratio.denominator() & u64::MAX,
        ]
    };
    CustomGame::of(Parts {
        variables: compiled.variables.clone(),
        outcomes: compiled.program.outcomes.clone(),
        start: compiled.start.clone(),
        seed_words: compiled.parameters.iter().flat_map(low_words).collect(),
        source: Box::new(Arc::new(compiled)),
    })
}
