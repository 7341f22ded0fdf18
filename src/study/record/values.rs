//! The results of the solver and the simulator as values, each with what is known of its error.

use dashu_ratio::RBig;

use crate::expr::square_root;
use crate::number::estimate::Estimate;
use crate::number::value::Value;
use crate::simulate::Simulation;
use crate::solve::{Quantity, Solution};

/// The relative error of the simulator's intervals, and of a p-value summed over 10^9 terms.
const INTERVAL_ERROR: f64 = 1e-13;
const P_VALUE_ERROR: f64 = 1e-7;
/// A p-value below this has lost its digits to underflow, and is shown as a limit.
const LEAST_P_VALUE: f64 = 1e-290;

impl From<Quantity> for Value {
    fn from(quantity: Quantity) -> Self {
        (&quantity).into()
    }
}

impl From<&Quantity> for Value {
    fn from(quantity: &Quantity) -> Self {
        match &quantity.exact {
            Some(fraction) => Self::Exact(fraction.0.clone()),
            None if quantity.bounds.lower == f64::INFINITY => Self::Infinite,
            None => Self::bounded(quantity.bounds),
        }
    }
}

/// Whether it is a number of which only bounds are known.
pub fn is_rough(value: &Value) -> bool {
    matches!(value, Value::Bounded(_) | Value::Between(_))
}

pub fn fraction(quantity: &Quantity) -> Value {
    quantity.exact.as_ref().map(|fraction| fraction.0.clone()).into()
}

pub fn per_game(count: impl Into<u128>, simulation: &Simulation) -> Value {
    Value::Exact(RBig::from_parts(count.into().into(), simulation.games.into()))
}

/// The mean length of the played games, unless some were cut off.
pub fn mean_played(simulation: &Simulation) -> Value {
    simulation.mean_rounds().map(|_| per_game(simulation.total_rounds, simulation)).into()
}

/// An end of one of the simulator's intervals, or a standard deviation.
pub fn statistic(value: f64) -> Value {
    Value::computed(value, INTERVAL_ERROR)
}

pub fn ends_of(interval: Estimate) -> [Value; 2] {
    [interval.lower, interval.upper].map(statistic)
}

pub fn p_value(value: f64) -> Value {
    match value < LEAST_P_VALUE {
        true => Value::Bounded(Estimate { value, lower: 0.0, upper: 9.0 * LEAST_P_VALUE }),
        false => Value::computed(value, P_VALUE_ERROR),
    }
}

/// The proven bounds on the mean, as far as there are any.
pub fn mean_bounds(solution: &Solution) -> [Value; 2] {
    match (&solution.rounds, &solution.unexplored) {
        _ if solution.rounds_infinite => [Value::Infinite, Value::Infinite],
        (Some(Quantity { bounds, .. }), _) => [bounds.lower, bounds.upper].map(Value::double),
        (None, Some(rest)) => [Value::double(rest.rounds_lower), Value::Null],
        (None, None) => [Value::Null, Value::Null],
    }
}

/// The root of a variance, which may be infinite or undefined.
pub fn standard_deviation(variance: Value, bits: usize) -> Value {
    let variance = variance.with_rational_ends();
    if variance.ends().is_some() { square_root(&variance, bits) } else { variance }
}
