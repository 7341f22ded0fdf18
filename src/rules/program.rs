//! Rules as they were read: their declarations, and the statements of a round.

use std::sync::Arc;

use crate::expr::{self, Definition, Form, Span, Type};
use crate::model::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Parameter(usize),
    /// A name that 'start' or the round sets. Those of 'start' come first.
    Variable(usize),
    /// In code, a number or a condition in a register. The first registers are the position.
    Register(usize, Type),
}

impl Name {
    pub fn register(&self) -> Option<usize> {
        if let Self::Register(register, _) = self { Some(*register) } else { None }
    }
}

pub type Node = expr::Node<Name>;

impl Node {
    pub fn of_register(register: usize, kind: Type, span: &Span) -> Self {
        Self::new(Form::Name(Name::Register(register, kind), Vec::new()), kind, span.clone())
    }

    /// The register that this is the name of.
    pub fn register(&self) -> Option<usize> {
        if let Form::Name(name, _) = self.form { name.register() } else { None }
    }

    /// The variable that this is the name of.
    pub fn variable(&self) -> Option<usize> {
        if let Form::Name(Name::Variable(variable), _) = self.form { Some(variable) } else { None }
    }

    /// The registers that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.names().filter_map(Name::register)
    }

    /// Whether the parameters alone fix the value of this piece of code.
    pub fn is_constant(&self) -> bool {
        self.inputs().next().is_none()
    }
}

pub enum Statement {
    /// Sets a variable or one of its entries, or adds to it.
    Set {
        variable: usize,
        span: Span,
        index: Option<Node>,
        adds: bool,
        value: Node,
    },
    /// Each condition with its block, and the block after `else`.
    If(Vec<(Node, Vec<Statement>)>, Vec<Statement>),
    Repeat(Node, Vec<Statement>),
    /// A variable, and the list that it runs through.
    For(usize, Node, Vec<Statement>),
    End(usize),
}

/// A parameter with its default, or a variable with its first value.
pub struct Declared {
    pub name: String,
    pub value: Node,
}

/// What `let` gives a name that is no parameter.
#[derive(Clone)]
pub enum Constant {
    /// The text of a set, a table, a list or a condition.
    Text(Span),
    Function(Arc<Definition>),
}

#[derive(Default)]
pub struct Program {
    pub text: Arc<str>,
    pub parameters: Vec<Declared>,
    pub constants: Vec<(String, Constant)>,
    pub start: Vec<Declared>,
    /// For each variable of `start`, whether the round adds to it and has no other use for it.
    pub is_total: Vec<bool>,
    pub outcomes: Vec<Outcome>,
    pub round: Vec<Statement>,
    pub variables: usize,
}
