//! Reads the two embedded fonts: which glyph a character has, how wide it is, and its outline.
//!
//! The crates that read any font take half a minute to compile. These fonts never change, so
//! nothing is checked, and only the parts of TrueType that they use are known here.

/// A point of a glyph in font units, and whether it is on the outline or only bends it.
pub(super) type Knot = ((f32, f32), bool);

#[derive(Clone, Copy)]
pub(super) struct Face(pub &'static [u8]);

/// Big-endian numbers, read in turn.
struct Cursor(&'static [u8]);

impl Cursor {
    fn skip(self, bytes: usize) -> Self {
        Self(&self.0[bytes..])
    }

    fn unsigned(&mut self, bytes: usize) -> usize {
        let (number, rest) = self.0.split_at(bytes);
        self.0 = rest;
        number.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
    }

    fn signed(&mut self, bytes: usize) -> f32 {
        let number = self.unsigned(bytes);
        if bytes == 1 { f32::from(number as i8) } else { f32::from(number as i16) }
    }
}

impl Face {
    fn table(self, tag: &[u8; 4]) -> Cursor {
        let record = self.0[12..].chunks(16).find(|record| record.starts_with(tag));
        Cursor(self.0).skip(Cursor(&record.expect("the font has the table")[8..]).unsigned(4))
    }

    pub fn units_an_em(self) -> f32 {
        self.table(b"head").skip(18).signed(2)
    }

    /// The left, the bottom, the right and the top of all glyphs together.
    pub fn bounds(self) -> [f32; 4] {
        [36, 38, 40, 42].map(|at| self.table(b"head").skip(at).signed(2))
    }

    pub fn ascent_and_descent(self) -> [f32; 2] {
        [4, 6].map(|at| self.table(b"hhea").skip(at).signed(2))
    }

    /// In whole degrees.
    pub fn italic_angle(self) -> f32 {
        self.table(b"post").skip(4).signed(2)
    }

    /// Looks in the table of format 12, which has runs of characters with neighbouring glyphs.
    pub fn glyph(self, character: char) -> Option<u16> {
        let cmap = |at| self.table(b"cmap").skip(at);
        let mut tables = (0..cmap(2).unsigned(2)).map(|k| cmap(8 + 8 * k).unsigned(4));
        let mut runs = cmap(tables.find(|&at| cmap(at).unsigned(2) == 12)? + 12);
        (0..runs.unsigned(4)).find_map(|_| {
            let ([first, last, glyph], code) =
                ([4; 3].map(|n| runs.unsigned(n)), character as usize);
            (first..=last).contains(&code).then(|| (glyph + code - first) as u16)
        })
    }

    pub fn advance(self, glyph: u16) -> f32 {
        let last = self.table(b"hhea").skip(34).unsigned(2) - 1;
        self.table(b"hmtx").skip(4 * last.min(glyph.into())).signed(2)
    }

    /// The closed curves of a glyph.
    pub fn contours(self, glyph: u16) -> Vec<Vec<Knot>> {
        let is_long = self.table(b"head").skip(50).unsigned(2) == 1;
        let (bytes, unit) = if is_long { (4, 1) } else { (2, 2) };
        let mut places = self.table(b"loca").skip(bytes * usize::from(glyph));
        let (start, end) = (unit * places.unsigned(bytes), unit * places.unsigned(bytes));
        let mut data = self.table(b"glyf").skip(start);
        match if start == end { 0.0 } else { data.signed(2) } {
            0.0 => Vec::new(),
            ..0.0 => self.composite(data.skip(8)),
            count => simple(count as usize, data.skip(8)),
        }
    }

    /// Other glyphs, each shifted, as a letter and its accent are.
    fn composite(self, mut data: Cursor) -> Vec<Vec<Knot>> {
        const HAS_LONG_SHIFT: usize = 1;
        const HAS_MORE: usize = 0x20;
        let (flags, part) = (data.unsigned(2), data.unsigned(2));
        let (dx, dy) = [1 + (flags & HAS_LONG_SHIFT); 2].map(|bytes| data.signed(bytes)).into();
        let mut contours = self.contours(part as u16);
        contours.iter_mut().flatten().for_each(|(at, _)| *at = (at.0 + dx, at.1 + dy));
        contours.extend(if flags & HAS_MORE > 0 { self.composite(data) } else { Vec::new() });
        contours
    }
}

fn simple(count: usize, mut data: Cursor) -> Vec<Vec<Knot>> {
    const IS_ON_CURVE: usize = 1;
    const REPEATS: usize = 8;
    /// For x and for y: whether a step is one byte; and then whether it is positive, or else 0.
    const STEPS: [(usize, usize); 2] = [(2, 16), (4, 32)];
    let ends: Vec<_> = (0..count).map(|_| data.unsigned(2) + 1).collect();
    let hints = data.unsigned(2);
    let (mut data, mut flags) = (data.skip(hints), Vec::new());
    while flags.len() < ends[count - 1] {
        let flag = data.unsigned(1);
        let more = if flag & REPEATS > 0 { data.unsigned(1) } else { 0 };
        flags.resize(flags.len() + 1 + more, flag);
    }
    let [xs, ys] = STEPS.map(|(is_short, is_plus)| {
        let mut at = 0.0;
        let step = |flag: &usize| {
            at += match (flag & is_short > 0, flag & is_plus > 0) {
                (true, true) => data.unsigned(1) as f32,
                (true, false) => -(data.unsigned(1) as f32),
                (false, true) => 0.0,
                (false, false) => data.signed(2),
            };
            at
        };
        flags.iter().map(step).collect::<Vec<_>>()
    });
    let knot = |k: usize| ((xs[k], ys[k]), flags[k] & IS_ON_CURVE > 0);
    let starts = [0].iter().chain(&ends);
    starts.zip(&ends).map(|(&start, &end)| (start..end).map(knot).collect()).collect()
}
