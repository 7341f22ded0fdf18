//! Functions that are written in the language itself. Each call reads the body anew, with the
//! types of its own arguments, so a function needs no declared types.

use std::sync::Arc;

use super::parse::{Parsed, Parser, Tree};
use super::{Form, Scope, Span, Tokens, Type};
use crate::error::Result;

/// A function whose body is `text` from `start` on.
#[derive(Debug)]
pub struct Definition {
    /// What it calls its arguments.
    pub(super) names: Vec<String>,
    pub(super) text: Arc<str>,
    pub(super) start: usize,
    /// A built-in function sees none of the scope's names.
    pub(super) is_built_in: bool,
}

impl<'a> Tokens<'a> {
    /// Reads `(x, y) = EXPR` after a function's name. `text` is a copy of the text at hand.
    pub fn definition(
        &mut self,
        name: &str,
        text: &Arc<str>,
        scope: &impl Scope,
    ) -> Result<Arc<Definition>> {
        let (names, start) = (self.argument_names()?, self.peek().span.start);
        let locals = names.iter().map(|&name| (name, Type::Any)).collect();
        let mut parser = Parser { locals, may_roll: true, ..Parser::new(self, scope) };
        let Err(error) = parser.whole_expression(None) else {
            let names = names.into_iter().map(String::from).collect();
            return Ok(Definition { names, text: text.clone(), start, is_built_in: false }.into());
        };
        let recursion = "a function cannot call itself; use 'repeat', or let the round repeat";
        let own_name = error.span().filter(|span| self.text[span.clone()] == *name);
        Err(own_name.map_or(error, |span| self.error(&span, recursion)))
    }

    /// Reads `(x, y) =`.
    fn argument_names(&mut self) -> Result<Vec<&'a str>> {
        let (mut names, missing) = (Vec::new(), "an argument's name is missing here");
        self.take();
        while !self.sees(")") && (names.is_empty() || self.eat(",")) {
            let (name, span) = self.name().ok_or_else(|| self.refuse(missing))?;
            self.ensure(!names.contains(&name), &span, "this argument is there twice; rename one")?;
            names.push(name);
        }
        self.close(")")?;
        self.expect("=", "an = is missing here, as in let f(x) = 2*x")?;
        self.skip_line_ends();
        Ok(names)
    }
}

impl<S: Scope> Parser<'_, '_, S> {
    /// Reads any `(x, y)` after a function's name.
    pub fn arguments(&mut self) -> Result<Vec<Tree<S>>> {
        let mut arguments = Vec::new();
        if self.eat("(") {
            while arguments.is_empty() && !self.tokens.sees(")") || self.eat(",") {
                arguments.push(self.binding(0)?);
            }
            self.close(")")?;
        }
        Ok(arguments)
    }

    /// Reads a call of the function whose name was just taken.
    pub fn call_of(&mut self, function: &Definition, name: Span) -> Parsed<S> {
        let (is_called, arguments) = (self.tokens.sees("("), self.arguments()?);
        if !is_called || arguments.len() != function.names.len() {
            let (called, names) = (&self.tokens.text[name.clone()], function.names.join(", "));
            return self.fail(&name, format!("this function is called as in {called}({names})"));
        }
        self.inlined(function, arguments, name.start)
    }

    /// The call of a function on some nodes, for the text from `start` to here.
    pub fn inlined(&mut self, of: &Definition, nodes: Vec<Tree<S>>, start: usize) -> Parsed<S> {
        let checked = |node: Tree<S>| match node.kind {
            Type::Set | Type::Table | Type::Dice | Type::Text => self.checked(node, Type::Number),
            _ => Ok(node),
        };
        let mut nodes = nodes.into_iter().map(checked).collect::<Result<Vec<_>>>()?;
        let locals = of.names.iter().zip(&nodes).map(|(name, node)| (&**name, node.kind)).collect();
        let mut tokens = Tokens::of_statements(&of.text);
        tokens.skip_to(of.start);
        let Self { may_roll, nesting, .. } = *self;
        let fresh = Parser::new(&mut tokens, self.scope);
        let mut parser = Parser { locals, may_roll, is_built_in: of.is_built_in, nesting, ..fresh };
        let mut body = parser.whole_expression(None)?;
        // Errors point into the text at hand, so those of a body from another point at its call.
        let mut waiting = Vec::from_iter((tokens.text != self.tokens.text).then_some(&mut body));
        while let Some(node) = waiting.pop() {
            node.span = self.tokens.span_from(start);
            waiting.extend(node.children_mut());
        }
        let (kind, fault) = (body.kind, "a function gives a number, a condition or a list");
        self.tokens.ensure(!matches!(kind, Type::Set | Type::Table), &body.span, fault)?;
        nodes.push(body);
        self.lacks_notation = true;
        self.node(Form::Call(nodes), kind, start)
    }
}
