//! Games with dice, joint moves, more players and other rules.

use super::*;

#[test]
fn every_reference_game_gives_its_fractions() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/reference/dice-values.csv");
    let mut reader = csv::Reader::from_path(path).unwrap();
    let names = reader.headers().unwrap().clone();
    let columns: Vec<_> = names.iter().skip(1).map(|name| format!("{name}_exact")).collect();
    let games: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert!(games.len() > 20);
    for game in games {
        let expected: Vec<_> = game.iter().skip(1).collect();
        for command in ["solve", "table"] {
            let found = rows(&format!("{command} {} --columns {}", &game[0], columns.join(",")));
            assert_eq!(found, expected.join(","), "{command} {}", &game[0]);
        }
    }
}

#[test]
fn a_new_kind_of_game_has_the_further_fields() {
    let all = json("compare --steps d4 --players 3 --goal at-least -n 4 --games 1000 --seed 1");
    let forms = "carol carol_lower carol_upper carol_exact sim_carol sim_carol_lower carol_wins tie \
        tie_lower tie_exact sim_tie sim_tie_upper tie_games never never_upper never_exact \
        rounds_infinite unfinished sim_rounds_lower sim_rounds_sd players targets";
    for field in forms.split(' ') {
        assert!(!all[field].is_null(), "{field} in {all}");
    }
    assert!(["a", "b", "p", "coins"].iter().all(|field| all.get(field) == Some(&Value::Null)));
    assert_eq!([&all["carol_exact"], &all["never_exact"]], ["42059/262144", "0"]);
    let wins = ["alice_wins", "bob_wins", "carol_wins"].map(|field| number(&all, field));
    assert_eq!((wins.iter().sum(), all.get("dave")), (1000.0, None));
}

#[test]
fn a_coin_game_is_the_same_however_it_is_written() {
    let fields = "--columns alice_exact,alice_wins,bob_can_win_by_theorem --games 999 --seed 4";
    let usual = rows(&format!("compare -a 2 -b 5 -m 7 -n 11 -p 1/3 {fields}"));
    for game in [
        "--moves '(2,5) (5,2)@2' --goal multiple --targets 7,11",
        "--moves '(b,a)@1-p, (a,b)@p' -a 2 -b 5 -p 1/3 --goal multiple -m 7 -n 11",
        "-a k -b 2*k+1 --let k=2 --targets '(7, 11)' -p 1/3 --players 2",
    ] {
        assert_eq!(rows(&format!("compare {game} {fields}")), usual, "{game}");
    }
}

#[test]
fn a_coin_takes_the_further_rules() {
    assert_eq!(
        json("solve -a -1 -b 2 --coins independent --floor 0 --goal at-least -n 3")["alice_exact"],
        "506/871"
    );
    // Alice is one chip short of 3, and Bob two. Heads end it at once; after tails Bob is home.
    let race = "solve -a 1 -b 2 --goal at-least -n 3 --start 2,1 -p 1/3 --columns alice_exact,bob_exact,tie_exact";
    assert_eq!(rows(race), "1,0,1/3");
    assert_eq!(rows(&format!("{race} --ties last")), "2/3,1/3,1/3");
    assert_eq!(rows(&format!("{race} --ties draw")), "2/3,0,1/3");
}

#[test]
fn the_text_says_the_rules() {
    let words = |game: &str| {
        text(&format!("simulate {game} --games 10"))
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let said = words(
        "--steps d6 --steps -1@2,2 --start 0,3 --floor -2 --ties draw --goal at-least --targets 9,8",
    );
    for rule in [
        "Alice rolls for a number from 1 to 6",
        "Bob rolls for -1 with chance 2/3 or 2 with chance 1/3",
        "start at 0 for Alice and 3 for Bob",
        "No total falls below -2",
        "at least 9 for Alice and 8 for Bob",
        "A tie is a draw",
    ] {
        assert_contains(&said, rule);
    }
    let said = words("--moves '(1,2,3) (2,3,1)' --goal multiple -n 11 --ties last");
    for rule in [
        "Alice, Bob and Carol",
        "(1,2,3) or (2,3,1), equally likely",
        "A multiple of 11",
        "the last",
    ] {
        assert_contains(&said, rule);
    }
}

#[test]
fn the_long_fractions_of_dice_fit_the_terminal() {
    for n in [25, 40, 100] {
        let said = text(&format!("solve --steps d6 --goal at-least -n {n} --players 3"));
        assert!(said.contains("\n    / ") && said.lines().all(|line| line.len() < 80), "{said}");
    }
}

#[test]
fn an_endless_game_has_bounds_and_an_infinite_mean() {
    let game = "--steps -1,1 --goal at-least -n 1";
    let solved = json(&format!("solve {game}"));
    let bounds = number(&solved, "alice_lower")..number(&solved, "alice_upper");
    assert!(bounds.contains(&std::f64::consts::FRAC_2_PI) && bounds.end - bounds.start <= 1e-4);
    assert!(solved["rounds_infinite"] == true && solved["rounds"].is_null());
    let said = text(&format!("solve {game} --tolerance 1e-3"));
    assert!(["infinite", " wide", "--tolerance"].iter().all(|word| said.contains(word)), "{said}");
    let played = json(&format!("simulate {game} --games 1000 --seed 1"));
    assert!(played["sim_rounds_lower"].is_null());
}

#[test]
fn three_players_with_no_drift_have_a_finite_mean_without_a_bound() {
    let ran =
        run("solve --steps -1,1 --players 3 --goal at-least -n 3 --tolerance 1e-3 --format csv");
    assert_contains(&ran.err, " wide. ");
    assert_contains(&ran.err, "The mean length is finite, but no bound on it is known.");
}

#[test]
fn unfinished_games_are_counted_and_allowed_for() {
    // Each player ever gains a chip with chance 1/2, so a quarter of the games never end.
    let all =
        json("compare --steps -1@2,1 --goal at-least -n 1 --games 4000 --seed 1 --max-rounds 500");
    assert!((number(&all, "never") - 0.25).abs() < 1e-11 && all["consistent"] == true);
    let counts = ["alice_wins", "bob_wins", "unfinished"].map(|field| number(&all, field));
    assert!(counts.iter().sum::<f64>() == 4000.0 && (counts[2] - 1000.0).abs() < 150.0);
    assert!(number(&all, "sim_alice_upper") > (counts[0] + counts[2]) / 4000.0);
    assert!(all["sim_rounds"].is_null() && all["max_rounds"] == 500);
    // No game of (2,5,11,11) is over within three rounds.
    let cut = "-a 2 -b 5 -n 11 --games 9 --seed 1 --max-rounds 3";
    assert_eq!(json(&format!("simulate {cut}"))["unfinished"], 9);
    assert_eq!(json(&format!("table {cut}"))[0]["unfinished"], 9);
    let uphill = "table --steps -1@9,1 --floor 0 --goal at-least -n 30 --games 9 --seed 1";
    assert_eq!(json(uphill)[0]["unfinished"], 9);
}

#[test]
fn parameters_of_the_users_range_in_tables_and_claims() {
    // With steps from 1 to k and a target of 2, Bob wins only if Alice alone rolls a 1.
    let race = "--steps 1..k --let k=2..4 --goal at-least -n 2";
    assert_eq!(rows(&format!("table {race} --columns k,bob_exact")), "2,1/4 3,2/9 4,3/16");
    assert_contains(&text(&format!("table {race} --format csv")), "k,n,alice,bob,rounds\n2,2,");
    assert_eq!(run(&format!("verify {race} --claim 'bob == (k-1)/k^2'")).status, 0);
    let ran = run(&format!("verify {race} --claim 'bob > 1/5' --format json"));
    assert_eq!(serde_json::from_str::<Value>(&ran.out).unwrap()[0]["first_k"], 4);
    let grid = format!(
        "table {race} --start 0,s --let s=0..1 --pivot k,s --columns bob_exact --format csv"
    );
    assert_eq!(text(&grid), "k\\s,0,1\n2,1/4,1/2\n3,2/9,1/3\n4,3/16,1/4\n");
    assert_eq!(
        rows("table --steps 1 --players 1..3 --goal at-least -n 2 --digits 0"),
        "1,2,1,,,2 2,2,1,0,,2 3,2,1,0,0,2"
    );
}

#[test]
fn a_table_says_what_it_left_out() {
    let ran =
        run("table --steps 1 --start s --let s=1..3 --goal at-least -n 3 --columns s --format csv");
    assert_eq!(ran.out, "s\n1\n2\n");
    assert_contains(&ran.err, "at s = 3: --start gives Alice 3");
}

#[test]
fn a_formula_speaks_of_p_only_if_the_game_has_one() {
    let formula = |die| text(&format!("formula --steps {die} --goal at-least -n 3"));
    assert_contains(&formula("1@p,2@1-p"), "n = 3, 0 < p < 1\n");
    assert_contains(&formula("1,2"), "n = 3\n");
}

#[test]
fn a_formula_takes_weights_in_p() {
    // One player needs a single step up, and so 1/p rounds on average.
    let alone = "--players 1 --floor 0 --goal at-least -n 1";
    for die in
        ["-1@1-p,2@p", "-1@1/p-1,2", "-1@q,2@p --let q=1-p", "'-1@(1-p)/2,0@(1-p)/2,1@p^2,2@p-p^2'"]
    {
        assert_eq!(
            json(&format!("formula --steps {die} {alone}"))["rounds_formula"],
            "1/p",
            "{die}"
        );
    }
    assert_eq!(
        json(&format!("formula --steps 0@1-3*p,1@3*p {alone}"))["rounds_formula"],
        "1/(3*p)"
    );
    let drawn = json("formula -a 0 -b 1 --coins independent --goal at-least -n 1 --ties draw");
    assert_eq!(drawn["tie_formula"], "(-p + 1)/(p + 1)");
}

#[test]
fn explaining_names_the_method_and_leaves_the_output_alone() {
    let solve = "solve -a 2 -b 5 -n 1009 --format json";
    let ran = run(&format!("{solve} --explain"));
    assert_eq!(ran.out, text(solve));
    assert_contains(&ran.err, "front");
}

#[test]
fn a_game_that_cannot_end_is_refused_by_every_command() {
    let commands = "solve,simulate,compare,play,lengths,endings,positions,matrix,formula,table,\
        verify --claim true,export --to prism,plot lengths";
    for game in [
        "--moves '(2,2) (4,0)' --goal multiple -n 6 --start 1,1",
        "--steps -1,0 --goal at-least -n 3",
    ] {
        for command in commands.split(',') {
            let ran = run(&format!("{command} {game}"));
            assert_eq!(ran.status, 2, "{command} {game}");
            assert_contains(&ran.err, "never ends");
        }
    }
}
