//! The progress bar, the early warning that work will take long, and interruptions.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
#[cfg(unix)]
use signal_hook::{consts, flag, low_level};

use crate::progress::{Progress, duration_in_words};

/// Quicker work shows no bar.
const QUIET: Duration = Duration::from_millis(400);
const BETWEEN_DRAWS: Duration = Duration::from_millis(100);
/// After this long the pace is known well enough to warn of work longer than `LONG_SECONDS`.
const PACE_KNOWN: Duration = Duration::from_secs(2);
const LONG_SECONDS: f64 = 600.0;
const BAR: &str = "[{bar:30}] {percent:>3}%  {elapsed}  {msg}";
const STEPS: u64 = 1000;
/// The number of Ctrl-C's signal on every system.
const SIGINT: usize = 2;

struct Meter {
    begun: Instant,
    next_draw: Instant,
    warned: bool,
    bar: Option<ProgressBar>,
}

/// There is one terminal, so there is one meter.
static METER: Mutex<Option<Meter>> = Mutex::new(None);

/// The signal that has asked the program to stop, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on, Ctrl-C cancels the work, so that a table is closed and no draft is left. A second
/// one ends the program.
pub fn stop_gently_on_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // This declines if Ctrl-C is being ignored, as it is by a script's background jobs.
        let _ = ctrlc::try_set_handler(|| {
            obey_any_signal();
            SIGNAL.store(SIGINT, Ordering::Relaxed);
        });
        // Where these fail, the signal just ends the program at once.
        #[cfg(unix)]
        {
            let (term, is_second) = (consts::SIGTERM, Arc::default());
            let _ = flag::register_conditional_default(term, Arc::clone(&is_second))
                .and_then(|_| flag::register(term, is_second))
                .and_then(|_| flag::register_usize(term, SIGNAL.clone(), term as usize));
            // A terminal that closes may send this twice, so a second one is no more urgent.
            if !ignores_hangups() {
                let _ =
                    flag::register_usize(consts::SIGHUP, SIGNAL.clone(), consts::SIGHUP as usize);
            }
            // A file that outgrows `ulimit -f` is then a write that fails.
            let _ = flag::register(consts::SIGXFSZ, Arc::default());
        }
    });
}

/// Whether the program runs under `nohup` or the like. Only Linux tells; elsewhere the sign is that
/// `nohup` takes the terminal away.
#[cfg(unix)]
fn ignores_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|set| u128::from_str_radix(set.trim(), 16).ok());
    ignored.map_or(!is_terminal(), |set| set >> (consts::SIGHUP - 1) & 1 == 1)
}

/// Ends the program by the signal that it got, if it got one, so that a calling script stops too.
/// Windows has no such signals, and gets the status that a shell would report.
pub fn obey_any_signal() {
    if let signal @ 1.. = SIGNAL.load(Ordering::Relaxed) as i32 {
        #[cfg(unix)]
        let _ = low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal);
    }
}

fn current() -> MutexGuard<'static, Option<Meter>> {
    METER.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_terminal() -> bool {
    io::stderr().is_terminal()
}

/// A callback that shows the progress.
pub fn progress() -> Progress {
    Progress::new(move |done| {
        // A thread that finds the meter busy has nothing to add.
        if let Ok(mut meter) = METER.try_lock() {
            let now = Instant::now();
            let fresh = || Meter { begun: now, next_draw: now + QUIET, warned: false, bar: None };
            meter.get_or_insert_with(fresh).update(now, done);
        }
        let is_stopped = SIGNAL.load(Ordering::Relaxed) != 0;
        if is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

/// Runs `print` with the bar out of its way.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    let bar = current().as_ref().and_then(|meter| meter.bar.clone());
    if let Some(bar) = bar { bar.suspend(print) } else { print() }
}

/// Tells the user something on standard error, outside the work that the bar shows.
pub fn note(message: impl ToString) {
    clear();
    super::tell("note", &message.to_string());
}

pub fn clear() {
    current().take();
}

impl Meter {
    fn update(&mut self, now: Instant, done: f64) {
        if now < self.next_draw {
            return;
        }
        self.next_draw = now + BETWEEN_DRAWS;
        if done == 0.0 {
            // Setting up says nothing about the pace.
            self.begun = now;
        }
        let elapsed = now - self.begun;
        let left = (done > 0.0).then(|| elapsed.as_secs_f64() * (1.0 / done - 1.0));
        let is_news = elapsed > PACE_KNOWN && !self.warned;
        if let Some(left) = left.filter(|&left| is_news && left > LONG_SECONDS) {
            (self.warned, self.bar) = (true, None);
            let time = duration_in_words(left);
            super::tell("note", &format!("this will take {time} at this pace; Ctrl-C stops it"));
        }
        // It stays hidden unless standard error is a terminal.
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(BAR).expect("the template is valid");
            ProgressBar::new(STEPS).with_style(style.progress_chars("=> "))
        });
        let left = left.map(|left| format!("{} left", duration_in_words(left)));
        bar.set_message(left.unwrap_or_default());
        bar.set_position((done * STEPS as f64) as u64);
    }
}
