//! Which chain methods are candidates, and at what cost, from a chain's predicted or measured shape.

use super::exact::{dixon, shoot};
use super::{gauss_seidel, gth, lu};
use crate::graph::{MAX_ENTRIES, MAX_MOVES, MAX_STATES};
use crate::solve::accuracy::Accuracy;
use crate::solve::choose::{Cost, Preference};
use crate::solve::method::Method;

/// Measured time to search one move, and to set up its equation in whole numbers.
const SECONDS_OF_SETUP: f64 = 1e-7;
/// Up to here LU is about as fast as anything.
const SMALL_STATES: f64 = 64.0;

/// The features of a chain that the methods' times depend on.
#[derive(Clone, Copy, Debug)]
pub struct Structure {
    pub states: f64,
    /// The mean number of moves from a state.
    pub moves: f64,
    /// The states that lie at one distance from the start.
    pub width: f64,
    /// The plain sweeps that would empty the chain. They are infinite if play is too long for that.
    pub sweeps: f64,
    /// The same chain as equations in whole numbers.
    pub equations: dixon::Work,
}

impl Structure {
    fn fits(&self, most_states: f64) -> bool {
        let Self { states, moves, .. } = *self;
        states <= most_states && moves <= MAX_MOVES && states * moves <= MAX_ENTRIES
    }

    /// The floating-point methods that suit it. `solves` is 1 for the flows from the start alone.
    pub fn float_costs(&self, accuracy: &Accuracy, solves: f64) -> Vec<Cost> {
        let (Self { states, moves, width, sweeps, .. }, mut costs) = (*self, Vec::new());
        if sweeps.is_finite() && self.fits(lu::MAX_STATES as f64) {
            let cost = Cost::new(Method::Dense, "", lu::cost(states, moves, width));
            let is_small = states <= SMALL_STATES && accuracy.seconds_for_digits == 0.0;
            costs.push(cost.preferred_if(is_small, Preference::SmallChain));
        }
        if sweeps.is_finite() && self.fits(MAX_STATES) {
            let predicted = gauss_seidel::cost(states, moves, sweeps);
            costs.push(Cost::new(Method::Iterate, "", predicted).times(solves));
        }
        if self.fits(MAX_STATES) {
            let predicted = gth::cost(states, moves, width, solves > 1.0);
            let cost = Cost::new(Method::Eliminate, "", predicted).times(solves.min(2.0));
            let is_worth_it = cost.seconds <= accuracy.seconds_for_digits;
            costs.push(cost.preferred_if(is_worth_it, Preference::AllDigits));
        }
        costs
    }

    /// The cost of one solve in fractions by lifting, which takes any chain that fits.
    pub fn lifting_cost(&self) -> Option<Cost> {
        self.exact_cost(dixon::NAME, self.equations.cost())
    }

    /// The same by shooting, if the chain is thin.
    pub fn shooting_cost(&self) -> Option<Cost> {
        self.exact_cost(shoot::NAME, shoot::cost(self.equations, self.width, self.moves)?)
    }

    fn exact_cost(&self, name: &'static str, (seconds, bytes): (f64, f64)) -> Option<Cost> {
        let seconds = seconds + SECONDS_OF_SETUP * self.equations.terms;
        self.fits(dixon::MAX_STATES).then(|| Cost::new(Method::Exact, name, (seconds, bytes)))
    }
}
