//! What the parser makes: a tree whose names are of any type `N`.

use std::sync::Arc;

use super::{Binary, Dice, Gives, Piece, Scope, Span, Tokens, Unary};
use crate::error::{Error, Result};
use crate::number::exact::Number;

/// It is displayed as messages speak of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Type {
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "a condition")]
    Truth,
    #[strum(to_string = "text")]
    Text,
    #[strum(to_string = "a set")]
    Set,
    #[strum(to_string = "a table")]
    Table,
    #[strum(to_string = "a list")]
    Numbers,
    #[strum(to_string = "a list of conditions")]
    Truths,
    /// Arithmetic on dice, such as `2d6+1`. It occurs only within [`Dice`].
    #[strum(to_string = "a die")]
    Dice,
    /// An argument of a function that is being declared. It suits anything, so no message names it.
    Any,
}

impl Type {
    /// The type of a list's entries, if this is a list.
    pub fn entry(self) -> Option<Self> {
        match self {
            Self::Numbers => Some(Self::Number),
            Self::Truths => Some(Self::Truth),
            Self::Any => Some(Self::Any),
            _ => None,
        }
    }

    pub(super) fn list(self) -> Self {
        match self {
            Self::Truth => Self::Truths,
            Self::Any => Self::Any,
            _ => Self::Numbers,
        }
    }
}

/// The functions of a list from which all others are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfList {
    Length,
    /// `sum`, `min` or `max`.
    Fold(Binary),
    Sorted,
    Draw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// A value, or a run of them: `first..last`, `first..last:step` or `first..last:*ratio`.
#[derive(Clone, Debug)]
pub struct Range<T> {
    pub first: T,
    pub last: Option<T>,
    pub step: Option<T>,
    /// Whether the step multiplies. It never does in a set or a die.
    pub is_geometric: bool,
}

impl<T> Range<T> {
    pub fn single(first: T) -> Self {
        Self { first, last: None, step: None, is_geometric: false }
    }

    pub fn parts(&self) -> impl Iterator<Item = &T> {
        [&self.first].into_iter().chain(&self.last).chain(&self.step)
    }
}

impl<N> Range<Box<Node<N>>> {
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node<N>> {
        [&mut self.first].into_iter().chain(&mut self.last).chain(&mut self.step).map(Box::as_mut)
    }
}

/// Which kind of pool of equal dice a [`Form::Pool`] is.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    /// Fudge dice have three sides, with the faces -1, 0 and 1.
    pub is_fudge: bool,
    pub keeps_lowest: bool,
}

#[derive(Clone, Debug)]
pub enum Form<N> {
    Number(Number),
    Truth(bool),
    Pi,
    /// A name, with the values of any changes that follow it, as in `alice(n = n+1)`.
    Name(N, Vec<Node<N>>),
    /// An earlier expression, by the name that it was given. Its spans are those of its own text.
    Alias(Arc<Node<N>>),
    Unary(Unary, Box<Node<N>>),
    Binary(Binary, Box<[Node<N>; 2]>),
    /// `x < y <= z`: the first number, and each comparison with the next.
    Compare(Box<Node<N>>, Vec<(Comparison, Node<N>)>),
    /// The condition, the value if it holds, and the value otherwise. `and`, `or`, `not` and `implies`
    /// are read as this, so their right side is evaluated only if it matters.
    If(Box<[Node<N>; 3]>),
    /// A set such as `{2, 3, 10..12}`, the range after `in`, or a list such as `[4, 48]`.
    Items(Vec<Range<Box<Node<N>>>>),
    /// Keys with their entries.
    Table(Vec<[Node<N>; 2]>),
    /// A number, and a set or a table.
    In(Box<[Node<N>; 2]>),
    /// A table and a key, or a list and an index.
    Entry(Box<[Node<N>; 2]>),
    /// An argument or the variable of a `for`, by how many have been bound since it was.
    Local(usize),
    /// The arguments of a call, and then the function's body.
    Call(Vec<Node<N>>),
    /// A list, and what each of its entries becomes as `Local(0)`.
    Each(Box<[Node<N>; 2]>),
    /// A list, and how often it is evaluated and joined.
    Times(Box<[Node<N>; 2]>),
    OfList(OfList, Box<Node<N>>),
    /// A quantity, and the condition after `given`.
    Given(Box<[Node<N>; 2]>),
    /// Dice such as `4d6kh3`: their count, their sides, and how many are added up if not all are.
    Pool(Pool, Vec<Node<N>>),
    Roll(Box<Dice<N>>),
    Toss(Box<Node<N>>),
}

#[derive(Clone, Debug)]
pub struct Node<N> {
    pub form: Form<N>,
    pub kind: Type,
    pub span: Span,
    /// The levels and the nodes of the tree, with its aliases written out.
    pub(super) depth: u16,
    pub(super) size: u32,
}

impl<N> Node<N> {
    pub fn new(form: Form<N>, kind: Type, span: Span) -> Self {
        let leaf = Self { form, kind, span, depth: 1, size: 1 };
        let (depth, size) = leaf.children().iter().fold((0, 1u32), |(depth, size), child| {
            (child.depth.max(depth), size.saturating_add(child.size))
        });
        Self { depth: depth + 1, size, ..leaf }
    }

    pub fn of_number(number: i64, span: &Span) -> Self {
        Self::new(Form::Number(Number::Small(number)), Type::Number, span.clone())
    }

    /// An error that points at this node.
    pub fn invalid(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.span.clone())
    }

    /// The nodes directly below this one, in the order of the text.
    pub fn children(&self) -> Vec<&Self> {
        match &self.form {
            Form::Number(_) | Form::Truth(_) | Form::Pi | Form::Local(_) => Vec::new(),
            Form::Name(_, nodes) | Form::Call(nodes) | Form::Pool(_, nodes) => {
                nodes.iter().collect()
            }
            Form::Alias(node) => vec![node],
            Form::Unary(_, node) | Form::Toss(node) | Form::OfList(_, node) => vec![node],
            Form::Binary(_, pair)
            | Form::In(pair)
            | Form::Entry(pair)
            | Form::Each(pair)
            | Form::Times(pair)
            | Form::Given(pair) => pair.iter().collect(),
            Form::Compare(first, links) => {
                [&**first].into_iter().chain(links.iter().map(|link| &link.1)).collect()
            }
            Form::If(parts) => parts.iter().collect(),
            Form::Items(ranges) => ranges.iter().flat_map(Range::parts).map(Box::as_ref).collect(),
            Form::Table(entries) => entries.iter().flatten().collect(),
            Form::Roll(dice) => dice.faces().chain(dice.weights()).collect(),
        }
    }

    /// The same, to be replaced. An alias is shared, so what it stands for is left out.
    pub fn children_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.form {
            Form::Number(_) | Form::Truth(_) | Form::Pi | Form::Local(_) | Form::Alias(_) => {
                Vec::new()
            }
            Form::Name(_, nodes) | Form::Call(nodes) | Form::Pool(_, nodes) => {
                nodes.iter_mut().collect()
            }
            Form::Unary(_, node) | Form::Toss(node) | Form::OfList(_, node) => vec![node],
            Form::Binary(_, pair)
            | Form::In(pair)
            | Form::Entry(pair)
            | Form::Each(pair)
            | Form::Times(pair)
            | Form::Given(pair) => pair.iter_mut().collect(),
            Form::Compare(first, links) => {
                [&mut **first].into_iter().chain(links.iter_mut().map(|link| &mut link.1)).collect()
            }
            Form::If(parts) => parts.iter_mut().collect(),
            Form::Items(items) => items.iter_mut().flat_map(Range::nodes_mut).collect(),
            Form::Table(entries) => entries.iter_mut().flatten().collect(),
            Form::Roll(dice) => match &mut **dice {
                Dice::Roll(roll) => vec![roll],
                Dice::Faces(faces, _) => faces
                    .iter_mut()
                    .flat_map(|faces| faces.range.nodes_mut().chain(faces.weight.as_deref_mut()))
                    .collect(),
            },
        }
    }

    /// This node and all below it, in the order of the text.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let (mut first, mut waiting) = (Some(self), Vec::new());
        std::iter::from_fn(move || {
            let node = first.take().or_else(|| waiting.pop())?;
            waiting.extend(node.children().into_iter().rev());
            Some(node)
        })
    }

    /// The names in the tree, as often as they occur.
    pub fn names(&self) -> impl Iterator<Item = &N> {
        self.walk()
            .filter_map(|node| if let Form::Name(name, _) = &node.form { Some(name) } else { None })
    }

    /// The names that its value is arithmetic in, and not those that only choose between values.
    pub fn operands(&self) -> Vec<&N> {
        let (mut names, mut waiting) = (Vec::new(), vec![self]);
        while let Some(node) = waiting.pop() {
            match &node.form {
                Form::Name(name, _) => names.push(name),
                Form::If(parts) => waiting.extend(&parts[1..]),
                Form::Binary(Binary::Power, pair) | Form::Entry(pair) => waiting.push(&pair[0]),
                Form::Alias(_) | Form::Items(_) | Form::Unary(..) | Form::Binary(..) => {
                    waiting.extend(node.children())
                }
                _ => {}
            }
        }
        names
    }

    /// Its degree as a polynomial in the names that count, if it is written as one.
    pub fn degree(&self, counts: &dyn Fn(&N) -> bool) -> Option<u32> {
        let of = |node: &Self| node.degree(counts);
        match &self.form {
            _ if !self.names().any(counts) => Some(0),
            Form::Name(..) => Some(1),
            Form::Binary(operator, pair) => match (operator, of(&pair[0])?, of(&pair[1])?) {
                (Binary::Add | Binary::Subtract, x, y) => Some(x.max(y)),
                (Binary::Multiply, x, y) => x.checked_add(y),
                (Binary::Divide, x, 0) => Some(x),
                (Binary::Power, x, _) => x.checked_mul(pair[1].literal()?.try_into().ok()?),
                _ => None,
            },
            Form::Entry(pair) | Form::Given(pair) if of(&pair[1])? == 0 => of(&pair[0]),
            Form::If(parts) if of(&parts[0])? == 0 => Some(of(&parts[1])?.max(of(&parts[2])?)),
            Form::Unary(Unary::Negate, node) => of(node),
            Form::OfList(OfList::Fold(Binary::Add), list) => of(list),
            _ => None,
        }
    }

    /// The number that it is written as, if it is one.
    pub fn number(&self) -> Option<&Number> {
        if let Form::Number(number) = &self.form { Some(number) } else { None }
    }

    /// The same, if that is a machine word.
    pub fn literal(&self) -> Option<i64> {
        self.number()?.to_i64().ok()
    }

    /// The node itself, or what it is another name for.
    pub fn resolved(&self) -> &Self {
        if let Form::Alias(node) = &self.form { node.resolved() } else { self }
    }

    /// Whether the text divides or has decimals, or a name in it `is_fraction`.
    pub fn has_fractions(&self, is_fraction: &dyn Fn(&N) -> bool) -> bool {
        self.walk().any(|node| match &node.form {
            Form::Number(number) => !number.is_whole(),
            Form::Name(name, _) => is_fraction(name),
            form => matches!(form, Form::Binary(Binary::Divide, _)),
        })
    }

    /// Whether it takes a root, a logarithm or the like, and so may have no exact value.
    pub fn has_reals(&self, is_fraction: &dyn Fn(&N) -> bool) -> bool {
        self.walk().any(|node| match &node.form {
            Form::Binary(Binary::Power, pair) => pair[1].has_fractions(is_fraction),
            Form::Unary(unary, _) => unary.gives() == Gives::Real,
            form => matches!(form, Form::Pi),
        })
    }

    /// Whether some values of its names might make it fail, as by a division by zero.
    pub fn may_fail(&self) -> bool {
        use Binary::*;
        use Unary::{Abs, Ceil, Floor, IsPrime, Negate};
        self.walk().any(|node| match &node.form {
            Form::Binary(Divide | FloorDivide | Remainder | Power, pair) => {
                pair[1].number().is_none_or(|number| *number == Number::Small(0))
            }
            Form::Binary(Gcd | Lcm | Divides, _) | Form::Unary(IsPrime, _) => {
                node.has_fractions(&|_| false)
            }
            Form::Binary(Add | Subtract | Multiply | Min | Max | Iff, _) => false,
            Form::Unary(unary, _) => !matches!(unary, Negate | Abs | Floor | Ceil),
            form => matches!(form, Form::Binary(..) | Form::Entry(_) | Form::OfList(..)),
        })
    }
}

/// A tree, with its text and the names that it uses.
#[derive(Clone, Debug)]
pub struct Expression<N> {
    pub text: String,
    /// The text as mathematics, or nothing if it has words or braces that do not suit that.
    pub pieces: Vec<Piece>,
    pub names: Vec<N>,
    pub root: Arc<Node<N>>,
}

impl<N: Clone> Expression<N> {
    /// The value of a quantity, and its condition if it has one.
    pub fn and_given(&self) -> (&Node<N>, Option<&Node<N>>) {
        let Form::Given(pair) = &self.root.form else { return (&self.root, None) };
        (&pair[0], Some(&pair[1]))
    }

    /// Parses a text that is one expression of this type.
    pub fn parse(text: &str, scope: &impl Scope<Name = N>, kind: Type) -> Result<Self> {
        let mut tokens = Tokens::new(text);
        let expression = tokens.expression(scope, Some(kind))?;
        tokens.finish().map(|()| expression)
    }

    /// An expression that was not parsed from its text.
    pub fn of(form: Form<N>, kind: Type, text: &str) -> Self {
        Self::new(Node::new(form, kind, 0..text.len()), text, Vec::new())
    }

    pub(super) fn new(root: Node<N>, text: &str, pieces: Vec<Piece>) -> Self {
        let names = root.names().cloned().collect();
        Self { text: text.into(), pieces, names, root: root.into() }
    }
}
