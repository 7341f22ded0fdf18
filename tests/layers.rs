//! No two folders or files that lie side by side import each other, directly or through others.
//! A `pub use` only keeps a public path, and tests may use anything, so neither counts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The modules whose parts are held to the rule. The first is the crate itself.
const LAYERED: &[&[&str]] = &[&[], &["study"], &["solve"], &["report"]];
const MOST_FILES: usize = 14;

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn inline_paths(source: &str) -> impl Iterator<Item = &str> {
    let code = source.lines().filter(|line| !line.contains("//") && !line.contains("use "));
    let words =
        code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !":_".contains(c)));
    words.filter(|word| word.starts_with("crate::") || word.starts_with("super::"))
}

/// Each module's path with the path of each thing that it imports from the crate.
fn imports() -> Vec<(Vec<String>, Vec<String>)> {
    let (root, mut imports) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    for file in files(&root) {
        let module = file.strip_prefix(&root).unwrap().with_extension("");
        let module = module.iter().map(|part| part.to_str().unwrap().to_owned());
        let module: Vec<_> = module.filter(|part| part != "mod").collect();
        if module.iter().any(|part| part.starts_with("test")) {
            continue;
        }
        let source = fs::read_to_string(&file).unwrap();
        let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let statements = source.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap());
        for statement in statements.chain(inline_paths(source)) {
            let (stem, leaves) = statement.split_once('{').unwrap_or(("", statement));
            for leaf in leaves.trim_end_matches('}').split(',') {
                let mut path = module.clone();
                for (place, part) in format!("{stem}{}", leaf.trim()).split("::").enumerate() {
                    match part {
                        "crate" => path.clear(),
                        "super" => drop(path.pop()),
                        "self" => {}
                        _ if place == 0 => break,
                        _ => path.push(part.into()),
                    }
                }
                imports.push((module.clone(), path));
            }
        }
    }
    imports
}

#[test]
fn no_folders_import_each_other() {
    let imports = imports();
    for parent in LAYERED {
        let part = |path: &[String]| {
            path.get(parent.len()).filter(|_| path[..parent.len()] == **parent).cloned()
        };
        let mut uses = BTreeMap::<_, BTreeSet<_>>::new();
        for (from, to) in imports.iter().filter_map(|(from, to)| part(from).zip(part(to))) {
            uses.entry(from.clone()).or_default().extend((from != to).then_some(to));
        }
        assert!(uses.len() > 3, "{parent:?} should have parts");
        // Taking away what rests on nothing that is left leaves just the circles and their users.
        while let Some(lowest) =
            uses.iter().find(|(_, used)| used.iter().all(|to| !uses.contains_key(to)))
        {
            uses.remove(&lowest.0.clone());
        }
        assert!(uses.is_empty(), "there is a circle in {parent:?}: {uses:#?}");
    }
}

#[test]
fn tables_and_their_writers_know_nothing_of_the_engine() {
    let plain =
        ["table", "report", "number", "format", "lexer", "error", "context", "progress", "clock"];
    for (from, to) in imports().iter().filter(|(from, _)| plain.contains(&&*from[0])) {
        let is_engine = to.len() > 1 && to[0] != from[0] && !plain.contains(&&*to[0]);
        assert!(!is_engine, "{from:?} imports {to:?}");
    }
}

#[test]
fn no_folder_has_more_files_than_one_can_look_over() {
    let mut counts = BTreeMap::<_, usize>::new();
    for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        *counts.entry(file.parent().unwrap().to_owned()).or_default() += 1;
    }
    counts.retain(|_, count| *count > MOST_FILES);
    assert!(counts.is_empty(), "{counts:?}");
}
