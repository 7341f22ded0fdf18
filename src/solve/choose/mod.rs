//! The choice of method.
//!
//! Each technique that suits a question is a [`Candidate`]. [`Queue::of`] puts the candidates in
//! order, and [`Queue::run`] tries them until one gives a good answer. The order rests on
//! predictions and never on a clock, so a question gets the same answer each time.

mod plan;
mod show;

pub use self::plan::{Grade, Plan, Queue, TimeBudget};
use super::method::Method;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};

/// Work that is predicted to take longer than an hour is refused, unless a time limit is given.
pub const MAX_SECONDS: f64 = 3600.0;
/// A time that nobody notices.
pub const UNNOTICED_SECONDS: f64 = 0.05;

/// A reason to come before or after quicker candidates. The first here is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preference {
    /// The game is small, and so gets fractions unasked.
    Fractions,
    /// A probability may be tiny, and this keeps all of its digits.
    AllDigits,
    /// The same, for most of them.
    MostDigits,
    /// The chain is so small that nothing is noticeably quicker than this.
    SmallChain,
    /// It is floating point and takes no noticeable time, so fractions could gain nothing.
    Instant,
    Usual,
    LastResort,
}

/// A technique's predicted time and memory for one question, and its rank.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub method: Method,
    /// What sets it apart from the method's other techniques, if there are any.
    pub detail: &'static str,
    pub seconds: f64,
    pub bytes: f64,
    pub preference: Preference,
    /// The time after which it gives up, if its prediction is not to decide that.
    pub allowance: Option<f64>,
    /// Whether it has bounds whenever it is stopped, and asks for its memory as it goes.
    pub is_gradual: bool,
}

impl Cost {
    pub fn new(method: Method, detail: &'static str, (seconds, bytes): (f64, f64)) -> Self {
        let is_instant = method != Method::Exact && seconds <= UNNOTICED_SECONDS;
        let preference = if is_instant { Preference::Instant } else { Preference::Usual };
        Self { method, detail, seconds, bytes, preference, allowance: None, is_gradual: false }
    }

    pub fn preferred_if(self, condition: bool, preference: Preference) -> Self {
        if condition { Self { preference, ..self } } else { self }
    }

    /// The cost of doing the work this many times.
    pub fn times(self, solves: f64) -> Self {
        Self::new(self.method, self.detail, (solves * self.seconds, self.bytes))
    }

    /// The candidate that answers by `run`.
    pub fn candidate<'a, T>(self, run: impl Fn(Budget) -> Result<T> + 'a) -> Candidate<'a, T> {
        Candidate { cost: self, run: Box::new(run) }
    }

    pub fn name(&self) -> String {
        let comma = if self.detail.is_empty() { "" } else { ", " };
        format!("{}{comma}{}", self.method, self.detail)
    }
}

type Run<'a, T> = Box<dyn Fn(Budget) -> Result<T> + 'a>;

pub struct Candidate<'a, T> {
    pub cost: Cost,
    run: Run<'a, T>,
}

/// What a candidate gets when its turn comes.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    /// Its own method and prediction.
    pub cost: Cost,
    /// The time after which it should give up, by its own count of its work.
    pub allowance: f64,
    pub context: &'a Context,
}

/// How a candidate ends its turn with no answer, as when it overruns its allowance or its bounds are
/// too wide. The queue goes on to the next, so no user sees this error.
pub fn gave_up() -> Error {
    Error::new(ErrorKind::TimedOut, "the method gave up")
}

#[inline]
pub fn give_up_if(condition: bool) -> Result<()> {
    if condition { Err(gave_up()) } else { Ok(()) }
}
