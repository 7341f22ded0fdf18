//! What the module and its worker, `web/src/worker.ts`, give each other.
//!
//! Only numbers cross between them, so text goes as an address and a length. That needs `unsafe`.
#![allow(unsafe_code)]

use std::ops::ControlFlow;

use chipgame::{Context, Progress};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    #[cfg(target_family = "wasm")]
    safe fn milliseconds() -> f64;
    safe fn progress(fraction_done: f64);
    /// These write `len` bytes.
    fn read_job(into: *mut u8, len: usize);
    fn random_bytes(into: *mut u8, len: usize);
    /// These read `len` bytes of UTF-8.
    fn reply(text: *const u8, len: usize);
    fn panicked(text: *const u8, len: usize);
}

/// Does the job of `len` bytes that the host holds.
#[unsafe(no_mangle)]
extern "C" fn work(len: usize) {
    #[cfg(target_family = "wasm")]
    chipgame::CLOCK.get_or_init(|| || std::time::Duration::from_secs_f64(milliseconds() / 1e3));
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        // SAFETY: the text has this length, and outlives the call.
        unsafe { panicked(text.as_ptr(), text.len()) }
    }));
    let context = Context::from(Progress::new(|fraction_done| {
        progress(fraction_done);
        ControlFlow::Continue(())
    }));
    let mut job = vec![0; len];
    // SAFETY: the buffer has this length.
    unsafe { read_job(job.as_mut_ptr(), len) };
    let job = serde_json::from_slice(&job).unwrap_or_default();
    let text = crate::reply(&job, &context).to_string();
    // SAFETY: the text has this length, and outlives the call.
    unsafe { reply(text.as_ptr(), text.len()) }
}

/// The source of fresh seeds, under the name that `getrandom` looks for.
#[unsafe(no_mangle)]
unsafe fn __getrandom_v03_custom(into: *mut u8, len: usize) -> Result<(), getrandom::Error> {
    // SAFETY: `getrandom` passes a buffer of this length.
    unsafe { random_bytes(into, len) };
    Ok(())
}
