//! Sums and products as a person would write them, in the syntax of SymPy and of claims.

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::isolate::linear_factors;
use crate::context::Context;
use crate::error::Result;

/// Nobody reads a polynomial of a higher degree, so its factors are not looked for.
const MOST_FACTORED: usize = 40;

pub struct Product {
    pub constant: IBig,
    /// A sum among them has its brackets.
    factors: Vec<String>,
}

fn raised(base: &str, exponent: usize) -> Option<String> {
    match exponent {
        0 => None,
        1 => Some(base.into()),
        _ => Some(format!("{base}^{exponent}")),
    }
}

/// From the highest power down.
pub fn monomials(polynomial: &[IBig], n: &str) -> Vec<Product> {
    let terms = polynomial.iter().enumerate().rev().filter(|(_, c)| !c.is_zero());
    terms
        .map(|(k, c)| Product { constant: c.clone(), factors: Vec::from_iter(raised(n, k)) })
        .collect()
}

/// It begins with a minus sign only if every term has one.
pub fn sum(mut terms: Vec<Product>) -> String {
    if let Some(first) = terms.iter().position(|term| term.constant > IBig::ZERO) {
        terms[..=first].rotate_right(1);
    }
    let mut text = String::new();
    for term in terms {
        let signs = if text.is_empty() { ["", "-"] } else { [" + ", " - "] };
        text = text + signs[usize::from(term.constant < IBig::ZERO)] + &term.unsigned().join("*");
    }
    text
}

pub fn quotient(top: Product, bottom: Product) -> String {
    let sign = if &top.constant * &bottom.constant < IBig::ZERO { "-" } else { "" };
    match (&top.unsigned()[..], &bottom.unsigned()[..]) {
        ([lone], [one])
            if one == "1" && sign.is_empty() && lone.contains(' ') && lone.ends_with(')') =>
        {
            lone[1..lone.len() - 1].into()
        }
        (top, [one]) if one == "1" => format!("{sign}{}", top.join("*")),
        (top, [lone]) => format!("{sign}{}/{lone}", top.join("*")),
        (top, bottom) => format!("{sign}{}/({})", top.join("*"), bottom.join("*")),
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
        let nonzero = rest.iter().filter(|c| !c.is_zero());
        let content = nonzero.fold(UBig::ZERO, |common, c| common.gcd(c.unsigned_abs()));
        let constant = rest[rest.len() - 1].signum() * content;
        let rest: Vec<_> = rest.iter().map(|c| c / &constant).collect();
        let mut product = Self { constant, factors: Vec::new() };
        roots.sort_by_key(|(root, _)| (!root.is_zero(), root.denominator().clone(), -root));
        for (root, times) in roots {
            let is_turned = root > RBig::ZERO && at.is_some_and(|at| root > at.into());
            let sign = IBig::from(if is_turned { -1 } else { 1 });
            let factor = [-root.numerator() * &sign, root.denominator() * &sign];
            let text = sum(monomials(&factor, n));
            product.constant *= sign.pow(times);
            product
                .factors
                .extend(raised(&if root.is_zero() { text } else { format!("({text})") }, times));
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

    fn unsigned(&self) -> Vec<String> {
        let size = (&self.constant).unsigned_abs();
        let size = (!size.is_one() || self.factors.is_empty()).then(|| size.to_string());
        size.into_iter().chain(self.factors.iter().cloned()).collect()
    }
}
