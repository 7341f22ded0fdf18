//! The first round by which the game has ended with a given probability.
//!
//! The rounds are followed with bounds, up to a horizon that grows. Fractions settle the rounds in
//! which the bounds cannot tell, as when exactly half of the games have ended.

use dashu_ratio::RBig;

use super::Record;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::{Comparison, Fault};
use crate::number::value::Value;
use crate::solve::LengthOptions;
use crate::table::Effort;

/// A method is chosen for its number of rounds, so that number grows by steps.
const FIRST_HORIZON: u64 = 64;
const GROWTH: u64 = 8;
/// These take some seconds, even in the smallest game.
const MOST_ROUNDS: u64 = 1 << 24;

impl Record<'_> {
    pub fn quantile(&mut self, probability: &RBig) -> Result<Value> {
        if *probability <= RBig::ZERO || *probability > RBig::ONE {
            let message = "rounds_quantile takes a probability above 0 and up to 1, such as 0.9";
            return Err(Error::invalid(message));
        }
        if let Some((_, round)) = self.quantiles.iter().find(|(known, _)| known == probability) {
            return Ok(round.clone());
        }
        self.start_the_clock();
        let round = self.unless_late(|record| record.first_round(probability))?;
        self.quantiles.push((probability.clone(), round.clone()));
        Ok(round)
    }

    fn first_round(&mut self, probability: &RBig) -> Result<Value> {
        let mut horizon = FIRST_HORIZON;
        let mut found = self.first_round_within(horizon, probability)?;
        let last = if found.is_none() { self.last_round_for(probability)? } else { horizon };
        while found.is_none() && horizon < last {
            if horizon >= MOST_ROUNDS {
                return Err(too_far("beyond 16 million rounds"));
            }
            horizon = last.min(horizon * GROWTH);
            found = self.first_round_within(horizon, probability)?;
        }
        Ok(found.map(Value::whole).into())
    }

    fn first_round_within(&self, horizon: u64, probability: &RBig) -> Result<Option<u64>> {
        let (game, probability) = (self.case.game()?, Value::Exact(probability.clone()));
        let usual = LengthOptions::default().context(self.rest_of_the_time());
        let first = |up_to, options: LengthOptions| {
            let mut is_sure = true;
            for round in game.lengths(up_to, &options)? {
                let round = round?;
                match Comparison::AtLeast.holds(&(&round.ended).into(), &probability) {
                    Ok(true) => return Ok((Some(round.round), is_sure)),
                    outcome => is_sure &= outcome != Err(Fault::Undecided),
                }
            }
            Ok::<_, Error>((None, is_sure))
        };
        // The solver's own remedies are for `lengths`.
        let instead =
            |own| |error: Error| if error.kind() == ErrorKind::TooLarge { own } else { error };
        let too_large = too_far("too many rounds away in so large a game");
        let (found, is_sure) = first(horizon, usual.clone().float()).map_err(instead(too_large))?;
        if is_sure {
            return Ok(found);
        }
        let too_close = Error::too_large(
            "the bounds cannot tell which round reaches this probability, and fractions would take \
             too long; choose a smaller probability",
        );
        Ok(first(found.unwrap_or(horizon), usual.exact()).map_err(instead(too_close))?.0)
    }

    /// A round after which the probability cannot be reached for the first time.
    fn last_round_for(&mut self, probability: &RBig) -> Result<u64> {
        let rest = Value::Exact(RBig::ONE - probability);
        loop {
            let never = Value::from(&self.solution()?.never);
            match [Comparison::Less, Comparison::Greater].map(|order| order.holds(&never, &rest)) {
                [Ok(true), _] => return Ok(u64::MAX),
                [_, Ok(true)] => return Ok(0),
                // Every game that ends must have ended, and a longer one would repeat a position.
                [Ok(false), Ok(false)] => return self.longest_without_repeating(),
                _ if self.refine(Effort::Fractions, "choose another probability")? => {}
                _ => break,
            }
        }
        Err(Error::imprecise(
            "the probability is too close to that with which the game ends at all; choose another",
        ))
    }

    fn longest_without_repeating(&mut self) -> Result<u64> {
        Ok(match self.case.model() {
            Some(model) if !model.is_finite() => model.most_rounds().unwrap_or(0),
            Some(model) => model.most_rounds().unwrap_or(model.most_positions() as u64 + 1),
            None => self.case.game()?.matrix(&self.session.context)?.states() as u64,
        })
    }
}

fn too_far(how_far: &str) -> Error {
    Error::too_large(format!("this quantile lies {how_far}; the mean, rounds, has no such limit"))
}
