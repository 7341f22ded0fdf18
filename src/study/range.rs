//! Ranges of games, produced one at a time in order of n, m, a, b and p.

use dashu_ratio::RBig;

use super::expression::{Expression, Fault, Parser, Type};
use super::field::{self, Field};
use super::value::Value;
use crate::error::{Error, Result};
use crate::game::{Bias, Coins, Game, Goal, MAX_TARGET};

const A: usize = 0;
const B: usize = 1;
const M: usize = 2;
const N: usize = 3;
const P: usize = 4;
const ROW_ORDER: [usize; 5] = [N, M, A, B, P];

/// If an option depends on one that sorts after it, the games must be held and sorted.
const MAX_SORTED: usize = 1_000_000;
/// After this many combinations in a row that are no game, the ranges are taken to be a mistake.
const MAX_BARREN: u64 = 5_000_000;

fn option(axis: usize) -> &'static Field {
    &field::of_ranges()[axis]
}

fn axis_of(field: &Field) -> usize {
    field::of_ranges().iter().position(|f| f.name == field.name).expect("ranges use only options")
}

/// A value, `first..last` or `first..last:step`.
struct Item {
    first: Expression,
    last: Option<Expression>,
    step: Option<Expression>,
}

fn parse_items(text: &str) -> Result<Vec<Item>> {
    let (mut parser, mut items) = (Parser::new(text, field::of_ranges())?, Vec::new());
    while items.is_empty() || parser.eat(",") {
        let first = parser.expression(Some(Type::Number))?;
        let mut after = |symbol| parser.eat(symbol).then(|| parser.expression(Some(Type::Number)));
        let last = after("..").transpose()?;
        let step = last.as_ref().and_then(|_| after(":")).transpose()?;
        items.push(Item { first, last, step });
    }
    parser.finish().map(|()| items)
}

pub struct Ranges {
    /// The items of a, b, m, n and p.
    axes: Vec<Vec<Item>>,
    /// The order of the loops: each option comes after those that it uses.
    order: Vec<usize>,
    coins: Coins,
    goal: Goal,
}

impl Ranges {
    /// Parses the texts of -a, -b, -m, -n and -p.
    pub fn new(texts: [Option<&str>; 5], coins: Coins, goal: Goal) -> Result<Self> {
        if goal == Goal::AtLeast && (texts[A].is_none() || texts[B].is_none()) {
            let message = "--goal at-least allows any amounts, so give both -a and -b";
            return Err(Error::invalid(message));
        }
        let defaults = ["1..min(m,n)-2", "2..min(m,n)-1", "n", "", "1/2"];
        let parse = |axis: usize| {
            let items = parse_items(texts[axis].unwrap_or(defaults[axis]));
            items.map_err(|error| error.within(format_args!("-{}", option(axis).name)))
        };
        let axes = (0..5).map(parse).collect::<Result<Vec<_>>>()?;
        let mut order = Vec::new();
        while order.len() < 5 {
            let is_ready = |axis: &usize| {
                let parts = axes[*axis]
                    .iter()
                    .flat_map(|i| [Some(&i.first), i.last.as_ref(), i.step.as_ref()]);
                let mut used = parts.flatten().flat_map(|part| &part.fields);
                !order.contains(axis) && used.all(|field| order.contains(&axis_of(field)))
            };
            order.push(ROW_ORDER.into_iter().find(is_ready).ok_or_else(|| {
                Error::invalid(
                    "the ranges depend on each other in a circle (an omitted -a, -b or -m depends \
                     on -n); give one of them in numbers",
                )
            })?);
        }
        Ok(Self { axes, order, coins, goal })
    }

    /// The options that were given as a list or a range, and so vary in their own right.
    pub fn free_options(&self) -> impl Iterator<Item = &'static Field> {
        let is_free =
            |&axis: &usize| self.axes[axis].len() > 1 || self.axes[axis][0].last.is_some();
        (0..5).filter(is_free).map(option)
    }

    /// The option's expression, if it was given as just one, such as `n-a`.
    pub fn single_expression(&self, field: &Field) -> Option<&str> {
        let is_free = self.free_options().any(|free| free.name == field.name);
        (!is_free).then(|| self.axes[axis_of(field)][0].first.text.as_str())
    }

    pub fn games(&self) -> Box<dyn Iterator<Item = Result<Game>> + '_> {
        let mut loops =
            Loops { ranges: self, values: Default::default(), open: Vec::new(), begun: false };
        let games = std::iter::from_fn(move || loops.next_game().transpose());
        if self.order == ROW_ORDER {
            return Box::new(games);
        }
        match games.take(MAX_SORTED + 1).collect::<Result<Vec<_>>>() {
            Ok(mut all) if all.len() <= MAX_SORTED => {
                all.sort_by_cached_key(|g| (g.n(), g.m(), g.a(), g.b(), g.p().ratio()));
                Box::new(all.into_iter().map(Ok))
            }
            all => Box::new(std::iter::once(Err(all.err().unwrap_or_else(|| {
                Error::too_large(
                    "these ranges must be sorted, and have over 10^6 games; write each of \
                     -n, -m, -a, -b, -p in terms of those before it",
                )
            })))),
        }
    }
}

/// What is left of an item.
struct Progression {
    next: RBig,
    last: RBig,
    step: RBig,
}

/// Five nested loops, as a state that can be resumed.
struct Loops<'a> {
    ranges: &'a Ranges,
    values: [Option<RBig>; 5],
    open: Vec<Vec<Progression>>,
    begun: bool,
}

impl Loops<'_> {
    fn next_game(&mut self) -> Result<Option<Game>> {
        if !std::mem::replace(&mut self.begun, true) {
            self.open_next()?;
        }
        for _ in 0..MAX_BARREN {
            let Some(depth) = self.open.len().checked_sub(1) else { return Ok(None) };
            let value = take_least(&mut self.open[depth]);
            let exhausted = value.is_none();
            self.values[self.ranges.order[depth]] = value;
            if exhausted {
                self.open.pop();
            } else if depth < 4 {
                self.open_next()?;
            } else if let Some(game) = self.game()? {
                return Ok(Some(game));
            }
        }
        self.open.clear();
        Err(Error::invalid(
            "millions of combinations in a row are no game; narrow the ranges to a < b < min(m, n)",
        ))
    }

    fn game(&self) -> Result<Option<Game>> {
        let whole = |axis: usize| self.values[axis].as_ref().filter(|value| value.is_int());
        let numbers = [A, B, M, N].map(|axis| u64::try_from(whole(axis)?.numerator()).ok());
        let ([Some(a), Some(b), Some(m), Some(n)], Some(p)) = (numbers, &self.values[P]) else {
            return Ok(None);
        };
        let game = Game::builder(a, b, m, n).bias(Bias::from_ratio(p)?);
        Ok(game.coins(self.ranges.coins).goal(self.ranges.goal).build().ok())
    }

    fn open_next(&mut self) -> Result<()> {
        let axis = self.ranges.order[self.open.len()];
        let progressions = self.ranges.axes[axis].iter().map(|item| self.progression(axis, item));
        let progressions = progressions.collect::<Result<_>>().map_err(|error| {
            let known = (0..5)
                .filter_map(|k| Some(format!(" {}={}", option(k).name, self.values[k].as_ref()?)));
            let known: String = known.collect();
            error.within(format!(
                "-{}{}{known}",
                option(axis).name,
                if known.is_empty() { "" } else { " at" }
            ))
        });
        self.open.push(progressions?);
        Ok(())
    }

    fn progression(&self, axis: usize, item: &Item) -> Result<Progression> {
        let mut next = self.evaluate(&item.first)?;
        let mut last = item.last.as_ref().map_or(Ok(next.clone()), |last| self.evaluate(last))?;
        let step = item.step.as_ref().map_or(Ok(RBig::ONE), |step| self.evaluate(step))?;
        if step <= RBig::ZERO {
            return Err(Error::invalid("a step must be positive, as in 3..99:2"));
        }
        let is_typed_out =
            item.first.fields.is_empty() && item.last.iter().all(|l| l.fields.is_empty());
        if is_typed_out && next > last {
            return Err(Error::invalid("a range runs upwards, as in 3..20"));
        }
        if item.last.is_some() && item.step.is_none() {
            if axis == P && !(next.is_int() && last.is_int()) {
                return Err(Error::invalid(
                    "a range of fractions needs a step, as in 0.1..0.9:0.1",
                ));
            }
            next = next.ceil().into();
        }
        let (least, most) = self.bounds(axis);
        match axis {
            P if is_typed_out && (next < least || last > most) => {
                return Err(Error::invalid(
                    "a chance must be from 0 to 1, such as 1/3, 0.3 or 30%",
                ));
            }
            _ if is_typed_out && last < RBig::ZERO => {
                return Err(Error::invalid(format!("{last} is negative; write a range as 3..20")));
            }
            M | N if last > most => return Err(Error::invalid("targets go up to 10^9; lower it")),
            _ => {}
        }
        if next < least {
            next = &next + ((least - &next) / &step).ceil() * &step;
        }
        last = last.min(most);
        Ok(Progression { next, last, step })
    }

    /// The values outside which no game lies, given those chosen so far.
    fn bounds(&self, axis: usize) -> (RBig, RBig) {
        let below = |others: &[usize]| {
            let others = others.iter().filter(|&&k| k == B || self.ranges.goal == Goal::Multiple);
            let limits = others.filter_map(|&other| Some(self.values[other].as_ref()? - RBig::ONE));
            limits.fold(MAX_TARGET.into(), Ord::min)
        };
        match axis {
            P => (RBig::ZERO, RBig::ONE),
            A => (RBig::ZERO, below(&[B, M, N])),
            B => (self.values[A].as_ref().map_or(RBig::ONE, |a| a + RBig::ONE), below(&[M, N])),
            _ if self.ranges.goal == Goal::Multiple => (3.into(), below(&[])),
            _ => (RBig::ONE, below(&[])),
        }
    }

    fn evaluate(&self, expression: &Expression) -> Result<RBig> {
        let mut read =
            |field| Ok(self.values[axis_of(field)].clone().map_or(Value::Null, Value::Exact));
        match expression.evaluate(&mut read) {
            Ok(Value::Exact(number)) => Ok(number),
            Err(Fault::Failed(error)) => Err(error),
            _ => unreachable!("the options that a range uses are set and exact"),
        }
    }
}

/// Takes the least value that is left, from every item that has it.
fn take_least(progressions: &mut Vec<Progression>) -> Option<RBig> {
    progressions.retain(|progression| progression.next <= progression.last);
    let least = progressions.iter().map(|progression| &progression.next).min()?.clone();
    for progression in progressions.iter_mut().filter(|progression| progression.next == least) {
        progression.next += &progression.step;
    }
    Some(least)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The games of options written as `a b m n p`, with `_` for one left out.
    fn games(options: &str) -> Result<Vec<String>> {
        let texts: Vec<_> = options.split(' ').map(|text| (text != "_").then_some(text)).collect();
        let ranges = Ranges::new(texts.try_into().unwrap(), Coins::Shared, Goal::Multiple)?;
        let name = |g: Game| format!("{},{},{},{},{}", g.a(), g.b(), g.m(), g.n(), g.p());
        ranges.games().take(100).map(|game| game.map(name)).collect()
    }

    #[test]
    fn gives_each_game_once_and_in_order() {
        for (options, expected) in [
            ("_ _ _ 3..4 _", "1,2,3,3,1/2 1,2,4,4,1/2 1,3,4,4,1/2 2,3,4,4,1/2"),
            ("1 2 _ 7,3..7:2,5 1", "1,2,3,3,1 1,2,5,5,1 1,2,7,7,1"),
            ("_ n-a _ 5 0", "1,4,5,5,0 2,3,5,5,0"),
            ("1 n/2 n..n+1 5..6 0", "1,3,6,6,0 1,3,7,6,0"),
            ("1 n/2..n _ 5 0", "1,3,5,5,0 1,4,5,5,0"),
            ("1 2 _ 3 0..1:1/2,25%", "1,2,3,3,0 1,2,3,3,1/4 1,2,3,3,1/2 1,2,3,3,1"),
            ("1..2 2,4 _ 9-a-b+3 0", "2,4,6,6,0 1,4,7,7,0 1,2,9,9,0"),
            ("-1e30..1e30 2 _ 3 1/n", "1,2,3,3,1/3"),
            ("_ n..3 _ 9 _", ""),
        ] {
            assert_eq!(games(options).unwrap().join(" "), expected, "{options}");
        }
        assert_eq!(games("_ _ _ 3..9 _").unwrap().len(), 84);
        assert_eq!(games("_ _ 1..1e9 1..1e9 _").unwrap().len(), 100);
        assert_eq!(games("_ _ 3..1e9 3..1e9 0..1:1e-20").unwrap().len(), 100);
    }

    #[test]
    fn refuses_with_the_option_and_the_cause() {
        for (options, cause) in [
            ("1 2 _ 3..9:0 _", "-n: a step must be positive"),
            ("1 2 _ 3..1e10 _", "-n: targets go up to 10^9"),
            ("1 2 _ 5,9..3 _", "runs upwards"),
            ("1 2 _ 5,11-20 _", "-9 is negative"),
            ("1 2 _ 6..10,000 _", "a comma separates values"),
            ("1 2 _ 5 0,01", "a comma separates values"),
            ("1 2 _ 5 0...1:0.25", "two dots"),
            ("1 2 _ 5 0.1..0.9", "needs a step"),
            ("1 2 _ 5 0..2:1/2", "from 0 to 1"),
            ("1 2 _ 5 1e-31", "denominator above 10^30"),
            ("1 6/(n-5) _ 5 _", "-b at a=1 m=5 n=5: division by zero"),
            ("_ _ _ a+b _", "in a circle"),
            ("1 alice _ 5 _", "a range can use"),
            ("5 3 _ 1..1e9 _", "are no game"),
        ] {
            let error = games(options).unwrap_err().to_string();
            assert!(error.contains(cause), "{options}: {error}");
        }
    }
}
