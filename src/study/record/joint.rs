//! The joint distribution of what a quantity reads of a finished game: from the solver, or from played games.

use std::iter::zip;
use std::sync::Arc;

use itertools::Itertools;

use super::Record;
use crate::error::{ErrorKind, Result};
use crate::expr::Binary::{Max, Subtract};
use crate::expr::Form;
use crate::game::Game;
use crate::model::{Model, Outcome};
use crate::number::value::Value;
use crate::process::{Focus, Variable, totals_but};
use crate::query::{Event, Expression, Name, Node, at, make_room};
use crate::simulate::Simulation;
use crate::solve::{LengthOptions, Moments, Quantity, SolveOptions, monomials};
use crate::table::Effort::{self, Fractions, FractionsIfSmall, SharperBounds};

/// The time that the fractions of a mean may take unasked: for one game, and for each of a table.
const UNASKED_SECONDS: [f64; 2] = [1.0, 0.01];

/// The rounds are followed this far in turn, since a method is chosen for their number. They stop
/// when no more than the second number is still in play, which is near what doubles can tell.
const HORIZONS: [u64; 5] = [64, 512, 4096, 32_768, 262_144];
const NEGLIGIBLE: f64 = 1e-13;

/// Endings that are listed round by round take about this many bytes each.
const BYTES_AN_ENDING: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Ended(Outcome),
    Never,
    /// All that is not listed. It lasts more than so many rounds, and nothing else is known of it.
    Beyond(u64),
}

pub struct Ending {
    pub fate: Fate,
    pub position: Vec<i64>,
    pub rounds: Option<u64>,
    /// For each monomial, its mean on this ending. The first is the probability, or a count of games.
    pub moments: Vec<Value>,
}

pub struct Joint {
    pub game: Game,
    pub variables: Vec<Variable>,
    pub focus: Focus,
    /// The products of the focus's scores whose means are known.
    pub monomials: Vec<Vec<usize>>,
    pub endings: Vec<Ending>,
    /// Whether the endings are those of played games, and come with counts.
    pub is_of_games: bool,
}

impl Ending {
    pub fn of(fate: Fate, probability: Value) -> Self {
        Self { fate, position: Vec::new(), rounds: None, moments: vec![probability] }
    }
}

impl Joint {
    fn new(game: &Game, focus: Focus, degree: u32, endings: Vec<Ending>) -> Self {
        let (variables, monomials) = (game.variables().into(), monomials(&focus, degree));
        Self { game: game.clone(), variables, monomials, focus, endings, is_of_games: false }
    }

    pub fn of_moments(
        game: &Game,
        focus: Focus,
        degree: u32,
        rows: Vec<Moments<impl Into<Value>>>,
    ) -> Self {
        let fates: Vec<_> =
            game.outcomes().into_iter().map(Fate::Ended).chain([Fate::Never]).collect();
        let ending = |Moments { position, outcome, moments }: Moments<_>| {
            let fate = fates.get(outcome).copied().unwrap_or(Fate::Beyond(0));
            Ending {
                fate,
                position,
                rounds: None,
                moments: moments.into_iter().map_into().collect(),
            }
        };
        Self::new(game, focus, degree, rows.into_iter().map(ending).collect())
    }

    /// The games that were played with this focus. Those that were cut off had the fate `cut`.
    pub fn of_games(game: &Game, focus: Focus, simulation: &Simulation, cut: Fate) -> Self {
        let (outcomes, width) = (game.outcomes(), focus.places.last().map_or(0, |last| last + 1));
        let mut endings = Vec::new();
        for (key, &games) in &simulation.endings {
            let mut position = vec![0; width];
            focus.places.iter().zip(&key[2..]).for_each(|(&place, &word)| position[place] = word);
            let ending = Ending::of(Fate::Ended(outcomes[key[0] as usize]), Value::whole(games));
            endings.push(Ending { position, rounds: Some(key[1] as u64), ..ending });
        }
        if simulation.unfinished > 0 {
            endings.push(Ending::of(cut, Value::whole(simulation.unfinished)));
        }
        Self { is_of_games: true, ..Self::new(game, Focus::on(focus.places), 0, endings) }
    }

    pub fn is_exact(&self) -> bool {
        let mut moments = self.endings.iter().flat_map(|ending| &ending.moments);
        moments.all(|moment| matches!(moment, Value::Exact(_) | Value::Small(_)))
    }
}

impl Record<'_> {
    /// The places of the last position that some quantities read, and whether they read the length.
    pub fn focus_of(&self, quantities: &[&Expression]) -> Result<Focus> {
        let (variables, mut focus) = (self.case.game()?.variables(), Focus::default());
        let places = |node: &Node| {
            let Form::Name(Name::Position(variable, _), _) = node.form else { return None };
            Some(variables.get(variable)?.places.clone())
        };
        // A fixed index needs only its own entry of a list.
        let fixed_entry = |node: &Node| {
            let Form::Entry(pair) = &node.form else { return None };
            places(&pair[0])?.nth(self.fixed_index(&pair[1])?)
        };
        let mut waiting: Vec<_> = quantities.iter().map(|quantity| &*quantity.root).collect();
        while let Some(node) = waiting.pop() {
            let entry = fixed_entry(node);
            focus.places.extend(entry.into_iter().chain(places(node).unwrap_or_default()));
            focus.rounds |= matches!(node.form, Form::Name(Name::Rounds, _));
            waiting.extend(node.children().into_iter().filter(|_| entry.is_none()));
        }
        Ok(Focus { places: focus.places.into_iter().sorted().dedup().collect(), ..focus })
    }

    fn fixed_index(&self, index: &Node) -> Option<usize> {
        let is_fixed = index.names().all(|name| name.parameter().is_some())
            && !index.walk().any(|part| matches!(part.form, Form::Local(_)));
        is_fixed.then(|| index.whole(&mut at(&self.case.point)).ok()?.try_into().ok())?
    }

    /// The focus and the degree with which moments give the mean of this power of a quantity, if any
    /// do. The power 0 asks for its whole distribution.
    pub fn scores_of(&self, quantity: &Expression, power: u32) -> Result<Option<(Focus, u32)>> {
        let (variables, focus) = (self.case.game()?.variables(), self.focus_of(&[quantity])?);
        let degree = |is_score: &dyn Fn(&Name) -> bool| {
            let degree = quantity.root.degree(is_score)?;
            (degree == 0 || (1..=2).contains(&degree.saturating_mul(power))).then(|| degree * power)
        };
        let is_length = |name: &Name| matches!(name, Name::Rounds);
        let is_total = |name: &Name| match name {
            Name::Position(variable, _) => variables.get(*variable).is_some_and(|x| x.is_total),
            _ => false,
        };
        let Some(degree) = degree(&|name| is_length(name) || is_total(name)) else {
            return Ok(degree(&is_length).map(|degree| (focus, degree)));
        };
        let totals = totals_but(&variables, &[]);
        let (rewards, places) = focus.places.iter().partition(|place| totals.contains(place));
        Ok(Some((Focus { places, rewards, ..focus }, degree)))
    }

    /// The solver's distribution for this power of a quantity, unless the positions are endless.
    pub fn joint(&mut self, quantity: &Expression, power: u32) -> Result<Option<Arc<Joint>>> {
        let Some((focus, degree)) = self.scores_of(quantity, power)? else {
            let joint = self.by_round(quantity)?;
            self.has_rough_rounds |= joint.as_ref().is_some_and(|joint| !joint.is_exact());
            return Ok(joint.map(Arc::new));
        };
        if focus == Focus::default() {
            return Ok(Some(self.by_outcome()?.into()));
        }
        let count = monomials(&focus, degree).len();
        let serves = |known: &&Arc<Joint>| known.focus == focus && known.monomials.len() >= count;
        if let Some(known) = self.joints.iter().find(serves) {
            return Ok(Some(known.clone()));
        }
        self.start_the_clock();
        let game = self.case.game()?;
        if game.check_finite("").is_err() {
            return Ok(None);
        }
        let rows = game.moments(&focus, degree, &self.solver_for_quantities())?;
        self.joints.push(Joint::of_moments(game, focus, degree, rows).into());
        Ok(self.joints.last().cloned())
    }

    fn solver_for_quantities(&self) -> SolveOptions {
        let mut solver = self.query.solver.clone().context(self.rest_of_the_time());
        let is_one_of_many = self.query.case.is_none() && self.joint_effort < FractionsIfSmall;
        solver.unasked_seconds = Some(UNASKED_SECONDS[usize::from(is_one_of_many)]);
        match self.joint_effort {
            Fractions => solver.exact(),
            SharperBounds if self.query.options.float => solver,
            _ => solver.exact_if_small(),
        }
    }

    fn by_outcome(&mut self) -> Result<Joint> {
        let (solution, game) = (self.solution()?.clone(), self.case.game()?);
        let mut endings = Vec::new();
        for outcome in game.outcomes() {
            let event = if outcome == Outcome::Draw { Event::Tie } else { Event::Win(outcome) };
            endings.push(Ending::of(Fate::Ended(outcome), event.probability(&solution).into()));
        }
        if solution.never.bounds.upper > 0.0 {
            endings.push(Ending::of(Fate::Never, (&solution.never).into()));
        }
        Ok(Joint::new(game, Focus::default(), 0, endings))
    }

    /// The endings of each round, until what is left is negligible or the quantity is known on it.
    fn by_round(&mut self, quantity: &Expression) -> Result<Option<Joint>> {
        let game = &self.case.game()?.clone();
        let focus = Focus::on(self.focus_of(&[quantity])?.places);
        if !focus.places.is_empty() && game.check_finite("").is_err() {
            return Ok(None);
        }
        self.start_the_clock();
        let (context, outcomes) = (self.rest_of_the_time(), game.outcomes());
        let mut options = LengthOptions::default().context(context.quiet());
        if self.query.solver.is_exact() || self.joint_effort == Fractions {
            options = options.exact();
        }
        let mut joint = Joint::new(game, focus.clone(), 0, Vec::new());
        for horizon in HORIZONS {
            let (kinds, mut next) = match game.endings_by_round(horizon, &focus, &options) {
                Err(error) if error.kind() == ErrorKind::TooLarge && horizon > HORIZONS[0] => break,
                found => found?,
            };
            joint.endings.clear();
            for round in 1..=horizon {
                let mut probabilities = next(&context)?;
                let ended = probabilities.pop().expect("the sum comes last");
                for (kind, p) in zip(&kinds, &probabilities).filter(|(_, p)| p.bounds.upper > 0.0) {
                    make_room(&context, joint.endings.len(), BYTES_AN_ENDING)?;
                    let ending = Ending::of(Fate::Ended(outcomes[kind.outcome]), p.into());
                    let position = kind.position.clone();
                    joint.endings.push(Ending { position, rounds: Some(round), ..ending });
                }
                let is_last = game.model().and_then(Model::most_rounds) == Some(round);
                if is_last || ended.exact.as_ref().is_some_and(|ended| ended.0.is_one()) {
                    return Ok(Some(joint));
                }
                let is_known =
                    round.is_power_of_two() && self.is_known_beyond(&joint, quantity, round);
                if is_known || round == horizon {
                    let left = self.unended(&ended, !is_known, &mut joint)?;
                    let least = left.ends().map_or(0.0, |(lower, _)| lower.to_f64().value());
                    joint.endings.push(Ending::of(Fate::Beyond(round), left));
                    if is_known || least <= NEGLIGIBLE {
                        return Ok(Some(joint));
                    }
                }
            }
        }
        Ok(Some(joint))
    }

    /// The probability of the games that have not `ended`. Those that never do are told `apart`, as
    /// an ending of their own, only if they must be, since that takes a whole solution.
    fn unended(&mut self, ended: &Quantity, apart: bool, joint: &mut Joint) -> Result<Value> {
        let mut parts = vec![Value::from(ended)];
        if apart && joint.game.model().is_none_or(Model::may_never_end) {
            let never = Some(&self.solution()?.never).filter(|never| never.bounds.lower > 0.0);
            parts.extend(never.map(Value::from));
            joint.endings.extend(never.map(|never| Ending::of(Fate::Never, never.into())));
        }
        let less = |all, part| Max.apply(Subtract.apply(all, part, self.bits)?, Value::Small(0), 0);
        Ok(parts.into_iter().try_fold(Value::Small(1), less).unwrap_or(Value::Null))
    }

    /// Forgets the distributions that `effort` might make exact.
    pub(super) fn refine_joints(&mut self, effort: Effort) {
        let is_whole = |joint: &Joint| joint.endings.iter().all(|x| x.fate != Fate::Beyond(0));
        let is_rough = |joint: &Arc<Joint>| !joint.is_exact() && is_whole(joint);
        let any_is_rough = self.has_rough_rounds || self.joints.iter().any(is_rough);
        if any_is_rough && self.joint_effort < effort {
            (self.joint_effort, self.has_rough_rounds) = (effort, false);
            self.joints.retain(|joint| !is_rough(joint));
            self.revision += 1;
        }
    }
}
