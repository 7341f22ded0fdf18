//! Reads the statements of a round into code, and finds what is wrong before any work.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::code::{self, Name, Node, Program, Step};
use super::declare::{self, Known, Names};
use crate::error::{Error, Result};
use crate::expr::{Binary, Form, Kind, Tokens, Type};
use crate::model::Outcome;
use crate::number::exact::Number;
use crate::process::{MAX_OUTCOMES, kept};

pub const MAX_BYTES: usize = 1_000_000;
const MAX_NESTING: usize = 50;
/// The names of a round, and the rolls of its statement that has the most.
const MAX_REGISTERS: usize = 500;

/// Words from other languages that may begin a statement, and what to write here.
const HABITS: &[(&[&str], &str)] = &[
    (&["while", "loop"], "the round itself repeats until an 'end'; keep what must last in 'start'"),
    (&["for"], "write repeat 5 { ... }"),
    (
        &["return", "break", "stop", "exit", "win", "output", "print"],
        "write 'end' and the name of an outcome, as in: end alice",
    ),
    (
        &["def", "function"],
        "rules have no functions of their own; write just what happens in one round",
    ),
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
    /// The registers that are set on every way to here.
    surely_set: FixedBitSet,
    /// The registers for the rolls of one statement.
    spare: Vec<usize>,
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
    let mut surely_set = FixedBitSet::with_capacity(MAX_REGISTERS + 1);
    surely_set.insert_range(..program.start.len());
    (program.registers, names.is_in_round) = (program.width(), true);
    let tokens = Tokens::of_statements(text);
    let mut reader = Reader {
        tokens,
        names,
        program,
        after_declarations,
        surely_set,
        spare: Vec::new(),
        nesting: 0,
    };
    reader.statements()?;
    if reader.tokens.sees("}") {
        return Err(reader.tokens.refuse("this closes no block"));
    }
    if reader.program.outcomes.is_empty() {
        return Err(Error::invalid(
            "the rules have no 'end', so no game could finish; add a line such as: if total >= 20 { end }",
        ));
    }
    reader.program.find_spent_registers();
    Ok(reader.program)
}

impl Reader<'_> {
    /// Reads up to a closing brace or the end of the text.
    fn statements(&mut self) -> Result<()> {
        loop {
            while self.tokens.eat(";") || self.tokens.peek().kind == Kind::LineEnd {
                self.tokens.skip_line_ends();
            }
            let is_last = |tokens: &Tokens| tokens.sees("}") || tokens.peek().kind == Kind::End;
            if is_last(&self.tokens) {
                return Ok(());
            }
            let (begin, has_block) =
                (self.tokens.clone(), self.tokens.sees("if") || self.tokens.sees("repeat"));
            self.statement()?;
            if self.program.registers > MAX_REGISTERS {
                return Err(begin.refuse(&format!("this is past the limit of {MAX_REGISTERS} names and rolls at a time; use 'repeat'")));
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

    fn statement(&mut self) -> Result<()> {
        if declare::is_declaration(&self.tokens) {
            let after = self.after_declarations.remove(&self.tokens.peek().span.start);
            self.tokens = after.ok_or_else(|| {
                self.tokens.refuse(
                    "this belongs outside all blocks; within a round, write just name = value",
                )
            })?;
            return Ok(());
        }
        let is_set = ["=", "+=", "-="].iter().any(|sign| self.tokens.ahead().sees(sign));
        let habit = HABITS.iter().find(|(words, _)| words.contains(&self.tokens.word()));
        match (self.tokens.word(), habit) {
            _ if is_set => self.assignment(),
            ("if", _) => self.choice(),
            ("repeat", _) => self.repeat(),
            ("end", _) => self.end(),
            ("//" | "/" | "%", _) => Err(self.tokens.refuse("a comment starts with #")),
            ("roll" | "toss", _) => {
                Err(self.tokens.refuse("give the result a name, as in x = roll(d6)"))
            }
            (_, Some((_, advice))) => Err(self.tokens.refuse(advice)),
            _ if self.tokens.peek().kind == Kind::Name => self.assignment(),
            _ => Err(self
                .tokens
                .refuse("a statement begins with a name, or with if, repeat, end, let or start")),
        }
    }

    fn assignment(&mut self) -> Result<()> {
        let (name, span) = declare::new_name(&mut self.tokens)?;
        let known = match self.names.known.get(name) {
            Some(&Known::Name(Name::Register(register, kind))) => Some((register, kind)),
            Some(_) => {
                let message = format!(
                    "'{name}' comes from 'let', and cannot change; put it in 'start' if it should"
                );
                return Err(self.tokens.error(&span, message));
            }
            None => None,
        };
        let change = [("+=", Binary::Add), ("-=", Binary::Subtract)]
            .into_iter()
            .find(|(sign, _)| self.tokens.eat(sign));
        let value = match (change, known) {
            (Some((_, binary)), Some((register, Type::Number))) => {
                let old = code::read(register, Type::Number, &span);
                self.check_set(&old)?;
                code::binary(binary, [old, self.expression(Some(Type::Number))?], self.tokens.span_from(span.start))
            }
            (Some(_), Some(_)) => return Err(self.tokens.error(&span, format!("'{name}' is a condition, and nothing can be added to it"))),
            (Some(_), None) => return Err(self.tokens.error(&span, format!("'{name}' has no value to change; write 'start {name} = 0' to keep it from round to round, or set it before this"))),
            (None, _) => declare::equals(&mut self.tokens, name).and_then(|()| self.expression(known.map(|(_, kind)| kind)))?,
        };
        if !matches!(value.kind, Type::Number | Type::Truth) {
            return Err(self.tokens.error(&value.span, format!("a round can set only numbers and conditions; write 'let {name} = ' for a set or a table")));
        }
        let register = known.map_or_else(|| self.register(), |(register, _)| register);
        self.names.known.insert(name, Known::Name(Name::Register(register, value.kind)));
        self.surely_set.grow_and_insert(register);
        self.program.steps.push(Step::Set(register, value));
        Ok(())
    }

    /// Reads an `if`, with each `else if` and any `else` after it.
    fn choice(&mut self) -> Result<()> {
        let (before, mut jumps_to_end) = (self.surely_set.clone(), Vec::new());
        let mut set_by_all = all_registers();
        while self.tokens.eat("if") || self.tokens.eat("elif") {
            let condition = self.expression(Some(Type::Truth))?;
            let skip = self.program.jump(Some(condition));
            self.block()?;
            set_by_all &= std::mem::replace(&mut self.surely_set, before.clone());
            let mut ahead = self.tokens.clone();
            ahead.skip_line_ends();
            let has_more = ahead.eat("else") || ahead.sees("elif");
            jumps_to_end.extend(has_more.then(|| self.program.jump(None)));
            self.program.land(skip);
            if !has_more {
                break;
            }
            self.tokens = ahead;
            if !self.tokens.sees("if") && !self.tokens.sees("elif") {
                self.block()?;
                break;
            }
        }
        self.surely_set &= set_by_all;
        jumps_to_end.into_iter().for_each(|jump| self.program.land(jump));
        Ok(())
    }

    fn repeat(&mut self) -> Result<()> {
        self.tokens.take();
        let (count, before) = (self.expression(Some(Type::Number))?, self.surely_set.clone());
        let (surely_runs, counter) =
            (matches!(count.form, Form::Number(Number::Small(1..))), self.register());
        let test = self.program.begin_repeat(counter, count);
        self.block()?;
        self.program.end_repeat(test);
        if !surely_runs {
            self.surely_set = before;
        }
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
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
        self.program.steps.push(Step::End(outcome));
        // No way goes on from here, so none can lack a name.
        self.surely_set = all_registers();
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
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
        self.statements()?;
        self.nesting -= 1;
        if self.tokens.eat("}") { Ok(()) } else { Err(open.refuse("this { is never closed")) }
    }

    /// Reads an expression, and adds a step for each of its rolls.
    fn expression(&mut self, wanted: Option<Type>) -> Result<Node> {
        let mut node = self.tokens.node(&self.names, wanted)?;
        self.check_set(&node)?;
        let (mut used, mut registers) = (0, self.program.registers);
        self.program.take_out_rolls(&mut node, &mut || {
            if used == self.spare.len() {
                self.spare.push(registers);
                registers += 1;
            }
            used += 1;
            self.spare[used - 1]
        });
        self.program.registers = registers;
        Ok(node)
    }

    fn check_set(&self, node: &Node) -> Result<()> {
        let is_unset = |part: &&Node| matches!(part.form, Form::Name(Name::Register(register, _), _) if !self.surely_set.contains(register));
        node.walk().find(is_unset).map_or(Ok(()), |part| {
            let name = self.tokens.text[part.span.clone()].trim_matches(['(', ')', ' ']);
            Err(self.tokens.error(&part.span, format!(
                "'{name}' may not be set here, as it lasts for one round only; set it on every way to this line, \
                 or write 'start {name} = 0' to keep it"
            )))
        })
    }

    fn register(&mut self) -> usize {
        self.program.registers += 1;
        self.program.registers - 1
    }
}

fn all_registers() -> FixedBitSet {
    let mut all = FixedBitSet::with_capacity(MAX_REGISTERS + 1);
    all.insert_range(..);
    all
}
