//! How far the positions of a custom game are searched.
//!
//! Each stage is twice as large as the last. If the search closes, the game is a finite chain. If
//! not, what leaves the searched part is undecided: it may go to any outcome, and shows nothing of
//! the mean but a lower bound. The search stops once that is negligible.

use super::flows;
use super::prepared::{Prepared, SMALL_BITS};
use crate::clock::now;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::graph::Explorer;
use crate::process::{CustomGame, Focus};
use crate::solve::accuracy::Detail;
use crate::solve::chain::Searched;
use crate::solve::choose::{Grade, Queue, TimeBudget};
use crate::solve::numeric::double_double::UNDERFLOW;
use crate::solve::options::{Choice, SolveOptions};
use crate::solve::refusal;
use crate::solve::solution::Stop;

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
pub fn search(game: &CustomGame, options: &SolveOptions, context: &Context) -> Result<Searched> {
    if let Some(method) = options.forced().filter(|method| !method.is_for_chains()) {
        return Err(Error::invalid(format!(
            "`method={method}` is for the built-in games; with `rules`, choose among exact, \
             dense, eliminate, iterate"
        )));
    }
    // Half of a time limit is kept for solving.
    let halfway = |left| context.clone().deadline(now() + left / 2);
    let context = context.time_left().map_or_else(|| context.clone(), halfway);
    let may_cut =
        options.detail == Detail::Outcomes && !options.variance && options.max_positions.is_none();
    in_stages(game, may_cut, &options.clone().context(context))
}

/// If it `may_cut`, it begins again with the rounds cut into steps once it finds that they have many moves.
fn in_stages(game: &CustomGame, mut may_cut: bool, options: &SolveOptions) -> Result<Searched> {
    let context = &options.context;
    let mut explorer = Explorer::new(game, &options.focus, context);
    let (cap, outcomes) = (options.most_positions(), game.outcomes.len());
    let (mut most, mut solving_seconds) = (FIRST_STAGE.min(cap), 0.0);
    let mut solves_stages = !options.is_exact() && options.max_positions.is_none();
    let (mut last_solved, mut negligible_stages) = (None::<Searched>, 0);
    let stop = loop {
        let could_end = !explorer.absorbing.is_empty();
        match explorer.close(most, context) {
            Ok(true) => return Searched::new(explorer.into_graph(), outcomes, options),
            Ok(false) if explorer.exceeds(cap) => break Stop::MaxPositions,
            Ok(false) => most = cap.min(2 * most),
            Err(error) if error.kind() == ErrorKind::TimedOut => break Stop::TimeLimit,
            Err(_) if explorer.lacks_memory && !options.is_exact() => break Stop::Memory,
            Err(error) => return Err(error),
        }
        let moves = explorer.rows.size() as f64 / explorer.rows.len() as f64;
        let is_large =
            options.choice == Choice::Float || explorer.found() as f64 * moves.log2() > SMALL_BITS;
        let cuts = is_large && moves >= MANY_MOVES[0] && std::mem::take(&mut may_cut);
        if cuts && let Some(in_steps) = game.source.in_steps(usize::from(moves >= MANY_MOVES[1])) {
            // An error is shown with its whole round, so the search meets it again without steps.
            match in_stages(&in_steps, false, options) {
                Err(error) if error.kind() == ErrorKind::Invalid => {}
                found => return found,
            }
        }
        let searching = SECONDS_A_MOVE * explorer.rows.size() as f64
            + SECONDS_A_STEP * explorer.moves.work as f64;
        if !explorer.exceeds(SMALL_GAME) && searching < SMALL_GAME_SECONDS || !could_end {
            continue;
        }
        // After two stages that leave next to nothing, the search goes on only in case it closes.
        let is_worth_solving = solves_stages
            && negligible_stages < 2
            && !explorer.rows.escapes(NEGLIGIBLE, SCREENING_SWEEPS);
        if is_worth_solving {
            let mut searched = Searched::new(explorer.graph(), outcomes, options)?;
            solving_seconds += solve_stage(&mut searched, options)?;
            solves_stages = searched.solution.is_some();
            last_solved = if solves_stages { Some(searched) } else { last_solved };
        }
        // The chain's last outcome is the unexplored.
        let left = last_solved.as_ref().and_then(|stage| stage.solution.as_ref()?.wins.last());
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
    let last_solved = last_solved.filter(|_| stop.is_some_and(is_last_best));
    let whole = || Searched::new(explorer.into_graph(), outcomes, options);
    let mut searched = last_solved.map_or_else(whole, Ok)?;
    searched.stop = stop;
    Ok(searched)
}

/// Gives a stage its solution, if that is to be had quickly. Returns the seconds that were predicted
/// for it, which are otherwise infinite.
fn solve_stage(stage: &mut Searched, options: &SolveOptions) -> Result<f64> {
    stage.accuracy = stage.accuracy.for_list();
    let game = Prepared::Custom(stage.clone());
    let mut candidates = game.chain_candidates();
    candidates.retain(|candidate| options.allows(candidate.cost.method));
    let queue = Queue::of(candidates, TimeBudget { seconds: STAGE_SECONDS, has_deadline: false });
    let grade = |solution: &_| flows::grade(solution, game.accuracy(), true);
    let best = queue.run(grade, &options.context.quiet())?.best;
    let Some((solution, Grade::Good | Grade::Usable(_))) = best else { return Ok(f64::INFINITY) };
    let method = stage.solution.insert(Box::new(solution)).method;
    let own = queue.candidates.iter().filter(|candidate| candidate.cost.method == method);
    Ok(own.map(|candidate| candidate.cost.seconds).sum())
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
