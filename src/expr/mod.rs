//! Expressions and dice: one lexer, one parser and one evaluator, whatever the names mean.
//!
//! - [`Tokens`] is a cursor on a text. [`Tokens::new`] reads an option's value.
//!   [`Tokens::of_statements`] also knows line ends, comments, and `=` apart from `==`. A caller
//!   reads its own syntax with `sees`, `eat`, `name` and `refuse`, and calls
//!   [`node`](Tokens::node) or [`dice`](Tokens::dice) where an expression or a die is due. Those stop at
//!   what cannot continue them, and let brackets span lines.
//! - A [`Scope`] says what each name means, and whether `roll` and `toss` are allowed. It is passed
//!   to each call, so it can grow between them. A name for a set or a list is [`Meaning::Alias`].
//! - The result is a tree of [`Node`]s, each with its span, its checked [`Type`] and its [`Form`].
//! - [`Node::evaluate`] and [`Dice::die`] take a function that gives each name's value, which may be
//!   exact, an interval or a formula.
//!   [`Unary::apply`], [`Binary::apply`] and [`Comparison::holds`] are the arithmetic on its own,
//!   and [`Binary::on_words`] is the same on 64-bit integers.
//! - Every error has a span. A parser's message already shows the place; [`marked`] shows it for
//!   an error of evaluation.

mod arithmetic;
mod call;
mod dice;
mod evaluate;
mod formula;
mod function;
mod list;
mod name;
mod operand;
mod parse;
mod slips;
#[cfg(test)]
mod tests;
mod tree;

pub use self::arithmetic::{Binary, MAX_BITS, check_limit, square_root};
pub use self::call::Definition;
pub use self::dice::{Dice, Faces, JointMove, JointMoves, Weighting};
pub use self::evaluate::{Fault, Lookup, USUAL_BITS};
#[cfg(feature = "cli")]
pub use self::function::FUNCTIONS;
pub use self::function::{Gives, Unary};
pub use self::list::{MAX_ENTRIES, no_entry};
pub use self::name::{Meaning, Scope, is_reserved};
pub use self::slips::check_no_thousands_point;
pub use self::tree::{Comparison, Expression, Form, Node, OfList, Pool, Range, Type};
pub use crate::lexer::{Kind, Piece, Span, Tokens, is_name, marked};
