//! What long work may use, and when it must stop.

use std::cell::Cell;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::clock::{Instant, now};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;

/// Less than this is taken without asking. A process that cannot get it cannot start either.
const TRIFLING_BYTES: u64 = 1_000_000;
/// The system takes a tenth of a millisecond to say what it has, so it is asked only for more.
const MODEST_BYTES: u64 = 16_000_000;

thread_local! {
    /// The allowance for dice, which expressions build far from any context.
    static MEMORY_FOR_DICE: Cell<Option<u64>> = const { Cell::new(None) };
}

/// The deadline, the cancellation, the threads and the memory of a piece of work.
///
/// The default has no deadline, and uses all cores and the memory that the machine and the
/// process's control group have available.
///
/// ```
/// use chipgame::{Context, ErrorKind, Game};
///
/// let game = Game::new(2, 5, 1009, 1009)?;
/// let frugal = Context::default().threads(1).memory(5_000_000);
/// assert_eq!(game.matrix(&frugal).unwrap_err().kind(), ErrorKind::TooLarge);
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Context {
    progress: Progress,
    deadline: Option<Instant>,
    threads: Option<usize>,
    memory: Option<u64>,
    /// The bits of the fraction that was last reported.
    fraction_done: Arc<AtomicU64>,
    is_quiet: bool,
    /// Never rayon's global pool, on which the child of a fork would hang.
    pool: Arc<OnceLock<Result<ThreadPool>>>,
}

impl Context {
    /// Reports to `progress`, which may cancel the work.
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, fraction_done: Arc::default(), is_quiet: false, ..self }
    }

    /// Stops at this time, or at an earlier deadline that was set before.
    pub fn deadline(self, deadline: Instant) -> Self {
        Self { deadline: Some(self.deadline.map_or(deadline, |set| set.min(deadline))), ..self }
    }

    /// Uses this many threads. The default is `RAYON_NUM_THREADS`, or else one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads.max(1)), pool: Arc::default(), ..self }
    }

    /// Refuses a step of the work that needs more than this many bytes, in place of asking the
    /// system what is available.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Reads an amount of [memory](Self::memory): `500MB`, `4G`, `1.5 GiB`, or a number of bytes.
    pub fn parse_memory(text: &str) -> Result<u64> {
        let text = text.trim().to_lowercase();
        let number = text.trim_end_matches(char::is_alphabetic);
        let prefix = text[number.len()..].strip_suffix('b').unwrap_or(&text[number.len()..]);
        let (prefix, base) = prefix.strip_suffix('i').map_or((prefix, 1e3), |p| (p, 1024f64));
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
        let bytes = number.trim().parse::<f64>().ok().zip(power);
        let bytes = bytes.map(|(number, power)| (number * base.powi(power as i32)) as u64);
        let rule = "`memory` needs at least 1MB, with a unit as in 500MB, 4GB or 16GiB";
        bytes.filter(|&bytes| bytes >= TRIFLING_BYTES).ok_or_else(|| Error::invalid(rule))
    }

    /// The same context for an inner piece of work, whose own progress is not reported.
    pub(crate) fn quiet(&self) -> Self {
        Self { is_quiet: true, ..self.clone() }
    }

    /// The same context for the moment of work that follows a deadline.
    pub(crate) fn without_deadline(&self) -> Self {
        Self { deadline: None, ..self.clone() }
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|end| end - now().min(end))
    }

    /// Says how much is done, and fails if the work must stop.
    pub(crate) fn report(&self, fraction_done: f64) -> Result<()> {
        if !self.is_quiet && !fraction_done.is_nan() {
            self.fraction_done.store(fraction_done.to_bits(), Ordering::Relaxed);
        }
        self.check()
    }

    /// Fails if the work must stop.
    pub(crate) fn check(&self) -> Result<()> {
        self.progress.report(f64::from_bits(self.fraction_done.load(Ordering::Relaxed)))?;
        if self.deadline.is_some_and(|deadline| now() >= deadline) {
            return Err(Error::new(ErrorKind::TimedOut, "the time ran out"));
        }
        Ok(())
    }

    /// Checks only if `count` is a multiple of `interval`.
    #[inline]
    pub(crate) fn check_every(&self, interval: usize, count: usize) -> Result<()> {
        if count.is_multiple_of(interval) { self.check() } else { Ok(()) }
    }

    /// The bytes that a step of the work may take.
    pub(crate) fn allowance(&self) -> u64 {
        self.memory.unwrap_or_else(available_memory)
    }

    /// Fails, and says how much is needed, unless this much more memory can be had.
    pub(crate) fn reserve(&self, bytes: u64) -> Result<()> {
        // Only the allocator knows of `ulimit -v`. Pages that are never touched cost nothing.
        let is_granted = || {
            let mut trial = Vec::<u8>::new();
            let outcome = trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
            std::hint::black_box(&trial);
            outcome.is_ok()
        };
        let is_modest = self.memory.is_none() && bytes <= MODEST_BYTES;
        let allowance = if is_modest { MODEST_BYTES } else { self.allowance() };

        let obstacle = match (bytes > allowance, self.memory) {
            (true, Some(_)) => format!(
                "and `memory` allows {}; raise it, or choose a smaller game",
                bytes_in_words(allowance as f64)
            ),
            (true, None) => format!(
                "and {} is available; choose a smaller game, or set `memory` to try anyway",
                bytes_in_words(allowance as f64)
            ),
            _ if bytes <= TRIFLING_BYTES || is_granted() => return Ok(()),
            _ => "which the system refuses; choose a smaller game, or allow more".into(),
        };
        let needed = bytes_in_words(bytes as f64);
        Err(Error::too_large(format!("this needs about {needed} of memory, {obstacle}")))
    }

    /// What a cache may keep: `usual`, or less under a small allowance.
    pub(crate) fn cache_bytes(&self, usual: usize) -> usize {
        self.memory.map_or(usual, |memory| (usual as u64).min(memory / 4) as usize)
    }

    /// Runs `work` so that each die that it builds on this thread keeps to this allowance.
    pub(crate) fn building_dice<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = MEMORY_FOR_DICE.replace(self.memory);
        let built = work();
        MEMORY_FOR_DICE.set(outer);
        built
    }

    /// As [`reserve`](Self::reserve), within the allowance of
    /// [`building_dice`](Self::building_dice).
    pub(crate) fn reserve_for_die(bytes: u64) -> Result<()> {
        if bytes <= TRIFLING_BYTES {
            return Ok(());
        }
        Self { memory: MEMORY_FOR_DICE.get(), ..Self::default() }.reserve(bytes)
    }

    /// The number of threads that `in_parallel` has.
    pub(crate) fn thread_count(&self) -> usize {
        static USUAL: LazyLock<usize> = LazyLock::new(|| {
            let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
            asked.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
        });
        let current = rayon::current_thread_index().map(|_| rayon::current_num_threads());
        self.threads.or(current).unwrap_or(*USUAL)
    }

    /// Runs `work` where rayon's iterators use this context's threads. Without a number of its
    /// own, a caller that is already in a pool stays there. In WebAssembly rayon uses the caller's.
    pub(crate) fn in_parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let is_in_a_pool = self.threads.is_none() && rayon::current_thread_index().is_some();
        if is_in_a_pool || cfg!(target_family = "wasm") {
            return Ok(work());
        }
        Ok(self.pool()?.install(work))
    }

    /// The threads, which start when they are first needed.
    pub(crate) fn pool(&self) -> Result<&ThreadPool> {
        let pool = self.pool.get_or_init(|| {
            let threads = self.thread_count();
            let cause = |error| format!("cannot start {threads} threads: {error}; lower `threads`");
            let built = ThreadPoolBuilder::new().num_threads(threads).build();
            built.map_err(|error| Error::too_large(cause(error)))
        });
        pool.as_ref().map_err(Clone::clone)
    }
}

impl From<Progress> for Context {
    fn from(progress: Progress) -> Self {
        Self::default().progress(progress)
    }
}

/// The memory that a growing structure has asked for.
#[derive(Default)]
pub(crate) struct Reservation(usize);

impl Reservation {
    /// Asks for a quarter more than `bytes` whenever those pass what was granted before.
    pub fn grow_to(&mut self, bytes: usize, context: &Context) -> Result<()> {
        if bytes > self.0 {
            context.reserve(bytes as u64 + bytes as u64 / 4)?;
            self.0 = bytes + bytes / 4;
        }
        Ok(())
    }
}

/// What is left of the machine's memory and swap, and of the process's control groups. Many systems
/// grant more than that, and then kill the process that uses it.
fn available_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    if system.total_memory() == 0 {
        // The system does not say, as in a browser. No allocation can be larger than this.
        return isize::MAX as u64;
    }
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let left = left_in_control_groups(&groups, Path::new("/sys/fs/cgroup"));
    left.unwrap_or(u64::MAX).min(system.available_memory() + system.free_swap())
}

/// The least that any limit leaves, among the listed groups and all above them. A scheduler such as
/// Slurm sets its limit on a job's group, and a container shows its own as the root.
fn left_in_control_groups(groups: &str, root: &Path) -> Option<u64> {
    let of_group = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        // The file cache gives way, so only anonymous memory counts as used.
        let (limit, used) = match controllers {
            "" => ("memory.max", "anon "),
            "memory" => ("memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let left = |group: &Path| {
            let read =
                |name| std::fs::read_to_string(root.join(controllers).join(group).join(name));
            let limit: u64 = read(limit).ok()?.trim().parse().ok()?;
            let counts = read("memory.stat").unwrap_or_default();
            let used = counts.lines().find_map(|line| line.strip_prefix(used)?.parse().ok());
            Some(limit.saturating_sub(used.unwrap_or(0)))
        };
        Path::new(group).ancestors().filter_map(left).min()
    };
    groups.lines().filter_map(of_group).min()
}

/// An amount of memory in words, such as "250 MB".
pub(crate) fn bytes_in_words(bytes: f64) -> String {
    match bytes {
        ..1e9 => format!("{:.0} MB", (bytes / 1e6).ceil().max(1.0)),
        ..1e13 => format!("{:.1} GB", bytes / 1e9),
        _ => format!("{:.0e} GB", bytes / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_read_with_its_unit() {
        for (text, bytes) in [
            ("500MB", 500_000_000),
            ("4g", 4_000_000_000),
            ("1.5 GiB", 3 << 29),
            ("2e6", 2_000_000),
        ] {
            assert_eq!(Context::parse_memory(text), Ok(bytes));
        }
        assert!(
            ["", "4", "-1GB", "4 gallons", "nan"]
                .iter()
                .all(|text| Context::parse_memory(text).is_err())
        );
    }

    #[test]
    fn the_tightest_limit_above_the_process_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job_7/memory.max", "4000\n"),
            ("slurm/job_7/memory.stat", "anon 500\nfile 3000\nanon_thp 1\n"),
            ("slurm/job_7/step_0/memory.max", "max\n"),
            ("slurm/job_8/memory.max", "10\n"),
            ("memory/memory.limit_in_bytes", "7000\n"),
            ("memory/job/memory.limit_in_bytes", "2000\n"),
            ("memory/job/memory.stat", "rss 1\ntotal_rss 300\n"),
        ] {
            let file = root.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        for (groups, left) in [
            ("0::/slurm/job_7/step_0\n", Some(3500)),
            ("5:cpu:/slurm/job_8\n4:memory:/job\n0::/\n", Some(1700)),
            ("4:memory:/docker/not-mounted-here\n", Some(7000)),
            ("0::/\n", None),
            ("", None),
        ] {
            assert_eq!(left_in_control_groups(groups, root.path()), left, "{groups}");
        }
    }

    #[test]
    fn more_than_the_system_has_is_refused_though_it_might_be_granted() {
        let available = available_memory();
        assert!((MODEST_BYTES..1 << 50).contains(&available));
        let refusal = Context::default().reserve(2 * available).unwrap_err().to_string();
        assert!(refusal.contains("B is available"), "{refusal}");
    }
}
