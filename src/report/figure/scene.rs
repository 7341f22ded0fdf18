//! What is drawn on a page, with y upwards. Lengths are in points at the usual size of lettering.

use super::label::Label;

pub(crate) type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Colour(pub u32);

pub(super) const INK: Colour = Colour(0x111111);
pub(super) const PALE: Colour = Colour(0xe8e8e8);
pub(super) const WHITE: Colour = Colour(0xffffff);

/// One for each player. Their lightness is 46, 70, 17, 58, 32 and 83, so they differ in grey and to
/// colour-blind readers. Alice's, Bob's and Dave's are Okabe and Ito's, and Erin's is Tol's.
pub(super) const SERIES: [Colour; 6] = [
    Colour(0x0072b2),
    Colour(0xe69f00),
    Colour(0x2a2a2a),
    Colour(0x009e73),
    Colour(0x882255),
    Colour(0x99d7f2),
];

/// Points of the viridis scale (van der Walt and Smith, CC0), whose lightness rises evenly.
const VIRIDIS: [u32; 9] =
    [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];

impl Colour {
    /// The colour `fraction` of the way from dark to light.
    pub fn on_scale(fraction: f64) -> Self {
        let place = fraction.clamp(0.0, 1.0) * (VIRIDIS.len() - 1) as f64;
        let below = (place as usize).min(VIRIDIS.len() - 2);
        Self(VIRIDIS[below]).towards(Self(VIRIDIS[below + 1]), place - below as f64)
    }

    pub fn channels(self) -> [u8; 3] {
        [16, 8, 0].map(|shift| (self.0 >> shift) as u8)
    }

    /// The colour `fraction` of the way to `other`.
    pub fn towards(self, other: Self, fraction: f64) -> Self {
        let pairs = self.channels().into_iter().zip(other.channels());
        let mixed =
            pairs.map(|(from, to)| f64::from(from) * (1.0 - fraction) + f64::from(to) * fraction);
        Self(mixed.fold(0, |colour, channel| colour << 8 | channel.round() as u32))
    }
}

/// Which part of a label lies at its point. The point is always at half its height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, with the text running upwards.
    Upright,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pen {
    pub colour: Colour,
    pub width: f64,
    /// The lengths of the dashes and gaps in turn, or none for a solid line.
    pub dashes: &'static [f64],
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: &[] }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Element {
    /// Rectangles that may touch, each from its lower left corner to its upper right.
    Boxes(Vec<[Point; 2]>, Colour),
    Area(Vec<Point>, Colour),
    Line(Vec<Point>, Pen),
    Text(Point, Anchor, Label),
}

/// Boxes get an edge this wide in their own colour, which closes the seams that viewers leave.
pub(super) const SEAM: f64 = 0.2;

impl Element {
    /// A line round a polygon.
    pub fn ring(corners: &[Point], pen: Pen) -> Self {
        Self::Line(corners.iter().cycle().take(corners.len() + 2).copied().collect(), pen)
    }

    pub fn frame([(left, bottom), (right, top)]: [Point; 2]) -> Self {
        Self::ring(&[(left, bottom), (right, bottom), (right, top), (left, top)], FRAME)
    }

    pub fn shifted(mut self, by: Point) -> Self {
        let points = match &mut self {
            Self::Boxes(boxes, _) => boxes.as_flattened_mut(),
            Self::Area(points, _) | Self::Line(points, _) => points,
            Self::Text(point, ..) => std::slice::from_mut(point),
        };
        points.iter_mut().for_each(|point| *point = (point.0 + by.0, point.1 + by.1));
        self
    }
}

pub(super) const FRAME: Pen = Pen::solid(INK, 0.5);

/// A length to the precision at which it is written.
pub(super) fn in_hundredths(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}
