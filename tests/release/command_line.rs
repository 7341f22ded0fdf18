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
fn csv_keeps_its_columns_and_their_order() {
    for (command, released) in records() {
        let (status, text) = run(&format!("{command} --format csv"));
        assert_eq!(released["status"], status, "{command}");
        assert_eq!(released["csv_header"], text.lines().next().unwrap(), "{command}");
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
