//! Every chain method on chains that no built-in game gives, against Gauss-Jordan in fractions.

use dashu_int::UBig;
use dashu_ratio::RBig;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::exact::{self, cramer, dixon, shoot};
use super::*;
use crate::graph::Rows;
use crate::number::estimate::Estimate;
use crate::solve::choose::{Budget, Cost};
use crate::{Method, SolveOptions};

pub fn budget<'a>(method: Method, detail: &'static str, context: &'a Context) -> Budget<'a> {
    Budget { cost: Cost::new(method, detail, (0.0, 0.0)), allowance: 9.0, context }
}

/// Rows of any length, with weights of their own and repeated successors, and any start. Every
/// state may move to the one before it, and state 0 may end.
fn random_chain(seed: u64) -> Chain {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let states = random.random_range(1..14usize);
    let absorbing = [1, 2, 3, 20][random.random_range(0..4)];
    let largest = [2, 4, 1000, u64::MAX][random.random_range(0..4)];
    let is_acyclic = random.random_ratio(1, 4);
    let mut rows = Rows::default();
    for state in 0..states {
        let mut successors =
            vec![state.checked_sub(1).map_or(Successor::Absorbing(0), Successor::Transient)];
        for _ in 0..random.random_range(0..4) {
            successors.push(
                match random
                    .random_range(0..=if is_acyclic { state } else { states })
                    .checked_sub(1)
                {
                    Some(next) => Successor::Transient(next),
                    None => Successor::Absorbing(random.random_range(0..absorbing)),
                },
            );
        }
        let weights: Vec<UBig> = successors
            .iter()
            .map(|_| random.random_range(largest / 4 + 1..=largest).into())
            .collect();
        let kind = rows.add_kind(weights);
        rows.push(kind, successors.into_iter());
    }
    let mut chain = rows.into_chain(absorbing);
    chain.start = random.random_range(0..states);
    let reversed: Vec<u32> = (0..states as u32).rev().collect();
    if random.random() { chain.reordered(&reversed, &reversed) } else { chain }
}

/// For each state: the visits to each state, the probability of each absorbing state, and the mean
/// length.
struct Truth {
    visits: Vec<Vec<RBig>>,
    probabilities: Vec<Vec<RBig>>,
    means: Vec<RBig>,
}

fn sum(terms: impl Iterator<Item = RBig>) -> RBig {
    terms.fold(RBig::ZERO, |sum, term| sum + term)
}

fn truth(chain: &Chain) -> Truth {
    let len = chain.len();
    let mut rows = vec![vec![RBig::ZERO; 2 * len + chain.absorbing]; len];
    for (state, row) in rows.iter_mut().enumerate() {
        (row[state], row[len + state]) = (RBig::ONE, RBig::ONE);
        let total: UBig = chain.moves_with(state, &chain.weights).map(|(_, weight)| weight).sum();
        for (successor, weight) in chain.moves_with(state, &chain.weights) {
            let probability = RBig::from_parts(weight.clone().into(), total.clone());
            match successor {
                Successor::Transient(next) => row[next] -= probability,
                Successor::Absorbing(sink) => row[2 * len + sink] += probability,
            }
        }
    }
    for k in 0..len {
        let pivot: Vec<_> = rows[k].iter().map(|entry| entry / &rows[k][k]).collect();
        for row in &mut rows {
            let factor = row[k].clone();
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= pivot * &factor);
        }
        rows[k] = pivot;
    }
    let visits: Vec<_> = rows.iter().map(|row| row[len..2 * len].to_vec()).collect();
    let means = visits.iter().map(|row| sum(row.iter().cloned())).collect();
    Truth { probabilities: rows.iter().map(|row| row[2 * len..].to_vec()).collect(), visits, means }
}

impl Truth {
    fn square(&self, start: usize) -> RBig {
        sum(self.visits[start].iter().zip(&self.means).map(|(x, y)| x * y)) * RBig::from(2)
            - &self.means[start]
    }
}

#[track_caller]
fn assert_near(bounds: Estimate, truth: &RBig, seed: u64) {
    let [lower, upper] = [bounds.lower, bounds.upper].map(|end| RBig::try_from(end).unwrap());
    assert!(lower <= *truth && *truth <= upper, "seed {seed}: {bounds:?} for {truth}");
    assert!(bounds.width() <= 1e-9 * bounds.value.max(1.0), "seed {seed}: {bounds:?}");
}

#[test]
fn floating_point_holds_the_truth_of_any_chain() {
    let context = &Context::default();
    let accuracy = SolveOptions::default().with_variance().accuracy(1, 0.5);
    for (seed, chain) in (0..300).map(|seed| (seed, random_chain(seed))) {
        let (truth, start) = (truth(&chain), chain.start);
        for method in [Method::Dense, Method::Iterate, Method::Eliminate] {
            let budget = budget(method, "", context);
            let found = flows(&chain, &accuracy, budget).unwrap();
            assert_eq!(found.absorbing.len(), chain.absorbing);
            found
                .absorbing
                .iter()
                .zip(&truth.probabilities[start])
                .for_each(|(&x, y)| assert_near(x, y, seed));
            assert_near(found.mean, &truth.means[start], seed);
            assert_near(found.square.unwrap(), &truth.square(start), seed);

            let mut solver = Solver::new(&chain, budget).unwrap();
            for (direction, source, truths) in [
                (Direction::Backward, vec![DoubleDouble::ONE; chain.len()], &truth.means),
                (Direction::Forward, at_start(&chain), &truth.visits[start]),
            ] {
                let Solved { values, relative, absolute } =
                    solver.solve(direction, source, 1e-14).unwrap();
                for (DoubleDouble { high, .. }, truth) in values.into_iter().zip(truths) {
                    assert_near(Estimate::around(high, high * relative + absolute), truth, seed);
                }
            }
        }
    }
}

#[test]
fn fractions_are_those_of_any_chain() {
    let context = &Context::default();
    let mut shot = 0;
    for (seed, chain) in (0..300).map(|seed| (seed, random_chain(seed))) {
        let (truth, start) = (truth(&chain), chain.start);
        for technique in [dixon::NAME, shoot::NAME] {
            let budget = budget(Method::Exact, technique, context);
            let Ok(found) = exact::flows(&chain, &exact::singles(&chain), true, budget) else {
                assert!(
                    chain.weights.iter().any(|weight| *weight > (1u64 << 60).into()),
                    "seed {seed}"
                );
                continue;
            };
            assert_eq!(found.absorbing, truth.probabilities[start], "seed {seed}");
            assert_eq!(
                (&found.mean, found.square),
                (&truth.means[start], Some(truth.square(start))),
                "seed {seed}"
            );
            shot += usize::from(technique == shoot::NAME);
        }
        let budget = budget(Method::Exact, dixon::NAME, context);
        let [backward, forward] = [Direction::Backward, Direction::Forward]
            .map(|way| exact::solver(&chain, way, budget).unwrap());
        let (mut exits, probabilities) = (vec![RBig::ZERO; chain.len()], chain.fractions());
        for (state, _, weight) in chain.exits().filter(|&(_, end, _)| end == 0) {
            exits[state] += &probabilities[weight];
        }
        assert!(
            backward(exits).unwrap().iter().eq(truth.probabilities.iter().map(|row| &row[0])),
            "seed {seed}"
        );
        assert_eq!(backward(vec![RBig::ONE; chain.len()]).unwrap(), truth.means, "seed {seed}");
        let at_start = (0..chain.len()).map(|state| u8::from(state == start).into()).collect();
        assert_eq!(forward(at_start).unwrap(), truth.visits[start], "seed {seed}");
    }
    assert!(shot > 200);
}

#[test]
fn polynomials_take_the_values_of_any_chain() {
    for (seed, chain) in (0..60).map(|seed| (seed, random_chain(seed))) {
        // Each weight is a line through its own value at 3.
        let line = |(k, weight): (usize, &UBig)| {
            let slope = dashu_int::IBig::from(k % 2 + 1);
            vec![weight - &slope * 3u8, slope]
        };
        let weights = &Vec::from_iter(chain.weights.iter().enumerate().map(line));
        let tops = cramer::polynomials(
            &chain,
            weights,
            &exact::singles(&chain),
            true,
            &Context::default(),
        )
        .unwrap();
        let at_3: Vec<_> = tops
            .iter()
            .map(|top| top.iter().rfold(RBig::ZERO, |sum, c| sum * RBig::from(3) + c))
            .collect();
        let (truth, start) = (truth(&chain), chain.start);
        let variance = (truth.square(start) - truth.means[start].sqr()) * &at_3[0];
        let expected = truth.probabilities[start].iter().chain([&truth.means[start], &variance]);
        assert!(at_3[1..].iter().map(|top| top / &at_3[0]).eq(expected.cloned()), "seed {seed}");
    }
}

#[test]
fn a_matrix_of_several_blocks_gives_the_gamblers_ruin() {
    let (mut rows, states) = (Rows::default(), 199);
    let kind = rows.add_kind(vec![UBig::ONE; 2]);
    for state in 0..states {
        let up = if state + 1 == states {
            Successor::Absorbing(1)
        } else {
            Successor::Transient(state + 1)
        };
        rows.push(
            kind,
            [state.checked_sub(1).map_or(Successor::Absorbing(0), Successor::Transient), up]
                .into_iter(),
        );
    }
    let mut chain = rows.into_chain(2);
    chain.start = 149;
    let context = &Context::default();
    let budget = budget(Method::Dense, "", context);
    let found = flows(&chain, &SolveOptions::default().accuracy(2, 0.5), budget).unwrap();
    assert_near(found.absorbing[1], &RBig::from_parts(3.into(), 4u8.into()), 0);
    assert_near(found.mean, &RBig::from(150 * 50), 0);
}
