//! An axis: its range, its title, and round numbers to mark on it.

use super::label::{FONT_SIZE, Label};
use crate::error::{Error, Result};

/// More labels than this on an axis of numbers are clutter, and fewer are hard to read from.
const MOST_MARKS: usize = 8;
const FEWEST_MARKS: usize = 3;
/// The least space between two labels, in points.
const LABEL_GAP: f64 = 7.0;
/// Numbers whose leading digit has one of these powers of ten are written out.
const PLAIN_POWERS: std::ops::RangeInclusive<i32> = -4..=9;
/// The fraction of the values' range that is left free at each end.
const ROOM: f64 = 0.04;
/// Values that differ by less than this fraction of their size differ by rounding.
const ROUNDING: f64 = 1e-11;
/// Smaller doubles have lost digits, and count as 0.
const TINY: f64 = 1e-300;

/// What the numbers along an axis are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Measure {
    pub title: Label,
    pub is_whole: bool,
    /// Whether they lie in [0, 1], so that the axis must too.
    pub is_probability: bool,
    /// They are given in units of this power of ten, which takes them beyond a double's range.
    pub power: i32,
    /// If there are any, they stand in for 0, 1, 2 and so on.
    pub names: Vec<Label>,
}

impl Measure {
    pub fn of(title: impl Into<Label>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    pub fn probability(self) -> Self {
        Self { is_probability: true, ..self }
    }
}

pub(super) struct Axis {
    pub measure: Measure,
    pub from: f64,
    pub to: f64,
    is_logarithmic: bool,
}

pub(super) type Mark = (f64, Label);

impl Axis {
    /// An axis of names spans all of them, whatever the ends.
    pub fn linear(measure: Measure, ends: (f64, f64)) -> Self {
        let names = measure.names.len() as f64;
        let (from, to) = if names > 0.0 { (-0.5, names - 0.5) } else { ends };
        Self { measure, from, to, is_logarithmic: false }
    }

    /// Spans `range` if that is given, and else just the values. A logarithmic axis spans those
    /// above 0, and `log` is then the setting that asked for it.
    pub fn over(
        measure: Measure,
        values: impl Iterator<Item = f64>,
        log: Option<&str>,
        range: Option<(f64, f64)>,
    ) -> Result<Self> {
        let unit = 10f64.powi(-measure.power.clamp(-300, 300));
        let range = range.map(|(low, high)| (low * unit, high * unit));
        let range = range.filter(|(low, high)| (high - low).is_normal());
        let (least, most) =
            range.unwrap_or_else(|| extent(values.filter(|&x| log.is_none() || x > TINY)));
        let is_flat =
            range.is_none() && most - least <= ROUNDING * most.abs().max(least.abs()) + TINY;
        if let Some(setting) = log {
            if least <= 0.0 || least > most {
                let of = if range.is_some() { "a `range`" } else { "values that are known to be" };
                return Err(Error::invalid(format!("`{setting}` needs {of} above 0")));
            }
            let (from, to) = if is_flat { (least / 2.0, most * 2.0) } else { (least, most) };
            return Ok(Self { measure, from, to, is_logarithmic: true });
        }
        let ends = match is_flat {
            false => (least, most),
            true if least > most || most.abs() <= TINY => (-1.0, 1.0),
            true if measure.is_whole && most.abs() < 1.0 / ROUNDING => (least - 1.0, most + 1.0),
            true => (least - 0.1 * least.abs(), most + 0.1 * most.abs()),
        };
        let axis = Self::linear(measure, ends);
        Ok(if range.is_some() { axis } else { axis.kept_to_probabilities() })
    }

    /// The same axis with some room at each end.
    pub fn padded(self) -> Self {
        let (from, to) = (self.scaled(self.from), self.scaled(self.to));
        let (from, to) = (from - ROOM * (to - from), to + ROOM * (to - from));
        let (from, to) = match self.is_logarithmic {
            true => (from.exp().max(f64::MIN_POSITIVE), to.exp()),
            false => (from.max(f64::MIN), to),
        };
        Self { from, to: to.min(f64::MAX), ..self }.kept_to_probabilities()
    }

    fn kept_to_probabilities(self) -> Self {
        let top = if self.measure.power == 0 { 1.0 } else { f64::MAX };
        match self.measure.is_probability && self.from < top {
            true => Self { from: self.from.max(0.0), to: self.to.min(top), ..self },
            false => self,
        }
    }

    /// Whether a value has a place on the axis, or on its extension.
    pub fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > TINY || !self.is_logarithmic)
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.max(f64::MIN_POSITIVE).ln() } else { value }
    }

    /// How far along the axis a value lies: from 0 to 1 if it is in range.
    pub fn fraction(&self, value: f64) -> f64 {
        let [from, at, to] = [self.from, value, self.to].map(|value| self.scaled(value));
        ((at - from) / (to - from)).clamp(-1e9, 1e9)
    }

    pub fn contains(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.fraction(value))
    }

    /// As many marks as fit on this length, with labels side by side or one above the other.
    pub fn marks(&self, length: f64, are_side_by_side: bool) -> Vec<Mark> {
        let fit = |marks: &Vec<Mark>| {
            marks.windows(2).all(|pair| {
                let size = (pair[0].1.width() + pair[1].1.width()) / 2.0;
                let needed = LABEL_GAP + if are_side_by_side { size } else { 0.6 * FONT_SIZE };
                (self.fraction(pair[1].0) - self.fraction(pair[0].0)) * length >= needed
            })
        };
        let is_good = |marks: &Vec<Mark>| marks.len() <= MOST_MARKS && fit(marks);
        let evenly = || self.even_marks().find(is_good);
        let names = &self.measure.names;
        let named = |step| (0..).map(f64::from).zip(names.iter().cloned()).step_by(step).collect();
        let marks = match self.is_logarithmic.then(|| self.logarithmic_marks().find(is_good)) {
            None if names.is_empty() => evenly(),
            None => (1..=names.len()).map(named).find(fit),
            Some(Some(marks)) if marks.len() >= FEWEST_MARKS => Some(marks),
            Some(few) => evenly().into_iter().chain(few).max_by_key(Vec::len),
        };
        marks.unwrap_or_default()
    }

    /// The multiples of 1, 2 and 5 times a power of ten, from the finest to the coarsest.
    fn even_marks(&self) -> impl Iterator<Item = Vec<Mark>> {
        let finest = ((self.to - self.from) / MOST_MARKS as f64).log10().floor() as i32;
        let finest = if self.measure.is_whole { finest.max(-self.measure.power) } else { finest };
        let leading = self.from.abs().max(self.to.abs()).log10().floor() as i32;
        let steps = (finest..finest + 3).flat_map(|power| [1, 2, 5].map(|digit| (digit, power)));
        steps.map(move |(digit, power)| {
            let step = times_power(digit, power);
            let multiples =
                (self.from / step - 1e-9).ceil() as i64..=(self.to / step + 1e-9).floor() as i64;
            let mark = |units| (times_power(units, power), self.number(units, power, leading));
            multiples.take(2 * MOST_MARKS).map(|k| mark(k * digit)).collect()
        })
    }

    /// Each of these digits with each power of ten that puts it on the axis.
    fn in_decades(&self, digits: &[i64]) -> impl Iterator<Item = (i64, i32)> {
        let decades = self.from.log10().floor() as i32..=self.to.log10().ceil() as i32;
        let all = decades.flat_map(|power| digits.iter().map(move |&digit| (digit, power)));
        all.filter(|&(digit, power)| self.contains(times_power(digit, power)))
    }

    /// 1, 2 and 5 in each decade, then 1 and 3, then each power of ten, and then ever fewer.
    fn logarithmic_marks(&self) -> impl Iterator<Item = Vec<Mark>> {
        let shift = self.measure.power;
        let label = move |digit, power| match digit {
            _ if self.from > 9e-4 && self.to < 2e4 && shift == 0 => self.number(digit, power, 0),
            1 => Label::from("10").raised(power + shift),
            _ => Label::from(digit).then("×10").raised(power + shift),
        };
        let finer: [(&[i64], i32); 2] = [(&[1, 2, 5], 1), (&[1, 3], 1)];
        let coarser = [1, 2, 3, 5, 10, 20, 50, 100, 200].map(|every| (&[1][..], every));
        finer.into_iter().chain(coarser).map(move |(digits, every)| {
            let all = self.in_decades(digits).filter(|(_, power)| (power + shift) % every == 0);
            all.map(|(digit, power)| (times_power(digit, power), label(digit, power))).collect()
        })
    }

    /// Unlabelled marks within each decade, where there is room for them.
    pub fn small_marks(&self, length: f64) -> Vec<f64> {
        let is_roomy =
            self.is_logarithmic && length >= 30.0 * (self.to.log10() - self.from.log10());
        let all = is_roomy.then(|| self.in_decades(&[1, 2, 3, 4, 5, 6, 7, 8, 9]));
        all.into_iter().flatten().map(|(digit, power)| times_power(digit, power)).collect()
    }

    /// `units` times 10^`power`, written out, or else as a multiple of 10^`leading`.
    fn number(&self, units: i64, power: i32, leading: i32) -> Label {
        let (power, leading) = (power + self.measure.power, leading + self.measure.power);
        let written = |power: i32| {
            Label::signed(format!("{:.*}", (-power).max(0) as usize, times_power(units, power)))
        };
        match PLAIN_POWERS.contains(&leading) {
            true => written(power),
            false if units == 0 => "0".into(),
            false => written(power - leading).then("×10").raised(leading),
        }
    }

    /// A value with enough digits to place it on the axis, and no zeros at its end.
    pub fn roughly(&self, value: f64) -> Label {
        let leading = value.abs().max(TINY).log10().floor() as i32;
        let span = if self.is_logarithmic { leading } else { (self.to - self.from).log10() as i32 };
        let mut power = (span.min(leading) - 2).max(leading - 12);
        let mut units = (value / times_power(1, power)).round() as i64;
        while units % 10 == 0 && power < leading {
            (units, power) = (units / 10, power + 1);
        }
        self.number(units, power, leading)
    }
}

/// The double nearest to `units` times 10^`power`.
fn times_power(units: i64, power: i32) -> f64 {
    format!("{units}e{power}").parse().expect("this is a number")
}

pub(super) fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite());
    finite.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
}
