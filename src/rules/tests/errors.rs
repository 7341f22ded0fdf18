use super::*;
use crate::ErrorKind;

fn refusal(text: &str) -> Error {
    let game = text.parse::<Rules>().and_then(|rules| rules.game(&[]));
    game.and_then(|game| game.solve(&SolveOptions::default())).expect_err(text)
}

#[test]
fn an_error_in_play_gives_the_line_the_place_the_position_and_the_rolls() {
    let text = "start x = 0, y = 5\nx += 1\nif toss(1/2) {\n  y = 12 / (x - roll(2, 3))\n}\nif x \
                > 5 { end }";
    let expected = [
        "line 4: division by zero",
        "      y = 12 / (x - roll(2, 3))",
        "          ^^^^^^^^^^^^^^^^^^^^^",
        "    in the round from x = 1, y = 5, after rolling true, 2",
    ];
    assert_eq!(refusal(text).to_string(), expected.join("\n"));
}

#[test]
fn each_mistake_is_named_with_its_remedy() {
    for (text, cause) in [
        ("start total = 0; totl += 1; end", "'totl' has no value to change"),
        ("start total = 0; if totl > 1 { end }", "did you mean 'total'"),
        ("if toss(1/2) { x = 1 }; if x == 1 { end }", "'x' may not be set here"),
        ("let n = 0; repeat n { x = 1 }; if x == 1 { end }", "'x' may not be set here"),
        ("x = toss(1/2) + 1; end", "if C then 1 else 0"),
        ("x = 1; if x { end }", "must be a condition"),
        ("start x = 0; x += 1", "no 'end'"),
        ("let k = 1; k = 2; end", "cannot change"),
        ("let k = 1, k = 2; end", "declared twice"),
        ("let k = roll(d6); end", "belongs in a round"),
        ("if true { let k = 1 }; end", "outside all blocks"),
        ("x = 1\nif x == 1:\n    end", "goes in braces"),
        ("x <- 1; end", "write x = "),
        ("x = 1; if x = 1 { end }", "write =="),
        ("x = d6; end", "write roll(d6)"),
        ("start x = 0; x++; end", "write x += 1"),
        ("start x = 1; x *= 2; end", "write x = x * "),
        ("while true { end }", "the round itself repeats"),
        ("if true { end", "never closed"),
        ("end }", "closes no block"),
        ("end \"alice\"", "a plain name"),
        ("x = {1: 2}[roll(d6)]; end", "no key 2"),
        ("start x = 1; x = x / 2; if x == 0 { end }", "must be whole, not 1/2"),
        ("start x = 2; x = x * x; if x == 0 { end }", "past the limit of ±9.2*10^18"),
        ("start x = 0; x += roll(1@1-x*2, 2); if x > 9 { end }", "cannot be negative"),
        ("start x = 0; x += roll(1@1-x); if x > 9 { end }", "no outcome with a weight above 0"),
        ("if toss(30) { end }", "write 30%"),
        ("x = sqrt(2); end", "must be an exact number"),
        ("repeat -1 { end }", "from 0 to a million"),
        ("start x = [1, 2]; y = x[roll(1, 2)]; end", "no entry 2; its indices run from 0 to 1"),
        ("start x = [1, 2]; x[-1] = 0; end", "no entry -1"),
        ("start x = [1, 2]; x = [0] * 3; end", "a list keeps its length"),
        ("start x = [1, 2]; x += 1; end", "add to an entry"),
        ("x = [0] * roll(d6); end", "that the parameters fix"),
        ("x = [[1], [2]]; end", "cannot hold lists"),
        ("deck = [1]; repeat 2 { card = draw(deck) }; end", "the deck is empty"),
        ("deck = [1, -1]; card = draw(deck); end", "a list of counts"),
        ("let f(x) = f(x - 1); end", "cannot call itself"),
        ("let f(x) = x; y = f(1, 2); end", "as in f(x)"),
        ("for i in 1..3 { i = 2 }; end", "is set by 'for'"),
    ] {
        let error = refusal(text);
        assert!(
            error.kind() == ErrorKind::Invalid && error.to_string().contains(cause),
            "{text}: {error}"
        );
    }
}

#[test]
fn rules_past_a_limit_are_refused() {
    let names = |count, statement: fn(usize) -> String| {
        (0..count).map(statement).collect::<String>() + "end"
    };
    for (text, cause) in [
        ("#".repeat(1_000_001), "a million bytes"),
        ("start x = [0] * 257; end".into(), "limit of 256"),
        ("x = [0] * 10^9; end".into(), "limit of 10,000 entries"),
        (
            "x = sum([sum([i*j*roll(d2) for j in 1..9999]) for i in 1..9999]); end".into(),
            "limit of 2,000",
        ),
        ("if true { ".repeat(5000), "nested more than 50"),
        (format!("x = {}1; end", "(".repeat(5000)), "nested more than 100"),
        (names(257, |k| format!("start x{k} = 0\n")), "limit of 256"),
        (names(1001, |k| format!("x{k} = 0\n")), "limit of 1,000"),
        (names(2001, |k| format!("end e{k}\n")), "limit of 2000"),
        ("repeat 1e6 { repeat 1e6 { } }; end".into(), "one round is past the limit"),
        (
            "start x = 0; x = roll(d10000) * 10000 + roll(d10000); end".into(),
            "one round is past the limit",
        ),
    ] {
        assert!(refusal(&text).to_string().contains(cause), "{cause}");
    }
}
