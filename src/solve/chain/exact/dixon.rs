//! Dixon's p-adic lifting.
//!
//! Each step solves the system modulo a prime `P`, which gives one more digit of the solution in
//! base `P`, and divides the residual by `P`. The determinant is at most the diagonal's product,
//! which says how many digits prove the fractions. Threads take a prime each.
//! Time: quadratic in the positions. Memory: linear.

use dashu_base::{DivRem, RemEuclid};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use fearless_simd::Level;

use super::modular::Modular;
pub use super::sweep::MAX_DIAGONAL;
use super::sweep::{self, Runs, Sweeps};
use super::system::{Output, Question, System};
use crate::context::Context;
use crate::error::Result;
use crate::solve::choose::Budget;
use crate::solve::numeric::primes::{self, NextPrime, bits_of, primes_before_multiples};
use crate::solve::numeric::reconstruct::{Residues, from_digits};
use crate::solve::refusal::{slow_fractions, too_much_memory};

pub const NAME: &str = "by lifting";
/// Setting up takes about 100 bytes a position.
pub const MAX_STATES: f64 = 1.2e7;
/// The cut's factors take 400 MB here.
const MAX_CUT_ENTRIES: f64 = 5e7;
/// Measured times of one step for one term, on lanes and in big integers, and for one entry.
const SECONDS_A_TERM: f64 = 3e-10;
const SECONDS_A_WIDE_TERM: f64 = 5e-8;
const SECONDS_AN_ENTRY: f64 = 4e-10;
/// Measured time of one step for one cell of the cut, which takes several divisions.
const SECONDS_A_CUT_CELL: f64 = 4e-8;
/// Measured time for one term and one column of the cut's matrix.
const SECONDS_A_COLUMN_TERM: f64 = 7e-10;

/// What the time depends on.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub cells: f64,
    pub terms: f64,
    pub cut: f64,
    pub cut_entries: f64,
    /// The bits of the diagonal, and of the determinant.
    pub bits: f64,
    pub determinant_bits: f64,
    /// Whether all rows have one diagonal, which vector lanes need.
    pub is_even: bool,
}

impl Work {
    /// The seconds and the bytes, on one thread.
    pub fn cost(&self) -> (f64, f64) {
        let Self { cells, terms, cut, cut_entries, bits, determinant_bits, is_even } = *self;
        let (a_term, digit_bits) = match is_even && bits <= (MAX_DIAGONAL as f64).log2() {
            true => (SECONDS_A_TERM, 49.0 - bits),
            false => (SECONDS_A_WIDE_TERM, 56.0),
        };
        let a_step = a_term * terms + SECONDS_AN_ENTRY * cut_entries + SECONDS_A_CUT_CELL * cut;
        let factoring = SECONDS_AN_ENTRY * cut_entries * cut_entries / cut.max(1.0)
            + SECONDS_A_COLUMN_TERM * terms * cut;
        let seconds = 2.0 * determinant_bits / digit_bits * a_step + factoring;
        (seconds, 80.0 * cells + 12.0 * terms + 8.0 * cut_entries)
    }
}

/// The outputs, and then the second one. It refuses if the system turns out slower than the
/// allowance.
pub fn solve(level: Level, system: &System, asked: &Question, budget: Budget) -> Result<Vec<RBig>> {
    let sizes = system.sizes(asked);
    let work = Work {
        cells: system.cells as f64,
        terms: system.term_count() as f64,
        cut: system.cut as f64,
        cut_entries: system.cut_entries,
        bits: bits_of(system.largest_diagonal()),
        is_even: system.even_diagonal().is_some(),
        determinant_bits: sizes.determinant_bits as f64,
    };
    if work.cost().0 > budget.allowance {
        return Err(slow_fractions(work.cost().0));
    }
    if system.cut_entries > MAX_CUT_ENTRIES {
        return Err(too_much_memory());
    }
    let fits = |number: &UBig| u64::try_from(number).ok().filter(|&small| small <= MAX_DIAGONAL);
    let rhs_fits = asked.rhs.iter().all(|(_, entry)| fits(entry).is_some());
    let narrow = system.even_diagonal().and_then(fits).filter(|_| rhs_fits);
    let limit = narrow.map_or(primes::MAX_PRIME, sweep::largest_prime);
    let primes = primes_before_multiples(narrow.unwrap_or(2), limit);
    let lifting =
        Lifting { level, system, question: asked, runs: narrow.map(|_| Runs::of(system)) };
    let residues = |bits, next: NextPrime, context: &Context| lifting.residues(bits, next, context);
    primes::fractions(sizes, primes, work.cost(), budget.context, residues)
}

struct Lifting<'a> {
    level: Level,
    system: &'a System,
    question: &'a Question,
    /// The runs for vector lanes, if the weights fit those.
    runs: Option<Runs>,
}

impl Lifting<'_> {
    /// The outputs modulo a power of a new prime.
    fn residues(&self, bits: usize, next_prime: NextPrime, context: &Context) -> Result<Residues> {
        let (Self { level, system, question, .. }, prime) = (self, next_prime());
        let weights: Vec<u64> = system.weights.iter().map(|weight| weight % prime).collect();
        let Some(solver) = Modular::new(system, prime, &weights, context)? else {
            // Few primes divide a pivot.
            return self.residues(bits, next_prime, context);
        };
        let layer = |rhs: &[(usize, UBig)]| match &self.runs {
            Some(runs) => Layer::Narrow(Sweeps::new(runs, &solver, rhs)),
            None => {
                let mut residual = vec![IBig::ZERO; system.cells];
                rhs.iter().for_each(|(cell, entry)| residual[*cell] = entry.clone().into());
                Layer::Wide { residual, digits: Vec::new() }
            }
        };
        let mut first = layer(&question.rhs);
        let mut second = question.second.as_ref().map(|output| (output, layer(&[])));
        let steps = (bits as f64 / (prime as f64).log2()) as usize + 2;
        let mut digits = vec![Vec::new(); question.outputs.len() + usize::from(second.is_some())];
        for done in 0..steps {
            let total = first.step(*level, &solver);
            let read = question.outputs.iter().map(|output| first.read(output, total));
            digits.iter_mut().zip(read).for_each(|(digits, digit)| digits.push(digit));
            if let Some((output, layer)) = &mut second {
                layer.feed(&first, system);
                let total = layer.step(*level, &solver);
                digits[question.outputs.len()].push(layer.read(output, total));
            }
            context.report(done as f64 / steps as f64)?;
        }
        let number = |digits| context.check().map(|()| from_digits(digits, prime));
        let values = digits.into_iter().map(number).collect::<Result<_>>()?;
        Ok(Residues { values, modulus: UBig::from(prime).pow(steps) })
    }
}

/// One system on its way through the digits. It is wide if its weights do not fit a lane.
enum Layer<'a> {
    Narrow(Sweeps<'a>),
    Wide { residual: Vec<IBig>, digits: Vec<u64> },
}

impl Layer<'_> {
    /// Finds the next digit of every cell, and returns their sum.
    fn step(&mut self, level: Level, solver: &Modular) -> i128 {
        let (residual, x) = match self {
            Self::Narrow(sweeps) => return sweeps.step(level),
            Self::Wide { residual, digits } => (residual, digits),
        };
        let (system, prime, modulus) = (solver.system, solver.prime, IBig::from(solver.prime));
        *x =
            solver.solve(residual.iter().map(|entry| entry.rem_euclid(&modulus) % prime).collect());
        for (cell, residual) in residual.iter_mut().enumerate() {
            for term in system.terms(cell) {
                *residual += &system.weights[term.weight as usize] * x[term.source as usize];
            }
            let (quotient, defect) =
                (std::mem::take(residual) - system.diagonal(cell) * x[cell]).div_rem(&modulus);
            assert!(defect.is_zero(), "the digits must solve the system modulo the prime");
            *residual = quotient;
        }
        x.iter().map(|&digit| i128::from(digit)).sum()
    }

    fn feed(&mut self, other: &Self, system: &System) {
        match (self, other) {
            (Self::Narrow(own), Self::Narrow(other)) => own.feed(other),
            (Self::Wide { residual, .. }, Self::Wide { digits, .. }) => {
                for (cell, (residual, digit)) in residual.iter_mut().zip(digits).enumerate() {
                    *residual += system.own_total(cell) * digit;
                }
            }
            _ => unreachable!("both layers have the same weights"),
        }
    }

    /// An output's last digit, which may exceed the prime.
    fn read(&self, output: &Output, total: i128) -> IBig {
        let digit = |&cell: &u32| match self {
            Self::Narrow(sweeps) => i128::from(sweeps.digit(cell as usize)),
            Self::Wide { digits, .. } => i128::from(digits[cell as usize]),
        };
        let sum = |cells: &Vec<u32>| cells.iter().map(digit).sum::<i128>();
        let groups = output.groups.iter().map(|(coefficient, cells)| coefficient * sum(cells));
        groups.sum::<IBig>() + &output.every_cell * total
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Search;
    use crate::solve::Method;
    use crate::solve::chain::Direction;
    use crate::solve::chain::tests::budget;
    use crate::testing::random_models;

    #[test]
    fn every_level_lifts_to_the_same_fractions() {
        let context = &Context::default();
        for model in random_models(2)
            .filter(|model| (20.0..300.0).contains(&model.most_positions()))
            .take(60)
        {
            let graph = Search::up_to(300).graph(&model, context).unwrap().unwrap();
            let system = System::new(&graph.chain, Direction::Forward, context).unwrap();
            let all = Output { every_cell: IBig::ONE, groups: Vec::new() };
            let question = Question {
                rhs: vec![(system.cell_of[0] as usize, UBig::ONE)],
                outputs: vec![all.clone()],
                second: Some(all),
            };
            let budget = budget(Method::Exact, NAME, context);
            let levels = crate::simd::available().into_iter();
            let found: Vec<_> =
                levels.map(|(_, on)| solve(on, &system, &question, budget).unwrap()).collect();
            assert!(found.iter().all(|fractions| *fractions == found[0]), "{model}");
        }
    }
}
