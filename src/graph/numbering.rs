//! Positions numbered in the order in which they are met.

/// A slot that holds no position.
const EMPTY: u32 = u32::MAX;

/// A hash table that holds only numbers, and finds the positions in one flat list. That takes a
/// fifth of the memory of a map with positions for keys.
pub struct Numbering {
    pub width: usize,
    pub positions: Vec<i64>,
    /// Open addressing, at most half full. The length is a power of two.
    slots: Vec<u32>,
    len: usize,
}

impl Numbering {
    pub fn new(width: usize) -> Self {
        Self { width, positions: Vec::new(), slots: vec![EMPTY; 64], len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn position(&self, number: usize) -> &[i64] {
        &self.positions[number * self.width..][..self.width]
    }

    /// The number of a position, which gets the next one if it is new.
    #[inline]
    pub fn number(&mut self, position: &[i64]) -> usize {
        let slot = self.slot(position);
        if self.slots[slot] != EMPTY {
            return self.slots[slot] as usize;
        }
        self.slots[slot] = self.len as u32;
        position.iter().for_each(|&number| self.positions.push(number));
        self.len += 1;
        if 2 * self.len > self.slots.len() {
            self.grow();
        }
        self.len - 1
    }

    /// Brings the slots of some positions into the cache. These reads wait for memory together.
    pub fn prefetch(&self, positions: &[i64]) {
        let slots =
            positions.chunks_exact(self.width).map(|position| self.slots[self.home(position)]);
        std::hint::black_box(slots.fold(0, u32::wrapping_add));
    }

    /// Where a position is, or would go.
    #[inline]
    fn slot(&self, position: &[i64]) -> usize {
        let mut slot = self.home(position);
        let holds = |held| self.position(held as usize).iter().zip(position).all(|(x, y)| x == y);
        while self.slots[slot] != EMPTY && !holds(self.slots[slot]) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[inline]
    fn home(&self, position: &[i64]) -> usize {
        let mix = |hash: u64, &number: &i64| {
            (hash.rotate_left(26) ^ number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        (position.iter().fold(0, mix) >> (self.slots.len() as u64).leading_zeros() >> 1) as usize
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![EMPTY; 2 * self.slots.len()];
        for number in 0..self.len {
            let mut slot = self.home(self.position(number));
            while self.slots[slot] != EMPTY {
                slot = (slot + 1) & (self.slots.len() - 1);
            }
            self.slots[slot] = number as u32;
        }
    }
}
