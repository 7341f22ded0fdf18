//! More than who wins: the spread, `play`, `endings`, `positions`, `matrix` and `lengths`.

use super::*;

const GAMES: [&str; 3] = [
    "-a 2 -b 5 -m 7 -n 11 -p 1/3",
    "--steps d4 --players 3 --goal at-least -n 7 --ties draw",
    "--steps -1,2 --floor 0 --goal at-least -n 5 --start 0,2",
];

fn sum<'a>(rows: impl IntoIterator<Item = &'a Value>, field: &str) -> f64 {
    rows.into_iter().map(|row| number(row, field)).sum()
}

#[test]
fn the_spread_of_the_length_is_known() {
    assert_eq!(
        run("verify -a 1 -b n-1 -n 3..20 --claim 'rounds_variance == n*(n-1)*(n-2)/3'").status,
        0
    );
    // The root of 263, over 16, by mpmath.
    let series = "solve --goal at-least -a 0 -b 1 -n 4 --columns rounds_variance_exact,rounds_sd";
    assert_eq!(rows(&format!("{series} --digits 30")), "263/256,1.013579671264178423390167698329");
    let played = json(
        "simulate --goal at-least -a 0 -b 1 -n 4 --seed 1 --columns sim_rounds_lower,sim_rounds_upper,sim_rounds_sd",
    );
    let width = number(&played, "sim_rounds_upper") - number(&played, "sim_rounds_lower");
    assert!(
        (number(&played, "sim_rounds_sd") - 1.01358).abs() < 3e-3
            && (width / 3.973e-3 - 1.0).abs() < 0.01
    );
}

#[test]
fn a_played_game_follows_the_rules_to_its_end() {
    for seed in 1..20 {
        let game = format!("--steps -1,2 --floor 0 --goal at-least -n 6 --ties draw --seed {seed}");
        let (turns, mut chips) = (records(&format!("play {game}")), [0.0; 2]);
        for (round, turn) in (1..).zip(&turns) {
            for (chips, player) in chips.iter_mut().zip(["alice", "bob"]) {
                let step = number(turn, &format!("{player}_step"));
                *chips = (*chips + step).max(0.0);
                assert!(
                    [-1.0, 2.0].contains(&step)
                        && *chips == number(turn, &format!("{player}_chips"))
                );
            }
            let winner = [[None, Some("bob")], [Some("alice"), Some("draw")]]
                [usize::from(chips[0] >= 6.0)][usize::from(chips[1] >= 6.0)];
            assert_eq!((&turn["round"], turn["winner"].as_str()), (&round.into(), winner));
            assert_eq!(winner.is_some(), round == turns.len());
        }
        assert_eq!(json(&format!("simulate {game} --games 1"))["sim_rounds"], turns.len() as f64);
    }
    let cut = run("play --steps 1 --goal at-least -n 9 --max-rounds 3 --format csv");
    assert_eq!(cut.out.lines().last(), Some("3,1,3,1,3,"));
    assert!(cut.err.contains("unfinished after 3 rounds") && cut.err.contains("--seed "));
}

#[test]
fn endings_add_up_to_the_odds() {
    for game in GAMES {
        let (endings, odds) = (records(&format!("endings {game}")), json(&format!("solve {game}")));
        for (winner, field) in
            [("alice", "alice"), ("bob", "bob"), ("carol", "carol"), ("draw", "tie")]
        {
            let own: Vec<_> = endings.iter().filter(|ending| ending["winner"] == winner).collect();
            if !own.is_empty() || winner == "alice" {
                assert!((sum(own, "chance") - number(&odds, field)).abs() < 1e-12, "{game}");
            }
        }
        assert!((sum(&endings, "chance") - 1.0).abs() < 1e-12);
    }
    let passing = "endings --steps d6 --players 1 --goal at-least -n 101 --columns alice_chips,chance --digits 4";
    assert_eq!(rows(passing), "101,0.2857 102,0.2381 103,0.1905 104,0.1429 105,0.0952 106,0.0476");
}

#[test]
fn visits_add_up_to_the_mean_and_the_start_has_the_odds() {
    for game in GAMES {
        let (positions, odds) =
            (records(&format!("positions {game}")), json(&format!("solve {game}")));
        for field in ["alice_exact", "bob_exact", "rounds_exact"] {
            assert!(odds[field].is_string() && positions[0][field] == odds[field], "{game}");
        }
        assert!((sum(&positions, "visits") - number(&odds, "rounds")).abs() < 1e-11, "{game}");
    }
    // From k of 4 chips a fair gambler wins with chance k/4, after k (4 - k) rounds on average.
    let ruin = "positions --moves '(1,-1) (-1,1)' --start 1,3 --goal at-least -n 4";
    assert_eq!(
        rows(&format!("{ruin} --columns alice_chips,alice_exact,rounds_exact")),
        "1,1/4,3 2,1/2,4 3,3/4,3"
    );
    assert_eq!(
        rows(&format!("{ruin} --columns alice --float --digits 20")).split(' ').next(),
        Some("0.25000000000000000000")
    );
}

#[test]
fn a_matrix_is_square_and_labelled() {
    let expected = "from,(0),(1),alice\n(0),0,1/3,2/3\n(1),0,0,1\nalice,0,0,1\n";
    assert_eq!(
        text("matrix --steps d3 --players 1 --goal at-least -n 2 --exact --format csv"),
        expected
    );
    assert_eq!(json("matrix -a 1 -b 2 -n 3 -p 1/3")[0]["(1,2)"], "1/3");
}

#[test]
fn lengths_are_summed_and_simulated() {
    let series = "lengths --goal at-least -a 0 -b 1 -n 4";
    let rounds = records(&format!("{series} --games 1e5 --seed 1"));
    let ended: Vec<_> = rounds.iter().map(|round| round["ended_exact"].as_str().unwrap()).collect();
    assert_eq!(ended, ["0", "0", "0", "1/8", "3/8", "11/16", "1"]);
    assert!(
        rounds.iter().all(|round| (number(round, "sim_bob") - number(round, "bob")).abs() < 0.005)
    );
    let played = json("simulate --goal at-least -a 0 -b 1 -n 4 --games 1e5 --seed 1");
    assert!((sum(&rounds, "sim_alice") - number(&played, "sim_alice")).abs() < 1e-12);
    assert_eq!(rounds[6]["sim_ended"], 1.0);
    let cut = records(&format!("{series} --games 100 --seed 1 --max-rounds 5"));
    assert!(cut[4]["sim_ended"].is_number() && cut[5]["sim_ended"].is_null());
    // One player rolls until a six, and (5/6)^k falls below 0.005 at k = 30.
    assert_eq!(records("lengths --steps 0@5,1 --players 1 --goal at-least -n 1").len(), 30);
}

#[test]
fn a_table_ranges_over_games_and_seeds() {
    let table = records("table -a 2 -b 5 -n 11 --games 10..1000:*10 --seed 1..2");
    let settings: Vec<_> =
        table.iter().map(|row| format!("{} {}", row["games"], row["seed"])).collect();
    assert_eq!(settings, ["10 1", "10 2", "100 1", "100 2", "1000 1", "1000 2"]);
    assert_eq!(
        table[5]["sim_alice"],
        json("simulate -a 2 -b 5 -n 11 --games 1000 --seed 2")["sim_alice"]
    );
}

#[test]
fn reach_lists_the_positions() {
    // By Theorem 1.1, just (a,a) and (b,b) are missing.
    assert_eq!(rows("reach -a 2 -b 5 -n 11 --list unreachable"), "2,2,false, 5,5,false,");
    assert_eq!(rows("reach -a 1 -b 2 -n 3 --list"), "0,0,true,alice 1,2,true, 2,1,true,");
    assert_eq!(records("reach -a 2 -b 5 -n 11 --list all").len(), 121);
}
