//! An expression as a rational function of one of its names. The evaluator works it out, with a
//! formula for the value of that name.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_ratio::RBig;

use super::arithmetic::{check_limit, invalid};
use super::evaluate::{Evaluator, Outcome};
use super::{Binary, Fault, Lookup, Node, USUAL_BITS};
use crate::error::Result;
use crate::number::exact::Number;
use crate::number::formula::Formula;
use crate::number::value::Value;

/// Far above the size of any weight for which a formula can be found.
pub const MAX_DEGREE: usize = 200;
const MAX_BITS: usize = 1 << 16;

pub const UNFIT: &str = "a formula takes its parameter in probabilities only, with + - * / and \
                         whole powers, as in 1@p,2@1-p";

/// Gives the formula of each name that has one in place of a number.
pub type Symbols<'a, N> = dyn Fn(&N) -> Result<Option<Formula>> + 'a;

impl<N> Node<N> {
    /// The formula. `lookup` gives the names that are plain numbers.
    pub fn formula(&self, symbols: &Symbols<N>, lookup: &mut Lookup<N>) -> Result<Formula> {
        self.formula_up_to(MAX_DEGREE, symbols, lookup)
    }

    /// The same, if no part of it has more than this degree.
    pub fn formula_up_to(
        &self,
        max_degree: usize,
        symbols: &Symbols<N>,
        lookup: &mut Lookup<N>,
    ) -> Result<Formula> {
        let lookup = &mut |name: &N, changes: &[Number]| match symbols(name)? {
            Some(formula) => Ok(formula.into()),
            None => lookup(name, changes),
        };
        match (Evaluator { max_degree, ..Evaluator::new(USUAL_BITS, lookup) }).value(self) {
            Ok(Value::Formula(formula)) => Ok(*formula),
            other => Ok(Formula::constant(&self.as_exact(other)?.ratio())),
        }
    }
}

/// The result of an operator with a formula on either side.
pub fn apply(binary: Binary, left: Value, right: Value, max_degree: usize) -> Outcome {
    let checked = |formula: Formula| {
        let mut coefficients = formula.top.iter().chain(&formula.bottom);
        let is_long = coefficients.any(|c| c.unsigned_abs().bit_len() > MAX_BITS);
        let limit = "a weight in a formula has a degree up to 200; simplify it";
        check_limit(!is_long && formula.degree() <= max_degree, limit).map_err(Fault::Failed)?;
        Ok(formula)
    };
    let (x, y) = left.formula().zip(right.formula()).ok_or_else(|| invalid(UNFIT))?;
    let by_zero = || invalid("division by zero");
    let result = match (binary, right.into_number()) {
        (Binary::Power, Some(Number::Small(exponent @ -1000..=1000))) => {
            let base = if exponent < 0 { x.inverse().ok_or_else(by_zero)? } else { x };
            let one = Formula::constant(&RBig::ONE);
            (0..exponent.abs()).try_fold(one, |power, _| checked(power.times(&base)))?
        }
        (Binary::Divide, _) if y.is_zero() => return Err(by_zero()),
        _ => binary.on_formulas(&x, &y).ok_or_else(|| invalid(UNFIT))?,
    };
    checked(result).map(Value::from)
}
