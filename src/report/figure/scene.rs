//! Shapes on a page, in points, with y upwards.

pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Colour(pub u32);

/// The players have two of Okabe and Ito's colours for colour-blind readers. With the two greys
/// they are four steps of lightness, so they also differ in black and white.
pub const ALICE: Colour = Colour(0x0072b2);
pub const BOB: Colour = Colour(0xe69f00);
pub const INK: Colour = Colour(0x111111);
pub const PALE: Colour = Colour(0xe8e8e8);
pub const WHITE: Colour = Colour(0xffffff);

impl Colour {
    pub fn channels(self) -> [u8; 3] {
        [16, 8, 0].map(|shift| (self.0 >> shift) as u8)
    }

    /// The colour `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let pairs = self.channels().into_iter().zip(other.channels());
        let mixed = pairs.map(|(from, to)| f64::from(from) * (1.0 - share) + f64::from(to) * share);
        Self(mixed.fold(0, |colour, channel| colour << 8 | channel.round() as u32))
    }
}

/// The size of all lettering.
pub const FONT_SIZE: f64 = 9.0;

#[derive(Clone, Debug)]
pub enum Span {
    Plain(String),
    Variable(String),
    Exponent(String),
}

#[derive(Clone, Debug, Default)]
pub struct Label(pub Vec<Span>);

impl Label {
    /// Text that is shown as it is, such as the user's.
    pub fn plain(text: impl ToString) -> Self {
        Self(vec![Span::Plain(text.to_string())])
    }

    /// The program's own text, with variables between dollar signs.
    pub fn marked(text: &str) -> Self {
        let kinds = [Span::Plain, Span::Variable].into_iter().cycle();
        Self(text.split('$').zip(kinds).map(|(part, kind)| kind(part.into())).collect())
    }

    /// A width in points that it will not exceed by much, in any of the fonts.
    pub fn width(&self) -> f64 {
        let text = self
            .0
            .iter()
            .flat_map(|(Span::Plain(t) | Span::Variable(t) | Span::Exponent(t))| t.chars());
        text.map(|c| if " .,:()'iljtfr/".contains(c) { 0.36 } else { 0.65 } * FONT_SIZE).sum()
    }
}

/// Which part of a label lies at its point. The point is always at half its height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, with the text running upwards.
    Upright,
}

#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dashed: bool,
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashed: false }
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// Rectangles, each from its lower left corner to its upper right.
    Boxes(Vec<[Point; 2]>, Colour),
    Area(Vec<Point>, Colour),
    Line(Vec<Point>, Pen),
    Text(Point, Anchor, Label),
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub size: Point,
    pub shapes: Vec<Shape>,
}
