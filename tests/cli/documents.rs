//! The manual, the help and the shipped tables and figures show what the program really does.

use std::fs;
use std::path::PathBuf;

use super::*;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// In a `console` block, each `$ chipgame` line is followed by all that it prints.
#[test]
fn transcripts_are_real() {
    let pages = fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.is_file()).chain([in_project("README.md")]);
    let (folder, mut checked) = (tempfile::tempdir().unwrap(), 0);
    fs::create_dir_all(folder.path().join("examples/rules")).unwrap();
    for file in fs::read_dir(in_project("examples/rules")).unwrap().map(|entry| entry.unwrap()) {
        fs::copy(file.path(), folder.path().join("examples/rules").join(file.file_name())).unwrap();
    }
    for page in pages.map(|path| fs::read_to_string(path).unwrap()) {
        let blocks =
            page.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
        for transcript in blocks.flat_map(|block| block.split("\n$ chipgame ").skip(1)) {
            // A backslash continues the command; in the output it is LaTeX's end of a row.
            let mut ends = transcript.match_indices('\n').map(|(at, _)| at);
            let end = ends.find(|&at| !transcript[..at].ends_with('\\'));
            let (arguments, shown) = transcript.split_at(end.unwrap_or(transcript.len()));
            let shown = shown.strip_prefix('\n').unwrap_or(shown);
            let ran = run_in(folder.path(), &arguments.replace("\\\n", ""));
            assert_eq!((ran.out + &ran.err).trim_end(), shown.trim_end(), "{arguments}");
            checked += 1;
        }
    }
    assert!(checked > 10);
}

#[test]
fn the_examples_in_the_help_run() {
    let folder = tempfile::tempdir().unwrap();
    for name in chipgame::study::Command::ALL
        .iter()
        .map(ToString::to_string)
        .chain(["plot", "export", "completions"].map(String::from))
    {
        let help = finish(command(&format!("{name} --help")).env("COLUMNS", "80")).out;
        assert!(help.lines().all(|line| line.len() <= 80), "{help}");
        let examples: Vec<_> =
            help.lines().filter_map(|line| line.strip_prefix("  chipgame ")).collect();
        assert!(!examples.is_empty(), "{name}");
        for example in examples {
            let (ran, is_false) = (run_in(folder.path(), example), example.contains("as-printed"));
            assert_eq!(ran.status, i32::from(is_false), "{example}: {}", ran.err);
        }
    }
}

#[test]
fn shipped_tables_and_figures_are_current() {
    let folder = tempfile::tempdir().unwrap();
    for subfolder in ["data/tables", "docs/figures"] {
        fs::create_dir_all(folder.path().join(subfolder)).unwrap();
    }
    let script = fs::read_to_string(in_project("data/remake.sh")).unwrap().replace("\\\n", "");
    for arguments in script.lines().filter_map(|line| line.strip_prefix("chipgame ")) {
        assert_eq!(run_in(folder.path(), arguments).status, 0, "{arguments}");
    }
    let shipped =
        ["data/tables", "docs/figures"].map(|path| fs::read_dir(in_project(path)).unwrap());
    for path in shipped.into_iter().flatten().map(|entry| entry.unwrap().path()) {
        let remade = folder.path().join(path.strip_prefix(in_project("")).unwrap());
        assert!(
            fs::read(&path).unwrap() == fs::read(remade).unwrap(),
            "run data/remake.sh for {path:?}"
        );
    }
}

#[test]
fn the_reference_lists_every_field() {
    let (help, reference) =
        (text("table --help"), fs::read_to_string(in_project("docs/output.md")).unwrap());
    let fields = help.split_once("Fields:").unwrap().1.split_once("Expressions:").unwrap().0;
    assert!(fields.split_whitespace().count() > 30);
    for field in fields.split_whitespace() {
        // The other players' fields are listed as Alice's.
        let players = ["bob", "carol", "dave", "erin", "frank"];
        let hers =
            players.iter().fold(field.to_owned(), |name, player| name.replace(player, "alice"));
        assert!(
            [field, &hers].iter().any(|name| reference.contains(&format!("`{name}`"))),
            "{field}"
        );
    }
}

#[test]
fn the_manual_names_every_option() {
    let pages = ["commands", "games", "output"].map(|page| format!("docs/{page}.md"));
    let manual = pages.map(|page| fs::read_to_string(in_project(&page)).unwrap()).concat();
    let settings = chipgame::study::Command::ALL.iter().flat_map(|command| command.settings());
    for name in settings.map(|setting| setting.name()).filter(|&name| name != "statement") {
        assert_contains(&manual, &format!("`{}{name}", if name.len() == 1 { "-" } else { "--" }));
    }
}

#[test]
fn the_classic_problems_have_the_values_in_the_tutorial() {
    let tutorial = fs::read_to_string(in_project("docs/tutorial.md")).unwrap();
    let table = tutorial.split_once("## Classic problems").unwrap().1;
    let rows: Vec<_> = table.lines().filter(|line| line.contains("| `--")).collect();
    assert!(rows.len() > 5);
    for row in rows {
        let cells: Vec<_> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let answer = text(&format!("solve --goal at-least {}", cells[2]));
        let line = answer.lines().rfind(|line| line.to_lowercase().contains(cells[3])).unwrap();
        assert!(line.split_whitespace().any(|word| word == cells[4]), "{row}: {line}");
    }
}

#[test]
fn the_links_of_the_manual_lead_somewhere() {
    let pages = fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.is_file());
    for page in pages.chain(["README.md", "CHANGELOG.md", "data/README.md"].map(in_project)) {
        let words = fs::read_to_string(&page).unwrap();
        let links = words.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?}: {link}");
            let has_anchor = |words: String| {
                let mut headings = words.lines().filter_map(|line| line.split_once("## "));
                headings.any(|(_, title)| {
                    title.to_lowercase().replace('`', "").replace(' ', "-") == anchor
                })
            };
            assert!(anchor.is_empty() || has_anchor(fs::read_to_string(target).unwrap()), "{link}");
        }
    }
}
