//! Which vector instructions the kernels use. They are chosen once, at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

/// Caps the instruction set, for benchmarks and for ruling out a faulty machine.
pub const VARIABLE: &str = "CHIPGAME_SIMD";

/// The names and levels of the instruction sets that this CPU has, fastest first.
pub fn available() -> Vec<(&'static str, Level)> {
    let detected = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let vector = [
        ("avx512", detected.as_avx512().map(Level::Avx512)),
        ("avx2", detected.as_avx2().map(Level::Avx2)),
        ("sse4.2", detected.as_sse4_2().map(Level::Sse4_2)),
    ];
    #[cfg(target_arch = "aarch64")]
    let vector = [("neon", detected.as_neon().map(Level::Neon))];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
    let vector = [("native", Some(detected))];
    let present = vector.into_iter().filter_map(|(name, level)| Some((name, level?)));
    present.chain([("portable", Level::fallback())]).collect()
}

/// The one that the environment names, or else the fastest.
pub fn level() -> Level {
    static CHOSEN: LazyLock<Level> = LazyLock::new(|| {
        let (wanted, all) = (std::env::var(VARIABLE).unwrap_or_default(), available());
        all.iter().find(|(name, _)| *name == wanted).unwrap_or(&all[0]).1
    });
    *CHOSEN
}
