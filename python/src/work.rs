//! Runs the library without the GIL, so that Ctrl-C stops it and Python hears of its progress.
//!
//! Python handles signals on its main thread alone, and that thread sleeps while a pool works. So
//! long work goes to a thread of its own, and the caller's thread polls. Starting a thread costs
//! more than a small game does, so the work is first given a moment on the caller's thread.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use chipgame::{Context, Progress};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::Raise;

/// Work that takes longer than this begins again on its own thread.
const MOMENT: Duration = Duration::from_millis(1);
/// Too short a delay for a person to notice after Ctrl-C.
const POLL_EVERY: Duration = Duration::from_millis(25);
/// Work that is told to stop is waited for this long. It ends at its next look at the context.
const TIME_TO_STOP: Duration = Duration::from_millis(250);
/// As much as a program's main thread has, for which the parsers' depth is limited.
const STACK_BYTES: usize = 8 << 20;

/// The number of threads, the memory, and a function that hears the proportion of the work that is done.
#[derive(Default, FromPyObject)]
pub struct Work(Option<usize>, Option<String>, Option<Py<PyAny>>);

/// What the working thread and the caller's tell each other.
#[derive(Default)]
struct Link {
    must_stop: AtomicBool,
    done: AtomicU64,
}

impl Work {
    /// Does `job`, which may be called twice.
    pub fn run<T: Send + 'static>(
        self,
        py: Python,
        job: impl Fn(&Context) -> chipgame::Result<T> + Send + Sync + 'static,
    ) -> PyResult<T> {
        // Each call has threads of its own, so none are left for the child of a fork to wait on.
        let mut context = Context::default();
        if let Some(threads) = self.0 {
            context = context.threads(threads);
        }
        if let Some(memory) = &self.1 {
            context = context.memory(Context::parse_memory(memory).or_raise(py)?);
        }
        match py.detach(|| in_a_moment(&context, &job)) {
            Some(outcome) => outcome.or_raise(py),
            None => self.run_apart(py, context, job),
        }
    }

    fn run_apart<T: Send + 'static>(
        &self,
        py: Python,
        context: Context,
        job: impl Fn(&Context) -> chipgame::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (link, (sender, receiver)) = (Arc::new(Link::default()), mpsc::channel());
        let far_end = link.clone();
        let context = context.progress(Progress::new(move |done| {
            far_end.done.store(done.to_bits(), Relaxed);
            go_on_unless(far_end.must_stop.load(Relaxed))
        }));
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.spawn(move || sender.send(job(&context)).ok())?;
        let receiver = Mutex::new(receiver);
        let wait =
            |time| py.detach(|| receiver.lock().expect("it has one user").recv_timeout(time));
        loop {
            match wait(POLL_EVERY) {
                Ok(outcome) => {
                    py.detach(|| thread.join()).ok();
                    return outcome.or_raise(py);
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("chipgame failed; please report this"));
                }
                Err(RecvTimeoutError::Timeout) => {
                    let done = f64::from_bits(link.done.load(Relaxed));
                    self.poll(py, done).inspect_err(|_| {
                        link.must_stop.store(true, Relaxed);
                        wait(TIME_TO_STOP).ok();
                    })?;
                }
            }
        }
    }

    fn poll(&self, py: Python, done: f64) -> PyResult<()> {
        py.check_signals()?;
        self.2.iter().try_for_each(|progress| progress.call1(py, (done,)).map(drop))
    }
}

/// The outcome of `job`, unless it had to be stopped.
fn in_a_moment<T>(context: &Context, job: &impl Fn(&Context) -> T) -> Option<T> {
    let (end, was_stopped) = (Instant::now() + MOMENT, Arc::new(AtomicBool::new(false)));
    let is_late = was_stopped.clone();
    let outcome = job(&context.clone().progress(Progress::new(move |_| {
        let now_late = Instant::now() > end;
        is_late.fetch_or(now_late, Relaxed);
        go_on_unless(now_late)
    })));
    (!was_stopped.load(Relaxed)).then_some(outcome)
}

fn go_on_unless(must_stop: bool) -> ControlFlow<()> {
    if must_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
