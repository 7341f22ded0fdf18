use dashu_ratio::RBig;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::error::Result;
use crate::number::value::Value;

/// Knows `alice`, `k`, `m`, `n` and `p`, and whatever is added.
#[derive(Default)]
struct Names {
    aliases: Vec<(String, std::sync::Arc<Node<String>>)>,
    has_rolls: bool,
}

impl Scope for Names {
    type Name = String;

    fn meaning(&self, name: &str) -> Option<Meaning<String>> {
        let alias = self.aliases.iter().find(|alias| alias.0 == name);
        let value = self.names().contains(&name).then(|| Meaning::Value(name.into(), Type::Number));
        value.or(alias.map(|alias| Meaning::Alias(alias.1.clone())))
    }

    fn names(&self) -> Vec<&str> {
        vec!["alice", "k", "m", "n", "p"]
    }

    fn advice(&self, _: &str) -> String {
        "define it".into()
    }

    fn is_p(&self, name: &String) -> bool {
        name == "p"
    }

    fn allows_rolls(&self) -> bool {
        self.has_rolls
    }
}

/// The value with `alice` as given and every other name 6.
fn value_with(text: &str, alice: &Value) -> Result<Value, Fault> {
    let mut tokens = Tokens::new(text);
    let node = tokens.node(&Names::default(), None).and_then(|node| tokens.finish().map(|()| node));
    let mut lookup =
        |name: &String, _: &[_]| Ok(if name == "alice" { alice.clone() } else { Value::whole(6) });
    node.map_err(Fault::Failed)?.evaluate(USUAL_BITS, &mut lookup).map(Value::with_rational_ends)
}

/// A die's faces and probabilities, with every name 3.
fn faces(text: &str) -> Result<String> {
    let mut tokens = Tokens::new(text);
    let dice = tokens.dice(&Names::default())?;
    let die = tokens.finish().and_then(|()| dice.die(&mut |_, _| Ok(Value::whole(3))))?;
    Ok(die
        .faces()
        .map(|(face, probability)| format!("{face}:{probability}"))
        .collect::<Vec<_>>()
        .join(" "))
}

fn shown(text: &str) -> String {
    match value_with(text, &Value::Null) {
        Ok(Value::Exact(number)) => number.to_string(),
        Ok(Value::Truth(truth)) => truth.to_string(),
        Err(Fault::Failed(error)) => error.to_string(),
        other => format!("{other:?}"),
    }
}

fn ratio(top: i64, bottom: u64) -> RBig {
    RBig::from_parts(top.into(), bottom.into())
}

#[test]
fn has_the_precedence_of_mathematics() {
    for (text, expected) in [
        ("2*7%4", "2"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2^-1*4", "2"),
        ("2**3", "8"),
        ("1-2-3", "-4"),
        ("12/2/3", "2"),
        ("-7 % 3", "2"),
        ("7 mod -3", "1"),
        ("7 % -3", "1"),
        ("90% - 1/100", "89/100"),
        ("50% + 1%", "51/100"),
        ("(7/2) % 1", "1/2"),
        ("0.1 + 0.2 == 0.3", "true"),
        ("30% * 1e3 + 1_000", "1300"),
        ("0^0 + (-1)^(10^30 + 1)", "0"),
        ("gcd(12, -18, n) + lcm(4, n) + gcd(0, 0) + lcm(0, 0)", "18"),
        ("min(3, 1/2, n) + max(1, 2) + abs(-1) + floor(-1/2) + ceil(1/2)", "7/2"),
        ("divides(0, 0) and not divides(0, 1) and divides(-3, n) and divides(5, 0)", "true"),
        ("is_prime(97) && !is_prime(1) && !is_prime(-7)", "true"),
        ("3 < 5 <= n < 7", "true"),
        ("3 < 5 < 4", "false"),
        ("not 1 > 2 and 1 > 2", "false"),
        ("true or true and false", "true"),
        ("false implies false implies false", "true"),
        ("false iff false implies true", "false"),
        ("(n > 1) == true", "true"),
        ("sqrt(9/4) + 8^(2/3) + 4^-0.5 + log(1) + exp(0) + 0^0.5", "7"),
        ("floor(100*pi) + floor(1000*log(n)) + ceil(exp(2)) + floor(100 * 2^pi)", "2995"),
        ("1.414213562373095 < 2^0.5 < 1.414213562373096", "true"),
        ("n == 6 or 1/0 > 0", "true"),
        ("12. + 7 // 2 + -7 // 2 + 7 // -2 + (7/2) // (1/3)", "17"),
        ("-7 %% 3 + 7 %/% 2", "5"),
        ("if n > 5 then 1 else 1/0", "1"),
        ("1 + if n < 5 then 1/0 else if p > 50% then 2 else 3", "3"),
        ("n in {2, 6} and n in 1..n and n not in {1..9:2, 12,} and n in {6: 0}", "true"),
        ("5/2 in 1..6 or 7 in 1..n or n in {}", "false"),
        ("0.3 in 0..1:0.1", "true"),
        ("{1: 38, n: n/4, 7: 1/0}[2*3]", "3/2"),
    ] {
        assert_eq!(shown(text), expected, "{text}");
    }
}

#[test]
fn errors_name_the_cause_and_point_at_it() {
    assert_eq!(
        shown("1 + alcie"),
        "'alcie' is unknown; did you mean 'alice'?\n    1 + alcie\n        ^^^^^"
    );
    for (text, cause) in [
        ("", "is missing here"),
        ("2a", "write 2*a"),
        ("(1 + 2", "')' is missing"),
        ("1 + (n > 2)", "must be a number"),
        ("n and true", "must be a condition"),
        ("gcd(3)", "two or more"),
        ("abs", "one number"),
        ("m | n", "divides(d, x)"),
        ("50%-1%", "two ways"),
        ("50 % - p", "two ways"),
        ("7 % -", "is missing here"),
        ("7 mod", "is missing here"),
        ("min(n, 1,000)", "a comma separates values"),
        ("round(alice)", "write floor(x + 1/2)"),
        ("sinh(alice)", "the functions are gcd"),
        ("1 % 0", "division by zero"),
        ("0^-1", "division by zero"),
        ("gcd(2, 1/2)", "whole number, and got 1/2"),
        ("2a < n and true", "write 2*a"),
        ("sqrt(-1)", "not negative"),
        ("(-8)^(1/3)", "not negative"),
        ("log(0)", "positive"),
        ("exp(1e7)", "overflow"),
        ("{1: 2}[3]", "no key 3"),
        ("{1: 2, 1: 3}[1]", "twice"),
        ("{1: 2, 3}", "needs an entry"),
        ("{1, 2}[1]", "this is a set"),
        ("n in (1, 2)", "a set takes braces"),
        ("n in 5", "takes a set"),
        ("n in 0.1..0.5", "needs a step"),
        ("if n > 1 then 2", "'else' is missing"),
        ("if n > 1 then 2 else true", "must be a number"),
        ("1 // 0", "division by zero"),
        ("roll(d6)", "`rules`"),
        ("2d6 > 3", "goes in `steps`"),
        ("1 2", "takes commas"),
        ("nan", "a value is missing"),
        ("9^9^9", "overflow"),
        ("2^2000000 * 2^2000000", "overflow"),
        ("is_prime(2^64)", "overflow"),
        ("1e99999", "exponent"),
        (&"(".repeat(500), "nested more than 100"),
        (&"-".repeat(500), "nested more than 100"),
        (&"1+".repeat(1001), "too long"),
    ] {
        assert!(shown(text).contains(cause), "{text}: {}", shown(text));
    }
    assert_eq!(shown(&("1+".repeat(999) + "1")), "1000");
}

/// A random expression with as few brackets as its operators need, its binding, and its value.
fn random_sum(random: &mut Pcg64Mcg, depth: u32) -> (String, u8, i128) {
    if depth == 0 || random.random_ratio(1, 5) {
        let leaf = random.random_range(0..10);
        return (if leaf == 6 { "n".into() } else { leaf.to_string() }, 9, leaf);
    }
    let (left, right) = (random_sum(random, depth - 1), random_sum(random, depth - 1));
    let bracket = |part: &(String, u8, i128), needs: u8| {
        if part.1 < needs { format!("({})", part.0) } else { part.0.clone() }
    };
    let (symbol, power, value) = match random.random_range(0..6) {
        0 => ("-", 1, left.2 - right.2),
        1 => ("*", 2, left.2 * right.2),
        2 if right.2 != 0 => ("%", 2, left.2.rem_euclid(right.2)),
        3 => return (format!("-{}", bracket(&left, 3)), 3, -left.2),
        4 => return (format!("{}^2", bracket(&left, 9)), 4, left.2 * left.2),
        _ => ("+", 1, left.2 + right.2),
    };
    (format!("{} {symbol} {}", bracket(&left, power), bracket(&right, power + 1)), power, value)
}

#[test]
fn random_expressions_match_machine_arithmetic() {
    let mut random = Pcg64Mcg::seed_from_u64(13);
    for _ in 0..5000 {
        let (text, _, value) = random_sum(&mut random, 5);
        assert_eq!(shown(&text), value.to_string(), "{text}");
    }
}

#[test]
fn bounds_hold_every_value_within_them() {
    let mut random = Pcg64Mcg::seed_from_u64(14);
    let bounded = Value::between(ratio(-1, 3), ratio(1, 2), 0.1);
    for _ in 0..2000 {
        let text = random_sum(&mut random, 4).0.replace('%', "/").replace('n', "alice");
        let text = text.replace('7', "abs(alice)").replace('8', "min(alice, 0)");
        let Ok(bounds) = value_with(&text, &bounded) else { continue };
        let (lower, upper) = bounds.ends().unwrap();
        for inside in [ratio(-1, 3), ratio(0, 1), ratio(1, 7), ratio(1, 2)] {
            let value = value_with(&text, &Value::Exact(inside)).unwrap();
            assert!((lower..=upper).contains(&value.ends().unwrap().0), "{text}");
        }
    }
    for undecided in ["alice > 0", "alice == 1/2", "alice < 1/2", "1/alice > 0", "alice % 1 > 9"] {
        assert_eq!(value_with(undecided, &bounded), Err(Fault::Undecided));
    }
    for undecided in ["sqrt(alice)", "log(alice)", "alice^0.5", "sqrt(2)^2 == 2"] {
        assert_eq!(value_with(undecided, &bounded), Err(Fault::Undecided));
    }
    assert_eq!(value_with("alice <= 1/2 and alice != 1", &bounded), Ok(Value::Truth(true)));
}

#[test]
fn no_jumble_of_tokens_panics() {
    let parts = "1 0 .5 1e3 1e 9_ n alice sqrt log exp pi = gcd abs divides is_prime true ( ( ) ) \
                 , , + - * / % ^ ! < == and iff .. : . \" as é ≤ { } [ ] in if then else // d d6 \
                 kh1 @";
    let parts: Vec<_> = parts.split(' ').chain([" ", "\n"]).collect();
    let (mut random, mut accepted) = (Pcg64Mcg::seed_from_u64(15), 0);
    for _ in 0..200_000 {
        let length = random.random_range(0..9);
        let text: String =
            (0..length).map(|_| parts[random.random_range(0..parts.len())]).collect();
        accepted += usize::from(value_with(&text, &Value::whole(0)).is_ok());
        if !text.contains("1e") {
            drop(faces(&text));
        }
    }
    assert!(accepted > 1000, "the jumble should reach the evaluator");
}

#[test]
fn infinity_is_greater_than_any_number() {
    for text in [
        "alice > 10^100",
        "alice == alice",
        "sqrt(2*alice/n - 1) >= alice",
        "min(alice, 3) == 3",
        "1/alice == 0",
        "alice not in 1..9",
    ] {
        assert_eq!(value_with(text, &Value::Infinite), Ok(Value::Truth(true)), "{text}");
    }
    for text in ["alice - alice", "0*alice", "alice/alice", "-alice", "alice % 2"] {
        assert_eq!(value_with(text, &Value::Infinite), Err(Fault::Undefined), "{text}");
    }
}

#[test]
fn machine_words_agree_with_fractions() {
    use Binary::*;
    let numbers = [i64::MIN, -7, -6, -1, 0, 1, 2, 6, 7, i64::MAX];
    for binary in [
        Add,
        Subtract,
        Multiply,
        Divide,
        FloorDivide,
        Remainder,
        Power,
        Min,
        Max,
        Gcd,
        Lcm,
        Divides,
    ] {
        for (x, y) in numbers.into_iter().flat_map(|x| numbers.map(|y| (x, y))) {
            let quick =
                binary.apply(Value::Small(x), Value::Small(y), 0).map(Value::with_rational_ends);
            assert_eq!(
                quick,
                binary.apply(ratio(x, 1).into(), ratio(y, 1).into(), 0),
                "{binary:?} {x} {y}"
            );
        }
    }
}

#[test]
fn reads_dice_as_people_write_them() {
    for (spellings, expected) in [
        (
            &[
                "d3",
                "D3",
                "1d3",
                "dk",
                "d(k)",
                "1..k",
                "1,2,3",
                "3, 1..2",
                "d 3",
                "dF+2",
                "6/kd1*dk//2",
            ][..],
            "1:1/3 2:1/3 3:1/3",
        ),
        (
            &[
                "2d2",
                "d2+d2",
                "(k-1)d2",
                "6/kd2",
                "2,3,3,4",
                "2..4,3",
                "2@25%,3@.5,4@1/4",
                "2d2kh2",
            ],
            "2:1/4 3:1/2 4:1/4",
        ),
        (&["d2-k", "-d2", "-1d2", "-2..-1", "-1,-2,5@0", "−2,−1", "-2,-1,1@k-3"], "-2:1/2 -1:1/2"),
        (&["kd2-2*k+3", "3d2-3", "-kd2+6"], "0:1/8 1:3/8 2:3/8 3:1/8"),
        (&["d2-d2"], "-1:1/4 0:1/2 1:1/4"),
        (&["-1@2/3,2@1/3", "-1@k-1,2", "-1..2:3,-1"], "-1:2/3 2:1/3"),
        (&["3*d2", "3*1d2", "k*1d2", "d2*k", "9-3*1d2", "3*(d2-1)+3", "-3*-1d2"], "3:1/2 6:1/2"),
        (
            &["2d3kh1", "2d3kh", "2dkkh1", "2D3KH1", "2d3kh(k-2)", "max(d3, d3)", "2dFkh1+2"],
            "1:1/9 2:1/3 3:5/9",
        ),
        (&["2d3kl1", "min(dk, dk)"], "1:5/9 2:1/3 3:1/9"),
        (&["d%//51", "abs(d2-d2)", "d1e2 % 2"], "0:1/2 1:1/2"),
    ] {
        for text in spellings {
            assert_eq!(faces(text).as_deref(), Ok(expected), "{text}");
        }
    }
}

#[test]
fn kept_dice_match_every_way_to_fall() {
    for (count, sides) in (1..=5u32).flat_map(|count| [1u64, 2, 4].map(|sides| (count, sides))) {
        for (kept, end) in (1..=count as usize).flat_map(|kept| [(kept, "kh"), (kept, "kl")]) {
            let total = |way: u64| {
                let mut dice: Vec<_> =
                    (0..count).map(|die| way / sides.pow(die) % sides + 1).collect();
                dice.sort_by_key(|&face| if end == "kl" { face } else { sides - face });
                dice[..kept].iter().sum::<u64>().to_string()
            };
            let listed: Vec<_> = (0..sides.pow(count)).map(total).collect();
            let text = format!("{count}d{sides}{end}{kept}");
            assert_eq!(faces(&text).unwrap(), faces(&listed.join(",")).unwrap(), "{text}");
        }
    }
}

#[test]
fn a_wrong_die_is_told_the_way_that_works() {
    for (text, cause) in [
        ("d6,d8", "once for each player"),
        ("0,d6", "stands alone"),
        ("d6@2", "stands alone"),
        ("d", "is missing here"),
        ("1.5,2", "give a whole number"),
        ("6..1", "runs upwards"),
        ("d(1-k)", "positive numbers"),
        ("d9999+d9998", "5 million pairs"),
        ("1d6e1", "an exploding die needs `rules`"),
        ("3d6!", "exploding"),
        ("d6e", "exploding"),
        ("2d6r1", "a reroll needs `rules`"),
        ("4d6dl1", "4d6kh3"),
        ("4d6d1", "4d6kh3"),
        ("2d6kh3", "cannot be kept"),
        ("900d900kh450", "past the limit"),
        ("d6/2", "dice take + - * //"),
        ("d6>3", "needs `rules`"),
        ("d{1,2}", "1,1,2"),
        ("{1,2}", "no braces"),
        ("[highest 3 of 4d6]", "4d6kh3"),
        ("c(1,2)", "just commas"),
        ("1:6", "two dots"),
        ("1;2", "takes commas"),
        ("1:0.5,2:0.5", "1@0.5"),
        ("{1: 2}", "1@0.5"),
        ("1 to 6", "1..6"),
        ("4d6 drop lowest", "4d6kh3"),
        ("1 2 3", "takes commas"),
        ("d6*1e9", "10^9"),
    ] {
        let error = faces(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_caller_can_read_statements_around_expressions() -> Result<()> {
    let text = "\u{feff}jumps = {1: 38, # a ladder\r\n  4: 14}\r\nif toss(p) and n in jumps { n \
                += roll(1@k-n,\n -1@n) +\n roll(2d6) }\nn -= 2d6";
    let (mut tokens, mut scope) =
        (Tokens::of_statements(text), Names { has_rolls: true, ..Names::default() });
    let (name, _) = tokens.name().unwrap();
    assert!(tokens.eat("="));
    let table = tokens.node(&scope, None)?;
    scope.aliases.push((name.into(), table.into()));
    assert_eq!(tokens.peek().kind, Kind::LineEnd);
    tokens.skip_line_ends();
    assert!(tokens.eat("if"));
    assert_eq!(&text[tokens.node(&scope, Some(Type::Truth))?.span], "toss(p) and n in jumps");
    assert!(tokens.eat("{") && tokens.eat("n") && tokens.eat("+="));
    let sum = tokens.node(&scope, Some(Type::Number))?;
    assert_eq!(sum.walk().filter(|node| matches!(node.form, Form::Roll(_))).count(), 2);
    assert_eq!(sum.names().collect::<Vec<_>>(), ["k", "n", "n"]);
    assert!(tokens.eat("}"));
    tokens.skip_line_ends();
    assert!(tokens.eat("n") && tokens.eat("-="));
    let error = tokens.node(&scope, None).unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 6: this is a die, and it must be a number; write roll(2d6)\n    n -= 2d6\n         \
         ^^^"
    );
    assert_eq!(error.span(), Some(text.len() - 3..text.len()));
    Ok(())
}
