//! A round as flat code on registers. No expression in it has a roll, a call or a list's function.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::program::Node;

pub enum Step {
    Set(usize, Node),
    /// Sets a register to the count of a loop.
    Count(usize, Node),
    /// Sets a register to a `roll`, a `toss` or the index of a `draw`.
    Roll(usize, Node),
    /// Copies the value of the second node to the register of a list at the index of the first.
    Put(Range<usize>, Node, Node),
    /// Goes on at this step unless the condition holds.
    Unless(Node, usize),
    Jump(usize),
    End(usize),
}

impl Step {
    /// The expressions that it evaluates.
    pub fn nodes(&self) -> Vec<&Node> {
        match self {
            Self::Set(_, node) | Self::Count(_, node) | Self::Roll(_, node) => vec![node],
            Self::Unless(condition, _) => vec![condition],
            Self::Put(_, index, value) => vec![index, value],
            Self::Jump(_) | Self::End(_) => Vec::new(),
        }
    }

    /// The registers that it may set.
    pub fn outputs(&self) -> Range<usize> {
        match self {
            Self::Set(to, _) | Self::Count(to, _) | Self::Roll(to, _) => *to..to + 1,
            Self::Put(list, ..) => list.clone(),
            _ => 0..0,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.nodes().into_iter().flat_map(Node::inputs)
    }
}

#[derive(Default)]
pub struct Code {
    pub steps: Vec<Step>,
    pub registers: usize,
}

impl Code {
    /// For each step, the registers whose values may be read from there on. The first `width` are
    /// read when the round is over.
    pub fn live_registers(&self, width: usize) -> Vec<FixedBitSet> {
        let mut position = FixedBitSet::with_capacity(self.registers);
        position.insert_range(..width);
        let mut live = vec![FixedBitSet::with_capacity(self.registers); self.steps.len()];
        live.push(position.clone());
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (place, step) in self.steps.iter().enumerate().rev() {
                let mut here = match step {
                    Step::Unless(_, to) => &live[place + 1] | &live[*to],
                    Step::Jump(to) => live[*to].clone(),
                    Step::End(_) => position.clone(),
                    _ => live[place + 1].clone(),
                };
                if let Step::Set(to, _) | Step::Count(to, _) | Step::Roll(to, _) = step {
                    here.remove(*to);
                }
                here.extend(step.inputs());
                has_changed |= here != live[place];
                live[place] = here;
            }
        }
        live
    }
}
