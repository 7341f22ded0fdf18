//! An axis: its range, its title and round numbers to mark on it.

use super::scene::{Label, Span};

/// About this many marks fit on an axis.
const MARKS: f64 = 7.0;
/// The most names that are marked on an axis of listed values.
pub const MOST_LISTED: usize = 12;

#[derive(Clone, Debug)]
pub struct Axis {
    pub title: Label,
    pub marks: Vec<(f64, Label)>,
    pub from: f64,
    pub to: f64,
    logarithmic: bool,
}

impl Axis {
    /// From `from` to `to`, marked at whole numbers only if `whole`.
    pub fn linear(title: Label, (from, to): (f64, f64), whole: bool) -> Self {
        let step = step(to - from, whole);
        let places = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let is_extreme = !(1e-4..1e9).contains(&from.abs().max(to.abs()));
        let multiples = (from / step - 1e-9).ceil() as i64..=(to / step + 1e-9).floor() as i64;
        let marks = multiples.map(|k| match k as f64 * step {
            value if is_extreme && k != 0 => {
                let exponent = (step.log10() + 1e-9).floor();
                (value, with_exponent(&format!("{:.0}×10", value / 10f64.powf(exponent)), exponent))
            }
            value => (
                value,
                Label::plain(minus(format!("{value:.*}", if is_extreme { 0 } else { places }))),
            ),
        });
        Self { title, marks: marks.collect(), from, to, logarithmic: false }
    }

    /// Covers the range, and begins and ends on a round number.
    pub fn rounded_out(title: Label, (from, to): (f64, f64), whole: bool) -> Self {
        let step = step(to - from, whole);
        Self::linear(
            title,
            ((from / step + 1e-9).floor() * step, (to / step - 1e-9).ceil() * step),
            whole,
        )
    }

    /// Covers the values, with some room at each end.
    pub fn around(title: Label, values: impl Iterator<Item = f64>, whole: bool) -> Self {
        let (least, most) = extent(values);
        let size = least.abs().max(most.abs());
        // Differences near rounding are not worth magnifying.
        let room = if most - least > 1e-9 * size {
            0.04 * (most - least)
        } else if size > 0.0 {
            0.1 * size
        } else {
            1.0
        };
        Self::linear(title, (least - room, most + room), whole)
    }

    /// A stretch of length 1 for each name, marked in its middle.
    pub fn listed(title: Label, names: Vec<String>) -> Self {
        let count = names.len();
        let marks = names.into_iter().enumerate().step_by(count.div_ceil(MOST_LISTED));
        let marks = marks.map(|(k, name)| (k as f64 + 0.5, Label::plain(name))).collect();
        Self { title, marks, from: 0.0, to: count as f64, logarithmic: false }
    }

    pub fn logarithmic(title: Label, (from, to): (f64, f64)) -> Self {
        let decades = from.log10().ceil() as i32..=(to.log10() + 1e-9).floor() as i32;
        let marks = decades.map(|k| (10f64.powi(k), with_exponent("10", k.into())));
        Self { title, marks: marks.collect(), from, to, logarithmic: true }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let scale = |value: f64| if self.logarithmic { value.ln() } else { value };
        ((scale(value) - scale(self.from)) / (scale(self.to) - scale(self.from))).clamp(0.0, 1.0)
    }

    pub fn widest_mark(&self) -> f64 {
        self.marks.iter().map(|(_, label)| label.width()).fold(0.0, f64::max)
    }
}

/// The round distance between marks on an axis of this length.
fn step(length: f64, whole: bool) -> f64 {
    let rough = (length / MARKS).max(if whole { 1.0 } else { 0.0 });
    let decade = 10f64.powf(rough.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].map(|k| k * decade).into_iter();
    steps.find(|&step| step >= rough * 0.999).unwrap_or(10.0 * decade)
}

pub fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

fn minus(number: String) -> String {
    number.replace('-', "−")
}

fn with_exponent(base: &str, exponent: f64) -> Label {
    Label(vec![Span::Plain(minus(base.into())), Span::Exponent(minus(exponent.to_string()))])
}
