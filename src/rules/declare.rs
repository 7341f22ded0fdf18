//! The names of some rules, and the statements `let` and `start` that declare them.

use std::collections::BTreeMap;

use super::parse::Reader;
use super::program::{Constant, Declared, Name};
use crate::error::Result;
use crate::expr::{Kind, Meaning, Scope, Span, Tokens, Type};
use crate::process::MAX_WIDTH;

const KEYWORDS: [&str; 8] = ["let", "start", "if", "then", "else", "repeat", "end", "in"];
const MAX_PARAMETERS: usize = 200;
const UNFIT: &str =
    "a position holds numbers, conditions and lists; a set or a table goes in 'let'";

#[derive(Default)]
pub struct Names<'a> {
    pub known: BTreeMap<&'a str, Meaning<Name>>,
    /// Whether the declarations are over.
    is_in_round: bool,
}

impl Scope for Names<'_> {
    type Name = Name;

    fn meaning(&self, name: &str) -> Option<Meaning<Name>> {
        self.known.get(name).cloned()
    }

    fn names(&self) -> Vec<&str> {
        self.known.keys().copied().collect()
    }

    fn advice(&self, name: &str) -> String {
        let example = format!("'let {name} = 5'");
        if self.is_in_round {
            return format!("set it before this, or {}, or {example} for a parameter", keep(name));
        }
        format!("a 'let' or a 'start' can use only earlier parameters, such as {example}")
    }

    fn varies_in_play(&self, name: &Name) -> bool {
        !matches!(name, Name::Parameter(_))
    }

    fn is_p(&self, name: &Name) -> bool {
        matches!(self.known.get("p"), Some(Meaning::Value(p, _)) if p == name)
    }

    fn allows_rolls(&self) -> bool {
        self.is_in_round
    }
}

/// The advice for a name that has no value when a round begins.
pub fn keep(name: &str) -> String {
    format!("write 'start {name} = 0' to keep it from round to round")
}

pub fn is_declaration(tokens: &Tokens) -> bool {
    (tokens.sees("let") || tokens.sees("start")) && !tokens.ahead().sees("=")
}

impl<'a> Reader<'a> {
    /// Reads the name that is about to be given a value.
    pub(super) fn new_name(&mut self) -> Result<(&'a str, Span)> {
        match self.tokens.word() {
            word if !word.starts_with(char::is_alphabetic) => self.refuse("a name is missing here"),
            word if !KEYWORDS.contains(&word) && self.tokens.peek().kind == Kind::Name => {
                Ok((word, self.tokens.take().span))
            }
            _ => self.refuse("this word belongs to the language; choose another name"),
        }
    }

    /// Takes the `=` after a name, or gives the spelling of what stands there.
    pub(super) fn equals(&mut self, name: &str) -> Result<()> {
        if self.tokens.eat("=") {
            self.tokens.skip_line_ends();
            return Ok(());
        }
        let rest = &self.tokens.text[self.tokens.peek().span.start..];
        self.refuse(&match rest.chars().take(2).collect::<Vec<_>>()[..] {
            ['<', '-'] | [':' | '=', '='] => format!("write {name} = to set it"),
            [sign @ ('+' | '-'), again] if sign == again => format!("write {name} {sign}= 1"),
            [sign @ ('*' | '/' | '%' | '^'), '='] => format!("write {name} = {name} {sign} (...)"),
            [',', ..] => "set one name at a time, with ; between".into(),
            _ => format!("an = is missing here, as in {name} = 0"),
        })
    }

    /// Reads the declarations, wherever they stand outside blocks, and goes back to the beginning.
    pub(super) fn declarations(&mut self) -> Result<()> {
        let (beginning, mut found) = (self.tokens.clone(), Vec::new());
        let (mut depth, mut begins_statement) = (0usize, true);
        while self.tokens.peek().kind != Kind::End {
            if begins_statement && depth == 0 && is_declaration(&self.tokens) {
                found.push(self.tokens.clone());
            }
            let kind = self.tokens.take().kind;
            depth += usize::from(kind == Kind::Symbol("{"));
            depth = depth.saturating_sub(usize::from(kind == Kind::Symbol("}")));
            begins_statement = matches!(kind, Kind::LineEnd | Kind::Symbol(";" | "}"));
        }
        found.sort_by_key(|tokens| tokens.sees("start"));
        for tokens in found {
            self.tokens = tokens;
            let (is_start, begin) = (self.tokens.sees("start"), self.tokens.take().span.start);
            while self.declaration(is_start).map(|()| self.tokens.eat(","))? {
                self.tokens.skip_line_ends();
            }
            self.after_declarations.insert(begin, self.tokens.clone());
        }
        (self.tokens, self.names.is_in_round) = (beginning, true);
        Ok(())
    }

    fn declaration(&mut self, is_start: bool) -> Result<()> {
        let (name, span) = self.new_name()?;
        if self.names.known.contains_key(name) {
            return self.misused(&span, "is declared twice; drop one, or choose another name");
        }
        if !is_start && self.tokens.sees("(") {
            let function = self.tokens.definition(name, &self.program.text, &self.names)?;
            self.names.known.insert(name, Meaning::Function(function.clone()));
            self.program.constants.push((name.into(), Constant::Function(function)));
            return Ok(());
        }
        self.equals(name)?;
        let value = self.tokens.node(&self.names, None)?;
        let (list, most, what) = match value.kind {
            Type::Set | Type::Table if is_start => {
                return Err(self.tokens.error(&value.span, UNFIT));
            }
            _ if is_start => (&mut self.program.start, MAX_WIDTH, "numbers in a position"),
            Type::Number => (&mut self.program.parameters, MAX_PARAMETERS, "parameters"),
            _ => {
                self.program.constants.push((name.into(), Constant::Text(value.span.clone())));
                self.names.known.insert(name, Meaning::Alias(value.into()));
                return Ok(());
            }
        };
        let limit = format_args!("this is past the limit of {most} {what}");
        self.tokens.ensure(list.len() < most, &span, limit)?;
        let meaning = if is_start { Name::Variable } else { Name::Parameter }(list.len());
        self.names.known.insert(name, Meaning::Value(meaning, value.kind));
        list.push(Declared { name: name.into(), value });
        Ok(())
    }
}
