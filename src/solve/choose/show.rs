//! A plan as a table for people.

use std::fmt;

use super::{Cost, Plan};
use crate::context::bytes_in_words;
use crate::progress::duration_in_words;

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [positions, moves] = self.size.map(|count| match count {
            ..1e9 => count.ceil().to_string(),
            _ => format!("{count:.1e}"),
        });
        let at_most = format!("at most {positions}");
        let positions = if self.size[0].is_finite() { &at_most } else { "endless" };
        let heading = format!("the methods for {positions} positions and {moves} moves");
        write!(f, "{heading}, with predicted time and memory:")?;
        let mut has_begun = false;
        let steps = self.steps.iter().map(|step| match step.cost.seconds > step.allowance {
            true => (format!("for {}", time_in_words(step.allowance)), step.cost),
            false if std::mem::replace(&mut has_begun, true) => ("if that fails".into(), step.cost),
            false => ("chosen".into(), step.cost),
        });
        let is_untried =
            |cost: &&Cost| self.steps.iter().all(|step| step.cost.name() != cost.name());
        let untried =
            self.too_slow.iter().filter(is_untried).map(|&cost| ("too slow".into(), cost));
        for (role, cost) in steps.chain(untried) {
            let (time, memory) = (time_in_words(cost.seconds), bytes_in_words(cost.bytes));
            write!(f, "\n  {role:<14} {:<30} {time:<22} {memory}", cost.name())?;
        }
        Ok(())
    }
}

fn time_in_words(seconds: f64) -> String {
    match seconds {
        ..1e-3 => "under 1 ms".into(),
        ..1.5 => format!("{:.0} ms", 1e3 * seconds),
        f64::INFINITY => "too many rounds".into(),
        _ => duration_in_words(seconds),
    }
}
