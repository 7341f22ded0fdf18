//! Arithmetic on fractions whose numerators and denominators are rows.

use super::builder::{Builder, Operand};
use crate::expr::Unary;
use crate::number::exact::Number;
use crate::process::vector::Operation::{self, *};

/// A fraction that need not be in lowest terms. Its denominator is above 0, and mostly the constant 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ratio {
    pub top: Operand,
    pub bottom: Operand,
}

impl<T: Into<Operand>> From<T> for Ratio {
    fn from(whole: T) -> Self {
        Self { top: whole.into(), bottom: 1.into() }
    }
}

impl Ratio {
    /// A constant, if its parts are words.
    pub fn of(number: &Number) -> Option<Self> {
        let (top, bottom) = number.ratio().into_owned().into_parts();
        let (top, bottom) = (i64::try_from(top).ok()?, i64::try_from(bottom).ok()?);
        Some(Self { top: top.into(), bottom: bottom.into() })
    }
}

impl Builder {
    /// The numerators over one denominator, and that.
    pub fn in_common(&mut self, x: Ratio, y: Ratio) -> [Operand; 3] {
        let (for_x, for_y) = match x.bottom.constant().zip(y.bottom.constant()) {
            _ if x.bottom == y.bottom => return [x.top, y.top, x.bottom],
            Some((b, d)) => [d, b].map(|part| (part / num_integer::gcd(b, d)).into()).into(),
            None => (y.bottom, x.bottom),
        };
        let factors = [(x.top, for_x), (y.top, for_y), (x.bottom, for_x)];
        factors.map(|(x, y)| self.binary(Multiply, x, y))
    }

    pub fn either(&mut self, mask: Operand, x: Ratio, y: Ratio) -> Ratio {
        let [x, y, bottom] = self.in_common(x, y);
        Ratio { top: self.select(mask, x, y), bottom }
    }

    pub fn combine(&mut self, operation: Operation, x: Ratio, y: Ratio) -> Ratio {
        let [x, y, bottom] = match operation {
            Multiply => [x.top, y.top, self.binary(Multiply, x.bottom, y.bottom)],
            _ => self.in_common(x, y),
        };
        let top = self.binary(operation, x, y);
        if matches!(operation, Less | Equal) { top.into() } else { Ratio { top, bottom } }
    }

    /// Any function but a negation, an absolute value and a floor is taken for a ceiling.
    pub fn unary(&mut self, unary: Unary, x: Ratio) -> Ratio {
        let negated = self.binary(Subtract, 0.into(), x.top);
        match unary {
            Unary::Negate => Ratio { top: negated, ..x },
            Unary::Abs => Ratio { top: self.binary(Max, x.top, negated).within(0, i64::MAX), ..x },
            Unary::Floor => self.binary(FloorDivide, x.top, x.bottom).into(),
            _ => {
                let floor = self.binary(FloorDivide, negated, x.bottom);
                self.binary(Subtract, 0.into(), floor).into()
            }
        }
    }
}
