//! Every combination of the parameters' values, one at a time, in order of n, m, a, b and p.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::parameter::{Item, Parameter, in_parameter};
use crate::error::{Error, Result};
use crate::model::{Goal, MAX_TARGET};
use crate::number::exact::Number::{self, Small};
use crate::number::fraction::bits;
use crate::query::point::{A, B, BUILT_IN, GAMES, M, N, P, PLAYERS, Point, SEED};

/// The built-in parameters, from the outermost loop inwards. The user's own lie outside them.
pub const ROW_ORDER: [usize; 8] = [PLAYERS, N, M, A, B, P, GAMES, SEED];
/// The values of a geometric range are listed beforehand, and their digits grow with each.
const MAX_GEOMETRIC: usize = 1000;
/// This many turns of the outer loops take some hundredths of a second.
const MAX_COUNTING: usize = 2_000_000;
const MOST_CHIPS: Number = Small(MAX_TARGET as i64);

pub struct Ranges {
    /// In the order of the loops: each comes after those that it uses.
    pub parameters: Vec<Parameter>,
    places: usize,
    /// The goal of a coin game, so that a loop need not visit numbers that make none.
    coin: Option<Goal>,
}

impl Ranges {
    pub fn new(mut waiting: Vec<Parameter>, places: usize, coin: Option<Goal>) -> Result<Self> {
        if let Some(own) = waiting.iter().find(|own| own.uses().contains(&own.place)) {
            let remedy = "give it a number, or leave it out where it stays a symbol";
            let setting = own.setting();
            return Err(Error::invalid(format!("{setting} is given in terms of itself; {remedy}")));
        }
        // A constant is the cheapest outside all loops, where it is set just once.
        waiting.sort_by_key(|parameter| (!parameter.is_constant(), rank(parameter)));
        let mut parameters = Vec::<Parameter>::new();
        while !waiting.is_empty() {
            let is_set = |place| parameters.iter().any(|earlier| earlier.place == place);
            let ready = waiting.iter().position(|parameter| parameter.uses().all(is_set));
            let circle = "the values depend on each other in a circle (an omitted `a`, `b` or `m` \
                          depends on `n`); give one of them in numbers";
            parameters.push(waiting.remove(ready.ok_or_else(|| Error::invalid(circle))?));
        }
        Ok(Self { parameters, places, coin })
    }

    pub fn get(&self, place: usize) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.place == place)
    }

    /// Whether the loops would give the built-in parameters out of their order.
    pub fn needs_sorting(&self) -> bool {
        let varying = self.parameters.iter().filter(|parameter| !parameter.is_constant());
        let ranks: Vec<_> = varying.map(rank).collect();
        !ranks.is_sorted() && !ranks.contains(&None)
    }

    pub fn loops(&self) -> Loops<'_> {
        let runs = self.parameters.iter().map(|_| Runs::new()).collect();
        Loops { ranges: self, point: vec![None; self.places], runs, open: None }
    }

    /// About how many combinations there are, if that is quick to work out.
    pub fn count(&self) -> Option<f64> {
        let (mut loops, mut count) = (self.loops(), 0.0);
        for _ in 0..MAX_COUNTING {
            match loops.turn().ok()? {
                Turn::Finished => return Some(count),
                // The innermost loop is counted as soon as it opens, and never run.
                _ => count += loops.runs.last_mut()?.drain().map(|run| run.0.len()).sum::<f64>(),
            }
        }
        None
    }

    /// A parameter's greatest value, if that is quick to find.
    pub fn greatest(&self, place: usize) -> Option<Number> {
        let depth = self.parameters.iter().position(|parameter| parameter.place == place)?;
        let (mut loops, mut greatest) = (self.loops(), None);
        // The loops within its own cannot change it.
        loops.runs.truncate(depth + 1);
        for _ in 0..MAX_COUNTING {
            match loops.turn().ok()? {
                Turn::Finished => return greatest,
                _ => greatest = greatest.max(loops.point[place].clone()),
            }
        }
        None
    }

    /// The point with these values, where each parameter that is one expression follows suit.
    /// Of ranges that are all single values, that is their one point.
    pub fn moved(&self, from: Option<&Point>, changes: &[(usize, Number)]) -> Result<Point> {
        let mut point = from.cloned().unwrap_or_else(|| vec![None; self.places]);
        for (place, value) in changes {
            point[*place] = Some(value.clone());
        }
        for parameter in self.parameters.iter().filter(|parameter| !parameter.is_free) {
            // The unknown of an equation is such a constant, and must stay where it was put.
            let stays = from.is_some() && parameter.is_constant();
            if !stays && changes.iter().all(|(place, _)| *place != parameter.place) {
                let value = parameter.items[0].first.number(&point);
                point[parameter.place] = Some(value.map_err(in_parameter(&parameter.name))?);
            }
        }
        Ok(point)
    }

    /// The parameters that are set, as `a = 1, n = 5`.
    pub fn describe(&self, point: &Point, is_shown: impl Fn(&Parameter) -> bool) -> String {
        let mut shown: Vec<_> = self.parameters.iter().filter(|p| is_shown(p)).collect();
        shown.sort_by_key(|parameter| (parameter.place < BUILT_IN.len(), parameter.place));
        let setting = |p: &Parameter| Some(format!("{} = {}", p.name, point[p.place].as_ref()?));
        shown.into_iter().filter_map(setting).join(", ")
    }
}

/// Says at which values an error arose, if there are any.
pub fn at_values(values: &str, error: Error) -> Error {
    if values.is_empty() { error } else { error.within(format_args!("at {values}")) }
}

fn rank(parameter: &Parameter) -> Option<usize> {
    ROW_ORDER.iter().position(|&place| place == parameter.place)
}

/// What is left of a parameter's items, with the least next value on top.
type Runs = BinaryHeap<Reverse<Run>>;

/// What is left of an item: at least one value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    next: Number,
    last: Number,
    step: Number,
}

impl Run {
    fn single(value: Number) -> Self {
        Self { next: value.clone(), last: value, step: Small(1) }
    }

    /// A range goes through the whole numbers, unless it is one of probabilities along an axis.
    fn without_a_step(of: &Parameter, first: Number, last: Number, is_typed: bool) -> Result<Self> {
        let is_within_1 = Small(0) <= first && first < last && last <= Small(1);
        if let Some(parts) = of.parts.filter(|_| is_within_1) {
            let step = (&*last.ratio() - &*first.ratio()) / RBig::from(parts);
            return Ok(Self { next: first, last, step: step.into() });
        }
        let are_whole = first.is_whole() && last.is_whole();
        let message = if of.is_probability && is_within_1 && is_typed {
            "a range of probabilities needs a step, as in 0..1:0.1; for just its ends write 0,1"
        } else if !are_whole && (of.place == P || is_typed && !of.is_whole()) {
            "a range of fractions needs a step, as in 0.1..0.9:0.1"
        } else {
            let next = if are_whole { first } else { RBig::from(first.ratio().ceil()).into() };
            return Ok(Self { next, last, step: Small(1) });
        };
        Err(Error::invalid(message))
    }

    /// The steps from the next value to `end`, as a fraction.
    fn steps_to(&self, end: &Number) -> RBig {
        (&*end.ratio() - &*self.next.ratio()) / &*self.step.ratio()
    }

    fn len(&self) -> f64 {
        match (&self.next, &self.last, &self.step) {
            (Small(next), Small(last), Small(1)) => *last as f64 - *next as f64 + 1.0,
            _ => self.steps_to(&self.last).floor().to_f64().value() + 1.0,
        }
    }

    /// Leaves out the values below `least` and above `most`.
    fn within(mut self, (least, most): (Number, Number)) -> Self {
        if self.next < least {
            self.next = match (&self.next, &self.step) {
                (Small(_), Small(1)) if least.is_whole() => least,
                _ => self.next.plus(&(self.steps_to(&least).ceil() * &*self.step.ratio()).into()),
            };
        }
        Self { last: self.last.min(most), ..self }
    }
}

/// Nested loops, as a state that can be resumed.
pub struct Loops<'a> {
    ranges: &'a Ranges,
    pub point: Point,
    runs: Vec<Runs>,
    /// How many loops are open, once they have begun.
    open: Option<usize>,
}

pub enum Turn {
    /// The point is a new combination.
    Complete,
    /// An outer loop has moved.
    Partial,
    Finished,
}

impl Loops<'_> {
    /// Moves the innermost open loop on. This is quick, however barren the ranges are.
    pub fn turn(&mut self) -> Result<Turn> {
        let Some(open) = self.open else { return self.open_loop(0) };
        let Some(depth) = open.checked_sub(1) else { return Ok(Turn::Finished) };
        let value = &mut self.point[self.ranges.parameters[depth].place];
        *value = take_least(&mut self.runs[depth]);
        if value.is_none() {
            self.open = Some(depth);
            return Ok(Turn::Partial);
        }
        if open < self.runs.len() { self.open_loop(open) } else { Ok(Turn::Complete) }
    }

    fn open_loop(&mut self, depth: usize) -> Result<Turn> {
        self.open = Some(0);
        let Some(parameter) = self.ranges.parameters.get(depth) else { return Ok(Turn::Complete) };
        let mut runs = std::mem::take(&mut self.runs[depth]);
        for item in &parameter.items {
            self.add_runs(parameter, item, &mut runs).map_err(|error| {
                let is_used = |other: &Parameter| parameter.uses().contains(&other.place);
                let used = self.ranges.describe(&self.point, is_used);
                in_parameter(&parameter.name)(at_values(&used, error))
            })?;
        }
        (self.runs[depth], self.open) = (runs, Some(depth + 1));
        Ok(Turn::Partial)
    }

    fn add_runs(&self, parameter: &Parameter, item: &Item, runs: &mut Runs) -> Result<()> {
        let (place, first) = (parameter.place, item.first.number(&self.point)?);
        let last = item.last.as_ref().map(|last| last.number(&self.point)).transpose()?;
        let step = item.step.as_ref().map(|step| step.number(&self.point)).transpose()?;
        let is_typed_out = item.parts().take(2).all(|end| end.names.is_empty());
        self.check_ends(place, [&first, last.as_ref().unwrap_or(&first)], is_typed_out)?;
        let run = match (last, step) {
            (None, _) => Run::single(first),
            (Some(last), Some(ratio)) if item.is_geometric => {
                let is_rounded = parameter.is_whole() || first.is_whole() && !ratio.is_whole();
                for value in geometric(first.ratio().into_owned(), &last.ratio(), &ratio.ratio())? {
                    let value = if is_rounded { value.round().into() } else { value };
                    runs.push(Reverse(Run::single(value.into())));
                }
                return Ok(());
            }
            (Some(last), Some(step)) if step > Small(0) => Run { next: first, last, step },
            (_, Some(_)) => return Err(Error::invalid("a step must be positive, as in 3..99:2")),
            (Some(last), None) => Run::without_a_step(parameter, first, last, is_typed_out)?,
        };
        // A lone value that makes no game is tried even so, for the reason why it makes none.
        let bounds = if item.last.is_some() || place == P { self.bounds(place) } else { None };
        let run = if let Some(bounds) = bounds { run.within(bounds) } else { run };
        runs.extend((run.next <= run.last).then_some(Reverse(run)));
        Ok(())
    }

    /// Refuses ends that are surely a mistake.
    fn check_ends(&self, place: usize, ends: [&Number; 2], is_typed_out: bool) -> Result<()> {
        let [first, last] = ends;
        let is_size = match place {
            A => self.ranges.coin == Some(Goal::Multiple),
            B => self.ranges.coin.is_some(),
            _ => place < BUILT_IN.len(),
        };
        Err(Error::invalid(match place {
            M | N if *last > MOST_CHIPS => "targets go up to 10^9; lower it".into(),
            _ if !is_typed_out => return Ok(()),
            _ if first > last => "a range runs upwards, as in 3..20".into(),
            P if *first < Small(0) || *last > Small(1) => {
                "a probability must be from 0 to 1, such as 1/3, 0.3 or 30%".into()
            }
            _ if is_size && *last < Small(0) => {
                format!("{last} is negative; write a range as 3..20")
            }
            _ => return Ok(()),
        }))
    }

    /// The values outside which no game lies, given those chosen so far.
    fn bounds(&self, place: usize) -> Option<(Number, Number)> {
        if place == P {
            return Some((Small(0), Small(1)));
        }
        let goal = self.ranges.coin?;
        let beside = |other: usize, step| Some(self.point[other].as_ref()?.plus(&Small(step)));
        let below = |others: &[usize]| {
            let others = others.iter().filter(|&&other| other == B || goal == Goal::Multiple);
            others.filter_map(|&other| beside(other, -1)).fold(MOST_CHIPS, Ord::min)
        };
        Some(match place {
            A if goal == Goal::AtLeast => (Small(-(MAX_TARGET as i64)), below(&[B])),
            A => (Small(0), below(&[B, M, N])),
            B => (beside(A, 1).into_iter().fold(Small(1), Ord::max), below(&[M, N])),
            M | N => (Small(if goal == Goal::Multiple { 3 } else { 1 }), MOST_CHIPS),
            _ => return None,
        })
    }
}

fn geometric(first: RBig, last: &RBig, ratio: &RBig) -> Result<Vec<RBig>> {
    if first <= RBig::ZERO || *ratio <= RBig::ONE {
        let message = "a geometric range starts above 0 and grows, as in 10..1e6:*10";
        return Err(Error::invalid(message));
    }
    let values = std::iter::successors(Some(first), |value| Some(value * ratio));
    // A ratio of many digits would otherwise give numbers of millions.
    let fits =
        |(k, value)| (k < MAX_GEOMETRIC && bits(&value) <= 16 * MAX_GEOMETRIC).then_some(value);
    let values: Option<_> = values.take_while(|x| x <= last).enumerate().map(fits).collect();
    let message = "a geometric range has up to 1,000 values; give a larger, shorter ratio";
    values.ok_or_else(|| Error::too_large(message))
}

/// Takes the least value that is left, from every run that has it.
fn take_least(runs: &mut Runs) -> Option<Number> {
    let least = runs.peek()?.0.next.clone();
    while let Some(mut top) = runs.peek_mut().filter(|top| top.0.next == least) {
        top.0.next = least.plus(&top.0.step);
        if top.0.next > top.0.last {
            PeekMut::pop(top);
        }
    }
    Some(least)
}
