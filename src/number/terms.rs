//! Sums of products as a person would write them, such as `2*n^2 - n + 1`.

use dashu_base::UnsignedAbs;
use dashu_int::IBig;

/// A whole number times some factors. A sum among them has its brackets.
pub struct Product {
    pub constant: IBig,
    pub factors: Vec<String>,
}

impl Product {
    pub fn is_negative(&self) -> bool {
        self.constant < IBig::ZERO
    }

    /// The size of the constant, unless it is a needless 1, and then the factors.
    pub fn unsigned(&self) -> Vec<String> {
        let (size, mut factors) = ((&self.constant).unsigned_abs(), self.factors.clone());
        if !size.is_one() || factors.is_empty() {
            factors.insert(0, size.to_string());
        }
        factors
    }
}

/// A power as a factor. There is none for the exponent 0.
pub fn raised(base: &str, exponent: usize) -> Option<String> {
    (exponent > 0).then(|| if exponent == 1 { base.into() } else { format!("{base}^{exponent}") })
}

/// From the highest power down.
pub fn monomials(polynomial: &[IBig], variable: &str) -> Vec<Product> {
    let monomial = |(k, c): (usize, &IBig)| Product {
        constant: c.clone(),
        factors: Vec::from_iter(raised(variable, k)),
    };
    polynomial.iter().enumerate().rev().filter(|(_, c)| !c.is_zero()).map(monomial).collect()
}

/// The terms in the order given.
pub fn sum_in_order(terms: &[Product]) -> String {
    let mut text = String::new();
    for term in terms {
        let signs = if text.is_empty() { ["", "-"] } else { [" + ", " - "] };
        text = text + signs[usize::from(term.is_negative())] + &term.unsigned().join("*");
    }
    if text.is_empty() { "0".into() } else { text }
}

/// The same, but it begins with a minus sign only if every term has one.
pub fn sum(mut terms: Vec<Product>) -> String {
    if let Some(first) = terms.iter().position(|term| !term.is_negative()) {
        terms[..=first].rotate_right(1);
    }
    sum_in_order(&terms)
}

/// The characters of a text that lie outside all brackets, each with its place.
fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    text.char_indices().filter(move |&(_, c)| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })
}

/// One sum or product over another, with the brackets that they need.
pub fn quotient(top: &str, bottom: &str) -> String {
    let grouped = |part: &str, signs: &str| {
        let is_loose = outermost(part).any(|(_, c)| signs.contains(c));
        if is_loose { format!("({part})") } else { part.into() }
    };
    if bottom == "1" { top.into() } else { grouped(top, " ") + "/" + &grouped(bottom, " *") }
}

/// The two sides of a product's one division, without brackets that enclose a whole side.
pub fn sides(text: &str) -> (&str, Option<&str>) {
    fn bare(part: &str) -> &str {
        let is_enclosed = part.starts_with('(') && outermost(part).count() == 1;
        if is_enclosed { &part[1..part.len() - 1] } else { part }
    }
    let division = outermost(text).find(|&(_, c)| c == '/');
    division.map_or((text, None), |(at, _)| (bare(&text[..at]), Some(bare(&text[at + 1..]))))
}
