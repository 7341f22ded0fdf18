//! What stands between operators: numbers, brackets, signs, sets and tables.

use std::collections::BTreeSet;

use dashu_ratio::RBig;

use super::parse::{NOT, Parser, SIGN, SUM, Tree};
use super::{Form, Kind, Node, Piece, Range, Scope, Span, Tokens, Type, Unary};
use crate::error::Result;
use crate::number::exact::Number;
use crate::number::fraction::parse_decimal;

impl<S: Scope> Parser<'_, '_, S> {
    pub(super) fn operand(&mut self) -> Result<Tree<S>> {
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
            Kind::Symbol("=") if start == 0 => {
                return self.refuse("an expression begins without =");
            }
            Kind::Quoted => {
                return self.refuse("a number or a name is missing here; leave the quotes out");
            }
            _ => return self.refuse("a number or a name is missing here"),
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

    fn after_prefix(&mut self, symbol: &str) -> Result<Tree<S>> {
        let start = self.take().span.start;
        let inner = match symbol {
            "not" => return self.typed(NOT, Type::Truth).and_then(|truth| self.not(truth, start)),
            "(" => self.binding(0)?,
            _ => self.binding(SIGN).and_then(|operand| self.number_or_dice(operand, true))?,
        };
        match symbol {
            "-" => return self.unary(Unary::Negate, inner, start),
            "(" if self.tokens.sees(",") => self.refuse(
                "a ')' is missing here; a list takes no brackets, and a set takes braces",
            )?,
            "(" => self.close(")")?,
            _ => {}
        }
        Ok(Node { span: self.tokens.span_from(start), ..inner })
    }

    fn number(&mut self) -> Result<Tree<S>> {
        let (text, span) = (self.tokens.word(), self.take().span);
        let number =
            text.parse().map(Number::Small).or_else(|_| parse_decimal(text).map(Number::from));
        let mut number = number.map_err(|error| self.tokens.error(&span, error))?;
        if self.sees_percent_sign(&span)? {
            self.tokens.take();
            self.pieces.push(Piece::Symbol("percent"));
            number = (&*number.ratio() / RBig::from(100)).into();
        }
        self.node(Form::Number(number), Type::Number, span.start)
    }

    /// `%` after a number is a percent sign if no operand follows it. Before a sign the spaces
    /// decide: `50% - p` has a percentage, and `7 % -3` a remainder.
    fn sees_percent_sign(&self, number: &Span) -> Result<bool> {
        if self.tokens.word() != "%" {
            return Ok(false);
        }
        let (mark, after) = (&*self.tokens, self.tokens.ahead());
        let touches_next =
            |token: &Tokens| token.peek().span.end == token.ahead().peek().span.start;
        let touches_number = number.end == mark.peek().span.start;
        Ok(match after.peek().kind {
            Kind::Name => {
                matches!(after.word(), "then" | "else" | "in" | "for" | "given")
                    && !self.knows(after.word())
            }
            Kind::Symbol("(") => self.is_in_moves && touches_number && !touches_next(mark),
            Kind::Number => false,
            Kind::Symbol("{") => touches_number,
            Kind::Symbol("-" | "+") if touches_number && !touches_next(mark) => true,
            Kind::Symbol("-" | "+") if touches_number || !touches_next(&after) => {
                return Err(mark.refuse(
                    "this can be read in two ways; write 50% - p for a percentage, or 7 mod -3 \
                     for a remainder",
                ));
            }
            kind => !matches!(kind, Kind::Symbol("-" | "+")),
        })
    }

    /// Reads any `..last` and `:step` after a number.
    pub(super) fn range_from(&mut self, first: Tree<S>) -> Result<Range<Box<Tree<S>>>> {
        let mut range = Range::single(Box::new(self.checked(first, Type::Number)?));
        if self.eat("..") {
            range.last = Some(self.typed(SUM, Type::Number)?.into());
            if self.eat(":") {
                if self.tokens.sees("*") {
                    return self.refuse("these go in equal steps, as in 1..9:2; or list them");
                }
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
    pub(super) fn bare_range(&mut self, first: Tree<S>, kind: Type) -> Result<Tree<S>> {
        let (start, range) = (first.span.start, self.range_from(first)?);
        self.node(Form::Items(vec![range]), kind, start)
    }

    /// Reads a set such as `{2, 3, 10..12}`, or a table such as `{1: 38, 4: 14}`.
    fn collection(&mut self) -> Result<Tree<S>> {
        let start = self.tokens.peek().span.start;
        let (mut members, mut entries, mut keys) = (Vec::new(), Vec::new(), BTreeSet::new());
        self.tokens.take_brace();
        while !self.tokens.sees("}") {
            let first = self.typed(0, Type::Number)?;
            if members.is_empty() && self.eat(":") {
                if matches!(&first.form, Form::Number(key) if !keys.insert(key.clone())) {
                    return self.fail(&first.span, "this key is there twice; drop one");
                }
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
