//! Reads the statements of a round, and finds what is wrong before any work.

use std::collections::BTreeMap;
use std::fmt::Display;

use fixedbitset::FixedBitSet;

use super::declare::{Names, is_declaration, keep};
use super::program::{Name, Node, Program, Statement};
use crate::error::{Error, Result};
use crate::expr::{Binary, Form, Kind, Meaning, Span, Tokens, Type, Unary, check_limit};
use crate::model::Outcome;

use crate::process::{MAX_OUTCOMES, kept};

pub const MAX_BYTES: usize = 1_000_000;
const MAX_NESTING: usize = 50;
const MAX_VARIABLES: usize = 1000;

/// Why a name cannot be set.
const FROM_LET: &str = "comes from 'let', and cannot change; put it in 'start' if it should";
const FROM_FOR: &str = "is set by 'for', and cannot change; choose another name";

#[derive(Default)]
pub struct Reader<'a> {
    pub tokens: Tokens<'a>,
    pub names: Names<'a>,
    pub program: Program,
    /// The place after each declaration, by where it begins.
    pub after_declarations: BTreeMap<usize, Tokens<'a>>,
    /// The variables that are set on every way to here.
    surely_set: FixedBitSet,
    /// Those that the round adds to, and those that it reads or overwrites.
    added_to: FixedBitSet,
    used: FixedBitSet,
    /// The names of the `for`s around here.
    counters: Vec<&'a str>,
    nesting: usize,
}

pub fn check_length(bytes: usize) -> Result<()> {
    check_limit(bytes <= MAX_BYTES, "the rules are past the limit of a million bytes")
}

pub fn program(text: &str) -> Result<Program> {
    check_length(text.len())?;
    let program = Program { text: text.into(), ..Program::default() };
    let mut reader = Reader { tokens: Tokens::of_statements(text), program, ..Reader::default() };
    reader.declarations()?;
    reader.program.variables = reader.program.start.len();
    reader.surely_set.grow(MAX_VARIABLES);
    reader.surely_set.insert_range(..reader.program.variables);
    reader.program.round = reader.statements()?;
    reader.tokens.forbid("}", "this closes no block")?;
    if reader.program.outcomes.is_empty() {
        return Err(Error::invalid(
            "the rules have no 'end', so no game could finish; add a line such as: if total >= 20 \
             { end }. For the long run, end on coming back to the start, and divide the mean of a \
             total by the mean rounds",
        ));
    }
    let is_total = |variable| reader.added_to.contains(variable) && !reader.used.contains(variable);
    reader.program.is_total = (0..reader.program.start.len()).map(is_total).collect();
    Ok(reader.program)
}

impl<'a> Reader<'a> {
    /// Fails, saying what is wrong with the name at `span`.
    pub(super) fn misused<T>(&self, span: &Span, fault: impl Display) -> Result<T> {
        Err(self.tokens.error(span, format!("'{}' {fault}", &self.tokens.text[span.clone()])))
    }

    /// Fails, pointing at what comes next.
    pub(super) fn refuse<T>(&self, message: &str) -> Result<T> {
        Err(self.tokens.refuse(message))
    }

    fn sees_end_of_statement(&self) -> bool {
        matches!(self.tokens.peek().kind, Kind::LineEnd | Kind::End | Kind::Symbol(";" | "}"))
    }

    /// Reads up to a closing brace or the end of the text.
    fn statements(&mut self) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.tokens.sees("}") && self.tokens.peek().kind != Kind::End {
            if self.sees_end_of_statement() {
                self.tokens.take();
                continue;
            }
            let has_block =
                self.tokens.sees("if") || self.tokens.sees("repeat") || self.tokens.sees_for();
            match self.after_declarations.remove(&self.tokens.peek().span.start) {
                Some(after) => self.tokens = after,
                None => statements.push(self.statement()?),
            }
            return self.refuse(match self.tokens.word() {
                _ if has_block || self.sees_end_of_statement() => continue,
                "," => "a ; or a new line comes between statements",
                "if" => "the condition comes first: if C { ... }, or x = if C then X else Y",
                _ => return Err(self.tokens.unexpected("the statement should end here")),
            });
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        let (word, next) = (self.tokens.word(), self.tokens.ahead());
        let is_entry = next.sees("[") && self.names.known.contains_key(word);
        let is_set = is_entry || ["=", "+=", "-="].iter().any(|sign| next.sees(sign));
        self.refuse(match word {
            _ if is_declaration(&self.tokens) => {
                "this belongs outside all blocks; within a round, write just name = value"
            }
            _ if is_set => return self.assignment(),
            "if" => return self.choice(),
            "repeat" => return self.repeat(),
            "for" if self.tokens.sees_for() => return self.for_each(),
            "end" => return self.end(),
            // Habits from other languages.
            "//" | "/" | "%" => "a comment starts with #",
            "roll" | "toss" => "give the result a name, as in x = roll(d6)",
            "draw" if next.sees("(") => "give the result a name, as in card = draw(deck)",
            "while" | "loop" => {
                "the round itself repeats until an 'end'; keep what must last in 'start'"
            }
            "for" => "write for i in 1..5 { ... }, or repeat 5 { ... }",
            "return" | "break" | "stop" | "exit" | "win" | "output" | "print" => {
                "write 'end' and the name of an outcome, as in: end alice"
            }
            "def" | "function" => "write a function as in: let f(x, y) = x + y",
            "var" | "const" | "int" => {
                "write 'let' for a parameter, and 'start' for what lasts from round to round"
            }
            "else" | "elif" => "this has no 'if' before it; it follows the closing }",
            _ if self.tokens.peek().kind == Kind::Name => return self.assignment(),
            _ => "a statement begins with a name, or with if, for, repeat, end, let or start",
        })
    }

    fn assignment(&mut self) -> Result<Statement> {
        let (name, span) = self.new_name()?;
        let (known, mut kind) = match self.names.known.get(name) {
            Some(_) if self.counters.contains(&name) => self.misused(&span, FROM_FOR)?,
            Some(&Meaning::Value(Name::Variable(variable), kind)) => (Some(variable), Some(kind)),
            Some(_) => self.misused(&span, FROM_LET)?,
            None => (None, None),
        };
        let mut index = None;
        if self.tokens.eat("[") {
            kind = kind.and_then(Type::entry);
            if kind.is_none() {
                let advice = format!("make it one first, as in {name} = [0] * 6");
                return self.misused(&span, format!("is no list; {advice}"));
            }
            index = Some(self.expression(Type::Number)?);
            self.tokens.close("]")?;
        }
        let sign = ["+=", "-="].into_iter().find(|sign| self.tokens.eat(sign));
        if sign.is_none() {
            self.equals(name)?;
        } else if kind != Some(Type::Number) {
            let fault = match kind {
                Some(Type::Truth) => "is a condition, and nothing can be added to it".into(),
                Some(_) => format!("is a list; add to an entry, as in {name}[0] += 1"),
                None => format!("has no value to change; {}, or set it before this", keep(name)),
            };
            return self.misused(&span, fault);
        }
        let mut value = self.tokens.node(&self.names, kind)?;
        let fault = "a round can set only numbers, conditions and lists";
        let fault = format_args!("{fault}; write 'let {name} = ' for a set or a table");
        self.tokens.ensure(!matches!(value.kind, Type::Set | Type::Table), &value.span, fault)?;
        let variable = known.map_or_else(|| self.new_variable(name, &span, value.kind), Ok)?;
        let adds = sign.is_some() || take_out_first_term(&mut value, variable);
        if adds || index.is_some() {
            self.check_set(variable, &span)?;
        }
        self.note_reads(&value)?;
        if adds { &mut self.added_to } else { &mut self.used }.grow_and_insert(variable);
        self.surely_set.insert(variable);
        if sign == Some("-=") {
            let span = value.span.clone();
            value = Node::new(Form::Unary(Unary::Negate, value.into()), Type::Number, span);
        }
        Ok(Statement::Set { variable, span, index, adds, value })
    }

    /// Reads an `if`, with each `else if` and any `else` after it.
    fn choice(&mut self) -> Result<Statement> {
        let (before, mut set_by_branches) = (self.surely_set.clone(), Vec::new());
        let (mut branches, mut otherwise) = (Vec::new(), Vec::new());
        while self.tokens.eat("if") || self.tokens.eat("elif") {
            branches.push((self.expression(Type::Truth)?, self.block()?));
            set_by_branches.push(std::mem::replace(&mut self.surely_set, before.clone()));
            let mut ahead = self.tokens.clone();
            ahead.skip_line_ends();
            if !ahead.eat("else") && !ahead.sees("elif") {
                break;
            }
            self.tokens = ahead;
            if !self.tokens.sees("if") && !self.tokens.sees("elif") {
                otherwise = self.block()?;
                break;
            }
        }
        set_by_branches.iter().for_each(|set| self.surely_set &= set);
        Ok(Statement::If(branches, otherwise))
    }

    fn repeat(&mut self) -> Result<Statement> {
        self.tokens.take();
        let (count, before) = (self.expression(Type::Number)?, self.surely_set.clone());
        let block = self.block()?;
        if count.literal().is_none_or(|count| count < 1) {
            self.surely_set = before;
        }
        Ok(Statement::Repeat(count, block))
    }

    fn for_each(&mut self) -> Result<Statement> {
        self.tokens.take();
        let (name, span) = self.new_name()?;
        if self.names.known.contains_key(name) {
            return self.misused(&span, "already has a meaning; choose another name to count with");
        }
        self.tokens.take();
        let (source, before) = (self.tokens.source(&self.names)?, self.surely_set.clone());
        self.note_reads(&source)?;
        let kind = source.kind.entry().unwrap_or(Type::Number);
        let variable = self.new_variable(name, &span, kind)?;
        self.surely_set.insert(variable);
        self.counters.push(name);
        let block = self.block()?;
        self.counters.pop();
        self.names.known.remove(name);
        // The loop surely runs if its list begins with rising numbers that are written out.
        let ends: Vec<_> = source.children().into_iter().take(2).map(Node::number).collect();
        if ends.is_empty() || ends.contains(&None) || !ends.is_sorted() {
            self.surely_set = before;
        }
        Ok(Statement::For(variable, source, block))
    }

    fn end(&mut self) -> Result<Statement> {
        self.tokens.take();
        let at = self.tokens.peek().span.clone();
        let name = match self.tokens.peek().kind {
            Kind::Name => self.new_name()?.0,
            _ if self.sees_end_of_statement() => "done",
            _ => return self.refuse("an outcome is a plain name, as in: end alice"),
        };
        let outcomes = &mut self.program.outcomes;
        let outcome = outcomes.iter().take_while(|known| known.name() != name).count();
        let limit = format_args!("this is past the limit of {MAX_OUTCOMES} outcomes");
        self.tokens.ensure(outcome < MAX_OUTCOMES, &at, limit)?;
        outcomes.extend((outcome == outcomes.len()).then(|| Outcome::Named(outcome, kept(name))));
        // No way goes on from here, so none can lack a name.
        self.surely_set.insert_range(..);
        Ok(Statement::End(outcome))
    }

    fn block(&mut self) -> Result<Vec<Statement>> {
        self.tokens.skip_line_ends();
        let open = self.tokens.peek().span.clone();
        let fault = "a { is missing here; what follows goes in braces, as in: if x == 0 { end }";
        self.tokens.expect("{", fault)?;
        let limit = "blocks are nested more than 50 deep; use 'else if' or a table";
        self.tokens.ensure(self.nesting < MAX_NESTING, &open, limit)?;
        self.nesting += 1;
        let statements = self.statements()?;
        self.nesting -= 1;
        let is_closed = self.tokens.eat("}");
        self.tokens.ensure(is_closed, &open, "this { is never closed").map(|()| statements)
    }

    fn expression(&mut self, wanted: Type) -> Result<Node> {
        let node = self.tokens.node(&self.names, Some(wanted))?;
        self.note_reads(&node).map(|()| node)
    }

    fn note_reads(&mut self, node: &Node) -> Result<()> {
        for part in node.walk() {
            if let Some(variable) = part.variable() {
                self.check_set(variable, &part.span)?;
                self.used.grow_and_insert(variable);
            }
        }
        Ok(())
    }

    fn check_set(&self, variable: usize, span: &Span) -> Result<()> {
        if self.surely_set.contains(variable) {
            return Ok(());
        }
        let name = self.tokens.text[span.clone()].trim_matches(['(', ')', ' ']);
        let fault = format!("'{name}' may not be set here, as it lasts for one round only");
        let advice = format!("set it on every way to this line, or {}", keep(name));
        Err(self.tokens.error(span, format!("{fault}; {advice}")))
    }

    fn new_variable(&mut self, name: &'a str, span: &Span, kind: Type) -> Result<usize> {
        let variable = self.program.variables;
        let limit = "this is past the limit of 1,000 names; use a list";
        self.tokens.ensure(variable < MAX_VARIABLES, span, limit)?;
        self.program.variables += 1;
        self.names.known.insert(name, Meaning::Value(Name::Variable(variable), kind));
        Ok(variable)
    }
}

/// Makes `0 + a - b` of `x + a - b`, and says whether the value was such a sum.
fn take_out_first_term(value: &mut Node, variable: usize) -> bool {
    let (mut first, mut is_sum) = (value, false);
    while matches!(first.form, Form::Binary(Binary::Add | Binary::Subtract, _)) {
        (first, is_sum) = (first.children_mut().remove(0), true);
    }
    let is_own = is_sum && first.variable() == Some(variable);
    if is_own {
        *first = Node::of_number(0, &first.span);
    }
    is_own
}
