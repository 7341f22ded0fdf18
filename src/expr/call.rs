//! Functions that are written in the language itself. Each call reads the body anew, with the
//! types of its own arguments, so a function needs no declared types.

use std::sync::Arc;

use super::parse::{Parser, Tree};
use super::{Form, Scope, Span, Tokens, Type};
use crate::error::Result;

/// A function's text, from the bracket after its name on.
#[derive(Debug)]
pub struct Definition {
    text: Arc<str>,
    start: usize,
}

impl<'a> Tokens<'a> {
    /// Reads `(x, y) = EXPR` after a function's name. `text` is a copy of the text at hand.
    pub fn definition<S: Scope>(
        &mut self,
        name: &str,
        text: &Arc<str>,
        scope: &S,
    ) -> Result<Definition> {
        let start = self.peek().span.start;
        let locals = self.argument_names()?.into_iter().map(|name| (name, Type::Any)).collect();
        let mut parser = Parser { locals, may_roll: true, ..Parser::new(self, scope) };
        let Err(error) = parser.whole_expression(None) else {
            return Ok(Definition { text: text.clone(), start });
        };
        let recursion = "a function cannot call itself; use 'repeat', or let the round repeat";
        let own_name = error.span().filter(|span| self.text[span.clone()] == *name);
        Err(own_name.map_or(error, |span| self.error(&span, recursion)))
    }

    /// Reads `(x, y) =`.
    fn argument_names(&mut self) -> Result<Vec<&'a str>> {
        let mut names = Vec::new();
        self.take();
        while !self.sees(")") && (names.is_empty() || self.eat(",")) {
            match self.name() {
                Some((name, span)) if names.contains(&name) => {
                    return Err(self.error(&span, "this argument is there twice; rename one"));
                }
                Some((name, _)) => names.push(name),
                None => return Err(self.refuse("an argument's name is missing here")),
            }
        }
        self.close(")")?;
        if !self.eat("=") {
            return Err(self.refuse("an = is missing here, as in let f(x) = 2*x"));
        }
        self.skip_line_ends();
        Ok(names)
    }
}

impl<S: Scope> Parser<'_, '_, S> {
    /// Reads any `(x, y)` after a function's name.
    pub(super) fn arguments(&mut self) -> Result<Vec<Tree<S>>> {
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
    pub(super) fn call_of(&mut self, function: &Definition, name: Span) -> Result<Tree<S>> {
        let (is_called, arguments) = (self.tokens.sees("("), self.arguments()?);
        let mut tokens = Tokens::of_statements(&function.text);
        tokens.skip_to(function.start);
        let names = tokens.argument_names()?;
        if !is_called || arguments.len() != names.len() {
            let (called, names) = (&self.tokens.text[name.clone()], names.join(", "));
            return self.fail(&name, format!("this function is called as in {called}({names})"));
        }
        self.inlined(tokens, &names, arguments, name.start, false)
    }

    /// The call of the body that `tokens` stand before.
    pub(super) fn inlined<'t>(
        &mut self,
        mut tokens: Tokens<'t>,
        names: &[&'t str],
        arguments: Vec<Tree<S>>,
        start: usize,
        is_built_in: bool,
    ) -> Result<Tree<S>> {
        let checked = |node: Tree<S>| match node.kind {
            Type::Set | Type::Table | Type::Dice | Type::Text => self.checked(node, Type::Number),
            _ => Ok(node),
        };
        let mut nodes = arguments.into_iter().map(checked).collect::<Result<Vec<_>>>()?;
        let locals = names.iter().copied().zip(nodes.iter().map(|node| node.kind)).collect();
        let Self { may_roll, nesting, .. } = *self;
        let fresh = Parser::new(&mut tokens, self.scope);
        let mut parser = Parser { locals, may_roll, is_built_in, nesting, ..fresh };
        let mut body = parser.whole_expression(None)?;
        // Errors point into the text at hand, so those of a body from another point at its call.
        let mut waiting = Vec::from_iter((tokens.text != self.tokens.text).then_some(&mut body));
        while let Some(node) = waiting.pop() {
            node.span = self.tokens.span_from(start);
            waiting.extend(node.children_mut());
        }
        let kind = body.kind;
        if matches!(kind, Type::Set | Type::Table) {
            return self.fail(&body.span, "a function gives a number, a condition or a list");
        }
        nodes.push(body);
        self.lacks_notation = true;
        self.node(Form::Call(nodes), kind, start)
    }
}
