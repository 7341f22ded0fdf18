//! Polynomials in factors, and quotients of them, in the syntax of SymPy and of claims.

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::isolate::linear_factors;
use crate::context::Context;
use crate::error::Result;
use crate::number::polynomial::content_and_primitive_part;
use crate::number::terms::{Product, monomials, raised, sum};

/// Nobody reads a polynomial of a higher degree, so its factors are not looked for.
const MOST_FACTORED: usize = 40;

pub fn quotient(top: Product, bottom: Product) -> String {
    let sign = if top.is_negative() != bottom.is_negative() { "-" } else { "" };
    let (top, bottom) = (top.unsigned(), bottom.unsigned());
    let (above, below) = (top.join("*"), bottom.join("*"));
    let is_lone_sum = top.len() == 1 && above.contains(' ') && above.ends_with(')');
    match (&*below, bottom.len()) {
        ("1", _) if is_lone_sum && sign.is_empty() => above[1..above.len() - 1].into(),
        ("1", _) => format!("{sign}{above}"),
        (_, 1) => format!("{sign}{above}/{below}"),
        _ => format!("{sign}{above}/({below})"),
    }
}

impl Product {
    /// A polynomial other than 0, with its linear factors taken out. Each is positive `at` that
    /// number, or else for large numbers.
    pub fn of(polynomial: &[IBig], n: &str, at: Option<i64>, context: &Context) -> Result<Self> {
        let (mut roots, rest) = match polynomial.len() <= MOST_FACTORED {
            true => linear_factors(polynomial, context)?,
            false => (Vec::new(), polynomial.to_vec()),
        };
        let (mut constant, mut rest) = content_and_primitive_part(&rest);
        if rest[rest.len() - 1] < IBig::ZERO {
            rest.iter_mut().chain([&mut constant]).for_each(|c| *c *= -1);
        }
        let mut product = Self { constant, factors: Vec::new() };
        roots.sort_by_key(|(root, _)| (!root.is_zero(), root.denominator().clone(), -root));
        for (root, times) in roots {
            let is_turned = root > RBig::ZERO && at.is_some_and(|at| root > at.into());
            let sign = IBig::from(if is_turned { -1 } else { 1 });
            let factor = [-root.numerator() * &sign, root.denominator() * &sign];
            let text = sum(monomials(&factor, n));
            let text = if root.is_zero() { text } else { format!("({text})") };
            product.constant *= sign.pow(times);
            product.factors.extend(raised(&text, times));
        }
        Ok(product.times_sum(monomials(&rest, n)))
    }

    pub fn times(mut self, factor: String) -> Self {
        self.factors.push(factor);
        self
    }

    pub fn times_sum(mut self, mut terms: Vec<Self>) -> Self {
        if let [lone] = &mut terms[..] {
            self.constant *= &lone.constant;
            self.factors.append(&mut lone.factors);
            return self;
        }
        self.times(format!("({})", sum(terms)))
    }
}
