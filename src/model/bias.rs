//! The coin.

use std::str::FromStr;

use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::number::fraction::Fraction;

/// The largest denominator. It fits 100 bits, and so a pair of doubles, exactly.
const MAX_DENOMINATOR: u128 = 10u128.pow(30);

/// The exact probability `p` of heads, the toss that gives the amount `a`.
///
/// It is a fraction from 0 to 1 whose denominator, in lowest terms, is at most 10^30.
///
/// ```
/// use chipgame::Bias;
///
/// assert_eq!("0.1".parse::<Bias>()?, Bias::new(1, 10)?);
/// assert!("3/2".parse::<Bias>().is_err());
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
#[display("{}", self.ratio())]
pub struct Bias {
    heads: u128,
    tails: u128,
}

impl Bias {
    /// The fair coin.
    pub const FAIR: Self = Self { heads: 1, tails: 1 };

    /// The coin with `p = numerator / denominator`.
    pub fn new(numerator: u128, denominator: u128) -> Result<Self> {
        if denominator == 0 {
            return Err(Error::invalid("`p` has the denominator 0; write a fraction such as 1/3"));
        }
        Self::from_ratio(&RBig::from_parts(numerator.into(), denominator.into()))
    }

    /// The numerator of `p` in lowest terms.
    pub fn numerator(self) -> u128 {
        self.heads
    }

    /// The denominator of `p` in lowest terms.
    pub fn denominator(self) -> u128 {
        self.heads + self.tails
    }

    pub(crate) fn from_ratio(p: &RBig) -> Result<Self> {
        if !(RBig::ZERO..=RBig::ONE).contains(p) {
            return Err(Error::no_game("`p` must be from 0 to 1, such as 1/3, 0.3 or 30%"));
        }
        match (u128::try_from(p.numerator()), u128::try_from(p.denominator())) {
            (Ok(heads), Ok(all @ ..=MAX_DENOMINATOR)) => Ok(Self { heads, tails: all - heads }),
            _ => Err(Error::invalid("`p` has a denominator above 10^30; give at most 30 decimals")),
        }
    }

    pub(crate) fn ratio(self) -> RBig {
        RBig::from_parts(self.heads.into(), self.denominator().into())
    }

    /// The numerators of `p` and `1 - p`.
    pub(crate) fn weights(self) -> [u128; 2] {
        [self.heads, self.tails]
    }

    /// Whether the coin always falls the same way.
    pub(crate) fn is_certain(self) -> bool {
        self.heads == 0 || self.tails == 0
    }
}

impl Default for Bias {
    fn default() -> Self {
        Self::FAIR
    }
}

impl FromStr for Bias {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_ratio(&text.parse::<Fraction>()?.0)
    }
}

impl From<Bias> for Fraction {
    fn from(bias: Bias) -> Self {
        Self(bias.ratio())
    }
}
