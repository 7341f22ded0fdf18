//! The chain solved by nalgebra's LU, and checked by its residual.
//!
//! The expected visits `v` satisfy `v (I - Q) = e_start`. If the computed `v` leaves the residual
//! `r`, it is exact for the start `e_start - r`, so each chance is off by at most `|r|_1`.
//! Time: cubic in the positions. Memory: quadratic.

use nalgebra::{DMatrix, DVector};

use super::bounds::Bounds;
use super::double::{Double, PAIR_ROUNDING};
use super::horizon::Horizon;
use super::solution::Method;
use crate::chain::{Chain, Target};
use crate::error::{Error, Result};
use crate::estimate::Estimate;
use crate::game::Game;

/// LU takes a few seconds here, and other methods are far faster.
const MAX_POSITIONS: usize = 3_000;

pub fn identity_minus_moves(chain: &Chain, chances: &[Double]) -> DMatrix<f64> {
    let mut matrix = DMatrix::identity(chain.len(), chain.len());
    for state in 0..chain.len() {
        for (target, chance) in chain.targets(state).zip(chances) {
            if let Target::State(next) = target {
                matrix[(state, next)] -= chance.high;
            }
        }
    }
    matrix
}

pub fn solve(game: &Game, horizon: &Horizon) -> Result<Bounds> {
    let chain = Chain::up_to(game, MAX_POSITIONS).ok_or_else(|| {
        Error::too_large(format!(
            "--method dense holds {MAX_POSITIONS} positions, and this game has more; \
             leave --method out"
        ))
    })?;
    let chances = Double::chances_of(&chain.moves, game.p());
    let start = DVector::from_fn(chain.len(), |state, _| f64::from(state == 0));
    // Any visits at all give true bounds. Those of a failed LU give bounds too wide to accept.
    let visits = identity_minus_moves(&chain, &chances).transpose().lu().solve(&start);
    let usable = |visits: f64| if (0.0..1e100).contains(&visits) { visits } else { 0.0 };
    let visits = visits.unwrap_or_else(|| start.clone()).map(usable);

    let mut inflow: Vec<Double> = start.iter().map(|&mass| mass.into()).collect();
    let mut won = [Double::ZERO; 2];
    for (state, &visits) in visits.iter().enumerate() {
        for (target, &chance) in chain.targets(state).zip(&chances) {
            match target {
                Target::State(next) => inflow[next] += chance * visits.into(),
                Target::Win(player) => won[player as usize] += chance * visits.into(),
            }
        }
    }
    let rounds = visits.iter().map(|&visits| Double::from(visits)).sum::<Double>().high;
    let misfits =
        inflow.iter().zip(&visits).map(|(inflow, v)| (inflow.high - v + inflow.low).abs());
    let own_rounding = (4 * chain.len() + 16) as f64 * PAIR_ROUNDING * (rounds + 1.0);
    let residual = (misfits.sum::<f64>() + own_rounding) * 1.001;
    let odds = won.map(|won| Estimate::around(won.high, residual));
    Ok(Bounds::new(game, Method::Dense, odds, Estimate::around(rounds, residual * horizon.longest)))
}
