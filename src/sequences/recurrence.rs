//! `c_0(n) f(n) + ... + c_r(n) f(n+r) = 0`, by rising order `r`.

use super::relation::{Ansatz, Column, Evidence, MOST_UNKNOWNS, SPARE, Terms};
use crate::context::Context;
use crate::error::Result;
use crate::number::polynomial::Polynomial;
use crate::number::terms::{Product, sum};

#[derive(Clone, Debug)]
pub struct Recurrence {
    pub coefficients: Vec<Polynomial>,
    pub evidence: Evidence,
}

/// How many coefficients each polynomial can have, with terms to spare.
fn capacity(terms: &Terms, order: usize) -> usize {
    (terms.values.len() + 1).saturating_sub(order + SPARE).min(MOST_UNKNOWNS) / (order + 1)
}

fn ansatz(order: usize, most_degree: usize) -> Ansatz {
    let columns = (0..=order).map(|k| Column { shift: Some(k), base: 1.into() }).collect();
    Ansatz { columns, most_degree, has_constant_first: false }
}

impl Recurrence {
    /// That of the lowest order, or one with constant coefficients if it has no more of them.
    pub fn find(terms: &Terms, context: &Context) -> Result<Option<Self>> {
        let mut found = Self::with_constants(terms, context)?;
        for (order, degree) in Self::tried(terms).into_iter().filter(|&(_, degree)| degree > 0) {
            let most = found.as_ref().map_or(usize::MAX, Self::size);
            if 2 * (order + 1) >= most {
                break;
            }
            if let Some(lowest) = Self::up_to(order, degree, terms, context)? {
                found = found.filter(|_| most <= lowest.size()).or(Some(lowest));
                break;
            }
        }
        Ok(found)
    }

    pub fn with_constants(terms: &Terms, context: &Context) -> Result<Option<Self>> {
        let Some((order, _)) = Self::tried(terms).pop() else { return Ok(None) };
        Self::up_to(order, 0, terms, context)
    }

    /// The orders and degrees that there are terms for. Each stands for all lower ones.
    pub fn tried(terms: &Terms) -> Vec<(usize, usize)> {
        let orders = (1..).take_while(|&order| capacity(terms, order) > 0);
        let highest = orders.filter(|&order| capacity(terms, order) > capacity(terms, order + 1));
        highest.map(|order| (order, capacity(terms, order) - 1)).collect()
    }

    fn up_to(order: usize, degree: usize, of: &Terms, context: &Context) -> Result<Option<Self>> {
        context.check()?;
        let widest = ansatz(order, degree);
        let Some(candidate) = of.candidate(&widest) else { return Ok(None) };
        let found = of.relation(&ansatz(candidate.span(&widest), degree), context)?;
        Ok(found.map(|(coefficients, evidence)| Self { coefficients, evidence }))
    }

    pub fn order(&self) -> usize {
        self.coefficients.len() - 1
    }

    pub fn degree(&self) -> usize {
        self.coefficients.iter().map(Vec::len).fold(1, usize::max) - 1
    }

    fn size(&self) -> usize {
        (self.order() + 1) * (self.degree() + 1)
    }

    /// The side that is 0, from the highest shift down, for the sequence `f` and the variable `n`.
    pub fn written(&self, f: &str, n: &str, context: &Context) -> Result<String> {
        let mut terms = Vec::new();
        for (shift, own) in self.coefficients.iter().enumerate().rev().filter(|x| !x.1.is_empty()) {
            let term = if shift == 0 { format!("{f}({n})") } else { format!("{f}({n}+{shift})") };
            terms.push(Product::of(own, n, None, context)?.times(term));
        }
        if terms[0].is_negative() {
            terms.iter_mut().for_each(|term| term.constant *= -1);
        }
        Ok(sum(terms))
    }
}
