//! `table`.

use dashu_ratio::RBig;

use super::*;

#[test]
fn prints_oeis_a265919() {
    let terms = rows(
        "table --coins independent --goal at-least -a 1 -b 2 -n 1..26 --exact --columns 'n,bob*4^(n-1)'",
    );
    assert!(
        terms.starts_with("1,0 2,1 3,3 4,17 5,71 6,301 ") && terms.ends_with(" 26,449398016848261")
    );
}

#[test]
fn digits_are_rounded_correctly_however_many() {
    // 33/62 = 0.5(322580645161290), 109/31 = 3.(516129032258064).
    let alice = "0.53225806451612903225806451612903225806451612903226";
    let rounds = "3.51612903225806451612903225806451612903225806451613";
    assert_eq!(
        rows("table -a 1 -b 2 -n 5 --columns alice,rounds --digits 50"),
        format!("{alice},{rounds}")
    );
    assert_eq!(rows("table -a 1 -b 2 -n 5 --columns rounds --digits 11"), "3.51612903226");
    // Alice has 5/8 and Bob 3/8, which are ties at two places and go to the even digit.
    assert_eq!(rows("table -a 2 -b 6 -m 8 -n 12 --columns alice,bob --digits 2"), "0.62,0.38");
    assert_eq!(
        rows("table -a 1 -b 2 -n 5 --columns alice_lower,alice_upper --digits 3"),
        "0.532,0.533"
    );
    // The bounds on the mean settle more than the usual nine digits.
    let row = rows("table -a 2 -b 5 -n 100003 --columns alice,rounds --digits 8");
    assert!(row.starts_with("0.50001575,58321.94729"), "{row}");
}

#[test]
fn decimals_from_bounds_are_the_rounded_fractions() {
    let games = "table -n 3..12 -m n..n+1 -p 1/2,1/7";
    let columns = "--columns 'alice,bob,rounds,(alice-1/2)*n,method'";
    let fractions = rows(
        &format!("{games} {columns} --exact").replace("alice,bob,rounds", "alice*1,bob*1,rounds*1"),
    );
    for places in [1, 7, 13] {
        let decimals = rows(&format!("{games} {columns} --digits {places}"));
        assert!(
            places > 7 || decimals.matches("exact").count() < 200,
            "most must come from bounds"
        );
        let pairs = decimals.split([' ', ',']).zip(fractions.split([' ', ',']));
        let pairs: Vec<_> = pairs.filter(|(_, fraction)| *fraction != "exact").collect();
        assert_eq!(pairs.len(), 4 * 880);
        for (decimal, fraction) in pairs {
            let [decimal_value, fraction] = [decimal, fraction].map(|text| {
                let number = exactly(text);
                RBig::from_parts(
                    number.numerator().parse().unwrap(),
                    number.denominator().parse().unwrap(),
                )
            });
            let error = (decimal_value - fraction) * RBig::from(2 * 10u64.pow(places));
            assert!((RBig::NEG_ONE..=RBig::ONE).contains(&error), "{decimal} at {places} places");
        }
    }
}

#[test]
fn a_rows_simulation_is_that_of_simulate() {
    let table =
        json("table -a 2 -b 5 -n 9..12 --columns n,alice_wins,sim_rounds --games 5000 --seed 8");
    for row in table.as_array().unwrap() {
        let alone = json(&format!("simulate -a 2 -b 5 -n {} --games 5000 --seed 8", row["n"]));
        assert_eq!(
            (&row["alice_wins"], &row["sim_rounds"]),
            (&alone["alice_wins"], &alone["sim_rounds"])
        );
    }
    let unseeded = run("table -a 2 -b 5 -n 11 --columns sim_alice --format latex");
    let seed = unseeded.err.split(' ').nth(2).unwrap();
    assert_contains(&unseeded.out, &format!("--seed {seed}\n"));
}

#[test]
fn only_the_columns_asked_for_are_computed() {
    assert_eq!(
        rows("table -a 2 -b 5 -n 1e9 --games 1e15 --exact --columns 'n,a+b,n/3'"),
        "1000000000,7,1000000000/3"
    );
}

#[test]
fn a_filter_can_use_solved_fields() {
    assert_eq!(rows("table -n 3..5 --where 'alice == 1/2' --columns a,b,n"), "1,2,4 2,3,4");
}

#[test]
fn a_pivot_lays_out_one_value() {
    assert_eq!(text("table -n 4 --pivot a,b --exact --format csv"), "a\\b,2,3\n1,1/2,1\n2,,1/2\n");
    assert_eq!(rows("table -n 4 --pivot b,a --columns a,b,rounds --digits 1"), "2,2.5, 3,4.0,2.5");
}

#[test]
fn shards_are_even_and_make_the_whole() {
    let table = "table -n 3..30 --where 'a % 2 == 0' --columns index,a,b,n";
    let shards: Vec<_> = (1..=4).map(|k| rows(&format!("{table} --shard {k}/4"))).collect();
    let sizes: Vec<_> = shards.iter().map(|shard| shard.split(' ').count()).collect();
    assert!(sizes.iter().all(|size| size.abs_diff(sizes[0]) <= 1));
    let mut merged: Vec<_> = shards.iter().flat_map(|shard| shard.split(' ')).collect();
    merged.sort_by_key(|row| row.split(',').next().unwrap().parse::<u64>().unwrap());
    assert_eq!(merged.join(" "), rows(table));
    assert_eq!(
        (1..=2).filter(|k| json(&format!("table -n 3 --shard {k}/2"))[0].is_null()).count(),
        1
    );
}

#[test]
fn rows_do_not_depend_on_the_threads() {
    assert_eq!(rows("table -n 3..34 --threads 1"), rows("table -n 3..34 --threads 5"));
}

#[test]
fn a_header_that_looks_like_a_formula_stays_text() {
    let table = text("table -n 3 --columns '-a, gcd(a,b), n as \"=1+1\"' --format csv");
    assert_eq!(table, "'-a,\"gcd(a,b)\",'=1+1\n-1,1,3\n");
}

#[test]
fn a_header_in_print_cannot_be_misread() {
    let table = text("table -n 3 --columns '1+n%2, n%2*a, n%2 == 1, not a == 1' --format latex");
    for header in [r"$1+(n \bmod 2)$", r"$(n \bmod 2) \cdot a$", r"$n \bmod 2 = 1$", r"{not}\ a"] {
        assert_contains(&table, header);
    }
}

#[test]
fn settings_and_rounded_values_get_no_decimals_of_their_own() {
    let options = "--confidence 99.9% --seed 1 --digits 2";
    let table = format!("table --a 1 --b 2 --n 4 --columns 'confidence,floor(rounds)' {options}");
    assert_eq!(rows(&table), "0.999,2");
}

#[test]
fn a_time_limit_shows_in_the_rows_for_programs() {
    let row = &json("table -a 2 -b 5 -n 999999937 --time-limit 0.05")[0];
    assert_eq!(row["timed_out"], true);
    assert!(number(row, "alice_upper") - number(row, "alice_lower") > 0.1);
}

#[test]
fn a_step_is_never_taken_from_an_estimate() {
    // As a double, 100 * 0.29 is just below 29.
    let rules = "--rules 'start x = 0; if toss(29/100) { end alice } else { end bob }'";
    let steps =
        "floor(100*alice) as f, ceil(100*bob) as c, max(f, 1)/100 as g, 100*alice // 1 as h";
    let row = &json(&format!("table {rules} --columns '{steps}'"))[0];
    assert_eq!(["f", "c", "g", "h"].map(|name| number(row, name)), [29.0, 71.0, 0.29, 29.0]);
    // By symmetry the quotient is 1, but this game has only bounds.
    let endless = "table --steps -1,2 --goal at-least -n 5 --ties draw";
    let row = &json(&format!(
        "{endless} --columns 'floor(alice/bob) as f, max(f, 0.5) as g, min(f, 0) as h'"
    ))[0];
    assert!(row["f"].is_null() && row["g"].is_null() && number(row, "h") == 0.0, "{row}");
}

/// The expected digits are mpmath's.
#[test]
fn real_functions_are_right_to_many_places() {
    let row = rows("table -n 3 --columns 'log(0.3), log(1.001), exp(7/3)' --digits 1200");
    let last: Vec<_> = row.split(',').map(|number| &number[number.len() - 20..]).collect();
    assert_eq!(last, ["28781209353197649741", "48396151649654744557", "02174770038748818700"]);
}

#[test]
fn a_quantile_is_refused_in_its_own_words() {
    let ran =
        run("solve --steps 1@1,0@99999 --goal at-least -n 3 --columns 'rounds_quantile(0.999999)'");
    assert_eq!(ran.status, 2);
    assert_contains(&ran.err, "choose a smaller probability");
}

#[test]
fn a_mean_between_two_whole_numbers_shows_the_digits_that_are_known() {
    // The mean is just above 700000006.5, and floating point cannot tell how that rounds.
    let game = "--steps 3@7,2@1e-8,4@1e-8 --players 1 --goal multiple -n 12 --start 1";
    assert_contains(&text(&format!("solve {game} --float")), "mean rounds  7.0000001e8");
}

#[test]
fn a_time_limit_stops_a_quantile() {
    let table = "table --steps -1,1 --goal at-least -n 1 --time-limit 1 --format csv";
    let (near, far) = ("rounds_quantile(3/4)", "rounds_quantile(1-1e-12)");
    // One of the two steps up in the first round with the chance 3/4.
    let ran = run(&format!("{table} --columns '{near} as near, timed_out, {far} as far'"));
    assert_eq!(ran.out, "near,timed_out,far\n1,true,\n");
    assert_contains(&ran.err, "time limit left a quantile");
    assert_contains(&run(&format!("{table} --where '{far} > 5'")).err, "raise --time-limit");
}

#[test]
fn a_time_limit_that_stops_another_game_is_reported() {
    let table = "table -a 2 -b 5 -n 11 --time-limit 0.05 --format csv";
    let ran = run(&format!("{table} --columns 'timed_out, rounds(n=999999937) as far'"));
    assert_eq!(ran.out, "timed_out,far\ntrue,\n");
    assert_contains(&ran.err, "999999937). Stopped at the time limit.");
    assert_contains(
        &run(&format!("{table} --where 'rounds(n=999999937) > 5'")).err,
        "--time-limit",
    );
}
