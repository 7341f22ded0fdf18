//! The changes of sign of a function whose values may be known only roughly.
//!
//! The secant says where a root should be, and two samples test a small window around that place.
//! After a hit the next window's relative width is the square of the last, and after a miss its
//! root. So a dozen samples give twelve digits, and only signs decide what is kept.

use dashu_ratio::{RBig, Relaxed};
use itertools::Itertools;

use crate::error::Result;
use crate::number::decimal;
use crate::number::fraction::power_of_ten;

/// A scan cuts its interval into this many equal parts.
const PARTS: u8 = 64;
/// It also looks this many decimal places from each end, where a rare event may have its root.
const NEAR_ENDS: [isize; 2] = [3, 6];
/// A window is `2^-bits` of the interval. It starts at the first, and never has fewer than the second.
const FIRST_BITS: usize = 4;
const LEAST_BITS: usize = 2;

/// A root lies strictly between these, or is both.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Root {
    pub lower: RBig,
    pub upper: RBig,
}

/// What is known of a function at one place.
#[derive(Clone)]
pub enum Sample {
    /// A number near the value, with its sign. It is 0 only if the value is.
    Near(Relaxed),
    /// Too close to 0 to tell.
    Unsigned,
    Undefined,
}

type Function<'a> = dyn FnMut(&RBig) -> Result<Sample> + 'a;

impl Root {
    pub fn exactly(root: RBig) -> Self {
        Self { lower: root.clone(), upper: root }
    }

    pub fn fraction(&self) -> Option<&RBig> {
        (self.lower == self.upper).then_some(&self.lower)
    }

    /// The fraction with the least denominator that the root could be.
    pub fn simplest(&self) -> RBig {
        RBig::simplest_in(self.lower.clone(), self.upper.clone())
    }
}

/// Two values of opposite signs, each with its place.
struct Bracket<'a, 'f> {
    ends: [(Relaxed, RBig); 2],
    function: &'a mut Function<'f>,
    is_broken: bool,
}

impl Bracket<'_, '_> {
    fn width(&self) -> RBig {
        &self.ends[1].1 - &self.ends[0].1
    }

    fn contains(&self, x: &RBig) -> bool {
        !self.is_broken && self.ends[0].1 < *x && *x < self.ends[1].1
    }

    /// Moves an end to `x`, if that is within. Returns false if the sign there cannot be told.
    fn cut(&mut self, x: &RBig) -> Result<bool> {
        if self.contains(x) {
            match (self.function)(x)? {
                Sample::Near(value) if value.is_zero() => self.ends.fill((value, x.clone())),
                Sample::Near(value) => {
                    let side = usize::from(value.sign() != self.ends[0].0.sign());
                    self.ends[side] = (value, x.clone());
                }
                Sample::Unsigned => return Ok(false),
                Sample::Undefined => self.is_broken = true,
            }
        }
        Ok(true)
    }

    /// Moves the ends as near as signs can be told to an `x` at which they cannot.
    fn close_in(&mut self, x: &RBig, least: &RBig) -> Result<()> {
        for mut step in [-least, least.clone()] {
            while !self.cut(&(x + &step))? {
                step *= RBig::from(4);
            }
        }
        Ok(())
    }
}

/// The root between two places of opposite signs, to within `width` if the samples allow.
/// There is none if the function turns out to be undefined between them.
pub fn narrow(
    ends: [(Relaxed, RBig); 2],
    width: &RBig,
    function: &mut Function,
) -> Result<Option<Root>> {
    let (mut bracket, mut bits) = (Bracket { ends, function, is_broken: false }, FIRST_BITS);
    let (least, mut halves) = (width / RBig::from(4), false);
    'narrowing: while bracket.width() > *width && !bracket.is_broken {
        let [(first, lower), (last, _)] = &bracket.ends;
        let parts = dashu_int::UBig::ONE << (bits + 3);
        let fraction = RBig::from_parts((first * &parts / (first - last)).round(), parts);
        let fraction = if halves { RBig::ONE / RBig::from(2) } else { fraction };
        let (span, scale) = (bracket.width(), RBig::from(dashu_int::UBig::ONE << (bits + 1)));
        let (centre, radius) = (lower + fraction * &span, (span / scale).max(least.clone()));
        // Short decimals keep the samples cheap.
        let unit = power_of_ten(decimal::exponent(&(&radius / RBig::from(2))));
        for x in [&centre - &radius, &centre + &radius].map(|x| (x / &unit).round() * &unit) {
            if !bracket.cut(&x)? {
                bracket.close_in(&x, &least)?;
                if bracket.contains(&x) {
                    break 'narrowing;
                }
            }
        }
        let is_hit = bracket.width() <= radius * RBig::from(3);
        halves = !is_hit && bits == LEAST_BITS;
        bits = if is_hit { 2 * bits } else { LEAST_BITS.max(bits / 2) };
    }
    let [(_, lower), (_, upper)] = bracket.ends;
    Ok((!bracket.is_broken).then_some(Root { lower, upper }))
}

/// The roots that samples of a continuous function reveal in an open interval. It is `None` if no
/// sample could be told from 0.
pub fn scan(
    [lower, upper]: [&RBig; 2],
    width: &RBig,
    function: &mut Function,
) -> Result<Option<Vec<Root>>> {
    let near_ends = NEAR_ENDS.map(|places| power_of_ten(-places)).map(|x| [RBig::ONE - &x, x]);
    let evenly = (1..PARTS).map(|k| RBig::from_parts(k.into(), PARTS.into()));
    let fractions = evenly.chain(near_ends.concat()).sorted();
    let (mut roots, mut last, mut has_sign) = (Vec::new(), None::<(Relaxed, RBig)>, false);
    for x in fractions.map(|fraction| lower + (upper - lower) * fraction) {
        match function(&x)? {
            Sample::Near(value) if value.is_zero() => {
                roots.push(Root::exactly(x));
                last = None;
            }
            Sample::Near(value) => {
                let before = last.replace((value.clone(), x.clone()));
                if let Some(before) = before.filter(|(before, _)| before.sign() != value.sign()) {
                    roots.extend(narrow([before, (value, x)], width, function)?);
                }
                has_sign = true;
            }
            Sample::Unsigned => {}
            Sample::Undefined => last = None,
        }
    }
    Ok(has_sign.then_some(roots))
}
