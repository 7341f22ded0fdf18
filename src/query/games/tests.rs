use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Games;
use crate::context::Context;
use crate::error::Result;
use crate::query::{Command, Query, Request};

fn many(request: &Request) -> Result<Games> {
    Query::new(Command::Table, request, &Context::default()).map(|query| query.games)
}

/// The first games of options written as `a b m n p`, with `_` for one left out.
fn games(options: &str) -> Result<Vec<String>> {
    let mut given = ["a", "b", "m", "n", "p"].into_iter().zip(options.split(' '));
    let set = |request: Request, (name, text)| {
        if text == "_" { Ok(request) } else { request.set(name, text) }
    };
    let (games, context) = (many(&given.try_fold(Request::new(), set)?)?, Context::default());
    let name = |g: crate::model::CoinGame| format!("{},{},{},{},{}", g.a, g.b, g.m, g.n, g.p);
    games.cases(&context).take(100).map(|case| Ok(name(case?.coin.unwrap()))).collect()
}

#[test]
fn ranges_give_each_game_once_and_in_order() {
    for (options, expected) in [
        ("_ _ _ 3..4 _", "1,2,3,3,1/2 1,2,4,4,1/2 1,3,4,4,1/2 2,3,4,4,1/2"),
        ("1 2 _ 7,3..7:2,5 1", "1,2,3,3,1 1,2,5,5,1 1,2,7,7,1"),
        ("_ n-a _ 5 0", "1,4,5,5,0 2,3,5,5,0"),
        ("1 n/2 n..n+1 5..6 0", "1,3,6,6,0 1,3,7,6,0"),
        ("1 n/2..n _ 5 0", "1,3,5,5,0 1,4,5,5,0"),
        ("1 2 _ 3 0..1:1/2,25%", "1,2,3,3,0 1,2,3,3,1/4 1,2,3,3,1/2 1,2,3,3,1"),
        ("1..2 2,4 _ 9-a-b+3 0", "2,4,6,6,0 1,4,7,7,0 1,2,9,9,0"),
        ("-1e30..1e30 2 _ 3 1/n", "1,2,3,3,1/3"),
        ("1 2 _ 4..20:*1.5 0", "1,2,4,4,0 1,2,6,6,0 1,2,9,9,0 1,2,14,14,0"),
        ("1 2 _ 3 1e-2..1:*10", "1,2,3,3,1/100 1,2,3,3,1/10 1,2,3,3,1"),
        ("_ n..3 _ 9 _", ""),
    ] {
        assert_eq!(games(options).unwrap().join(" "), expected, "{options}");
    }
    assert_eq!(games("_ _ _ 3..9 _").unwrap().len(), 84);
    assert_eq!(games("_ _ 1..1e9 1..1e9 _").unwrap().len(), 100);
    assert_eq!(games("_ _ 3..1e9 3..1e9 0..1:1e-20").unwrap().len(), 100);
}

#[test]
fn ranges_are_refused_with_the_option_and_the_cause() {
    for (options, cause) in [
        ("1 2 _ 3..9:0 _", "`n`: a step must be positive"),
        ("1 2 _ 3..1e10 _", "`n`: targets go up to 10^9"),
        ("1 2 _ 5,9..3 _", "runs upwards"),
        ("1 2 _ 5,11-20 _", "a range is 11..20"),
        ("1 2 _ 6..10,000 _", "a comma separates values"),
        ("1 2 _ 5 0,01", "a comma separates values"),
        ("1 2 _ 5 0...1:0.25", "two dots"),
        ("1 2 _ 5 0.1..0.9", "needs a step"),
        ("1 2 _ 5 0..2:1/2", "from 0 to 1"),
        ("1 2 _ 5 1e-31", "denominator above 10^30"),
        ("1 2 _ 3..9:*1 _", "and grows"),
        ("1 2 _ 3..1e9:*1.0001 _", "up to 1,000 values"),
        ("1 sqrt(n) _ 5 _", "must be an exact number"),
        ("1 6/(n-5) _ 5 _", "`b`: at n = 5: division by zero"),
        ("_ _ _ a+b _", "in a circle"),
        ("1 alice _ 5 _", "a range can use"),
        ("n 3 _ 1..1e9 _", "are no game"),
    ] {
        let error = games(options).unwrap_err().to_string();
        assert!(error.contains(cause), "{options}: {error}");
    }
}

/// Each setting is jumbled in turn, within a request that is otherwise sound.
#[test]
fn no_jumble_of_a_game_or_a_range_panics_or_hangs() {
    let parts = "1 2 3 0 7 .5 1e9 -1 9223372036854775807 n k p d d6 2d dk kd (1,2) (2,-1) ( ) , , \
                 .. .. : * @ @ + - / ^ % = é `";
    let parts: Vec<_> = parts.split(' ').chain([" "]).collect();
    let (mut random, context) = (Pcg64Mcg::seed_from_u64(19), Context::default());
    let race = Request::new()
        .set("goal", "at-least")
        .and_then(|r| r.set("n", 9)?.set("let", "k=3")?.set("columns", "k + 1"))
        .unwrap();
    let coin = race.clone().set("a", 1).and_then(|request| request.set("b", 2)).unwrap();
    let dice = race.clone().set("steps", "dk").unwrap();
    for (name, sound) in [
        ("steps", &race),
        ("moves", &race),
        ("targets", &dice),
        ("start", &dice),
        ("floor", &dice),
        ("players", &dice),
        ("let", &dice),
        ("a", &coin),
        ("n", &coin),
        ("p", &coin),
    ] {
        let mut accepted = 0;
        for _ in 0..6000 {
            let length = random.random_range(0..6);
            let text: String =
                (0..length).map(|_| parts[random.random_range(0..parts.len())]).collect();
            let request = sound
                .clone()
                .set(name, if name == "let" { format!("k={text}") } else { text })
                .unwrap();
            accepted +=
                usize::from(Query::new(Command::Solve, &request, &Context::default()).is_ok());
            many(&request).iter().for_each(|games| drop(games.cases(&context).next()));
        }
        assert!(accepted > 10, "the jumble of {name} should reach the model");
    }
}
