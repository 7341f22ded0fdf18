//! Input means what was typed. What would be read as another game is refused, with the cause.

use chipgame::study::{self, Input, Request};
use chipgame::{Context, Game, Goal};

use super::*;

const RACE: &str = "--goal at-least -n 10";

#[test]
fn a_number_times_a_roll_is_not_a_count_of_dice() {
    let alice =
        |steps: &str| rows(&format!("table --steps '{steps}' {RACE} --columns alice --digits 6"));
    assert_eq!(alice("2*1d6"), "0.691687");
    assert_eq!(alice("2,4,6,8,10,12"), "0.691687");
    assert_eq!(alice("(2*1)d6"), "0.789373");
    assert_eq!(alice("7-2*1d4"), alice("5,3,1,-1"));
}

#[test]
fn what_would_be_read_as_another_game_is_refused() {
    let roll = |die: &str| {
        format!("--rules 'let p = 0.3; start x = 0; x += roll({die}); if x > 3 {{ end }}'")
    };
    let as_steps = |die: &str| format!("--steps '{die}' {RACE}");
    let dice = [
        ("1-6", "a range is 1..6"),
        ("1-3,5", "a range is 1..3"),
        ("2 -1", "a list takes commas, as in 2,-1"),
        ("1..6 -1", "a list takes commas"),
        ("1@0,3,2@0,7", "decimals take a point, as in @0.3"),
        ("1..1.000", "write 1_000"),
        ("1@0.45,2@0.9,3@0.45", "add up to 1.8,"),
        ("1@30%,2", "add up to 1.3,"),
        ("1@30,2@60%", "add up to 30.6,"),
        ("1@0.5,2@0.4", "add up to 0.9,"),
        ("1..5,6@0.5", "add up to 5.5,"),
        ("1@p,2", "must add up to 1"),
    ];
    let dice = dice.iter().flat_map(|(die, cause)| [(as_steps(die), *cause), (roll(die), *cause)]);
    let others = [
        ("--steps d6 --start k --let k=1-4 RACE", "a range is 1..4"),
        ("--steps d6 --start '5 -2' RACE", "a list takes commas"),
        ("--moves '(2 -1) (3 -1)' RACE", "a list takes commas"),
        ("--moves '(1,-1)@0.6 (-1,1)' RACE", "add up to 1.6,"),
        ("--moves '(1,0)@1/3 (0,1)@1/3' RACE", "add up to 2/3,"),
        ("-a 1 -b 2 -n 10.000", "write 10_000"),
        ("--steps d6 --goal at-least --targets 1.000,20", "write 1_000"),
        ("--steps d6 --let d6=2 RACE", "looks like a die"),
        ("--rules 'start x = 0; d6 = 2; x = roll(d6); end'", "looks like a die"),
    ];
    for (game, cause) in dice.chain(others.map(|(game, cause)| (game.replace("RACE", RACE), cause)))
    {
        for command in ["solve", "simulate", "table", "export --to prism", "plot lengths"] {
            assert_refused(&format!("{command} {game}"), cause);
        }
    }
    assert_refused(&format!("table --steps 1@p,2@0.5 -p 0.5,0.6 {RACE}"), "at p = 3/5");
    assert_refused(&format!("formula --steps 1@p,2 {RACE}"), "must add up to 1");
    assert_refused(&format!("formula {}", roll("1@p,2")), "must add up to 1");
    assert_refused("simulate -a 1 -b 2 -n 5 --games 1.000", "write 1_000");
    assert_refused("simulate -a 1 -b 2 -n 5 --games 1.000.000", "write 1_000_000");
}

#[test]
fn a_range_of_probabilities_needs_a_step() {
    let toss = "--rules 'let q = 1/2; start x = 0; r = 1 - q; if toss(r) { end u }; end v'";
    for games in [
        "-a 1 -b 2 -n 4 -p 0..1",
        "-a 1 -b 2 -n 4 -p q --let q=0..1",
        "--steps 1@q,2@1-q --let q=0..1 --goal at-least -n 4",
        &format!("{toss} --let q=0..1"),
    ] {
        assert_refused(&format!("verify {games} --claim 'rounds > 0'"), "needs a step");
    }
    let switch = "--rules 'let hard = 0; start x = 0; if toss(if hard == 1 then 1/4 else 1/2) { end u }; end v'";
    assert_eq!(rows(&format!("table {switch} --let hard=0..1 --columns u_exact")), "1/2 1/4");
}

#[test]
fn an_option_that_cannot_take_effect_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, cause) in [
        ("formula -p banana", "-p"),
        ("formula -p 1/3", "-p cannot take effect"),
        ("matrix --symbolic -p 1/3", "-p cannot take effect"),
        ("root -p 1/3 --equation 'alice == 1/2'", "-p cannot take effect"),
        ("solve --format csv -o x.json", "cannot be written to a .json file"),
        ("export --to prism -o x.pdf", "cannot be written to a .pdf file"),
        ("plot chain --format svg -o x.png", "cannot be written to a .png file"),
    ] {
        let ran = run_in(folder.path(), &format!("{arguments} -a 1 -b 2 -n 4"));
        assert_eq!(ran.status, 2, "{arguments}");
        assert_contains(&ran.err, cause);
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
    assert_eq!(run_in(folder.path(), "solve -a 1 -b 2 -n 4 --format csv -o x.txt").status, 0);
}

#[test]
fn plain_input_is_not_refused() {
    for game in [
        "--steps 'd6 -1'",
        "--steps '3 - 1,7-2'",
        "--steps 1@2,2@3",
        "--steps 1@0.33,2@0.33,3@0.33",
        "--steps 1..6@0.167",
        "--steps 1@0,2@1",
        "--steps '1@0, 2'",
        "--steps 1@1,2@1/2,3@1/3",
        "--steps 1..5,6@w --let w=0.5..2:0.5",
        "--steps 1@p,2@1-p -p 0.125",
        "--steps 1@30%,2@70%",
        "--moves '(2, -1) (3,1)' --floor 0",
        "-a 1 -b 2 -p 0..1:1/2",
        "-a 1 -b 'n -1'",
    ] {
        let ran = run(&format!("table {game} {RACE}"));
        assert_eq!((ran.status, ran.err.as_str()), (0, ""), "{game}");
    }
    let first_round = "--goal at-least -n 1 --columns alice_exact";
    assert_eq!(rows(&format!("table --moves '(1,0)@60% (0,1)@40%' {first_round}")), "3/5");
    // Weights that depend on the position are relative, and the results of dice are often d1 and d2.
    let urn = "start x = 1; d1 = roll(0@x/4, 1@1/2); d2 = roll(d2); if d1 == 0 { end u }; end v";
    assert_eq!(rows(&format!("table --rules '{urn}' --columns u_exact")), "1/3");
}

#[test]
fn a_refusal_names_the_real_cause() {
    for (arguments, cause) in [
        ("solve --steps 1d6e1 RACE", "an exploding die needs --rules"),
        ("solve --steps '1 2 3' RACE", "a list takes commas"),
        ("solve --moves '(d6,0) (0,d6)' RACE", "a die goes in --steps"),
        ("solve --steps d6 --let mod=3 RACE", "'mod' already has a meaning"),
        ("solve --steps 1..alice --let alice=3 RACE", "'alice' already has a meaning"),
        ("solve --steps 1@nan,2 RACE", "give a number"),
        ("solve --steps d6 RACE --time-limit 1e30", "leave it out for no limit"),
        ("solve -a 1 -b 2 -n 5 -p p", "in terms of itself"),
        ("solve --rules 'start x = 0; x = roll(2d6!); end'", "if x < 6 { end }"),
        (
            "solve --rules 'start y = 0; x = roll(d6); end' --columns 'expect(x)'",
            "add 'start x = 0'",
        ),
        ("solve -a -3 -b 2 --goal at-least -n 3", "give a --floor, or --coins independent"),
        ("solve --steps d6 --goal exact -n 5", "needs --rules"),
        ("solve --steps d6 RACE --ties highest", "needs --rules"),
        ("solve --steps d6 RACE --ties first,last", "takes one value"),
        ("table --steps d6 -n 5 --goal multiple,at-least", "takes one value"),
        ("solve -a 1 -b 2 -n 5 --columns 'alice(seed = 1)'", "name each of"),
        ("solve -a 1 -b 2 -n 5 --columns 'alice(n = 1, n = 2)'", "once"),
    ] {
        let ran = run(&arguments.replace("RACE", RACE));
        assert_eq!(ran.status, 2, "{arguments}");
        assert_contains(&ran.err, cause);
    }
}

#[test]
fn ordinary_input_works() {
    assert_eq!(
        rows("table --steps k,j --let k=3,4,j=2 --goal at-least -n 12. --columns k,j,n"),
        "3,2,12 4,2,12"
    );
    assert_eq!(
        rows("table -n 4..5 --sort b-a,-a,n --limit 4 --columns a,b,n"),
        "3,4,5 2,3,4 2,3,5 1,2,4"
    );
    // Both finish in the first round, unless just one rolls a 1, or both do and then tie.
    let ties = "table --steps 1,2 --goal at-least -n 2 --ties first,last,draw";
    assert_eq!(rows(&format!("{ties} --columns ties,alice_exact")), "first,3/4 last,1/4 draw,1/4");
    assert_eq!(records(ties)[2]["ties"], "draw");
    let columns = "'n, if n in T then T[n] else n // 2'";
    assert_eq!(
        rows(&format!(
            "table -a 1 -b 2 -n 4..7 --let 'T={{4: 9, 5: n}}' --where 'n not in {{6}}' --columns {columns}"
        )),
        "4,9 5,5 7,3"
    );
}

#[test]
fn an_infinite_mean_is_greater_than_any_number() {
    let table = "table --steps -1@1-p,1@p -p 0.1,0.2,0.8,0.9 --goal at-least -n 2 --columns p";
    assert_eq!(rows(&format!("{table} --sort rounds --descending")), "0.1 0.2 0.8 0.9");
    assert_eq!(rows(&format!("{table} --sort rounds")), "0.9 0.8 0.1 0.2");
    assert_eq!(rows(&format!("{table} --where 'rounds > 100'")), "0.1 0.2");
}

#[test]
fn a_field_that_was_asked_for_has_its_line() {
    let solve =
        "solve --steps -1,1 --goal at-least -n 3 --tolerance 1e-3 --columns rounds,rounds_sd,a";
    let lines: Vec<_> =
        text(solve).lines().rev().take(3).map(|line| line.replace(' ', "")).collect();
    assert_eq!(lines, ["a-", "rounds_sdinfinite", "roundsinfinite"]);
    assert_eq!((json(solve)["rounds"].clone(), rows(solve)), (Value::Null, ",,".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn rows_that_memory_cannot_hold_are_a_refusal() {
    for held in [
        "-n 3..900 --sort a --columns a,b,n",
        "-n 1400 --pivot a,b --columns n",
        "-a 1..900 -b 2..900 -n a+b --columns n",
    ] {
        let script = format!("ulimit -v 150000; exec \"$0\" table {held}");
        let ran = finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_chipgame")]));
        assert_eq!(ran.status, 2, "{held}: {}", ran.err);
        assert_contains(&ran.err, "memory");
    }
}

#[test]
fn long_lists_are_read() -> chipgame::Result<()> {
    let race = Request::new().set("goal", "at-least")?.set("n", 5)?;
    let faces: Vec<_> = (1..=20_000).map(|face| format!("{face}@4/3")).collect();
    let die = race.clone().set("steps", faces.join(", "))?.game()?;
    assert_eq!(die, race.clone().set("steps", "d20000")?.game()?);
    let steps = (1..=3000).map(|step| vec![step, 3001 - step]);
    let moves: Vec<_> = steps.clone().map(|x| format!("({}, {})@4/3", x[0], x[1])).collect();
    let built =
        Game::with_moves(steps.map(|steps| (steps, 1.into()))).goal(Goal::AtLeast).targets(&[5]);
    assert_eq!(race.set("moves", moves.join(", "))?.game()?, built.build()?);

    let targets: Vec<_> = (3..20_003).rev().map(|n| n.to_string()).collect();
    let request = Request::new()
        .set("a", 1)?
        .set("b", 2)?
        .set("columns", "n")?
        .set("n", targets.join(", "))?;
    let table = study::run(study::Command::Table, &request, &Context::default())?;
    assert!(
        table.rows().map(|row| row.get("n")).eq((3..20_003).map(|n| Some(study::Entry::Whole(n))))
    );
    assert_eq!(table.notes(), []);
    Ok(())
}

#[test]
fn values_give_the_game_that_their_text_gives() -> chipgame::Result<()> {
    let race = Request::new().set("goal", "at-least")?.set("n", 5)?;
    let number = |text: &str| Input::Number(exactly(text));
    let list = |numbers: [&str; 2]| Input::List(numbers.map(number).into());
    for (name, input, text) in [
        ("steps", list(["-1", "2"]), "-1,2"),
        ("steps", Input::Range([1, 5, 2].map(Into::into)), "1,3,5"),
        (
            "steps",
            Input::Pairs(vec![(number("1"), number("1/3")), (number("2"), number("2/3"))]),
            "1,2@2",
        ),
        ("moves", Input::List(vec![list(["1", "2"]), list(["3", "0"])]), "(1,2) (3,0)"),
    ] {
        assert_eq!(race.clone().put(name, input)?.game()?, race.clone().set(name, text)?.game()?);
    }
    let short = Input::Pairs(vec![(number("1"), number("0.3")), (number("2"), number("0.6"))]);
    assert_contains(&race.put("steps", short)?.game().unwrap_err().to_string(), "add up to 0.9,");
    Ok(())
}

#[test]
fn a_long_expression_needs_little_stack() {
    let columns = format!("{} as sum", ["n"; 990].join("+"));
    let work = move || {
        let request =
            Request::new().set("a", 1)?.set("b", 2)?.set("n", 5)?.set("columns", columns)?;
        Ok::<_, chipgame::Error>(
            study::run(study::Command::Solve, &request, &Context::default())?
                .row(0)
                .unwrap()
                .get("sum"),
        )
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap(), Ok(Some(study::Entry::Whole(4950))));
    #[cfg(unix)]
    {
        let rules = format!(
            "start x = 1; x = {}; if toss(p{}) {{ end u }}; end v; let p = 1/2",
            ["x"; 990].join("+"),
            "+0".repeat(980)
        );
        let rules = rules.replace("x = x+", &format!("x = {}x{}+", "(".repeat(90), ")".repeat(90)));
        let script = format!("ulimit -s 1024; exec \"$0\" formula --rules '{rules}' --columns u");
        assert_contains(
            &finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_chipgame")])).out,
            "u = p",
        );
    }
}
