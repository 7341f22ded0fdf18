//! Reads a text as numbers, names and symbols, one at a time.

use std::fmt::Display;

use crate::error::{Error, Result};

/// Characters shown on each side of an error.
const CONTEXT: usize = 34;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Each way to type a symbol, and the symbol that it stands for. None begins with an earlier one.
#[rustfmt::skip]
const SYMBOLS: &[(&str, &str)] = &[
    (",", ","), ("@", "@"), ("(", "("), (")", ")"), ("{", "{"), ("}", "}"), ("[", "["), ("]", "]"),
    (":", ":"), (";", ";"), ("..=", ".."), ("..", ".."),
    ("<=>", "iff"), ("<->", "iff"), ("=>", "implies"), ("->", "implies"),
    ("&&", "and"), ("&", "and"), ("||", "or"),
    ("==", "=="), ("!=", "!="), ("<>", "!="), ("<=", "<="), (">=", ">="), ("<", "<"), (">", ">"),
    ("≤", "<="), ("≥", ">="), ("≠", "!="), ("!", "not"), ("=", "="), ("+=", "+="), ("-=", "-="),
    ("%in%", "in"), ("%/%", "//"), ("%%", "%"), ("**", "^"), ("//", "//"),
    ("+", "+"), ("-", "-"), ("*", "*"), ("/", "/"), ("%", "%"), ("^", "^"),
    ("−", "-"), ("×", "*"), ("·", "*"), ("÷", "/"),
];
/// These words and `mod` are never names. `if`, `then`, `else` and `in` are known by their place.
pub const WORDS: [&str; 6] = ["and", "or", "not", "implies", "iff", "as"];

/// A part of a text, in bytes.
pub type Span = std::ops::Range<usize>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Number,
    Name,
    Symbol(&'static str),
    /// Text in double quotes.
    Quoted,
    /// Only statements have these, and only outside brackets.
    LineEnd,
    #[default]
    End,
    /// Something that cannot be read, and why.
    Unreadable(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// A part of an expression as typed, for a markup language to set as mathematics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// A number or a name.
    Word(String),
    Symbol(&'static str),
    ExponentStart,
    ExponentEnd,
}

/// The symbol of a [`Piece`] that has this name.
pub fn symbol_named(name: &str) -> Option<&'static str> {
    let typed = SYMBOLS.iter().map(|(_, symbol)| *symbol).chain(WORDS);
    typed.chain(["percent", "backslash"]).find(|symbol| *symbol == name)
}

/// A place in a text. To look ahead, clone it.
#[derive(Clone, Debug, Default)]
pub struct Tokens<'a> {
    pub text: &'a str,
    next: Token,
    /// Where the last token that was taken ends.
    end: usize,
    pub has_statements: bool,
    open_brackets: usize,
}

impl<'a> Tokens<'a> {
    /// For an option's value, in which a line end is a space, and `=` is `==`.
    pub fn new(text: &'a str) -> Self {
        Self::start(text, false)
    }

    /// For statements, between which line ends count, and `#` starts a comment.
    pub fn of_statements(text: &'a str) -> Self {
        Self::start(text, true)
    }

    fn start(text: &'a str, has_statements: bool) -> Self {
        let mut tokens = Self { text, has_statements, ..Self::default() };
        tokens.skip_to(0);
        tokens
    }

    pub fn peek(&self) -> &Token {
        &self.next
    }

    /// The next token as it was typed.
    pub fn word(&self) -> &'a str {
        &self.text[self.next.span.clone()]
    }

    /// From `start` to the end of the last token that was taken.
    pub fn span_from(&self, start: usize) -> Span {
        start..self.end.max(start)
    }

    /// Whether this symbol or this word comes next.
    pub fn sees(&self, word: &str) -> bool {
        match self.next.kind {
            Kind::Symbol(symbol) => symbol == word,
            kind => kind == Kind::Name && self.word() == word,
        }
    }

    /// The place after the next token.
    pub fn ahead(&self) -> Self {
        let mut ahead = self.clone();
        ahead.take();
        ahead
    }

    pub fn take(&mut self) -> Token {
        self.take_as(self.next.clone())
    }

    /// Takes the next token, or its first part, as this one.
    pub fn take_as(&mut self, token: Token) -> Token {
        match token.kind {
            Kind::Symbol("(" | "[") => self.open_brackets += 1,
            Kind::Symbol(")" | "]") => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
        self.skip_to(token.span.end);
        token
    }

    /// Takes this symbol or this word if it comes next.
    pub fn eat(&mut self, word: &str) -> bool {
        self.sees(word).then(|| self.take()).is_some()
    }

    /// Takes a name if one comes next.
    pub fn name(&mut self) -> Option<(&'a str, Span)> {
        (self.next.kind == Kind::Name).then(|| (self.word(), self.take().span))
    }

    pub fn skip_line_ends(&mut self) {
        while self.next.kind == Kind::LineEnd {
            self.take();
        }
    }

    /// Takes a closing bracket, which must come next.
    pub fn close(&mut self, bracket: &str) -> Result<()> {
        let missing = |tokens: &Self| tokens.unexpected(&format!("a '{bracket}' is missing here"));
        if self.eat(bracket) { Ok(()) } else { Err(missing(self)) }
    }

    /// Takes this symbol or this word, or else fails with this message.
    pub fn expect(&mut self, word: &str, fault: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.refuse(fault)) }
    }

    /// Fails with this message if this symbol or this word comes next.
    pub fn forbid(&self, word: &str, fault: &str) -> Result<()> {
        self.ensure(!self.sees(word), &self.next.span, fault)
    }

    /// Fails with this message, pointing at `span`, unless a condition holds.
    pub fn ensure(&self, holds: bool, span: &Span, fault: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(span, fault)) }
    }

    /// Refuses whatever is left.
    pub fn finish(&self) -> Result<()> {
        match self.next.kind {
            Kind::End => Ok(()),
            Kind::Symbol(":") => Err(self.refuse("a range takes two dots, as in 1..6 or 1..9:2")),
            Kind::Symbol(";") => Err(self.refuse("a list takes commas, as in 1,2,3")),
            _ => Err(self.unexpected("this does not belong here")),
        }
    }

    /// An error that points at `span`.
    pub fn error(&self, span: &Span, message: impl Display) -> Error {
        marked(self.text, Error::invalid(message.to_string()).at(span.clone()))
    }

    /// An error that points at what comes next. If that is unreadable, it says why instead.
    pub fn refuse(&self, message: &str) -> Error {
        let character = self.word().replace('`', "backtick");
        let message = match self.next.kind {
            Kind::Unreadable("") => &format!("'{}' has no meaning here", character.escape_debug()),
            Kind::Unreadable(why) => why,
            _ => message,
        };
        self.error(&self.next.span, message)
    }

    /// The error for what follows a value and cannot: a missing operator, or `otherwise`.
    pub fn unexpected(&self, otherwise: &str) -> Error {
        let is_apart = self.end < self.next.span.start;
        self.refuse(match self.word() {
            _ if self.next.kind == Kind::Number && is_apart => {
                "an operator or a comma is missing before this; a list takes commas, as in 1,2,3"
            }
            "to" | "by" => "write a range as 1..6, or with a step as 1..9:2",
            "given" => {
                "'given' follows a quantity once, inside its brackets, as in expect(x given x > 3)"
            }
            "keep" | "drop" => {
                "write 4d6kh3 to keep the highest three, or 2d20kl1 for the lowest one"
            }
            _ if matches!(self.next.kind, Kind::Name | Kind::Number | Kind::Symbol("(")) => {
                "an operator or a comma is missing before this; write 2*a for 2a"
            }
            _ => otherwise,
        })
    }

    /// Takes `{` or `}` of a set or a table. Those of a block do not hide line ends.
    pub fn take_brace(&mut self) {
        self.open_brackets += usize::from(self.sees("{"));
        self.open_brackets -= usize::from(self.sees("}"));
        self.take();
    }

    /// Goes on from this byte, which may lie within a word such as `kd6`.
    pub fn skip_to(&mut self, end: usize) {
        let counts_lines = self.has_statements && self.open_brackets == 0;
        let is_space = |c: char| {
            (c.is_whitespace() || c == BYTE_ORDER_MARK) && !(counts_lines && is_line_end(c))
        };
        let mut rest = self.text[end..].trim_start_matches(is_space);
        while self.has_statements && rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| !is_line_end(c)).trim_start_matches(is_space);
        }
        let start = self.text.len() - rest.len();
        let (kind, length) = read(&self.text[..start], rest);
        (self.end, self.next) = (end, Token { kind, span: start..start + length });
    }
}

/// Whether this text is one name and nothing else.
pub fn is_name(text: &str) -> bool {
    Tokens::new(text).name().is_some_and(|(word, _)| word == text)
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// The first token of `rest`, and its length.
fn read(before: &str, rest: &str) -> (Kind, usize) {
    let Some(first) = rest.chars().next() else { return (Kind::End, 0) };
    let unreadable = |why| (Kind::Unreadable(why), first.len_utf8());
    match (first, number_length(rest)) {
        (_, length @ 1..) if continues_a_number(before, rest) => {
            let why = "a comma separates values here; write 10_007 or 0.05 for one number";
            (Kind::Unreadable(why), length)
        }
        (_, length @ 1..) => (Kind::Number, length),
        _ if is_line_end(first) => (Kind::LineEnd, 1),
        _ if first.is_alphabetic() => {
            let is_past = |c: char| !c.is_alphanumeric() && c != '_';
            let word = rest.split(is_past).next().unwrap_or(rest);
            let symbol = WORDS.into_iter().find(|&w| w == word).or((word == "mod").then_some("%"));
            (symbol.map_or(Kind::Name, Kind::Symbol), word.len())
        }
        _ if rest.starts_with("...") => {
            (Kind::Unreadable("a range takes two dots, as in 3..20 or 0..0.5:0.1"), 3)
        }
        ('"', _) => match rest[1..].find('"') {
            Some(inside) => (Kind::Quoted, inside + 2),
            None => unreadable("this quote is never closed"),
        },
        ('–' | '—', _) => unreadable("write - for a minus sign, or 1..6 for a range"),
        _ => match SYMBOLS.iter().find(|(typed, _)| rest.starts_with(typed)) {
            Some((typed, symbol)) => (Kind::Symbol(symbol), typed.len()),
            None if first != '|' => unreadable(""),
            None => unreadable("write divides(d, x), abs(x), 'or' or 'given' for '|'"),
        },
    }
}

/// Whether a leading zero shows that a comma was meant to lie within a number, as in `10,007`.
fn continues_a_number(before: &str, rest: &str) -> bool {
    matches!(before.as_bytes(), [.., b'0'..=b'9', b','])
        && matches!(rest.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// The length of the number at the start of `text`. A point before another belongs to a range.
fn number_length(text: &str) -> usize {
    let digits = |from: usize| {
        let rest = text.get(from..).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        rest.map_or(0, |rest| rest.bytes().take_while(|c| c.is_ascii_digit() || *c == b'_').count())
    };
    let mut length = digits(0);
    let has_point = text[length..].starts_with('.') && !text[length..].starts_with("..");
    if has_point && length + digits(length + 1) > 0 {
        length += 1 + digits(length + 1);
    }
    if length > 0 && text[length..].starts_with(['e', 'E']) {
        let marks = 1 + usize::from(text[length + 1..].starts_with(['+', '-']));
        length += if digits(length + marks) > 0 { marks + digits(length + marks) } else { 0 };
    }
    length
}

/// Adds to an error the line of `text` that its span lies in, with the place marked. In a text of
/// several lines, it also says which.
pub fn marked(text: &str, error: Error) -> Error {
    let Some(span) = error.span().filter(|span| text.get(span.clone()).is_some()) else {
        return error;
    };
    let shown = |part: &str| {
        part.replace(char::is_control, " ").replace('`', "'").replace(BYTE_ORDER_MARK, "")
    };
    let (head, tail) = text.split_at(span.start);
    let before = head.rsplit(is_line_end).next().unwrap_or_default();
    let after = tail.split(is_line_end).next().unwrap_or_default();
    let before = match before.char_indices().rev().nth(CONTEXT) {
        Some((cut, _)) if cut > 0 => format!("...{}", shown(&before[cut..])),
        _ => shown(before),
    };
    let marks = "^".repeat(after[..span.len().min(after.len())].chars().count().clamp(1, CONTEXT));
    let after = shown(&after.chars().take(CONTEXT).collect::<String>());
    let indent = " ".repeat(before.chars().count());
    let error = error.followed_by(format_args!("\n    {before}{after}\n    {indent}{marks}"));
    if !text.trim().contains(is_line_end) {
        return error;
    }
    let line = 1 + head.replace("\r\n", "\n").matches(is_line_end).count();
    error.within(format_args!("line {line}"))
}
