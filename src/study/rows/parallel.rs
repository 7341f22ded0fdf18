//! Work on several threads, with the results delivered in order as they come.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use crate::error::{Error, Result};

/// Items in hand at once. It bounds the memory, and the wait at its end is short.
const WINDOW: usize = 4096;
/// The first window is small, so that the first results do not wait for a long one to be filled.
const FIRST_WINDOW: usize = 64;
/// Finished results wait at most this long. Waking for each would cost more than small ones do.
const POLL: Duration = Duration::from_millis(20);

/// Calls `deliver` with each result in order, and with `None` whenever it has caught up.
///
/// The workers are threads of their own and not a pool's, so `work` may wait for a pool, or for
/// another item's work. If `deliver` fails, `stop` is raised for the work that is in progress.
pub fn map<T: Send, R: Send>(
    threads: usize,
    stop: &AtomicBool,
    mut items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
    mut deliver: impl FnMut(Option<R>) -> Result<()>,
) -> Result<()> {
    if cfg!(target_family = "wasm") {
        // No thread can start there.
        return items.try_for_each(|item| deliver(Some(work(item))).and_then(|()| deliver(None)));
    }
    let mut size = FIRST_WINDOW.max(threads);
    loop {
        let window: Vec<_> = items.by_ref().take(size).map(Some).map(Mutex::new).collect();
        if window.is_empty() {
            return Ok(());
        }
        let slots: Vec<_> = window.iter().map(|_| Mutex::new(None)).collect();
        let claimed = AtomicUsize::new(0);
        let worker = |_until_idle: mpsc::Sender<()>| {
            let claims = std::iter::repeat_with(|| claimed.fetch_add(1, Relaxed));
            for index in claims.take_while(|&index| index < window.len() && !stop.load(Relaxed)) {
                let result = take(&window[index]).map(&work);
                *slots[index].lock().expect(UNPOISONED) = result;
            }
        };
        thread::scope(|scope| {
            let mut run = || {
                let (working, all_idle) = mpsc::channel();
                for working in std::iter::repeat_n(working, threads.min(window.len())) {
                    let started = thread::Builder::new().spawn_scoped(scope, || worker(working));
                    let refusal = |why| format!("a thread cannot start: {why}; lower `threads`");
                    started.map_err(refusal).map_err(Error::too_large)?;
                }
                let (mut delivered, mut is_idle) = (0, false);
                while !is_idle {
                    is_idle = all_idle.recv_timeout(POLL) != Err(mpsc::RecvTimeoutError::Timeout);
                    while let Some(result) = slots.get(delivered).and_then(take) {
                        deliver(Some(result))?;
                        delivered += 1;
                    }
                    deliver(None)?;
                }
                Ok(())
            };
            run().inspect_err(|_| stop.store(true, Relaxed))
        })?;
        size = WINDOW.min(4 * size);
    }
}

const UNPOISONED: &str = "no one panics while holding a slot";

fn take<T>(slot: &Mutex<Option<T>>) -> Option<T> {
    slot.lock().expect(UNPOISONED).take()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delivers_in_order_even_from_within_a_pool_of_one_thread() {
        let (mut seen, enough) = (Vec::new(), Error::invalid("enough"));
        let deliver = |result| {
            seen.extend(result);
            if result == Some(20_000) { Err(enough.clone()) } else { Ok(()) }
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let outcome = pool.install(|| map(3, &false.into(), 0.., |item: u64| item * 2, deliver));
        assert_eq!(outcome, Err(enough));
        assert!(seen.into_iter().eq((0..=20_000).step_by(2)));
    }

    #[test]
    fn a_failed_delivery_stops_the_work_in_progress() {
        let stop = AtomicBool::new(false);
        let work = |item| {
            while item > 0 && !stop.load(Relaxed) {
                thread::yield_now();
            }
        };
        let deliver = |result: Option<()>| result.map_or(Ok(()), |()| Err(Error::invalid("no")));
        assert!(map(2, &stop, 0..9, work, deliver).is_err());
    }
}
