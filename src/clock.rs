//! The one clock. WebAssembly has none of its own, so there the host lends one.

#[cfg(not(target_family = "wasm"))]
pub use std::time::Instant;

/// The time since some fixed moment.
#[cfg(target_family = "wasm")]
pub type Instant = std::time::Duration;

/// The host's clock, which must be set before any work, and must never go back.
#[cfg(target_family = "wasm")]
pub static CLOCK: std::sync::OnceLock<fn() -> Instant> = std::sync::OnceLock::new();

pub fn now() -> Instant {
    #[cfg(target_family = "wasm")]
    return CLOCK.get().expect("the host has set `CLOCK`")();
    #[cfg(not(target_family = "wasm"))]
    Instant::now()
}
