//! What a word stands for: a name of the scope's, a function or a constant.

use std::sync::Arc;

use super::function::{FUNCTIONS, Function};
use super::list::OF_LISTS;
use super::parse::{Parser, Tree};
use super::slips::looks_like_a_die;
use super::{Binary, Definition, Form, Kind, Node, Piece, Span, Tokens, Type, Unary};
use crate::error::Result;

/// What a call of a scope's own function stands for, and its argument as mathematics.
type Call<N> = Result<(N, Vec<Piece>)>;

/// The names that an expression may use.
pub trait Scope {
    /// What the tree holds for a name.
    type Name: Clone;

    fn meaning(&self, name: &str) -> Option<Meaning<Self::Name>>;

    /// Every name, so that one can be suggested for a misspelling.
    fn names(&self) -> Vec<&str>;

    /// What to say of an unknown name that resembles none of them.
    fn advice(&self, unknown: &str) -> String;

    /// Why a name that other scopes have is not in this one.
    fn lacks(&self, _name: &str) -> Option<&'static str> {
        None
    }

    /// Whether `roll` and `toss` may be used.
    fn allows_rolls(&self) -> bool {
        false
    }

    /// Whether a name's value can change as a game goes on.
    fn varies_in_play(&self, _name: &Self::Name) -> bool {
        false
    }

    /// Whether this is the parameter `p`, which by custom is a probability.
    fn is_p(&self, name: &Self::Name) -> bool;

    /// Reads the argument of a function of the scope's own, from just within its bracket.
    fn call(&self, _function: &str, _tokens: &mut Tokens) -> Option<Call<Self::Name>> {
        None
    }

    /// What `name(other = ...)` stands for, or why it is wrong. `None` if `name` takes no changes.
    fn changed(&self, _: &Self::Name, _other: &str) -> Option<Result<Self::Name, &'static str>> {
        None
    }
}

#[derive(Clone, Debug)]
pub enum Meaning<N> {
    /// A value that is looked up when the expression is evaluated.
    Value(N, Type),
    /// An earlier expression, which may be a set, a table or a list.
    Alias(Arc<Node<N>>),
    Function(Arc<Definition>),
}

/// Words from R, Python, spreadsheets and AnyDice, and what to write here.
const HABITS: &[(&[&str], &str)] = &[
    (&["nan", "na", "none", "null"], "a value is missing; give a number in its place"),
    (&["inf", "infinity", "oo"], "a number must be finite"),
    (&["c", "list"], "a list takes just commas, as in 1,2,3, and a set takes braces"),
    (&["seq", "range"], "write a range as 1..6, or with a step as 1..9:2"),
    (&["choose", "comb", "combin"], "write binomial(n, k)"),
    (&["length"], "write len"),
    (&["round"], "write floor(x + 1/2), or for the length of a game rounds"),
    (&["ln"], "log is the natural logarithm"),
    (&["ceiling", "roundup"], "write ceil"),
    (&["int", "rounddown"], "write floor"),
    (&["pow", "power"], "write x^y"),
    (&["ifelse", "if"], "write if C then X else Y"),
    (&["randbetween", "randint", "sample"], "write a die as d6 or 1..6"),
    (&["mod"], "write x % y"),
    (&["and", "or", "not"], "write conditions as a > 1 and not (b > 5 or n > 9)"),
    (&["output"], "give just the die, as in 3d6"),
];

/// Whether expressions already have a use for this word. A function is told apart by its bracket,
/// so a new one takes no name away from users.
pub fn is_reserved(word: &str) -> bool {
    matches!(word, "pi" | "true" | "false")
        || matches!(Tokens::new(word).peek().kind, Kind::Symbol(_))
            && word.chars().all(char::is_alphabetic)
}

impl<S: Scope> Parser<'_, '_, S> {
    fn meaning(&self, name: &str) -> Option<Meaning<S::Name>> {
        self.scope.meaning(name).filter(|_| !self.is_built_in)
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.locals.iter().any(|local| local.0 == name) || self.meaning(name).is_some()
    }

    /// Reads what begins with the name that was just taken.
    pub(super) fn named(&mut self, span: Span) -> Result<Tree<S>> {
        let (name, is_called) = (&self.tokens.text[span.clone()], self.tokens.sees("("));
        let function = FUNCTIONS.iter().find(|function| function.0 == name);
        let mut inside = self.tokens.ahead();
        if let Some(call) = is_called.then(|| self.scope.call(name, &mut inside)).flatten() {
            let (name, pieces) = call?;
            self.eat("(");
            *self.tokens = inside;
            self.lacks_notation |= pieces.is_empty();
            self.pieces.extend(pieces);
            self.close(")")?;
            return self.node(Form::Name(name, Vec::new()), Type::Number, span.start);
        }
        let mut locals = self.locals.iter().rev().enumerate();
        if let Some((since, &(_, kind))) = locals.find(|(_, local)| local.0 == name && !is_called) {
            return self.node(Form::Local(since), kind, span.start);
        }
        let (form, kind) = match (self.meaning(name), function, name) {
            (Some(Meaning::Function(definition)), ..) => return self.call_of(&definition, span),
            (Some(_), ..) if self.may_be_a_die && looks_like_a_die(name) => {
                let fault = "is one of your names, and looks like a die here";
                return self.fail(&span, format!("'{name}' {fault}; choose another name for it"));
            }
            (meaning, Some(&(_, function)), _) if is_called || meaning.is_none() => {
                return self.call(function, span);
            }
            _ if is_called && OF_LISTS.contains(&name) && !inside.ahead().sees("=") => {
                let arguments = self.arguments()?;
                return self.built_in(name, arguments, span.start);
            }
            (meaning, _, "roll" | "toss") if is_called && (meaning.is_none() || self.may_roll) => {
                self.roll_or_toss(&span)?
            }
            (Some(Meaning::Value(name, kind)), ..) => (self.with_changes(name)?, kind),
            (Some(Meaning::Alias(node)), ..) => (Form::Alias(node.clone()), node.kind),
            (_, _, "if") => self.choice()?,
            (_, _, "pi") => (Form::Pi, Type::Number),
            (_, _, "true" | "True" | "TRUE") => (Form::Truth(true), Type::Truth),
            (_, _, "false" | "False" | "FALSE") => (Form::Truth(false), Type::Truth),
            _ => return self.fail(&span, self.about_unknown(name)),
        };
        self.node(form, kind, span.start)
    }

    fn call(&mut self, function: Function, span: Span) -> Result<Tree<S>> {
        use Binary::{Binomial, Divides, Max, Min};
        let takes_dice =
            matches!(function, Function::OfOne(Unary::Abs) | Function::OfTwo(Min | Max));
        let (name, arguments) = (&self.tokens.text[span.clone()], self.arguments()?);
        if matches!((name, &arguments[..]), ("min" | "max", [only]) if only.kind.entry().is_some())
        {
            return self.built_in(name, arguments, span.start);
        }
        let arguments = arguments.into_iter().map(|node| self.number_or_dice(node, takes_dice));
        let mut arguments = arguments.collect::<Result<Vec<_>>>()?.into_iter();
        let count = arguments.len();
        let takes_two = matches!(function, Function::OfTwo(Divides | Binomial));
        let usage = |takes: &str, example: &str| {
            self.fail(&span, format!("{name} takes {takes}, as in {name}({example})"))
        };
        match (function, arguments.next()) {
            (Function::OfOne(unary), Some(only)) if count == 1 => {
                self.unary(unary, only, span.start)
            }
            (Function::OfTwo(binary), Some(first)) if count == 2 || count > 2 && !takes_two => {
                arguments.try_fold(first, |x, y| self.binary(binary, [x, y], span.start))
            }
            (Function::OfOne(_), _) => usage("one number", "x"),
            _ if takes_two => usage("two numbers", "x, y"),
            (Function::OfTwo(_), _) => usage("two or more numbers", "x, y"),
        }
    }

    /// Reads the brackets after `roll` or `toss`.
    fn roll_or_toss(&mut self, span: &Span) -> Result<(Form<S::Name>, Type)> {
        let name = &self.tokens.text[span.clone()];
        if !self.may_roll {
            return self.fail(span, format!("{name} belongs in a round of `rules`"));
        }
        self.eat("(");
        let read = match name {
            "roll" => (Form::Roll(self.dice()?.into()), Type::Number),
            _ => (Form::Toss(self.typed(0, Type::Number)?.into()), Type::Truth),
        };
        self.close(")").map(|()| read)
    }

    /// Reads `C then X else Y`.
    fn choice(&mut self) -> Result<(Form<S::Name>, Type)> {
        let condition = self.typed(0, Type::Truth)?;
        let expect = |parser: &mut Self, word| {
            parser.tokens.skip_line_ends();
            if !parser.eat(word) {
                return parser
                    .refuse(&format!("'{word}' is missing here, as in if C then X else Y"));
            }
            parser.tokens.skip_line_ends();
            Ok(())
        };
        self.lacks_notation = true;
        let chosen = expect(self, "then").and_then(|()| self.binding(0))?;
        let is_number = matches!(chosen.kind, Type::Set | Type::Table | Type::Dice);
        let kind = if is_number { Type::Number } else { chosen.kind };
        let chosen = self.checked(chosen, kind)?;
        let otherwise = expect(self, "else").and_then(|()| self.typed(0, kind))?;
        Ok((Form::If([condition, chosen, otherwise].into()), kind))
    }

    /// Reads any `(n = n+1, ...)` after a name.
    fn with_changes(&mut self, mut name: S::Name) -> Result<Form<S::Name>> {
        let mut changes = Vec::new();
        while self.tokens.sees(if changes.is_empty() { "(" } else { "," }) {
            let other = self.tokens.ahead();
            let has_value = other.ahead().sees("=") || other.ahead().sees("==");
            let changed = self.scope.changed(&name, if has_value { other.word() } else { "" });
            let Some(changed) = changed.filter(|_| has_value || !changes.is_empty()) else { break };
            name = changed.map_err(|why| other.refuse(why))?;
            // The bracket or the comma, the name, and `=`.
            for _ in 0..3 {
                self.take();
            }
            changes.push(self.typed(0, Type::Number)?);
        }
        if !changes.is_empty() {
            self.close(")")?;
        }
        Ok(Form::Name(name, changes))
    }

    fn about_unknown(&self, typed: &str) -> String {
        let (lower, length) = (typed.to_lowercase(), typed.chars().count());
        let is_called = self.tokens.sees("(") && !self.tokens.ahead().ahead().sees("=");
        let mut functions: Vec<_> = FUNCTIONS.iter().map(|function| function.0).collect();
        functions.extend(OF_LISTS.into_iter().filter(|_| is_called));
        functions.extend(["roll", "toss"].into_iter().filter(|_| is_called && self.may_roll));
        let is_function = |name: &str| matches!(self.meaning(name), Some(Meaning::Function(_)));
        let names = self.scope.names().into_iter().filter(|name| is_function(name) == is_called);
        let distance = |name: &&str| strsim::damerau_levenshtein(name, &lower);
        let near = names.chain(functions.iter().copied()).min_by_key(distance);
        let near = near.filter(|name| distance(name) <= length.div_ceil(3).min((length - 1) / 2));
        let habit =
            HABITS.iter().find(|(words, _)| words.contains(&&*lower) && (length > 1 || is_called));
        match (habit.map(|habit| habit.1).or_else(|| self.scope.lacks(typed)), near) {
            (Some(advice), _) => format!("'{typed}' cannot be used here: {advice}"),
            (_, Some(name)) => format!("'{typed}' is unknown; did you mean '{name}'?"),
            _ if is_called => {
                format!("'{typed}' is unknown; the functions are {}", functions.join(", "))
            }
            _ => format!("'{typed}' is unknown; {}", self.scope.advice(typed)),
        }
    }
}
