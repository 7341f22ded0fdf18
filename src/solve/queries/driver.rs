//! Who wins, and how long it takes: the one driver for every game.

use std::time::Duration;

use super::flows::grade;
use super::prepared::{Prepared, SMALL_BITS, SMALL_SECONDS};
use super::stages;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::process::Focus;
use crate::progress::duration_in_words;
use crate::solve::chain::Searched;
use crate::solve::choose::{Grade, MAX_SECONDS, Plan, Queue, TimeBudget};
use crate::solve::method::Method;
use crate::solve::options::{Choice, SolveOptions};
use crate::solve::problem::Problem;
use crate::solve::refusal;
use crate::solve::solution::Solution;

/// However short the time limit, a small game gets this long for its fractions.
const SMALL_GAME_GRACE: Duration = Duration::from_millis(100);

impl Game {
    /// The odds: in fractions if the game is small or they are asked for, and else with proven
    /// bounds.
    ///
    /// For rules or a process, the search for positions may stop early. See
    /// [`Solution::unexplored`].
    ///
    /// ```
    /// use chipgame::{Die, Game, Goal, SolveOptions};
    ///
    /// let game = Game::with_dice(vec![Die::fair([-1, 2])?; 2]).goal(Goal::AtLeast).targets(&[3]);
    /// let solution = game.floor(0).build()?.solve(&SolveOptions::default().with_tie())?;
    /// assert_eq!(solution.wins[0].exact, Some("506/871".parse()?));
    /// assert_eq!(solution.tie.unwrap().exact, Some("141/871".parse()?));
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn solve(&self, options: &SolveOptions) -> Result<Solution> {
        let context = &options.start(Duration::ZERO);
        let mut solution = solve(&Prepared::new(self, options, context)?, options, context)?;
        if let Some(rest) = &solution.unexplored {
            stages::check_informative(rest.chance.lower, rest.cause, options)?;
        }
        // A method that was asked for has no other to turn to, and cannot show a variance next to
        // 0.
        let lacks_variance = options.variance && solution.variance.is_none();
        if lacks_variance && options.forced().is_some() && !solution.timed_out {
            solution.variance = self.solve_if_small(options)?.and_then(|exact| exact.variance);
        }
        Ok(solution)
    }

    /// How [`solve`](Self::solve) would go about it. This takes a moment at most, except that the
    /// positions of rules or a process are searched first.
    pub fn plan(&self, options: &SolveOptions) -> Result<Plan> {
        let game = Prepared::new(self, options, &options.start(Duration::ZERO))?;
        let mut queue =
            for_fractions(&game, options).map_or_else(|| for_bounds(&game, options), Ok)?;
        queue.plan.size = [game.structure().states, game.structure().moves];
        Ok(queue.plan)
    }

    /// The fractions, if the game is small by the fixed size rule.
    pub(crate) fn solve_if_small(&self, options: &SolveOptions) -> Result<Option<Solution>> {
        let (options, context) = (&options.clone().exact(), &options.start(Duration::ZERO));
        let game = if let Some(model) = self.model() {
            Prepared::BuiltIn(Problem::new(model, options))
        } else {
            let graph = self.graph(&Focus::default(), SMALL_BITS as usize, &options.context)?;
            let Some(graph) = graph else { return Ok(None) };
            Prepared::Custom(Searched::new(graph, self.outcomes().len(), options)?)
        };
        game.is_small().then(|| solve(&game, options, context)).transpose()
    }

    /// Refuses at no cost, if the game is known to be too large for fractions.
    pub(crate) fn check_exact_size(&self) -> Result<()> {
        match self.model().map(|_| self.plan(&SolveOptions::default().exact())).transpose()? {
            Some(plan) if plan.method().is_none() => Err(no_fractions(&plan, plan.size[0])),
            _ => Ok(()),
        }
    }

    /// An upper bound on the probability that play never ends.
    pub(crate) fn most_never(&self, context: &Context) -> Result<f64> {
        if self.model().is_some_and(|model| !model.may_never_end()) {
            return Ok(0.0);
        }
        let options = &SolveOptions::default().float().context(context.quiet());
        let game = Prepared::new(self, options, &options.context)?;
        Ok(solve(&game, options, &options.context)?.never.bounds.upper)
    }
}

fn solve(game: &Prepared, options: &SolveOptions, context: &Context) -> Result<Solution> {
    if let Prepared::Custom(Searched { solution: Some(solution), .. }) = game {
        return Ok(game.complete(Solution::clone(solution)));
    }
    if let Some(queue) = for_fractions(game, options) {
        let context = if options.is_exact() { context } else { &options.start(SMALL_GAME_GRACE) };
        let tried = queue.run(|_| Grade::Good, context)?;
        if let Some((solution, _)) = tried.best {
            return Ok(game.complete(solution));
        } else if tried.timed_out {
            return Ok(game.complete(Solution { timed_out: true, ..game.after_deadline(context)? }));
        } else if options.is_exact() {
            let states = game.structure().states;
            return Err(tried.refusal.unwrap_or_else(|| no_fractions(&queue.plan, states)));
        }
    }
    bounds(game, for_bounds(game, options)?, options, context)
}

/// The way to the fractions, if they were asked for or are due as the game is small.
fn for_fractions<'a>(game: &'a Prepared, options: &SolveOptions) -> Option<Queue<'a, Solution>> {
    let seconds = match options.choice {
        _ if game.is_truncated() => return None,
        Choice::Forced(Method::Exact) => options.time_budget().seconds,
        // Only a coin game is promised them whatever they turn out to take.
        Choice::ExactIfSmall if game.is_coin() && game.is_small() => MAX_SECONDS,
        Choice::ExactIfSmall if game.is_small() => 4.0 * SMALL_SECONDS,
        _ => return None,
    };
    let candidates = game.exact_candidates(Some(seconds));
    Some(Queue::of(candidates, TimeBudget { seconds, has_deadline: false }))
}

fn for_bounds<'a>(game: &'a Prepared, options: &SolveOptions) -> Result<Queue<'a, Solution>> {
    Ok(Queue::of(game.float_candidates(options)?, options.time_budget()))
}

/// The best bounds that the queue gives, if they keep the promises or the time has run out.
pub fn bounds(
    game: &Prepared,
    queue: Queue<Solution>,
    options: &SolveOptions,
    context: &Context,
) -> Result<Solution> {
    let (accuracy, forced) = (game.accuracy(), options.forced());
    let tried = queue.run(|solution| grade(solution, accuracy, game.has_mean()), context)?;
    let best = tried.best.map(|(solution, _)| solution);
    if tried.timed_out {
        let solution = best.map_or_else(|| game.after_deadline(context), Ok)?;
        let timed_out = grade(&solution, accuracy, game.has_mean()) != Grade::Good;
        return Ok(game.complete(Solution { timed_out, ..solution }));
    }
    let lacks_mean = best.as_ref().is_some_and(|best| best.rounds.is_none() && game.has_mean());

    let is_enough = |best: &Solution| {
        accuracy.is_best_effort() || best.is_narrow(accuracy) && !(lacks_mean && forced.is_some())
    };
    match best {
        Some(best) if is_enough(&best) => {
            let rounds_refusal = tried.refusal.filter(|_| lacks_mean);
            Ok(game.complete(Solution { rounds_refusal, ..best }))
        }
        _ => Err(tried.refusal.unwrap_or_else(|| why_not(game, best, &queue.plan, forced))),
    }
}

/// Why the best solution that a plan gave will not do.
fn why_not(game: &Prepared, best: Option<Solution>, plan: &Plan, forced: Option<Method>) -> Error {
    let usual = &game.accuracy().usual();
    let (quickest, has_method) = (plan.quickest_refused(), plan.method().is_some());
    let remedy = if game.has_mean() { "choose a smaller game" } else { "raise `tolerance`" };
    let is_usual = |best| has_method && grade(best, usual, game.has_mean()) == Grade::Good;
    let time = quickest.filter(|seconds| seconds.is_finite()).map(duration_in_words);
    match (&best, forced) {
        (Some(best), _) if is_usual(best) => Error::imprecise(format!(
            "`tolerance` is below what rounding permits here, which is about {:.0e}; raise it, or \
             use `exact` if the positions are finite",
            2.0 * best.width()
        )),
        (Some(best), Some(method)) if time.is_none() || best.is_narrow(usual) => {
            Error::imprecise(format!(
                "`method={method}` cannot be trusted on this game, where rare and very long games \
                 matter; leave `method` out, or use `exact`"
            ))
        }
        (None, Some(method)) => refusal::unsuited(method),
        (None, None) if quickest.is_none() && !has_method => Error::too_large(
            "joint moves like these are solved on up to 30 million positions, with 10^9 moves in \
             all, and this game has more or lasts too long; choose smaller targets, or use \
             'simulate'",
        ),
        _ => Error::too_large(format!(
            "solving this game would take {}; {remedy}, or give `time-limit` in seconds to work \
             that long and get the bounds so far",
            time.as_deref().unwrap_or("too long")
        )),
    }
}

fn no_fractions(plan: &Plan, states: f64) -> Error {
    match plan.quickest_refused() {
        Some(seconds) => refusal::slow_fractions(seconds),
        None if states.is_finite() => refusal::too_much_memory(),
        None => Error::invalid(
            "this game has endlessly many positions, and such odds are irrational in general; \
             leave out `exact` for proven bounds, or give a `floor`",
        ),
    }
}
