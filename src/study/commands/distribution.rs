//! `distribution`: a row for each value of a quantity.

use itertools::Itertools;

use super::positions::choose_columns_for;
use super::{about_the_game, describe_play};
use crate::error::Result;
use crate::number::value::Value;
use crate::query::{Expression, Name, Query, Summary};
use crate::study::record::values::standard_deviation;
use crate::study::record::{Distribution, Record, Session};
use crate::study::rows::{Listed, Listing, in_order};
use crate::study::words;
use crate::table::{Effort, Rows};

/// The fields of a row that come from the solver, after the value.
const SOLVED: std::ops::Range<usize> = 1..7;

pub fn start(mut session: Session) -> Result<Rows> {
    let (query, mut record) = (&session.query, session.record());
    let mut table = about_the_game(query);
    let of = &query.subject.clone().expect("a query for a distribution has its quantity");
    let subject = format!("The distribution of {}", of.text);
    table.description.caption = words::sentences([subject, table.description.caption]);
    if query.is_played {
        describe_play(&mut table, query)?;
    }
    let found = listing(&mut record, of)?;
    if query.may_be_for_people() && is_solved(query) {
        let mean = record.value(&Expression::summary(Summary::Mean, of))?;
        let variance = record.value(&Expression::summary(Summary::Variance, of))?;
        let (deviation, digits) = (standard_deviation(variance, record.bits), query.digits(false));
        table.description.preface += &words::moments(&of.text, &mean, &deviation, digits);
    }
    choose_columns_for(&found, &mut session.query);
    let exactly = |session: &Session| {
        let mut record = session.record();
        record.joint_effort = Effort::Fractions;
        listing(&mut record, of)
    };
    in_order(Listed { session, listing: found }.settled(exactly)?, table)
}

/// Columns of played games alone need no solver, so they serve a game of any size.
fn is_solved(query: &Query) -> bool {
    let mut names = query.expressions().flat_map(|expression| &expression.names);
    let is_solved = |name: &Name| matches!(name, Name::Row(place, _) if SOLVED.contains(place));
    !query.is_played || query.columns.is_empty() || names.any(is_solved)
}

fn listing(record: &mut Record, of: &Expression) -> Result<Listing> {
    let solved = is_solved(record.query).then(|| record.distribution(of)).transpose()?;
    let played = record.query.is_played.then(|| record.played_distribution(of)).transpose()?;
    let shown = solved.as_ref().or(played.as_ref()).expect("games are solved or played");
    let values: Vec<_> = shown.likely().cloned().collect();
    let note = solved.iter().chain(&played).flat_map(Distribution::remarks).dedup().join("; ");
    let [solved, played] = [solved, played].map(|found| Some(found?.cumulative(&values)));
    Ok(Listing::numbered(values.len(), Some(note).filter(|x| !x.is_empty()), move |index| {
        let three = solved.as_ref().map_or([const { Value::Null }; 3], |all| all[index].clone());
        let exact = three.clone().map(|value| value.into_number().as_ref().into());
        let played = played.iter().flat_map(|played| played[index].clone());
        [(&values[index]).into()].into_iter().chain(three).chain(exact).chain(played).collect()
    }))
}
