//! The roots of an equation for one game: all of them from its formulas, or those that a scan finds.

use dashu_base::Abs;
use dashu_ratio::RBig;
use itertools::Itertools;

use crate::error::ErrorKind::{Imprecise, Invalid, TimedOut, TooLarge};
use crate::error::{Error, Result};
use crate::expr::Binary::{Add, Divide, Max, Min, Multiply, Power, Subtract};
use crate::expr::{Comparison, Form, Gives, Type};
use crate::model::Bias;
use crate::number::decimal::grouped;
use crate::number::fraction::power_of_ten;
use crate::number::polynomial::{Polynomial, lowest_terms};
use crate::query::point::P;
use crate::query::{Case, Expression, Games, Name, Node, Query, Source, Unknown};
use crate::sequences::{Root, Sample, real_roots, scan};
use crate::solve::{SolveOptions, Stop};
use crate::study::commands::formula::{self, Solved, Symbols};
use crate::study::record::Record;
use crate::table::ColumnType::{Decimal, Fraction, Mean};
use crate::table::Effort;

/// The formulas of a chain with this many positions take a second or two, and of twice as many, 16 times as long.
const QUICK_POSITIONS: u64 = 600;

/// A coin has at most 30 decimals, so a game is tried at no more than this many.
const MOST_PLACES: usize = 24;
/// A root that a scan finds is tested for being a fraction with a denominator up to this.
const MOST_DENOMINATOR: u32 = 10_000;
/// This many times as far from a root as its bounds are, two sides that meet there are at least
/// twice as far apart. At a jump they are about as far apart, and at a pole less far.
const FARTHER: u32 = 4096;

const NO_EQUATION: &str =
    "`equation` must have two sides with == between them, as in `equation=alice == 1/2`";

const LATE: &str = "the time ran out";

pub struct Equation {
    /// The left side less the right.
    pub difference: Expression,
    pub unknown: Unknown,
    places: usize,
}

pub enum Found {
    /// The roots, and why there may be others if there may.
    Roots(Vec<Root>, Option<String>),
    /// Why there is no list of roots.
    Status(String),
}

/// Whether a node's own step might jump as the unknown moves.
fn may_jump(node: &Node, games: &Games) -> bool {
    match &node.form {
        Form::Name(Name::Field(field, _), _) if field.source == Source::Solver => {
            !matches!(field.column.kind, Decimal | Mean | Fraction)
        }
        Form::Name(Name::Quantile(_), _) => true,
        Form::Name(Name::Summary(_, argument), _) => games.vary_in(&argument.root),
        Form::Name(..) | Form::Alias(_) | Form::If(_) => false,
        Form::Binary(Add | Subtract | Multiply | Divide | Power | Min | Max, _) => false,
        Form::Unary(unary, _) if matches!(unary.gives(), Gives::Fraction | Gives::Real) => false,
        _ => games.vary_in(node),
    }
}

impl Equation {
    /// Its roots will be found to this many places.
    pub fn new(query: &Query, places: usize) -> Result<Self> {
        let parsed = query.subject.clone().expect("a query for roots has an equation");
        let unknown = query.games.unknown.clone().expect("a query for roots has an unknown");
        let sides = match &parsed.root.form {
            Form::Compare(left, links) if matches!(links[..], [(Comparison::Equal, _)]) => {
                [*left.clone(), links[0].1.clone()]
            }
            _ => return Err(Error::invalid(NO_EQUATION)),
        };
        let form = Form::Binary(Subtract, sides.into());
        let root = Node::new(form, Type::Number, parsed.root.span.clone());
        if let Some(node) = root.walk().find(|node| may_jump(node, &query.games)) {
            let Unknown { name, .. } = unknown;
            let part = parsed.text.get(node.span.clone()).unwrap_or(&parsed.text);
            return Err(Error::invalid(format!(
                "`equation` must be continuous in {name}, and '{part}' moves in steps; 'table' \
                 shows where it changes"
            )));
        }

        Ok(Self { difference: Expression { root: root.into(), ..parsed }, unknown, places })
    }

    /// What it divides by.
    fn divisors(&self) -> impl Iterator<Item = &Node> {
        self.difference.root.walk().filter_map(|node| match &node.form {
            Form::Binary(Divide, pair) => Some(&pair[1]),
            Form::Binary(Power, pair) if !matches!(pair[1].form, Form::Number(_)) => Some(&pair[0]),
            _ => None,
        })
    }

    pub fn solve(&self, record: &mut Record) -> Result<Found> {
        if let Some(reason) = record.case.reason() {
            return Ok(Found::Status(reason));
        }
        record.start_the_clock();
        let context = &record.session.context;
        let too_large = "the game is too large for a quick formula";
        let found = match self.by_formula(record).transpose() {
            None => self.by_scan(record, "no formula was used"),
            Some(Err(error)) if error.kind() == TooLarge => self.by_scan(record, too_large),
            Some(found) => found,
        };
        Ok(Found::Status(match found {
            Ok(Found::Roots(roots, Some(why))) if roots.is_empty() => format!("none found: {why}"),
            Err(error) if error.kind() == TimedOut => context.check().map(|()| LATE.into())?,
            found => return found,
        }))
    }

    /// The difference of the two sides, in the game with the unknown at `x`.
    fn sample(&self, record: &Record, x: &RBig) -> Result<Sample> {
        let Query { games, options, .. } = record.query;
        let change = [(self.unknown.place.expect("the weights depend on it"), x.clone().into())];
        let point = games.ranges.moved(Some(&record.case.point), &change);
        let p = point.ok().and_then(|point| Some(point[P].as_ref()?.ratio().into_owned()));
        let is_too_fine =
            |p| (RBig::ZERO..=RBig::ONE).contains(&p) && Bias::from_ratio(&p).is_err();
        if games.template.is_coin() && p.is_some_and(is_too_fine) {
            return Ok(Sample::Unsigned);
        }
        let case = games.neighbour(&record.case, &change);
        let Ok(Some(case)) = case else { return Ok(Sample::Undefined) };
        let mut moved = Record::new(case, record.index, record.session);
        moved.deadline = record.deadline;
        let sample = match self.difference_in(&mut moved) {
            Err(error) if error.kind() == Invalid => Sample::Undefined,
            Err(error) if error.kind() == Imprecise => Sample::Unsigned,
            sample => sample?,
        };
        let rest = moved.known_solution().and_then(|solution| solution.unexplored.as_ref());
        match rest.filter(|_| options.solver.max_positions.is_none()) {
            _ if moved.is_late() => Err(Error::new(TimedOut, LATE)),
            Some(rest) if rest.cause != Stop::Negligible => Err(Error::too_large(format!(
                "at {} = {x} play strays beyond {} positions, and a scan solves the game a \
                 hundred times; give `max-positions` to scan anyway, or narrow `between`",
                self.unknown.name,
                grouped(rest.positions)
            ))),
            _ => Ok(sample),
        }
    }

    /// The same in a record, which is refined until the sign is known.
    fn difference_in(&self, record: &mut Record) -> Result<Sample> {
        loop {
            let value = record.value(&self.difference)?.with_rational_ends();
            let Some((lower, upper)) = value.ends() else { return Ok(Sample::Undefined) };
            if lower == upper || *lower > RBig::ZERO || *upper < RBig::ZERO {
                return Ok(Sample::Near(lower.as_relaxed() + upper.as_relaxed()));
            }
            if !record.refine(Effort::FractionsIfSmall, "")? {
                return Ok(Sample::Unsigned);
            }
        }
    }

    /// Whether the equation holds at `x`, if that can be told.
    fn holds_at(&self, record: &Record, x: &RBig) -> Result<Option<bool>> {
        Ok(match self.sample(record, x)? {
            Sample::Near(value) => Some(value.is_zero()),
            Sample::Unsigned => None,
            Sample::Undefined => Some(false),
        })
    }

    /// Whether the two sides close in on each other at a change of sign.
    fn meet_at(&self, record: &Record, Root { lower, upper }: &Root) -> Result<bool> {
        let (step, mut is_compared) = ((upper - lower) * RBig::from(FARTHER), false);
        for (near, far) in [(lower, lower - &step), (upper, upper + &step)] {
            let samples = [self.sample(record, near)?, self.sample(record, &far)?];
            let [Sample::Near(near), Sample::Near(far)] = samples else { continue };
            if far.abs() < (&near + &near).abs() {
                return Ok(false);
            }
            is_compared = true;
        }
        Ok(is_compared)
    }

    fn by_scan(&self, record: &mut Record, why: &str) -> Result<Found> {
        let width = power_of_ten(-(self.places.min(MOST_PLACES) as isize)) * RBig::from(5);
        let mut has_values = false;
        let found = scan(self.unknown.between.each_ref(), &width, &mut |x| {
            self.sample(record, x).inspect(|x| has_values |= !matches!(x, Sample::Undefined))
        })?;
        if !has_values {
            // If the rules are at fault, they say so best.
            record.value(&self.difference)?;
            return Err(Error::invalid(
                "`equation` uses a field that is undefined or infinite all through `between`",
            ));
        }
        let Some(found) = found else {
            let status = "a scan could not tell the two sides apart, so it may hold everywhere";
            return Ok(Found::Status(status.into()));
        };
        let mut roots = Vec::new();
        for root in found {
            let simplest = root.fraction().cloned().unwrap_or_else(|| root.simplest());
            let is_short =
                root.fraction().is_some() || *simplest.denominator() <= MOST_DENOMINATOR.into();
            if is_short && self.holds_at(record, &simplest)? == Some(true) {
                roots.push(Root::exactly(simplest));
            } else if self.meet_at(record, &root)? {
                roots.push(root);
            }
        }
        let caveat = format!("{why}, and a scan finds only changes of sign between its samples");
        Ok(Found::Roots(roots, Some(caveat)))
    }

    /// A game's formulas, if it is small. Rules show only now whether the unknown is in probabilities alone.
    fn formulas(&self, record: &Record, case: &Case) -> Result<Option<Solved>> {
        let is_finite = case.game()?.check_finite("").is_ok();
        let solved = is_finite.then(|| Solved::new(record, case, &quick_solver(record)));
        solved.transpose().map_err(|error| match error.kind() {
            Invalid if !error.is_no_game() => error.within(self.unknown.why_unfit()),
            _ => error,
        })
    }

    /// What the formulas of the games make of each name that varies, unless one has no formula.
    /// Each game that is solved on the way joins `all`.
    fn symbols(&self, record: &mut Record, all: &mut Vec<Solved>) -> Result<Option<Symbols<'_>>> {
        let (games, mut symbols) = (&record.query.games, Vec::new());
        for node in self.difference.root.walk() {
            let Form::Name(name, changes) = &node.form else { continue };
            if changes.iter().any(|change| games.vary_in(change)) {
                return Ok(None);
            }
            let value =
                |change: &Node| change.exact(&mut |name, values| record.look_up(name, values));
            let changes = name.changes(&changes.iter().map(value).collect::<Result<Vec<_>>>()?);
            let case = games.neighbour(&record.case, &changes)?.filter(|x| x.flaw().is_none());
            let Some(case) = case else { return Ok(None) };
            let symbol = match (name.parameter(), name.field()) {
                _ if !games.varies(name) => continue,
                _ if changes.iter().any(|change| Some(change.0) == self.unknown.place) => None,
                (Some(place), _) => games.symbolic(&case.point).symbol(place).ok().flatten(),
                (_, Some(field)) => {
                    if all.iter().all(|known| known.point != case.point) {
                        all.extend(self.formulas(record, &case)?);
                    }
                    let own = all.iter().find(|known| known.point == case.point);
                    own.and_then(|own| own.field(field.column.name()))
                }
                _ => match formula::of_name(record, name, &quick_solver(record)) {
                    Err(error) if error.kind() == Invalid => None,
                    found => found?,
                },
            };
            let Some(symbol) = symbol else { return Ok(None) };
            symbols.push((name, symbol));
        }
        Ok(Some(symbols))
    }

    fn by_formula(&self, record: &mut Record) -> Result<Option<Found>> {
        let Query { games, options, .. } = record.query;
        if options.float && record.case.model().is_some() {
            return Ok(None);
        }
        let own = self.formulas(record, &record.case)?.filter(|_| !options.float);
        let Some(mut solved) = own.map(|own| vec![own]) else { return Ok(None) };
        let Some(symbols) = self.symbols(record, &mut solved)? else { return Ok(None) };
        let mut numerator = |part| Some(formula::of_node(record, part, &symbols).ok()?.top);
        let divisors = self.divisors().filter(|divisor| games.vary_in(divisor));
        let divisors = divisors.map(|divisor| numerator(divisor).filter(|top| !top.is_empty()));
        let Some(divisors) = divisors.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let Some(polynomial) = numerator(&self.difference.root) else { return Ok(None) };
        self.roots(record, polynomial, &divisors, &solved).map(Some)
    }

    /// The roots of the numerator of the difference, at which the equation truly holds.
    fn roots(
        &self,
        record: &Record,
        mut polynomial: Polynomial,
        divisors: &[Polynomial],
        solved: &[Solved],
    ) -> Result<Found> {
        let (between, context) = (self.unknown.between.each_ref(), record.rest_of_the_time());
        let roots_of = |of: &Polynomial| real_roots(of, between, 4 * self.places + 64, &context);
        // Where play need not end or a divisor is 0, the formula says nothing, so the game is asked.
        let exceptions = solved.iter().map(|solved| &solved.determinant).chain(divisors);
        if polynomial.is_empty() {
            let places: Vec<_> = exceptions.map(roots_of).flatten_ok().try_collect()?;
            let but = ", except perhaps where play cannot end or a divisor is 0";
            let (domain, but) = (&solved[0].domain, if places.is_empty() { "" } else { but });
            return Ok(Found::Status(format!("holds everywhere: for {domain}{but}")));
        }
        let is_in_domain = |root: &Root| solved.iter().all(|solved| solved.domain.touches(root));
        let (mut roots, mut doubtful) = (Vec::new(), None);
        for (index, exception) in exceptions.enumerate() {
            let (places, is_determinant) = (roots_of(exception)?, index < solved.len());
            // Whatever factors the two share are divided out, as often as they are there.
            let mut length = usize::MAX;
            while !places.is_empty() && polynomial.len() < length {
                (length, polynomial) = (polynomial.len(), lowest_terms(&polynomial, exception).0);
            }
            for place in places.into_iter().filter(is_in_domain) {
                match place.fraction().map_or(Ok(None), |x| self.holds_at(record, x))? {
                    Some(holds) => roots.extend(holds.then_some(place)),
                    None if is_determinant => doubtful = Some(place.lower.to_f64().value()),
                    None => {}
                }
            }
        }
        roots.extend(roots_of(&polynomial)?.into_iter().filter(is_in_domain));
        let caveat = |x| format!("the formula does not hold near {x:.6}, where play may never end");
        Ok(Found::Roots(roots.into_iter().sorted().dedup().collect(), doubtful.map(caveat)))
    }
}

fn quick_solver(record: &Record) -> SolveOptions {
    let solver = record.query.solver.clone().context(record.rest_of_the_time());
    if solver.is_exact() { solver } else { solver.max_positions(QUICK_POSITIONS) }
}
