//! A user's process as a machine. It is checked, and a round is one roll among its moves.

use std::sync::Arc;

use super::{Lottery, Machine, Moves, Pause, Process, Roller, Source};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::value::Value;

pub struct Listed {
    process: Arc<dyn Process>,
    width: usize,
    outcomes: usize,
    /// The moves of the round that is being played.
    played: Moves,
}

impl Listed {
    pub fn new(process: Arc<dyn Process>, width: usize, outcomes: usize) -> Self {
        Self { process, width, outcomes, played: Moves::default() }
    }
}

impl Source for Listed {
    fn machine(&self, _: Vec<usize>, _: Context) -> Box<dyn Machine> {
        Box::new(Self::new(self.process.clone(), self.width, self.outcomes))
    }

    fn value(&self, position: &[i64], place: usize) -> Result<Value> {
        Ok(self.process.value(position, place)?.0.into())
    }

    fn process(&self) -> Option<&dyn Process> {
        Some(&*self.process)
    }
}

impl Machine for Listed {
    fn moves(&mut self, from: &[i64], moves: &mut Moves) -> Result<()> {
        let before = moves.list.len();
        self.process.moves(from, moves)?;
        let fault = match moves.list.len() {
            _ if moves.has_negative_weight => "a weight is negative",
            count if count == before => "no move has a weight above 0",
            count if moves.positions.len() != count * self.width => {
                "a position is not as long as the start"
            }
            _ if moves.list.iter().any(|&(_, outcome)| outcome >= Some(self.outcomes)) => {
                "an outcome is not in the list of them"
            }
            _ => return Ok(()),
        };
        let position = self.process.label(from).unwrap_or_else(|| format!("{from:?}"));
        Err(Error::invalid(format!("in the moves from {position}, {fault}")))
    }

    fn play(&mut self, point: &mut Vec<i64>, roll: Roller) -> Result<Pause> {
        let mut moves = std::mem::take(&mut self.played);
        moves.clear();
        self.moves(point, &mut moves)?;
        let weights = moves.probabilities.weights(moves.list.iter().map(|&(weight, _)| weight));
        let pause = roll(&Lottery::new(Vec::new(), &weights)).map_or(Pause::BeforeRoll, |taken| {
            point.copy_from_slice(&moves.positions[taken * self.width..][..self.width]);
            moves.list[taken].1.map_or(Pause::RoundOver, Pause::Ended)
        });
        self.played = moves;
        Ok(pause)
    }
}
