//! What all the games of one query share while it is answered.

use super::class::Solutions;
use crate::context::Context;
use crate::expr::USUAL_BITS;
use crate::query::field::Need;
use crate::query::{Computed, Expression, Name, Query, Summary};

/// A decimal place is worth a little less than this many bits.
const BITS_A_PLACE: usize = 4;

pub struct Session {
    pub query: Query,
    pub context: Context,
    /// Whether reading a fraction computes it, as a column that was asked for does.
    pub fractions_on_demand: bool,
    /// Where games of one class are solved just once.
    pub solutions: Option<Solutions>,
    /// The precision of real functions at first.
    pub bits: usize,
}

impl Session {
    pub fn new(mut query: Query, context: &Context) -> Self {
        query.solver = query.solver.context(context.clone());
        query.simulator = query.simulator.context(context.clone());
        let columns = std::mem::take(&mut query.columns);
        let mut session = Self {
            context: context.clone(),
            fractions_on_demand: true,
            solutions: query.command.takes_ranges().then(Solutions::default),
            bits: USUAL_BITS + BITS_A_PLACE * query.options.places.unwrap_or(0),
            query,
        };
        session.set_columns(columns);
        session
    }

    /// Asks the solver for whatever extras these and the other expressions use.
    pub fn set_columns(&mut self, columns: Vec<Computed>) {
        self.query.columns = columns;
        let fields = self.query.expressions().flat_map(|expression| expression.fields());
        let mut needs: Vec<_> = fields.flat_map(|field| field.needs).copied().collect();
        let is_length = |quantity: &Expression| matches!(quantity.as_name(), Some(Name::Rounds));
        let variances = self
            .query
            .expressions()
            .flat_map(Expression::summaries)
            .filter(|(summary, _)| *summary == Summary::Variance);
        let mut quantities = variances.map(|(_, quantity)| quantity).chain(&self.query.subject);
        needs.extend(quantities.any(is_length).then_some(Need::Variance));
        drop(quantities);
        needs.into_iter().for_each(|need| self.provide(need));
        // A solution that is kept may lack them.
        self.solutions.iter_mut().for_each(|solutions| *solutions = Solutions::default());
    }

    pub fn provide(&mut self, need: Need) {
        match need {
            Need::Tie => self.query.solver.tie = true,
            Need::Variance => self.query.solver.variance = true,
        }
    }
}
