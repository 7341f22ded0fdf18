//! Seeded random rules, and seeded damage to good ones.

use std::collections::BTreeMap;

use dashu_int::UBig;
use dashu_ratio::RBig;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::super::code::Step;
use super::super::quick::Quick;
use super::super::values::{Store, Values};
use super::*;
use crate::number::exact::Number;
use crate::process::{Moves, Pause};
use crate::testing::{DECLARATIONS, filled};
use crate::{Context, ErrorKind};

type Law = BTreeMap<(Option<usize>, Vec<i64>), RBig>;

/// Every way through a round, one by one, as the simulator would roll it.
fn one_by_one(game: &CustomGame, most: usize) -> Option<Result<Law>> {
    let (mut machine, mut law) =
        (game.machine(&game.totals_but(&[]), &Context::default()), Law::new());
    let mut waiting = vec![(game.start.to_vec(), RBig::ONE, None)];
    for _ in 0..most {
        let Some((point, chance, mut side)) = waiting.pop() else { return Some(Ok(law)) };
        let (mut after, mut sums) = (point, Vec::new());
        let pause = machine.play(&mut after, &mut |lottery| {
            sums.clone_from(&lottery.sums);
            side.take()
        });
        match pause {
            Err(error) => return Some(Err(error)),
            Ok(Pause::BeforeRoll) => waiting.extend((0..sums.len()).map(|k| {
                let weight = &sums[k] - if k == 0 { UBig::ZERO } else { sums[k - 1].clone() };
                (
                    after.clone(),
                    &chance * RBig::from_parts(weight.into(), sums[sums.len() - 1].clone()),
                    Some(k),
                )
            })),
            Ok(Pause::RoundOver) => *law.entry((None, after)).or_default() += chance,
            Ok(Pause::Ended(outcome)) => *law.entry((Some(outcome), after)).or_default() += chance,
        }
    }
    None
}

fn all_at_once(game: &CustomGame) -> Result<Law> {
    let (mut moves, mut law) = (Moves::default(), Law::new());
    game.machine(&game.totals_but(&[]), &Context::default()).moves(&game.start, &mut moves)?;
    for (&(chance, outcome), position) in moves.list.iter().zip(moves.positions.chunks(5)) {
        let chance = moves.probabilities.formula(chance);
        *law.entry((outcome, position.into())).or_default() +=
            RBig::from_parts_signed(chance.top[0].clone(), chance.bottom[0].clone());
    }
    Ok(law)
}

#[test]
fn merged_ways_give_the_chances_of_all_ways_one_by_one() {
    let (random, mut compared, mut long) = (&mut Pcg64Mcg::seed_from_u64(1), 0, 0);
    for _ in 0..6000 {
        let round = filled("t = 1/2; S; S; S; if C { end down }", 3, random);
        let text = format!("{DECLARATIONS}; {round}");
        let game = game(&text);
        let Some(truth) = one_by_one(&game, 2000) else { continue };
        (compared, long) = (
            compared + usize::from(truth.is_ok()),
            long + usize::from(truth.as_ref().is_ok_and(|law| law.len() > 8)),
        );
        assert_eq!(all_at_once(&game).ok(), truth.ok(), "{text}");
    }
    assert!(compared > 1000 && long > 12, "{compared} {long}");
}

#[test]
fn words_give_what_the_general_evaluator_gives() {
    let (random, store, mut compared) = (&mut Pcg64Mcg::seed_from_u64(2), &Store::default(), 0);
    for _ in 0..3000 {
        let round = filled("start t = 0; x = N; if C { end }", 3, random);
        let rules: Rules = format!("{DECLARATIONS}; {round}").parse().unwrap();
        let numbers = [0, 1, -1, 2, 7, -12, i64::MAX, 1 << 32];
        let mut registers: Vec<i64> = (0..6).map(|_| *numbers.choose(random).unwrap()).collect();
        let code = Compiled::new(&rules.0, Vec::new()).map(|compiled| compiled.code);
        let Ok(code) = code else { continue };
        registers.resize(code.registers, random.random_range(0..2));
        let values = Values { parameters: &[], registers: &registers, store };
        for step in &code.steps {
            let (Step::Set(_, node) | Step::Unless(node, _)) = step else { continue };
            if let Some(word) = Quick::of(node, values).get(&registers) {
                assert_eq!(
                    values.evaluate(node),
                    Ok(Held::Number(Number::Small(word))),
                    "{rules} at {registers:?}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 4000, "{compared}");
}

/// A first value is worked out from the tree, and a round from flat code.
#[test]
fn flat_code_gives_what_the_tree_gives() {
    let (random, mut compared) = (&mut Pcg64Mcg::seed_from_u64(4), 0);
    for _ in 0..6000 {
        let list = filled("L", 4, random);
        let first = format!("{DECLARATIONS}, t = 3, out = {list}; end");
        let Ok(truth) = first.parse::<Rules>().and_then(|rules| rules.game(&[])) else { continue };
        let text = format!("{DECLARATIONS}, t = 3, out = [0] * 3; out = {list}; end");
        let (game, mut moves) = (game(&text), Moves::default());
        game.machine(&[], &Context::default()).moves(&game.start, &mut moves).expect(&text);
        assert_eq!(moves.positions, truth.custom().start, "{text}");
        compared += usize::from(list.len() > 20);
    }
    assert!(compared > 500, "{compared}");
}

#[test]
fn damaged_rules_are_refused_or_played() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/rules")).unwrap();
    let mut texts: Vec<_> =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    texts.sort();
    let pieces: Vec<_> = texts
        .iter()
        .flat_map(|text| text.split_inclusive([' ', '\n', '(', '{']))
        .chain(["é", "\"", "\r", "[", ";", "d"])
        .collect();
    let (random, mut played) = (&mut Pcg64Mcg::seed_from_u64(3), 0);
    for _ in 0..5000 {
        let mut text = texts.choose(random).unwrap().clone();
        let from = random.random_range(0..text.len());
        text.replace_range(
            from..text.len().min(from + random.random_range(0..6)),
            pieces.choose(random).unwrap(),
        );
        let game = text.parse::<Rules>().and_then(|rules| rules.game(&[]));
        match game.map(Game::custom).and_then(|game| {
            game.machine(&game.totals_but(&[]), &Context::default())
                .moves(&game.start, &mut Moves::default())
        }) {
            Ok(()) => played += 1,
            Err(error) => {
                let is_placed =
                    error.to_string().contains('^') || error.to_string().contains("no 'end'");
                assert!(is_placed || error.kind() == ErrorKind::TooLarge, "{text}\n{error}");
            }
        }
    }
    assert!((1000..9000).contains(&played), "{played}");
}
