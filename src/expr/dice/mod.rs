//! Dice as players write them: `2d6+1`, `4d6kh3`, `-1@2/3,2@1/3` and `1..k`.

mod pool;
mod weights;

use std::mem::{replace, take};

pub use self::weights::{JointMove, JointMoves, Weighting};
use super::parse::{Parsed, Parser, Tree};
use super::{Form, Kind, Lookup, Node, Pool, Range, Scope, Type, Unary};
use crate::error::{Error, Result};
use crate::lexer::Token;
use crate::model::{Die, check_count};

const USAGE: &str = "write faces as 1,2,3, a range with two dots as 1..6, and a weight as 1@0.5";

#[derive(Clone, Debug)]
pub enum Dice<N> {
    /// Arithmetic on pools of dice, of the type [`Type::Dice`].
    Roll(Node<N>),
    Faces(Vec<Faces<N>>, Weighting),
}

/// A face or a run of faces, and the weight of each.
#[derive(Clone, Debug)]
pub struct Faces<N> {
    pub range: Range<Box<Node<N>>>,
    pub weight: Option<Box<Node<N>>>,
}

impl<N> Dice<N> {
    /// The expressions that say what the faces are.
    pub fn faces(&self) -> impl Iterator<Item = &Node<N>> {
        let roll = if let Self::Roll(roll) = self { Some(roll) } else { None };
        let listed = self.listed().iter().flat_map(|faces| faces.range.parts());
        listed.map(Box::as_ref).chain(roll)
    }

    pub fn weights(&self) -> impl Iterator<Item = &Node<N>> {
        self.listed().iter().filter_map(|faces| faces.weight.as_deref())
    }

    /// The faces as they were listed. A roll has none.
    pub fn listed(&self) -> &[Faces<N>] {
        if let Self::Faces(faces, _) = self { faces } else { &[] }
    }

    /// The die, for these values of the names. Faces whose weight is 0 are left out.
    pub fn die(&self, lookup: &mut Lookup<N>) -> Result<Die> {
        let (faces, weighting) = match self {
            Self::Roll(roll) => return roll.die(lookup),
            Self::Faces(faces, weighting) => (faces, weighting),
        };
        let (mut runs, mut weights, mut count) = (Vec::new(), Vec::new(), 0);
        for faces in faces {
            let steps = faces.steps(lookup)?;
            let length = steps.size_hint().0;
            count = length.saturating_add(count);
            check_count("steps", count)?;
            weights.push((weights::value_of(faces.weight.as_deref(), lookup)?, length));
            runs.push(steps);
        }
        weighting.check(&weights)?;
        let weights = weights.into_iter().map(|(weight, _)| std::iter::repeat(weight));
        Die::weighted(runs.into_iter().zip(weights).flat_map(|(steps, weight)| steps.zip(weight)))
    }
}

impl<N> Faces<N> {
    pub fn steps(&self, lookup: &mut Lookup<N>) -> Result<impl Iterator<Item = i64> + use<N>> {
        let Range { first: from, last, step, .. } = &self.range;
        let first = from.whole(lookup)?;
        let last = last.as_ref().map_or(Ok(first), |last| last.whole(lookup))?;
        let message = match step.as_ref().map_or(Ok(1), |step| step.whole(lookup))? {
            ..=0 => "a step must be positive, as in 1..9:2".into(),
            _ if first > last => {
                format!("{first}..{last} has no faces; a range runs upwards, as in 1..6")
            }
            step => return Ok((first..=last).step_by(step.try_into().unwrap_or(usize::MAX))),
        };
        let end = self.range.parts().last().map_or(0, |part| part.span.end);
        Err(Error::no_game(message).at(from.span.start..end))
    }
}

impl<S: Scope> Parser<'_, '_, S> {
    /// Reads a roll or some faces. The caller sets `is_in_dice`.
    pub fn dice(&mut self) -> Result<Dice<S::Name>> {
        let (mut faces, pieces) = (Vec::new(), self.pieces.len());
        let fault = "a die takes no square brackets; write 1,2,3 for faces, or 4d6kh3 for the \
                     highest three";
        self.tokens.forbid("[", fault)?;
        while faces.is_empty() || self.eat(",") {
            // A die is never set as mathematics, and may have millions of faces.
            self.pieces.truncate(pieces);
            let outer = replace(&mut self.may_be_a_die, faces.is_empty());
            let first = self.binding(0)?;
            self.may_be_a_die = outer;
            if first.kind == Type::Dice {
                let advice = match (faces.is_empty(), self.tokens.sees(",")) {
                    (true, true) if !self.may_roll => "give `steps` once for each player",
                    (true, false) if !self.tokens.sees("@") => return Ok(Dice::Roll(first)),
                    _ => "list its faces, as in 0,1..6",
                };
                return self.fail(&first.span, format!("a roll such as d6 stands alone; {advice}"));
            }
            let is_slip = matches!(first.kind, Type::Table | Type::Truth) || self.tokens.sees(":");

            self.tokens.ensure(!is_slip, &first.span, USAGE)?;
            let range = self.range_from(first)?;
            faces.push(Faces { range, weight: self.weight()? });
        }
        let weights =
            faces.iter().map(|faces| (faces.weight.as_deref(), faces.range.last.is_some()));
        let weighting = Weighting::of(weights, take(&mut self.has_percentage), self.scope);
        Ok(Dice::Faces(faces, weighting))
    }

    /// The next token. A word such as `d6`, `dk` or `kd6` is cut at its `d`, which is a symbol.
    pub fn peek(&self) -> Token {
        let (token, word) = (self.tokens.peek().clone(), self.tokens.word());
        if token.kind != Kind::Name || !word.contains(['d', 'D']) {
            return token;
        }
        let is_called = self.tokens.text[token.span.end..].starts_with('(');
        let is_known = |name: &str| self.knows(name);
        let splits_at = |&at: &usize| {
            let (count, sides) = (&word[..at], &word[at + 1..]);
            let has_sides = match sides.chars().next() {
                None => self.is_in_dice || is_called && !is_known(word),
                Some(first) => first.is_ascii_digit() || self.name_of_sides(sides).is_some(),
            };
            has_sides && (count.is_empty() || is_known(count))
        };
        let mut places = word.match_indices(['d', 'D']).map(|(at, _)| at);
        let start = token.span.start;
        match places.find(splits_at).filter(|_| !is_known(word) || is_called && self.is_in_dice) {
            Some(0) => Token { kind: Kind::Symbol("d"), span: start..start + 1 },
            Some(at) => Token { kind: Kind::Name, span: start..start + at },
            None => token,
        }
    }

    /// The name or the `F` that gives the sides, if `word` is one, perhaps before `kh3` or `kl1`.
    fn name_of_sides<'w>(&self, word: &'w str) -> Option<&'w str> {
        let cuts = ["kh", "kl"].into_iter().filter_map(|keep| word.rfind(keep));
        let mut names = [word].into_iter().chain(cuts.map(|cut| &word[..cut]));
        names.find(|name| self.knows(name) || matches!(*name, "F" | "f"))
    }

    /// Reads from the `d` of a pool on.
    pub fn pool(&mut self, count: Option<Tree<S>>) -> Parsed<S> {
        let letter = self.take().span;
        let count = match count {
            Some(count) => self.checked(count, Type::Number)?,
            None => self.constant(1, letter.start),
        };
        // The sign of `-2d6` belongs to the roll, not to the count.
        let start = count.span.start;
        let is_negated = self.tokens.text[count.span.clone()].starts_with(['-', '−']);
        let count = if is_negated { self.unary(Unary::Negate, count, start)? } else { count };
        let sides = self.sides()?;
        let keeps_lowest = self.tokens.word().to_lowercase().starts_with("kl");
        let pool = Pool { is_fudge: sides.is_none(), keeps_lowest };
        let mut parts = vec![count, sides.unwrap_or_else(|| self.constant(3, start))];
        parts.extend(self.kept()?);
        let pool = self.node(Form::Pool(pool, parts), Type::Dice, start)?;
        if is_negated { self.unary(Unary::Negate, pool, start) } else { Ok(pool) }
    }

    fn constant(&self, number: i64, start: usize) -> Tree<S> {
        Node::of_number(number, &self.tokens.span_from(start))
    }

    fn sides(&mut self) -> Result<Option<Tree<S>>> {
        let (Token { kind, span }, word) = (self.tokens.peek().clone(), self.tokens.word());
        // A die of one side cannot explode, so d1e6 has a million sides.
        let could_explode = |(sides, _): (&str, &str)| sides != "1" && !sides.contains('.');
        match (kind, self.name_of_sides(word)) {
            (Kind::Name, Some(name)) => {
                let name = span.start..span.start + name.len();
                self.tokens.skip_to(name.end);
                let is_fudge = !self.knows(&self.tokens.text[name.clone()]);
                (!is_fudge).then(|| self.named(name)).transpose()
            }
            (Kind::Symbol("%"), _) => {
                self.take();
                Ok(Some(self.constant(100, span.start)))
            }
            (Kind::Number, _) if word.split_once(['e', 'E']).is_some_and(could_explode) => {
                let advice = self.about_exploding();
                self.fail(&span, format!("{advice}; for that many sides write d({word})"))
            }
            (Kind::Symbol("{"), _) => self.refuse("list a die's own faces with no d, as in 1,1,2"),
            _ => {
                let sides = self.typed(u8::MAX, Type::Number)?;
                self.tokens.check_count(&sides).map(|()| Some(sides))
            }
        }
    }

    fn about_exploding(&self) -> &'static str {
        let advice = "let a die explode over several rounds, as in: start total = 0; x = roll(d6); \
                      total += x; if x < 6 { end }";
        if self.may_roll { advice } else { "an exploding die needs `rules`" }
    }

    /// Reads any `kh3` or `kl1`, and refuses the other things that players write after a die.
    fn kept(&mut self) -> Result<Option<Tree<S>>> {
        let (span, word) = (self.tokens.peek().span.clone(), self.tokens.word().to_lowercase());
        let is_attached = self.tokens.span_from(0).end == span.start;
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        if word.starts_with("kh") || word.starts_with("kl") {
            self.tokens.skip_to(span.start + 2);
            if word.len() > 2 || self.tokens.sees("(") {
                return self.typed(u8::MAX, Type::Number).map(Some);
            }
            return Ok(Some(self.constant(1, span.start)));
        }
        self.refuse(match letters {
            _ if !is_attached => return Ok(None),
            "!" | "e" | "x" | "ex" => self.about_exploding(),
            "r" | "ro" | "rr" | "ra" if self.may_roll => {
                "write a reroll out, as in: x = roll(d6); if x == 1 { x = roll(d6) }"
            }
            "r" | "ro" | "rr" | "ra" => "a reroll needs `rules`",
            "k" | "d" | "dl" | "dh" | "h" | "l" | "b" | "w" => {
                "say which dice count: 4d6kh3 keeps the highest three, and 2d20kl1 the lowest one"
            }
            _ => return Ok(None),
        })
    }
}
