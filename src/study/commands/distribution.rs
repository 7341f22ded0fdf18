//! `distribution`: a row for each value of a quantity.

use itertools::Itertools;

use super::positions::with_usual_columns;
use super::{about_the_game, note_the_seed};
use crate::context::Context;
use crate::error::Result;
use crate::expr::square_root;
use crate::number::value::Value;
use crate::query::{Expression, Name, Query, Summary};
use crate::study::record::{Distribution, Record, Session};
use crate::study::rows::Listing;
use crate::study::words;
use crate::table::{Effort, Medium, Note, Rows};

/// The fields of a row that come from the solver, after the value.
const SOLVED: std::ops::Range<usize> = 1..7;

pub fn start(query: Query, context: &Context) -> Result<Rows> {
    let (mut table, session) = (about_the_game(&query), Session::new(query, context));
    let (query, mut record) =
        (&session.query, Record::new(session.query.case().clone(), 1, &session));
    let of = query.subject.as_ref().expect("a query for a distribution has its quantity");
    let mut caption = vec![
        format!("The distribution of {}", of.text),
        std::mem::take(&mut table.description.caption),
    ];
    if query.is_played {
        caption.push(words::about_play(query)?);
        note_the_seed(&mut table, query);
    }
    table.description.caption = words::sentences(caption);
    let listing = listing(&mut record, of)?;
    if query.options.medium.is_none_or(|medium| medium == Medium::People) && is_solved(query) {
        let mean = record.value(&Expression::summary(Summary::Mean, of))?;
        let deviation =
            match record.value(&Expression::summary(Summary::Variance, of))?.with_rational_ends() {
                variance if variance.ends().is_some() => square_root(&variance, record.bits),
                other => other,
            };
        table.description.preface +=
            &words::moments(&of.text, &mean, &deviation, query.digits(false));
    }
    let of = of.clone();
    with_usual_columns(session, table, listing, |session, _| {
        let mut record = Record::new(session.query.case().clone(), 1, session);
        record.joint_effort = Effort::Fractions;
        self::listing(&mut record, &of)
    })
}

/// Columns of played games alone need no solver, so they serve a game of any size.
fn is_solved(query: &Query) -> bool {
    let mut names = query.expressions().flat_map(|expression| &expression.names);
    !query.is_played
        || query.columns.is_empty()
        || names.any(|name| matches!(name, Name::Row(place, _) if SOLVED.contains(place)))
}

fn listing(record: &mut Record, of: &Expression) -> Result<Listing> {
    let query = &record.session.query;
    let solved = is_solved(query).then(|| record.distribution(of)).transpose()?;
    let played = query.is_played.then(|| record.played_distribution(of)).transpose()?;
    let shown = solved.as_ref().or(played.as_ref()).expect("games are solved or played");
    let notes = solved.iter().chain(&played).flat_map(Distribution::remarks).dedup().join("; ");
    let values: Vec<_> = shown.likely().cloned().collect();
    let cumulative = |distribution: &Option<Distribution>| {
        distribution.as_ref().map(|all| all.cumulative(&values))
    };
    let (solved, played) = (cumulative(&solved), cumulative(&played));
    let mut listing = Listing::numbered(values.len(), move |index| {
        let three =
            solved.as_ref().map_or([const { Value::Null }; 3], |solved| solved[index].clone());
        let exact = three.clone().map(|value| value.into_number().as_ref().into());
        let played = played.iter().flat_map(|played| played[index].clone());
        [(&values[index]).into()].into_iter().chain(three).chain(exact).chain(played).collect()
    });
    listing.last_note = Box::new(move |_| (!notes.is_empty()).then(|| Note::new(&notes)));
    Ok(listing)
}
