//! `reach` and `verify`.

use serde_json::json;

use super::*;

fn findings(arguments: &str) -> (i32, Value) {
    let ran = run(&format!("verify {arguments} --format json"));
    (ran.status, serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err)))
}

#[test]
fn reach_counts_and_explains() {
    let found = json("reach -a 2 -b 5 -n 11 --to 7,7");
    assert_eq!(
        [&found["reachable"], &found["unreachable"], &found["all_reachable"]],
        [&json!(119), &json!(2), &json!(true)]
    );
    assert!(found["path"] == "ab" || found["path"] == "ba");

    let reason = |arguments: &str| {
        let found = json(&format!("reach {arguments}"));
        assert!(found["path"].is_null());
        found["reason"].as_str().unwrap().to_owned()
    };
    assert_contains(&reason("-a 2 -b 4 -n 12 --to '(1, 1)'"), "outside the subgroup");
    assert_contains(
        &reason("-a 2 -b 5 -n 11 --to 2,2"),
        "(0,8) wins for Alice and (8,0) wins for Bob",
    );
}

#[test]
fn the_papers_statements_hold_up_to_sixty() {
    let (status, found) = findings("--max 60");
    let found = found.as_array().unwrap();
    assert!(status == 0 && found.len() == 5 && found.iter().all(|row| row["counterexamples"] == 0));
    // Theorem 1.1 applies to C(60, 3) games.
    assert_eq!(
        [0, 3, 4].map(|row| number(&found[row], "games")),
        [34_220.0, 938_958.0, 1_009_490.0]
    );
    assert_contains(&text("verify --max 5"), "as printed is false");
}

#[test]
fn the_corollary_as_printed_fails() {
    let (status, found) = findings("corollary-as-printed --max 60");
    assert_eq!((status, &found[0]["counterexamples"]), (1, &json!(1213)));
    assert_eq!(
        ["a", "b", "m", "n"].map(|x| number(&found[0], &format!("first_{x}"))),
        [2.0, 4.0, 12.0, 6.0]
    );
}

#[test]
fn shards_of_a_verification_add_up() {
    let claim = "--claim 'bob_can_win or not divides(m, b^2-a^2)'";
    for what in ["corollary-as-printed", claim] {
        let count =
            |shard: &str, field| number(&findings(&format!("{what} --max 24 {shard}")).1[0], field);
        for field in ["games", "counterexamples"] {
            let parts: f64 = (1..=3).map(|k| count(&format!("--shard {k}/3"), field)).sum();
            assert!(parts > 0.0 && parts == count("", field));
        }
    }
}

#[test]
fn a_claim_can_restate_the_theorem() {
    let claim =
        "--claim 'not bob_can_win iff divides(m, b^2-a^2) and divides(m, gcd(a,b)*gcd(m,n))'";
    assert_eq!(findings(&format!("-n 3..25 -m 3..25 --where 'gcd(a,b,m,n) == 1' {claim}")).0, 0);
    assert_eq!(findings(&format!("-n 3..25 -m 3..25 {claim}")).1[0]["first_m"], 12);
}

#[test]
fn ties_are_never_settled_by_rounding() {
    assert_eq!(findings("-n 3..60 -a 1 -b n-1 --claim 'rounds == n'").0, 0);
    assert_eq!(findings("-n 3..25 --claim 'alice >= 1/2 and alice + bob == 1'").0, 0);
    assert_eq!(findings("-a 1 -b 2 -n 7 --claim '127/250 - 1e-40 < alice < 127/250 + 1e-40'").0, 0);
    let ran = run("verify -n 3..9 --claim 'alice > 1/2'");
    assert_eq!(ran.status, 1);
    assert_contains(&ran.out, "(1,2,4,4); alice = 1/2");
}

#[test]
fn a_claim_computes_only_what_it_uses() {
    // Neither a search nor fractions could be had for this game.
    assert_eq!(
        findings("-a 2 -b 5 -n 999999937 --claim 'is_prime(n) or reachable > alice_exact'").0,
        0
    );
    assert_eq!(findings("-a 2 -b 5 -n 100003 --claim 'alice > 1/2'").0, 0);
}

#[test]
fn claims_work_under_other_rules() {
    let races = "--goal at-least --coins independent -a 0..2 -b 1..4 -n 1..9 -m 1..9";
    assert_eq!(findings(&format!("{races} --claim 'bob_can_win iff bob > 0'")).0, 0);
    assert_eq!(findings(&format!("{races} --claim bob_can_win")).0, 1);
}
