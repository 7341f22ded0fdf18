//! The odds as rational functions of `p`.
//!
//! By Cramer's rule they are ratios of determinants whose entries are polynomials in `p`. Those
//! are evaluated at enough points modulo enough primes, interpolated, and joined by the Chinese
//! remainder theorem. Bounds on the degree and the coefficients say what is enough.

mod polynomial;

use std::fmt;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rayon::prelude::*;

use self::polynomial::{Polynomial, lowest_terms, trimmed};
use super::exact::modular::{self, Modular};
use super::exact::system::System;
use crate::arithmetic::{inverse_mod, mul_mod, pow_mod};
use crate::chain::Chain;
use crate::error::{Error, Result};
use crate::fraction::Fraction;
use crate::game::{Bias, Game, Move};
use crate::progress::Progress;

/// The time grows as the fourth power of the positions, and the text as the square.
const MAX_POSITIONS: usize = 1000;

/// A rational function of `p` in lowest terms, with integer coefficients.
///
/// It prints in the form that SymPy's `sympify` and Sage read, such as `(p + 1)/(p^2 - 2*p + 2)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    numerator: Polynomial,
    denominator: Polynomial,
}

impl Formula {
    /// The value for a coin, or `None` at a pole.
    ///
    /// It is the game's value for `0 < p < 1`. At 0 and 1 it is the limit, which can differ from
    /// the game with that coin.
    pub fn at(&self, p: Bias) -> Option<Fraction> {
        let p = p.ratio();
        let value = |of: &[IBig]| of.iter().rev().fold(RBig::ZERO, |sum, c| sum * &p + c);
        let bottom = Some(value(&self.denominator)).filter(|bottom| !bottom.is_zero())?;
        Some(Fraction(value(&self.numerator) / bottom))
    }

    /// The formula for LaTeX's math mode.
    pub fn to_latex(&self) -> String {
        match self.parts("", |power| format!("p^{{{power}}}")) {
            (top, None) => top,
            (top, Some(bottom)) => format!("\\frac{{{top}}}{{{bottom}}}"),
        }
    }

    /// The numerator, and the denominator unless it is 1, with the highest power first.
    pub(crate) fn parts(
        &self,
        times: &str,
        power: fn(usize) -> String,
    ) -> (String, Option<String>) {
        let write = |polynomial: &[IBig]| {
            let mut text = String::new();
            for (exponent, c) in polynomial.iter().enumerate().rev().filter(|(_, c)| !c.is_zero()) {
                let signs = if text.is_empty() { ["", "-"] } else { [" + ", " - "] };
                text += signs[usize::from(*c < IBig::ZERO)];
                let (size, p) =
                    (c.unsigned_abs(), if exponent == 1 { "p".into() } else { power(exponent) });
                text += &match exponent {
                    0 => size.to_string(),
                    _ if size.is_one() => p,
                    _ => format!("{size}{times}{p}"),
                };
            }
            if text.is_empty() { "0".into() } else { text }
        };
        (
            write(&self.numerator),
            (self.denominator != [IBig::ONE]).then(|| write(&self.denominator)),
        )
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped =
            |part: String| if part.contains([' ', '*']) { format!("({part})") } else { part };
        match self.parts("*", |power| format!("p^{power}")) {
            (top, None) => f.write_str(&top),
            (top, Some(bottom)) => write!(f, "{}/{}", grouped(top), grouped(bottom)),
        }
    }
}

/// The odds of a game for every coin.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Formulas {
    /// The chance that Alice wins.
    pub alice: Formula,
    /// The chance that Bob wins.
    pub bob: Formula,
    /// The mean length in rounds.
    pub rounds: Formula,
}

/// The odds as functions of `p`, for a chain of up to 1,000 positions. The game's own coin is ignored.
///
/// ```
/// use chipgame::{Coins, Game, Goal, Progress, formula};
///
/// let race = Game::builder(1, 2, 2, 2).coins(Coins::Independent).goal(Goal::AtLeast).build()?;
/// assert_eq!(formula(&race, &Progress::default())?.alice.to_string(), "p^2 - p + 1");
/// # Ok::<(), chipgame::Error>(())
/// ```
pub fn formula(game: &Game, progress: &Progress) -> Result<Formulas> {
    let game = game.with_fair_coin();
    if Chain::up_to(&game, MAX_POSITIONS).is_none() {
        return Err(Error::too_large(format!(
            "formula handles chains of up to {MAX_POSITIONS} positions, and this one has more; \
             choose smaller -m and -n, or use solve --exact for one -p"
        )));
    }
    let system = System::new(&game, false);
    let tosses = game.tosses_a_round() as usize;
    let degree = tosses * system.cells;
    // A row's coefficients add up to at most 1 + (1 + 2)^tosses in size, and a determinant's to
    // the product over its rows. The mean adds up one determinant for each cell.
    let row_size = UBig::from(1 + 3u32.pow(tosses as u32));
    let bits = (row_size.pow(system.cells) * system.cells).bit_len() + 1;

    let mut modulus = IBig::ONE;
    let mut polynomials = [(); 3].map(|()| vec![IBig::ZERO; degree + 1]);
    for prime in modular::primes() {
        let Some(images) = interpolate(&system, prime, degree)? else { continue };
        let residue = |number: &IBig| (number % prime as i64).rem_euclid(prime as i64) as u64;
        let inverse = inverse_mod(residue(&modulus), prime).expect("the primes differ");
        for (coefficient, image) in polynomials.iter_mut().flatten().zip(images.concat()) {
            let digit = mul_mod(image + prime - residue(coefficient), inverse, prime);
            *coefficient +=
                &modulus * (digit as i64 - if digit > prime / 2 { prime as i64 } else { 0 });
        }
        modulus *= prime;
        progress.report(modulus.bit_len() as f64 / bits as f64)?;
        if modulus.bit_len() > bits {
            break;
        }
    }
    let [determinant, alice, rounds] = polynomials;
    let bob = determinant.iter().zip(&alice).map(|(all, alice)| all - alice).collect();
    let determinant = trimmed(determinant);
    let [alice, bob, rounds] = [alice, bob, rounds].map(|top| {
        let (numerator, denominator) = lowest_terms(&trimmed(top), &determinant);
        Formula { numerator, denominator }
    });
    Ok(Formulas { alice, bob, rounds })
}

/// The determinant, and Alice's chance and the mean times it, as polynomials modulo the prime.
fn interpolate(system: &System, prime: u64, degree: usize) -> Result<Option<[Vec<u64>; 3]>> {
    // Consecutive points, far from those like 0 and 1 where a pivot vanishes for every prime.
    let point = |index: usize| (1 << 40) + index as u64;
    let values = (0..=degree).into_par_iter().map(|index| evaluate(system, prime, point(index)));
    let Some(values) = values.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
    Ok(Some([0, 1, 2].map(|which| {
        // Newton's divided differences, and then his form multiplied out from the inside.
        let mut c: Vec<u64> = values.iter().map(|values| values[which]).collect();
        for order in 1..=degree {
            let inverse = inverse_mod(order as u64, prime).expect("the degree is below the prime");
            for index in (order..=degree).rev() {
                c[index] = mul_mod(c[index] + prime - c[index - 1], inverse, prime);
            }
        }
        for order in (0..degree).rev() {
            for index in order..degree {
                c[index] = (c[index] + mul_mod(c[index + 1], prime - point(order), prime)) % prime;
            }
        }
        c
    })))
}

fn evaluate(system: &System, prime: u64, p: u64) -> Result<Option<[u64; 3]>> {
    let weight = |step: &Move| {
        let tails = pow_mod(prime + 1 - p, step.tails.into(), prime);
        mul_mod(pow_mod(p, step.heads.into(), prime), tails, prime)
    };
    let weights: Vec<u64> = system.moves.iter().map(weight).collect();
    let diagonal = weights.iter().sum::<u64>() % prime;
    let solver = Modular::new(system, prime, diagonal, &weights, &Progress::default())?;
    Ok(solver.map(|solver| {
        let start: Vec<u64> =
            (0..system.cells).map(|cell| u64::from(cell == system.start)).collect();
        let (visits, determinant) = (solver.solve(&start), solver.determinant());
        let add = |sum: u64, term: u64| (sum + term) % prime;
        let exits =
            system.exits.iter().map(|&(cell, step)| mul_mod(visits[cell], weights[step], prime));
        [1, exits.fold(0, add), visits.iter().copied().fold(0, add)]
            .map(|x| mul_mod(x, determinant, prime))
    }))
}
