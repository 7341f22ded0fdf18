//! The joint distribution of what a quantity reads of a finished game: from the solver, or from played games.

use std::sync::Arc;

use super::Record;
use crate::error::{ErrorKind, Result};
use crate::expr::{Binary, Form};
use crate::game::Game;
use crate::model::{Model, Outcome};
use crate::number::value::Value;
use crate::process::{Focus, Variable};
use crate::query::games::make_room;
use crate::query::{Event, Expression, Name, Node};
use crate::simulate::Simulation;
use crate::solve::{LengthOptions, Moments, SolveOptions, monomials};
use crate::table::Effort;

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
}

impl Ending {
    pub fn of(fate: Fate, probability: Value) -> Self {
        Self { fate, position: Vec::new(), rounds: None, moments: vec![probability] }
    }
}

impl Joint {
    fn new(game: &Game, focus: Focus, degree: u32, endings: Vec<Ending>) -> Self {
        Self {
            game: game.clone(),
            variables: game.variables().into(),
            monomials: monomials(&focus, degree),
            focus,
            endings,
        }
    }

    pub fn of_moments<T>(game: &Game, focus: Focus, degree: u32, rows: Vec<Moments<T>>) -> Self
    where
        Value: for<'a> From<&'a T>,
    {
        let outcomes = game.outcomes();
        let ending = |Moments { position, outcome, moments }: Moments<T>| {
            let unended = if outcome == outcomes.len() { Fate::Never } else { Fate::Beyond(0) };
            let fate = outcomes.get(outcome).copied().map_or(unended, Fate::Ended);
            Ending {
                fate,
                position,
                rounds: None,
                moments: moments.iter().map(Value::from).collect(),
            }
        };
        Self::new(game, focus, degree, rows.into_iter().map(ending).collect())
    }

    /// The games that were played with this focus. Those that were cut off had the fate `unfinished`.
    pub fn of_games(game: &Game, focus: &Focus, simulation: &Simulation, unfinished: Fate) -> Self {
        let (outcomes, width) =
            (game.outcomes(), focus.places.iter().max().map_or(0, |last| last + 1));
        let ending = |key: &[i64], games: u64| {
            let mut position = vec![0; width];
            focus.places.iter().zip(&key[2..]).for_each(|(&place, &word)| position[place] = word);
            Ending {
                position,
                rounds: Some(key[1] as u64),
                ..Ending::of(Fate::Ended(outcomes[key[0] as usize]), Value::whole(games))
            }
        };
        let cut = (simulation.unfinished > 0)
            .then(|| Ending::of(unfinished, Value::whole(simulation.unfinished)));
        Self::new(
            game,
            Focus::on(focus.places.clone()),
            0,
            simulation.endings.iter().map(|(key, &games)| ending(key, games)).chain(cut).collect(),
        )
    }

    pub fn is_exact(&self) -> bool {
        self.endings
            .iter()
            .flat_map(|ending| &ending.moments)
            .all(|moment| matches!(moment, Value::Exact(_) | Value::Small(_)))
    }
}

impl Record<'_> {
    /// The places of the last position that a quantity reads, and whether it reads the length.
    pub fn focus_of(&self, quantity: &Expression) -> Result<Focus> {
        let (variables, mut focus, mut waiting) =
            (self.case.game()?.variables(), Focus::default(), vec![&*quantity.root]);
        let places = |node: &Node| match node.form {
            Form::Name(Name::Position(variable, _), _) => {
                variables.get(variable).map(|variable| variable.places.clone())
            }
            _ => None,
        };
        while let Some(node) = waiting.pop() {
            // A fixed index needs only its own entry of a list.
            let entry = match &node.form {
                Form::Entry(pair) => {
                    places(&pair[0]).and_then(|mut list| list.nth(self.fixed_index(&pair[1])?))
                }
                _ => None,
            };
            focus.places.extend(entry.into_iter().chain(places(node).unwrap_or_default()));
            focus.rounds |= matches!(node.form, Form::Name(Name::Rounds, _));
            waiting.extend(node.children().into_iter().filter(|_| entry.is_none()));
        }
        focus.places.sort_unstable();
        focus.places.dedup();
        Ok(focus)
    }

    fn fixed_index(&self, index: &Node) -> Option<usize> {
        let is_fixed = index.names().all(|name| name.parameter().is_some())
            && !index.walk().any(|part| matches!(part.form, Form::Local(_)));
        let lookup = &mut |name: &Name, _: &[_]| {
            Ok(name.parameter().and_then(|place| self.case.point[place].as_ref()).into())
        };
        is_fixed.then(|| index.whole(lookup).ok()?.try_into().ok())?
    }

    /// The focus and the degree with which moments give the mean of this power of a quantity, if any
    /// do. The power 0 asks for its whole distribution.
    pub fn scores_of(&self, quantity: &Expression, power: u32) -> Result<Option<(Focus, u32)>> {
        let (variables, focus) = (self.case.game()?.variables(), self.focus_of(quantity)?);
        let degree = |with_totals: bool| {
            let is_score = |name: &Name| match name {
                Name::Position(variable, _) => {
                    with_totals
                        && variables.get(*variable).is_some_and(|variable| variable.is_total)
                }
                name => matches!(name, Name::Rounds),
            };
            let degree = quantity.root.degree(&is_score)?;
            (degree == 0 || (1..=2).contains(&degree.saturating_mul(power))).then(|| degree * power)
        };
        let is_total = |place: &usize| {
            variables.iter().any(|variable| variable.is_total && variable.places.contains(place))
        };
        let (rewards, places) = focus.places.iter().copied().partition(is_total);
        Ok(degree(true)
            .map(|degree| (Focus { places, rewards, rounds: focus.rounds }, degree))
            .or(degree(false).map(|degree| (focus, degree))))
    }

    /// The solver's distribution for this power of a quantity, unless the positions are endless.
    pub fn joint(&mut self, quantity: &Expression, power: u32) -> Result<Option<Arc<Joint>>> {
        let game = &self.case.game()?.clone();
        let joint = match self.scores_of(quantity, power)? {
            None => {
                return Ok(self
                    .by_round(quantity)?
                    .inspect(|joint| self.has_rough_rounds |= !joint.is_exact())
                    .map(Arc::new));
            }
            Some((focus, _)) if focus == Focus::default() => {
                return Ok(Some(self.by_outcome()?.into()));
            }
            Some((focus, degree)) => {
                let count = monomials(&focus, degree).len();
                if let Some(known) = self
                    .joints
                    .iter()
                    .find(|known| known.focus == focus && known.monomials.len() >= count)
                {
                    return Ok(Some(known.clone()));
                }
                self.start_the_clock();
                let rows = game
                    .check_finite("")
                    .is_ok()
                    .then(|| game.moments(&focus, degree, &self.solver_for_quantities()))
                    .transpose()?;
                rows.map(|rows| Joint::of_moments(game, focus, degree, rows))
            }
        };
        let joint = joint.map(Arc::new);
        self.joints.extend(joint.clone());
        Ok(joint)
    }

    fn solver_for_quantities(&self) -> SolveOptions {
        let query = &self.session.query;
        let mut solver = query.solver.clone().context(self.rest_of_the_time());
        let is_one_of_many = query.case.is_none() && self.joint_effort < Effort::FractionsIfSmall;
        solver.unasked_seconds = Some(UNASKED_SECONDS[usize::from(is_one_of_many)]);
        match self.joint_effort {
            Effort::Fractions => solver.exact(),
            Effort::SharperBounds if query.options.float => solver,
            _ => solver.exact_if_small(),
        }
    }

    fn by_outcome(&mut self) -> Result<Joint> {
        let (solution, game) = (self.solution()?.clone(), self.case.game()?);
        let event =
            |outcome| if outcome == Outcome::Draw { Event::Tie } else { Event::Win(outcome) };
        let ended = game.outcomes().into_iter().map(|outcome| {
            Ending::of(Fate::Ended(outcome), event(outcome).probability(&solution).into())
        });
        let never = (solution.never.bounds.upper > 0.0)
            .then(|| Ending::of(Fate::Never, (&solution.never).into()));
        Ok(Joint::new(game, Focus::default(), 0, ended.chain(never).collect()))
    }

    /// The endings of each round, until what is left is negligible or the quantity is known on it.
    fn by_round(&mut self, quantity: &Expression) -> Result<Option<Joint>> {
        let (game, places) =
            (&self.case.game()?.clone(), Focus::on(self.focus_of(quantity)?.places));
        if !places.places.is_empty() && game.check_finite("").is_err() {
            return Ok(None);
        }
        self.start_the_clock();
        let mut options = LengthOptions::default().context(self.rest_of_the_time().quiet());
        if self.session.query.solver.is_exact() || self.joint_effort == Effort::Fractions {
            options = options.exact();
        }
        let (mut joint, mut never) = (Joint::new(game, places.clone(), 0, Vec::new()), None);
        for horizon in HORIZONS {
            let (kinds, mut next) = match game.endings_by_round(horizon, &places, &options) {
                Err(error) if error.kind() == ErrorKind::TooLarge && horizon > HORIZONS[0] => break,
                found => found?,
            };
            let (mut endings, outcomes, context) =
                (Vec::new(), game.outcomes(), self.rest_of_the_time());
            for round in 1..=horizon {
                let mut probabilities = next(&context)?;
                let ended = probabilities.pop().expect("the sum comes last");
                for (kind, probability) in
                    kinds.iter().zip(&probabilities).filter(|(_, p)| p.bounds.upper > 0.0)
                {
                    make_room(&context, endings.len(), BYTES_AN_ENDING)?;
                    let ending =
                        Ending::of(Fate::Ended(outcomes[kind.outcome]), probability.into());
                    endings.push(Ending {
                        position: kind.position.clone(),
                        rounds: Some(round),
                        ..ending
                    });
                }
                let is_known =
                    round.is_power_of_two() && self.is_known_beyond(&joint, quantity, round);
                let is_over = ended.exact.as_ref().is_some_and(|ended| ended.0.is_one())
                    || game.model().and_then(Model::most_rounds) == Some(round);
                if !is_known && !is_over && round < horizon {
                    continue;
                }
                // What never ends is told apart only if it must be, since that takes a whole solution.
                if !is_known && !is_over && game.model().is_none_or(Model::may_never_end) {
                    never = Some(self.solution()?.clone())
                        .filter(|solution| solution.never.bounds.lower > 0.0);
                }
                let never = never
                    .as_ref()
                    .map(|solution| &solution.never)
                    .filter(|_| !is_known && !is_over);
                let mut left = Value::Small(1);
                for part in [&ended].into_iter().chain(never) {
                    left = Binary::Subtract
                        .apply(left, part.into(), self.bits)
                        .and_then(|left| Binary::Max.apply(left, Value::Small(0), 0))
                        .unwrap_or(Value::Null);
                }
                let is_negligible =
                    left.ends().is_none_or(|(lower, _)| lower.to_f64().value() <= NEGLIGIBLE);
                endings.extend(never.map(|never| Ending::of(Fate::Never, never.into())));
                endings.extend((!is_over).then(|| Ending::of(Fate::Beyond(round), left)));
                joint.endings = endings;
                if is_known || is_over || is_negligible {
                    return Ok(Some(joint));
                }
                break;
            }
        }
        Ok(Some(joint))
    }

    /// Forgets the distributions that `effort` might make exact.
    pub(super) fn refine_joints(&mut self, effort: Effort) {
        let is_whole =
            |joint: &Joint| joint.endings.iter().all(|ending| ending.fate != Fate::Beyond(0));
        let is_rough = self.has_rough_rounds
            || self.joints.iter().any(|joint| !joint.is_exact() && is_whole(joint));
        if is_rough && self.joint_effort < effort {
            (self.joint_effort, self.has_rough_rounds) = (effort, false);
            self.joints.retain(|joint| joint.is_exact() || !is_whole(joint));
            self.revision += 1;
        }
    }
}
