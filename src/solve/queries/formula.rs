//! The odds as rational functions of `p`.

use std::collections::BTreeMap;
use std::iter::repeat;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;

use super::flows::group_of;
use super::moments::{self, Moments};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::graph::{Chain, Explorer, Graph, Matrix, Rows, Search, Successor};
use crate::model::{Coins, Draw, Model};
use crate::number::arithmetic::big_lcm;
use crate::number::formula::{Formula, without_denominators};
use crate::number::fraction::Fraction;
use crate::number::polynomial::{Polynomial, product, sum};
use crate::process::Focus;
use crate::solve::chain::exact::{self, cramer};
use crate::solve::options::SolveOptions;
use crate::solve::problem::Problem;
use crate::solve::refusal;

/// For each state, the columns that it moves to, and the probabilities.
pub type FormulaRows = Vec<Vec<(usize, Formula)>>;

/// The time grows as the fourth power of the positions, and the text as the square.
const MAX_POSITIONS: usize = 1000;
/// Each joint move has a polynomial of its own.
const MAX_MOVES: f64 = 1e4;

/// The outcomes of a player's die, or the joint moves: the steps, and a weight as a polynomial in `p`,
/// lowest power first.
type Outcomes = Vec<(Vec<i64>, Vec<Fraction>)>;

/// The odds of any game, for every value of `p`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Formulas {
    /// Each player's probability of winning.
    pub wins: Vec<Formula>,
    /// The probability that two or more finish in the last round, if it was asked for or is a draw.
    pub tie: Option<Formula>,
    /// The mean length in rounds.
    pub rounds: Formula,
    /// The variance of the length, if it was asked for.
    pub variance: Option<Formula>,
    /// Where it is 0, play may never end, and the formulas need not hold.
    pub(crate) determinant: Polynomial,
}

impl Game {
    /// The odds of a coin game as functions of `p`, for a chain of up to 1,000 positions. The
    /// game's own bias is ignored. For weights in `p`, run the command `formula` of
    /// [`study`](crate::study).
    ///
    /// ```
    /// use chipgame::{Coins, Game, Goal, SolveOptions};
    ///
    /// let race = Game::builder(1, 2, 2, 2).coins(Coins::Independent).goal(Goal::AtLeast).build()?;
    /// assert_eq!(race.formulas(&SolveOptions::default())?.wins[0].to_string(), "p^2 - p + 1");
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn formulas(&self, options: &SolveOptions) -> Result<Formulas> {
        let coin = self.coin_for("a formula in `p`")?;
        let polynomial = |coefficients: [i8; 2]| coefficients.map(|c| Fraction(c.into())).to_vec();
        let toss = |heads: &[i64], tails: &[i64]| {
            vec![(heads.into(), polynomial([0, 1])), (tails.into(), polynomial([1, -1]))]
        };
        let (a, b) = (coin.a as i64, coin.b as i64);
        let draws = match coin.coins {
            Coins::Shared => vec![toss(&[a, b], &[b, a])],
            Coins::Independent => vec![toss(&[a], &[b]); 2],
        };
        let game = &Self::BuiltIn(coin.with_fair_coin().into());
        Ok(GameInP { game, draws }.odds(options)?.0)
    }
}

/// A game whose probabilities are formulas. A built-in game must have just the outcomes in `draws`,
/// and its own weights are ignored.
pub struct GameInP<'a> {
    pub game: &'a Game,
    pub draws: Vec<Outcomes>,
}

impl GameInP<'_> {
    /// The odds as formulas, which hold where all weights are positive. If play may never end, that
    /// probability comes with them, and their mean and variance mean nothing.
    pub fn odds(&self, options: &SolveOptions) -> Result<(Formulas, Option<Formula>)> {
        self.game.check_finite("a formula")?;
        let (context, focus) = (&options.start(Default::default()), &Focus::default());
        let search = Search::up_to(most_positions(options));
        let (mut graph, weights) = self.graph(focus, search, context)?;
        let outcomes = self.game.outcomes().len();
        graph.end_traps(outcomes);
        let may_never_end = graph.absorbing.iter().any(|sink| sink.outcome == outcomes);
        let mut accuracy = options.accuracy(outcomes + usize::from(may_never_end), 1.0);
        if let Some(problem) = self.game.model().map(|model| Problem::new(model, options)) {
            // The seeds make the cut smaller, and do not count towards the limit.
            let search =
                Search { seeds: problem.first_row(), ties: true, ..Search::up_to(usize::MAX) };
            (graph, _) = self.graph(focus, search, context)?;
            accuracy = problem.accuracy;
        }

        let graph = graph.in_order_for_sweeps(context)?.unwrap_or(graph);
        let (wins, weights) = (accuracy.wins, weights_of(&graph, &weights));
        let groups = Vec::from_iter((0..=wins).map(|part| group_of(&graph, wins, part)));
        let mut tops =
            cramer::polynomials(&graph.chain, &weights, &groups, accuracy.variance, context)?;
        let determinant = tops.remove(0);
        let over = |top: &Polynomial, bottom: &[IBig]| {
            context.check().map(|()| Formula::new(top.clone(), bottom.into()))
        };
        let formula = |top| over(top, &determinant);
        let variance =
            tops.get(wins + 2).map(|top| over(top, &product(&determinant, &determinant)));
        let mut formulas = Formulas {
            wins: tops[..wins].iter().map(formula).collect::<Result<_>>()?,
            tie: accuracy.tie.then(|| formula(&tops[wins])).transpose()?,
            rounds: formula(&tops[wins + 1])?,
            variance: variance.transpose()?,
            determinant,
        };
        let never = formulas.wins.pop_if(|_| may_never_end);
        Ok((formulas, never))
    }

    /// As [`Game::moments`], in formulas.
    pub fn moments(
        &self,
        focus: &Focus,
        degree: u32,
        options: &SolveOptions,
    ) -> Result<Vec<Moments<Formula>>> {
        let context = &options.start(Default::default());
        let monomials = moments::monomials(focus, degree);
        let search = Search::for_focus(focus, most_positions(options) / monomials.len());
        let (mut graph, weights) = self.graph(focus, search, context)?;
        graph.end_traps(self.game.outcomes().len());
        let (chain, weights) = layered(&graph, &weights, focus, &monomials);
        let tops = cramer::polynomials(&chain, &weights, &exact::singles(&chain), false, context)?;
        let formula =
            |top: &Polynomial| context.check().map(|()| Formula::new(top.clone(), tops[0].clone()));
        let flows = tops[1..chain.absorbing].iter().map(formula).collect::<Result<Vec<_>>>()?;
        let columns: Vec<_> = flows.chunks(graph.absorbing.len()).map(Vec::from).collect();
        Ok(Moments::of(&graph, &columns))
    }

    /// The rows of the game's matrix, with their probabilities as formulas.
    pub fn rows(&self, matrix: &Matrix, context: &Context) -> Result<FormulaRows> {
        let search = Search::up_to(4 * matrix.states() + MAX_POSITIONS);
        let (graph, weights) = self.graph(&Focus::default(), search, context)?;
        let weights = weights_of(&graph, &weights);
        let unlike = || {
            Error::invalid(
                "at this `p` some moves have the probability 0; give `symbolic` another, or none",
            )
        };
        // The matrix was searched with its moves merged, and may number the states otherwise.
        let later = 1..matrix.states();
        let places: BTreeMap<_, _> = later.map(|state| (matrix.position(state), state)).collect();
        let place =
            |state| if state == 0 { Some(0) } else { places.get(graph.position(state)).copied() };
        let row = |state| {
            let (mut entries, mut total) = (BTreeMap::<_, Polynomial>::new(), Vec::new());
            for (successor, weight) in graph.chain.moves(state) {
                let column = match successor {
                    Successor::Transient(next) => place(next).ok_or_else(unlike)?,
                    Successor::Absorbing(k) => matrix.states() + graph.absorbing[k].outcome,
                };
                let entry = entries.entry(column).or_default();
                (*entry, total) = (sum(entry, &weights[weight]), sum(&total, &weights[weight]));
            }
            if entries.len() != matrix.row(place(state).ok_or_else(unlike)?).len() {
                return Err(unlike());
            }
            let probability = |(column, weight): (usize, Polynomial)| {
                (column, Formula::new(weight, total.clone()))
            };
            context.check().map(|()| entries.into_iter().map(probability).collect())
        };
        (0..graph.chain.len()).sorted_by_key(|&state| place(state)).map(row).collect()
    }

    /// The graph, and for each weight of its weight table a formula in its place.
    fn graph(
        &self,
        focus: &Focus,
        search: Search,
        context: &Context,
    ) -> Result<(Graph, Vec<Formula>)> {
        let most = search.most_states;
        match self.game {
            Game::BuiltIn(model) => {
                let (moves, weights) = joint_moves(model, &self.draws)?;
                let search = Search { moves: Some(moves), ..search };
                let Some(graph) = search.graph(model, context)? else {
                    return Err(Error::too_large(format!(
                        "a formula handles chains of up to {most} positions, and this one has \
                         more; choose smaller targets, or solve with `exact` for one `p`"
                    )));
                };
                Ok((graph, weights))
            }
            Game::Custom(game) => {
                let mut explorer = Explorer::new(game, focus, context);
                explorer.formulas = Some(Vec::new());
                if !explorer.close(most, context)? {
                    return Err(refusal::unclosed("a formula needs", most));
                }
                let probabilities = explorer.formulas.take().unwrap_or_default();
                Ok((explorer.into_graph(), probabilities))
            }
        }
    }
}

/// The equations of [`moments`] as one chain, with a copy of the graph for each monomial. A move to
/// a later copy comes with one of the opposite weight to a last absorbing state, so that it takes
/// nothing from its row.
fn layered(
    graph: &Graph,
    weights: &[Formula],
    focus: &Focus,
    monomials: &[Vec<usize>],
) -> (Chain, Vec<Polynomial>) {
    let (chain, rewards) = (&graph.chain, moments::rewards(graph, focus));
    let (mut rows, mut polynomials) = (Rows::default(), Vec::new());
    let last = monomials.len() * chain.absorbing;
    let terms_of = |later: usize| repeat(later).zip(moments::terms(&monomials[later]));
    let terms: Vec<_> = (0..monomials.len()).flat_map(terms_of).collect();
    let in_copy = |copy: usize, successor| match successor {
        Successor::Transient(next) => Successor::Transient(copy * chain.len() + next),
        Successor::Absorbing(sink) => Successor::Absorbing(copy * chain.absorbing + sink),
    };
    for (copy, state) in (0..monomials.len()).cartesian_product(0..chain.len()) {
        let mut row = Vec::new();
        for (successor, k) in chain.moves(state) {
            row.push((in_copy(copy, successor), weights[k].clone()));
            for &(later, (_, scores)) in terms.iter().filter(|(_, (shorter, _))| *shorter == copy) {
                let factors = scores.iter().filter_map(|&score| rewards[score][k].formula());
                let weight = factors.fold(weights[k].clone(), |weight, own| weight.times(&own));
                row.push((Successor::Absorbing(last), weight.negated()));
                row.push((in_copy(later, successor), weight));
            }
        }
        let (successors, own): (Vec<_>, Vec<_>) =
            row.into_iter().filter(|(_, weight)| !weight.is_zero()).unzip();
        let kind = rows.add_kind(vec![UBig::ONE; own.len()]);
        rows.push(kind, successors.into_iter());
        polynomials.extend(without_denominators(&own));
    }
    (rows.into_chain(last + 1), polynomials)
}

fn most_positions(options: &SolveOptions) -> usize {
    MAX_POSITIONS.min(options.most_positions())
}

/// The joint moves, and for each a weight with whole coefficients.
fn joint_moves(model: &Model, draws: &[Outcomes]) -> Result<(Draw, Vec<Formula>)> {
    if draws.iter().map(|draw| draw.len() as f64).product::<f64>() > MAX_MOVES {
        return Err(Error::too_large(
            "formulas in `p` take up to 10,000 joint moves; choose smaller dice",
        ));
    }
    let mut joint = BTreeMap::from([(Vec::new(), vec![IBig::ONE])]);
    for draw in draws {
        let denominators = draw.iter().flat_map(|(_, weight)| weight).map(|c| c.0.denominator());
        let scale = RBig::from(denominators.fold(UBig::ONE, big_lcm));
        let earlier = std::mem::take(&mut joint);
        for ((before, probability), (steps, weight)) in earlier.iter().cartesian_product(draw) {
            let whole: Polynomial = weight.iter().map(|c| (&c.0 * &scale).trunc()).collect();
            let entry = joint.entry([&before[..], steps].concat()).or_default();
            *entry = sum(entry, &product(probability, &whole));
        }
        joint.retain(|_, weight| !weight.is_empty());
    }
    let moves = (model.joint_moves() == joint.len() as f64).then(|| Draw::together(&model.draws));
    let moves = moves.filter(|moves| moves.outcomes().eq(joint.keys().map(Vec::as_slice)));
    let moves = moves.ok_or_else(|| {
        Error::invalid("the weights in `p` must belong to just the outcomes that the game has")
    })?;
    Ok((moves, joint.into_values().map(|top| Formula::new(top, vec![IBig::ONE])).collect()))
}

fn weights_of(graph: &Graph, probabilities: &[Formula]) -> Vec<Polynomial> {
    let kinds = graph.chain.kinds.iter();
    kinds.flat_map(|kind| without_denominators(&probabilities[kind.weights.clone()])).collect()
}
