//! What all the games of one query share while it is answered.

use super::Record;
use super::class::Solutions;
use crate::context::Context;
use crate::expr::USUAL_BITS;
use crate::query::Summary::Variance;
use crate::query::{Command, Computed, Expression, Name, Need, Query};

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
        let bits = USUAL_BITS + BITS_A_PLACE * query.options.places.unwrap_or(0);
        let (context, columns) = (context.clone(), std::mem::take(&mut query.columns));
        let mut session = Self { query, context, fractions_on_demand: true, solutions: None, bits };
        session.set_columns(columns);
        session
    }

    /// Asks the solver for whatever extras these and the other expressions use.
    pub fn set_columns(&mut self, columns: Vec<Computed>) {
        let query = &mut self.query;
        query.columns = columns;
        let fields = query.expressions().flat_map(Expression::fields);
        let needs: Vec<_> = fields.flat_map(|field| field.needs).copied().collect();
        let is_of_length =
            |name: &Name| matches!(name, Name::Summary(Variance, of) if of.is_length());
        let has_lengths =
            query.expressions().any(|x| x.is_length() || x.names.iter().any(is_of_length));
        let is_compared = query.command == Command::Compare;
        query.solver.tie |= is_compared || needs.contains(&Need::Tie);
        query.solver.variance |= is_compared || has_lengths || needs.contains(&Need::Variance);
        // A solution that is kept may lack them.
        self.solutions = query.command.takes_ranges().then(Solutions::default);
    }

    /// A new record of the query's one game.
    pub fn record(&self) -> Record<'_> {
        Record::new(self.query.case().clone(), 1, self)
    }
}
