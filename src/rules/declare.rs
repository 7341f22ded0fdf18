//! The names of some rules, and the statements `let` and `start` that declare them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::program::{Constant, Declared, Name, Program};
use crate::error::Result;
use crate::expr::{Kind, Meaning, Scope, Span, Tokens, Type};
use crate::process::MAX_WIDTH;

const KEYWORDS: [&str; 8] = ["let", "start", "if", "then", "else", "repeat", "end", "in"];
const MAX_PARAMETERS: usize = 200;

#[derive(Default)]
pub struct Names<'a> {
    pub known: BTreeMap<&'a str, Meaning<Name>>,
    /// Whether the declarations are over.
    pub is_in_round: bool,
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
        match self.is_in_round {
            true => format!(
                "set it before this, or write 'start {name} = 0' to keep it from round to round, \
                 or 'let {name} = 5' for a parameter"
            ),
            false => format!(
                "a 'let' or a 'start' can use only earlier parameters, such as 'let {name} = 5'"
            ),
        }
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

/// Reads the name that is about to be given a value.
pub fn new_name<'a>(tokens: &mut Tokens<'a>) -> Result<(&'a str, Span)> {
    if KEYWORDS.contains(&tokens.word()) || tokens.peek().kind != Kind::Name {
        let is_word = tokens.word().starts_with(char::is_alphabetic);
        return Err(tokens.refuse(if is_word {
            "this word belongs to the language; choose another name"
        } else {
            "a name is missing here"
        }));
    }
    Ok(tokens.name().expect("a name comes next"))
}

/// Takes the `=` after a name, or gives the spelling of what stands there.
pub fn equals(tokens: &mut Tokens, name: &str) -> Result<()> {
    if tokens.eat("=") {
        tokens.skip_line_ends();
        return Ok(());
    }
    let advice = match tokens.rest().as_bytes() {
        [b'<', b'-', ..] | [b':', b'=', ..] | [b'=', b'=', ..] => {
            format!("write {name} = to set it")
        }
        [sign @ (b'+' | b'-'), again, ..] if sign == again => {
            format!("write {name} {}= 1", *sign as char)
        }
        [sign @ (b'*' | b'/' | b'%' | b'^'), b'=', ..] => {
            format!("write {name} = {name} {} (...)", *sign as char)
        }
        [b',', ..] => "set one name at a time, with ; between".into(),
        _ => format!("an = is missing here, as in {name} = 0"),
    };
    Err(tokens.refuse(&advice))
}

pub fn is_declaration(tokens: &Tokens) -> bool {
    (tokens.sees("let") || tokens.sees("start")) && !tokens.ahead().sees("=")
}

/// Reads the declarations, wherever they stand outside blocks. It gives the place after each, by
/// where it begins.
pub fn all<'a>(
    text: &'a str,
    program: &mut Program,
    names: &mut Names<'a>,
) -> Result<BTreeMap<usize, Tokens<'a>>> {
    let (mut tokens, mut found) = (Tokens::of_statements(text), Vec::new());
    let (mut depth, mut begins_statement) = (0usize, true);
    while tokens.peek().kind != Kind::End {
        found.extend(
            (begins_statement && depth == 0 && is_declaration(&tokens)).then(|| tokens.clone()),
        );
        let kind = tokens.take().kind;
        depth = (depth + usize::from(kind == Kind::Symbol("{")))
            .saturating_sub(usize::from(kind == Kind::Symbol("}")));
        begins_statement = matches!(kind, Kind::LineEnd | Kind::Symbol(";" | "}"));
    }
    found.sort_by_key(|tokens| tokens.sees("start"));
    let mut after = BTreeMap::new();
    for mut tokens in found {
        let (is_start, begin) = (tokens.sees("start"), tokens.take().span.start);
        while {
            one(&mut tokens, is_start, program, names)?;
            tokens.eat(",")
        } {
            tokens.skip_line_ends();
        }
        after.insert(begin, tokens);
    }
    Ok(after)
}

fn one<'a>(
    tokens: &mut Tokens<'a>,
    is_start: bool,
    program: &mut Program,
    names: &mut Names<'a>,
) -> Result<()> {
    let (name, span) = new_name(tokens)?;
    if names.known.contains_key(name) {
        return Err(tokens.error(
            &span,
            format!("'{name}' is declared twice; drop one, or choose another name"),
        ));
    }
    if !is_start && tokens.sees("(") {
        let function = Arc::new(tokens.definition(name, &program.text, names)?);
        names.known.insert(name, Meaning::Function(function.clone()));
        program.constants.push((name.into(), Constant::Function(function)));
        return Ok(());
    }
    equals(tokens, name)?;
    let value = tokens.node(names, None)?;
    let (list, most, what) = match value.kind {
        Type::Set | Type::Table if is_start => {
            return Err(tokens.error(
                &value.span,
                "a position holds numbers, conditions and lists; a set or a table goes in 'let'",
            ));
        }
        _ if is_start => (&mut program.start, MAX_WIDTH, "numbers in a position"),
        Type::Number => (&mut program.parameters, MAX_PARAMETERS, "parameters"),
        _ => {
            program.constants.push((name.into(), Constant::Text(value.span.clone())));
            names.known.insert(name, Meaning::Alias(value.into()));
            return Ok(());
        }
    };
    if list.len() == most {
        return Err(tokens.error(&span, format!("this is past the limit of {most} {what}")));
    }
    let meaning =
        if is_start { Name::Variable(list.len(), value.kind) } else { Name::Parameter(list.len()) };
    names.known.insert(name, Meaning::Value(meaning, value.kind));
    list.push(Declared { name: name.into(), value });
    Ok(())
}
