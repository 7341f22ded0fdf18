//! What is known about one game. Each part is computed when it is first asked for.

mod class;
pub mod digits;
mod expect;
pub mod expression;
pub mod field;
pub mod inquiry;
mod ordered;
mod quantile;
pub mod sweep;

use std::sync::Arc;
use std::time::Instant;

use dashu_ratio::RBig;

use self::class::{Solved, Way};
use self::expression::{Expression, Name};
use self::field::Source;
use self::inquiry::Inquiry;
use crate::any_game::AnyGame;
use crate::compare::Agreement;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::Fault;
use crate::expr::number::Number;
use crate::expr::value::Value;
use crate::model::{Model, Player};
use crate::simulate::Tally;
use crate::solve::{Method, Odds};
use crate::study::games::case::Case;
use crate::theory::Survey;

/// The precision of real functions is doubled up to this many bits beyond what was asked for.
const MOST_EXTRA_BITS: usize = 4096;

/// How far to go for a digit or a comparison that the bounds leave open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    SharperBounds,
    FractionsIfSmall,
    Fractions,
}

pub struct Facts<'a> {
    pub case: Case,
    /// The game's place in its sweep, from 1.
    pub index: u64,
    /// The precision of real functions.
    pub bits: usize,
    pub inquiry: &'a Inquiry,
    odds: Option<Arc<Odds>>,
    /// When the time limit ends, for all solving of this game together.
    deadline: Option<Instant>,
    /// Whether the time limit has left a quantile or an expectation undefined.
    pub is_cut_short: bool,
    is_sharpened: bool,
    revision: u32,
    tally: Option<Arc<Tally>>,
    agreement: Option<Arc<Agreement>>,
    survey: Option<Survey>,
    endings: Option<expect::Endings>,
    /// Each share that was asked for, with its round.
    quantiles: Vec<(RBig, Value)>,
    /// The other games that an expression has named, as in `alice(n=7)`.
    pub neighbours: Vec<Self>,
}

fn cached<T>(slot: &mut Option<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    Ok(match slot {
        Some(known) => known,
        None => slot.insert(compute()?),
    })
}

fn is_final(odds: &Odds) -> bool {
    odds.method == Method::Exact || odds.timed_out || odds.unexplored.is_some()
}

impl<'a> Facts<'a> {
    pub fn new(case: Case, index: u64, inquiry: &'a Inquiry) -> Self {
        Self {
            case,
            index,
            bits: inquiry.bits,
            inquiry,
            odds: None,
            deadline: None,
            is_cut_short: false,
            is_sharpened: false,
            revision: 0,
            tally: None,
            agreement: None,
            survey: None,
            endings: None,
            quantiles: Vec::new(),
            neighbours: Vec::new(),
        }
    }

    pub fn with_survey(self, survey: Survey) -> Self {
        Self { survey: Some(survey), ..self }
    }

    pub fn odds(&mut self) -> Result<&Arc<Odds>> {
        if self.odds.is_none() {
            self.odds = self.solve(Way::AsAsked)?;
            // The game whose neighbour this is may have given its `timed_out` already.
            self.revision += u32::from(self.is_late());
        }
        Ok(self.odds.as_ref().expect("solving as asked gives odds or an error"))
    }

    /// The odds, if they have been asked for.
    pub fn known_odds(&self) -> Option<&Arc<Odds>> {
        self.odds.as_ref()
    }

    /// The odds, with their fractions if the inquiry says to compute them.
    pub fn odds_for_fractions(&mut self) -> Result<&Arc<Odds>> {
        if self.inquiry.fractions_on_demand && !self.odds.as_deref().is_some_and(is_final) {
            let way = if self.inquiry.solver.is_exact() { Way::AsAsked } else { Way::Exactly };
            let exact = self.solve(way)?;
            self.adopt(exact);
        }
        self.odds()
    }

    fn start_the_clock(&mut self) {
        let from_now = || Instant::now().checked_add(self.inquiry.time_limit?);
        self.deadline = self.deadline.or_else(from_now);
    }

    /// The inquiry's context, which ends with the time limit once the clock has been started.
    fn rest_of_the_time(&self) -> Context {
        self.deadline.into_iter().fold(self.inquiry.context.clone(), Context::deadline)
    }

    /// A value that the time limit cut short is undefined, as the mean length then is.
    fn unless_late(&mut self, value: Result<Value>) -> Result<Value> {
        match value {
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                // The field `timed_out` may have been read already.
                self.revision += u32::from(!std::mem::replace(&mut self.is_cut_short, true));
                self.inquiry.context.check().map(|()| Value::Null)
            }
            value => value,
        }
    }

    /// Whether the time limit has cost anything so far, here or in a neighbour.
    pub fn is_late(&self) -> bool {
        self.is_cut_short
            || self.odds.iter().any(|odds| odds.timed_out)
            || self.neighbours.iter().any(Self::is_late)
    }

    fn solve(&mut self, way: Way) -> Solved {
        let Inquiry { solver, solutions, .. } = self.inquiry;
        let context = self.rest_of_the_time();
        self.start_the_clock();
        let solve = |game: &AnyGame| {
            let options = solver.clone().context(context);
            let odds = match way {
                Way::AsAsked => Some(game.solve(&options)?),
                Way::Sharply => Some(game.solve(&options.sharp())?),
                Way::ExactlyIfSmall => game.solve_if_small(&options)?,
                Way::Exactly => Some(game.solve(&options.exact())?),
            };
            Ok(odds.map(Arc::new))
        };
        match solutions.as_ref().and_then(|solutions| Some((solutions, self.case.as_game()?))) {
            Some((solutions, game)) => {
                let member = class::representative(game);
                solutions.get(member, way, || solve(&AnyGame::BuiltIn(member.into())))
            }
            None => solve(self.case.any()),
        }
    }

    pub fn tally(&mut self) -> Result<&Arc<Tally>> {
        let simulate = || self.case.any().simulate(&self.inquiry.simulator_for(&self.case)?);
        cached(&mut self.tally, || simulate().map(Arc::new))
    }

    pub fn agreement(&mut self) -> Result<&Arc<Agreement>> {
        if self.agreement.is_none() {
            let (odds, tally) = (Odds::clone(self.odds()?), Tally::clone(self.tally()?));
            let agreement = Agreement::of(self.case.any(), odds, tally, &self.inquiry.context)?;
            self.agreement = Some(Arc::new(agreement));
        }
        Ok(self.agreement.as_ref().expect("it was just computed"))
    }

    pub fn survey(&mut self) -> Result<&Survey> {
        cached(&mut self.survey, || self.case.paper_game()?.survey(&self.inquiry.context))
    }

    /// Whether a player can win, from the chain; `None` if that cannot be told.
    pub fn can_win(&mut self, player: Player) -> Result<Option<bool>> {
        let Some(game) = self.case.as_game() else { return self.can_win_any_game(player) };
        if let (Some(agreement), Player::Bob) = (&self.agreement, player) {
            return Ok(agreement.bob_can_win);
        }
        match &self.survey {
            Some(survey) => Ok(Some([survey.alice_can_win, survey.bob_can_win][player.index()])),
            None => game.can_win(player, &self.inquiry.context).map(Some),
        }
    }

    fn can_win_any_game(&mut self, player: Player) -> Result<Option<bool>> {
        let (Some(model), player) = (self.case.model(), player.index()) else { return Ok(None) };
        if player >= model.players().len() || !model.may_win(player) {
            return Ok((player < model.players().len()).then_some(false));
        }
        loop {
            let odds = self.odds()?.clone();
            let chance = &odds.wins[player];
            match &chance.exact {
                Some(fraction) => return Ok(Some(!fraction.is_zero())),
                None if chance.bounds.lower > 0.0 => return Ok(Some(true)),
                None if self.refine(Effort::FractionsIfSmall, "")? => {}
                None => return Ok(None),
            }
        }
    }

    /// How often a solution has been replaced by a better one.
    pub fn revision(&self) -> u32 {
        self.revision + self.neighbours.iter().map(Self::revision).sum::<u32>()
    }

    /// Improves each solution by one step, and says whether there was one within `effort`.
    /// A refusal ends with `remedy`.
    pub fn refine(&mut self, effort: Effort, remedy: &str) -> Result<bool> {
        let before = self.revision();
        for neighbour in &mut self.neighbours {
            neighbour.refine(effort, remedy)?;
        }
        self.refine_endings(effort)?;
        if let Some(odds) = self.odds.clone().filter(|odds| !is_final(odds)) {
            let better = match (self.sharper_than(&odds)?, effort) {
                (Some(sharper), _) => Some(sharper),
                (None, Effort::SharperBounds) => None,
                (None, Effort::FractionsIfSmall) => self.try_solving(Way::ExactlyIfSmall)?,
                (None, Effort::Fractions) => {
                    self.case.any().check_exact_size().map_err(|_| self.unsettled(remedy))?;
                    self.solve(Way::Exactly)?.filter(|exact| !exact.timed_out)
                }
            };
            self.adopt(better);
        }
        Ok(self.revision() != before)
    }

    fn sharper_than(&mut self, odds: &Odds) -> Solved {
        // The bounds of an endless game narrow slowly, and only as far as the user asks.
        if std::mem::replace(&mut self.is_sharpened, true) || odds.is_wide {
            return Ok(None);
        }
        let width = |odds: &Odds| odds.wins[0].bounds.width();
        Ok(self.try_solving(Way::Sharply)?.filter(|sharper| width(sharper) <= 2.0 * width(odds)))
    }

    /// Solves in a way that is a bonus: only a cancellation is a failure.
    fn try_solving(&mut self, way: Way) -> Solved {
        match self.solve(way) {
            Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
            solved => Ok(solved.ok().flatten().filter(|odds| !odds.timed_out)),
        }
    }

    fn adopt(&mut self, odds: Option<Arc<Odds>>) {
        if odds.is_some() {
            // No value was read before a first solution, so that one revises nothing.
            self.revision += u32::from(self.odds.is_some());
            (self.odds, self.agreement) = (odds, None);
        }
    }

    fn unsettled(&self, remedy: &str) -> Error {
        let cause = match self.case.model().is_none_or(Model::is_finite) {
            true => "the game is too large for fractions;",
            false => "an endless game has no fractions; give a narrower `tolerance`, or",
        };
        Error::too_large(format!("the proven bounds cannot settle this, and {cause} {remedy}"))
    }

    /// Whether only its real functions keep an expression from being exact.
    pub fn is_exact_for(&self, expression: &Expression) -> bool {
        let is_exact = |facts: &Self| {
            facts.odds.iter().all(|odds| odds.method == Method::Exact)
                && facts.endings.iter().all(expect::Endings::are_exact)
        };
        !expression.is_sampled()
            && (!expression.needs(Source::Solver)
                || is_exact(self) && self.neighbours.iter().all(is_exact))
    }

    /// Doubles the precision of real functions, unless it is at its limit.
    pub fn add_bits(&mut self) -> bool {
        let most = self.inquiry.bits + MOST_EXTRA_BITS;
        let before = std::mem::replace(&mut self.bits, most);
        self.bits = most.min(2 * before);
        self.neighbours.iter_mut().for_each(|neighbour| neighbour.bits = self.bits);
        self.bits > before
    }

    pub fn look_up(&mut self, name: &Name, values: &[Number]) -> Result<Value> {
        match name {
            Name::Parameter(place) => Ok(self.case.point[*place].as_ref().into()),
            Name::Quantile(share) => self.quantile(&share.number(&self.case.point)?.ratio()),
            Name::Expect(argument) => {
                let mean = self.expect(argument);
                self.unless_late(mean)
            }
            Name::Field(field, _) if values.is_empty() => (field.read)(self),
            Name::Field(field, _) => self
                .neighbour(&name.changes(values))?
                .map_or(Ok(Value::Null), |facts| (field.read)(facts)),
        }
    }

    fn neighbour(&mut self, changes: &[(usize, Number)]) -> Result<Option<&mut Self>> {
        let Some(case) = self.inquiry.games.neighbour(&self.case, changes)? else {
            return Ok(None);
        };
        let known = self.neighbours.iter().position(|known| known.case.point == case.point);
        let place = known.unwrap_or_else(|| {
            let facts = Self::new(case, self.index, self.inquiry);
            self.neighbours.push(Self { bits: self.bits, ..facts });
            self.neighbours.len() - 1
        });
        Ok(Some(&mut self.neighbours[place]))
    }

    /// An expression's value. Solutions are refined for as long as their bounds leave it open.
    pub fn value(&mut self, expression: &Expression) -> Result<Value> {
        if let Some(number) = expression.as_parameter().and_then(|k| self.case.point[k].as_ref()) {
            return Ok(number.into());
        }
        let remedy = "compare with room to spare, as in abs(x - y) < 1e-9";
        loop {
            let before = self.revision();
            let outcome =
                expression.root.evaluate(self.bits, &mut |name, values| self.look_up(name, values));
            return match outcome {
                // A field that was read early on came from a solution that is now out of date.
                _ if self.revision() != before => continue,
                Ok(value) => Ok(value),
                Err(Fault::Undefined) => Ok(Value::Null),
                Err(Fault::Failed(error)) => Err(error),
                Err(Fault::Undecided) => {
                    let is_solved = expression.needs(Source::Solver) || expression.is_sampled();
                    if is_solved && self.refine(Effort::Fractions, remedy)? || self.add_bits() {
                        continue;
                    }
                    Err(Error::imprecise(format!(
                        "'{}' is too close to call from the digits that are known; {remedy}",
                        expression.text
                    )))
                }
            };
        }
    }

    pub fn holds(&mut self, condition: &Expression) -> Result<bool> {
        match self.value(condition)? {
            Value::Truth(truth) => Ok(truth),
            _ if self.is_late() => Err(Error::invalid(format!(
                "the time ran out before '{}' was settled; raise `time-limit`",
                condition.text
            ))),
            _ => Err(Error::invalid(format!(
                "'{}' uses a field that is undefined here; leave such games out with `where`",
                condition.text
            ))),
        }
    }
}
