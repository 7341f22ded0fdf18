//! Thin chains in big integers, by shooting.
//!
//! An equation with one unknown cell left gives that cell, whichever of its terms it is. When no
//! equation has just one, a cell is left *free*. Every cell is then a combination of the free
//! ones, and as many equations are left over to fix those. Along a thin chain few are ever free.
//! Time: the cells, times the free ones, times the length of the numbers.

use std::collections::{BTreeSet, VecDeque};

use dashu_base::{BitTest, DivRem, Gcd};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::dixon::Work;
use super::system::{Output, Question, System};
use crate::context::Context;
use crate::error::Result;
use crate::solve::choose::{Budget, gave_up, give_up_if};

pub const NAME: &str = "by shooting";
/// With more free cells or moves than this, lifting is faster.
const MOST_FREE: usize = 48;
const MOST_MOVES: f64 = 16.0;
/// Coefficients are machine words.
const MOST_BITS: f64 = 62.0;
/// Measured times for one term and one free cell, and more for each of its bits.
const SECONDS_A_TERM: f64 = 2e-8;
const SECONDS_A_BIT: f64 = 8e-12;
/// Measured time to multiply two numbers, for the power 1.5 of their bits.
const SECONDS_A_PRODUCT: f64 = 5e-12;

/// The seconds and the bytes, if a chain of this width and with these moves a state is thin.
pub fn cost(Work { cells, terms, bits, .. }: Work, width: f64, moves: f64) -> Option<(f64, f64)> {
    // Weights other than 1 are divided by, and lengthen the numbers all along.
    let length = cells / width * (3.0 * bits - 2.5);
    let is_thin = width <= MOST_FREE as f64 && moves <= MOST_MOVES && bits <= MOST_BITS;
    is_thin.then(|| (seconds(terms + cells, width + 2.0, length), 100.0 * (terms + cells)))
}

fn seconds(terms: f64, free: f64, bits: f64) -> f64 {
    terms * (free + 1.0) * (SECONDS_A_TERM + SECONDS_A_BIT * bits)
        + SECONDS_A_PRODUCT * free.powi(3) * (2.0 * bits).powf(1.5)
}

#[derive(Clone, Copy)]
enum Step {
    Free { cell: usize },
    Solve { equation: usize, cell: usize },
    LeftOver { equation: usize },
}

/// A coefficient for the constant and then for each free cell; with a second solve, all again for
/// the part of it that the first solve's cells drive.
type Combination = Vec<IBig>;

/// The outputs and then the second one. It gives up if the chain is too wide for the allowance.
pub fn solve(system: &System, question: &Question, budget: Budget) -> Result<Vec<RBig>> {
    give_up_if(system.kinds.iter().any(|kind| kind.total.bit_len() as f64 > MOST_BITS + 1.0))?;
    let (equations, context) = (equations(system), budget.context);
    let steps = steps(&equations, context)?;
    let columns = 1 + steps.iter().filter(|step| matches!(step, Step::Free { .. })).count();
    let layers = 1 + usize::from(question.second.is_some());
    let (scale, depth) = scale(&equations, &steps);
    let bits = layers as f64 * scale.bit_len() as f64
        + (depth * (system.largest_diagonal().bit_len() + 1)) as f64 / 2.0;
    let terms = (system.term_count() + system.cells) as f64;
    give_up_if(layers as f64 * seconds(terms, columns as f64 - 1.0, bits) > budget.allowance)?;
    let scale = IBig::from(scale.pow(layers));

    let outputs: Vec<&Output> = question.outputs.iter().chain(&question.second).collect();
    let mut readers = FxHashMap::<u32, Vec<(usize, &IBig)>>::default();
    for (index, output) in outputs.iter().enumerate() {
        for (factor, cells) in &output.groups {
            cells.iter().for_each(|&cell| readers.entry(cell).or_default().push((index, factor)));
        }
    }
    let rhs: FxHashMap<usize, IBig> =
        question.rhs.iter().map(|(cell, entry)| (*cell, entry * &scale)).collect();
    let mut uses = vec![0u32; system.cells];
    equations.iter().flatten().for_each(|&(cell, _)| uses[cell] += 1);

    let zero = || vec![IBig::ZERO; layers * columns];
    let (mut values, mut left_over) = (vec![Combination::new(); system.cells], Vec::new());
    let (mut sums, mut total, mut free) = (vec![zero(); outputs.len()], zero(), 0);
    for (done, &step) in steps.iter().enumerate() {
        let mut sum = zero();
        match step {
            Step::Free { .. } => {
                free += 1;
                sum[free] = scale.clone();
            }
            Step::Solve { equation, .. } | Step::LeftOver { equation } => {
                let unknown = if let Step::Solve { cell, .. } = step { cell } else { usize::MAX };
                let pivot = pivot(&equations[equation], unknown);
                // The sum is the pivot times the unknown; where there is none, it must be 0.
                let known = || equations[equation].iter().filter(|term| term.0 != unknown);
                known().for_each(|&(cell, coefficient)| add(&mut sum, -coefficient, &values[cell]));
                sum[0] += rhs.get(&equation).unwrap_or(&IBig::ZERO);
                let (first, second) = sum.split_at_mut(columns);
                divide(first, pivot);
                let total = word(system.own_total(equation));
                add(second, total, if equation == unknown { first } else { &values[equation] });
                divide(second, pivot);
                for &(cell, _) in &equations[equation] {
                    uses[cell] -= 1;
                    if uses[cell] == 0 {
                        values[cell] = Vec::new();
                    }
                }
            }
        }
        let (Step::Free { cell } | Step::Solve { cell, .. }) = step else {
            left_over.push(sum);
            continue;
        };
        add(&mut total, 1, &sum);
        for &(index, coefficient) in readers.get(&(cell as u32)).into_iter().flatten() {
            sums[index].iter_mut().zip(&sum).for_each(|(sum, entry)| *sum += coefficient * entry);
        }
        values[cell] = if uses[cell] > 0 { sum } else { Vec::new() };
        context.report(done as f64 / steps.len() as f64)?;
    }
    for (sum, output) in sums.iter_mut().zip(&outputs) {
        sum.iter_mut().zip(&total).for_each(|(sum, entry)| *sum += &output.every_cell * entry);
    }

    let constraints = left_over.iter().map(|row| row[..columns].to_vec());
    let first = null_vector(constraints.collect(), context)?;
    let mut found = Vec::new();
    for sum in &sums[..question.outputs.len()] {
        context.check()?;
        found.push(RBig::from_parts_signed(dot(sum, &first), &first[0] * &scale));
    }
    if layers == 2 {
        // The second solve has the first one's free parts, and a constant that the first drives.
        let driven =
            |row: &Combination| [&[dot(&row[columns..], &first)], &row[1..columns]].concat();
        let second = null_vector(left_over.iter().map(driven).collect(), context)?;
        let top = dot(&driven(&sums[found.len()]), &second);
        found.push(RBig::from_parts_signed(top, &first[0] * &second[0] * &scale));
    }
    Ok(found)
}

/// The coefficient of a cell, or 1 if the equation lacks it.
fn pivot(terms: &[(usize, i64)], cell: usize) -> i64 {
    terms.iter().find(|term| term.0 == cell).map_or(1, |term| term.1)
}

fn word(weight: &UBig) -> i64 {
    i64::try_from(weight).expect("the bits were checked")
}

/// Each cell's equation, as distinct cells and their coefficients.
fn equations(system: &System) -> Vec<Vec<(usize, i64)>> {
    let equation = |cell: usize| {
        let mut merged = vec![(cell, word(system.diagonal(cell)))];
        for term in system.terms(cell) {
            let source = term.source as usize;
            let weight = word(&system.weights[term.weight as usize]);
            match merged.iter_mut().find(|known| known.0 == source) {
                Some(known) => known.1 -= weight,
                None => merged.push((source, -weight)),
            }
        }
        merged
    };
    (0..system.cells).map(equation).collect()
}

/// The order of work. It gives up if too many cells would be free.
fn steps(equations: &[Vec<(usize, i64)>], context: &Context) -> Result<Vec<Step>> {
    let mut users = vec![Vec::new(); equations.len()];
    for (equation, terms) in equations.iter().enumerate() {
        terms.iter().for_each(|&(cell, _)| users[cell].push(equation));
    }
    let mut unknowns: Vec<usize> = equations.iter().map(Vec::len).collect();
    let (mut is_known, mut steps, mut free) = (vec![false; equations.len()], Vec::new(), 0);
    let mut ready: VecDeque<usize> = (0..equations.len()).filter(|&k| unknowns[k] == 1).collect();
    let mut begun = Vec::new();
    while steps.len() < equations.len() + free {
        let cells = |equation: usize| equations[equation].iter().map(|term| term.0);
        let unknown = |equation: usize| cells(equation).find(|&cell| !is_known[cell]);
        let step = match ready.pop_front() {
            Some(equation) => unknown(equation)
                .map_or(Step::LeftOver { equation }, |cell| Step::Solve { equation, cell }),
            None if free == MOST_FREE => return Err(gave_up()),
            None => {
                free += 1;
                begun.retain(|&equation| unknowns[equation] > 1);
                let nearest = begun.iter().copied().min_by_key(|&equation| unknowns[equation]);
                let cell =
                    nearest.and_then(unknown).or_else(|| is_known.iter().position(|known| !known));
                Step::Free { cell: cell.expect("an equation that is not ready has unknowns") }
            }
        };
        steps.push(step);
        if let Step::Free { cell } | Step::Solve { cell, .. } = step {
            is_known[cell] = true;
            for &equation in &users[cell] {
                begun.extend((unknowns[equation] == equations[equation].len()).then_some(equation));
                unknowns[equation] -= 1;
                ready.extend((unknowns[equation] == 1).then_some(equation));
            }
        }
        context.check_every(1 << 16, steps.len())?;
    }
    Ok(steps)
}

/// A multiple of every denominator that the pivots cause, and the longest chain of steps.
fn scale(equations: &[Vec<(usize, i64)>], steps: &[Step]) -> (UBig, usize) {
    let solved = steps.iter().filter_map(|&step| match step {
        Step::Solve { equation, cell } => Some((&equations[equation], cell)),
        _ => None,
    });
    let pivot = |terms, cell| pivot(terms, cell).unsigned_abs();
    // The most steps with this pivot, or with any, along any chain of them.
    let longest = |only: Option<u64>| {
        let mut depths = vec![0; equations.len()];
        for (terms, cell) in solved.clone() {
            let before = terms.iter().map(|term| depths[term.0]).fold(0, usize::max);
            depths[cell] = before + usize::from(only.is_none_or(|only| only == pivot(terms, cell)));
        }
        depths.into_iter().fold(0, usize::max)
    };
    let pivots: BTreeSet<u64> = solved.clone().map(|(terms, cell)| pivot(terms, cell)).collect();
    let powers = pivots.into_iter().map(|pivot| UBig::from(pivot).pow(longest(Some(pivot))));
    (powers.product(), longest(None))
}

fn add(sum: &mut [IBig], factor: i64, terms: &[IBig]) {
    for (sum, term) in sum.iter_mut().zip(terms).filter(|(_, term)| !term.is_zero()) {
        match factor {
            1 => *sum += term,
            -1 => *sum -= term,
            _ => *sum += term * factor,
        }
    }
}

fn divide(entries: &mut [IBig], pivot: i64) {
    for entry in entries {
        *entry = match pivot {
            1 => continue,
            -1 => -std::mem::take(entry),
            _ => exact_quotient(std::mem::take(entry), &pivot.into()),
        };
    }
}

fn dot(x: &[IBig], y: &[IBig]) -> IBig {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn exact_quotient(dividend: IBig, divisor: &IBig) -> IBig {
    let (quotient, remainder) = dividend.div_rem(divisor);
    assert!(remainder.is_zero(), "the division must be exact");
    quotient
}

/// The vector that every row annuls, for one row fewer than columns, by Bareiss's elimination.
/// Its first entry is not 0.
fn null_vector(mut rows: Vec<Combination>, context: &Context) -> Result<Combination> {
    for row in &mut rows {
        let common = row.iter().filter(|entry| !entry.is_zero()).fold(UBig::ZERO, Gcd::gcd);
        row.iter_mut().for_each(|entry| *entry /= &common);
        context.check()?;
    }
    // Row k ends with its pivot in column `size - k`.
    let (size, mut last_pivot) = (rows.len(), IBig::ONE);
    for k in 0..size {
        let candidates = (k..size).filter(|&row| !rows[row][size - k].is_zero());
        let smallest = candidates.min_by_key(|&row| rows[row][size - k].bit_len());
        rows.swap(k, smallest.expect("a chain's equations have one solution"));
        let (pivot, below) = rows[k..].split_first_mut().expect("the row is there");
        for row in below {
            let factor = row.pop().expect("the pivot's column is the last");
            for (entry, above) in row.iter_mut().zip(&*pivot) {
                *entry = exact_quotient(&*entry * &pivot[size - k] - &factor * above, &last_pivot);
                context.check()?;
            }
        }
        last_pivot = pivot[size - k].clone();
    }
    let mut vector = vec![last_pivot];
    for row in rows.iter().rev() {
        vector.push(exact_quotient(-dot(row, &vector), &row[vector.len()]));
    }
    Ok(vector)
}
