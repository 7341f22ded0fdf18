//! An expression as a rational function of one of its names.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_ratio::RBig;

use super::{Binary, Fault, Form, Lookup, Node, USUAL_BITS, Unary};
use crate::error::{Error, Result};
use crate::number::exact::Number;
use crate::number::polynomial::Quotient;
use crate::number::value::Value;

/// Far above the size of any weight for which a formula can be found.
const MAX_DEGREE: usize = 200;
const MAX_BITS: usize = 1 << 16;

/// Gives the formula of each name that has one in place of a number.
pub type Symbols<'a, N> = dyn Fn(&N) -> Result<Option<Quotient>> + 'a;

impl<N> Node<N> {
    /// The formula. `lookup` gives the names that are plain numbers.
    pub fn formula(&self, symbols: &Symbols<N>, lookup: &mut Lookup<N>) -> Result<Quotient> {
        self.formula_up_to(MAX_DEGREE, symbols, lookup)
    }

    /// The same, if no part of it has more than this degree.
    pub fn formula_up_to(
        &self,
        degree: usize,
        symbols: &Symbols<N>,
        lookup: &mut Lookup<N>,
    ) -> Result<Quotient> {
        let checked = |formula| checked(formula, degree);
        if !self.has_symbols(symbols) {
            return Ok(Quotient::constant(&self.exact(lookup)?.ratio()));
        }
        let refuse = |message: &str| Error::invalid(message).at(self.span.clone());
        let unfit = || {
            refuse("a formula takes its parameter in chances only, with + - * / and whole powers")
        };
        let inverse =
            |divisor: Quotient| divisor.inverse().ok_or_else(|| refuse("division by zero"));
        match &self.form {
            Form::Name(name, _) => symbols(name)?.ok_or_else(unfit),
            Form::Unary(Unary::Negate, operand) => {
                Ok(operand.formula_up_to(degree, symbols, lookup)?.negated())
            }
            Form::If(parts) if !parts[0].has_symbols(symbols) => match parts[0]
                .evaluate(USUAL_BITS, lookup)
            {
                Err(Fault::Failed(error)) => Err(error),
                holds => parts[2 - usize::from(holds.map_err(|_| unfit())? == Value::Truth(true))]
                    .formula_up_to(degree, symbols, lookup),
            },
            Form::Binary(Binary::Power, pair) if !pair[1].has_symbols(symbols) => {
                let Number::Small(exponent @ -1000..=1000) = pair[1].exact(lookup)? else {
                    return Err(unfit());
                };
                let (base, one) = (
                    pair[0].formula_up_to(degree, symbols, lookup)?,
                    Quotient::constant(&RBig::ONE),
                );
                let power = (0..exponent.unsigned_abs())
                    .try_fold(one, |power, _| checked(power.times(&base)))?;
                if exponent < 0 { inverse(power) } else { Ok(power) }
            }
            Form::Binary(binary, pair) => {
                let (left, right) = (
                    pair[0].formula_up_to(degree, symbols, lookup)?,
                    pair[1].formula_up_to(degree, symbols, lookup)?,
                );
                checked(match binary {
                    Binary::Add => left.plus(&right),
                    Binary::Subtract => left.plus(&right.negated()),
                    Binary::Multiply => left.times(&right),
                    Binary::Divide => left.times(&inverse(right)?),
                    _ => return Err(unfit()),
                })
            }
            _ => Err(unfit()),
        }
    }

    fn has_symbols(&self, symbols: &Symbols<N>) -> bool {
        self.names().any(|name| !matches!(symbols(name), Ok(None)))
    }
}

fn checked(formula: Quotient, degree: usize) -> Result<Quotient> {
    let is_long =
        formula.top.iter().chain(&formula.bottom).any(|c| c.unsigned_abs().bit_len() > MAX_BITS);
    if is_long || formula.degree() > degree {
        return Err(Error::too_large("a weight in a formula has a degree up to 200; simplify it"));
    }
    Ok(formula)
}
