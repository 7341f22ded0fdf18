//! Mathematics as it is typed in a claim, as pieces for a typesetter.

use crate::lexer::Piece::{self, ExponentEnd, ExponentStart, Symbol, Word};
use crate::lexer::{Kind, Tokens};

/// How the two programs write a symbol.
pub fn in_latex_and_typst(symbol: &str) -> (&str, &str) {
    match symbol {
        "*" => (" \\cdot ", "dot"),
        "/" => ("/", "\\/"),
        "%" => (" \\bmod ", "mod"),
        "percent" => ("\\%", "%"),
        "backslash" => (" \\backslash ", "backslash"),
        "plus" => (" + ", "+"),
        "minus" => (" - ", "-"),
        "root" => ("\\sqrt{", "sqrt("),
        "times" => ("\\times ", " times"),
        "plus or minus" => ("\\pm ", "plus.minus "),
        "below" => ("{<}", "<"),
        "about" => ("{\\approx}\\,", "approx"),
        "==" => (" = ", "="),
        "!=" => (" \\ne ", "!="),
        "<=" => (" \\le ", "<="),
        ">=" => (" \\ge ", ">="),
        "not" => (" \\mathrm{not}\\ ", "not"),
        "and" => (" \\wedge ", "and"),
        "or" => (" \\vee ", "or"),
        "implies" => (" \\Rightarrow ", "=>"),
        "iff" => (" \\Leftrightarrow ", "<=>"),
        other => (other, other),
    }
}

/// Factors stand side by side, and brackets round an exponent go.
pub fn pieces(text: &str) -> Vec<Piece> {
    up_to_bracket(&mut Tokens::new(text))
}

/// What follows the digits in scientific notation.
pub fn times_ten_to(exponent: &str) -> Vec<Piece> {
    [vec![Symbol("times")], pieces(&format!("10^({exponent})"))].concat()
}

/// Everything before the next closing bracket that is not matched, which is also taken.
fn up_to_bracket(tokens: &mut Tokens) -> Vec<Piece> {
    let is_long_name = |at: &Tokens| at.peek().kind == Kind::Name && at.word().len() > 1;
    let mut pieces = Vec::new();
    while tokens.peek().kind != Kind::End && !tokens.eat(")") {
        let was_long = is_long_name(tokens);
        pieces.extend(operand(tokens, pieces.is_empty()));
        // A product needs no dot, but before a digit or beside a name of several letters.
        let next = tokens.ahead();
        let is_number = next.peek().kind == Kind::Number || next.sees("-");
        if !(is_number || was_long || is_long_name(&next) && !next.sees("sqrt")) {
            tokens.eat("*");
        }
    }
    pieces
}

fn operand(tokens: &mut Tokens, is_first: bool) -> Vec<Piece> {
    let within = |start, inside, end| [vec![start], inside, vec![end]].concat();
    let word = tokens.word();
    match (tokens.take().kind, word.split_once('e')) {
        (Kind::Symbol("("), _) => within(Symbol("("), up_to_bracket(tokens), Symbol(")")),
        (Kind::Symbol("^"), _) => {
            let sign = Vec::from_iter(tokens.eat("-").then_some(Symbol("-")));
            let size = if tokens.eat("(") { up_to_bracket(tokens) } else { operand(tokens, true) };
            within(ExponentStart, [sign, size].concat(), ExponentEnd)
        }
        // In both languages a root closes as an exponent does.
        (Kind::Name, _) if word == "sqrt" && tokens.eat("(") => {
            within(Symbol("root"), up_to_bracket(tokens), ExponentEnd)
        }
        (Kind::Symbol("+"), _) if !is_first => vec![Symbol("plus")],
        (Kind::Symbol("-"), _) if !is_first => vec![Symbol("minus")],
        (Kind::Symbol(symbol), _) => vec![Symbol(if symbol == "=" { "==" } else { symbol })],
        (Kind::Number, Some((digits, power))) => [pieces(digits), times_ten_to(power)].concat(),
        _ => vec![Word(word.into())],
    }
}
