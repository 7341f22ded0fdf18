//! A plain solver that shares nothing with the real ones. It has the rules written out again, and
//! inverts the whole matrix in fractions.

use std::collections::BTreeMap;

use dashu_ratio::RBig;

use crate::model::Model;
use crate::{Goal, Ties};

pub struct Reference {
    /// For each state from the start on: each player's win, the tie, and the mean.
    pub from: Vec<Vec<RBig>>,
    pub states: Vec<Vec<i64>>,
    pub visits: Vec<RBig>,
    pub variance: RBig,
    pub endings: BTreeMap<Vec<i64>, RBig>,
}

pub fn moves(model: &Model) -> Vec<(Vec<i64>, RBig)> {
    model.draws.iter().fold(vec![(vec![], RBig::ONE)], |moves, draw| {
        let longer = |(steps, probability): &(Vec<i64>, RBig)| {
            let with =
                |k| ([&steps[..], draw.outcome(k)].concat(), probability * draw.probability(k));
            (0..draw.len()).map(with).collect::<Vec<_>>()
        };
        moves.iter().flat_map(longer).collect()
    })
}

/// The position after a round, and if it ends the game, the parts that it adds to.
pub fn round(model: &Model, from: &[i64], steps: &[i64]) -> (Vec<i64>, Option<Vec<usize>>) {
    let (mut to, mut finishers) = (Vec::new(), Vec::new());
    for (player, &target) in model.targets.iter().enumerate() {
        let total = (from[player] + steps[player]).max(model.floor().unwrap_or(i64::MIN));
        let is_multiple = model.goal == Goal::Multiple;
        to.push(if is_multiple { total.rem_euclid(target) } else { total });
        finishers.extend(
            if is_multiple { total % target == 0 } else { total >= target }.then_some(player),
        );
    }
    let parts = match (&finishers[..], model.ties) {
        ([], _) => None,
        (&[only], _) => Some(vec![only]),
        (&[first, ..], Ties::First) => Some(vec![first, to.len()]),
        (&[.., last], Ties::Last) => Some(vec![last, to.len()]),
        _ => Some(vec![to.len()]),
    };
    (to, parts)
}

/// The answers, unless the game has more states than this.
pub fn solve(model: &Model, most_states: usize) -> Option<Reference> {
    let (moves, players) = (moves(model), model.players().len());
    let start = model.start.iter().zip(&model.targets);
    let start =
        start.map(
            |(&chips, &target)| {
                if model.goal == Goal::Multiple { chips.rem_euclid(target) } else { chips }
            },
        );
    let (mut states, mut edges, mut exits) =
        (vec![start.collect::<Vec<_>>()], Vec::new(), Vec::new());
    for state in 0.. {
        let Some(from) = states.get(state).cloned() else { break };
        for (steps, probability) in &moves {
            match round(model, &from, steps) {
                (to, Some(parts)) => exits.push((state, to, parts, probability)),
                (to, None) => {
                    let known = states.iter().position(|known| *known == to);
                    edges.push((state, known.unwrap_or(states.len()), probability));
                    states.extend(known.is_none().then_some(to));
                }
            }
        }
        if states.len() > most_states {
            return None;
        }
    }
    let n = states.len();
    let mut rows: Vec<Vec<RBig>> =
        (0..n).map(|i| (0..2 * n).map(|j| RBig::from(u8::from(j % n == i))).collect()).collect();
    edges.iter().for_each(|&(from, to, probability)| rows[from][to] -= probability);
    for k in 0..n {
        let pivot: Vec<_> = rows[k].iter().map(|entry| entry / &rows[k][k]).collect();
        for row in rows.iter_mut().filter(|row| !row[k].is_zero()) {
            let factor = row[k].clone();
            row.iter_mut()
                .zip(&pivot)
                .filter(|(_, p)| !p.is_zero())
                .for_each(|(entry, p)| *entry -= p * &factor);
        }
        rows[k] = pivot;
    }
    let visits = |from: usize| &rows[from][n..];
    let answers = |from: usize| {
        let mut answers = vec![RBig::ZERO; players + 1];
        exits.iter().for_each(|(state, _, parts, probability)| {
            parts.iter().for_each(|&part| answers[part] += &visits(from)[*state] * *probability)
        });
        answers.push(visits(from).iter().fold(RBig::ZERO, |sum, x| sum + x));
        answers
    };
    let from: Vec<_> = (0..n).map(answers).collect();
    let mean = &from[0][players + 1];
    let after =
        (0..n).fold(RBig::ZERO, |sum, state| sum + &visits(0)[state] * &from[state][players + 1]);
    let mut endings = BTreeMap::<_, RBig>::new();
    exits.iter().for_each(|(state, to, _, probability)| {
        *endings.entry(to.clone()).or_default() += &visits(0)[*state] * *probability
    });
    Some(Reference {
        variance: &after + &after - mean - mean * mean,
        visits: visits(0).to_vec(),
        from,
        states,
        endings,
    })
}

/// The parts of each of the first rounds, by following every position.
pub fn lengths(model: &Model, rounds: usize) -> Vec<Vec<RBig>> {
    let moves = moves(model);
    let mut in_play = BTreeMap::from([(model.start.to_vec(), RBig::ONE)]);
    let play = |_| {
        let mut ended = vec![RBig::ZERO; model.players().len() + 1];
        for ((from, mass), (steps, probability)) in
            std::mem::take(&mut in_play).iter().flat_map(|x| moves.iter().map(move |y| (x, y)))
        {
            match round(model, from, steps) {
                (_, Some(parts)) => {
                    parts.into_iter().for_each(|part| ended[part] += mass * probability)
                }
                (to, None) => *in_play.entry(to).or_default() += mass * probability,
            }
        }
        ended
    };
    (0..rounds).map(play).collect()
}
