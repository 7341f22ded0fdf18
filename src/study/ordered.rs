//! Work on all cores, with the results delivered in order as they come.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

/// Items in hand at once. It bounds the memory, and the wait at its end is a small share.
const WINDOW: usize = 4096;
/// Finished results wait at most this long. Waking for each would cost more than small ones do.
const POLL: Duration = Duration::from_millis(20);

/// Calls `deliver` with each result in order, and with `None` whenever it has caught up.
///
/// The calling thread only delivers, so it must not be one of rayon's.
pub fn map<T: Sync, R: Send, E>(
    mut items: impl Iterator<Item = T>,
    work: impl Fn(&T) -> R + Sync,
    mut deliver: impl FnMut(Option<R>) -> Result<(), E>,
) -> Result<(), E> {
    let mut next_window = || items.by_ref().take(WINDOW).collect::<Vec<_>>();
    let mut upcoming = next_window();
    while !upcoming.is_empty() {
        let window = std::mem::take(&mut upcoming);
        let slots: Vec<Mutex<Option<R>>> = window.iter().map(|_| Mutex::new(None)).collect();
        let slot = |index: usize| slots[index].lock().expect("no one panics while holding a slot");
        let claimed = AtomicUsize::new(0);
        rayon::in_place_scope(|scope| {
            let (working, all_idle) = mpsc::channel::<()>();
            for working in std::iter::repeat_n(working, rayon::current_num_threads()) {
                scope.spawn(|_| {
                    let _until_idle = working;
                    let claims = std::iter::repeat_with(|| claimed.fetch_add(1, Ordering::Relaxed));
                    for index in claims.take_while(|&index| index < window.len()) {
                        let result = work(&window[index]);
                        *slot(index) = Some(result);
                    }
                });
            }
            upcoming = next_window();
            let mut delivered = 0;
            let mut deliver_all = || loop {
                let idle = all_idle.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Disconnected);
                while let Some(result) =
                    (delivered < window.len()).then(|| slot(delivered).take()).flatten()
                {
                    deliver(Some(result))?;
                    delivered += 1;
                }
                deliver(None)?;
                if idle {
                    return Ok(());
                }
            };
            deliver_all().inspect_err(|_| claimed.store(window.len(), Ordering::Relaxed))
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delivers_in_order_and_stops_at_the_first_error() {
        let mut seen = Vec::new();
        let outcome = map(
            0..,
            |&item: &u64| item * 2,
            |result| match result {
                Some(20_000) => Err("enough"),
                _ => {
                    seen.extend(result);
                    Ok(())
                }
            },
        );
        assert_eq!(outcome, Err("enough"));
        assert!(seen.into_iter().eq((0..20_000).step_by(2)));
    }
}
