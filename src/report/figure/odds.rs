//! Values over a range of games: curves over one option, or a heat map over two.

use super::axis::{Axis, MOST_LISTED, extent};
use super::chart::{self, Chart, Key, SQUARE, WIDE};
use super::scene::{ALICE, BOB, Colour, INK, Label, Scene};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::progress::Progress;
use crate::study::column::Column;
use crate::study::expression::Type;
use crate::study::facts::Facts;
use crate::study::field::{self, Field, Shape};
use crate::study::sweep::Sweep;

/// More cells or points than this cannot be told apart, and exhaust TeX's memory.
const MAX_GAMES: usize = 20_000;
const CURVES: [Colour; 4] = [ALICE, BOB, INK, Colour(0x56b4e9)];
/// Points of the viridis scale (van der Walt and Smith, CC0), whose lightness rises evenly.
const VIRIDIS: [u32; 9] =
    [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];
const SHADES_A_STEP: usize = 8;

fn option(field: &Field, game: &Game) -> f64 {
    let place = field::of_ranges().iter().position(|option| option.name == field.name);
    game.numbers()
        .get(place.unwrap_or(0))
        .map_or_else(|| game.p().ratio().to_f64().value(), |&x| x as f64)
}

fn varies(field: &Field, games: &[Game]) -> bool {
    games.iter().any(|game| option(field, game) != option(field, &games[0]))
}

/// Plots `columns`, or by default the players' chances.
pub fn odds(sweep: &Sweep, columns: Option<Vec<Column>>, progress: &Progress) -> Result<Scene> {
    let mut games = Vec::new();
    let count = sweep.preview(|facts| {
        games.push(facts.game);
        let message = "a figure takes up to 20,000 games; narrow the ranges, or give them a step";
        if games.len() <= MAX_GAMES { Ok(()) } else { Err(Error::too_large(message)) }
    })?;
    if games.is_empty() {
        return Err(Error::invalid("--where in a figure can use only a, b, m, n and p"));
    }
    let free: Vec<_> = sweep.ranges.free_options().filter(|field| varies(field, &games)).collect();
    let most_columns = match free.len() {
        1 => CURVES.len(),
        2 => 1,
        count => {
            return Err(Error::invalid(format!(
                "{count} options vary, and a figure needs one for a curve (-a 2 -b 5 -n 6..60) or two \
             for a heat map (-n 31, which leaves a and b)"
            )));
        }
    };
    let players = || {
        ["alice", "bob"].into_iter().take(most_columns).map(|name| Column::of(field::named(name)))
    };
    let columns = columns.unwrap_or_else(|| players().collect());
    if columns.len() > most_columns
        || columns.iter().any(|column| column.expression.kind != Type::Number)
    {
        return Err(Error::invalid(
            "--columns must be up to four numbers for curves, or one for a heat map",
        ));
    }

    let mut rows = Vec::new();
    let work = |facts: &mut Facts| {
        let undefined =
            || Error::invalid("a value is undefined or too large to plot; change --columns");
        let mut value = |column: &Column| {
            column
                .expression
                .value(facts)?
                .to_f64()
                .filter(|x| x.abs() < 1e300)
                .ok_or_else(undefined)
        };
        columns.iter().map(&mut value).collect::<Result<Vec<_>>>()
    };
    sweep.run(count, progress, work, |values| {
        rows.extend(values);
        Ok::<_, Error>(())
    })?;
    let chart = match free[..] {
        [across, up] => heat_map([across, up], &games, &columns[0], &rows.concat()),
        _ => curves(free[0], &games, &columns, &rows),
    };
    Ok(chart.finish(chart::title(&settings(sweep, &games), &games[0])))
}

/// The options that are not on an axis, each with its value or its expression.
fn settings(sweep: &Sweep, games: &[Game]) -> Vec<String> {
    let values = games[0]
        .numbers()
        .map(|number| number.to_string())
        .into_iter()
        .chain([games[0].p().to_string()]);
    let setting = |(field, value): (&Field, String)| {
        let value = match varies(field, games) {
            true => with_variables(sweep.ranges.single_expression(field)?),
            false => value,
        };
        Some(format!("${}$ = {value}", field.name))
    };
    field::of_ranges().iter().zip(values).filter_map(setting).collect()
}

/// Marks the one-letter names in an expression as variables.
fn with_variables(expression: &str) -> String {
    let characters: Vec<_> = expression.replace('-', "−").chars().collect();
    let words = characters.chunk_by(|x, y| x.is_alphanumeric() == y.is_alphanumeric());
    let mark = |word: &[char]| match word {
        [letter] if letter.is_alphabetic() => format!("${letter}$"),
        _ => word.iter().collect(),
    };
    words.map(mark).collect()
}

fn option_title(field: &Field) -> Label {
    Label::marked(match field.name {
        "a" => "smaller amount $a$",
        "b" => "larger amount $b$",
        "m" => "Alice's target $m$",
        "n" => "target $n$",
        _ => "bias $p$",
    })
}

fn value_title(column: &Column) -> Label {
    Label::plain(match (column.alias.is_some(), column.expression.as_field()) {
        (false, Some(Field { name: "alice" | "bob", title, .. })) => {
            format!("chance that {title} wins")
        }
        (false, Some(Field { name: "rounds", title, .. })) => title.to_lowercase(),
        (false, Some(field)) => field.title.into(),
        _ => column.name().to_owned(),
    })
}

fn curves(across: &Field, games: &[Game], columns: &[Column], rows: &[Vec<f64>]) -> Chart {
    let mut points: Vec<_> = games.iter().map(|game| option(across, game)).zip(rows).collect();
    points.sort_by(|left, right| left.0.total_cmp(&right.0));
    let is_player = |column: &Column| matches!(column.name(), "alice" | "bob");
    let all_players = columns.len() > 1 && columns.iter().all(is_player);
    let title = match columns {
        [only] => value_title(only),
        _ => Label::plain(if all_players { "chance of winning" } else { "value" }),
    };
    let x = Axis::around(
        option_title(across),
        points.iter().map(|point| point.0),
        across.shape == Shape::Whole,
    );
    let y = Axis::around(title, rows.iter().flatten().copied(), false);
    let mut chart = Chart::new(WIDE, x, y).with_guides();
    for (index, column) in columns.iter().enumerate() {
        let key = Key::of_curve(index, CURVES[index], points.len());
        chart.draw(key, points.iter().map(|(x, values)| (*x, values[index])));
        if columns.len() > 1 {
            let player = column.expression.as_field().filter(|_| all_players);
            chart.explain(
                key,
                player.map_or_else(|| value_title(column), |field| Label::plain(field.title)),
            );
        }
    }
    chart
}

/// One side of a heat map: the option's axis, and the two edges of each game's cell on it.
fn side(field: &Field, games: &[Game]) -> (Axis, Vec<[f64; 2]>) {
    let mut steps: Vec<_> = games.iter().map(|game| (option(field, game), game)).collect();
    steps.sort_by(|left, right| left.0.total_cmp(&right.0));
    steps.dedup_by_key(|step| step.0);
    let (title, whole) = (option_title(field), field.shape == Shape::Whole);
    let gap = steps[1].0 - steps[0].0;
    let is_even = steps.windows(2).all(|pair| (pair[1].0 - pair[0].0 - gap).abs() < 1e-9 * gap);
    // Round numbers on a sparse or uneven axis would name games that were never solved.
    let axis = if is_even && steps.len() > MOST_LISTED {
        Axis::linear(title, (steps[0].0 - gap / 2.0, steps[steps.len() - 1].0 + gap / 2.0), whole)
    } else {
        let name = |(value, game): &(f64, &Game)| {
            if whole { value.to_string() } else { game.p().to_string() }
        };
        Axis::listed(title, steps.iter().map(name).collect())
    };
    let edges = |game| {
        let place = steps.partition_point(|step| step.0 < option(field, game));
        [place, place + 1]
            .map(|k| axis.from + (axis.to - axis.from) * k as f64 / steps.len() as f64)
    };
    let cells = games.iter().map(edges).collect();
    (axis, cells)
}

fn heat_map(options: [&Field; 2], games: &[Game], column: &Column, values: &[f64]) -> Chart {
    let [(x, across), (y, up)] = options.map(|field| side(field, games));
    let (least, most) = extent(values.iter().copied());
    let scale = match most - least > 1e-9 * most.abs() {
        true => Axis::rounded_out(value_title(column), (least, most), column.shape == Shape::Whole),
        false => Axis::around(value_title(column), values.iter().copied(), false),
    };
    let between = |pair: &[u32]| {
        let (from, to) = (Colour(pair[0]), Colour(pair[1]));
        (0..SHADES_A_STEP).map(move |k| from.towards(to, (k as f64 + 0.5) / SHADES_A_STEP as f64))
    };
    let shades: Vec<_> = VIRIDIS.windows(2).flat_map(between).collect();

    let mut chart = Chart::new(SQUARE, x, y);
    chart.fill(across.iter().zip(up).zip(values).map(|((x, y), &value)| {
        let shade = (scale.share(value) * shades.len() as f64) as usize;
        ([(x[0], y[0]), (x[1], y[1])], shades[shade.min(shades.len() - 1)])
    }));
    chart.explain_shades(&scale, &shades);
    chart
}
