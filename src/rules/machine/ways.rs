//! For the solver, all ways through a round go together. Each waits at its next roll, where equal
//! ones are merged, so `repeat 100` costs thousands of steps and not 2^100.
//!
//! A way is the registers, followed by its probability and its last roll.

use super::{MAX_WORK, MOST_KEPT_BYTES, Runner, Stop, roll_at};
use crate::error::Result;
use crate::process::{Moves, ProbabilityId, round_too_long};
use crate::rules::compile::Compiled;
use crate::rules::values::LEAST_WORD;

/// Fewer ways than this are not worth merging.
const FEW_WAYS: usize = 8;
/// What a move takes beside its position, here and in the search that asked for it.
const BYTES_A_MOVE: usize = 250;
const NO_ROLL: usize = usize::MAX;

impl Runner {
    pub(super) fn list_moves(&mut self, from: &[i64], moves: &mut Moves) -> Result<()> {
        let compiled = self.compiled.clone();
        let [mut way, mut ways] = std::mem::take(&mut self.spare);
        self.begin(Some(from));
        self.busy_steps.drain(..).for_each(|at| self.waiting[at].clear());
        way.clear();
        way.resize(compiled.code.registers, 0);
        let cut = from[compiled.width..].last().and_then(|&after| (after as usize).checked_sub(1));
        match cut.and_then(|at| compiled.cuts[at].as_ref()) {
            Some(live) => live.iter().zip(from).for_each(|(&register, &word)| way[register] = word),
            None => way.iter_mut().zip(&from[..compiled.width]).for_each(|(to, &word)| *to = word),
        }
        self.import_totals(&mut way);
        way.extend([moves.probabilities.certain().into(), NO_ROLL as i64]);
        let bytes = moves.probabilities.bytes;
        self.follow(&compiled, &mut way, cut.unwrap_or(0), moves)?;
        // Going round the steps in order keeps the ways of a loop together.
        let mut at = 0;
        while let Some(next) = (0..self.busy_steps.len())
            .min_by_key(|&k| (self.busy_steps[k] <= at, self.busy_steps[k]))
        {
            at = self.busy_steps.swap_remove(next);
            ways.clear();
            std::mem::swap(&mut ways, &mut self.waiting[at]);
            if ways.len() >= FEW_WAYS * way.len() {
                merge(&mut ways, compiled.code.registers, moves);
            }
            let (to, registers) = (roll_at(&compiled, at).0, compiled.code.registers);
            for before in ways.chunks_exact(way.len()) {
                let (reached, last_roll) = (before[registers] as _, before[registers + 1] as usize);
                let die = self.die(at, before).map_err(|error| self.in_play(error, last_roll))?;
                self.dice[die].number_probabilities(&mut moves.probabilities);
                self.make_room(self.dice[die].ids.len(), size_of_val(&*ways), moves)?;
                for side in 0..self.dice[die].ids.len() {
                    let face = self.dice[die].lottery.faces[side];
                    let probability =
                        moves.probabilities.times(reached, self.dice[die].ids[side])?;
                    way.iter_mut().zip(before).for_each(|(register, &word)| *register = word);
                    (way[to], way[registers]) = (face, probability.into());
                    way[registers + 1] = self.rolls.len() as i64;
                    self.rolls.push((face, at, last_roll));
                    self.follow(&compiled, &mut way, at + 1, moves)?;
                }
            }
        }
        // A new probability takes about as long as a step for each of its bytes.
        moves.work += (self.work + moves.probabilities.bytes - bytes) as u64;
        self.spare = [way, ways];
        Ok(())
    }

    /// Runs one way on, and lists its move or lets it wait at its next roll.
    #[inline]
    fn follow(
        &mut self,
        compiled: &Compiled,
        way: &mut [i64],
        at: usize,
        moves: &mut Moves,
    ) -> Result<()> {
        let (probability, last_roll) = (way[way.len() - 2] as _, way[way.len() - 1] as usize);
        match self.run(compiled, way, at).map_err(|error| self.in_play(error, last_roll))? {
            Stop::Over(outcome) => {
                self.export_totals(way)?;
                moves.push(probability, outcome, &way[..compiled.width]);
                moves.positions.resize(moves.list.len() * compiled.start.len(), 0);
            }
            Stop::Roll(at) => {
                self.forget_spent(way, at);
                if let Some(Some(live)) = compiled.cuts.get(at).filter(|_| last_roll != NO_ROLL)
                    && live.iter().all(|&register| way[register] >= LEAST_WORD)
                {
                    moves.push(probability, None, &[]);
                    moves.positions.extend(live.iter().map(|&register| way[register]));
                    moves.positions.resize(moves.list.len() * compiled.start.len() - 1, 0);
                    moves.positions.push(at as i64 + 1);
                } else {
                    self.busy_steps.extend(self.waiting[at].is_empty().then_some(at));
                    self.waiting[at].extend_from_slice(way);
                }
            }
        }
        Ok(())
    }

    /// Counts the work and the memory for so many more ways, beside some bytes that are in hand.
    #[inline]
    fn make_room(&mut self, ways: usize, in_hand: usize, moves: &Moves) -> Result<()> {
        // Each way holds its registers, its roll and perhaps a long probability.
        let (before, registers) = (self.work, self.compiled.code.registers);
        self.work += ways * (4 + registers);
        if self.work > MAX_WORK || moves.probabilities.bytes > 20 * MOST_KEPT_BYTES {
            return Err(self.in_play(round_too_long(), NO_ROLL));
        }
        if self.work >> 12 == before >> 12 {
            return Ok(());
        }
        let waiting: usize =
            self.busy_steps.iter().map(|&at| size_of_val(&*self.waiting[at])).sum();
        let listed = (moves.list.len() + ways) * (BYTES_A_MOVE + 24 * registers);
        let kept = size_of_val(&*self.rolls) + 2 * moves.probabilities.bytes + self.store.bytes;
        // Merging copies the ways that wait.
        self.reserved.grow_to(in_hand + 3 * waiting + listed + kept, &self.context)?;
        self.context.check()
    }
}

/// Joins the ways whose registers are equal.
fn merge(ways: &mut Vec<i64>, registers: usize, moves: &mut Moves) {
    let mut sorted: Vec<_> = ways.chunks_exact(registers + 2).collect();
    sorted.sort_unstable();
    let mut merged = Vec::with_capacity(ways.len());
    for equal in sorted.chunk_by(|x, y| x[..registers] == y[..registers]) {
        let probability = moves.probabilities.sum(equal, |way| way[registers] as ProbabilityId);
        merged.extend(&equal[0][..registers]);
        merged.extend([probability.into(), equal[0][registers + 1]]);
    }
    *ways = merged;
}
