//! The order of the candidates, and the one loop that tries them.

use super::{Budget, Candidate, Cost, MAX_SECONDS, UNNOTICED_SECONDS};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::solve::method::Method;

/// A candidate gives up when it has taken this many times its prediction, and as long as the next.
const OVERRUN: f64 = 4.0;
/// A slow game often ends early by luck of its lattice, so a gradual candidate gets a trial: this
/// proportion of the best candidate's time, and at most the second number.
const TRIAL_PROPORTION: f64 = 0.05;
const TRIAL_SECONDS: f64 = 0.1;
/// The most that is spent on one more candidate when a usable answer is in hand.
const POLISHING_SECONDS: f64 = 60.0;

/// How long the user will wait.
#[derive(Clone, Copy, Debug)]
pub struct TimeBudget {
    /// A candidate that predicts more is too slow.
    pub seconds: f64,
    /// Whether a deadline will stop the work. Then nothing is lost by trying slow candidates too.
    pub has_deadline: bool,
}

impl TimeBudget {
    pub const USUAL: Self = Self { seconds: MAX_SECONDS, has_deadline: false };
}

/// How good an answer is. The better comes first, and each number is the width of the bounds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Grade {
    Good,
    /// It keeps the usual promises, but misses a narrow tolerance or the variance.
    Usable(f64),
    Wide(f64),
    /// It lacks the mean.
    Incomplete(f64),
}

/// What came of a plan.
pub struct Tried<T> {
    pub best: Option<(T, Grade)>,
    /// The first refusal that a candidate gave, as for lack of memory.
    pub refusal: Option<Error>,
    pub timed_out: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    candidate: usize,
    pub cost: Cost,
    pub allowance: f64,
}

/// The methods that a game will be solved by, in the order in which they are tried.
///
/// It prints as a table of all that were weighed, with the predicted time and memory of each.
///
/// ```
/// use chipgame::{Game, Method, SolveOptions};
///
/// let plan = Game::new(2, 5, 100_003, 100_003)?.plan(&SolveOptions::default())?;
/// assert_eq!(plan.method(), Some(Method::Front));
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) too_slow: Vec<Cost>,
    /// A bound on the game's positions, and its moves, for the heading.
    pub(crate) size: [f64; 2],
}

/// Candidates, and the plan for them.
pub struct Queue<'a, T> {
    pub candidates: Vec<Candidate<'a, T>>,
    pub plan: Plan,
}

impl<'a, T> Queue<'a, T> {
    pub fn of(candidates: Vec<Candidate<'a, T>>, time_budget: TimeBudget) -> Self {
        let costs = candidates.iter().map(|candidate| candidate.cost).collect();
        Self { plan: Plan::in_order(costs, time_budget), candidates }
    }

    /// Tries the candidates in turn, until one gives a good answer or the time is up.
    pub fn run(&self, grade: impl Fn(&T) -> Grade, context: &Context) -> Result<Tried<T>> {
        let mut tried = Tried { best: None, refusal: None, timed_out: false };
        for &Step { candidate, cost, allowance } in &self.plan.steps {
            let so_far = tried.best.as_ref().map(|(_, grade)| *grade);
            if matches!(so_far, Some(Grade::Usable(_))) && cost.seconds > POLISHING_SECONDS {
                continue;
            }
            let bytes = if cost.is_gradual { 0 } else { cost.bytes as u64 };
            let budget = Budget { cost, allowance, context };
            let answer =
                context.reserve(bytes).and_then(|()| (self.candidates[candidate].run)(budget));
            match answer.map(|answer| (grade(&answer), answer)) {
                Ok((grade, answer)) if so_far.is_none_or(|best| grade < best) => {
                    tried.best = Some((answer, grade));
                    if grade == Grade::Good {
                        break;
                    }
                }
                Ok(_) => {}
                Err(error) => match error.kind() {
                    ErrorKind::TooLarge => tried.refusal = tried.refusal.or(Some(error)),
                    // It gave up, or met the deadline.
                    ErrorKind::TimedOut => {}
                    _ => return Err(error),
                },
            }
            if context.time_left().is_some_and(|left| left.is_zero()) {
                tried.timed_out = true;
                break;
            }
        }
        Ok(tried)
    }

    /// The answer to a question that has no partial ones. `otherwise` says why there is none.
    pub fn answer(&self, context: &Context, otherwise: impl FnOnce() -> Error) -> Result<T> {
        let Tried { best, refusal, .. } = self.run(|_| Grade::Good, context)?;
        let refusal = || context.check().err().or(refusal).unwrap_or_else(otherwise);
        best.map(|(answer, _)| answer).ok_or_else(refusal)
    }
}

impl Plan {
    /// The affordable candidates, by preference and then by seconds.
    fn in_order(costs: Vec<Cost>, time_budget: TimeBudget) -> Self {
        let step = |(candidate, cost)| Step { candidate, cost, allowance: f64::INFINITY };
        let mut all: Vec<_> = costs.into_iter().enumerate().map(step).collect();
        let gradual = all.iter().find(|step| step.cost.is_gradual).copied();
        all.sort_by(|Step { cost: x, .. }, Step { cost: y, .. }| {
            x.preference.cmp(&y.preference).then(x.seconds.total_cmp(&y.seconds))
        });
        let needs = |cost: Cost| cost.seconds.min(cost.allowance.unwrap_or(f64::MAX));
        let is_affordable = |step: &Step| needs(step.cost) <= time_budget.seconds;
        let (mut steps, mut slow): (Vec<_>, Vec<_>) = all.into_iter().partition(is_affordable);
        for index in 0..steps.len() {
            steps[index].allowance = allowance(&steps[index..], time_budget);
        }
        let too_slow = slow.iter().map(|step| step.cost).collect();
        if time_budget.has_deadline {
            // A gradual candidate makes the most of too short a time.
            slow.sort_by_key(|step| !step.cost.is_gradual);
            steps.extend(slow);
        }
        let best = steps.first().map(|step| step.cost);
        if best.is_none_or(|best| !best.is_gradual && best.seconds > UNNOTICED_SECONDS) {
            let allowance =
                TRIAL_SECONDS.min(best.map_or(f64::MAX, |best| TRIAL_PROPORTION * best.seconds));
            steps.splice(..0, gradual.map(|step| Step { allowance, ..step }));
        }
        Self { steps, too_slow, size: [f64::INFINITY; 2] }
    }

    /// The predicted seconds of the quickest candidate that is too slow.
    pub(crate) fn quickest_refused(&self) -> Option<f64> {
        self.too_slow.iter().map(|cost| cost.seconds).reduce(f64::min)
    }

    /// The method that is expected to give the answer, or `None` if all are too slow.
    pub fn method(&self) -> Option<Method> {
        self.expected().map(|cost| cost.method)
    }

    /// That method's predicted seconds, on one core of an ordinary machine.
    pub fn seconds(&self) -> Option<f64> {
        self.expected().map(|cost| cost.seconds)
    }

    fn expected(&self) -> Option<Cost> {
        self.steps.iter().find(|step| step.cost.seconds <= step.allowance).map(|step| step.cost)
    }
}

/// The time after which the first of these steps gives way to the others.
fn allowance(steps: &[Step], time_budget: TimeBudget) -> f64 {
    let own = steps[0].cost;
    // The styles of one floating-point method are slow on the same games.
    let is_rival = |next: &&Step| next.cost.method != own.method || own.method == Method::Exact;
    let rival = steps[1..].iter().find(is_rival);
    let next = rival.map_or(OVERRUN * time_budget.seconds, |next| next.cost.seconds);
    own.allowance.unwrap_or(next.max(OVERRUN * own.seconds).max(UNNOTICED_SECONDS))
}

#[cfg(test)]
mod tests {
    use super::super::Preference;
    use super::*;

    fn cost(method: Method, seconds: f64) -> Cost {
        Cost { is_gradual: method == Method::Front, ..Cost::new(method, "", (seconds, 0.0)) }
    }

    fn order(costs: &[Cost], time_budget: TimeBudget) -> Vec<(Method, f64)> {
        let plan = Plan::in_order(costs.into(), time_budget);
        plan.steps.iter().map(|step| (step.cost.method, step.allowance)).collect()
    }

    #[test]
    fn preference_comes_before_speed_and_each_gives_way_to_the_next() {
        let careful = cost(Method::Eliminate, 0.5).preferred_if(true, Preference::AllDigits);
        let costs = [
            cost(Method::Exact, 7.0),
            cost(Method::Dense, 1.0),
            careful,
            cost(Method::Iterate, 1e4),
        ];
        let expected = [(Method::Eliminate, 2.0), (Method::Dense, 7.0), (Method::Exact, 14_400.0)];
        assert_eq!(order(&costs, TimeBudget::USUAL), expected);
    }

    #[test]
    fn a_gradual_candidate_gets_a_trial_and_any_time_that_is_too_short() {
        let costs = [cost(Method::Front, 1e5), cost(Method::Eliminate, 40.0)];
        assert_eq!(
            order(&costs, TimeBudget::USUAL),
            [(Method::Front, 0.1), (Method::Eliminate, 14_400.0)]
        );
        let hurried = order(&costs, TimeBudget { seconds: 1.0, has_deadline: true });
        assert_eq!(hurried, [(Method::Front, f64::INFINITY), (Method::Eliminate, f64::INFINITY)]);
    }

    #[test]
    fn the_loop_keeps_the_best_answer_and_the_first_refusal() {
        let candidates = [
            cost(Method::Dense, 1.0).candidate(|_| Err(Error::too_large("first"))),
            cost(Method::Iterate, 2.0).candidate(|_| Ok(Grade::Usable(0.1))),
            cost(Method::Cycles, 3.0).candidate(|_| Ok(Grade::Wide(0.01))),
            cost(Method::Eliminate, 4.0).candidate(|_| Err(Error::too_large("second"))),
            cost(Method::Exact, 61.0).candidate(|_| Ok(Grade::Good)),
        ];
        let tried = Queue::of(candidates.into(), TimeBudget::USUAL)
            .run(|&grade| grade, &Context::default())
            .unwrap();
        assert_eq!(tried.best.unwrap().0, Grade::Usable(0.1));
        assert_eq!(tried.refusal.unwrap().to_string(), "first");
    }
}
