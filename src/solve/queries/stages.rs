//! How far the positions of a custom game are searched.
//!
//! Each stage is twice as large as the last. If the search closes, the game is a finite chain. If
//! not, what leaves the searched part is undecided: it may go to any outcome, and shows nothing of
//! the mean but a lower bound. The search stops once that is negligible.

use super::flows;
use super::prepared::SMALL_BITS;
use crate::clock::now;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::graph::Explorer;
use crate::process::{CustomGame, Focus};
use crate::solve::chain::{Detail, Searched};
use crate::solve::choose::{Grade, Queue, TimeBudget};
use crate::solve::numeric::double_double::UNDERFLOW;
use crate::solve::options::{Choice, SolveOptions};
use crate::solve::refusal;
use crate::solve::solution::{Solution, Stop};

const FIRST_STAGE: usize = 1 << 7;
/// A game with up to this many positions is searched in full, unless that is counted to take longer
/// than the time after it.
const SMALL_GAME: usize = 1 << 13;
const SMALL_GAME_SECONDS: f64 = 0.5;
/// Rounds are cut into steps if a position has this many moves. With the second number, it pays to
/// keep one more number within a round than between rounds.
const MANY_MOVES: [f64; 2] = [12.0, 100.0];
/// The search stops when no more than this is undecided, or the second number once its work has
/// been counted to take the time after it.
const NOTHING: f64 = 4.0 * UNDERFLOW;
pub const NEGLIGIBLE: f64 = 1e-20;
const PATIENT_SECONDS: f64 = 0.25;
/// Measured times to search one move, and for a step of the rules.
const SECONDS_A_MOVE: f64 = 4e-8;
const SECONDS_A_STEP: f64 = 2e-9;
/// A stage before the last is solved only if that is predicted to take no longer than this.
const STAGE_SECONDS: f64 = 2.0;
/// The sweeps that may show that a stage leaves too much undecided to be worth solving.
const SCREENING_SWEEPS: usize = 12;

/// Bounds say next to nothing if more than this is undecided.
const UNINFORMATIVE: f64 = 0.9;

/// The graph as far as it is worth searching, with its chain's solution if that was found on the
/// way.
pub fn search(
    game: &CustomGame,
    detail: Detail,
    options: &SolveOptions,
    context: &Context,
) -> Result<(Searched, Option<Solution>)> {
    if let Some(method) = options.forced().filter(|method| !method.is_for_chains()) {
        return Err(Error::invalid(format!(
            "`method={method}` is for the built-in games; with `rules`, choose among exact, \
             dense, eliminate, iterate"
        )));
    }
    // Half of a time limit is kept for solving.
    let context = &match context.time_left() {
        Some(left) => context.clone().deadline(now() + left / 2),
        None => context.clone(),
    };
    let may_cut =
        detail == Detail::Outcomes && !options.variance && options.max_positions.is_none();
    search_in_stages(game, may_cut, options, context)
}

/// If it `may_cut`, it begins again with the rounds cut into steps once it finds that they have many moves.
fn search_in_stages(
    game: &CustomGame,
    mut may_cut: bool,
    options: &SolveOptions,
    context: &Context,
) -> Result<(Searched, Option<Solution>)> {
    let mut explorer = Explorer::new(game, &options.focus, context);
    let (cap, outcomes) = (options.most_positions(), game.outcomes().len());
    let (mut most, mut solving_seconds, mut last_solved) = (FIRST_STAGE.min(cap), 0.0, None);
    let mut solves_stages = !options.is_exact() && options.max_positions.is_none();
    let mut negligible_stages = 0;
    let stop = loop {
        let could_end = explorer.can_end();
        match explorer.close(most, context) {
            Ok(true) => {
                return Ok((Searched::new(explorer.into_graph(), outcomes, options)?, None));
            }
            Ok(false) if explorer.exceeds(cap) => break Stop::MaxPositions,
            Ok(false) => most = cap.min(2 * most),
            Err(error) if error.kind() == ErrorKind::TimedOut => break Stop::TimeLimit,
            Err(_) if explorer.lacks_memory && !options.is_exact() => break Stop::Memory,
            Err(error) => return Err(error),
        }
        let moves = explorer.rows().size() as f64 / explorer.rows().len() as f64;
        let is_large =
            options.choice == Choice::Float || explorer.found() as f64 * moves.log2() > SMALL_BITS;
        if is_large
            && moves >= MANY_MOVES[0]
            && std::mem::take(&mut may_cut)
            && let Some(in_steps) = game.source().in_steps(usize::from(moves >= MANY_MOVES[1]))
        {
            // An error is shown with its whole round, so the search meets it again without steps.
            match search_in_stages(&in_steps, false, options, context) {
                Err(error) if error.kind() == ErrorKind::Invalid => {}
                found => return found,
            }
        }
        let searching = SECONDS_A_MOVE * explorer.rows().size() as f64
            + SECONDS_A_STEP * explorer.work() as f64;
        if !explorer.exceeds(SMALL_GAME) && searching < SMALL_GAME_SECONDS || !could_end {
            continue;
        }
        // After two stages that leave next to nothing, the search goes on only in case it closes.
        let is_worth_solving = solves_stages
            && negligible_stages < 2
            && !explorer.rows().escapes(NEGLIGIBLE, SCREENING_SWEEPS);
        if is_worth_solving {
            let mut searched = Searched::new(explorer.graph(), outcomes, options)?;
            searched.accuracy = searched.accuracy.for_list();
            let (solution, seconds) = solve_stage(&searched, options, context)?.unzip();
            solving_seconds += seconds.unwrap_or(f64::INFINITY);
            solves_stages = solution.is_some();
            last_solved = solution.map(|solution| (searched, solution)).or(last_solved);
        }
        // The chain's last outcome is the unexplored.
        let left = last_solved.as_ref().and_then(|(_, solution)| solution.wins.last());
        let Some(left) = left.filter(|left| left.bounds.upper <= NEGLIGIBLE) else { continue };
        negligible_stages += 1;
        let seconds = solving_seconds + searching;
        if left.bounds.value <= NOTHING || seconds >= PATIENT_SECONDS {
            break Stop::Negligible;
        }
    };
    // A check of the context can fail just as the last state is explored.
    let stop = Some(stop).filter(|_| !explorer.is_closed());
    if stop == Some(Stop::MaxPositions) && options.is_exact() {
        return Err(refusal::unclosed("fractions need", cap));
    }
    let is_last_best = |stop| !solves_stages || matches!(stop, Stop::Negligible | Stop::TimeLimit);
    let (mut searched, solution) = match last_solved.filter(|_| stop.is_some_and(is_last_best)) {
        Some((searched, solution)) => (searched, Some(solution)),
        None => (Searched::new(explorer.into_graph(), outcomes, options)?, None),
    };
    searched.stop = stop;
    Ok((searched, solution))
}

/// The solution and the seconds that were predicted for it, unless it is not to be had quickly.
fn solve_stage(
    searched: &Searched,
    options: &SolveOptions,
    context: &Context,
) -> Result<Option<(Solution, f64)>> {
    let mut candidates = flows::float_candidates(searched);
    candidates
        .retain(|candidate| options.forced().is_none_or(|method| method == candidate.cost.method));
    let queue = Queue::of(candidates, TimeBudget { seconds: STAGE_SECONDS, has_deadline: false });
    let tried =
        queue.run(|solution| flows::grade(solution, &searched.accuracy, true), &context.quiet())?;
    let Some((solution, Grade::Good | Grade::Usable(_))) = tried.best else { return Ok(None) };
    let own = queue.candidates.iter().filter(|candidate| candidate.cost.method == solution.method);
    let seconds = own.map(|candidate| candidate.cost.seconds).sum();
    Ok(Some((solution, seconds)))
}

/// Refuses an answer that leaves nearly all undecided, unless the user set a limit to get one.
pub fn check_informative(undecided: f64, stop: Stop, options: &SolveOptions) -> Result<()> {
    let has_limit = options.time_budget().has_deadline || options.max_positions.is_some();
    if undecided <= UNINFORMATIVE || has_limit {
        return Ok(());
    }
    let (cause, remedy) = match stop {
        Stop::Memory => ("ran out of memory", "raise `memory`"),
        _ => ("reached its limit of 20 million positions or 10^9 moves", "use 'simulate'"),
    };
    Err(Error::too_large(format!(
        "the search {cause} before most games had ended, so the bounds would say next to nothing; \
         {remedy}, choose smaller parameters, or give `max-positions` to see them anyway"
    )))
}

impl CustomGame {
    /// What a short search shows: whether play may never end, and whether it left positions open.
    pub(crate) fn probe(&self, context: &Context) -> Result<[bool; 2]> {
        let mut explorer = Explorer::new(self, &Focus::default(), context);
        let is_open = !explorer.close(SMALL_GAME, context)?;
        Ok([explorer.into_graph().chain.reaching(|_| true).contains(&false), is_open])
    }
}
