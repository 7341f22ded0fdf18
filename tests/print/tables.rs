//! Tables in each markup.

use super::*;

#[test]
fn constant_default_columns_go_to_the_caption_unless_there_is_none() {
    let table = text("table -a 2 -b 5 -n 7,9 -p 0.3 --caption Odds --format latex");
    assert_contains(&table, r"\caption{Odds. $a = 2$, $b = 5$, $m = n$, $p = 0.3$.}");
    assert_contains(&table, "\n$n$ & Alice & Bob & Mean rounds \\\\");
    for keeping in ["--bare", "--columns a,b,m,n,p,alice"] {
        let table = text(&format!("table -a 2 -b 5 -n 7,9 --format latex {keeping}"));
        assert_contains(&table, "$a$ & $b$ & $m$ & $n$ & $p$ & Alice");
        assert!(!table.contains("caption"), "{table}");
    }
}

#[test]
fn an_exact_table_has_a_row_of_fractions_for_each_game() {
    let table = text("table -n 3..9 --exact --format latex");
    let body = table.split_once("\\endfoot").unwrap().1;
    assert_eq!(body.matches("\\\\").count(), 84);
    assert_contains(
        body,
        r"1 & 2 & 7 & $\frac{127}{250}$ & $\frac{123}{250}$ & $\frac{2403}{500}$",
    );
}

#[test]
fn a_bare_table_is_only_the_tabular_and_warns_if_it_cannot_fit() {
    let ran = run("table -n 4 --columns a,b --bare --format latex");
    let lines: Vec<_> = ran.out.lines().filter(|line| !line.starts_with('%')).collect();
    assert_eq!((lines[0], lines[lines.len() - 1]), (r"\begin{tabular}{rr}", r"\end{tabular}"));
    assert_eq!(ran.err, "");
    assert_contains(&run("table -n 29 --pivot a,b --bare --format latex").err, "wider");
    assert_contains(
        &run("table -n 29 --columns a,b --bare --format typst").err,
        "leave out --bare",
    );
}

#[test]
fn only_the_users_own_words_are_raw() {
    let table = "table -n 3 --columns 'alice as \"$P_n$\", sim_alice*1' --seed 1 --caption '$x$'";
    let raw = text(&format!("{table} --raw --format latex"));
    assert_contains(&raw, r"\caption{$x$}");
    assert_contains(&raw, r"$P_n$ & $\mathrm{sim\_alice} \cdot 1$");
    assert_contains(&text(&format!("{table} --format latex")), r"\$P\_n\$ & ");
}

#[test]
fn nothing_is_added_to_a_raw_caption_so_constant_columns_stay() {
    let table = text("table -a 2 -b 5 -n 7,9 --ties last --raw --caption 'Odds' --format latex");
    assert_contains(&table, r"\caption{Odds}");
    assert_contains(&table, "$a$ & $b$ & $m$ & $n$ & $p$ & Alice");
}

#[test]
fn a_caption_that_is_a_sentence_gets_no_second_full_stop() {
    let table = text("table -a 2 -b 5 -n 7,9 --caption 'With 2 players.' --format typst");
    assert_contains(&table, "[#(\"With 2 players.\"); $a = 2$, ");
}

#[test]
fn a_markdown_caption_opens_no_list_rule_or_code() {
    for (caption, line) in [
        ("1. Odds", r"1\. Odds"),
        ("12) Odds", r"12\) Odds"),
        ("- x", r"\- x"),
        ("+ x", r"\+ x"),
        ("---", r"\---"),
        ("    code", "code"),
        ("1.5 times", "1.5 times"),
    ] {
        let table = text(&format!("table -n 3 --caption '{caption}' --format markdown"));
        assert_eq!(table.lines().next(), Some(line));
    }
}

#[test]
fn a_character_that_pdflatex_may_lack_gets_a_warning() {
    assert_contains(&run("table -n 3 --caption 中 --format latex").err, "U+4E2D");
    assert_eq!(run("table -n 3 --caption 'Dąbrowski, « χ » in ℤ' --format latex").err, "");
}

#[test]
fn numeric_csv_has_decimals_only() {
    let table = "table -a 1 -b 2 -n 7 -p 1/2 --columns p,alice_exact --format csv";
    assert_eq!(text(table), "p,alice_exact\n0.5,127/250\n");
    assert_eq!(text(&format!("{table} --numeric")), "p,alice_exact\n0.5,0.508\n");
    let pivot = text("table -a 1 -b 2 -n 3 -p 1/4,1/2 --pivot n,p --columns a --numeric");
    assert_eq!(pivot, "n\\p,0.25,0.5\n3,1,1\n");
}

#[test]
fn a_very_long_table_is_set_in_parts_that_lose_no_row() {
    let table = text("table -n 210 --columns index --caption All --format latex");
    let rows = table.lines().filter_map(|line| line.strip_suffix(r" \\")?.parse::<u64>().ok());
    assert!(rows.eq(1..=209 * 208 / 2));
    assert_eq!(table.matches(r"\end{longtable}").count(), 2);
}

#[test]
fn settings_that_the_format_cannot_follow_are_refused() {
    assert_refused(
        "table -n 3 --numeric --format json | --numeric is for CSV
         table -n 3 --bare                  | --bare is for LaTeX and Typst
         table -n 3 --label 'a}b' -o x.tex  | --label",
    );
}

#[test]
fn decimal_points_line_up_in_every_format_for_people() {
    let table = "table -a 1 -b 2 -n 300,3000 --columns n,rounds --format";
    for format in ["text", "markdown"] {
        let table = text(&format!("{table} {format}"));
        let points = table.lines().filter_map(|line| line.chars().position(|c| c == '.'));
        assert!(matches!(points.collect::<Vec<_>>()[..], [x, y] if x == y), "{table}");
    }
    assert_contains(&text(&format!("{table} markdown")), "2252.00902\u{2007} |");
    assert_contains(&text(&format!("{table} latex")), r"2252.00902\phantom{0} \\");
    assert_contains(&text(&format!("{table} typst")), "[2252.00902#hide(\"0\")]");
}

#[test]
fn a_mean_has_the_places_that_were_asked_for_or_a_note() {
    let race = "table --steps 0@999,1 --players 1 --goal at-least --float --columns rounds";
    // Each chip takes a thousand rounds on average.
    let ran = run(&format!("{race} -n 3 --digits 6"));
    assert_eq!((&*ran.out, &*ran.err), ("     rounds\n3000.000000\n", ""));
    let ran = run("table -a 1 -b 2 -n 3000 --columns rounds --digits 12");
    assert_contains(&ran.out, "2252.009017");
    assert_contains(&ran.err, "fewer than 12 places");
}

#[test]
fn a_spreadsheet_takes_no_limit_or_formula_for_its_own() {
    let difference = text("table -a 2 -b 5 -n 1009 --columns alice+bob-1 --format csv");
    assert_eq!(difference, "alice+bob-1\n0.0000000000\n");
    assert_contains(&text("formula -a 1 -b 2 -n 4 --format csv"), ",(-2*p^3 + 3*p^2 - 2*p + 1),");
}

#[test]
fn people_see_the_shortest_formula_and_programs_the_expanded_one() {
    let formula = "formula -a 1 -b 2 -n 5 --columns alice";
    assert_contains(&text(formula), "/(1 - p^5*q^5)\n\nwhere q = 1 - p\n");
    assert_contains(&text(&format!("{formula} --format latex")), "{1 - p^{5}q^{5}}");
    assert_contains(&text(&format!("{formula} --format typst")), "where $q = 1 - p$");
    assert_contains(&text(&format!("{formula} --format json")), "(p^10 - 5*p^9 + 10*p^8");
    let own_q = text("formula --moves '(1,-1)@p (-1,1)@1-p' --goal at-least -n q --let q=2");
    assert_contains(&own_q, "alice = p^2/(2*p^2 - 2*p + 1)");
}

#[test]
fn a_symbolic_matrix_shows_p() {
    let matrix = "matrix --steps 1@p,2@1-p --goal at-least -n 2 --symbolic --format";
    // From the start: both roll 1; Alice rolls 2; or Bob alone does.
    assert_contains(&text(&format!("{matrix} csv")), "\"(0,0)\",0,p^2,(-p + 1),(-p^2 + p)\n");
    assert_contains(&text(&format!("{matrix} latex")), "$0$ & $p^{2}$ & $1 - p$ & $p - p^{2}$");
    assert_contains(&text(&format!("{matrix} text")), "0 < p < 1");
    assert_refused("matrix --steps 1,ceil(p) --goal at-least -n 3 --symbolic | weights only");
}

#[test]
fn positions_can_be_had_in_order() {
    let ruin = "positions --moves '(1,-1) (-1,1)' --goal at-least -n 4 --start 2,2 --format csv";
    let sorted = |how| text(&format!("{ruin} --columns alice_chips,alice_exact --sort {how}"));
    assert_eq!(sorted("alice_chips"), "alice_chips,alice_exact\n1,1/4\n2,1/2\n3,3/4\n");
    assert_eq!(sorted("bob --descending"), sorted("alice_chips"));
    assert_refused("positions -a 1 -b 2 -n 5 --sort chips | alice_chips, bob_chips");
}

#[test]
fn a_stored_answer_is_written_as_the_original() {
    use chipgame::report::{Document, Format, restore, store, write};
    use chipgame::study::{self, Request};

    for command in ["solve", "compare", "lengths", "formula", "matrix", "reach", "table"] {
        let command: study::Command = command.parse().unwrap();
        let settings = [("a", 1), ("b", 2), ("n", 5), ("games", 100), ("seed", 1)];
        let taken = settings.into_iter().filter(|(name, _)| command.takes(name));
        let request =
            taken.fold(Request::new(), |request, (name, x)| request.set(name, x).unwrap());
        let original = study::run(command, &request, &Default::default()).unwrap();
        let copy = restore(&store(&restore(&store(&original)).unwrap())).unwrap();
        for &format in Format::ALL {
            let [original, copy] = [&original, &copy].map(|table| {
                let mut text = Vec::new();
                write(table, &Document::new(format), &mut text).unwrap();
                String::from_utf8(text).unwrap()
            });
            assert_eq!(copy, original, "{command} as {format}");
        }
    }
}
