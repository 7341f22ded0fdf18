//! How long work reports to its caller, and is stopped by it.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};

type Callback = dyn Fn(f64) -> ControlFlow<()> + Send + Sync;

/// A callback that hears how much of the work is done, and may cancel it. The default is silent.
///
/// ```
/// use chipgame::{ErrorKind, Game, Progress, SimulateOptions};
/// use std::ops::ControlFlow;
///
/// let impatient = Progress::new(|_fraction_done| ControlFlow::Break(()));
/// let options = SimulateOptions::default().progress(impatient);
/// let error = Game::new(2, 5, 11, 11)?.simulate(&options).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Cancelled);
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Default, derive_more::Debug)]
pub struct Progress(#[debug(skip)] Option<Arc<Callback>>);

impl Progress {
    /// Calls `callback` now and then, from any thread, with an estimate from 0 to 1.
    pub fn new(callback: impl Fn(f64) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    pub(crate) fn report(&self, fraction_done: f64) -> Result<()> {
        match &self.0 {
            Some(callback) if callback(fraction_done.clamp(0.0, 1.0)).is_break() => {
                Err(Error::new(ErrorKind::Cancelled, "cancelled"))
            }
            _ => Ok(()),
        }
    }
}

/// An estimated time in words, such as "about 3 hours".
pub(crate) fn duration_in_words(seconds: f64) -> String {
    let units =
        [("years", 31_557_600.0), ("days", 86_400.0), ("hours", 3_600.0), ("minutes", 60.0)];
    match units.into_iter().find(|(_, length)| seconds >= 1.5 * length) {
        Some(("years", length)) if seconds > 1e3 * length => "over a thousand years".into(),
        Some((unit, length)) => format!("about {:.0} {unit}", seconds / length),
        None => format!("about {seconds:.0} seconds"),
    }
}
