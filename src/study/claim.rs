//! A user's conjecture, tested on every game of a sweep.

use super::expression::Expression;
use super::facts::Facts;
use super::field::{self, Field};
use super::sweep::Sweep;
use super::value::Value;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::progress::Progress;

/// Counterexamples that are kept with their values.
const KEPT: usize = 5;

pub struct Counterexample {
    pub game: Game,
    /// The fields that deciding the claim read, other than the game's own.
    pub values: Vec<(&'static Field, Value)>,
}

/// How a claim, or one of the paper's statements, fared.
pub struct Finding {
    pub claim: String,
    pub games: u64,
    pub counterexamples: u64,
    pub first: Vec<Counterexample>,
}

pub fn test(claim: &Expression, sweep: &Sweep, progress: &Progress) -> Result<Finding> {
    let mut finding =
        Finding { claim: claim.text.clone(), games: 0, counterexamples: 0, first: Vec::new() };
    let work = |facts: &mut Facts| Ok((!claim.holds(facts)?).then(|| counterexample(claim, facts)));
    sweep.run(sweep.preview(|_| Ok(()))?, progress, work, |result| {
        finding.games += u64::from(result.is_some());
        if let Some(Some(counterexample)) = result {
            finding.counterexamples += 1;
            finding.first.extend((finding.first.len() < KEPT).then_some(counterexample));
        }
        Ok::<_, Error>(())
    })?;
    Ok(finding)
}

fn counterexample(claim: &Expression, facts: &mut Facts) -> Counterexample {
    let mut values: Vec<(&Field, _)> = Vec::new();
    // The claim has just been decided, so this repeats no work and cannot fail.
    let _ = claim.evaluate(&mut |field| {
        let value = (field.read)(facts)?;
        let mut shown = field::of_game().iter().chain(values.iter().map(|(field, _)| *field));
        if shown.all(|shown| shown.name != field.name) {
            values.push((field, value.clone()));
        }
        Ok(value)
    });
    Counterexample { game: facts.game, values }
}

impl From<crate::theory::Verdict> for Finding {
    fn from(verdict: crate::theory::Verdict) -> Self {
        let first =
            verdict.first.into_iter().map(|game| Counterexample { game, values: Vec::new() });
        let (games, counterexamples) = (verdict.games, verdict.counterexamples);
        Self {
            claim: verdict.statement.to_string(),
            games,
            counterexamples,
            first: first.collect(),
        }
    }
}
