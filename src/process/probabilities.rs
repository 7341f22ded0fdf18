//! Probabilities by number. Most games meet the same few again and again, so each product and each
//! sum is worked out once, and after that looked up.

use std::sync::Arc;

use dashu_base::{BitTest, Gcd};
use dashu_int::{IBig, UBig};
use rustc_hash::FxHashMap;

use self::Probability::{Function, Ratio};
use crate::error::{Error, Result};
use crate::number::arithmetic::{big_gcd, big_lcm};
use crate::number::formula::Formula;

/// The most bits in the denominator of a move's probability.
const MAX_BITS: usize = 1 << 17;
/// The highest degree of a move's probability as a formula.
const MAX_DEGREE: usize = 1000;
/// The bytes that a number or a remembered result takes beside its digits.
const BYTES_AN_ENTRY: usize = 100;

pub type ProbabilityId = u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Probability {
    /// A numerator and a denominator. Lowest terms would cost more than they save.
    Ratio(UBig, UBig),
    /// A function of one parameter.
    Function(Formula),
}

impl Probability {
    fn formula(&self) -> Formula {
        match self {
            Self::Ratio(top, bottom) => {
                Formula::new(vec![IBig::from(top.clone())], vec![bottom.clone().into()])
            }
            Self::Function(formula) => formula.clone(),
        }
    }
}

#[derive(Default)]
pub struct Probabilities {
    values: Vec<Arc<Probability>>,
    ids: FxHashMap<Arc<Probability>, ProbabilityId>,
    products: FxHashMap<[ProbabilityId; 2], ProbabilityId>,
    sums: FxHashMap<[ProbabilityId; 2], ProbabilityId>,
    certain: Option<ProbabilityId>,
    /// An estimate of the memory that is held.
    pub bytes: usize,
    /// How often all was forgotten. Numbers from an earlier time mean nothing.
    pub era: u64,
}

impl Probabilities {
    pub fn id(&mut self, probability: Probability) -> ProbabilityId {
        self.bytes += BYTES_AN_ENTRY;
        if let Some(&id) = self.ids.get(&probability) {
            return id;
        }
        self.bytes += match &probability {
            Ratio(_, bottom) => bottom.bit_len() / 4,
            Function(formula) => BYTES_AN_ENTRY * formula.degree(),
        };
        let (id, probability) = (self.values.len() as ProbabilityId, Arc::new(probability));
        self.values.push(probability.clone());
        self.ids.insert(probability, id);
        id
    }

    /// The probability 1.
    #[inline]
    pub fn certain(&mut self) -> ProbabilityId {
        self.certain.unwrap_or_else(|| {
            let id = self.id(Ratio(UBig::ONE, UBig::ONE));
            *self.certain.insert(id)
        })
    }

    pub fn forget(&mut self) {
        *self = Self { era: self.era + 1, ..Self::default() };
    }

    #[inline]
    pub fn times(&mut self, x: ProbabilityId, y: ProbabilityId) -> Result<ProbabilityId> {
        self.products.get(&[x, y]).copied().map_or_else(|| self.multiply(x, y), Ok)
    }

    /// Adds in halves, so that a long run of equal terms makes only a few new numbers.
    #[inline]
    pub fn sum<T>(
        &mut self,
        terms: &[T],
        id: impl Fn(&T) -> ProbabilityId + Copy,
    ) -> ProbabilityId {
        if let [only] = terms {
            return id(only);
        }
        let (left, right) = terms.split_at(terms.len() / 2);
        let [x, y] = [self.sum(left, id), self.sum(right, id)];
        self.sums.get(&[x, y]).copied().unwrap_or_else(|| self.add(x, y))
    }

    fn multiply(&mut self, x: ProbabilityId, y: ProbabilityId) -> Result<ProbabilityId> {
        let product = match [x, y].map(|id| &*self.values[id as usize]) {
            [Ratio(a, b), Ratio(c, d)] => Ratio(a * c, b * d),
            [x, y] => Function(x.formula().times(&y.formula())),
        };
        let is_too_long = match &product {
            Ratio(_, bottom) => bottom.bit_len() > MAX_BITS,
            Function(formula) => formula.degree() > MAX_DEGREE,
        };
        if is_too_long {
            return Err(Error::too_large(format!(
                "the probabilities of one round are past the limit of 2^17 bits, or as formulas \
                 of degree {MAX_DEGREE}; spread its rolls over several rounds"
            )));
        }
        let id = self.id(product);
        self.products.insert([x, y], id);
        Ok(id)
    }

    fn add(&mut self, x: ProbabilityId, y: ProbabilityId) -> ProbabilityId {
        let sum = match [x, y].map(|id| &*self.values[id as usize]) {
            [Ratio(a, b), Ratio(c, d)] if b == d => Ratio(a + c, b.clone()),
            [Ratio(a, b), Ratio(c, d)] => {
                let common = b.gcd(d);
                Ratio(a * (d / &common) + c * (b / &common), b / common * d)
            }
            [x, y] => Function(x.formula().plus(&y.formula())),
        };
        let id = self.id(sum);
        self.sums.insert([x, y], id);
        id
    }

    /// Whole weights in the proportion of these probabilities, with no common factor. A formula
    /// counts as 1.
    pub fn weights(&self, ids: impl Iterator<Item = ProbabilityId> + Clone) -> Vec<UBig> {
        static ONE: UBig = UBig::ONE;
        let ratios = ids.map(|id| match &*self.values[id as usize] {
            Ratio(top, bottom) => (top, bottom),
            Function(_) => (&ONE, &ONE),
        });
        let scale = ratios.clone().map(|(_, bottom)| bottom).fold(UBig::ONE, big_lcm);
        let weights: Vec<UBig> = ratios.map(|(top, bottom)| &scale / bottom * top).collect();
        let common = big_gcd(&weights);
        weights.into_iter().map(|weight| weight / &common).collect()
    }

    pub fn formula(&self, id: ProbabilityId) -> Formula {
        self.values[id as usize].formula()
    }
}
