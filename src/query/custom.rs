//! What the setting `rules` holds: rules from a file or a text, or a process.

use std::io::{self, Read};
use std::path::Path;

use super::point::{BUILT_IN, Point};
use crate::error::{Error, Result};
use crate::expr::Type;
use crate::game::Game;
use crate::model::Outcome;
use crate::number::formula::Formula;
use crate::process::{CustomGame, Variable};
use crate::rules::{self, Held, Rules};

type Symbols<'a> = dyn Fn(usize) -> Result<Option<Formula>> + 'a;

#[derive(Clone, Debug)]
pub enum Custom {
    Written(Rules),
    Process(CustomGame),
}

impl Custom {
    /// Reads a file's path, `-` for standard input, or the rules themselves.
    pub fn read(typed: &str) -> Result<Self> {
        if typed != "-" && is_text(typed) {
            return typed.parse().map(Self::Written);
        }
        let source: io::Result<Box<dyn Read>> = match typed {
            "-" => Ok(Box::new(io::stdin())),
            path => std::fs::File::open(path).map(|file| Box::new(file) as _),
        };
        let (mut bytes, most) = (Vec::new(), rules::MAX_BYTES as u64 + 1);
        let read = source.and_then(|source| source.take(most).read_to_end(&mut bytes));
        let name = if typed == "-" { "standard input".into() } else { typed.replace('`', "'") };
        read.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::invalid(format!("there is no file '{name}'")),
            _ => Error::invalid(format!("cannot read '{name}': {error}")),
        })?;
        let not_text = |_| Error::invalid("this is not UTF-8 text; save it with that encoding");
        let parse = |()| str::from_utf8(&bytes).map_err(not_text)?.parse().map(Self::Written);
        rules::check_length(bytes.len()).and_then(parse).map_err(|error| error.within(name))
    }

    pub fn outcomes(&self) -> &[Outcome] {
        match self {
            Self::Written(rules) => rules.outcomes(),
            Self::Process(game) => &game.outcomes,
        }
    }

    pub fn rules(&self) -> Option<&Rules> {
        if let Self::Written(rules) = self { Some(rules) } else { None }
    }

    /// The game at a point. `formula` gives that of each parameter that is open.
    pub fn game(&self, point: &Point, formula: &Symbols) -> Result<Game> {
        let rules = match self {
            Self::Process(game) => return Ok(Game::Custom(game.clone())),
            Self::Written(rules) => rules,
        };
        let number = |place: usize| point[place].clone().map(Held::Number);
        let value = |place| Ok(formula(place)?.map(Held::Formula).or_else(|| number(place)));
        let values = (BUILT_IN.len()..).take(rules.parameters().count()).map(value);
        rules.game_of(values.collect::<Result<_>>()?)
    }

    /// The variables of a position.
    pub fn variables(&self) -> Vec<(String, Type)> {
        let typed = |variable: &Variable| (variable.name.clone(), variable.kind);
        match self {
            Self::Written(rules) => rules.names().map(String::from).zip(rules.types()).collect(),
            Self::Process(game) => game.variables.iter().map(typed).collect(),
        }
    }
}

/// All rules have an `end`, and a path that has none of their signs is a path even if it is mistyped.
fn is_text(typed: &str) -> bool {
    let has_signs =
        typed.contains(['\n', ';', '{', '=']) || typed.split_whitespace().next() == Some("end");
    let is_named_as_a_file = typed.ends_with(".rules") && !typed.contains(['\n', '#']);
    has_signs && !is_named_as_a_file && !Path::new(typed).is_file()
}
