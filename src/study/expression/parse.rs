//! Precedence climbing, which checks names and types as it goes.

use std::ops::Range;

use dashu_ratio::RBig;

use super::token::{Kind, Token, error_at, tokens, with_dice};
use super::{Expression, Node, Piece, Scope, Uses};
use crate::error::{Error, Result};
use crate::expr::number::Number;
use crate::expr::value::Value;
use crate::study::facts::field::{Field, Shape};

const MAX_NESTING: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Truth,
    Text,
}

impl Type {
    pub fn of(field: &Field) -> Self {
        match field.shape {
            Shape::Truth => Self::Truth,
            Shape::Text => Self::Text,
            _ => Self::Number,
        }
    }
}

/// How tightly operators bind. One with `power` takes operands of a higher power.
const NOT: u8 = 5;
const COMPARISON: u8 = 6;
const SUM: u8 = 7;
const SIGN: u8 = 9;

fn power_of(symbol: &str) -> Option<u8> {
    Some(match symbol {
        "iff" => 1,
        "implies" => 2,
        "or" => 3,
        "and" => 4,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "+" | "-" => SUM,
        "*" | "/" | "%" => SUM + 1,
        "^" => SIGN + 1,
        _ => return None,
    })
}

struct Typed {
    node: Node,
    kind: Type,
    span: Range<usize>,
}

pub struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) scope: &'a Scope,
    pub(super) tokens: Vec<Token>,
    pub(super) next: usize,
    pub(super) uses: Uses,
    depth: usize,
    pieces: Vec<Piece>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, scope: &'a Scope) -> Result<Self> {
        let (uses, pieces) = (Uses::default(), Vec::new());
        Ok(Self { text, scope, tokens: tokens(text)?, next: 0, uses, depth: 0, pieces })
    }

    /// A parser for which the `d` of `2d6` is a symbol.
    pub fn for_dice(text: &'a str, scope: &'a Scope) -> Result<Self> {
        let parser = Self::new(text, scope)?;
        let is_known = |name: &str| scope.parameter(name).is_some();
        Ok(Self { tokens: with_dice(text, parser.tokens, is_known), ..parser })
    }

    /// How many tokens have been read.
    pub fn progress(&self) -> usize {
        self.next
    }

    /// Goes on from where another parser of the same text stopped.
    pub fn resumed(self, next: usize) -> Self {
        Self { next, ..self }
    }

    /// Reads one expression, and stops at what cannot continue it.
    pub fn expression(&mut self, wanted: Option<Type>) -> Result<Expression> {
        self.binding_at_least(0, wanted)
    }

    /// Reads a number that has no `+` or `-` outside brackets, other than its sign.
    pub fn term(&mut self) -> Result<Expression> {
        self.binding_at_least(SUM + 1, Some(Type::Number))
    }

    /// Reads a number that has no operator outside brackets.
    pub fn atom(&mut self) -> Result<Expression> {
        self.binding_at_least(u8::MAX, Some(Type::Number))
    }

    fn binding_at_least(&mut self, weakest: u8, wanted: Option<Type>) -> Result<Expression> {
        (self.pieces, self.uses) = Default::default();
        let parsed = self.binding(weakest)?;
        let (text, kind) = (self.text[parsed.span.clone()].to_owned(), parsed.kind);
        let root = self.checked(parsed, wanted.unwrap_or(kind))?.into();
        let (pieces, uses) = (std::mem::take(&mut self.pieces), std::mem::take(&mut self.uses));
        Ok(Expression { text, pieces, kind, uses, root })
    }

    /// Reads a number within the expression that is being read.
    pub(super) fn inner_number(&mut self) -> Result<Node> {
        let number = self.binding(0)?;
        self.checked(number, Type::Number)
    }

    /// Whether `symbol` comes next.
    pub fn sees(&self, symbol: &'static str) -> bool {
        self.peek().kind == Kind::Symbol(symbol)
    }

    /// Whether `symbol` comes before the next comma that is outside brackets.
    pub fn item_has(&self, symbol: &'static str) -> bool {
        let mut depth = 0;
        let mut item = self.tokens[self.next..].iter().take_while(|token| {
            depth += i32::from(token.kind == Kind::Symbol("("));
            depth -= i32::from(token.kind == Kind::Symbol(")"));
            depth > 0 || token.kind != Kind::Symbol(",")
        });
        item.any(|token| token.kind == Kind::Symbol(symbol))
    }

    /// Takes `symbol` if it comes next.
    pub fn eat(&mut self, symbol: &'static str) -> bool {
        let found = self.sees(symbol);
        if found {
            self.take();
        }
        found
    }

    /// An error that points at what comes next.
    pub fn refuse(&self, message: &str) -> Error {
        self.error(&self.peek().span, message)
    }

    /// Reads a name, or any text in double quotes.
    pub fn title(&mut self) -> Result<String> {
        match self.take() {
            Token { kind: Kind::Name, span }
                if matches!(self.peek().kind, Kind::End | Kind::Symbol(",")) =>
            {
                Ok(self.text[span].to_owned())
            }
            Token { kind: Kind::Quoted, span } => {
                Ok(self.text[span.start + 1..span.end - 1].to_owned())
            }
            Token { span, .. } => {
                Err(self.error(&span, "one word or \"quoted text\" must follow 'as'"))
            }
        }
    }

    pub fn finish(&self) -> Result<()> {
        match self.peek().kind {
            Kind::End => Ok(()),
            _ => Err(self.unexpected("this does not belong here")),
        }
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.next]
    }

    pub(super) fn take(&mut self) -> Token {
        let token = self.peek().clone();
        self.uses.length += 1;
        self.next += usize::from(token.kind != Kind::End);
        self.pieces.push(match token.kind {
            Kind::Symbol("^") => Piece::ExponentStart,
            Kind::Symbol(symbol) => Piece::Symbol(symbol),
            _ => Piece::Word(self.text[token.span.clone()].to_owned()),
        });
        token
    }

    fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.next - 1].span.end
    }

    pub(super) fn error(&self, span: &Range<usize>, message: impl std::fmt::Display) -> Error {
        error_at(self.text, span, message)
    }

    fn unexpected(&self, otherwise: &str) -> Error {
        let Token { kind, span } = self.peek();
        match kind {
            Kind::Name | Kind::Number(_) | Kind::Symbol("(") => {
                self.error(span, "an operator or a comma is missing before this; write 2*a for 2a")
            }
            _ => self.error(span, otherwise),
        }
    }

    fn checked(&self, typed: Typed, wanted: Type) -> Result<Node> {
        let name = |kind| match kind {
            Type::Number => "a number",
            Type::Truth => "a condition, such as n > 5",
            Type::Text => "text",
        };
        if typed.kind == wanted {
            return Ok(typed.node);
        }
        if matches!(self.peek().kind, Kind::Name | Kind::Number(_) | Kind::Symbol("(")) {
            // In `2a < n` the fault is not that 2 is a number.
            return Err(self.unexpected(""));
        }
        let found = name(typed.kind).split(',').next().unwrap_or_default();
        Err(self.error(&typed.span, format!("this is {found}, and it must be {}", name(wanted))))
    }

    /// Reads operators that bind at least as tightly as `weakest`.
    fn binding(&mut self, weakest: u8) -> Result<Typed> {
        if self.depth > MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} deep; flatten it");
            return Err(self.error(&self.peek().span, message));
        }
        self.depth += 1;
        let first_piece = self.pieces.len();
        let mut left = self.operand()?;
        while let Some((symbol, power)) = self.operator().filter(|&(_, power)| power >= weakest) {
            let start = left.span.start;
            let (node, kind) = self.apply(left, symbol, power)?;
            left = Typed { node, kind, span: self.span_from(start) };
            // In print, "1 + n mod 3" would be read as the remainder of the sum.
            let goes_on = self.operator().is_some_and(|(_, power)| power >= SUM);
            if symbol == "%" && (weakest > SUM || goes_on) {
                self.pieces.insert(first_piece, Piece::Symbol("("));
                self.pieces.push(Piece::Symbol(")"));
            }
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operator(&self) -> Option<(&'static str, u8)> {
        let Kind::Symbol(symbol) = self.peek().kind else { return None };
        Some((symbol, power_of(symbol)?))
    }

    fn apply(&mut self, left: Typed, symbol: &'static str, power: u8) -> Result<(Node, Type)> {
        let compares_truths = left.kind == Type::Truth && matches!(symbol, "==" | "!=");
        let kind = if power < NOT || compares_truths { Type::Truth } else { Type::Number };
        let left = self.checked(left, kind)?;
        let right = |parser: &mut Self| {
            parser.take();
            // Implication and powers group to the right.
            let right = parser.binding(power + u8::from(!matches!(symbol, "implies" | "^")))?;
            parser.checked(right, kind)
        };
        if power == COMPARISON && !compares_truths {
            let mut links = Vec::new();
            while let Some((symbol, COMPARISON)) = self.operator() {
                links.push((symbol, right(self)?));
            }
            return Ok((Node::Chain(Box::new(left), links), Type::Truth));
        }
        let had_fractions = std::mem::take(&mut self.uses.fractions);
        let right = right(self)?;
        self.uses.reals |= symbol == "^" && self.uses.fractions;
        self.uses.fractions |= had_fractions;
        self.note_risks(symbol, &right);
        let node = Node::Apply(symbol, vec![left, right]);
        self.pieces.extend((symbol == "^").then_some(Piece::ExponentEnd));
        Ok((node, kind))
    }

    fn note_risks(&mut self, symbol: &str, right: &Node) {
        let is_plain = matches!(right, Node::Constant(value) if *value != Value::Small(0));
        self.uses.fractions |= symbol == "/";
        self.uses.risks |= matches!(symbol, "/" | "%" | "^") && !is_plain;
    }

    fn operand(&mut self) -> Result<Typed> {
        let Token { kind, span } = self.take();
        let (node, kind) = match kind {
            Kind::Number(number) => {
                let scale = if self.eat_percent_sign()? { 100 } else { 1 };
                self.uses.fractions |= scale > 1 || self.text[span.clone()].contains('.');
                (Node::Constant((&Number::from(number / RBig::from(scale))).into()), Type::Number)
            }
            Kind::Name => self.named(&span)?,
            Kind::Symbol("(") => {
                let Typed { node, kind, .. } = self.binding(0)?;
                self.close().map(|()| (node, kind))?
            }
            Kind::Symbol(symbol @ ("not" | "-" | "+")) => {
                let (power, kind) =
                    if symbol == "not" { (NOT, Type::Truth) } else { (SIGN, Type::Number) };
                let operand = self.binding(power)?;
                let zero = (kind == Type::Number).then(|| Node::Constant(Value::whole(0)));
                (
                    Node::Apply(
                        symbol,
                        zero.into_iter().chain([self.checked(operand, kind)?]).collect(),
                    ),
                    kind,
                )
            }
            _ => return Err(self.error(&span, "a number or a name is missing here")),
        };
        Ok(Typed { node, kind, span: self.span_from(span.start) })
    }

    /// `%` after a number is a percent sign if no operand follows it. Before a sign the spaces
    /// decide: `50% - p` has a percentage, and `7 % -3` a remainder.
    fn eat_percent_sign(&mut self) -> Result<bool> {
        let [number, mark, after, ..] = &self.tokens[self.next - 1..] else { return Ok(false) };
        if &self.text[mark.span.clone()] != "%" {
            return Ok(false);
        }
        let touch = |left: &Token, right: &Token| left.span.end == right.span.start;
        let is_percent = match after.kind {
            Kind::Number(_) | Kind::Name | Kind::Symbol("(") => false,
            Kind::Symbol("-" | "+") if touch(number, mark) && !touch(mark, after) => true,
            Kind::Symbol("-" | "+") => {
                if touch(number, mark) || !touch(after, &self.tokens[self.next + 2]) {
                    let message = "this can be read in two ways; write 50% - p for a percentage, \
                                   or 7 mod -3 for a remainder";
                    return Err(self.error(&mark.span, message));
                }
                false
            }
            _ => true,
        };
        if is_percent {
            self.next += 1;
            self.pieces.push(Piece::Symbol("percent"));
        }
        Ok(is_percent)
    }

    pub fn close(&mut self) -> Result<()> {
        if self.eat(")") { Ok(()) } else { Err(self.unexpected("a ')' is missing here")) }
    }
}
