//! Who wins a built-in game, and how long it takes.

use std::time::{Duration, Instant};

use super::flows;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use crate::number::estimate::Estimate;
use crate::solve::aim::Aim;
use crate::solve::choose::{Grade, MAX_SECONDS, Offer, Patience, Plan, Tried, UNNOTICED_SECONDS};
use crate::solve::method::Method;
use crate::solve::numeric::pair::LONGEST_COVERED;
use crate::solve::odds::Odds;
use crate::solve::options::{Choice, SolveOptions};
use crate::solve::problem::{PLANNING_SECONDS, Problem};
use crate::solve::refusal;
use crate::solve::walks::{self, front, waves};

/// A game is small if its fractions have at most this many bits, or in a race, which has far
/// shorter fractions for its cost, the second number. Other than a coin game, it must be quick too.
pub const SMALL_BITS: f64 = 50_000.0;
const SMALL_BITS_OF_RACE: f64 = 5_000.0;
pub const SMALL_SECONDS: f64 = 1.0;
/// However short the time limit, a small game gets this long for its fractions.
const SMALL_GAME_GRACE: Duration = Duration::from_millis(100);
/// After the time has run out with no bounds in hand, the front gets this long.
const LAST_MOMENT: Duration = Duration::from_millis(40);

type Agenda<'a> = (Vec<Offer<'a, Odds>>, Plan);

impl Model {
    /// The odds: in fractions if the game is small or they are asked for, and else with proven bounds.
    ///
    /// ```
    /// use chipgame::{Die, Goal, Model, SolveOptions};
    ///
    /// let game = Model::with_dice(vec![Die::fair([-1, 2])?; 2]).goal(Goal::AtLeast).targets(&[3]);
    /// let odds = game.floor(0).build()?.solve(&SolveOptions::default().with_tie())?;
    /// assert_eq!(odds.wins[0].exact, Some("506/871".parse()?));
    /// assert_eq!(odds.tie.unwrap().exact, Some("141/871".parse()?));
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn solve(&self, options: &SolveOptions) -> Result<Odds> {
        let (context, with_grace) =
            (options.start(Duration::ZERO), options.start(SMALL_GAME_GRACE));
        let problem = problem(self, options)?;
        if let Some((offers, plan)) = for_fractions(&problem, options) {
            let context = if options.is_exact() { &context } else { &with_grace };
            match plan.run(&offers, |_| Grade::Good, context)? {
                Tried { best: Some((odds, _)), .. } => return Ok(odds),
                Tried { timed_out: true, .. } => {
                    return in_a_last_moment(&problem, context)
                        .map(|odds| labelled(&problem, odds, true));
                }
                Tried { refusal, .. } if options.is_exact() || self.as_game().is_some() => {
                    return Err(refusal.unwrap_or_else(|| no_fractions(self, &plan)));
                }
                _ => {}
            }
        }
        let mut odds = bounds(&problem, for_bounds(&problem, options)?, options, &context)?;
        // A method that was asked for has no other to turn to, and cannot show a variance next to 0.
        if options.forced().is_some()
            && options.variance
            && odds.variance.is_none()
            && !odds.timed_out
        {
            odds.variance = self.solve_if_small(options)?.and_then(|exact| exact.variance);
        }
        Ok(odds)
    }

    /// How [`solve`](Self::solve) would go about it. This takes a moment at most.
    pub fn plan(&self, options: &SolveOptions) -> Result<Plan> {
        let problem = problem(self, options)?;
        let (_, mut plan) =
            for_fractions(&problem, options).map_or_else(|| for_bounds(&problem, options), Ok)?;
        plan.size = [problem.positions, problem.moves];
        Ok(plan)
    }

    /// The fractions, if the game is small by the fixed size rule.
    pub(crate) fn solve_if_small(&self, options: &SolveOptions) -> Result<Option<Odds>> {
        is_small(&Problem::new(self, options))
            .then(|| self.solve(&options.clone().exact()))
            .transpose()
    }

    /// Refuses, at no cost, a game that is plainly too large for fractions.
    pub(crate) fn check_exact_size(&self) -> Result<()> {
        let plan = self.plan(&SolveOptions::default().exact())?;
        plan.method().map(drop).ok_or_else(|| no_fractions(self, &plan))
    }
}

pub fn problem<'a>(model: &'a Model, options: &SolveOptions) -> Result<Problem<'a>> {
    options.check()?;
    let mut problem = Problem::new(model, options);
    front::cost::widen_until_quick(&mut problem);
    Ok(problem)
}

pub fn exact_offers<'a>(problem: &'a Problem, last_allowance: Option<f64>) -> Vec<Offer<'a, Odds>> {
    let mut offers = walks::offers::exact(problem);
    offers.extend(flows::exact_offers(problem, last_allowance));
    offers
}

pub fn float_offers<'a>(problem: &'a Problem, has_deadline: bool) -> Vec<Offer<'a, Odds>> {
    let mut offers = walks::offers::float(problem, has_deadline);
    offers.extend(flows::float_offers(problem));
    offers
}

/// The rule by which a game is solved exactly without being asked.
fn is_small(problem: &Problem) -> bool {
    let bits = problem.bits_a_round();
    let has_short_chain = problem.positions * bits <= SMALL_BITS;
    let is_short_race =
        problem.model.moving_rounds().map(|rounds| rounds * bits <= SMALL_BITS_OF_RACE);
    let is_quick =
        || exact_offers(problem, None).iter().any(|offer| offer.quote.seconds <= SMALL_SECONDS);
    match problem.model.as_game() {
        _ if problem.moves == 1.0 => true,
        Some(_) => is_short_race.unwrap_or(has_short_chain),
        None => (has_short_chain || is_short_race == Some(true)) && is_quick(),
    }
}

/// The way to the fractions, if they were asked for or are due as the game is small.
fn for_fractions<'a>(problem: &'a Problem, options: &SolveOptions) -> Option<Agenda<'a>> {
    let seconds = match options.choice {
        Choice::Forced(Method::Exact) => options.patience().seconds,
        // Only a coin game is promised them whatever they turn out to take.
        Choice::ExactIfSmall if is_small(problem) => {
            problem.model.as_game().map_or(4.0 * SMALL_SECONDS, |_| MAX_SECONDS)
        }
        _ => return None,
    };
    let offers = exact_offers(problem, Some(seconds));
    let plan = Plan::of(&offers, Patience { seconds, has_deadline: false });
    Some((offers, plan))
}

fn for_bounds<'a>(problem: &'a Problem, options: &SolveOptions) -> Result<Agenda<'a>> {
    let horizon = problem.find_horizon(PLANNING_SECONDS, &options.context.without_deadline())?;
    let patience = options.patience();
    let mut offers = float_offers(problem, patience.has_deadline);
    // Only fractions give a mean past a double's range, or a variance that is next to 0.
    let may_need_fractions =
        problem.aim.variance || problem.model.is_finite() && horizon.longest_mean > LONGEST_COVERED;
    match options.forced() {
        Some(method) => offers.retain(|offer| offer.quote.method == method),
        None if may_need_fractions
            || offers.iter().all(|offer| offer.quote.seconds > UNNOTICED_SECONDS) =>
        {
            offers.extend(exact_offers(problem, None))
        }
        None => {}
    }
    if options.forced().is_none()
        && waves::Field::of(problem).is_some_and(|field| field.outlasts_doubles())
    {
        // Such a mean is worth no long wait.
        offers.retain(|Offer { quote, .. }| {
            quote.method == Method::Waves
                || quote.method == Method::Exact && quote.seconds <= SMALL_SECONDS
        });
    }
    let plan = Plan::of(&offers, patience);
    Ok((offers, plan))
}

/// The best bounds that the plan gives, if they keep the promises or the time has run out.
pub fn bounds(
    problem: &Problem,
    (offers, plan): Agenda,
    options: &SolveOptions,
    context: &Context,
) -> Result<Odds> {
    let (aim, forced) = (&problem.aim, options.forced());
    let has_mean = || problem.model.is_finite() || problem.horizon().longest_mean.is_finite();
    let tried = plan.run(&offers, |odds| flows::grade(odds, aim, has_mean()), context)?;
    let best = tried.best.map(|(odds, _)| odds);
    if tried.timed_out {
        let odds = best.map_or_else(|| in_a_last_moment(problem, context), Ok)?;
        let has_lost_something = flows::grade(&odds, aim, has_mean()) != Grade::Good;
        return Ok(labelled(problem, odds, has_lost_something));
    }
    let is_best_effort = problem.is_driftless() && aim.tolerance.is_none();
    let is_enough = |odds: &Odds| {
        odds.is_narrow(aim) && (odds.rounds.is_some() || !has_mean() || forced.is_none())
    };
    match best {
        Some(odds) if is_best_effort || is_enough(&odds) => Ok(labelled(problem, odds, false)),
        _ => Err(tried.refusal.unwrap_or_else(|| {
            let remedy =
                if problem.is_driftless() { "raise `tolerance`" } else { "choose smaller targets" };
            flows::refusal(
                best.as_ref(),
                &Aim { variance: false, ..*aim },
                has_mean(),
                &plan,
                forced,
                remedy,
            )
        })),
    }
}

fn labelled(problem: &Problem, odds: Odds, timed_out: bool) -> Odds {
    let rounds_infinite = !problem.model.is_finite() && problem.model.has_infinite_moment(1);
    Odds { rounds_infinite, timed_out, is_wide: !odds.is_narrow(&problem.aim), ..odds }
}

/// What the front can show in a moment, after another method ran out of time.
fn in_a_last_moment(problem: &Problem, context: &Context) -> Result<Odds> {
    let context = context.without_deadline().quiet();
    let horizon = problem.find_horizon(PLANNING_SECONDS / 4.0, &context)?;
    let context = context.deadline(Instant::now() + LAST_MOMENT);
    let found = problem
        .walks
        .as_ref()
        .map(|_| front::solve(problem, horizon, walks::offers::LEAPING, f64::INFINITY, &context));
    match found {
        Some(Err(error)) if error.kind() == ErrorKind::Cancelled => Err(error),
        Some(Ok(odds)) => Ok(odds),
        _ => {
            let anything = Estimate { value: 0.0, lower: 0.0, upper: 1.0 };
            Ok(problem.bounds(
                Method::Iterate,
                vec![Some(anything); problem.aim.wins + 1],
                anything,
            ))
        }
    }
}

fn no_fractions(model: &Model, plan: &Plan) -> Error {
    match plan.quickest_refused() {
        Some(seconds) => refusal::slow_fractions(seconds),
        None if model.is_finite() => refusal::too_much_memory(),
        None => refusal::irrational(),
    }
}
