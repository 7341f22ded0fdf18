//! Gives a program its parameters, which makes it a game.

use std::sync::{Arc, Mutex, MutexGuard};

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
use crate::number::formula::Formula;
use crate::number::value::Value;
use crate::process::vector::{Assumption, VectorCode};
use crate::process::{CustomGame, MAX_WIDTH, Machine, Parts, Source, Variable};

#[derive(Default)]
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
    pub symbolic_rolls: Mutex<Vec<(Vec<Formula>, Weighting)>>,
}

impl Compiled {
    /// `given` has a value for each parameter, or `None` for its default.
    pub fn new(program: &Arc<Program>, given: Vec<Option<Held>>) -> Result<Self> {
        let mut this = Self { program: program.clone(), ..Self::default() };
        for (declared, given) in program.parameters.iter().zip(given) {
            let default = || this.constants().evaluate(&declared.value);
            this.parameters.push(given.map_or_else(default, Ok)?);
        }
        this.lay_out_start()?;
        this.code = lower::code(&this)?;
        let constants = Values::constants(&this.parameters);
        for (step, live) in this.code.steps.iter().zip(this.code.live_registers(this.width)) {
            let is_roll = matches!(step, Step::Roll(..));
            let nodes = step.nodes().into_iter().filter(|_| !is_roll);
            this.quick.push(nodes.map(|node| Quick::of(node, constants)).collect());
            this.inputs.push(step.inputs().take_while(|_| is_roll).collect());
            this.spent.push(live.zeroes().take_while(|_| is_roll).collect());
        }
        Ok(this)
    }

    /// Gives the variables their places in the position, and their first values.
    fn lay_out_start(&mut self) -> Result<()> {
        let (constants, mut firsts) = (Values::constants(&self.parameters), Vec::<Value>::new());
        for (declared, &is_total) in self.program.start.iter().zip(&self.program.is_total) {
            let (node, name, before) = (&declared.value, declared.name.clone(), self.start.len());
            let first = values::settled(node, &mut |name, _| match name {
                Name::Variable(earlier) => Ok(firsts[*earlier].clone()),
                _ => Ok(constants.get(name)),
            })?;
            for entry in first.entries() {
                let entry = values::exact(entry.clone(), node)?;
                let word = match is_total {
                    true => self.totals().word(entry),
                    false => values::in_position(entry, node, &name)?,
                };
                self.start.push(word);
            }
            let places = before..self.start.len();
            let limit = || format!("this is past the limit of {MAX_WIDTH} numbers in a position");
            lower::ensure(places.end <= MAX_WIDTH, &node.span, || Error::too_large(limit()))?;
            self.variables.push(Variable { name, kind: node.kind, places, is_total });
            firsts.push(first);
        }
        self.width = self.start.len().max(1);
        self.start.resize(self.width, 0);
        Ok(())
    }

    pub fn into_game(self) -> CustomGame {
        let low_words = |value: &Held| {
            let ratio = value.number().map(|number| number.ratio()).unwrap_or_default();
            [ratio.numerator() & u64::MAX, ratio.denominator() & u64::MAX]
        };
        CustomGame(Arc::new(Parts {
            variables: self.variables.clone(),
            outcomes: self.program.outcomes.clone(),
            start: self.start.clone(),
            seed_words: self.parameters.iter().flat_map(low_words).collect(),
            source: Box::new(Arc::new(self)),
        }))
    }

    pub fn constants(&self) -> Values<'_> {
        Values::constants(&self.parameters)
    }

    pub fn totals(&self) -> MutexGuard<'_, Store> {
        self.totals.lock().expect("no one panics with the lock")
    }

    /// The variable of the position that a register is part of.
    pub fn variable_at(&self, register: usize) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.places.contains(&register))
    }

    /// The same, if it must be whole.
    pub fn whole_variable(&self, register: usize) -> Option<&Variable> {
        self.variable_at(register).filter(|variable| !variable.is_total)
    }
}

impl Source for Arc<Compiled> {
    fn machine(&self, ignored: Vec<usize>, context: Context) -> Box<dyn Machine> {
        Box::new(Runner::new(self.clone(), ignored, context))
    }

    fn value(&self, position: &[i64], place: usize) -> Result<Value> {
        let word = position[place];
        Ok(if word < LEAST_WORD { self.totals().value(word).into() } else { Value::Small(word) })
    }

    fn in_steps(&self, extra: usize) -> Option<CustomGame> {
        let given = self.parameters.iter().cloned().map(Some).collect();
        let mut cut = Compiled::new(&self.program, given).ok()?;
        for (step, live) in cut.code.steps.iter().zip(cut.code.live_registers(cut.width)) {
            let is_cut = matches!(step, Step::Roll(..)) && live.count_ones(..) <= cut.width + extra;
            cut.cuts.push(is_cut.then(|| live.ones().collect()));
        }
        cut.start.resize(cut.width + extra + 1, 0);
        cut.cuts.iter().any(Option::is_some).then(|| cut.into_game())
    }

    fn step_place(&self) -> Option<usize> {
        (!self.cuts.is_empty()).then_some(self.start.len() - 1)
    }

    fn word(&self, numerator: i64, denominator: i64) -> i64 {
        let fraction = RBig::from_parts_signed(numerator.into(), denominator.into());
        self.totals().word(Held::Number(fraction.into()))
    }

    fn vector_code(&self, places: &[usize], assumed: &mut Vec<Assumption>) -> Option<VectorCode> {
        vector::code(self, places, assumed)
    }

    fn symbolic_rolls(&self) -> Vec<(Vec<Formula>, Weighting)> {
        self.symbolic_rolls.lock().expect("no one panics with the lock").clone()
    }
}
