//! What a word stands for: a name of the scope's, a function or a constant.

use std::sync::Arc;

use super::Binary::{Binomial, Divides};
use super::function::{FUNCTIONS, Function};
use super::list::OF_LISTS;
use super::parse::{Parsed, Parser};
use super::slips::looks_like_a_die;
use super::{Definition, Form, Node, Piece, Span, Tokens, Type};
use crate::error::Result;
use crate::lexer::WORDS;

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
    matches!(word, "pi" | "true" | "false" | "mod") || WORDS.contains(&word)
}

impl<S: Scope> Parser<'_, '_, S> {
    fn meaning(&self, name: &str) -> Option<Meaning<S::Name>> {
        self.scope.meaning(name).filter(|_| !self.is_built_in)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.locals.iter().any(|local| local.0 == name) || self.meaning(name).is_some()
    }

    /// Reads what begins with the name that was just taken.
    pub fn named(&mut self, span: Span) -> Parsed<S> {
        let (name, is_called) = (&self.tokens.text[span.clone()], self.tokens.sees("("));
        let function = FUNCTIONS.iter().find(|known| known.0 == name).map(|known| known.1);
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
        let meaning = self.meaning(name);
        let (is_free, start) = (meaning.is_none(), span.start);
        match (meaning, function, name) {
            (Some(Meaning::Function(definition)), ..) => self.call_of(&definition, span),
            (Some(_), ..) if self.may_be_a_die && looks_like_a_die(name) => {
                let fault = "is one of your names, and looks like a die here";
                self.fail(&span, format!("'{name}' {fault}; choose another name for it"))
            }
            (_, Some(function), _) if is_called || is_free => self.call(function, span),
            _ if is_called && OF_LISTS.contains(&name) && !inside.ahead().sees("=") => {
                self.arguments().and_then(|arguments| self.built_in(name, arguments, start))
            }
            (.., "roll" | "toss") if is_called && (is_free || self.may_roll) => self.roll(&span),
            (Some(Meaning::Value(name, kind)), ..) => self.with_changes(name, kind, start),
            (Some(Meaning::Alias(to)), ..) => self.node(Form::Alias(to.clone()), to.kind, start),
            (.., "if") => self.choice(start),
            (.., "pi") => self.node(Form::Pi, Type::Number, start),
            (.., "true" | "True" | "TRUE") => self.node(Form::Truth(true), Type::Truth, start),
            (.., "false" | "False" | "FALSE") => self.node(Form::Truth(false), Type::Truth, start),
            _ => self.fail(&span, self.about_unknown(name)),
        }
    }

    fn call(&mut self, function: Function, span: Span) -> Parsed<S> {
        let (name, start) = (&self.tokens.text[span.clone()], span.start);
        let (takes_dice, arguments) = (matches!(name, "abs" | "min" | "max"), self.arguments()?);
        let is_of_list = matches!(&arguments[..], [only] if only.kind.entry().is_some());
        if is_of_list && matches!(name, "min" | "max") {
            return self.built_in(name, arguments, start);
        }
        let arguments = arguments.into_iter().map(|node| self.number_or_dice(node, takes_dice));
        let mut arguments = arguments.collect::<Result<Vec<_>>>()?;
        let (takes, example) = match (function, arguments.len()) {
            (Function::OfOne(unary), 1) => return self.unary(unary, arguments.remove(0), start),
            (Function::OfOne(_), _) => ("one number", "x"),
            (Function::OfTwo(Divides | Binomial), 0 | 1 | 3..) => ("two numbers", "x, y"),
            (Function::OfTwo(_), 0 | 1) => ("two or more numbers", "x, y"),
            (Function::OfTwo(binary), _) => {
                let (first, join) =
                    (arguments.remove(0), |x, y| self.binary(binary, [x, y], start));
                return arguments.into_iter().try_fold(first, join);
            }
        };
        self.fail(&span, format!("{name} takes {takes}, as in {name}({example})"))
    }

    /// Reads the brackets after `roll` or `toss`.
    fn roll(&mut self, span: &Span) -> Parsed<S> {
        let name = &self.tokens.text[span.clone()];
        let fault = format_args!("{name} belongs in a round of `rules`");
        self.tokens.ensure(self.may_roll, span, fault)?;
        self.eat("(");
        let was_in_dice = self.is_in_dice;
        self.is_in_dice |= name == "roll";
        let (form, kind) = match name {
            "roll" => (Form::Roll(self.dice()?.into()), Type::Number),
            _ => (Form::Toss(self.typed(0, Type::Number)?.into()), Type::Truth),
        };
        self.is_in_dice = was_in_dice;
        self.close(")").and_then(|()| self.node(form, kind, span.start))
    }

    /// Reads `C then X else Y`.
    fn choice(&mut self, start: usize) -> Parsed<S> {
        let condition = self.typed(0, Type::Truth)?;
        self.lacks_notation = true;
        let chosen = self.side_after("then", "'then' is missing here, as in if C then X else Y")?;
        let is_number = matches!(chosen.kind, Type::Set | Type::Table | Type::Dice);
        let kind = if is_number { Type::Number } else { chosen.kind };
        let chosen = self.checked(chosen, kind)?;
        let other = self.side_after("else", "'else' is missing here, as in if C then X else Y")?;
        self.node(Form::If([condition, chosen, self.checked(other, kind)?].into()), kind, start)
    }

    /// Reads a word of a choice and what follows it. Either may be on the next line.
    fn side_after(&mut self, word: &str, fault: &str) -> Parsed<S> {
        self.tokens.skip_line_ends();
        self.tokens.expect(word, fault)?;
        self.tokens.skip_line_ends();
        self.binding(0)
    }

    /// Reads any `(n = n+1, ...)` after a name.
    fn with_changes(&mut self, mut name: S::Name, kind: Type, start: usize) -> Parsed<S> {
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
        self.node(Form::Name(name, changes), kind, start)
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
        let advice = match (habit.map(|habit| habit.1).or_else(|| self.scope.lacks(typed)), near) {
            (Some(advice), _) => return format!("'{typed}' cannot be used here: {advice}"),
            (_, Some(name)) => format!("did you mean '{name}'?"),
            _ if is_called => format!("the functions are {}", functions.join(", ")),
            _ => self.scope.advice(typed),
        };
        format!("'{typed}' is unknown; {advice}")
    }
}
