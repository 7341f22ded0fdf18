//! How far the positions of a custom game are searched.
//!
//! Each stage is twice as large as the last. If the search closes, the game is a finite chain. If
//! not, what leaves the searched part is undecided: it may go to any outcome, and shows nothing of
//! the mean but a lower bound. The search stops once that is negligible.

use std::time::Instant;

use super::custom::{agenda, own_odds};
use super::flows;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::graph::Explorer;
use crate::process::CustomGame;
use crate::solve::chain::{Chained, Searched};
use crate::solve::choose::{Grade, Patience};
use crate::solve::method::Method;
use crate::solve::numeric::pair::UNDERFLOW;
use crate::solve::odds::Odds;
use crate::solve::options::SolveOptions;
use crate::solve::refusal;

/// A game with this many positions is always searched in full.
pub const FIRST_STAGE: usize = 1 << 13;
/// The search stops when no more than this is undecided, or the second share once its work has
/// been counted to take the time after it.
const NOTHING: f64 = 4.0 * UNDERFLOW;
const NEGLIGIBLE: f64 = 1e-20;
const PATIENT_SECONDS: f64 = 0.25;
/// Measured time to search one move.
const SECONDS_A_MOVE: f64 = 6e-8;
/// A stage before the last is solved only if that is predicted to take no longer than this.
const STAGE_SECONDS: f64 = 2.0;
/// The sweeps that may show that a stage leaves too much undecided to be worth solving.
const SCREENING_SWEEPS: usize = 12;

impl CustomGame {
    /// The graph as far as it is worth searching, with its odds if they were found on the way.
    pub(super) fn search(
        &self,
        last_positions: bool,
        options: &SolveOptions,
        context: &Context,
    ) -> Result<(Searched, Option<Odds>)> {
        if let Some(method) = options.forced().filter(|method| !method.is_for_chains()) {
            let others = Method::ALL.iter().filter(|method| method.is_for_chains());
            return Err(Error::invalid(format!(
                "`method={method}` is for the built-in games; with `rules`, choose among {}",
                others.map(Method::to_string).collect::<Vec<_>>().join(", ")
            )));
        }
        // Half of a time limit is kept for solving.
        let halfway =
            context.ends_at().map(|end| end - end.saturating_duration_since(Instant::now()) / 2);
        let (searching, untimed) = (
            &halfway.into_iter().fold(context.clone(), Context::deadline),
            &context.without_deadline(),
        );
        let (mut explorer, cap) =
            (Explorer::new(self, last_positions, searching), options.most_positions());
        let (mut most, mut solving_seconds, mut last_solved) = (FIRST_STAGE.min(cap), 0.0, None);
        let mut solves_stages = !options.is_exact() && options.max_positions.is_none();
        let mut negligible_stages = 0;
        let is_out_of_time = loop {
            match explorer.extend(most, u64::MAX, searching) {
                Err(error) if error.kind() == ErrorKind::TimedOut => break true,
                // Memory is a cap like any other, but for fractions.
                Err(_) if explorer.is_full && !options.is_exact() => break false,
                Err(error) => return Err(error),
                Ok(()) if explorer.is_closed() || most == cap => break false,
                Ok(()) => most = cap.min(2 * most),
            }
            // After two stages that leave next to nothing, the search goes on only in case it closes.
            let is_worth_solving = solves_stages
                && negligible_stages < 2
                && !explorer.rows().escapes(NEGLIGIBLE, SCREENING_SWEEPS);
            if is_worth_solving {
                let searched =
                    self.searched(explorer.graph(), options, untimed)?.with_aim(super::list::aim);
                match solve_stage(&searched, options, searching)? {
                    Some((odds, seconds)) => {
                        (last_solved, solving_seconds) =
                            (Some((searched, odds)), solving_seconds + seconds)
                    }
                    None => (solves_stages, solving_seconds) = (false, f64::INFINITY),
                }
            }
            let left = last_solved
                .as_ref()
                .and_then(|(_, odds): &(_, Odds)| Some(odds.unexplored.as_ref()?.chance));
            let Some(left) = left.filter(|left| left.upper <= NEGLIGIBLE) else { continue };
            negligible_stages += 1;
            let seconds = solving_seconds + SECONDS_A_MOVE * explorer.rows().size() as f64;
            if left.value <= NOTHING || seconds >= PATIENT_SECONDS {
                let (searched, odds) = last_solved.expect("it left so little");
                return Ok((searched, Some(odds)));
            }
        };
        match last_solved {
            _ if explorer.is_closed() => {}
            _ if options.is_exact() && !is_out_of_time => {
                return Err(refusal::unclosed("fractions need", cap));
            }
            Some((searched, odds)) if is_out_of_time || !solves_stages => {
                return Ok((searched, Some(Odds { timed_out: is_out_of_time, ..odds })));
            }
            _ => {}
        }
        Ok((self.searched(explorer.into_graph(), options, untimed)?, None))
    }
}

/// The odds and the seconds that were predicted for them, unless they are not to be had quickly.
fn solve_stage(
    searched: &Searched,
    options: &SolveOptions,
    context: &Context,
) -> Result<Option<(Odds, f64)>> {
    let (offers, plan) =
        agenda(searched, options, Patience { seconds: STAGE_SECONDS, has_deadline: false });
    let tried =
        plan.run(&offers, |odds| flows::grade(odds, searched.aim(), true), &context.quiet())?;
    let Some((odds, Grade::Good | Grade::Usable(_))) = tried.best else { return Ok(None) };
    let own = offers.iter().filter(|offer| offer.quote.method == odds.method);
    let seconds = own.map(|offer| offer.quote.seconds).sum();
    Ok(Some((own_odds(searched, odds), seconds)))
}
