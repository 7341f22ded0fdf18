//! What stands between operators: numbers, brackets, signs, sets and tables.

use std::collections::BTreeSet;

use dashu_ratio::RBig;

use super::parse::{NOT, Parsed, Parser, SIGN, SUM, Tree};
use super::{Form, Kind, Node, Piece, Range, Scope, Span, Tokens, Type, Unary};
use crate::error::Result;
use crate::number::exact::Number;
use crate::number::fraction::parse_decimal;

/// The words that may follow a value.
const AFTER_A_VALUE: [&str; 5] = ["then", "else", "in", "for", "given"];
const MISSING: &str = "a number or a name is missing here";

impl<S: Scope> Parser<'_, '_, S> {
    pub fn operand(&mut self) -> Parsed<S> {
        let start = self.tokens.peek().span.start;
        let operand = match self.peek().kind {
            Kind::Number => self.number()?,
            Kind::Name => {
                let name = self.take();
                self.named(name.span)?
            }
            Kind::Symbol("d") => self.pool(None)?,
            Kind::Symbol("{") => self.collection()?,
            Kind::Symbol(symbol @ ("(" | "not" | "-" | "+")) => self.after_prefix(symbol)?,
            Kind::Symbol("[") => self.list()?,
            Kind::Symbol("=") if start == 0 => self.refuse("an expression begins without =")?,
            Kind::Quoted => self.refuse(&format!("{MISSING}; leave the quotes out"))?,
            _ => self.refuse(MISSING)?,
        };
        if !self.eat("[") {
            return Ok(operand);
        }
        let (whole, kind) = match operand.kind.entry() {
            Some(kind) => (operand, kind),
            None if operand.kind == Type::Table => (operand, Type::Number),
            None => (self.checked(operand, Type::Numbers)?, Type::Number),
        };
        let pair = [whole, self.typed(0, Type::Number)?];
        self.close("]")?;
        self.node(Form::Entry(pair.into()), kind, start)
    }

    fn after_prefix(&mut self, symbol: &str) -> Parsed<S> {
        let start = self.take().span.start;
        let inner = match symbol {
            "not" => return self.typed(NOT, Type::Truth).and_then(|truth| self.not(truth, start)),
            "(" => self.binding(0)?,
            _ => self.binding(SIGN).and_then(|operand| self.number_or_dice(operand, true))?,
        };
        if symbol == "-" {
            return self.unary(Unary::Negate, inner, start);
        } else if symbol == "(" {
            let fault = "a ')' is missing here; a list takes no brackets, and a set takes braces";
            self.tokens.forbid(",", fault)?;
            self.close(")")?;
        }
        Ok(Node { span: self.tokens.span_from(start), ..inner })
    }

    fn number(&mut self) -> Parsed<S> {
        let (text, span) = (self.tokens.word(), self.take().span);
        let number =
            text.parse().map(Number::Small).or_else(|_| parse_decimal(text).map(Number::from));
        let mut number = number.map_err(|error| self.tokens.error(&span, error))?;
        if self.tokens.word() == "%" && self.is_percent_sign(&span)? {
            self.tokens.take();
            self.pieces.push(Piece::Symbol("percent"));
            number = (&*number.ratio() / RBig::from(100)).into();
        }
        self.node(Form::Number(number), Type::Number, span.start)
    }

    /// `%` after a number is a percent sign if no operand follows it. Before a sign the spaces
    /// decide: `50% - p` has a percentage, and `7 % -3` a remainder.
    fn is_percent_sign(&self, number: &Span) -> Result<bool> {
        let touches_next = |at: &Tokens| at.peek().span.end == at.ahead().peek().span.start;
        let touches_number = number.end == self.tokens.peek().span.start;
        let (is_suffix, after) =
            (touches_number && !touches_next(self.tokens), self.tokens.ahead());
        Ok(match after.peek().kind {
            Kind::Name => AFTER_A_VALUE.contains(&after.word()) && !self.knows(after.word()),
            Kind::Symbol("(") => self.is_in_moves && is_suffix,
            Kind::Number => false,
            Kind::Symbol("{") => touches_number,
            Kind::Symbol("-" | "+") if is_suffix => true,
            Kind::Symbol("-" | "+") if !touches_number && touches_next(&after) => false,
            Kind::Symbol("-" | "+") => self.refuse(
                "this can be read in two ways; write 50% - p for a percentage, or 7 mod -3 for a \
                 remainder",
            )?,
            _ => true,
        })
    }

    /// Reads any `..last` and `:step` after a number.
    pub fn range_from(&mut self, first: Tree<S>) -> Result<Range<Box<Tree<S>>>> {
        let mut range = Range::single(Box::new(self.checked(first, Type::Number)?));
        if self.eat("..") {
            range.last = Some(self.typed(SUM, Type::Number)?.into());
            if self.eat(":") {
                self.tokens.forbid("*", "these go in equal steps, as in 1..9:2; or list them")?;
                range.step = Some(self.typed(SUM, Type::Number)?.into());
            }
        }
        for part in range.parts() {
            self.tokens.check_item(part, self.is_in_dice)?;
            if self.is_in_dice {
                self.tokens.check_count(part)?;
            }
        }
        Ok(range)
    }

    /// Reads the rest of a range that stands for a set or a list, with no brackets.
    pub fn bare_range(&mut self, first: Tree<S>, kind: Type) -> Parsed<S> {
        let (start, range) = (first.span.start, self.range_from(first)?);
        self.node(Form::Items(vec![range]), kind, start)
    }

    /// Reads a set such as `{2, 3, 10..12}`, or a table such as `{1: 38, 4: 14}`.
    fn collection(&mut self) -> Parsed<S> {
        let start = self.tokens.peek().span.start;
        let (mut members, mut entries, mut keys) = (Vec::new(), Vec::new(), BTreeSet::new());
        self.tokens.take_brace();
        while !self.tokens.sees("}") {
            let first = self.typed(0, Type::Number)?;
            if members.is_empty() && self.eat(":") {
                let is_new = first.number().is_none_or(|key| keys.insert(key.clone()));
                self.tokens.ensure(is_new, &first.span, "this key is there twice; drop one")?;
                entries.push([first, self.typed(0, Type::Number)?]);
            } else if entries.is_empty() {
                members.push(self.range_from(first)?);
            } else {
                return self.refuse("each key of a table needs an entry, as in {1: 38, 4: 14}");
            }
            if !self.eat(",") && !self.tokens.sees("}") {
                return Err(self.tokens.unexpected("a '}' is missing here"));
            }
        }
        self.tokens.take_brace();
        match entries.is_empty() {
            true => self.node(Form::Items(members), Type::Set, start),
            false => self.node(Form::Table(entries), Type::Table, start),
        }
    }
}
