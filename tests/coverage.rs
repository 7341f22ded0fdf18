//! How often the 95% intervals of seeded simulations hold the truth. `--nocapture` shows the rates.
//!
//! The truths are closed forms, so no solver is trusted here.

use chipgame::Context;
use chipgame::report::{self, Document, Format};
use chipgame::study::{self, Command, Request};

const SEEDS: usize = 500;

/// The number of seeds that give an interval for `field`, and of those whose interval holds `truth`.
fn coverage(game: &[(&str, &str)], field: &str, games: u64, truth: f64) -> (usize, usize) {
    let own = [("games", games.to_string()), ("columns", format!("{field}_lower,{field}_upper"))];
    let options = game.iter().map(|&(name, value)| (name, value.into())).chain(own);
    let request = options.fold(Request::new(), |request, (name, x)| request.set(name, x).unwrap());
    let covers = |seed: usize| {
        let (request, mut json) = (request.clone().set("seed", seed).unwrap(), Vec::new());
        let table = study::run(Command::Simulate, &request, &Context::default()).unwrap();
        report::write(&table, &Document::new(Format::Json), &mut json).unwrap();
        let record: serde_json::Value = serde_json::from_slice(&json).unwrap();
        let [lower, upper] =
            ["lower", "upper"].map(|end| record[format!("{field}_{end}")].as_f64());
        Some((lower?..=upper?).contains(&truth))
    };
    let given: Vec<_> = (0..SEEDS).filter_map(covers).collect();
    let covered = given.iter().filter(|&&covers| covers).count();
    println!("{game:?}, {games} games: {covered} of {} cover", given.len());
    (given.len(), covered)
}

fn solo<'a>(steps: &'a str, target: &'a str) -> Vec<(&'a str, &'a str)> {
    vec![("steps", steps), ("players", "1"), ("goal", "at-least"), ("n", target)]
}

#[test]
fn the_intervals_of_a_mean_cover_on_skewed_games() {
    let best_of_three = [("a", "0"), ("b", "1"), ("n", "2"), ("p", "0.01"), ("goal", "at-least")];
    let overtime = "start x = 0; if x == 0 and toss(49/50) { end }; x += 1; if x == 100 { end }";
    for (game, mean) in [
        // Wald's identity, for walks that cannot overshoot: the target over the drift.
        (solo("0@5,1", "1"), 6.0),
        (solo("0,1@50", "1"), 51.0 / 50.0),
        (solo("-1@2,1@3", "1"), 5.0),
        (solo("-20,1@99", "10"), 1000.0 / 79.0),
        (solo("-3,1@9", "10"), 50.0 / 3.0),
        (best_of_three.into(), 2.0 + 2.0 * 0.01 * 0.99),
        (vec![("rules", overtime)], 1.0 + 99.0 / 50.0),
    ] {
        let runs =
            [30, 100, 300, 1000, 3000, 10_000].map(|k| coverage(&game, "sim_rounds", k, mean));
        for (given, covered) in runs {
            // Few intervals show little, so those may miss by two standard errors more.
            let slack = if given < SEEDS / 2 { 0.6 * (given as f64).sqrt() } else { 0.0 };
            assert!(covered as f64 >= 0.9 * given as f64 - slack, "{game:?}: {runs:?}");
        }
        assert!(runs[0].0 == 0 && runs[5].0 > SEEDS * 9 / 10, "{game:?}: {runs:?}");
    }
}

#[test]
fn lengths_that_never_varied_give_no_interval() {
    assert_eq!(coverage(&solo("0,1@999999999", "1"), "sim_rounds", 1000, 1.0).0, 0);
}

/// Each of the first three lies just below Wilson's lower end for a count of 1, 2 or 3.
#[test]
fn the_intervals_of_a_proportion_cover_rare_outcomes() {
    for (p, games) in
        [(0.0017, 100), (0.0054, 100), (0.0102, 100), (0.0155, 100), (0.017, 10), (0.00017, 1000)]
    {
        let text = p.to_string();
        let one_toss = [("a", "0"), ("b", "1"), ("n", "1"), ("p", &text), ("goal", "at-least")];
        for (field, truth) in [("sim_bob", p), ("sim_alice", 1.0 - p)] {
            let (given, covered) = coverage(&one_toss, field, games, truth);
            assert!(given == SEEDS && covered >= SEEDS * 9 / 10, "{field} at {p}: {covered}");
        }
    }
}

/// The limit is 1, and the solver's bounds on the last terms are wider than that.
#[test]
fn a_guessed_limit_is_right_or_absent() {
    for last in [24, 30, 36, 38, 40, 44, 60] {
        let options = [("steps", "-1@2,1"), ("goal", "at-least"), ("of", "alice*2^n")];
        let request = Request::new().set("n", format!("1..{last}")).unwrap();
        let request =
            options.into_iter().fold(request, |request, (k, x)| request.set(k, x).unwrap());
        let (table, mut json) =
            (study::run(Command::Guess, &request, &Context::default()), Vec::new());
        report::write(&table.unwrap(), &Document::new(Format::Json), &mut json).unwrap();
        let rows: serde_json::Value = serde_json::from_slice(&json).unwrap();
        let limit = rows[0].get("limit").unwrap().as_f64();
        assert!(limit.is_none_or(|limit| (limit - 1.0).abs() < 0.01), "{rows}");
    }
}
