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
        // A long sum leans left. Following it in a loop keeps it off the stack.
        let (mut first, mut operations) = (self, Vec::new());
        while let Form::Binary(binary, pair) = &first.form
            && first.has_symbols(symbols)
        {
            operations.push((first, *binary, &pair[1]));
            first = &pair[0];
        }
        let mut formula = first.operand_as_formula(degree, symbols, lookup)?;
        for (node, binary, right) in operations.into_iter().rev() {
            let by_zero = || Error::invalid("division by zero").at(node.span.clone());
            formula = match binary {
                Binary::Power if !right.has_symbols(symbols) => {
                    let Number::Small(exponent @ -1000..=1000) = right.exact(lookup)? else {
                        return Err(node.unfit());
                    };
                    let times = |power: Quotient, _| checked(power.times(&formula), degree);
                    let power = (0..exponent.unsigned_abs())
                        .try_fold(Quotient::constant(&RBig::ONE), times)?;
                    if exponent < 0 { power.inverse().ok_or_else(by_zero)? } else { power }
                }
                _ => {
                    let right = right.formula_up_to(degree, symbols, lookup)?;
                    let fault = || if binary == Binary::Divide { by_zero() } else { node.unfit() };
                    binary.on_formulas(&formula, &right).ok_or_else(fault)?
                }
            };
            formula = checked(formula, degree)?;
        }
        Ok(formula)
    }

    fn operand_as_formula(
        &self,
        degree: usize,
        symbols: &Symbols<N>,
        lookup: &mut Lookup<N>,
    ) -> Result<Quotient> {
        match &self.form {
            _ if !self.has_symbols(symbols) => Ok(Quotient::constant(&self.exact(lookup)?.ratio())),
            Form::Name(name, _) => symbols(name)?.ok_or_else(|| self.unfit()),
            Form::Unary(Unary::Negate, operand) => {
                Ok(operand.formula_up_to(degree, symbols, lookup)?.negated())
            }
            Form::If(parts) if !parts[0].has_symbols(symbols) => {
                match parts[0].evaluate(USUAL_BITS, lookup) {
                    Ok(holds) => parts[2 - usize::from(holds == Value::Truth(true))]
                        .formula_up_to(degree, symbols, lookup),
                    Err(Fault::Failed(error)) => Err(error),
                    Err(_) => Err(self.unfit()),
                }
            }
            _ => match self.chosen_entry(lookup) {
                Ok(Some(entry)) => entry.formula_up_to(degree, symbols, lookup),
                Err(Fault::Failed(error)) => Err(self.placed(error)),
                _ => Err(self.unfit()),
            },
        }
    }

    fn unfit(&self) -> Error {
        let message =
            "a formula takes its parameter in probabilities only, with + - * / and whole powers";
        Error::invalid(message).at(self.span.clone())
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
