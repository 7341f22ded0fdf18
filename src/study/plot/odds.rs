//! Values over a range of games: curves over one option, or a heat map over two.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::{measure_of, page, telling_wins};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::Type;
use crate::model::Outcome;
use crate::number::decimal;
use crate::number::estimate::Estimate;
use crate::number::fraction::power_of_ten;
use crate::number::value::Value;
use crate::query::field::{FieldId, Statistic};
use crate::query::games::Parameter;
use crate::query::point::{A, B, GAMES, M, N, P, PLAYERS, Point, SEED};
use crate::query::{Computed, Event, Query};
use crate::report::figure::curves::{self, Curve, Sample};
use crate::report::figure::heat::{self, Side};
use crate::report::figure::{Figure, Label, Measure};
use crate::study::record::Record;
use crate::study::rows::{FIRST_GAMES, RowSource, Sweep};
use crate::study::words::{self, Subject};
use crate::table::{ColumnType, Title};

/// More cells or points than this cannot be told apart, and exhaust TeX's memory.
const MAX_GAMES: usize = 20_000;
const MAX_CURVES: usize = 12;
/// More simulated points on a curve would hide it.
const MOST_SAMPLES: usize = 30;
/// Exact values beyond this power of ten, either way, are scaled to suit doubles.
const FARTHEST_POWER: isize = 200;
/// A value whose bounds hold 0 and are this narrow is 0 but for rounding.
const NEGLIGIBLE: f64 = 1e-9;

/// One game of the figure.
struct Row {
    point: Point,
    by: Value,
    /// The columns that are shown, and then the simulated value and its ends for each that has them.
    numbers: Vec<f64>,
}

impl Row {
    fn at(&self, parameter: &Parameter) -> RBig {
        self.point[parameter.place].as_ref().map(|x| x.ratio().into_owned()).unwrap_or_default()
    }
}

pub(super) fn draw(query: Query, context: &Context) -> Result<Figure> {
    if query.columns.iter().any(|computed| computed.expression.root.kind != Type::Number) {
        return Err(Error::invalid("`columns` must be numbers here"));
    }
    let mut sweep = Sweep::new(query, context)?;
    let (mut rows, query) = (games(&sweep)?, &sweep.session.query);
    let axes = axes(query, &rows)?;
    let shown = match &query.columns[..] {
        [] => usual_columns(query, axes.len() == 2 || query.by.is_some(), context)?,
        chosen => chosen.to_vec(),
    };
    let simulated = shown.iter().filter_map(|computed| simulated_columns(query, computed));
    let simulated: Vec<_> = simulated.flatten().filter(|_| axes.len() == 1).collect();
    if query.is_played && simulated.is_empty() && !shown.iter().any(|c| c.expression.is_sampled()) {
        return Err(Error::invalid(
            "`games` adds simulated points to curves of a player's probability, tie or rounds; \
             for anything else, put a field such as sim_alice in `columns`",
        ));
    }
    sweep.session.set_columns([shown.clone(), simulated].concat());
    let (query, mut table) = (&sweep.session.query, Vec::<Vec<_>>::new());
    let keep = |row: Option<(Vec<_>, ())>| {
        table.extend(row.map(|row| row.0.into_iter().map(Value::with_rational_ends).collect()));
        Ok(())
    };
    let notes = sweep.each_row(|_| Ok(()), keep)?;
    let power = common_power(table.iter().flat_map(|values| &values[..shown.len()]));
    for (row, values) in rows.iter_mut().zip(table) {
        row.numbers = values.iter().map(|value| number(value, power)).collect();
    }
    if rows.iter().flat_map(|row| &row.numbers[..shown.len()]).all(|value| value.is_nan()) {
        let message = "every value is undefined or too large to plot; change `columns`";
        return Err(Error::invalid(message));
    }

    let on_axes: Vec<_> = axes.iter().copied().chain(by(query).map(|by| by.place)).collect();
    let (mut page, y) = (page(query, &on_axes), Measure { power, ..measure(query, &shown) });
    page.samples_name = samples_name(query, &on_axes).into();
    let axes: Vec<_> = axes.iter().filter_map(|&place| query.games.ranges.get(place)).collect();
    let mut figure = match axes[..] {
        [across, up] if shown.len() == 1 => {
            let [(across, xs), (up, ys)] = [across, up].map(|parameter| side(parameter, &rows));
            let cells = rows.iter().enumerate().map(|(k, row)| ([xs[k], ys[k]], row.numbers[0]));
            heat::draw(page, [across, up], y, cells.collect())
        }
        [x] => curves::draw(page, [axis(x, &rows), y], &curves(query, x, &shown, &rows)?),
        _ => Err(Error::invalid("`columns` must be one number for a heat map; `by` gives curves")),
    }?;
    figure.notes = notes;
    Ok(figure)
}

/// The rows, as yet without numbers. This solves nothing unless the filter needs it, so that a
/// refusal comes at once.
fn games(sweep: &Sweep) -> Result<Vec<Row>> {
    let (by, mut rows) = (sweep.session.query.by.as_ref(), Vec::new());
    let work = |record: &mut Record| {
        let passes = sweep.costly_filter().map_or(Ok(true), |filter| record.holds(filter))?;
        let by = by.filter(|_| passes).map_or(Ok(Value::Null), |by| record.value(by))?;
        let (point, by) = (record.case.point.clone(), by.with_rational_ends());
        Ok(passes.then_some(Row { point, by, numbers: Vec::new() }))
    };
    sweep.preview(FIRST_GAMES, |_| Ok(()))?;
    sweep.run(by.is_none_or(|by| by.is_cheap()), work, |row| {
        rows.extend(row);
        let message = "a figure takes up to 20,000 games; narrow the ranges, or give them a step";
        if rows.len() <= MAX_GAMES { Ok(()) } else { Err(Error::too_large(message)) }
    })?;
    Ok(rows)
}

/// The option that `by` names, if it is no other expression.
fn by(query: &Query) -> Option<&Parameter> {
    query.games.ranges.get(query.by.as_ref()?.as_parameter()?)
}

/// The places of the options that vary, other than `by`: one for curves, or two for a heat map.
fn axes(query: &Query, rows: &[Row]) -> Result<Vec<usize>> {
    let free_by = by(query).filter(|by| by.is_free).map(|by| by.place);
    let free = query.games.ranges.parameters.iter().filter(|parameter| parameter.is_free);
    let varies = |&place: &usize| !rows.iter().map(|row| &row.point[place]).all_equal();
    let mut axes: Vec<_> = free.map(|parameter| parameter.place).filter(varies).sorted().collect();
    axes.retain(|&place| Some(place) != free_by);
    let is_idle = free_by.is_none() && rows.iter().map(|row| &row.by).all_equal();
    Err(Error::invalid(match (query.by.as_ref().map(|by| &by.text), axes.len()) {
        (Some(by), _) if is_idle => {
            format!("`by` must name an option or an expression that varies, and {by} does not")
        }
        (_, 1) | (None, 2) => return Ok(axes),
        (Some(_), k) => format!("`by` needs just one other option to vary, and here {k} do"),
        (None, k) => format!(
            "{k} options vary, and a figure needs one for a curve (`a=2` `b=5` `n=6..60`) or two \
             for a heat map (`n=31`, which leaves a and b)"
        ),
    }))
}

/// Each player's probability, or just Alice's if there is room for one value.
fn usual_columns(query: &Query, is_lone: bool, context: &Context) -> Result<Vec<Computed>> {
    let (games, mut wins) = (&query.games, Vec::new());
    let varies = games.ranges.get(PLAYERS).is_some_and(|players| players.is_free);
    let solvable = games.cases(context).filter_ok(|case| case.flaw().is_none());
    for case in solvable.take(if varies { MAX_GAMES } else { 1 }) {
        wins = wins.max(telling_wins(case?.game()?, context));
    }
    wins.truncate(if is_lone || varies { 1 } else { MAX_CURVES });
    let names = wins.iter().map(|win| win.name()).chain(wins.is_empty().then_some("rounds"));
    Ok(names.map(|name| games.field_column(name)).collect())
}

/// The field that a column shows under its own name.
fn field_of(Computed { column, expression }: &Computed) -> Option<FieldId> {
    (column.title != Title::Given).then_some(expression.as_name()?.field()?.id)
}

/// The probability or the mean that a column shows as the solver gives it.
fn subject_of(computed: &Computed) -> Option<Subject> {
    match field_of(computed)? {
        FieldId::Event(event, Statistic::Probability | Statistic::Exact) => {
            Some(Subject::Event(event))
        }
        FieldId::Rounds | FieldId::RoundsExact => Some(Subject::Rounds),
        _ => None,
    }
}

/// The simulated value and its interval, if they are wanted and the column has them.
fn simulated_columns(query: &Query, computed: &Computed) -> Option<[Computed; 3]> {
    let name = match subject_of(computed).filter(|_| query.is_played)? {
        Subject::Event(Event::Never) => return None,
        Subject::Event(event) => event.name(),
        _ => "rounds",
    };
    Some(["", "_lower", "_upper"].map(|end| query.games.field_column(&format!("sim_{name}{end}"))))
}

fn samples_name(query: &Query, on_axes: &[usize]) -> String {
    let given = |place| query.games.ranges.get(place).filter(|_| !on_axes.contains(&place));
    let games = given(GAMES).map_or("simulated".into(), |games| {
        let count = games.items[0].first.number(&Vec::new()).and_then(|count| count.to_i64());
        let count = count.ok().filter(|_| games.is_constant());
        count.map_or(games.shown.clone(), |count| decimal::grouped(count as u64)) + " games each"
    });
    let drawn = query.drawn_seed.map(|seed| seed.to_string());
    let seed = given(SEED).map(|seed| seed.shown.clone()).or(drawn);
    let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    let confidence = query.simulator.confidence.as_ref().map(words::percent).unwrap_or_default();
    format!("{games}{seed}, {confidence} intervals")
}

/// The power of ten by which exact values must be divided to lie within a double's range.
fn common_power<'a>(values: impl Iterator<Item = &'a Value>) -> i32 {
    let power = |value: &Value| match value {
        Value::Exact(number) => (!number.is_zero()).then(|| decimal::exponent(number)),
        other => other.ends().map(|_| 0),
    };
    values.filter_map(power).max().filter(|power| power.abs() > FARTHEST_POWER).unwrap_or(0) as i32
}

fn number(value: &Value, power: i32) -> f64 {
    let Some((lower, upper)) = value.ends() else { return f64::NAN };
    // Rounding must not look like a signal, least of all on a logarithmic axis.
    let may_be_zero = *lower <= RBig::ZERO && RBig::ZERO <= *upper;
    let number = match value {
        Value::Exact(number) => (number / power_of_ten(power as isize)).to_f64().value(),
        _ if may_be_zero && (upper - lower).to_f64().value() < NEGLIGIBLE => 0.0,
        _ => value.to_f64().unwrap_or(f64::NAN),
    };
    if number.abs() < 1e300 { number } else { f64::NAN }
}

fn legend_name(query: &Query, Computed { column, .. }: &Computed) -> Label {
    match &column.title {
        Title::Given => query.options.figure.given(column.name()),
        Title::Words(words) => words.into(),
        _ => Label::expression(column.name()),
    }
}

/// The axis or the colour scale for the values.
fn measure(query: &Query, shown: &[Computed]) -> Measure {
    let is_share = |field| matches!(field, Some(FieldId::Event(_, of)) if of != Statistic::Count);
    let is_probability = shown.iter().map(field_of).all(is_share);
    let is_win = |c| matches!(subject_of(c), Some(Subject::Event(Event::Win(Outcome::Win(_)))));
    let title = match shown {
        [only] => subject_of(only).map_or(legend_name(query, only), |of| measure_of(&of).title),
        _ if shown.iter().all(is_win) => "chance of winning".into(),
        _ => if is_probability { "chance" } else { "value" }.into(),
    };
    let is_whole = shown.iter().all(|computed| computed.column.kind == ColumnType::Whole);
    Measure { is_whole, is_probability, ..Measure::of(title) }
}

fn axis(parameter: &Parameter, rows: &[Row]) -> Measure {
    let words = match parameter.place {
        A => "smaller amount ",
        B => "larger amount ",
        M => "Alice's target ",
        N => "target ",
        P => "bias ",
        _ => "",
    };
    let title = Label::from(words).then(Label::expression(&parameter.name));
    let is_probability = parameter.place == P;
    let is_whole = !is_probability && rows.iter().all(|row| row.at(parameter).is_int());
    Measure { is_whole, is_probability, ..Measure::of(title) }
}

/// The side of a heat map, and each row's step on it.
fn side(parameter: &Parameter, rows: &[Row]) -> (Side, Vec<usize>) {
    let distinct: Vec<_> = rows.iter().map(|row| row.at(parameter)).sorted().dedup().collect();
    let steps = distinct.iter().map(|at| (at.to_f64().value(), words::as_typed(parameter, at)));
    let step = |at: RBig| distinct.partition_point(|other| *other < at);
    let side = Side { measure: axis(parameter, rows), steps: steps.collect() };
    (side, rows.iter().map(|row| step(row.at(parameter))).collect())
}

/// What the rows of one curve share: its place in the legend, and its name there.
fn group(query: &Query, row: &Row) -> Result<(RBig, String)> {
    let Some(name) = query.by.as_ref().map(|by| &by.text) else { return Ok(Default::default()) };
    match &row.by {
        Value::Exact(number) => {
            let typed = by(query).map_or(number.to_string(), |by| words::as_typed(by, number));
            Ok((number.clone(), format!("{name} = {typed}")))
        }
        Value::Truth(true) => Ok((RBig::ZERO, name.into())),
        Value::Truth(false) => Ok((RBig::ONE, "otherwise".into())),
        Value::Text(text) => Ok((RBig::ZERO, text.clone())),
        _ => Err(Error::invalid("`by` needs exact values, such as n%3, or a condition")),
    }
}

/// A curve for each column in each group.
fn curves(query: &Query, axis: &Parameter, shown: &[Computed], rows: &[Row]) -> Result<Vec<Curve>> {
    let (mut groups, mut curves) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for row in rows.iter().sorted_by_cached_key(|row| row.at(axis)) {
        let x = row.at(axis).to_f64().value();
        groups.entry(group(query, row)?).or_default().push((x, &row.numbers));
    }
    if groups.len() * shown.len() > MAX_CURVES {
        let remedy = "give fewer `columns`, or fewer values for `by`";
        return Err(Error::invalid(format!("a figure has up to {MAX_CURVES} curves; {remedy}")));
    }
    for ((_, group), rows) in groups {
        let mut simulated = (shown.len()..).step_by(3);
        for (k, computed) in shown.iter().enumerate() {
            let name = match (shown.len(), &*group) {
                (1, _) => Label::expression(&group),
                (_, "") => legend_name(query, computed),
                _ => legend_name(query, computed).then(", ").then(Label::expression(&group)),
            };
            let first = simulated_columns(query, computed).and_then(|_| simulated.next());
            let sample = |&(x, numbers): &(f64, &Vec<f64>)| {
                let &[value, lower, upper] = numbers[first?..].first_chunk()?;
                (!value.is_nan()).then_some(Sample { x, y: Estimate { value, lower, upper } })
            };
            let samples = rows.iter().step_by(rows.len().div_ceil(MOST_SAMPLES)).filter_map(sample);
            let points = rows.iter().map(|&(x, numbers)| (x, numbers[k])).collect();
            curves.push(Curve { name, points, samples: samples.collect() });
        }
    }
    Ok(curves)
}
