//! Operators, by precedence climbing. Names and types are checked on the way.

use std::fmt::Display;

use super::{Binary, Comparison, Dice, Expression, Form, Gives, Node, Range, Scope, Type, Unary};
use crate::error::Result;
use crate::lexer::{Kind, Piece, Span, Token, Tokens};

/// These limits keep reading and evaluating within the stack, and quick.
const MAX_NESTING: usize = 100;
const MAX_DEPTH: u16 = 1000;
const MAX_SIZE: u32 = 100_000;

/// How tightly operators bind. One with `power` takes operands of a higher power.
pub(super) const NOT: u8 = 5;
const COMPARISON: u8 = 6;
pub(super) const SUM: u8 = 7;
const PRODUCT: u8 = 8;
pub(super) const SIGN: u8 = 9;

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    /// `and`, `or`, `implies` or `iff`.
    Logic(&'static str),
    Compare(Comparison),
    In,
    Binary(Binary),
    /// The `d` of `2d6`.
    Dice,
}

impl<'a> Tokens<'a> {
    /// Reads one expression, and stops at what cannot continue it. If no type is `wanted`, it may
    /// have any but that of dice.
    pub fn expression<S: Scope>(
        &mut self,
        scope: &S,
        wanted: Option<Type>,
    ) -> Result<Expression<S::Name>> {
        let mut parser = Parser::new(self, scope);
        let root = parser.whole_expression(wanted)?;
        Ok(parser.finished(root))
    }

    /// Reads a number or a condition, and any `given CONDITION`.
    pub fn quantity<S: Scope>(&mut self, scope: &S) -> Result<Expression<S::Name>> {
        let mut parser = Parser::new(self, scope);
        let value = parser.binding(0)?;
        let kind = if value.kind == Type::Truth { Type::Truth } else { Type::Number };
        let (start, mut root) = (value.span.start, parser.checked(value, kind)?);
        if parser.eat("given") {
            let pair = [root, parser.typed(0, Type::Truth)?];
            root = parser.node(Form::Given(pair.into()), kind, start)?;
        }
        Ok(parser.finished(root))
    }

    /// As [`expression`](Self::expression), but gives just the tree.
    pub fn node<S: Scope>(&mut self, scope: &S, wanted: Option<Type>) -> Result<Node<S::Name>> {
        Parser::new(self, scope).whole_expression(wanted)
    }

    /// Reads one die: a roll such as `2d6+1`, or faces such as `-1@2/3, 1..6`.
    pub fn dice<S: Scope>(&mut self, scope: &S) -> Result<Dice<S::Name>> {
        Parser { is_in_dice: true, ..Parser::new(self, scope) }.dice()
    }

    /// Reads a number or a range of numbers.
    pub fn range<S: Scope>(&mut self, scope: &S) -> Result<Range<Expression<S::Name>>> {
        let number = |tokens: &mut Self| tokens.expression(scope, Some(Type::Number));
        let first = number(self)?;
        let last = self.eat("..").then(|| number(self)).transpose()?;
        let has_step = last.is_some() && self.eat(":");
        let is_geometric = has_step && self.eat("*");
        let step = has_step.then(|| number(self)).transpose()?;
        let range = Range { first, last, step, is_geometric };
        range.parts().try_for_each(|part| self.check_item(&part.root, false))?;
        Ok(range)
    }

    /// Reads all that is left as items with commas between them.
    pub fn list<T>(mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while items.is_empty() || self.eat(",") {
            items.push(item(&mut self)?);
        }
        self.finish().map(|()| items)
    }
}

/// A tree whose names are those of the scope `S`.
pub(super) type Tree<S> = Node<<S as Scope>::Name>;
pub(super) type Parsed<S> = Result<Tree<S>>;

pub(super) struct Parser<'p, 'a, S> {
    pub tokens: &'p mut Tokens<'a>,
    pub scope: &'p S,
    pub pieces: Vec<Piece>,
    /// Whether a die is being read, so that a lone `d` is no misspelt name.
    pub is_in_dice: bool,
    /// Whether a roll such as `d6` could stand here.
    pub may_be_a_die: bool,
    /// Whether joint moves are being read, between which a bracket follows a weight.
    pub is_in_moves: bool,
    /// Whether a weight of the draw that is being read has a percent sign.
    pub has_percentage: bool,
    /// Whether a part of the text has words or brackets that do not suit mathematics.
    pub lacks_notation: bool,
    /// The arguments and the variables of `for` that are in force, the latest last.
    pub locals: Vec<(&'a str, Type)>,
    pub may_roll: bool,
    /// Whether this is the body of a built-in function, which sees none of the scope's names.
    pub is_built_in: bool,
    pub nesting: usize,
}

impl<'p, 'a, S: Scope> Parser<'p, 'a, S> {
    pub fn new(tokens: &'p mut Tokens<'a>, scope: &'p S) -> Self {
        Self {
            tokens,
            scope,
            pieces: Vec::new(),
            is_in_dice: false,
            may_be_a_die: false,
            is_in_moves: false,
            has_percentage: false,
            lacks_notation: false,
            locals: Vec::new(),
            may_roll: scope.allows_rolls(),
            is_built_in: false,
            nesting: 0,
        }
    }

    fn finished(self, root: Tree<S>) -> Expression<S::Name> {
        let has_words = |node: &Tree<S>| match node.form {
            Form::If(_) => node.kind != Type::Truth,
            Form::Binary(binary, _) => binary == Binary::FloorDivide,
            _ => matches!(node.form, Form::In(_) | Form::Entry(_) | Form::Given(_)),
        };
        let lacks_notation = self.lacks_notation || root.walk().any(has_words);
        let text = &self.tokens.text[root.span.clone()];
        Expression::new(root, text, if lacks_notation { Vec::new() } else { self.pieces })
    }

    pub fn whole_expression(&mut self, wanted: Option<Type>) -> Parsed<S> {
        let root = self.binding(0)?;
        let own = if root.kind == Type::Dice { Type::Number } else { root.kind };
        self.checked(root, wanted.unwrap_or(own))
    }

    pub fn take(&mut self) -> Token {
        let token = self.peek();
        self.pieces.push(match token.kind {
            Kind::Symbol("^") => Piece::ExponentStart,
            Kind::Symbol("=") => Piece::Symbol("=="),
            Kind::Symbol(symbol) => Piece::Symbol(symbol),
            _ => Piece::Word(self.tokens.text[token.span.clone()].to_owned()),
        });
        self.tokens.take_as(token)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.tokens.sees(word).then(|| self.take()).is_some()
    }

    pub fn close(&mut self, bracket: &'static str) -> Result<()> {
        self.pieces.push(Piece::Symbol(bracket));
        self.tokens.close(bracket)
    }

    /// Fails, pointing at `span`.
    pub fn fail<T>(&self, span: &Span, message: impl Display) -> Result<T> {
        Err(self.tokens.error(span, message))
    }

    /// Fails, pointing at what comes next.
    pub fn refuse<T>(&self, message: &str) -> Result<T> {
        Err(self.tokens.refuse(message))
    }

    /// A node for the text from `start` to here.
    pub fn node(&self, form: Form<S::Name>, kind: Type, start: usize) -> Parsed<S> {
        let node = Node::new(form, kind, self.tokens.span_from(start));
        let fault = "this is too long: an expression has up to 1,000 terms in a row, and 100,000 \
                     parts with the names in it written out";
        self.tokens.ensure(node.depth <= MAX_DEPTH && node.size <= MAX_SIZE, &node.span, fault)?;
        Ok(node)
    }

    pub fn unary(&self, unary: Unary, operand: Tree<S>, start: usize) -> Parsed<S> {
        let kind = if unary.gives() == Gives::Truth { Type::Truth } else { operand.kind };
        self.node(Form::Unary(unary, operand.into()), kind, start)
    }

    pub fn binary(&self, binary: Binary, pair: [Tree<S>; 2], start: usize) -> Parsed<S> {
        let kind = match pair.iter().any(|operand| operand.kind == Type::Dice) {
            true => Type::Dice,
            false if binary == Binary::Divides => Type::Truth,
            false if pair.iter().any(|operand| operand.kind == Type::Any) => Type::Any,
            false => Type::Number,
        };
        self.node(Form::Binary(binary, pair.into()), kind, start)
    }

    pub fn not(&self, condition: Tree<S>, start: usize) -> Parsed<S> {
        let [yes, no] = truths(&condition.span);
        self.node(Form::If([condition, no, yes].into()), Type::Truth, start)
    }

    pub fn typed(&mut self, weakest: u8, wanted: Type) -> Parsed<S> {
        let node = self.binding(weakest)?;
        self.checked(node, wanted)
    }

    pub fn number_or_dice(&self, node: Tree<S>, takes_dice: bool) -> Parsed<S> {
        let is_roll = takes_dice && node.kind == Type::Dice;
        self.checked(node, if is_roll { Type::Dice } else { Type::Number })
    }

    pub fn checked(&self, node: Tree<S>, wanted: Type) -> Parsed<S> {
        use Type::{Any, Dice, Number, Numbers, Set, Truth, Truths};
        const OF_DICE: &str = "; dice take + - * // % min max and abs, and anything else";
        let (found, next) = (node.kind, self.tokens.peek());
        let text = &self.tokens.text[node.span.clone()];
        let is_operand = matches!(next.kind, Kind::Name | Kind::Symbol("("));
        let is_glued = is_operand && next.span.start == node.span.end;
        let advice = match (found, wanted) {
            _ if found == wanted || found == Any || wanted == Any => return Ok(node),
            // In `2a < n` the fault is not that 2 is a number.
            _ if is_glued => return Err(self.tokens.unexpected("")),
            _ if matches!(next.kind, Kind::Unreadable(_)) => self.refuse("")?,
            (Dice, _) if self.is_in_dice && self.may_roll => {
                &format!("{OF_DICE} goes outside the roll, as in roll(d6)^2")
            }
            (Dice, _) if self.is_in_dice => &format!("{OF_DICE} needs `rules`"),
            (Dice, _) if self.may_roll => &format!("; write roll({text})"),
            (Dice, _) => "; a die goes in `steps`, once for all players or once for each",
            (Truth, Number) => "; write if C then 1 else 0",
            (Numbers, Number) if text.starts_with('[') && !self.tokens.has_statements => {
                "; several values take no square brackets, as in 1,2,3"
            }
            (Numbers, Number) => &format!("; write sum({text}), or {text}[0] for its first entry"),
            (Truths, Truth) => &format!("; write any({text}) or all({text})"),
            (_, Truth) => ", such as n > 5",
            (Set, Number) => "; a list takes no braces, as in 1,2,3",
            _ => "",
        };
        self.fail(&node.span, format!("this is {found}, and it must be {wanted}{advice}"))
    }

    /// Reads operators that bind at least as tightly as `weakest`.
    pub fn binding(&mut self, weakest: u8) -> Parsed<S> {
        if self.nesting > MAX_NESTING {
            return self.refuse("this is nested more than 100 deep; flatten it");
        }
        self.nesting += 1;
        let first_piece = self.pieces.len();
        let mut left = self.operand()?;
        while let Some((operator, power)) = self.operator().filter(|&(_, power)| power >= weakest) {
            left = match operator {
                Operator::Logic(logic) => self.logic(left, logic, power)?,
                Operator::Compare(comparison) => self.comparison(left, comparison)?,
                Operator::In => self.membership(left)?,
                Operator::Binary(binary) => self.arithmetic(left, binary, power)?,
                Operator::Dice => self.pool(Some(left))?,
            };
            // In print, "1 + n mod 3" would be read as the remainder of the sum.
            let goes_on = || weakest > SUM || self.operator().is_some_and(|next| next.1 >= SUM);
            if operator == Operator::Binary(Binary::Remainder) && goes_on() {
                self.pieces.insert(first_piece, Piece::Symbol("("));
                self.pieces.push(Piece::Symbol(")"));
            }
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operator(&self) -> Option<(Operator, u8)> {
        let compare = |comparison| (Operator::Compare(comparison), COMPARISON);
        let symbol = match self.peek().kind {
            Kind::Symbol("not") if self.tokens.ahead().sees("in") => "in",
            Kind::Symbol(symbol) => symbol,
            _ => self.tokens.sees("in").then_some("in")?,
        };
        Some(match symbol {
            "iff" => (Operator::Logic(symbol), 1),
            "implies" => (Operator::Logic(symbol), 2),
            "or" => (Operator::Logic(symbol), 3),
            "and" => (Operator::Logic(symbol), 4),
            "==" | "=" => compare(Comparison::Equal),
            "!=" => compare(Comparison::Unequal),
            "<" => compare(Comparison::Less),
            "<=" => compare(Comparison::AtMost),
            ">" => compare(Comparison::Greater),
            ">=" => compare(Comparison::AtLeast),
            "in" => (Operator::In, COMPARISON),
            "+" => (Operator::Binary(Binary::Add), SUM),
            "-" => (Operator::Binary(Binary::Subtract), SUM),
            "*" => (Operator::Binary(Binary::Multiply), PRODUCT),
            "/" => (Operator::Binary(Binary::Divide), PRODUCT),
            "//" => (Operator::Binary(Binary::FloorDivide), PRODUCT),
            "%" => (Operator::Binary(Binary::Remainder), PRODUCT),
            "d" => (Operator::Dice, PRODUCT),
            "^" => (Operator::Binary(Binary::Power), SIGN + 1),
            _ => return None,
        })
    }

    /// Takes an operator, and reads what follows it, which may be on the next line.
    fn right_side(&mut self, weakest: u8) -> Parsed<S> {
        if self.tokens.sees("=") && self.tokens.has_statements {
            return self.refuse("write == to compare; = sets a name");
        }
        self.take();
        self.tokens.skip_line_ends();
        self.binding(weakest)
    }

    fn logic(&mut self, left: Tree<S>, word: &str, power: u8) -> Parsed<S> {
        let (start, left) = (left.span.start, self.checked(left, Type::Truth)?);
        let right = self.right_side(power + u8::from(word != "implies"))?;
        let ([yes, no], right) = (truths(&right.span), self.checked(right, Type::Truth)?);
        let form = match word {
            "and" => Form::If([left, right, no].into()),
            "or" => Form::If([left, yes, right].into()),
            "implies" => Form::If([left, right, yes].into()),
            _ => Form::Binary(Binary::Iff, [left, right].into()),
        };
        self.node(form, Type::Truth, start)
    }

    fn comparison(&mut self, left: Tree<S>, first: Comparison) -> Parsed<S> {
        let start = left.span.start;
        let is_no_number = left.kind == Type::Truth || left.kind.entry().is_some();
        if is_no_number && matches!(first, Comparison::Equal | Comparison::Unequal) {
            let same = match left.kind {
                Type::Truth => self.logic(left, "iff", COMPARISON)?,
                kind => {
                    let right = self.right_side(SUM)?;
                    self.built_in("==", vec![left, self.checked(right, kind)?], start)?
                }
            };
            return if first == Comparison::Equal { Ok(same) } else { self.not(same, start) };
        }
        let (left, mut links) = (self.checked(left, Type::Number)?, Vec::new());
        while let Some((Operator::Compare(comparison), _)) = self.operator() {
            let right = self.right_side(SUM)?;
            links.push((comparison, self.checked(right, Type::Number)?));
        }
        self.node(Form::Compare(left.into(), links), Type::Truth, start)
    }

    fn membership(&mut self, left: Tree<S>) -> Parsed<S> {
        let (start, is_negated) = (left.span.start, self.eat("not"));
        let mut right = self.right_side(SUM)?;
        if self.tokens.sees("..") {
            right = self.bare_range(right, Type::Set)?;
        }
        let left = self.checked(left, right.kind.entry().unwrap_or(Type::Number))?;
        let usage = "'in' takes a set such as {2, 3, 12}, a range such as 1..6, a list or a table";
        let inside = match right.kind {
            Type::Set | Type::Table => {
                self.node(Form::In([left, right].into()), Type::Truth, start)
            }
            kind if kind.entry().is_some() => self.built_in("in", vec![right, left], start),
            _ => self.fail(&right.span, usage),
        }?;
        if is_negated { self.not(inside, start) } else { Ok(inside) }
    }

    fn arithmetic(&mut self, left: Tree<S>, binary: Binary, power: u8) -> Parsed<S> {
        let start = left.span.start;
        let takes_dice = !matches!(binary, Binary::Divide | Binary::Power);
        let mut right = self.right_side(power + u8::from(binary != Binary::Power))?;
        let is_list = |node: &Tree<S>| node.kind.entry().is_some();
        if binary == Binary::Add && is_list(&left) && is_list(&right) {
            return self.built_in("+", vec![left, right], start);
        }
        let is_surely_list = |node: &Tree<S>| is_list(node) && node.kind != Type::Any;
        if binary == Binary::Multiply && (is_surely_list(&left) || is_surely_list(&right)) {
            let (list, count) = if is_surely_list(&left) { (left, right) } else { (right, left) };
            let (kind, count) = (list.kind, self.checked(count, Type::Number)?);
            return self.node(Form::Times([list, count].into()), kind, start);
        }
        let left = self.number_or_dice(left, takes_dice)?;
        // `2*3d6` is twice a roll, whereas in `k/2d6` the quotient can only be the count.
        if binary == Binary::Multiply && self.peek().kind == Kind::Symbol("d") {
            right = self.pool(Some(right))?;
        }
        self.pieces.extend((binary == Binary::Power).then_some(Piece::ExponentEnd));
        self.binary(binary, [left, self.number_or_dice(right, takes_dice)?], start)
    }
}

/// The constants `true` and `false`.
fn truths<N>(span: &Span) -> [Node<N>; 2] {
    [true, false].map(|truth| Node::new(Form::Truth(truth), Type::Truth, span.clone()))
}
