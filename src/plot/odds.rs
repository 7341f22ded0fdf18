//! Values over a range of games: curves over one option, or a heat map over two.

use dashu_ratio::RBig;

use super::{Job, measure_of, telling_wins};
use crate::error::{Error, Result};
use crate::expr::value::Value;
use crate::model::Player;
use crate::number::decimal;
use crate::number::decimal::grouped;
use crate::number::fraction::power_of_ten;
use crate::report::figure::curves::{Curve, Curves, Sample};
use crate::report::figure::heat::{HeatMap, Side};
use crate::report::figure::{Figure, Label, Measure};
use crate::study::facts::field::Shape;
use crate::study::games::Games;
use crate::study::games::parameter::{BUILT_IN, Item, P, Parameter};
use crate::study::request::Key;
use crate::study::table::column::{Column, Title};
use crate::study::{Command, Note, Request, start};

/// More cells or points than this cannot be told apart, and exhaust TeX's memory.
const MAX_GAMES: usize = 20_000;
const MAX_CURVES: usize = 12;
/// A range of `p` with no step is cut into this many parts, along a curve and in a heat map.
const PARTS_OF_P: [u32; 2] = [100, 20];
/// More simulated points on a curve would hide it.
const MOST_SAMPLES: usize = 30;
/// Exact values beyond this power of ten, either way, are scaled to suit doubles.
const FARTHEST_POWER: isize = 200;
/// A value whose bounds hold 0 and are this narrow is 0 but for rounding.
const NEGLIGIBLE: f64 = 1e-9;

/// An option that takes several values, and its value in each row.
struct Variable {
    parameter: Parameter,
    values: Vec<RBig>,
}

pub(super) fn draw(job: &Job) -> Result<Figure> {
    let request = with_steps_of_p(job)?;
    let free: Vec<_> = request.parameters()?.into_iter().filter(|p| p.is_free).collect();
    // Names that no column of the user's can have.
    let places: String = free.iter().map(|p| format!(", {0} as \"#{0}\"", p.name)).collect();
    let expression = job.by.as_ref().filter(|by| !free.iter().any(|p| p.name == **by));
    let places = places + &expression.map(|by| format!(", ({by}) as \"#\"")).unwrap_or_default();
    // A first pass solves nothing, unless the filter needs it, so that a refusal comes at once.
    let (_, layout, _) = rows(job, &request, &format!("index{places}")).map_err(|error| {
        let is_of_by = expression.is_some() && error.setting() == Some("columns");
        if is_of_by {
            Error::invalid(error.to_string().replacen("`columns`", "`by`", 1))
        } else {
            error
        }
    })?;
    let is_varied = |k: &usize| layout.iter().any(|row| row[k + 1] != layout[0][k + 1]);
    let is_by = |k: &usize| job.by.as_ref() == Some(&free[*k].name);
    let axes: Vec<_> = (0..free.len()).filter(|k| is_varied(k) && !is_by(k)).collect();
    let by = (0..free.len()).find(is_by);
    if let Some(by) = expression.filter(|_| !is_varied(&free.len())) {
        return Err(Error::invalid(format!(
            "`by` must name an option or an expression that varies, and {by} does not"
        )));
    }
    check_axes(axes.len(), job.by.is_some())?;

    let is_lone = axes.len() == 2 || job.by.is_some();
    let list = request
        .text(Key::Columns)
        .map_or_else(|| usual_columns(job, &request, is_lone), |list| Ok(list.into()))?;
    let columns = start(Command::Table, &request.clone().with(Key::Columns, &list), job.context)?
        .columns()
        .to_vec();
    if columns.iter().any(|column| matches!(column.shape, Shape::Truth | Shape::Text)) {
        return Err(Error::invalid("`columns` must be numbers here"));
    }
    let simulated = if job.asks_for_games() {
        simulated_columns(job, &columns, &list, axes.len())?
    } else {
        String::new()
    };
    let (all, table, notes) = rows(job, &request, &format!("{list}{places}{simulated}"))?;
    let column_of = |name: &str| all.iter().position(|column| column.name() == name);

    let power = common_power(table.iter().flat_map(|row| &row[..columns.len()]));
    let numbers = |k: usize| table.iter().map(|row| number(&row[k], power)).collect::<Vec<_>>();
    let values: Vec<_> = (0..columns.len()).map(numbers).collect();
    if values.iter().flatten().all(|value| value.is_nan()) {
        return Err(Error::invalid(
            "every value is undefined or too large to plot; change `columns`",
        ));
    }
    let place_of_by = columns.len() + free.len();
    let mut variables: Vec<_> = (free.into_iter().enumerate())
        .map(|(k, parameter)| {
            let exact = |row: &Vec<Value>| {
                row[columns.len() + k].ends().expect("an option is a number").0.clone()
            };
            Some(Variable { parameter, values: table.iter().map(exact).collect() })
        })
        .collect();
    let mut take = |k: usize| variables[k].take().expect("each variable has one use");
    let (axes, by): (Vec<_>, _) = (axes.into_iter().map(&mut take).collect(), by.map(take));
    let names: Vec<_> = axes.iter().chain(&by).map(|variable| &*variable.parameter.name).collect();
    let (title, measure) = (job.title(&names)?, Measure { power, ..measure(job, &columns) });

    let mut figure = if let [across, up] = &axes[..] {
        let [values] = &values[..] else {
            return Err(Error::invalid(
                "`columns` must be one number for a heat map; `by` gives curves",
            ));
        };
        let [(across, xs), (up, ys)] = [across, up].map(Variable::side);
        let cells = (0..values.len()).map(|k| ([xs[k], ys[k]], values[k])).collect();
        HeatMap { title, sides: [across, up], measure, cells, remarks: Vec::new() }.draw(&job.look)
    } else {
        let samples = |column: &Column| {
            let place = |end| column_of(&format!("#sim_{}{end}", field_of(column)?));
            Some([place("")?, place("_lower")?, place("_upper")?].map(numbers))
        };
        let series = columns.iter().zip(values).map(|(column, values)| {
            (
                if columns.len() > 1 { legend_name(job, column) } else { Label::default() },
                values,
                samples(column),
            )
        });
        let groups = match (&by, expression) {
            (Some(by), _) => by.values.iter().map(|value| Ok(by.group(value))).collect(),
            (_, Some(by)) => table.iter().map(|row| group(by, &row[place_of_by])).collect(),
            _ => Ok(vec![Group::default(); table.len()]),
        };
        let curves = curves(&axes[0], &groups?, &series.collect::<Vec<_>>())?;
        let samples_name = Label::plain(samples_name(&request, &names));
        Curves { title, x: axes[0].measure(), y: measure, curves, samples_name }.draw(&job.look)
    }?;
    figure.notes = notes;
    Ok(figure)
}

/// In a table `0..1` is two biases. On an axis it means all of them.
fn with_steps_of_p(job: &Job) -> Result<Request> {
    let parameters = job.request.parameters()?;
    let on_axes = parameters.iter().filter(|p| p.is_free && job.by.as_ref() != Some(&p.name));
    let Some(p) =
        on_axes.clone().find(|parameter| parameter.name == "p" && parameter.is_a_chance())
    else {
        return Ok(job.request.clone());
    };
    let parts = PARTS_OF_P[usize::from(on_axes.count() > 1)];
    let item = |Item { first, last, step, is_geometric }: &Item| {
        let (first, ratio) = (&first.text, if *is_geometric { "*" } else { "" });
        match (last.as_ref().map(|last| &last.text), step) {
            (None, _) => first.clone(),
            (Some(last), Some(step)) => format!("{first}..{last}:{ratio}{}", step.text),
            (Some(last), None) if last == first => first.clone(),
            (Some(last), None) => format!("{first}..{last}:abs(({last})-({first}))/{parts}"),
        }
    };
    Ok(job
        .request
        .clone()
        .with_parameter("p", &p.items.iter().map(item).collect::<Vec<_>>().join(", ")))
}

type Found = (Vec<Column>, Vec<Vec<Value>>, Vec<Note>);

fn rows(job: &Job, request: &Request, columns: &str) -> Result<Found> {
    let request = request.clone().with(Key::Columns, columns);
    let (table, mut rows) = (start(Command::Table, &request, job.context)?, Vec::new());
    let columns = table.columns().to_vec();
    let notes = table.deliver(&mut |row| {
        rows.extend(row.map(|row| row.into_iter().map(Value::in_fractions).collect::<Vec<_>>()));
        let message = "a figure takes up to 20,000 games; narrow the ranges, or give them a step";
        if rows.len() <= MAX_GAMES { Ok(()) } else { Err(Error::too_large(message)) }
    })?;
    Ok((columns, rows, notes))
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

/// Each player's chance, or just Alice's if there is room for one value.
fn usual_columns(job: &Job, request: &Request, is_lone: bool) -> Result<String> {
    let games = Games::many(request)?;
    let varies = games.ranges.parameters.iter().any(|p| p.name == "players" && p.is_free);
    let mut wins = Vec::new();
    for case in games.cases(job.context).take(if varies { MAX_GAMES } else { 1 }) {
        wins = wins.max(telling_wins(case?.any(), job.context));
    }
    let shown = wins.iter().take(if is_lone || varies { 1 } else { MAX_CURVES });
    let names: Vec<_> = shown.map(|win| win.name()).collect();
    Ok(if names.is_empty() { "rounds".into() } else { names.join(",") })
}

/// The field that a column shows, whether as a decimal or as a fraction.
fn field_of(column: &Column) -> Option<&str> {
    (column.title != Title::Given).then(|| column.name().trim_end_matches("_exact"))
}

/// The simulated value and its interval, for each column that has them.
fn simulated_columns(job: &Job, columns: &[Column], list: &str, axes: usize) -> Result<String> {
    let fields = columns.iter().filter_map(field_of);
    let mut fields: Vec<_> =
        fields.filter(|&field| field != "never" && measure_of(job, field).is_some()).collect();
    fields.sort_unstable();
    fields.dedup();
    if (axes > 1 || fields.is_empty()) && !list.contains("sim_") {
        return Err(Error::invalid(
            "`games` adds simulated points to curves of a player's chance, tie or rounds; for \
             anything else, put a field such as sim_alice in `columns`",
        ));
    }
    let names = fields
        .iter()
        .flat_map(|field| ["", "_lower", "_upper"].map(|end| format!("sim_{field}{end}")));
    Ok(names.map(|name| format!(", {name} as \"#{name}\"")).collect())
}

fn samples_name(request: &Request, on_axes: &[&str]) -> String {
    let given = |name| request.get(name).filter(|_| !on_axes.contains(&name));
    let count = |text: &str| crate::study::request::typed::whole(text).map_or(text.into(), grouped);
    let games =
        given("games").map_or("simulated".into(), |games| format!("{} games each", count(games)));
    let seed = given("seed").map(|seed| format!(", seed {seed}")).unwrap_or_default();
    format!("{games}{seed}, {} intervals", given("confidence").unwrap_or("95%"))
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

fn legend_name(job: &Job, column: &Column) -> Label {
    match &column.title {
        Title::Given => job.look.given(column.name()),
        Title::Words(words) => Label::plain(words),
        _ => Label::expression(column.name()),
    }
}

fn measure(job: &Job, columns: &[Column]) -> Measure {
    let known = |column| field_of(column).and_then(|field| measure_of(job, field));
    let is_chance = |column| {
        let field = field_of(column).unwrap_or_default().trim_start_matches("sim_");
        measure_of(job, field.trim_end_matches("_lower").trim_end_matches("_upper"))
            .is_some_and(|m| m.is_chance)
    };
    let is_player =
        |column| Player::ALL.iter().any(|player| field_of(column) == Some(player.name()));
    let title = match columns {
        [only] => known(only).map_or_else(|| legend_name(job, only), |measure| measure.title),
        _ if columns.iter().all(is_player) => Label::plain("chance of winning"),
        _ => Label::plain(if columns.iter().all(is_chance) { "chance" } else { "value" }),
    };
    let is_whole = columns.iter().all(|column| column.shape == Shape::Whole);
    Measure { title, is_whole, is_chance: columns.iter().all(is_chance), power: 0 }
}

impl Variable {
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
        Measure { title, is_whole, is_chance: self.parameter.place == P, power: 0 }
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
            double if self.parameter.is_decimal() && !value.is_int() => format!("{double:?}"),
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
            "a figure has up to {MAX_CURVES} curves; give fewer `columns`, or fewer values for `by`"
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
