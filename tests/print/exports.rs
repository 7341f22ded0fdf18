//! Exports. Storm, SciPy and Graphviz read them in `tests/consumers`.

use chipgame::report::Language;
use chipgame::{Context, ErrorKind, Game, Progress};

use super::*;

#[test]
fn a_matrix_names_each_state() {
    let matrix = text("export --steps 1,2 --goal at-least -n 2 --ties draw --to mtx");
    let lines: Vec<_> = matrix.lines().skip_while(|line| !line.starts_with("% state")).collect();
    let states = [
        "% state 1: (0,0)",
        "% state 2: (1,1)",
        "% state 3: alice",
        "% state 4: bob",
        "% state 5: draw",
    ];
    let moves = ["1 2 0.25", "1 3 0.25", "1 4 0.25", "1 5 0.25", "2 5 1.0"];
    assert_eq!(
        lines,
        [&states[..], &["5 5 8"], &moves, &["3 3 1.0", "4 4 1.0", "5 5 1.0"]].concat()
    );
}

#[test]
fn a_misleading_ending_is_refused() {
    let export = |file| run(&format!("export -a 1 -b 2 -n 4 --to dot -o {file}"));
    assert_eq!([export("x.svg").status, export("x.mtx").status], [2, 2]);
    assert_eq!(export("x.gv").err + &export("x.txt").err, "");
}

#[test]
fn an_export_heeds_its_context() {
    let model = Game::new(2, 5, 1999, 1999).unwrap();
    let error = model.export(Language::Mtx, &Context::default().memory(2_000_000)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert_contains(&error.to_string(), "MB of memory");
    let cancelled =
        Context::default().progress(Progress::new(|_| std::ops::ControlFlow::Break(())));
    assert_eq!(model.export(Language::Dot, &cancelled).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn what_cannot_be_exported_is_refused() {
    assert_refused(
        "export --steps -1,1 --goal at-least -n 3 --to prism | --floor
         export -a 2 -b 5 -n 100003 --to mtx                 | --to prism
         export -a 2 -b 5 -n 11                              | --to is missing",
    );
}

#[test]
fn prisms_literals_fit_a_double() {
    let model =
        text("export --steps 1@10^400,2@3*10^400+1 --players 1 --goal multiple -n 3 --to prism");
    let probability = |line: &str| {
        let (top, bottom) =
            line.split_once(" : (")?.0.trim_start_matches([' ', '+']).split_once('/')?;
        Some(top.parse::<f64>().ok()? / bottom.parse::<f64>().ok()?)
    };
    let probabilities: Vec<_> = model.lines().filter_map(probability).collect();
    assert!(
        matches!(probabilities[..], [x, y] if (x - 0.25).hypot(y - 0.75) < 1e-15),
        "{probabilities:?}"
    );
}

#[test]
fn totals_beyond_prisms_integers_get_a_note() {
    let export =
        |fall| run(&format!("export --steps {fall},5 --steps 1 --goal at-least -n 5 --to prism"));
    assert_contains(&export(-1_000_000_000).err, "32 bits");
    assert_contains(&export(-1_000_000_000).out, "64 bits");
    assert_eq!(export(-100_000_000).err, "");
}

#[test]
fn a_long_comment_is_folded() {
    let matrix = text("export --steps 1@10^1100,2 --goal at-least -n 2 --to mtx");
    assert!(matrix.lines().all(|line| line.len() <= 1024));
    assert_contains(&matrix.replace("\n% ", ""), &"0".repeat(1100));
}

#[test]
fn prisms_keywords_are_no_labels() {
    for word in ["maxmax", "maxmin", "minmax", "minmin", "Pmaxmin"] {
        let model = text(&format!("export --rules 'if toss(1/2) {{ end {word} }}' --to prism"));
        assert_contains(&model, &format!("label \"outcome_1\" = s=1; // {word}"));
    }
}
