//! Trimmed rows of the binomial distribution, without a table of all their entries.
//!
//! For any `l`, the probability of `i` heads and `j` tails is
//! `(l p)^i / i!  *  (l q)^j / j!  *  (i + j)! / l^(i + j)`.
//! A band of neighbouring rows shares `l`, which keeps the three factors within a double's range.
//! So a row is the product of two slices and a scale, and `K` rows take memory linear in `K`.

use fearless_simd::dispatch;

use crate::solve::numeric::double_double::DoubleDouble;
use crate::solve::walks::bernstein_reach;

/// The most mass that trimming takes from one row.
pub const TRIMMED: f64 = 1e-22;
/// The roundings in an entry: three factors, two products, and one for work done in double-doubles.
pub const ENTRY_ROUNDINGS: usize = 6;
/// With a rarer side than this, the factors could underflow.
pub const RAREST: f64 = 1e-6;
/// A band has this many times the square root of `l` rows: its factors then span about e^175.
const BAND: f64 = 16.0;

#[derive(Clone, Copy)]
pub struct Row {
    /// The fewest tails that are kept.
    pub first: u32,
    pub len: u32,
    tails_at: u32,
    heads_at: u32,
    pub scale: f64,
}

#[derive(Default)]
pub struct Binomial {
    probabilities: [DoubleDouble; 2],
    rows: Vec<Row>,
    tails_factors: Vec<f64>,
    /// Stored from most heads to fewest, so that both slices run the same way.
    heads_factors: Vec<f64>,
}

impl Binomial {
    pub fn new(probabilities: [DoubleDouble; 2]) -> Self {
        Self { probabilities, ..Self::default() }
    }

    /// The row for `tosses`, computing it if need be. Earlier rows can then be read by `known`.
    #[inline(always)]
    pub fn row(&mut self, tosses: usize) -> Row {
        while tosses >= self.rows.len() {
            self.grow();
        }
        self.rows[tosses]
    }

    #[inline(always)]
    pub fn known(&self, tosses: usize) -> Row {
        self.rows[tosses]
    }

    /// Two slices whose products, times `row.scale`, are the row.
    #[inline(always)]
    pub fn factors(&self, row: Row) -> [&[f64]; 2] {
        let len = row.len as usize;
        let tails = &self.tails_factors[row.tails_at as usize..][..len];
        [tails, &self.heads_factors[row.heads_at as usize..][..len]]
    }

    /// The entry `offset` places into a row.
    #[inline(always)]
    pub fn entry(&self, row: Row, offset: usize) -> f64 {
        let tails = self.tails_factors[row.tails_at as usize + offset];
        tails * self.heads_factors[row.heads_at as usize + offset] * row.scale
    }

    #[inline(never)]
    fn grow(&mut self) {
        dispatch!(crate::simd::level(), _ => self.add_band());
    }

    #[inline(always)]
    fn add_band(&mut self) {
        let [heads, tails] = self.probabilities;
        let base = self.rows.len();
        let scale = DoubleDouble::from(base.max(1) as f64);
        let band = base..base + (BAND * scale.high.sqrt()) as usize;
        let kept: Vec<_> =
            band.clone().map(|tosses| kept(tosses, heads.high, tails.high)).collect();
        let (mut tails_range, mut heads_range) = ((usize::MAX, 0), (usize::MAX, 0));
        for (tosses, &(fewest, most)) in band.clone().zip(&kept) {
            tails_range = (tails_range.0.min(fewest), tails_range.1.max(most));
            heads_range = (heads_range.0.min(tosses - most), heads_range.1.max(tosses - fewest));
        }
        let tails_factors = factors(scale * tails, tails_range);
        let heads_factors = factors(scale * heads, heads_range);

        // The constants in the factors cancel when the band's first row is made to add up to 1.
        let mut first_row = DoubleDouble::ZERO;
        for j in kept[0].0..=kept[0].1 {
            first_row += tails_factors[j - tails_range.0] * heads_factors[base - j - heads_range.0];
        }
        let (mut row_scale, shrink) = (DoubleDouble::ONE / first_row, DoubleDouble::ONE / scale);
        for (tosses, (fewest, most)) in band.zip(kept) {
            self.rows.push(Row {
                first: fewest as u32,
                len: (most + 1 - fewest) as u32,
                tails_at: (self.tails_factors.len() + fewest - tails_range.0) as u32,
                heads_at: (self.heads_factors.len() + heads_range.1 - (tosses - fewest)) as u32,
                scale: row_scale.high,
            });
            row_scale = row_scale * (shrink * DoubleDouble::from((tosses + 1) as f64));
        }
        self.tails_factors.extend(tails_factors.iter().map(|factor| factor.high));
        self.heads_factors.extend(heads_factors.iter().rev().map(|factor| factor.high));
    }
}

/// `mean^count / count!` over a range of counts, up to a constant.
#[inline(always)]
fn factors(mean: DoubleDouble, (fewest, most): (usize, usize)) -> Vec<DoubleDouble> {
    let mut factors = vec![DoubleDouble::ONE; most + 1 - fewest];
    for index in 1..factors.len() {
        factors[index] = factors[index - 1] * (mean / DoubleDouble::from((fewest + index) as f64));
    }
    factors
}

/// How far from its mean a row must reach, by Hoeffding's inequality or Bernstein's.
#[inline(always)]
pub fn reach(tosses: f64, variance: f64) -> f64 {
    let exponent = (2.0 / TRIMMED).ln();
    bernstein_reach(exponent, 1.0, tosses * variance).min((exponent * tosses / 2.0).sqrt())
}

/// The fewest and the most tails that a row keeps.
#[inline(always)]
fn kept(tosses: usize, heads: f64, tails: f64) -> (usize, usize) {
    let (mean, reach) = (tosses as f64 * tails, reach(tosses as f64, heads * tails));
    ((mean - reach) as usize, tosses.min((mean + reach) as usize + 1))
}

#[cfg(test)]
mod tests {
    use dashu_base::Abs;
    use dashu_int::UBig;
    use dashu_ratio::RBig;

    use super::*;
    use crate::solve::numeric::double_double::ROUNDING;

    #[test]
    fn rows_are_as_accurate_and_as_complete_as_stated() {
        let allowed = RBig::try_from(ENTRY_ROUNDINGS as f64 * ROUNDING).unwrap();
        for p in ["1/2", "1/3", "0.999", "1e-6", "0.999999"] {
            let p: crate::Bias = p.parse().unwrap();
            let weights = p.weights().map(UBig::from);
            let probabilities = DoubleDouble::probabilities(&weights, &p.denominator().into());
            let mut binomial = Binomial::new([probabilities[0], probabilities[1]]);
            for tosses in [0, 1, 15, 16, 79, 80, 222, 700] {
                let row = binomial.row(tosses as usize);
                let all = UBig::from(p.denominator()).pow(tosses as usize);
                let (mut ways, mut trimmed) = (UBig::ONE, UBig::ZERO);
                for tails in 0..=tosses {
                    let weight = &ways
                        * weights[0].pow((tosses - tails) as usize)
                        * weights[1].pow(tails as usize);
                    if (row.first..row.first + row.len).contains(&tails) {
                        let truth = RBig::from_parts(weight.into(), all.clone());
                        let entry = binomial.entry(row, (tails - row.first) as usize);
                        let error = (RBig::try_from(entry).unwrap() - &truth).abs();
                        assert!(error <= truth * &allowed, "p = {p}: {tails} of {tosses}");
                    } else {
                        trimmed += weight;
                    }
                    ways = ways * (tosses - tails) / (tails + 1);
                }
                assert!(RBig::from_parts(trimmed.into(), all).to_f64().value() <= TRIMMED);
            }
        }
    }
}
