//! Two independent players with finitely many totals, from the recurrences of their walks.
//!
//! Let `s_t` and `u_t` count each player's paths that are still in play. Every answer comes from
//! sums like `sum of s_t u_t z^t`. If `s` has the characteristic polynomial `chi`, and `u` the
//! generating function `B/E`, that sum is `B(zx)/E(zx)` modulo `chi`, with each `x^t` replaced by
//! `s_t`. It is found modulo enough primes, each for the square of the totals, whatever the dice.
//!
//! A recurrence is first found modulo primes. It is then checked in whole numbers on as many terms
//! as the player has totals, which proves it for all.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::count::{self, Paths};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Finish, Finishers, Walk};
use crate::number::arithmetic::{gcd, inverse_mod, mul_mod};
use crate::solve::numeric::primes::{self, NextPrime, Reducer, bits_of, primes, residue};
use crate::solve::numeric::reconstruct::{Residues, Sizes};
use crate::solve::problem::{Problem, parts_of};
use crate::solve::solution::Solution;

/// Sums of this many products of residues fit 128 bits, with room for the longest needed.
const MOST_TOTALS: f64 = 20_000.0;
/// Measured times for one prime: to find it, and for each pair of totals.
const SECONDS_A_PRIME: f64 = 1.5e-5;
const SECONDS_A_PAIR: f64 = 4e-9;
const BITS_A_PRIME: f64 = 56.0;

/// The totals that a player in play can hold, if they are finite.
fn totals(walk: &Walk) -> Option<f64> {
    let [Finish { track, base, gain }] = &walk.finishes[..] else { return None };
    let unit = gcd(base.unsigned_abs(), if walk.span() > 0 { gain.unsigned_abs() } else { 0 });
    let lowest = track.floor.or((*base >= 0).then_some(track.start));
    let count = match track.modulus {
        Some(modulus) => modulus as u64 / gcd(modulus as u64, unit),
        None => (track.highest() - lowest?) as u64 / unit + 1,
    };
    Some(count as f64).filter(|&count| count <= MOST_TOTALS)
}

/// The states of the joint chain, where equal players may swap, and the bits of its diagonal.
fn joint_size(walks: &[Walk]) -> Option<(f64, f64)> {
    let bits =
        walks.iter().map(|walk| bits_of(&walk.increments.total) * walk.copies.len() as f64).sum();
    let states = match walks {
        [only] if only.copies.len() == 2 => totals(only)? * (totals(only)? + 1.0) / 2.0,
        [one, other] if one.copies.len() + other.copies.len() == 2 => totals(one)? * totals(other)?,
        _ => return None,
    };
    Some((states, bits))
}

/// The seconds and the bytes, if the method suits the walks.
pub fn cost(walks: &[Walk]) -> Option<(f64, f64)> {
    let (states, bits) = joint_size(walks)?;
    let most = walks.iter().filter_map(totals).fold(0.0, f64::max);
    let (counting, bytes) = count::cost(walks, 2.0 * most);
    let a_prime = SECONDS_A_PRIME + SECONDS_A_PAIR * most * most * (1.0 + bits / 20.0);
    let primes = 2.0 * states * bits / BITS_A_PRIME + 3.0;
    Some((primes * a_prime + counting, bytes + most * most * bits))
}

/// A player's paths in play, round by round, and a recurrence that they are proven to follow.
#[derive(Clone)]
struct Sequence {
    terms: Vec<IBig>,
    /// The generating function's denominator, which begins with 1. Reversed, it is `chi`.
    recurrence: Vec<IBig>,
    growth: UBig,
}

impl Sequence {
    fn of(walk: &Walk, context: &Context) -> Result<Self> {
        let order = totals(walk).expect("the plan has checked") as usize;
        let mut paths = Paths::new(walk);
        let mut terms = vec![IBig::ONE];
        while terms.len() <= 2 * order {
            paths.play(context)?;
            terms.push(paths.in_play.clone());
        }
        // The roots are at most the total weight in size, which bounds the coefficients.
        let bits = (order as f64 * (bits_of(&walk.increments.total) + 1.0)) as usize + 3;
        let mut known = Residues::unknown(0);
        for prime in primes() {
            let values = Field { prime, context }.shortest_recurrence(&terms)?;
            let found = Residues::modulo(prime, values);
            // At an unlucky prime the recurrence is too short.
            known = match found.values.len().cmp(&known.values.len()) {
                std::cmp::Ordering::Less => continue,
                std::cmp::Ordering::Equal => known.joined(found, context)?,
                std::cmp::Ordering::Greater => found,
            };
            if known.modulus.bit_len() > bits {
                let recurrence = known.signed();
                // What it leaves over follows a recurrence of `order`, so that many zeros prove it.
                let mut holds = true;
                for run in terms.windows(recurrence.len()) {
                    holds &= run
                        .iter()
                        .rev()
                        .zip(&recurrence)
                        .map(|(x, c)| x * c)
                        .sum::<IBig>()
                        .is_zero();
                    context.check()?;
                }
                if holds {
                    return Ok(Self { terms, recurrence, growth: walk.increments.total.clone() });
                }
            }
        }
        unreachable!("few primes are unlucky")
    }
}

/// Arithmetic modulo one prime.
struct Field<'a> {
    prime: u64,
    context: &'a Context,
}

impl Field<'_> {
    fn reduced(&self, numbers: &[IBig]) -> Vec<u64> {
        numbers.iter().map(|number| residue(number, self.prime)).collect()
    }

    fn dot<'a>(&self, x: impl IntoIterator<Item = &'a u64>, y: &[u64]) -> u64 {
        (primes::dot(x, y) % u128::from(self.prime)) as u64
    }

    /// The first `len` terms of a sequence.
    fn terms(&self, sequence: &Sequence, len: usize) -> Vec<u64> {
        let mut terms = self.reduced(&sequence.terms[..len.min(sequence.terms.len())]);
        let recurrence = self.reduced(&sequence.recurrence[1..]);
        while terms.len() < len {
            terms.push((self.prime - self.dot(terms.iter().rev(), &recurrence)) % self.prime);
        }
        terms
    }

    /// Berlekamp and Massey's algorithm.
    fn shortest_recurrence(&self, terms: &[IBig]) -> Result<Vec<u64>> {
        let (terms, prime) = (self.reduced(terms), self.prime);
        let (mut current, mut previous, mut inverse, mut gap) = (vec![1], vec![1], 1, 1);
        for index in 0..terms.len() {
            let defect = self.dot(terms[..=index].iter().rev(), &current);
            if defect != 0 {
                let (before, factor) = (current.clone(), mul_mod(prime - defect, inverse, prime));
                current.resize(current.len().max(previous.len() + gap), 0);
                for (entry, &old) in current[gap..].iter_mut().zip(&previous) {
                    *entry = (*entry + mul_mod(factor, old, prime)) % prime;
                }
                if current.len() > before.len() {
                    inverse = inverse_mod(defect, prime).expect("it is not 0");
                    (previous, gap) = (before, 0);
                }
                self.context.check()?;
            }
            gap += 1;
        }
        Ok(current)
    }

    /// The inverse of a polynomial modulo another, lowest power first, by Euclid's algorithm without
    /// divisions. Each remainder is its cofactor times the polynomial, and the two are scaled alike.
    fn inverse(&self, polynomial: Vec<u64>, modulus: Vec<u64>) -> Result<Option<Vec<u64>>> {
        let (prime, reducer) = (self.prime, Reducer::new(self.prime));
        let (mut larger, mut smaller) = ([modulus, Vec::new()], [polynomial, vec![1]]);
        for steps in 1.. {
            while larger[0].pop_if(|last| *last == 0).is_some() {}
            while smaller[0].pop_if(|last| *last == 0).is_some() {}
            if larger[0].len() < smaller[0].len() {
                std::mem::swap(&mut larger, &mut smaller);
            }
            let Some(&lead) = smaller[0].last() else { return Ok(None) };
            if smaller[0].len() == 1 {
                let scaled = |by| smaller[1].iter().map(|&c| mul_mod(c, by, prime)).collect();
                return Ok(inverse_mod(lead, prime).map(scaled));
            }
            let [own, other] = [lead, prime - larger[0][larger[0].len() - 1]].map(u128::from);
            let shift = larger[0].len() - smaller[0].len();
            for (target, source) in larger.iter_mut().zip(&smaller) {
                target.resize(target.len().max(source.len() + shift), 0);
                let (low, rest) = target.split_at_mut(shift);
                let (middle, high) = rest.split_at_mut(source.len());
                low.iter_mut().chain(high).for_each(|x| *x = reducer.reduce(own * u128::from(*x)));
                for (x, &y) in middle.iter_mut().zip(source) {
                    *x = reducer.reduce(own * u128::from(*x) + other * u128::from(y));
                }
            }
            self.context.check_every(1024, steps)?;
        }
        unreachable!("the degrees fall")
    }

    /// The sums of `z^t` times `s_t u_t`, `s_(t+1) u_t`, `s_t u_(t+1)` and perhaps `t s_t u_t`.
    fn sums(&self, [s, u]: &[Sequence; 2], with_square: bool) -> Result<Option<Vec<u64>>> {
        let (prime, order) = (self.prime, u.recurrence.len() - 1);
        let Some(z) = inverse_mod((&s.growth * &u.growth) % prime, prime) else { return Ok(None) };
        let (terms, denominator) = (self.terms(u, order + 1), self.reduced(&u.recurrence));
        // The numerators of the generating functions of u_t, u_(t+1) and t u_t, the last over E^2.
        let numerator = |terms: &[u64], len: usize| {
            Vec::from_iter((0..len).map(|k| self.dot(terms[..=k].iter().rev(), &denominator)))
        };
        let at_z = |polynomial: Vec<u64>| {
            let powers = std::iter::successors(Some(1), |&power| Some(mul_mod(power, z, prime)));
            Vec::from_iter(polynomial.into_iter().zip(powers).map(|(c, z)| mul_mod(c, z, prime)))
        };
        let [now, next] = [0, 1].map(|shift| at_z(numerator(&terms[shift..], order)));
        let chi = self.reduced(&s.recurrence).into_iter().rev().collect();
        let Some(inverse) = self.inverse(at_z(denominator.clone()), chi)? else { return Ok(None) };
        // Dividing by E makes a new sequence: its term t is what x^t / E stands for.
        let (len, divisions) = (inverse.len(), 1 + usize::from(with_square));
        let divided = |x: &[u64]| Vec::from_iter(x.windows(len).map(|x| self.dot(x, &inverse)));
        let once = divided(&self.terms(s, divisions * (order + len)));
        let mut sums =
            vec![self.dot(&once, &now), self.dot(&once[1..], &now), self.dot(&once, &next)];
        if with_square {
            let terms = (0..).zip(self.terms(u, 2 * order));
            let weighted: Vec<_> = terms.map(|(t, term)| mul_mod(t, term, prime)).collect();
            let top = numerator(&numerator(&weighted, 2 * order), 2 * order);
            sums.push(self.dot(&divided(&once), &at_z(top)));
        }
        Ok(Some(sums))
    }
}

pub fn solve(problem: &Problem, context: &Context) -> Result<Solution> {
    let walks = problem.walks.as_deref().expect("the plan has checked");
    let first = Sequence::of(&walks[0], context)?;
    let second = if let [_, walk] = walks { Sequence::of(walk, context)? } else { first.clone() };
    let (sequences, has_square) = ([first, second], problem.accuracy.variance);

    // These are sums over the visits of the joint chain, so its determinant is a denominator.
    let ((states, bits), cost) = joint_size(walks).zip(cost(walks)).expect("the plan has checked");
    let extra_bits = (states.log2() + 2.0 * bits) as usize + 3;
    let sizes = Sizes { determinant_bits: (states * bits) as usize + 2, extra_bits, has_square };
    let residues = |bits: usize, next_prime: NextPrime, context: &Context| {
        let mut known = Residues::unknown(3 + usize::from(has_square));
        while known.modulus.bit_len() <= bits {
            let prime = next_prime();
            if let Some(sums) = (Field { prime, context }).sums(&sequences, has_square)? {
                known = known.joined(Residues::modulo(prime, sums), context)?;
            }
            context.report(known.modulus.bit_len() as f64 / bits as f64)?;
        }
        Ok(known)
    };
    let sums = primes::fractions(sizes, primes(), cost, context, residues)?;

    // A player finishes alone if still in play before a round, and the other is after it too.
    let (mean, both_after) = (&sums[0], &sums[0] - IBig::ONE);
    let alone =
        [(2, 1), (1, 0)].map(|(k, other)| &sums[k] / &sequences[other].growth - &both_after);
    let players: Vec<_> =
        walks.iter().flat_map(|walk| &walk.copies).map(|&player| Finishers::only(player)).collect();
    let together = (Finishers(players[0].0 | players[1].0), RBig::ONE - &alone[0] - &alone[1]);
    let mut values = vec![RBig::ZERO; problem.model.players().len() + 1];
    for (finishers, probability) in players.into_iter().zip(alone).chain([together]) {
        parts_of(problem.model, finishers).for_each(|part| values[part] += &probability);
    }
    values.push(mean.clone());
    values.extend(sums.get(3).map(|weighted| weighted * IBig::from(2) + mean));
    problem.accuracy.fractions(|index| Ok(values[index].clone()))
}
