//! For the solver, all ways through a round go together. Each waits at its next roll, where equal
//! ones are merged, so `repeat 100` costs thousands of steps and not 2^100.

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
        let [mut registers, mut ways] = std::mem::take(&mut self.spare);
        self.begin(Some(from));
        self.busy_steps.drain(..).for_each(|at| self.waiting[at].clear());
        registers.clear();
        registers.resize(compiled.code.registers, 0);
        let cut = from[compiled.width..].last().and_then(|&after| (after as usize).checked_sub(1));
        match cut.and_then(|at| compiled.cuts[at].as_ref()) {
            Some(live) => {
                live.iter().zip(from).for_each(|(&register, &word)| registers[register] = word)
            }
            None => registers
                .iter_mut()
                .zip(&from[..compiled.width])
                .for_each(|(register, &word)| *register = word),
        }

        self.import_totals(&mut registers);
        let (certain, bytes) = (moves.probabilities.certain(), moves.probabilities.bytes);
        self.follow(&compiled, &mut registers, cut.unwrap_or(0), certain, NO_ROLL, moves)?;
        // Going round the steps in order keeps the ways of a loop together.
        let mut at = 0;
        while let Some(next) = (0..self.busy_steps.len())
            .min_by_key(|&k| (self.busy_steps[k] <= at, self.busy_steps[k]))
        {
            at = self.busy_steps.swap_remove(next);
            ways.clear();
            std::mem::swap(&mut ways, &mut self.waiting[at]);
            if ways.len() >= FEW_WAYS * (registers.len() + 2) {
                merge(&mut ways, registers.len(), moves);
            }
            self.branch(&compiled, at, &ways, &mut registers, moves)?;
        }
        // A new probability takes about as long as a step for each of its bytes.
        moves.work += (self.work + moves.probabilities.bytes - bytes) as u64;
        self.spare = [registers, ways];
        Ok(())
    }

    /// Runs one way on, and lists its move or lets it wait at its next roll.
    #[inline]
    fn follow(
        &mut self,
        compiled: &Compiled,
        registers: &mut [i64],
        at: usize,
        probability: ProbabilityId,
        last_roll: usize,
        moves: &mut Moves,
    ) -> Result<()> {
        match self.run(compiled, registers, at).map_err(|error| self.in_play(error, last_roll))? {
            Stop::Over(outcome) => {
                self.export_totals(registers)?;
                moves.push(probability, outcome, &registers[..compiled.width]);
                moves.positions.resize(moves.list.len() * compiled.start.len(), 0);
            }
            Stop::Roll(at) => {
                self.forget_spent(registers, at);
                if let Some(Some(live)) = compiled.cuts.get(at).filter(|_| last_roll != NO_ROLL)
                    && live.iter().all(|&register| registers[register] >= LEAST_WORD)
                {
                    moves.push(probability, None, &[]);
                    moves.positions.extend(live.iter().map(|&register| registers[register]));
                    moves.positions.resize(moves.list.len() * compiled.start.len() - 1, 0);
                    moves.positions.push(at as i64 + 1);
                    return Ok(());
                }

                self.busy_steps.extend(self.waiting[at].is_empty().then_some(at));
                self.waiting[at].extend(
                    registers.iter().copied().chain([probability.into(), last_roll as i64]),
                );
            }
        }
        Ok(())
    }

    /// Lets each of the ways that wait at a step roll each face.
    fn branch(
        &mut self,
        compiled: &Compiled,
        at: usize,
        ways: &[i64],
        registers: &mut [i64],
        moves: &mut Moves,
    ) -> Result<()> {
        let (to, _) = roll_at(compiled, at);
        for way in ways.chunks_exact(registers.len() + 2) {
            let probability = way[registers.len()] as ProbabilityId;
            let last_roll = way[registers.len() + 1] as usize;
            let die =
                self.die(compiled, at, way).map_err(|error| self.in_play(error, last_roll))?;
            self.dice[die].number_probabilities(&mut moves.probabilities);
            // Each way holds its registers, its roll and perhaps a long probability.
            let before = self.work;
            self.work += self.dice[die].ids.len() * (4 + registers.len());
            if self.work > MAX_WORK || moves.probabilities.bytes > 20 * MOST_KEPT_BYTES {
                return Err(self.in_play(round_too_long(), NO_ROLL));
            }
            if self.work >> 12 != before >> 12 {
                let bytes = self.bytes_after(self.dice[die].ids.len(), registers.len(), moves);
                self.reserved.grow_to(bytes + size_of_val(ways), &self.context)?;
                self.context.check()?;
            }
            for side in 0..self.dice[die].ids.len() {
                let face = self.dice[die].lottery.faces[side];
                let probability =
                    moves.probabilities.times(probability, self.dice[die].ids[side])?;
                registers.iter_mut().zip(way).for_each(|(register, &word)| *register = word);
                registers[to] = face;
                self.rolls.push((face, at, last_roll));
                self.follow(compiled, registers, at + 1, probability, self.rolls.len() - 1, moves)?;
            }
        }
        Ok(())
    }

    /// The memory that the round will hold after so many more ways. Merging copies those that wait.
    fn bytes_after(&self, more: usize, registers: usize, moves: &Moves) -> usize {
        let waiting: usize =
            self.busy_steps.iter().map(|&at| size_of_val(&*self.waiting[at])).sum();
        let listed = (moves.list.len() + more) * (BYTES_A_MOVE + 24 * registers);
        listed
            + 3 * waiting
            + size_of_val(&*self.rolls)
            + 2 * moves.probabilities.bytes
            + self.store.bytes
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
