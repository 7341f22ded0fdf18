//! Input means what was typed. What can be read in two ways gets a note, and a refusal its cause.

use chipgame::Context;
use chipgame::study::{self, Request};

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
fn a_second_reading_gets_a_note() {
    for (arguments, note) in [
        ("solve --steps 1-6,2 RACE", "reads 1-6 as the number -5; a range is 1..6"),
        ("solve --steps 1-6 RACE", "a range is 1..6"),
        ("table --steps 1-3,5 RACE", "a range is 1..3"),
        ("table --steps d6 --start k --let k=1-4 RACE", "a range is 1..4"),
        ("solve --steps '2 -1' RACE", "a list takes commas, as in 2,-1"),
        ("play --steps d6 --start '3 -1' RACE", "--start reads '3 -1' as a subtraction"),
        ("endings --moves '(2 -1) (3 -1)' RACE", "a list takes commas"),
        ("solve --steps 1@0.45,2@0.9,3@0.45 RACE", "add up to 1.8,"),
        ("table --steps 1@30%,2 RACE", "add up to 1.3,"),
        ("solve --steps 1@0.5,2@0.4 RACE", "add up to 0.9,"),
        ("solve --moves '(1,0)@1/3 (0,1)@1/3' RACE", "add up to 2/3,"),
        ("table --steps 1@p,2@0.5 -p 0.5,0.6 RACE", "add up to 1.1 at p = 3/5"),
        ("solve --steps 1@0,5,2@0,5 RACE", "a decimal takes a point, as in @0.5"),
        ("solve -a 1 -b 2 -n 10.000", "-n reads 10.000 as 10; for thousands write 10_000"),
        ("simulate -a 1 -b 2 -n 5 --games 1.000", "--games reads 1.000 as 1;"),
        ("simulate -a 1 -b 2 -n 5 --games 1.000.000", "write 1_000_000"),
        ("table -a 1 -b 2 -n 5 -p 0..1", "only 0 and 1"),
        ("table -a 1 -b 2 -n 5 -p 0..1 --where 'alice == 1/2'", "'root' finds"),
        ("table -a 1 -b 2 -n 5 -p 0..1 --where 'alice == 1/2' --sort bob", "'root' finds"),
        ("formula -a 1 -b 2 -n 4 -p 7", "-p is ignored"),
    ] {
        let told = run(&arguments.replace("RACE", RACE)).err;
        assert_contains(told.split_once("note: ").map_or("", |(_, note)| note), note);
    }
}

#[test]
fn plain_input_gets_no_note() {
    for game in [
        "--steps 'd6 -1'",
        "--steps '3 - 1,7-2'",
        "--steps 1@2,2@3",
        "--steps 1@0.33,2@0.33,3@0.33",
        "--steps 1..6@0.167",
        "--steps 1@0,2@1",
        "--steps 1@p,2@1-p -p 0.125",
        "--steps 1@30%,2@70%",
        "--moves '(2, -1) (3,1)' --floor 0",
        "-a 1 -b 2 -p 0..1:1/2",
    ] {
        let ran = run(&format!("table {game} {RACE}"));
        assert_eq!((ran.status, ran.err.as_str()), (0, ""), "{game}");
    }
    assert_eq!(run("formula -a 1 -b 2 -n 4 -p 1/3").err, "");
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
        ("solve -a 1 -b 2 -n 5 -p p", "'formula'"),
        ("formula -a 1 -b 2 -n n", "only p can stay a symbol"),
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
    assert_eq!(rows(&format!("{table} --sort rounds --descending")), "1/10 1/5 4/5 9/10");
    assert_eq!(rows(&format!("{table} --sort rounds")), "9/10 4/5 1/10 1/5");
    assert_eq!(rows(&format!("{table} --where 'rounds > 100'")), "1/10 1/5");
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
    let faces: Vec<_> = (1..=20_000).map(|face| format!("{face}@1/3")).collect();
    let die = race.clone().set("steps", faces.join(", "))?.model()?;
    assert_eq!(die.dice(), race.clone().set("steps", "d20000")?.model()?.dice());
    let moves: Vec<_> = (1..=3000).map(|step| format!("({step}, {})@1/3", 3001 - step)).collect();
    assert_eq!(
        race.set("moves", moves.join(", "))?.model()?.moves().map(|all| all.len()),
        Some(3000)
    );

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
fn the_library_gets_the_notes() -> chipgame::Result<()> {
    let request = Request::new().set("goal", "at-least")?.set("n", 5)?.set("steps", "1@30%,2")?;
    let table = study::run(study::Command::Table, &request, &Context::default())?;
    assert_contains(&table.notes()[0].to_string(), "add up to 1.3");
    Ok(())
}
