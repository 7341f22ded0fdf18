//! Values over a range of games: curves over one option, or a heat map over two.

use dashu_ratio::RBig;

use super::{measure_of, telling_wins, title};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::Type;
use crate::model::Outcome;
use crate::number::decimal;
use crate::number::fraction::power_of_ten;
use crate::number::value::Value;
use crate::query::field::{FieldId, Statistic};
use crate::query::games::Parameter;
use crate::query::point::{BUILT_IN, GAMES, P, PLAYERS, SEED};
use crate::query::{Computed, Event, Query};
use crate::report::figure::curves::{Curve, Curves, Sample};
use crate::report::figure::heat::{HeatMap, Side};
use crate::report::figure::{Figure, Label, Measure};
use crate::study::record::Record;
use crate::study::rows::{FIRST_GAMES, RowSource, Sweep};
use crate::study::words::percent;
use crate::table::{Column, ColumnType, Title};

/// More cells or points than this cannot be told apart, and exhaust TeX's memory.
const MAX_GAMES: usize = 20_000;
const MAX_CURVES: usize = 12;
/// More simulated points on a curve would hide it.
const MOST_SAMPLES: usize = 30;
/// Exact values beyond this power of ten, either way, are scaled to suit doubles.
const FARTHEST_POWER: isize = 200;
/// A value whose bounds hold 0 and are this narrow is 0 but for rounding.
const NEGLIGIBLE: f64 = 1e-9;

/// An option that takes several values, and its value in each row.
struct Variable<'a> {
    parameter: &'a Parameter,
    values: Vec<RBig>,
}

pub(super) fn draw(query: Query, context: &Context) -> Result<Figure> {
    if query.columns.iter().any(|computed| computed.expression.root.kind != Type::Number) {
        return Err(Error::invalid("`columns` must be numbers here"));
    }
    let mut sweep = Sweep::new(query, context)?;
    let rows = layout(&sweep)?;
    let query = &sweep.session.query;
    let by = query.by.as_ref().and_then(|by| by.as_parameter());
    let is_varied = |place: &usize| rows.iter().any(|row| row.0[*place] != rows[0].0[*place]);
    let free = query
        .games
        .ranges
        .parameters
        .iter()
        .filter(|parameter| parameter.is_free)
        .map(|parameter| parameter.place);
    let mut axes: Vec<_> = free.filter(|place| is_varied(place) && by != Some(*place)).collect();
    axes.sort_unstable();
    if let Some(by) = query
        .by
        .as_ref()
        .filter(|_| by.is_none_or(|by| query.games.ranges.get(by).is_none_or(|by| !by.is_free)))
        && rows.iter().all(|row| row.1 == rows[0].1)
    {
        return Err(Error::invalid(format!(
            "`by` must name an option or an expression that varies, and {} does not",
            by.text
        )));
    }
    check_axes(axes.len(), query.by.is_some())?;
    let shown = match &query.columns[..] {
        [] => usual_columns(query, axes.len() == 2 || query.by.is_some(), context)?,
        chosen => chosen.to_vec(),
    };
    let simulated: Vec<_> = shown
        .iter()
        .map(|computed| {
            simulated_columns(query, computed).filter(|_| query.is_played && axes.len() == 1)
        })
        .collect();
    if query.is_played
        && simulated.iter().all(Option::is_none)
        && !shown.iter().any(|computed| computed.expression.is_sampled())
    {
        return Err(Error::invalid(
            "`games` adds simulated points to curves of a player's probability, tie or rounds; \
             for anything else, put a field such as sim_alice in `columns`",
        ));
    }
    sweep
        .session
        .set_columns(shown.iter().chain(simulated.iter().flatten().flatten()).cloned().collect());
    let (query, mut table) = (&sweep.session.query, Vec::<Vec<_>>::new());
    let notes = sweep.each_row(
        |_| Ok(()),
        |row| {
            table.extend(
                row.map(|(values, ())| values.into_iter().map(Value::with_rational_ends).collect()),
            );
            Ok(())
        },
    )?;

    let power = common_power(table.iter().flat_map(|row| &row[..shown.len()]));
    let mut numbers = (0..query.columns.len())
        .map(|k| table.iter().map(|row| number(&row[k], power)).collect::<Vec<_>>());
    let values: Vec<_> = numbers.by_ref().take(shown.len()).collect();
    if values.iter().flatten().all(|value| value.is_nan()) {
        return Err(Error::invalid(
            "every value is undefined or too large to plot; change `columns`",
        ));
    }
    let variable = |place: usize| Variable {
        parameter: query.games.ranges.get(place).expect("a parameter on an axis has a range"),
        values: rows
            .iter()
            .filter_map(|row| Some(row.0[place].as_ref()?.ratio().into_owned()))
            .collect(),
    };
    let by = by.filter(|&by| query.games.ranges.get(by).is_some());
    let on_axes: Vec<_> = axes.iter().copied().chain(by).collect();
    let (title, measure, figure_options) = (
        title(query, &on_axes),
        Measure { power, ..measure(query, &shown) },
        &query.options.figure,
    );
    let mut figure = if let [across, up] = axes[..] {
        let [values] = &values[..] else {
            return Err(Error::invalid(
                "`columns` must be one number for a heat map; `by` gives curves",
            ));
        };
        let [(across, xs), (up, ys)] = [across, up].map(|place| variable(place).side());
        let cells = (0..values.len()).map(|k| ([xs[k], ys[k]], values[k])).collect();
        HeatMap { title, sides: [across, up], measure, cells, remarks: Vec::new() }
            .draw(figure_options)
    } else {
        let series =
            shown.iter().zip(values).zip(simulated).map(|((computed, values), simulated)| {
                let name = if shown.len() > 1 {
                    legend_name(query, &computed.column)
                } else {
                    Label::default()
                };
                (
                    name,
                    values,
                    simulated.map(|three| three.map(|_| numbers.next().unwrap_or_default())),
                )
            });
        let groups = match (by.map(variable), &query.by) {
            (Some(by), _) => by.values.iter().map(|value| Ok(by.group(value))).collect(),
            (_, Some(by)) => rows.iter().map(|row| group(&by.text, &row.1)).collect(),
            _ => Ok(vec![Group::default(); table.len()]),
        };
        let across = variable(axes[0]);
        let curves = curves(&across, &groups?, &series.collect::<Vec<_>>())?;
        Curves {
            title,
            x: across.measure(),
            y: measure,
            curves,
            samples_name: samples_name(query, &on_axes),
        }
        .draw(figure_options)
    }?;
    figure.notes = notes;
    Ok(figure)
}

/// Each game's parameters and its value of `by`. This solves nothing unless the filter needs it, so
/// that a refusal comes at once.
fn layout(sweep: &Sweep) -> Result<Vec<(crate::query::point::Point, Value)>> {
    let (by, mut rows) = (sweep.session.query.by.as_ref(), Vec::new());
    let work = |record: &mut Record| {
        let passes = sweep.costly_filter().map_or(Ok(true), |filter| record.holds(filter))?;
        let by = by.filter(|_| passes).map_or(Ok(Value::Null), |by| record.value(by))?;
        Ok(passes.then(|| (record.case.point.clone(), by.with_rational_ends())))
    };
    sweep.preview(FIRST_GAMES, |_| Ok(()))?;
    sweep.run(by.is_none_or(|by| by.is_cheap()), work, |row| {
        rows.extend(row);
        let message = "a figure takes up to 20,000 games; narrow the ranges, or give them a step";
        if rows.len() <= MAX_GAMES { Ok(()) } else { Err(Error::too_large(message)) }
    })?;
    Ok(rows)
}

fn check_axes(count: usize, has_by: bool) -> Result<()> {
    match (count, has_by) {
        (1, _) | (2, false) => Ok(()),
        (_, true) => Err(Error::invalid(format!(
            "`by` needs just one other option to vary, and here {count} do"
        ))),
        _ => Err(Error::invalid(format!(
            "{count} option{} vary, and a figure needs one for a curve (`a=2` `b=5` `n=6..60`) or \
             two for a heat map (`n=31`, which leaves a and b)",
            if count == 1 { "" } else { "s" }
        ))),
    }
}

/// Each player's probability, or just Alice's if there is room for one value.
fn usual_columns(query: &Query, is_lone: bool, context: &Context) -> Result<Vec<Computed>> {
    let (games, mut wins) = (&query.games, Vec::new());
    let varies = games.ranges.get(PLAYERS).is_some_and(|players| players.is_free);
    let solvable =
        games.cases(context).filter(|case| !case.as_ref().is_ok_and(|case| case.flaw().is_some()));
    for case in solvable.take(if varies { MAX_GAMES } else { 1 }) {
        wins = wins.max(telling_wins(case?.game()?, context));
    }
    let names =
        wins.iter().take(if is_lone || varies { 1 } else { MAX_CURVES }).map(|win| win.name());
    Ok(names
        .chain(wins.is_empty().then_some("rounds"))
        .map(|name| games.field_column(name))
        .collect())
}

/// The field that a column shows under its own name.
fn field_of(computed: &Computed) -> Option<FieldId> {
    Some(
        computed
            .expression
            .as_name()?
            .field()
            .filter(|_| computed.column.title != Title::Given)?
            .id,
    )
}

/// The event whose probability a column shows, or within it `None` for the mean length.
fn solved_value(computed: &Computed) -> Option<Option<Event>> {
    match field_of(computed)? {
        FieldId::Event(event, Statistic::Probability | Statistic::Exact) => Some(Some(event)),
        FieldId::Rounds | FieldId::RoundsExact => Some(None),
        _ => None,
    }
}

/// The simulated value and its interval, if the column has them.
fn simulated_columns(query: &Query, computed: &Computed) -> Option<[Computed; 3]> {
    let name = solved_value(computed)
        .filter(|&event| event != Some(Event::Never))?
        .map_or("rounds", Event::name);
    Some(["", "_lower", "_upper"].map(|end| query.games.field_column(&format!("sim_{name}{end}"))))
}

fn samples_name(query: &Query, on_axes: &[usize]) -> Label {
    let given = |place| query.games.ranges.get(place).filter(|_| !on_axes.contains(&place));
    let count = |games: &Parameter| match games.items[0]
        .first
        .number(&Vec::new())
        .and_then(|count| count.to_i64())
    {
        Ok(count) if games.is_constant() => decimal::grouped(count as u64),
        _ => games.shown.clone(),
    };
    let games =
        given(GAMES).map_or("simulated".into(), |games| format!("{} games each", count(games)));
    let seed = given(SEED)
        .map(|seed| seed.shown.clone())
        .or(query.drawn_seed.map(|seed| seed.to_string()));
    let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    Label::plain(format!(
        "{games}{seed}, {} intervals",
        query.simulator.confidence.as_ref().map(percent).unwrap_or_default()
    ))
}

/// The power of ten by which exact values must be divided to lie within a double's range.
fn common_power<'a>(values: impl Iterator<Item = &'a Value>) -> i32 {
    let power = |(lower, upper): (&RBig, &RBig)| match lower == upper {
        true => (!lower.is_zero()).then(|| decimal::exponent(lower)),
        false => Some(0),
    };
    let greatest = values.filter_map(Value::ends).filter_map(power).max();
    greatest.filter(|power| power.abs() > FARTHEST_POWER).unwrap_or(0) as i32
}

fn number(value: &Value, power: i32) -> f64 {
    let Some((lower, upper)) = value.ends() else { return f64::NAN };
    if lower == upper {
        return finite((lower / power_of_ten(power as isize)).to_f64().value());
    }
    // Rounding must not look like a signal, least of all on a logarithmic axis.
    let may_be_zero = *lower <= RBig::ZERO && RBig::ZERO <= *upper;
    let is_noise = may_be_zero && (upper - lower).to_f64().value() < NEGLIGIBLE;
    if is_noise { 0.0 } else { value.to_f64().map_or(f64::NAN, finite) }
}

fn finite(number: f64) -> f64 {
    if number.abs() < 1e300 { number } else { f64::NAN }
}

fn legend_name(query: &Query, column: &Column) -> Label {
    match &column.title {
        Title::Given => query.options.figure.given(column.name()),
        Title::Words(words) => Label::plain(words),
        _ => Label::expression(column.name()),
    }
}

fn measure(query: &Query, columns: &[Computed]) -> Measure {
    let is_probability = |c| matches!(field_of(c), Some(FieldId::Event(_, statistic)) if statistic != Statistic::Count);
    let are_probabilities = columns.iter().all(is_probability);
    let is_player =
        |computed| matches!(solved_value(computed), Some(Some(Event::Win(Outcome::Win(_)))));
    let title = match columns {
        [only] => solved_value(only)
            .map_or_else(|| legend_name(query, &only.column), |event| measure_of(event).title),
        _ if columns.iter().all(is_player) => Label::plain("chance of winning"),
        _ => Label::plain(if are_probabilities { "chance" } else { "value" }),
    };
    Measure {
        title,
        is_whole: columns.iter().all(|c| c.column.kind == ColumnType::Whole),
        is_probability: are_probabilities,
        power: 0,
    }
}

impl Variable<'_> {
    fn measure(&self) -> Measure {
        let name = self.parameter.name.as_str();
        let words = match name {
            _ if self.parameter.place >= BUILT_IN.len() => "",
            "a" => "smaller amount ",
            "b" => "larger amount ",
            "m" => "Alice's target ",
            "n" => "target ",
            "p" => "bias ",
            _ => "",
        };
        let title = Label::plain(words).then(Label::expression(name));
        let is_whole = self.parameter.is_whole()
            || self.parameter.place != P && self.values.iter().all(RBig::is_int);
        Measure { title, is_whole, is_probability: self.parameter.place == P, power: 0 }
    }

    fn distinct(&self) -> Vec<&RBig> {
        let mut distinct: Vec<_> = self.values.iter().collect();
        distinct.sort_unstable();
        distinct.dedup();
        distinct
    }

    /// A value as it was typed: as a decimal or as a fraction.
    fn name(&self, value: &RBig) -> String {
        match value.to_f64().value() {
            double if self.parameter.typed_as.is_some() && !value.is_int() => format!("{double:?}"),
            _ => value.to_string(),
        }
    }

    fn group(&self, value: &RBig) -> Group {
        (value.clone(), format!("{} = {}", self.parameter.name, self.name(value)))
    }

    /// The side of a heat map, and each row's step on it.
    fn side(&self) -> (Side, Vec<usize>) {
        let distinct = self.distinct();
        let steps = distinct.iter().map(|value| (value.to_f64().value(), self.name(value)));
        let step = |value| distinct.partition_point(|other| *other < value);
        (
            Side { measure: self.measure(), steps: steps.collect() },
            self.values.iter().map(step).collect(),
        )
    }
}

/// A column's name, its value in each row, and perhaps the simulated values with their two ends.
type Series = (Label, Vec<f64>, Option<[Vec<f64>; 3]>);

/// What the rows of one curve share: its place in the legend, and its name there.
type Group = (RBig, String);

fn group(by: &str, value: &Value) -> Result<Group> {
    match value {
        Value::Exact(number) => Ok((number.clone(), format!("{by} = {number}"))),
        Value::Truth(true) => Ok((RBig::ZERO, by.into())),
        Value::Truth(false) => Ok((RBig::ONE, "otherwise".into())),
        Value::Text(text) => Ok((RBig::ZERO, text.clone())),
        _ => Err(Error::invalid("`by` needs exact values, such as n%3, or a condition")),
    }
}

fn curves(across: &Variable, of_rows: &[Group], series: &[Series]) -> Result<Vec<Curve>> {
    let mut groups: Vec<_> = of_rows.iter().collect();
    groups.sort_unstable();
    groups.dedup();
    if groups.len() * series.len() > MAX_CURVES {
        return Err(Error::invalid(format!(
            "a figure has up to {MAX_CURVES} curves; give fewer `columns`, or fewer values for \
             `by`"
        )));
    }
    let mut order: Vec<_> = (0..across.values.len()).collect();
    order.sort_by_key(|&row| &across.values[row]);
    let x = |row: usize| across.values[row].to_f64().value();
    let mut curves = Vec::new();
    for (group, (name, values, samples)) in
        groups.iter().flat_map(|g| series.iter().map(move |s| (g, s)))
    {
        let rows: Vec<_> = order.iter().copied().filter(|&row| of_rows[row] == **group).collect();
        let comma = if series.len() > 1 && !group.1.is_empty() { ", " } else { "" };
        let name = name.clone().then(Label::expression(&format!("{comma}{}", group.1)));
        let sample = |&row: &usize| {
            let [value, lower, upper] = samples.as_ref()?.each_ref().map(|values| values[row]);
            let interval = (lower <= upper).then_some((lower, upper));
            (!value.is_nan()).then(|| Sample { x: x(row), value, interval })
        };
        let samples =
            rows.iter().step_by(rows.len().div_ceil(MOST_SAMPLES)).filter_map(sample).collect();
        curves.push(Curve {
            name,
            points: rows.iter().map(|&row| (x(row), values[row])).collect(),
            samples,
        });
    }
    Ok(curves)
}
