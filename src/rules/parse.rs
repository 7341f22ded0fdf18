//! Reads the statements of a round, and finds what is wrong before any work.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::declare::{self, Names};
use super::program::{Name, Node, Program, Statement};
use crate::error::{Error, Result};
use crate::expr::{Binary, Form, Kind, Meaning, Span, Tokens, Type, Unary};
use crate::model::Outcome;
use crate::number::exact::Number;
use crate::process::{MAX_OUTCOMES, kept};

pub const MAX_BYTES: usize = 1_000_000;
const MAX_NESTING: usize = 50;
const MAX_VARIABLES: usize = 1000;

/// Words from other languages that may begin a statement, and what to write here.
const HABITS: &[(&[&str], &str)] = &[
    (&["while", "loop"], "the round itself repeats until an 'end'; keep what must last in 'start'"),
    (&["for"], "write for i in 1..5 { ... }, or repeat 5 { ... }"),
    (
        &["return", "break", "stop", "exit", "win", "output", "print"],
        "write 'end' and the name of an outcome, as in: end alice",
    ),
    (&["def", "function"], "write a function as in: let f(x, y) = x + y"),
    (
        &["var", "const", "int"],
        "write 'let' for a parameter, and 'start' for what lasts from round to round",
    ),
    (&["else", "elif"], "this has no 'if' before it; it follows the closing }"),
];

struct Reader<'a> {
    tokens: Tokens<'a>,
    names: Names<'a>,
    program: Program,
    after_declarations: BTreeMap<usize, Tokens<'a>>,
    /// The variables that are set on every way to here.
    surely_set: FixedBitSet,
    /// Those that the round adds to, and those that it reads or overwrites.
    added_to: FixedBitSet,
    used: FixedBitSet,
    /// The variables of the `for`s around here.
    counters: Vec<usize>,
    nesting: usize,
}

pub fn check_length(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        Err(Error::too_large("the rules are past the limit of a million bytes"))
    } else {
        Ok(())
    }
}

pub fn program(text: &str) -> Result<Program> {
    check_length(text.len())?;
    let (mut program, mut names) =
        (Program { text: text.into(), ..Program::default() }, Names::default());
    let after_declarations = declare::all(text, &mut program, &mut names)?;
    let mut surely_set = FixedBitSet::with_capacity(MAX_VARIABLES);
    surely_set.insert_range(..program.start.len());
    (program.variables, names.is_in_round) = (program.start.len(), true);
    let tokens = Tokens::of_statements(text);
    let mut reader = Reader {
        tokens,
        names,
        program,
        after_declarations,
        surely_set,
        added_to: FixedBitSet::new(),
        used: FixedBitSet::new(),
        counters: Vec::new(),
        nesting: 0,
    };
    reader.program.round = reader.statements()?;
    if reader.tokens.sees("}") {
        return Err(reader.tokens.refuse("this closes no block"));
    }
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

impl Reader<'_> {
    /// Reads up to a closing brace or the end of the text.
    fn statements(&mut self) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        loop {
            while self.tokens.eat(";") || self.tokens.peek().kind == Kind::LineEnd {
                self.tokens.skip_line_ends();
            }
            let is_last = |tokens: &Tokens| tokens.sees("}") || tokens.peek().kind == Kind::End;
            if is_last(&self.tokens) {
                return Ok(statements);
            }
            let has_block =
                self.tokens.sees("if") || self.tokens.sees("repeat") || self.tokens.sees_for();
            match declare::is_declaration(&self.tokens) {
                true => self.skip_declaration()?,
                false => statements.push(self.statement()?),
            }
            if !(has_block
                || is_last(&self.tokens)
                || self.tokens.sees(";")
                || self.tokens.peek().kind == Kind::LineEnd)
            {
                return Err(match self.tokens.word() {
                    "," => self.tokens.refuse("a ; or a new line comes between statements"),
                    "if" => self.tokens.refuse(
                        "the condition comes first: if C { ... }, or x = if C then X else Y",
                    ),
                    _ => self.tokens.unexpected("the statement should end here"),
                });
            }
        }
    }

    fn skip_declaration(&mut self) -> Result<()> {
        let after = self.after_declarations.remove(&self.tokens.peek().span.start);
        let misplaced = || {
            self.tokens
                .refuse("this belongs outside all blocks; within a round, write just name = value")
        };
        self.tokens = after.ok_or_else(misplaced)?;
        Ok(())
    }

    fn statement(&mut self) -> Result<Statement> {
        let is_entry =
            self.tokens.ahead().sees("[") && self.names.known.contains_key(self.tokens.word());
        let is_set =
            is_entry || ["=", "+=", "-="].iter().any(|sign| self.tokens.ahead().sees(sign));
        let habit = HABITS.iter().find(|(words, _)| words.contains(&self.tokens.word()));
        match (self.tokens.word(), habit) {
            _ if is_set => self.assignment(),
            ("if", _) => self.choice(),
            ("repeat", _) => self.repeat(),
            ("for", _) if self.tokens.sees_for() => self.for_each(),
            ("end", _) => self.end(),
            ("//" | "/" | "%", _) => Err(self.tokens.refuse("a comment starts with #")),
            ("roll" | "toss", _) => {
                Err(self.tokens.refuse("give the result a name, as in x = roll(d6)"))
            }
            ("draw", _) if self.tokens.ahead().sees("(") => {
                Err(self.tokens.refuse("give the result a name, as in card = draw(deck)"))
            }
            (_, Some((_, advice))) => Err(self.tokens.refuse(advice)),
            _ if self.tokens.peek().kind == Kind::Name => self.assignment(),
            _ => Err(self.tokens.refuse(
                "a statement begins with a name, or with if, for, repeat, end, let or start",
            )),
        }
    }

    fn assignment(&mut self) -> Result<Statement> {
        let (name, span) = declare::new_name(&mut self.tokens)?;
        let refuse =
            |tokens: &Tokens, fault: &str| Err(tokens.error(&span, format!("'{name}' {fault}")));
        let known = match self.names.known.get(name) {
            Some(&Meaning::Value(Name::Variable(variable, _), _))
                if self.counters.contains(&variable) =>
            {
                return refuse(
                    &self.tokens,
                    "is set by 'for', and cannot change; choose another name",
                );
            }
            Some(&Meaning::Value(Name::Variable(variable, kind), _)) => Some((variable, kind)),
            Some(_) => {
                return refuse(
                    &self.tokens,
                    "comes from 'let', and cannot change; put it in 'start' if it should",
                );
            }
            None => None,
        };
        let (mut index, mut kind) = (None, known.map(|(_, kind)| kind));
        if self.tokens.eat("[") {
            kind = kind.and_then(Type::entry);
            if kind.is_none() {
                return refuse(
                    &self.tokens,
                    &format!("is no list; make it one first, as in {name} = [0] * 6"),
                );
            }
            index = Some(self.expression(Some(Type::Number))?);
            self.tokens.close("]")?;
        }
        let sign = ["+=", "-="].into_iter().find(|sign| self.tokens.eat(sign));
        match (sign, kind) {
            (None, _) => declare::equals(&mut self.tokens, name)?,
            (_, Some(Type::Number)) => {}
            (_, Some(Type::Truth)) => {
                return refuse(&self.tokens, "is a condition, and nothing can be added to it");
            }
            (_, Some(_)) => {
                return refuse(
                    &self.tokens,
                    &format!("is a list; add to an entry, as in {name}[0] += 1"),
                );
            }
            (_, None) => {
                return refuse(
                    &self.tokens,
                    &format!(
                        "has no value to change; write 'start {name} = 0' to keep it from round \
                         to round, or set it before this"
                    ),
                );
            }
        }
        let mut value = self.tokens.node(&self.names, kind)?;
        if matches!(value.kind, Type::Set | Type::Table) {
            return Err(self.tokens.error(
                &value.span,
                format!(
                    "a round can set only numbers, conditions and lists; write 'let {name} = ' \
                     for a set or a table"
                ),
            ));
        }
        let variable = known.map_or_else(|| self.variable(&span), |(variable, _)| Ok(variable))?;
        let adds = sign.is_some() || take_out_first_term(&mut value, variable);
        if adds || index.is_some() {
            self.check_set(variable, &span)?;
        }
        self.note_reads(&value)?;
        if adds { &mut self.added_to } else { &mut self.used }.grow_and_insert(variable);
        self.names
            .known
            .entry(name)
            .or_insert(Meaning::Value(Name::Variable(variable, value.kind), value.kind));
        self.surely_set.insert(variable);
        if sign == Some("-=") {
            let span = value.span.clone();
            value = Node::new(Form::Unary(Unary::Negate, value.into()), Type::Number, span);
        }
        Ok(Statement::Set { variable, span, index, adds, value })
    }

    /// Reads an `if`, with each `else if` and any `else` after it.
    fn choice(&mut self) -> Result<Statement> {
        let (before, mut set_by_all) = (self.surely_set.clone(), all_variables());
        let (mut branches, mut otherwise) = (Vec::new(), Vec::new());
        while self.tokens.eat("if") || self.tokens.eat("elif") {
            branches.push((self.expression(Some(Type::Truth))?, self.block()?));
            set_by_all &= std::mem::replace(&mut self.surely_set, before.clone());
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
        self.surely_set &= set_by_all;
        Ok(Statement::If(branches, otherwise))
    }

    fn repeat(&mut self) -> Result<Statement> {
        self.tokens.take();
        let (count, before) = (self.expression(Some(Type::Number))?, self.surely_set.clone());
        let block = self.block()?;
        if !matches!(count.form, Form::Number(Number::Small(1..))) {
            self.surely_set = before;
        }
        Ok(Statement::Repeat(count, block))
    }

    fn for_each(&mut self) -> Result<Statement> {
        self.tokens.take();
        let (name, span) = declare::new_name(&mut self.tokens)?;
        if self.names.known.contains_key(name) {
            return Err(self.tokens.error(
                &span,
                format!("'{name}' already has a meaning; choose another name to count with"),
            ));
        }
        self.tokens.take();
        let (source, before) = (self.tokens.source(&self.names)?, self.surely_set.clone());
        self.note_reads(&source)?;
        let (variable, kind) = (self.variable(&span)?, source.kind.entry().unwrap_or(Type::Number));
        self.names.known.insert(name, Meaning::Value(Name::Variable(variable, kind), kind));
        self.surely_set.insert(variable);
        self.counters.push(variable);
        let block = self.block()?;
        self.counters.pop();
        self.names.known.remove(name);
        let ends = source
            .children()
            .into_iter()
            .take(2)
            .map(|end| if let Form::Number(end) = &end.form { Some(end) } else { None });
        let surely_runs = ends
            .collect::<Option<Vec<_>>>()
            .is_some_and(|ends| !ends.is_empty() && ends.is_sorted());
        if !surely_runs {
            self.surely_set = before;
        }
        Ok(Statement::For(variable, source, block))
    }

    fn end(&mut self) -> Result<Statement> {
        self.tokens.take();
        if !matches!(
            self.tokens.peek().kind,
            Kind::Name | Kind::LineEnd | Kind::End | Kind::Symbol(";" | "}")
        ) {
            return Err(self.tokens.refuse("an outcome is a plain name, as in: end alice"));
        }
        let (at, outcomes) = (self.tokens.clone(), &mut self.program.outcomes);
        let name = if self.tokens.peek().kind == Kind::Name {
            declare::new_name(&mut self.tokens)?.0
        } else {
            "done"
        };
        let outcome =
            outcomes.iter().position(|known| known.name() == name).unwrap_or(outcomes.len());
        if outcome == MAX_OUTCOMES {
            return Err(at.refuse(&format!("this is past the limit of {MAX_OUTCOMES} outcomes")));
        }
        outcomes.extend((outcome == outcomes.len()).then(|| Outcome::Named(outcome, kept(name))));

        // No way goes on from here, so none can lack a name.
        self.surely_set = all_variables();
        Ok(Statement::End(outcome))
    }

    fn block(&mut self) -> Result<Vec<Statement>> {
        self.tokens.skip_line_ends();
        let open = self.tokens.clone();
        if !self.tokens.eat("{") {
            return Err(self.tokens.refuse(
                "a { is missing here; what follows goes in braces, as in: if x == 0 { end }",
            ));
        }
        if self.nesting == MAX_NESTING {
            return Err(open.refuse(&format!(
                "blocks are nested more than {MAX_NESTING} deep; use 'else if' or a table"
            )));
        }
        self.nesting += 1;
        let statements = self.statements()?;
        self.nesting -= 1;
        if self.tokens.eat("}") {
            Ok(statements)
        } else {
            Err(open.refuse("this { is never closed"))
        }
    }

    fn expression(&mut self, wanted: Option<Type>) -> Result<Node> {
        let node = self.tokens.node(&self.names, wanted)?;
        self.note_reads(&node).map(|()| node)
    }

    fn note_reads(&mut self, node: &Node) -> Result<()> {
        for part in node.walk() {
            if let Form::Name(Name::Variable(variable, _), _) = part.form {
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
        Err(self.tokens.error(
            span,
            format!(
                "'{name}' may not be set here, as it lasts for one round only; set it on every \
                 way to this line, or write 'start {name} = 0' to keep it"
            ),
        ))
    }

    fn variable(&mut self, span: &Span) -> Result<usize> {
        if self.program.variables == MAX_VARIABLES {
            return Err(self
                .tokens
                .error(span, "this is past the limit of 1,000 names; use a list"));
        }
        self.program.variables += 1;
        Ok(self.program.variables - 1)
    }
}

/// Makes `0 + a - b` of `x + a - b`, and says whether the value was such a sum.
fn take_out_first_term(value: &mut Node, variable: usize) -> bool {
    let (mut first, mut is_sum) = (value, false);
    while matches!(first.form, Form::Binary(Binary::Add | Binary::Subtract, _)) {
        (first, is_sum) = (first.children_mut().remove(0), true);
    }
    let is_own =
        is_sum && matches!(first.form, Form::Name(Name::Variable(own, _), _) if own == variable);
    if is_own {
        first.form = Form::Number(Number::Small(0));
    }
    is_own
}

fn all_variables() -> FixedBitSet {
    let mut all = FixedBitSet::with_capacity(MAX_VARIABLES);
    all.insert_range(..);
    all
}
