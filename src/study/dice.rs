//! Dice and joint moves as people write them: `2d6+1`, `-1@2/3,2@1/3`, `1..k` and `(1,2) (2,1)`.

use dashu_base::BitTest;
use dashu_ratio::RBig;

use crate::error::{Error, Result};
use crate::fraction::Fraction;
use crate::model::{Die, Draw};
use crate::study::expression::{Expression, Parser, Scope, Type};
use crate::study::games::parameter::{Item, Point};
use crate::study::request::typed;

/// Unlike dice are added face by face. This many products of a word take about a second.
const MAX_PRODUCTS: usize = 5_000_000;

/// A part of a roll such as `2d6 + d8 - 3`.
pub struct Term {
    is_negative: bool,
    /// The number of dice, or without `sides` a plain amount.
    count: Option<Expression>,
    sides: Option<Expression>,
}

/// A face or a run of faces, and the weight of each.
pub struct Faces {
    pub item: Item,
    pub weight: Option<Expression>,
}

pub enum WrittenDie {
    Roll(Vec<Term>),
    Faces(Vec<Faces>),
}

pub struct WrittenMove {
    pub steps: Vec<Expression>,
    pub weight: Option<Expression>,
}

/// An expression's value as a number of chips.
pub fn chips(expression: &Expression, point: &Point) -> Result<i64> {
    let number = expression.number(point)?;
    typed::chips(&number).map_err(|error| error.within(format_args!("'{}'", expression.text)))
}

pub fn weight(weight: Option<&Expression>, point: &Point) -> Result<Fraction> {
    weight
        .map_or(Ok(RBig::ONE), |weight| Ok(weight.number(point)?.ratio().into_owned()))
        .map(Fraction)
}

fn parse_weight(parser: &mut Parser) -> Result<Option<Expression>> {
    parser.eat("@").then(|| parser.expression(Some(Type::Number))).transpose()
}

/// Reads numbers with commas between them.
fn parse_numbers(parser: &mut Parser) -> Result<Vec<Expression>> {
    let mut numbers = Vec::new();
    while numbers.is_empty() || parser.eat(",") {
        numbers.push(parser.expression(Some(Type::Number))?);
    }
    Ok(numbers)
}

/// Reads a number for each player, as `1,0` or `(1,0)`.
pub fn parse_list(text: &str, scope: &Scope) -> Result<Vec<Expression>> {
    let parse = |text| {
        let mut parser = Parser::new(text, scope)?;
        let numbers = parse_numbers(&mut parser)?;
        parser.finish().map(|()| numbers)
    };
    let inside = text.trim().strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    parse(text).or_else(|error| inside.and_then(|inside| parse(inside).ok()).ok_or(error))
}

impl WrittenDie {
    pub fn parse(text: &str, scope: &Scope) -> Result<Self> {
        let mut parser = Parser::for_dice(text, scope)?;
        if parser.item_has("d") {
            return Self::parse_roll(&mut parser);
        }
        let mut faces = Vec::new();
        while faces.is_empty() || parser.eat(",") {
            if parser.item_has("d") {
                return Err(parser.refuse("a roll such as d6 stands alone; list its faces as 1..6"));
            }
            let item = Item::parse(&mut parser)?;
            if item.is_geometric {
                return Err(Error::invalid("faces go in equal steps, as in 1..9:2; or list them"));
            }
            faces.push(Faces { item, weight: parse_weight(&mut parser)? });
        }
        parser.finish().map(|()| Self::Faces(faces))
    }

    fn parse_roll(parser: &mut Parser) -> Result<Self> {
        let mut terms = Vec::new();
        while terms.is_empty() || parser.sees("+") || parser.sees("-") {
            let is_negative = !parser.eat("+") && parser.eat("-");
            let count = (!parser.sees("d")).then(|| parser.term()).transpose()?;
            let sides = parser.eat("d").then(|| parser.atom()).transpose()?;
            terms.push(Term { is_negative, count, sides });
        }
        if parser.sees(",") {
            return Err(parser.refuse("a roll stands alone; give `steps` once for each player"));
        }
        parser.finish().map(|()| Self::Roll(terms))
    }

    /// The expressions that say what the faces are.
    pub fn faces(&self) -> Vec<&Expression> {
        match self {
            Self::Roll(terms) => {
                terms.iter().flat_map(|t| t.count.iter().chain(&t.sides)).collect()
            }
            Self::Faces(faces) => faces.iter().flat_map(|faces| faces.item.expressions()).collect(),
        }
    }

    pub fn weights(&self) -> Vec<&Expression> {
        match self {
            Self::Roll(_) => Vec::new(),
            Self::Faces(faces) => faces.iter().flat_map(|faces| &faces.weight).collect(),
        }
    }

    pub fn build(&self, point: &Point) -> Result<Die> {
        match self {
            Self::Roll(terms) => roll(terms, point),
            Self::Faces(faces) => {
                let runs = faces.iter().map(|faces| {
                    let weight = weight(faces.weight.as_ref(), point)?;
                    Ok(faces.steps(point)?.map(move |step| (step, weight.clone())))
                });
                Die::weighted(runs.collect::<Result<Vec<_>>>()?.into_iter().flatten())
            }
        }
    }
}

impl Faces {
    pub fn steps(&self, point: &Point) -> Result<impl Iterator<Item = i64> + use<>> {
        let Item { first, last, step, .. } = &self.item;
        let first = chips(first, point)?;
        let last = last.as_ref().map_or(Ok(first), |last| chips(last, point))?;
        match step.as_ref().map_or(Ok(1), |step| chips(step, point))? {
            ..=0 => Err(Error::invalid("a step must be positive, as in 1..9:2")),
            _ if first > last => Err(Error::invalid(format!(
                "{first}..{last} has no faces; a range runs upwards, as in 1..6"
            ))),
            step => Ok((first..=last).step_by(step as usize)),
        }
    }
}

fn roll(terms: &[Term], point: &Point) -> Result<Die> {
    let (mut sum, mut amount, mut products) = (None::<Die>, 0i64, 0usize);
    for Term { is_negative, count, sides } in terms {
        let sign = if *is_negative { -1 } else { 1 };
        let count = count.as_ref().map_or(Ok(1), |count| chips(count, point))?;
        let Some(sides) = sides else {
            amount = amount.saturating_add(count.saturating_mul(sign));
            continue;
        };
        let sides = chips(sides, point)?;
        let (Ok(count), Ok(sides)) = (count.try_into(), sides.try_into()) else {
            return Err(Error::invalid(format!("{count}d({sides}) needs positive numbers")));
        };
        let die = Die(Die::sum(count, sides)?.0.mapped(|_, face| sign * face));
        sum = Some(match sum {
            Some(sum) => add(&sum.0, &die.0, &mut products)?,
            None => die,
        });
    }
    sum.ok_or_else(|| Error::invalid("a roll needs a die, as in 2d6+1"))?.plus(amount)
}

fn add(left: &Draw, right: &Draw, products: &mut usize) -> Result<Die> {
    let words = 1 + (left.total.bit_len() + right.total.bit_len()) / 64;
    *products = products.saturating_add(left.len().saturating_mul(right.len() * words));
    if *products > MAX_PRODUCTS {
        return Err(Error::too_large(
            "unlike dice can be added up to a limit of 5 million pairs of faces; choose smaller \
             ones, or write equal ones as 2d6",
        ));
    }
    let both = Draw::together(&[left.clone(), right.moved_to(1)]);
    let sums: Vec<i64> = both.outcomes().map(|faces| faces.iter().sum()).collect();
    Ok(Die(Draw::new(0..1, &sums, &both.weights)))
}

impl WrittenMove {
    /// Reads `(1,2) (2,1)@3`, with or without commas between the moves.
    pub fn parse_all(text: &str, scope: &Scope) -> Result<Vec<Self>> {
        let (mut parser, mut moves) = (Parser::for_dice(text, scope)?, Vec::new());
        while moves.is_empty() || parser.eat(",") || parser.sees("(") {
            if !parser.eat("(") {
                return Err(parser.refuse("a move is a step for each player in brackets, as (1,2)"));
            }
            let steps = parse_numbers(&mut parser)?;
            parser.close()?;
            moves.push(Self { steps, weight: parse_weight(&mut parser)? });
        }
        parser.finish().map(|()| moves)
    }

    pub fn steps(&self, point: &Point) -> Result<Vec<i64>> {
        self.steps.iter().map(|step| chips(step, point)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A die's faces and chances, with k = 3.
    fn faces(text: &str) -> Result<String> {
        let mut scope = Scope::new();
        scope.add_parameter("k")?;
        let point = vec![Some(RBig::from(3).into()); scope.parameters.len()];
        let die = WrittenDie::parse(text, &scope)?.build(&point)?;
        Ok(die
            .faces()
            .map(|(face, chance)| format!("{face}:{chance}"))
            .collect::<Vec<_>>()
            .join(" "))
    }

    #[test]
    fn reads_dice_as_people_write_them() {
        for (spellings, expected) in [
            (
                &["d3", "D3", "1d3", "dk", "d(k)", "1..k", "1,2,3", "3, 1..2", "d 3"][..],
                "1:1/3 2:1/3 3:1/3",
            ),
            (
                &["2d2", "d2+d2", "(k-1)d2", "2,3,3,4", "2..4,3", "2@25%,3@.5,4@1/4"],
                "2:1/4 3:1/2 4:1/4",
            ),
            (&["d2-k", "-d2", "-2..-1", "-1,-2,5@0", "−2,−1"], "-2:1/2 -1:1/2"),
            (&["kd2-2*k+3", "3d2-3"], "0:1/8 1:3/8 2:3/8 3:1/8"),
            (&["d2-d2"], "-1:1/4 0:1/2 1:1/4"),
            (&["-1@2/3,2@1/3", "-1@k-1,2", "-1..2:3,-1"], "-1:2/3 2:1/3"),
        ] {
            for text in spellings {
                assert_eq!(faces(text).as_deref(), Ok(expected), "{text}");
            }
        }
    }

    #[test]
    fn names_the_part_at_fault() {
        for (text, cause) in [
            ("d6,d8", "once for each player"),
            ("0,d6", "stands alone"),
            ("d", "is missing here"),
            ("1.5,2", "'1.5': give a whole number"),
            ("6..1", "runs upwards"),
            ("d(1-k)", "positive numbers"),
            ("d9999+d9998", "5 million pairs"),
            ("1..j", "`let=j=5`"),
        ] {
            let error = faces(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
