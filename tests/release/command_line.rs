//! JSON keys, CSV columns, exit statuses and seeded counts.

use std::process::Command;

use serde_json::Value;

/// The exit status and the output of a command, run in an empty folder.
fn run(arguments: &str) -> (i64, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_chipgame"));
    let done =
        command.args(shlex::split(arguments).unwrap()).current_dir(&folder).output().unwrap();
    (done.status.code().unwrap().into(), String::from_utf8(done.stdout).unwrap())
}

fn records() -> impl Iterator<Item = (String, Value)> {
    concat!(include_str!("records.jsonl"), include_str!("records-2.jsonl")).lines().map(|line| {
        let record: Value = serde_json::from_str(line).unwrap();
        (record["command"].as_str().unwrap().to_owned(), record)
    })
}

fn rows(text: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect()
}

/// Keys may be added. Estimates may move within the accuracy that the manual promises.
fn assert_keeps(found: &Value, released: &Value, key: &str, command: &str) {
    let is_free = ["version", "reason"].contains(&key) || key == "method" && released != "exact";
    match released {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            let found = found.get(key).unwrap_or_else(|| panic!("{command}: {key} is gone"));
            assert_keeps(found, value, key, command);
        }),
        Value::Array(rows) => {
            assert_eq!(found.as_array().map(Vec::len), Some(rows.len()), "{command}");
            (0..rows.len()).for_each(|row| assert_keeps(&found[row], &rows[row], key, command));
        }
        Value::Number(number) if number.is_f64() => {
            let (found, released) = (found.as_f64().unwrap_or(f64::NAN), number.as_f64().unwrap());
            let close = (found - released).abs() <= 2e-9 * released.abs().max(1.0);
            assert!(close, "{command}: {key} was {released}, and is {found}");
        }
        Value::String(_) if is_free => assert!(found.is_string(), "{command}: {key}"),
        _ => assert_eq!(found, released, "{command}: {key}"),
    }
}

#[test]
fn json_keeps_its_keys_and_values() {
    for (command, released) in records() {
        let (status, text) = run(&format!("{command} --format json"));
        assert_eq!(released["status"], status, "{command}");
        assert_keeps(&serde_json::from_str(&text).unwrap(), &released["json"], "", &command);
    }
}

#[test]
fn csv_keeps_its_columns_but_for_fractions_that_were_not_asked_for() {
    for (command, released) in records() {
        let (status, text) = run(&format!("{command} --format csv"));
        assert_eq!(released["status"], status, "{command}");
        let header: Vec<_> = text.lines().next().unwrap().split(',').collect();
        for name in released["csv_header"].as_str().unwrap().split(',') {
            let is_fraction = name.ends_with("_exact") || name.contains('/');
            let was_asked = !is_fraction || command.contains("exact");
            assert_eq!(header.contains(&name), was_asked, "{command}: {name}");
        }
        assert_eq!(rows(&text).len(), released["json"].as_array().map_or(1, Vec::len), "{command}");
    }
}

#[test]
fn commands_keep_their_exit_statuses() {
    for row in
        [include_str!("statuses.csv"), include_str!("statuses-2.csv")].into_iter().flat_map(rows)
    {
        assert_eq!(run(&row[1]).0.to_string(), row[0], "{}", &row[1]);
    }
}

#[test]
fn seeds_keep_their_counts_on_any_number_of_threads() {
    for (row, threads) in
        rows(include_str!("counts.csv")).iter().flat_map(|row| [(row, 1), (row, 3)])
    {
        let command = format!("{} --threads {threads} --format json", &row[0]);
        let found: Value = serde_json::from_str(&run(&command).1).unwrap();
        for (column, key) in [(1, "alice_wins"), (2, "bob_wins"), (3, "sim_rounds")] {
            assert_eq!(found[key].as_f64(), row[column].parse().ok(), "{command}: {key}");
        }
    }
}

#[test]
fn commands_keep_their_options() {
    for row in rows(include_str!("options.csv")) {
        let help = run(&format!("{} --help", &row[0])).1;
        let listed: Vec<_> =
            help.lines().flat_map(|line| line.trim().split([' ', ',']).take(3)).collect();
        for option in row[1].split(' ') {
            assert!(listed.contains(&option), "{} has lost {option}", &row[0]);
        }
    }
}

#[test]
fn lengths_keep_their_counts_for_a_seed() {
    let lengths = "lengths --steps d6-4 --goal at-least --floor 0 --up-to 20 --seed 1 --columns round,sim_ended --format csv";
    for (rest, last) in
        [("-n 12 --games 2000", "20,0.0280000000"), ("-n 18 --games 1e4", "20,0.0005000000")]
    {
        assert_eq!(run(&format!("{lengths} {rest}")).1.lines().last(), Some(last));
    }
}

/// Rules and scripts that were written before a field or a function came may use its name.
#[test]
fn new_names_give_way_to_those_of_users() {
    let always_taken = concat!(include_str!("fields.txt"), " rules rounds_lower rounds_upper");
    let fields = chipgame::study::fields().map(|field| field.name().to_owned());
    let new = fields.filter(|name| !always_taken.split_whitespace().any(|taken| taken == name));
    for name in new.chain(["gcd".into()]) {
        for game in [
            format!("--steps d6 --goal at-least -n {name} --let {name}=7 --columns {name}"),
            format!("--rules 'let {name} = 7; start x = {name}; end' --columns {name}"),
            format!("--rules 'start x = 0; end {name}' --columns 'floor(7*{name})'"),
        ] {
            assert_eq!(
                run(&format!("table {game} --format csv")).1.lines().last(),
                Some("7"),
                "{game}"
            );
        }
    }
}
