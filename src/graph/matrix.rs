//! The transition matrix, with what each state is.

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::{Graph, Successor};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::model::Outcome;
use crate::number::fraction::Fraction;
use crate::number::value::Value;
use crate::process::Focus;

/// Listed in full, this many states are about 300 MB of text.
const MAX_STATES: usize = 4_000_000;

/// The probability of each move between a game's states, in fractions.
///
/// The states are the start, which is number 0, and the positions in play, nearest first. After
/// their columns comes one for each of the [`outcomes`](Self::outcomes).
///
/// ```
/// use chipgame::{Context, Game};
///
/// let matrix = Game::new(1, 2, 3, 3)?.matrix(&Context::default())?;
/// assert_eq!((matrix.states(), matrix.position(1)), (3, &[1, 2][..]));
/// // From (1,2), play goes on to (2,1) or Alice wins.
/// assert_eq!(matrix.row(1), [(2, "1/2".parse()?), (3, "1/2".parse()?)]);
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Matrix {
    graph: Graph,
    outcomes: Vec<Outcome>,
    /// The probability that each weight of the weight table stands for.
    probabilities: Vec<RBig>,
}

impl Game {
    /// The transition matrix, for up to 4 million states.
    pub fn matrix(&self, context: &Context) -> Result<Matrix> {
        self.matrix_with(&Focus::default(), context)
    }

    pub(crate) fn matrix_with(&self, focus: &Focus, context: &Context) -> Result<Matrix> {
        self.check_finite("a matrix")?;
        self.graph(focus, MAX_STATES, context)?.map(|graph| Matrix::new(graph, self)).ok_or_else(
            || {
                let remedy = match self {
                    Self::BuiltIn(_) => "an export with `to=prism` takes any size",
                    Self::Custom(_) => "choose smaller parameters",
                };
                Error::too_large(format!(
                    "a matrix lists up to 4 million states and 10^9 moves, and this game has more; \
                 {remedy}"
                ))
            },
        )
    }

    /// The matrix, unless it has more states than this or endlessly many.
    pub(crate) fn matrix_up_to(&self, states: usize, context: &Context) -> Result<Option<Matrix>> {
        Ok(self.graph(&Focus::default(), states, context)?.map(|graph| Matrix::new(graph, self)))
    }
}

impl Matrix {
    fn new(graph: Graph, game: &Game) -> Self {
        Self { probabilities: graph.chain.fractions(), graph, outcomes: game.outcomes() }
    }

    /// The number of states from which a move is made.
    pub fn states(&self) -> usize {
        self.graph.chain.len()
    }

    /// Each player's chips in a state; residues where the goal is a multiple. Running totals are 0.
    pub fn position(&self, state: usize) -> &[i64] {
        self.graph.position(state)
    }

    /// The mean of each reward in a round from this state.
    pub(crate) fn mean_rewards(&self, state: usize) -> Vec<RBig> {
        let Graph { chain, rewards, .. } = &self.graph;
        let mut means = vec![RBig::ZERO; rewards.len() / chain.weights.len()];
        for (_, k) in chain.moves(state) {
            let own = rewards[k * means.len()..].iter().cloned().filter_map(Value::into_number);
            for (mean, reward) in means.iter_mut().zip(own) {
                *mean += &*reward.ratio() * &self.probabilities[k];
            }
        }
        means
    }

    /// What the columns after the states stand for.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The entries other than 0 in a state's row, each with its column, from left to right.
    pub fn row(&self, state: usize) -> Vec<(usize, Fraction)> {
        let chain = &self.graph.chain;
        let column = |successor| match successor {
            Successor::Transient(next) => next,
            Successor::Absorbing(sink) => chain.len() + self.graph.absorbing[sink].outcome,
        };
        let mut moves: Vec<_> = chain.moves(state).map(|(to, k)| (column(to), k)).collect();
        let total = &chain.kinds[chain.kind_of(state)].total;
        moves.sort_unstable();
        let merged = moves.chunk_by(|x, y| x.0 == y.0).map(|equal| match equal {
            &[(column, only)] => (column, self.probabilities[only].clone()),
            _ => {
                let weight: IBig = equal.iter().map(|&(_, k)| chain.weights[k].as_ibig()).sum();
                (equal[0].0, RBig::from_parts(weight, total.clone()))
            }
        });
        merged.map(|(column, probability)| (column, Fraction(probability))).collect()
    }
}
