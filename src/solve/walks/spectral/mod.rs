//! The spectral expansion: long games of independent players, at a cost that hardly grows with the
//! targets or the rounds.
//!
//! An *exponential* here is a function `factor^round * w^place` that a round carries into itself.
//! One player's probability of having finished is close to a sum of a few hundred, and
//! `hitting_time` proves how close. `race` sums the products of those probabilities over the
//! rounds, and `tail` bounds the rest. Each of the three begins with its proof.
//! Time: the logarithm of the rounds, times the square of the steps' range, times their period.
//! A drift towards the target multiplies it by the root of how far it outweighs the variance.
//!
//! The exponentials of one factor are mixed so that they obey the rules at the finish and at the
//! floor, which takes as many equations as the steps have range. The factors are the nodes of a
//! contour integral. The first few hundred rounds, the burn-in, are played plainly. Complex numbers
//! are balls, whose radius takes in all rounding.

mod band;
mod burn_in;
mod contour;
mod hitting_time;
mod modes;

mod race;
mod roots;
mod series;
mod sum;
mod tail;
#[cfg(test)]
mod tests;
mod walker;

use num_integer::Integer;

use self::contour::Contour;
use self::hitting_time::HittingTime;
use self::race::Race;
use self::series::Total;
use self::tail::{Rest, Span, Tail};
use self::walker::{Domain, Walker};
use crate::context::Context;
use crate::error::Result;
use crate::model::Walk;
use crate::number::estimate::Estimate;
use crate::solve::choose::{Budget, gave_up};
use crate::solve::method::Method;
use crate::solve::numeric::double_double::ROUNDING;
use crate::solve::problem::Problem;
use crate::solve::solution::Solution;

/// A contour that leaves more than this is tried again with more caution.
const GOOD_ERROR: f64 = 1e-15;
const CAUTIONS: [f64; 3] = [1.0, 3.0, 9.0];
/// The game counts as over when this proportion of it is left, and 100 times that of its mean.
const SPENT: f64 = 1e-15;
/// The expansion is no use past this many plain rounds.
const LONGEST_BURN_IN: f64 = 1e6;
/// A climb of e to this, times the rounds of an attempt, may be beyond a double's range.
const PAST_DOUBLES: f64 = 600.0;

/// Measured times: for a complex product and sum in double-doubles, for a real one, and for
/// one player's products of series.
const SECONDS_A_BALL: f64 = 1.3e-8;
const SECONDS_A_REAL: f64 = 1.2e-9;
const SECONDS_A_PLAYER: f64 = 6e-6;

/// A game of independent players, as the spectral expansion sees it.
pub struct Spectral<'a> {
    problem: &'a Problem<'a>,
    /// The different walkers; the players who can finish; and which walker each of those is.
    walkers: Vec<Walker>,
    players: Vec<usize>,
    seats: Vec<usize>,
    tail: Tail,
    /// The rounds that the exponentials must cover, which may be none.
    rounds: f64,
}

impl<'a> Spectral<'a> {
    pub fn of(problem: &'a Problem) -> Option<Self> {
        let model = problem.model;
        let walks =
            problem.walks.as_deref().filter(|_| model.draws.len() == model.players().len())?;
        let walker = |walk: &'a Walk| {
            let player = walk.copies[0];
            Some((Walker::of(model.draw_of(player), &model.tracks[player])?, walk))
        };
        let mut walkers = walks.iter().map(walker).collect::<Option<Vec<_>>>()?;
        walkers
            .sort_by_key(|(walker, _)| (Vec::from_iter(walker.die.steps_of(0)), walker.lowest()));
        let seat = |player| walkers.iter().position(|(_, walk)| walk.copies.contains(&player));
        let players = (0..model.players().len()).filter_map(|player| Some((player, seat(player)?)));
        let (players, seats): (Vec<_>, Vec<_>) = players.unzip();
        let walkers: Vec<_> = walkers.into_iter().map(|(walker, _)| walker).collect();
        let seated: Vec<_> = seats.iter().map(|&seat| &walkers[seat]).collect();
        let tail = Tail::of(&seated);
        let rounds = tail.rounds_needed(&seated, problem);
        let expansion = Self { problem, walkers, players, seats, tail, rounds };
        (rounds <= tail::MOST_ROUNDS).then_some(expansion)
    }

    /// Whether the mean length may be too large for a double.
    pub fn outlasts_doubles(&self) -> bool {
        self.walkers.iter().all(|walker| tail::climb_from_floor(walker) > PAST_DOUBLES)
    }

    /// The rounds after which all players' exponentials have turned full circle.
    fn period(&self) -> i64 {
        self.walkers.iter().fold(1, |period, walker| period.lcm(&walker.period()))
    }

    /// The last round of the burn-in, and the last that the exponentials must hold for.
    fn span(&self, caution: f64) -> [f64; 2] {
        let needed = |walker| Contour::new(walker, caution).burn_in(walker, self.period());
        let first = (caution * self.walkers.iter().map(needed).fold(0.0, f64::max)).ceil();
        [first, 2.0 * self.rounds.max(first + 2.0).ceil() + 2.0]
    }

    /// The seconds and the bytes.
    pub fn cost(&self) -> (f64, f64) {
        let band =
            |walker| Some(band::seconds(walker, self.tail.bottom(walker, self.seats.len())?));
        let (seconds, bytes) = self.cost_of_expansion(CAUTIONS[0]);
        (seconds + self.walkers.iter().filter_map(band).sum::<f64>(), bytes)
    }

    fn cost_of_expansion(&self, caution: f64) -> (f64, f64) {
        if self.rounds == 0.0 {
            return (0.0, 0.0);
        }
        let span @ [first, _] = self.span(caution);
        let mut seconds = if first > LONGEST_BURN_IN { f64::INFINITY } else { 0.0 };
        let mut bytes = 0.0;
        let of_walker = |walker| Contour::new(walker, caution).stretches(span);
        let stretches = self.walkers.iter().map(of_walker).fold(0.0, f64::max);
        for group in self.walkers.chunk_by(Walker::is_like) {
            let (walker, contour) = (&group[0], Contour::new(&group[0], caution));
            let (nodes, turns) = (contour.count(span), walker.period() as f64);
            let roots = (walker.down + walker.up) as f64;
            let places = walker.lowest().map_or(f64::MAX, |lowest| -lowest as f64);
            let cells = places.min(2.0 * burn_in::reach(walker, first));
            let factoring = if walker.domain == Domain::Open { 0.0 } else { roots / 8.0 };
            let a_turn = roots * (roots * (3.0 + factoring) + 60.0) + 300.0;
            let a_node = roots * (8.0 * roots + 600.0) + cells / 2.0 + turns * a_turn;
            let expansions = contour.stretches(span) + 2.0 * stretches * group.len() as f64;
            let balls = nodes * a_node + 50.0 * expansions * (turns * contour.alive(span));
            let reals = first * cells * walker.faces.len() as f64;
            seconds += SECONDS_A_BALL * balls + SECONDS_A_REAL * reals;
            bytes += 1200.0 * nodes * turns + 150.0 * cells + 200.0 * roots * roots;
        }
        let products = stretches * self.period() as f64 + first / 8.0;
        (seconds + SECONDS_A_PLAYER * products * self.seats.len() as f64, bytes)
    }

    pub fn solve(&self, budget: Budget) -> Result<Solution> {
        let (absorption, players) = (self.problem.absorption(), self.seats.len());
        let mut race = Race::at_start(&self.seats, self.problem.model.ties);
        if self.rounds > 0.0 {
            let times = self.hitting_times(budget)?.ok_or_else(gave_up)?;
            race.play(&times, self.period().into(), |race| self.is_over(race), budget.context)?;
        }
        let excursion = |walker| {
            let bottom = self.tail.bottom(walker, players);
            bottom.map(|bottom| band::excursion(walker, bottom as i64, budget.context)).transpose()
        };
        let excursions = self.walkers.iter().map(excursion).collect::<Result<Vec<_>>>()?;
        let excursions: Vec<_> = self.seats.iter().flat_map(|&seat| &excursions[seat]).collect();
        let seated: Vec<_> = self.seats.iter().map(|&seat| &self.walkers[seat]).collect();
        let (round, middle, error) = (race.round as f64, race.in_play.terms[0], race.in_play.error);
        let in_play = [(middle - error).next_down().max(0.0), (middle + error).next_up()];
        let rest = match (self.tail, &excursions[..]) {
            (Tail::Spent, _) => tail::spent(players, &absorption, round, in_play),
            (Tail::Steady, cycles) => tail::steady(&seated, cycles, round, in_play),
            (Tail::Endless, [only]) => tail::alone(seated[0], only),
            (Tail::Endless, _) => tail::endless(&seated, round, in_play),
        };
        self.solution(&race, in_play, &rest).ok_or_else(gave_up)
    }

    fn is_over(&self, race: &Race) -> bool {
        let (round, in_play) = (race.round as f64, race.in_play.size());
        let left = in_play * self.problem.absorption().longest_mean_after(round);
        let is_spent = in_play <= SPENT && left / race.rounds.value() <= 100.0 * SPENT;
        round >= self.rounds || self.tail == Tail::Spent && is_spent
    }

    /// Each walker's distribution, with as much caution as it takes and the allowance permits.
    fn hitting_times(&self, budget: Budget) -> Result<Option<Vec<HittingTime>>> {
        let (mut allowance, mut best) = (budget.allowance, None);
        for caution in CAUTIONS {
            allowance -= self.cost_of_expansion(caution).0;
            if caution > CAUTIONS[0] && allowance < 0.0 {
                break;
            }
            best = self.attempt(caution, budget.context)?.or(best);
            if best.as_ref().is_some_and(|all| all.iter().all(|own| own.of_contour <= GOOD_ERROR)) {
                break;
            }
        }
        Ok(best)
    }

    fn attempt(&self, caution: f64, context: &Context) -> Result<Option<Vec<HittingTime>>> {
        let (span @ [first, _], mut times) = (self.span(caution), Vec::new());
        for group in self.walkers.chunk_by(Walker::is_like).filter(|_| first <= LONGEST_BURN_IN) {
            context.report(times.len() as f64 / self.walkers.len() as f64)?;
            let Some(found) = hitting_time::find(group, caution, span, context)? else { break };
            times.extend(found);
        }
        Ok((times.len() == self.walkers.len()).then_some(times))
    }

    fn solution(&self, race: &Race, in_play: Span, rest: &Rest) -> Option<Solution> {
        let joined = |total: &Total, [least, most]: Span| {
            let (value, error) = (total.value(), 1.001 * total.error);
            let middle = value + least.midpoint(most);
            Estimate::between(value + (least - error), middle, value + (most + error))
        };
        let mut parts = vec![None; self.problem.accuracy.wins + 1];
        for ((&player, wins), &more) in self.players.iter().zip(&race.wins).zip(&rest.wins) {
            parts[player] = Some(joined(wins, more));
        }
        // Whatever has ended, and was not won by one player alone, was a tie.
        let alone: f64 = race.alone.iter().map(Total::value).sum();
        let error =
            race.alone.iter().fold(0.0, |sum, own| sum + 1.001 * own.error + 4.0 * ROUNDING);
        let [least, most] = [1.0 - alone - in_play[1] - error, 1.0 - alone - in_play[0] + error];
        parts[self.problem.accuracy.wins] =
            Some(Estimate::between(least, least.midpoint(most), most + rest.tie));
        // `Estimate::between` would pass over an error that is no number.
        let totals = race.wins.iter().chain(&race.alone).chain([&race.rounds, &race.squares]);
        let mut ends = totals.map(|total| total.value() + total.error).chain(rest.wins.concat());
        let (problem, accuracy) = (self.problem, &self.problem.accuracy);
        let solution = problem.bounds(Method::Waves, parts, joined(&Total::default(), rest.never));
        let square = accuracy.variance.then(|| joined(&race.squares, rest.squares));
        let solution = solution.with_moments(accuracy, joined(&race.rounds, rest.rounds), square);
        ends.all(f64::is_finite).then_some(solution)
    }
}
