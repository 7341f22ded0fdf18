//! Weights after `@`, which may be relative or may be meant as probabilities.

use dashu_base::Abs;
use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::expr::parse::Parser;
use crate::expr::{Form, Lookup, Node, Piece, Scope, Tokens, Type};
use crate::number::decimal;
use crate::number::exact::Number;
use crate::number::fraction::{Fraction, power_of_ten};

/// The doubles of a program come as long decimals, and miss their sum by less than this power of ten.
const FINEST_ROUNDING: isize = -6;
/// No rounding excuses a sum that is off by one part in this many.
const COARSEST_ROUNDING: u8 = 20;

/// How the weights of one draw were meant, as far as the way in which they are written shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weighting {
    Relative,
    Probabilities,
    /// They are probabilities if all lie from 0 to 1, and are not all whole.
    ByTheirValues,
}

/// One draw that moves every player: `(1,2) (2,1)@3`.
#[derive(Clone, Debug)]
pub struct JointMoves<N> {
    pub moves: Vec<JointMove<N>>,
    pub weighting: Weighting,
}

#[derive(Clone, Debug)]
pub struct JointMove<N> {
    pub steps: Vec<Node<N>>,
    pub weight: Option<Box<Node<N>>>,
}

impl Weighting {
    /// How these weights were meant. Each says whether it belongs to a whole range of faces.
    pub fn of<'n, S: Scope<Name: 'n>>(
        weights: impl Iterator<Item = (Option<&'n Node<S::Name>>, bool)>,
        has_percentage: bool,
        scope: &S,
    ) -> Self {
        let (mut left_out, mut has_one, mut has_probability) = (0, false, false);
        for (weight, is_range) in weights {
            let Some(weight) = weight else {
                left_out += 1 + usize::from(is_range);
                continue;
            };
            let has_locals = weight.walk().any(|node| matches!(node.form, Form::Local(_)));
            if has_locals || weight.names().any(|name| scope.varies_in_play(name)) {
                return Self::Relative;
            }
            has_one |= weight.literal() == Some(1);
            has_probability |=
                weight.names().next().is_none() || weight.names().any(|name| scope.is_p(name));
        }
        match has_percentage {
            true => Self::Probabilities,
            // In `1..5,6@w`, the one weight says how much likelier its face is than each other.
            false if has_one || left_out > 1 && !has_probability => Self::Relative,
            false => Self::ByTheirValues,
        }
    }

    /// Refuses probabilities whose sum misses 1. Each weight comes with the number of its outcomes.
    pub fn check(self, weights: &[(Fraction, usize)]) -> Result<()> {
        let values = || weights.iter().map(|(weight, _)| &weight.0);
        let is_probability = |weight| (RBig::ZERO..=RBig::ONE).contains(weight);
        let look_relative = || !values().all(is_probability) || values().all(RBig::is_int);
        if self == Self::Relative || self == Self::ByTheirValues && look_relative() {
            return Ok(());
        }
        let parts = weights.iter().map(|(weight, count)| &weight.0 * RBig::from(*count));
        let sum = parts.fold(RBig::ZERO, |sum, part| sum + part);
        if sum == RBig::ONE || (&sum - RBig::ONE).abs() < rounding(weights) {
            return Ok(());
        }
        let sum = decimal::as_typed(&sum, false).unwrap_or_else(|| sum.to_string());
        Err(Error::invalid(format!(
            "these probabilities add up to {sum}, and must add up to 1; a weight that is left out \
             is 1, and relative weights are written as in 1@3,2@1"
        )))
    }
}

/// How far rounding may have moved the sum. A single decimal place is taken to be exact.
fn rounding(weights: &[(Fraction, usize)]) -> RBig {
    let places =
        |weight: &Fraction| Some(decimal::terminating(&weight.0)?.split_once('.')?.1.len());
    let decimals = weights.iter().filter_map(|(weight, count)| Some((places(weight)?, count)));
    let (most, count) =
        decimals.fold((0, 0), |(most, all), (places, count)| (places.max(most), all + count));
    let unit = if most < 2 { RBig::ZERO } else { power_of_ten(-(most as isize)) };
    let half_units = unit * RBig::from(count) / RBig::from(2);
    half_units.clamp(power_of_ten(FINEST_ROUNDING), RBig::ONE / RBig::from(COARSEST_ROUNDING))
}

/// The value of a weight, which is 1 if it was left out.
pub(super) fn value_of<N>(weight: Option<&Node<N>>, lookup: &mut Lookup<N>) -> Result<Fraction> {
    let weight = weight.map_or(Ok(Number::Small(1)), |weight| weight.exact(lookup))?;
    Ok(Fraction(weight.ratio().into_owned()))
}

impl<N> JointMoves<N> {
    /// The steps and the weight of each move, for these values of the names.
    pub fn evaluate(&self, lookup: &mut Lookup<N>) -> Result<Vec<(Vec<i64>, Fraction)>> {
        let evaluate =
            |one: &JointMove<N>| Ok((one.steps(lookup)?, value_of(one.weight.as_deref(), lookup)?));
        let moves: Vec<_> = self.moves.iter().map(evaluate).collect::<Result<_>>()?;
        let weights: Vec<_> = moves.iter().map(|(_, weight)| (weight.clone(), 1)).collect();
        self.weighting.check(&weights).map(|()| moves)
    }
}

impl<N> JointMove<N> {
    pub fn steps(&self, lookup: &mut Lookup<N>) -> Result<Vec<i64>> {
        self.steps.iter().map(|step| step.whole(lookup)).collect()
    }
}

impl Tokens<'_> {
    /// Reads joint moves, with or without commas between them.
    pub fn joint_moves<S: Scope>(&mut self, scope: &S) -> Result<JointMoves<S::Name>> {
        let (mut parser, mut moves) = (Parser::new(self, scope), Vec::new());
        parser.is_in_moves = true;
        while moves.is_empty() || parser.eat(",") || parser.tokens.sees("(") {
            parser.tokens.expect("(", "a move is a step for each player in brackets, as (1,2)")?;
            let mut steps = Vec::with_capacity(2);
            while steps.is_empty() || parser.eat(",") {
                let step = parser.typed(0, Type::Number)?;
                parser.tokens.check_item(&step, true).and(parser.tokens.check_count(&step))?;
                steps.push(step);
            }
            parser.close(")")?;
            moves.push(JointMove { steps, weight: parser.weight()? });
            parser.pieces.clear();
        }
        let weights = moves.iter().map(|one| (one.weight.as_deref(), false));
        let weighting = Weighting::of(weights, parser.has_percentage, scope);
        Ok(JointMoves { moves, weighting })
    }
}

impl<S: Scope> Parser<'_, '_, S> {
    /// Reads any `@weight`.
    pub fn weight(&mut self) -> Result<Option<Box<Node<S::Name>>>> {
        if !self.eat("@") {
            return Ok(None);
        }
        let first_piece = self.pieces.len();
        let weight = self.typed(0, Type::Number)?;
        self.has_percentage |= self.pieces[first_piece..].contains(&Piece::Symbol("percent"));
        self.tokens.check_decimal_comma(&weight)?;
        self.tokens.check_item(&weight, false).map(|()| Some(weight.into()))
    }
}
