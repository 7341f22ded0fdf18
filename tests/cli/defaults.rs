//! No default misleads: each answer here is right, undefined with a reason, or refused.

use super::*;

const G: &str = "--goal at-least";

#[test]
fn a_claim_is_never_passed_by_dropping_real_games() {
    assert_refused(&format!("verify -a -5..1 -b 2 {G} -n 3 --claim 'never == 0'"), "a = -5");
    let stuck = format!("--steps k,k+1 --let k=-3..3 --floor 0 {G} -n 3");
    assert_refused(
        &format!("verify {stuck} --claim 'never == 0'"),
        "k = -3, n = 3: this game never ends",
    );
    assert_eq!(
        json(&format!("verify {stuck} --where 'k >= 0' --claim 'never == 0'"))[0]["games"],
        4
    );
    // What is no game by definition is still left out.
    assert_eq!(json("verify -a 1..9 -b 3 -n 5 --claim 'never == 0'")[0]["games"], 2);

    let table = records(&format!("table {stuck}"));
    assert_eq!(
        (table.len(), &table[0]["alice"], &table[6]["reason"]),
        (7, &Value::Null, &Value::Null)
    );
    assert_contains(table[0]["reason"].as_str().unwrap(), "never ends");
    assert_contains(&run(&format!("table {stuck} --columns k,alice")).err, "never ends");
    assert_eq!(rows(&format!("table -a n-5..0 -b 2 {G} -n 3 --columns a")), "-2 -1 0");
}

/// By the gambler's ruin Alice loses with probability 1/(9^n + 1), which no double tells from 0.
#[test]
fn rounding_never_decides_an_order() {
    let ruin = format!("table --moves '(1,-1)@9 (-1,1)' {G} -n 10..30 --sort alice --columns n");
    assert_eq!(rows(&format!("{ruin} --descending --limit 3")), "30 29 28");
    assert_eq!(rows(&ruin), (10..=30).map(|n| n.to_string()).collect::<Vec<_>>().join(" "));
    assert_eq!(run(&ruin).err, "");
    assert_contains(
        &run(&format!("{ruin} --descending --limit 3 --float")).err,
        "rows 1 and later are tied",
    );
}

#[test]
fn a_proportion_is_undefined_if_the_default_limit_could_move_it() {
    let slow = format!("--steps -1@2,1 --floor 0 {G} -n 20 --games 200 --seed 1");
    let row = &records(&format!("table {slow} --columns sim_alice,alice_wins,sim_alice_upper"))[0];
    assert!(
        row["sim_alice"].is_null()
            && row["alice_wins"].is_u64()
            && number(row, "sim_alice_upper") > 0.9
    );
    assert!(json(&format!("simulate {slow}"))["sim_alice"].is_null());
    assert_refused(&format!("plot convergence {slow}"), "--max-rounds");
    assert!(json(&format!("simulate {slow} --max-rounds 1000"))["sim_alice"].is_number());
    let countdown =
        "start x = 0; if x == 0 and toss(1/2) { end u }; x += 1; if x == 10^7 { end u }";
    assert!(
        json(&format!("simulate --rules '{countdown}' --games 50 --seed 1"))["sim_u"].is_null()
    );

    // Half of these games never end, so cutting them off loses nothing.
    let trap = "--rules 'start x = 0; if x == 0 and toss(1/2) { end alice }; x = 1'".to_owned();
    for game in [format!("--steps -1@2,1 --players 1 {G} -n 1"), trap] {
        let played = json(&format!("simulate {game} --games 400 --seed 1"));
        assert!((number(&played, "sim_alice") - 0.5).abs() < 0.1, "{game}");
    }
}

#[test]
fn simulate_gives_nothing_of_the_solvers() {
    let simulate = "simulate -a 1 -b 2 -n 5 --games 10 --columns";
    assert_refused(&format!("{simulate} alice"), "sim_alice, or use 'compare'");
    assert_refused(&format!("{simulate} 'expect(alice_chips)'"), "'compare'");
    assert_refused(&format!("{simulate} 'sim_alice - rounds_quantile(1/2)'"), "'compare'");
}

#[test]
fn a_jump_is_no_root() {
    let stalls = "let p = 1/3; start x = 0; if toss((2*p-1)^2) { end u }";
    for question in [
        "-a 1 -b 2 -n 5 --let 'u=floor(3*p)' --equation 'u == 1/2'",
        "-a 1 -b 2 -n 5 --equation '0^abs(p-1/2) == 1/2'",
        "-a 1 -b 2 -n 5 --equation '1/(p-1/3) == 0' --float",
        &format!("--rules '{stalls}' --float --equation 'u == 1/2'"),
    ] {
        let found = records(&format!("root {question}"));
        assert!(found.len() == 1 && found[0]["root"].is_null(), "{question}: {found:?}");
    }
    // The two sides meet here, however steeply.
    let steep =
        records("root -a 1 -b 2 -n 5 --equation 'sqrt(abs(p-0.3)) == 1e-3' --between 0.3..1");
    assert!((number(&steep[0], "root") - 0.300_001).abs() < 1e-12);
}

#[test]
fn no_rows_of_roots_means_that_there_are_none() {
    for (question, status) in [
        ("-n 41 --equation '(alice-1/2)^2 == 0'", "none found"),
        ("-n 5 --equation 'alice + bob == 1'", "holds everywhere"),
        ("-n 5 --equation 'alice + bob == 1' --float", "may hold everywhere"),
    ] {
        let found = records(&format!("root -a 1 -b 2 {question}"));
        assert!(found.len() == 1 && found[0]["root"].is_null());
        assert_contains(found[0]["status"].as_str().unwrap(), status);
    }
    assert!(records("root -a 1 -b 2 -n 5 --equation 'alice == 2'").is_empty());
    assert_refused(
        &format!("root --steps 1..5,6@w {G} -n 7 --equation 'tie == 1/2' --for w"),
        "--between is missing",
    );
    assert_refused("root -a 1 -b 2 -n 5 --equation 'alice == 1/2' --columns root,bob", "p is open");
}

#[test]
fn a_scan_of_endless_rules_answers_or_refuses() {
    let walk = "--rules 'let p = 1/2; start x = 0; if toss(p) { x += 1 } else { x -= 1 }; if x == 1 { end }'";
    assert_refused(&format!("root {walk} --equation 'done == 1/2'"), "--max-positions");
    assert_eq!(
        run(&format!("root {walk} --equation 'done == 1/2' --between 0.6..1 --max-positions 500"))
            .status,
        0
    );
    assert_eq!(
        run(&format!(
            "verify {walk} -p 0.9 --claim 'done > 1/2' --max-positions 100 --time-limit 60"
        ))
        .status,
        0
    );
}

#[test]
fn a_formula_states_where_it_holds() {
    let toss = |heads: &str| {
        format!("--rules 'let p = 1/2; start x = 0; if toss({heads}) {{ end u }}; end v'")
    };
    for heads in ["1+p", "1/p"] {
        assert_refused(&format!("formula {}", toss(heads)), "for no p between 0 and 1");
        assert_refused(
            &format!("root {} --equation 'u == 1/2'", toss(heads)),
            "for no p between 0 and 1",
        );
    }
    assert_eq!(json(&format!("formula {}", toss("3*p")))["holds_for"], "0 < p < 1/3");
    assert_contains(&text(&format!("formula {}", toss("3*p"))).replace('\n', " "), "0 < p < 1/3");
    assert_contains(&text(&format!("formula {} --format latex", toss("3*p"))), "hold for");
    let matrix = text(&format!("matrix --symbolic {}", toss("3*p"))).replace('\n', " ");
    assert!(matrix.contains("0 < p < 1/3") && matrix.contains("3*p"), "{matrix}");
    // 1/sqrt(2) is 0.70710678118...
    assert_eq!(json(&format!("formula {}", toss("2*p^2")))["holds_for"], "0 < p < 0.7071067811");
    assert!(records(&format!("root {} --equation 'u == 2'", toss("3*p"))).is_empty());
    assert_eq!(
        records(&format!("root {} --equation 'u == 1'", toss("3*p")))[0]["root_exact"],
        "1/3"
    );
    let narrow = format!("formula --steps 1@2000*p,2@1-2000*p {G} -n 2");
    assert_eq!(json(&narrow)["holds_for"], "0 < p < 1/2000");
}

#[test]
fn a_chart_of_endings_shows_whole_positions_or_what_is_named() {
    let game = "--rules 'start turns = 0, score = 0; turns += 1; score += roll(d6); if score >= 20 { end }'";
    let whole = text(&format!("plot endings {game}"));
    assert!(whole.contains(">turns<") && whole.contains(">score<"));
    let named = text(&format!("plot endings {game} --of score"));
    assert!(!named.contains(">turns<") && named.contains(">25<"));
    let three =
        "--rules 'start x = 0, y = 0, z = 0; x = roll(d6); y = roll(d6); z = roll(d6); end'";
    assert_refused(&format!("plot endings {three}"), "--of x");
}

#[test]
fn csv_has_fractions_only_where_they_were_asked_for() {
    for command in
        ["solve", "table", "lengths", "endings", "positions", "matrix", "verify --claim false"]
    {
        let csv = run(&format!("{command} -a 1 -b 2 -n 4 -p 1/3 --format csv")).out;
        assert!(csv.lines().count() > 1 && !csv.contains('/'), "{csv}");
    }
    assert_eq!(rows("table -a 1 -b 2 -n 4 -p 1/2 --columns p,p_exact,alice_exact"), "0.5,1/2,1/2");
    assert_eq!(rows("table -a 1 -b 2 -n 4 -p q --let q=1/4 --columns q,q_exact"), "0.25,1/4");
    assert_contains(&text("solve -a 1 -b 2 -n 4 --exact --format csv"), "5/2");
    assert_eq!(
        text("table -a 1 -b 2 -n 4 -p 1/4,1/2 --pivot n,p --format csv").lines().next(),
        Some("n\\p,0.25,0.5")
    );
    let tiny = format!("table --steps -1@2,1 --players 1 {G} -n 2000 --columns alice");
    assert!(text(&tiny).contains('<') && rows(&tiny).parse() == Ok(0.0));
}

#[test]
fn a_caption_is_followed_only_by_sentences_and_mathematics() {
    let table = "table --moves '(1,2,3) (2,3,1)' --goal multiple -n 5 --format latex --caption 'Three players.'";
    assert_contains(
        &text(table),
        "Three players. The moves are (1,2,3) (2,3,1); a multiple of the target wins. $n = 5$.}",
    );
    assert_contains(&text(&format!("{table} --raw")), "\\caption{Three players.}");
}

#[test]
fn a_game_has_the_same_fields_however_it_was_written() {
    for command in ["solve", "simulate --seed 1 --games 1000", "compare --seed 1 --games 1000"] {
        let [mut coin, mut moves] = ["-a 2 -b 5", "--moves '(2,5) (5,2)' --goal multiple"]
            .map(|game| json(&format!("{command} {game} -n 11")));
        (coin["moves"], moves["moves"]) = (Value::Null, Value::Null);
        assert_eq!(coin, moves);
    }
}

/// The totals of two dice have the probabilities 1/36, 2/36 and so on.
#[test]
fn the_rows_of_one_game_take_expressions() {
    let endings = format!("endings --steps 2d6 --players 1 {G} -n 2");
    let chosen = "--columns 'alice_chips - 7 as off, floor(36*chance)'";
    assert_eq!(
        rows(&format!("{endings} {chosen} --where 'off > 0' --sort off --descending --limit 2")),
        "5,1 4,2"
    );
    assert_eq!(
        rows(&format!("{endings} --columns alice_chips --where 'chance == 1/6' --float")),
        "7"
    );
    assert_eq!(
        rows(&format!("lengths -a 0 -b 1 {G} -n 3 --where 'alice > 0' --columns round")),
        "3 4 5"
    );
}
