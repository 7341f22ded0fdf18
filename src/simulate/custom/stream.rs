//! The uniform numbers of one game. Papers quote seeds, so nothing here
//! may change. docs/simulation.md says the same in words.

use crate::simulate::seed::mix;
use crate::simulate::uniform::Uniform;

/// Games that are played side by side. It does not affect the counts.
pub const LANES: usize = 1024;

/// Each game has a stream of its own, so neither threads nor a cut-off change any other game.
#[derive(Clone, Copy)]
pub struct Stream {
    /// The state of Blackman and Vigna's xoshiro128++.
    state: [u32; 4],
    /// Its last word, shifted so that the half that is in use is the low one.
    word: u32,
}

impl Stream {
    #[inline(always)]
    pub fn new(key: u64, game: u64) -> Self {
        let first = mix(key ^ game);
        let second = mix(first);
        Self { state: [first, first >> 32, second, second >> 32].map(|half| half as u32), word: 0 }
    }

    #[inline(always)]
    pub fn next_word(&mut self) {
        let [a, b, c, d] = self.state;
        self.word = a.wrapping_add(d).rotate_left(7).wrapping_add(a);
        self.state = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ b << 9, (d ^ b).rotate_left(11)];
    }

    /// Goes on to the number for a roll, after so many others in its round, and gives its first bits.
    /// A round begins with a new word.
    #[inline(always)]
    pub fn advance(&mut self, rolls: u64) -> u16 {
        match rolls {
            0 => {}
            _ if rolls % 2 == 1 => self.word >>= 16,
            _ => self.next_word(),
        }
        self.word as u16
    }

    /// The number that is in use.
    #[inline(always)]
    pub fn uniform(self) -> Uniform<16> {
        let rest =
            mix(u64::from(self.state[0]) | u64::from(self.state[1]) << 32) ^ u64::from(self.word);
        Uniform { leading: self.word & 0xffff, rest }
    }
}

/// The streams of all lanes, laid out for vector instructions.
#[repr(align(64))]
pub struct Streams {
    states: [[u32; LANES]; 4],
    /// The halves of each word.
    pub leading: [u16; LANES],
    spare: [u16; LANES],
}

impl Streams {
    pub const IDLE: Self = Self { states: [[0; LANES]; 4], leading: [0; LANES], spare: [0; LANES] };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Stream {
        let [a, b, c, d] = &self.states;
        let word = u32::from(self.leading[lane]) | u32::from(self.spare[lane]) << 16;
        Stream { state: [a[lane], b[lane], c[lane], d[lane]], word }
    }

    /// It leaves the word, since a round begins with a new one.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, stream: Stream) {
        let [a, b, c, d] = &mut self.states;
        [a[lane], b[lane], c[lane], d[lane]] = stream.state;
    }

    #[inline(always)]
    pub fn next_halves(&mut self, is_due: impl Fn(usize) -> bool) {
        for lane in 0..LANES {
            let mask = u16::from(is_due(lane)).wrapping_neg();
            self.leading[lane] = self.leading[lane] & !mask | self.spare[lane] & mask;
            self.spare[lane] &= !mask;
        }
    }

    #[inline(always)]
    pub fn next_words(&mut self, is_due: impl Fn(usize) -> bool) {
        for lane in 0..LANES {
            let (before, mask) = (self.get(lane), u32::from(is_due(lane)).wrapping_neg());
            let mut after = before;
            after.next_word();
            // With a branch here, the compiler would use masked stores, which are slow on many CPUs.
            let blend = |old: u32, new: u32| old ^ (old ^ new) & mask;
            let ([a, b, c, d], [e, f, g, h]) = (before.state, after.state);
            let state = [blend(a, e), blend(b, f), blend(c, g), blend(d, h)];
            let word = blend(before.word, after.word);
            self.set(lane, Stream { state, word });
            (self.leading[lane], self.spare[lane]) = (word as u16, (word >> 16) as u16);
        }
    }
}
