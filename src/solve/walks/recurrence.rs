//! Two independent players with finitely many totals, from the recurrences of their walks.
//!
//! Let `s_t` and `u_t` count each player's paths that are still in play. Every answer comes from
//! sums like `sum of s_t u_t z^t`. If `s` has the characteristic polynomial `chi`, and `u` the
//! generating function `B/E`, that sum is `B(zx)/E(zx)` modulo `chi`, with each `x^t` replaced by
//! `s_t`. It is found modulo enough primes, each for the square of the totals, whatever the dice.
//!
//! A recurrence is first found modulo primes. It is then checked in whole numbers on as many terms
//! as the player has totals, which proves it for all.

use std::sync::Mutex;

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::count::{self, Paths};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Finish, Finishers, Walk};
use crate::number::arithmetic::{gcd, inverse_mod, mul_mod};
use crate::solve::numeric::primes::{Reducer, bits_of, on_threads, primes};
use crate::solve::numeric::reconstruct::{self, Residues, Sizes};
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
    match walks {
        [only] if only.copies.len() == 2 => {
            totals(only).map(|count| (count * (count + 1.0) / 2.0, bits))
        }
        [first, second] if first.copies.len() + second.copies.len() == 2 => {
            Some((totals(first)? * totals(second)?, bits))
        }
        _ => None,
    }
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
            let values = shortest_recurrence(&reduced(&terms, prime), prime, context)?;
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
                let defect = |terms: &[IBig]| {
                    terms.iter().rev().zip(&recurrence).map(|(x, c)| x * c).sum::<IBig>()
                };
                let defects = terms
                    .windows(recurrence.len())
                    .map(|terms| context.check().map(|()| defect(terms).is_zero()));
                if defects.collect::<Result<Vec<_>>>()?.iter().all(|&is_zero| is_zero) {
                    return Ok(Self { terms, recurrence, growth: walk.increments.total.clone() });
                }
            }
        }
        unreachable!("few primes are unlucky")
    }

    /// The first `len` terms and the recurrence, modulo a prime.
    fn modulo(&self, prime: u64, len: usize) -> (Vec<u64>, Vec<u64>) {
        let mut terms = reduced(&self.terms[..len.min(self.terms.len())], prime);
        let recurrence = reduced(&self.recurrence, prime);
        while terms.len() < len {
            terms.push((prime - dot(terms.iter().rev(), &recurrence[1..], prime)) % prime);
        }
        (terms, recurrence)
    }
}

fn reduced(numbers: &[IBig], prime: u64) -> Vec<u64> {
    numbers.iter().map(|number| (number % prime as i64).rem_euclid(prime as i64) as u64).collect()
}

fn dot<'a>(x: impl IntoIterator<Item = &'a u64>, y: &[u64], prime: u64) -> u64 {
    (x.into_iter().zip(y).map(|(&x, &y)| u128::from(x) * u128::from(y)).sum::<u128>()
        % u128::from(prime)) as u64
}

/// Berlekamp and Massey's algorithm.
fn shortest_recurrence(terms: &[u64], prime: u64, context: &Context) -> Result<Vec<u64>> {
    let (mut current, mut previous, mut inverse, mut gap) = (vec![1], vec![1], 1, 1);
    for index in 0..terms.len() {
        let defect = dot(terms[..=index].iter().rev(), &current, prime);
        if defect != 0 {
            let (before, factor) = (current.clone(), mul_mod(prime - defect, inverse, prime));
            current.resize(current.len().max(previous.len() + gap), 0);
            for (entry, &old) in current[gap..].iter_mut().zip(&previous) {
                *entry = (*entry + mul_mod(factor, old, prime)) % prime;
            }
            if current.len() > before.len() {
                (previous, inverse, gap) =
                    (before, inverse_mod(defect, prime).expect("it is not 0"), 0);
            }
            context.check()?;
        }
        gap += 1;
    }
    Ok(current)
}

/// The inverse of a polynomial modulo another, lowest power first, by Euclid's algorithm without
/// divisions. Each remainder is its cofactor times the polynomial, and the two are scaled alike.
fn inverse(
    polynomial: Vec<u64>,
    modulus: Vec<u64>,
    prime: u64,
    context: &Context,
) -> Result<Option<Vec<u64>>> {
    let reducer = Reducer::new(prime);
    let (mut larger, mut smaller) = ([modulus, Vec::new()], [polynomial, vec![1]]);
    for steps in 1.. {
        [&mut larger[0], &mut smaller[0]]
            .into_iter()
            .for_each(|p| while p.pop_if(|last| *last == 0).is_some() {});
        if larger[0].len() < smaller[0].len() {
            std::mem::swap(&mut larger, &mut smaller);
        }
        let (own, other) = match smaller[0][..] {
            [] => return Ok(None),
            [constant] => {
                return Ok(inverse_mod(constant, prime)
                    .map(|k| smaller[1].iter().map(|&c| mul_mod(c, k, prime)).collect()));
            }
            [.., lead] => (u128::from(lead), u128::from(prime - larger[0][larger[0].len() - 1])),
        };
        let shift = larger[0].len() - smaller[0].len();
        for (target, source) in larger.iter_mut().zip(&smaller) {
            target.resize(target.len().max(source.len() + shift), 0);
            let (low, rest) = target.split_at_mut(shift);
            let (middle, high) = rest.split_at_mut(source.len());
            low.iter_mut().chain(high).for_each(|x| *x = reducer.reduce(own * u128::from(*x)));
            middle.iter_mut().zip(source).for_each(|(x, &y)| {
                *x = reducer.reduce(own * u128::from(*x) + other * u128::from(y))
            });
        }
        if steps % 1024 == 0 {
            context.check()?;
        }
    }
    unreachable!("the degrees fall")
}

/// The sums of `z^t` times `s_t u_t`, `s_(t+1) u_t`, `s_t u_(t+1)` and perhaps `t s_t u_t`.
fn sums_modulo(
    [s, u]: &[Sequence; 2],
    with_square: bool,
    prime: u64,
    context: &Context,
) -> Result<Option<Vec<u64>>> {
    let Some(z) = inverse_mod((&s.growth * &u.growth) % prime, prime) else { return Ok(None) };
    let order = u.recurrence.len() - 1;
    let (terms, denominator) = u.modulo(prime, order + 1);
    // The numerators of the generating functions of u_t, u_(t+1) and t u_t, the last over E^2.
    let times = |terms: &[u64], by: &[u64], len: usize| {
        (0..len).map(|k| dot(terms[..=k].iter().rev(), by, prime)).collect::<Vec<_>>()
    };
    let at_z = |polynomial: Vec<u64>| {
        let powers = std::iter::successors(Some(1), |&power| Some(mul_mod(power, z, prime)));
        Vec::from_iter(polynomial.into_iter().zip(powers).map(|(c, z)| mul_mod(c, z, prime)))
    };
    let [now, next] = [0, 1].map(|shift| at_z(times(&terms[shift..], &denominator, order)));
    let chi = reduced(&s.recurrence, prime).into_iter().rev().collect();
    let Some(inverse) = inverse(at_z(denominator.clone()), chi, prime, context)? else {
        return Ok(None);
    };
    // Dividing by E makes a new sequence: its term t is what x^t / E stands for.
    let divided = |terms: &[u64]| {
        terms.windows(inverse.len()).map(|terms| dot(terms, &inverse, prime)).collect::<Vec<_>>()
    };
    let needed = if with_square { 2 * (order + inverse.len()) } else { order + inverse.len() };
    let once = divided(&s.modulo(prime, needed).0);
    let mut sums =
        vec![dot(&once, &now, prime), dot(&once[1..], &now, prime), dot(&once, &next, prime)];
    if with_square {
        let terms = (0..).zip(u.modulo(prime, 2 * order).0);
        let weighted: Vec<_> = terms.map(|(t, term)| mul_mod(t, term, prime)).collect();
        let top = times(&times(&weighted, &denominator, 2 * order), &denominator, 2 * order);
        sums.push(dot(&divided(&once), &at_z(top), prime));
    }
    Ok(Some(sums))
}

pub fn solve(problem: &Problem, context: &Context) -> Result<Solution> {
    let walks = problem.walks.as_deref().expect("the plan has checked");
    let first = Sequence::of(&walks[0], context)?;
    let second =
        walks.get(1).map_or_else(|| Ok(first.clone()), |walk| Sequence::of(walk, context))?;
    let (sequences, has_square) = ([first, second], problem.accuracy.variance);

    // These are sums over the visits of the joint chain, so its determinant is a denominator.
    let ((states, bits), (seconds, bytes)) =
        joint_size(walks).zip(cost(walks)).expect("the plan has checked");
    let extra_bits = (states.log2() + 2.0 * bits) as usize + 3;
    let sizes = Sizes { determinant_bits: (states * bits) as usize + 2, extra_bits, has_square };
    let primes = Mutex::new(primes());
    let residues = |bits: usize, context: &Context| {
        let mut known = Residues::unknown(3 + usize::from(has_square));
        while known.modulus.bit_len() <= bits {
            let prime =
                primes.lock().expect("no one panics with the lock").next().expect("primes abound");
            if let Some(sums) = sums_modulo(&sequences, has_square, prime, context)? {
                known = known.joined(Residues::modulo(prime, sums), context)?;
            }
            context.report(known.modulus.bit_len() as f64 / bits as f64)?;
        }
        Ok(known)
    };
    let more = |bits| on_threads(bits, seconds, bytes, context, residues);
    let sums = reconstruct::fractions(sizes, more, context)?;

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
    problem.fractions(|index| Ok(values[index].clone()))
}
