//! Who wins a game with rules of its own, and how long it takes.

use dashu_ratio::RBig;

use super::flows;
use super::odds::{SMALL_BITS, SMALL_SECONDS};
use crate::context::Context;
use crate::error::Result;
use crate::graph::{Explorer, Graph};
use crate::number::estimate::Estimate;
use crate::process::CustomGame;
use crate::solve::chain::{Chained, Searched};
use crate::solve::choose::{Grade, Offer, Patience, Plan, Preference};
use crate::solve::method::Method;
use crate::solve::odds::{Odds, Quantity, Unexplored};
use crate::solve::options::{Choice, SolveOptions};
use crate::solve::refusal;

impl CustomGame {
    /// The odds: in fractions if the game is small or they are asked for, and else with proven bounds.
    ///
    /// The search for positions may stop once the rest is negligible. See [`Odds::unexplored`].
    pub fn solve(&self, options: &SolveOptions) -> Result<Odds> {
        options.check()?;
        let context = &options.start(Default::default());
        match self.search(false, options, context)? {
            (_, Some(odds)) => Ok(odds),
            (searched, None) => solved(&searched, options, context),
        }
    }

    /// How [`solve`](Self::solve) would go about it. This searches the positions first.
    pub fn plan(&self, options: &SolveOptions) -> Result<Plan> {
        options.check()?;
        let (searched, _) = self.search(false, options, &options.start(Default::default()))?;
        let (shape, (_, mut plan)) =
            (searched.shape(), agenda(&searched, options, options.patience()));
        plan.size = [shape.states, shape.moves];
        Ok(plan)
    }

    pub(super) fn searched(
        &self,
        graph: Graph,
        options: &SolveOptions,
        context: &Context,
    ) -> Result<Searched> {
        Searched::new(
            graph,
            self.outcomes().len(),
            |wins, rarest| options.aim(wins, rarest),
            context,
        )
    }

    /// The search of all positions, for an answer that needs them all and takes up to `most`.
    pub(super) fn closed(
        &self,
        what: &str,
        most: usize,
        mut explorer: Explorer,
        context: &Context,
    ) -> Result<Explorer> {
        explorer.extend(most, u64::MAX, context)?;
        if explorer.is_closed() { Ok(explorer) } else { Err(refusal::unclosed(what, most)) }
    }

    /// What a short search shows: whether play may never end, and whether it left positions open.
    pub(crate) fn glance(&self, context: &Context) -> Result<[bool; 2]> {
        let mut explorer = Explorer::new(self, false, context);
        explorer.extend(super::stages::FIRST_STAGE, u64::MAX, context)?;
        let is_open = !explorer.is_closed();
        Ok([explorer.into_graph().chain.reaching(|_| true).contains(&false), is_open])
    }

    /// The fractions, if the game is small by the fixed size rule.
    pub(crate) fn solve_if_small(&self, options: &SolveOptions) -> Result<Option<Odds>> {
        let (mut explorer, context) =
            (Explorer::new(self, false, &options.context), &options.context);
        explorer.extend(SMALL_BITS as usize, u64::MAX, context)?;
        if !explorer.is_closed() {
            return Ok(None);
        }
        let searched = self.searched(explorer.into_graph(), options, context)?;
        is_small(&searched)
            .then(|| solved(&searched, &options.clone().exact(), context))
            .transpose()
    }
}

fn is_small(searched: &Searched) -> bool {
    let is_quick = || {
        flows::exact_offers(searched, None).iter().any(|offer| offer.quote.seconds <= SMALL_SECONDS)
    };
    searched.is_closed() && searched.shape().equations.determinant_bits <= SMALL_BITS && is_quick()
}

pub fn agenda<'a>(
    searched: &'a Searched,
    options: &SolveOptions,
    patience: Patience,
) -> (Vec<Offer<'a, Odds>>, Plan) {
    let mut offers = flows::float_offers(searched);
    let mut exact = flows::exact_offers(searched, options.is_exact().then_some(patience.seconds));
    if options.choice == Choice::ExactIfSmall && is_small(searched) {
        exact.iter_mut().for_each(|offer| offer.quote.preference = Preference::Fractions);
    }
    // Fractions of a part would be only bounds for the game.
    offers.extend(exact.into_iter().filter(|_| searched.is_closed()));
    let forced = options.forced().filter(|_| searched.is_closed() || !options.is_exact());
    offers.retain(|offer| forced.is_none_or(|method| method == offer.quote.method));
    let plan = Plan::of(
        &offers,
        Patience { has_deadline: patience.has_deadline && !options.is_exact(), ..patience },
    );
    (offers, plan)
}

fn solved(searched: &Searched, options: &SolveOptions, context: &Context) -> Result<Odds> {
    let (aim, (offers, plan)) = (searched.aim(), agenda(searched, options, options.patience()));
    let tried = plan.run(&offers, |odds| flows::grade(odds, aim, true), context)?;
    let is_good = matches!(tried.best, Some((_, Grade::Good)));
    let odds = match tried.best.map(|(odds, _)| odds) {
        None if tried.timed_out => {
            let anything = Some(Estimate { value: 0.0, lower: 0.0, upper: 1.0 });
            Odds::bounded(aim, Method::Iterate, vec![anything; aim.wins + 1], None)
        }
        Some(odds) if tried.timed_out || odds.is_narrow(aim) => odds,
        best => {
            let too_slow = || {
                flows::refusal(
                    best.as_ref(),
                    aim,
                    true,
                    &plan,
                    options.forced(),
                    "choose smaller parameters",
                )
            };
            return Err(tried.refusal.unwrap_or_else(|| match options.forced() {
                Some(Method::Exact) => plan
                    .quickest_refused()
                    .map_or_else(refusal::too_much_memory, refusal::slow_fractions),
                _ => too_slow(),
            }));
        }
    };
    let is_late =
        context.check().is_err() && !is_good || options.is_exact() && !searched.is_closed();
    Ok(Odds { timed_out: is_late, ..own_odds(searched, odds) })
}

/// The game's odds from its chain's, whose last outcomes are no end and the unexplored.
pub fn own_odds(searched: &Searched, mut odds: Odds) -> Odds {
    let mut extras = odds.wins.split_off(searched.outcomes).into_iter();
    odds.never = extras.next().unwrap_or_else(|| Quantity::exactly(RBig::ZERO));
    if let Some(Quantity { bounds: chance, .. }) = extras.next() {
        for own in odds.wins.iter_mut().chain([&mut odds.never]) {
            *own = Estimate {
                upper: (own.bounds.upper + chance.upper).next_up().min(1.0),
                ..own.bounds
            }
            .into();
        }
        let rounds_lower = odds.rounds.as_ref().map_or(1.0, |rounds| rounds.bounds.lower);
        odds.unexplored =
            Some(Unexplored { positions: searched.shape().states as u64, chance, rounds_lower });
    }
    odds.rounds_infinite = searched.may_never_end();
    if odds.rounds_infinite || odds.unexplored.is_some() {
        (odds.rounds, odds.variance) = (None, None);
    }
    odds.is_wide = !odds.is_narrow(searched.aim());
    odds
}
