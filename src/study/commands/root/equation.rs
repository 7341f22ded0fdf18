//! The roots of an equation for one game: all of them from its formulas, or those that a scan finds.

use dashu_base::Abs;
use dashu_ratio::RBig;

use crate::error::{Error, ErrorKind, Result};
use crate::expr::{Binary, Comparison, Form, Gives, Type};
use crate::model::Bias;
use crate::number::exact::Number;
use crate::number::fraction::power_of_ten;
use crate::number::polynomial::{Polynomial, Quotient, lowest_terms};
use crate::query::field::Source;
use crate::query::games::{Case, Games, Symbolic, Unknown};
use crate::query::point::{P, Point};
use crate::query::{Expression, Name, Node, Query};
use crate::sequences::{Root, Sample, real_roots, scan};
use crate::solve::{SolveOptions, Stop};
use crate::study::commands::formula::{self, MOST_DEGREE, Solved};
use crate::study::record::{Record, Session};
use crate::table::{ColumnType, Effort};

/// The formulas of a chain with this many positions take a second or two, and of twice as many, 16 times as long.
const QUICK_POSITIONS: u64 = 600;

/// A coin has at most 30 decimals, so a game is tried at no more than this many.
const MOST_PLACES: usize = 24;
/// A root that a scan finds is tested for being a fraction with a denominator up to this.
const MOST_DENOMINATOR: u32 = 10_000;
/// This many times as far from a root as its bounds are, two sides that meet there are at least
/// twice as far apart. At a jump they are about as far apart, and at a pole less far.
const FARTHER: u32 = 4096;

pub struct Equation {
    /// The left side less the right.
    pub difference: Expression,
    /// What it divides by, as far as that depends on the unknown.
    divisors: Vec<Node>,
    place: usize,
    places: usize,
}

pub enum Found {
    /// The roots, and why there may be others if there may.
    Roots(Vec<Root>, Option<String>),
    /// Why there is no list of roots.
    Status(String),
}

/// The formula of each name, and the games that they come from.
type Symbols<'a> = (Vec<(&'a Name, Quotient)>, Vec<(Point, Solved)>);

/// Whether a node's own step might jump as the unknown moves.
fn may_jump(node: &Node, games: &Games) -> bool {
    use Binary::{Add, Divide, Max, Min, Multiply, Power, Subtract};
    match &node.form {
        Form::Name(Name::Field(field, _), _) if field.source == Source::Solver => !matches!(
            field.column.kind,
            ColumnType::Decimal | ColumnType::Mean | ColumnType::Fraction
        ),
        Form::Name(Name::Quantile(_), _) => true,
        Form::Name(Name::Summary(_, argument), _) => {
            argument.names.iter().any(|name| games.varies(name))
        }
        Form::Name(..) | Form::Alias(_) | Form::If(_) => false,
        Form::Binary(Add | Subtract | Multiply | Divide | Power | Min | Max, _) => false,
        Form::Unary(unary, _) if matches!(unary.gives(), Gives::Fraction | Gives::Real) => false,
        _ => node.names().any(|name| games.varies(name)),
    }
}

impl Equation {
    /// Its roots will be found to this many places.
    pub fn new(query: &Query, places: usize) -> Result<Self> {
        let (games, parsed) =
            (&query.games, query.subject.clone().expect("a query for roots has an equation"));
        let unknown = games.unknown.as_ref().expect("a query for roots has an unknown");
        let sides = match &parsed.root.form {
            Form::Compare(left, links) if matches!(links[..], [(Comparison::Equal, _)]) => {
                [*left.clone(), links[0].1.clone()]
            }
            _ => {
                return Err(Error::invalid(
                    "`equation` must have two sides with == between them, as in `equation=alice \
                     == 1/2`",
                ));
            }
        };
        let root = Node::new(
            Form::Binary(Binary::Subtract, sides.into()),
            Type::Number,
            parsed.root.span.clone(),
        );
        if let Some(node) = root.walk().find(|node| may_jump(node, games)) {
            let part = parsed.text.get(node.span.clone()).unwrap_or(&parsed.text);
            return Err(Error::invalid(format!(
                "`equation` must be continuous in {}, and '{part}' moves in steps; 'table' shows \
                 where it changes",
                unknown.name
            )));
        }
        let divisors = root.walk().filter_map(|node| match &node.form {
            Form::Binary(Binary::Divide, pair) => Some(&pair[1]),
            Form::Binary(Binary::Power, pair) if !matches!(pair[1].form, Form::Number(_)) => {
                Some(&pair[0])
            }
            _ => None,
        });
        let divisors =
            divisors.filter(|node| node.names().any(|name| games.varies(name))).cloned().collect();
        let place = unknown.place.expect("the probabilities depend on the unknown");
        Ok(Self { difference: Expression { root: root.into(), ..parsed }, divisors, place, places })
    }

    pub fn unknown<'a>(&self, games: &'a Games) -> &'a Unknown {
        games.unknown.as_ref().expect("a query for roots has an unknown")
    }

    pub fn solve(&self, record: &mut Record) -> Result<Found> {
        if let Some(flaw) = record.case.flaw() {
            return Ok(Found::Status(flaw.spelled(|name, _| name.into())));
        }
        record.start_the_clock();
        let found = match self.by_formula(record) {
            Ok(Some(found)) => Ok(found),
            Ok(None) => self.by_scan(record, "no formula was used"),
            Err(error) if error.kind() == ErrorKind::TooLarge => {
                self.by_scan(record, "the game is too large for a quick formula")
            }
            Err(error) => Err(error),
        };
        match found {
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                record.session.context.check().map(|()| Found::Status("the time ran out".into()))
            }
            found => found,
        }
    }

    /// The difference of the two sides, in the game with the unknown at `x`.
    fn sample(&self, record: &Record, x: &RBig) -> Result<Sample> {
        let (query, change) = (&record.session.query, [(self.place, x.clone().into())]);
        let p = query
            .games
            .ranges
            .moved(Some(&record.case.point), &change)
            .ok()
            .and_then(|mut point| point[P].take());
        let is_too_fine = |p: Number| {
            (RBig::ZERO..=RBig::ONE).contains(&p.ratio()) && Bias::from_ratio(&p.ratio()).is_err()
        };
        if query.games.template.is_coin() && p.is_some_and(is_too_fine) {
            return Ok(Sample::Unsigned);
        }
        let Ok(Some(case)) = query.games.neighbour(&record.case, &change) else {
            return Ok(Sample::Undefined);
        };
        let mut moved = Record::new(case, record.index, record.session);
        moved.deadline = record.deadline;
        let mut value = || loop {
            return Ok::<_, Error>(
                match moved.value(&self.difference)?.with_rational_ends().ends() {
                    None => Sample::Undefined,
                    Some((lower, upper))
                        if lower == upper || *lower > RBig::ZERO || *upper < RBig::ZERO =>
                    {
                        Sample::Near(lower.as_relaxed() + upper.as_relaxed())
                    }
                    Some(_) if moved.refine(Effort::FractionsIfSmall, "")? => continue,
                    Some(_) => Sample::Unsigned,
                },
            );
        };
        let sample = match value() {
            Err(error) if error.kind() == ErrorKind::Invalid => Sample::Undefined,
            Err(error) if error.kind() == ErrorKind::Imprecise => Sample::Unsigned,
            sample => sample?,
        };
        let rest = moved.known_solution().and_then(|solution| solution.unexplored.as_ref());
        match rest.filter(|rest| {
            rest.cause != Stop::Negligible && query.options.solver.max_positions.is_none()
        }) {
            _ if moved.is_late() => Err(Error::new(ErrorKind::TimedOut, "the time ran out")),
            Some(rest) => Err(Error::too_large(format!(
                "at {} = {x} play strays beyond {} positions, and a scan solves the game a \
                 hundred times; give `max-positions` to scan anyway, or narrow `between`",
                self.unknown(&query.games).name,
                crate::number::decimal::grouped(rest.positions)
            ))),
            None => Ok(sample),
        }
    }

    fn holds_at(&self, record: &Record, x: &RBig) -> Result<Option<bool>> {
        Ok(match self.sample(record, x)? {
            Sample::Near(value) => Some(value.is_zero()),
            Sample::Unsigned => None,
            Sample::Undefined => Some(false),
        })
    }

    /// Whether the two sides close in on each other at a change of sign.
    fn meet_at(&self, record: &Record, Root { lower, upper }: &Root) -> Result<bool> {
        let size = |x: &RBig| {
            Ok::<_, Error>(if let Sample::Near(value) = self.sample(record, x)? {
                Some(value.abs())
            } else {
                None
            })
        };
        let step = (upper - lower) * RBig::from(FARTHER);
        let mut sides = 0;
        for (near, far) in [(lower, lower - &step), (upper, upper + &step)] {
            match size(near)?.zip(size(&far)?) {
                Some((near, far)) if far < &near + &near => return Ok(false),
                compared => sides += usize::from(compared.is_some()),
            }
        }
        Ok(sides > 0)
    }

    fn by_scan(&self, record: &mut Record, why: &str) -> Result<Found> {
        let between = self.unknown(&record.session.query.games).between.each_ref();
        let (width, mut has_values) =
            (power_of_ten(-(self.places.min(MOST_PLACES) as isize)) * RBig::from(5), false);
        let found = scan(between, &width, &mut |x| {
            self.sample(record, x)
                .inspect(|sample| has_values |= !matches!(sample, Sample::Undefined))
        })?;
        if !has_values {
            // If the rules are at fault, they say so best.
            record.value(&self.difference)?;
            return Err(Error::invalid(
                "`equation` uses a field that is undefined or infinite all through `between`",
            ));
        }
        let Some(found) = found else {
            return Ok(Found::Status(
                "a scan could not tell the two sides apart, so it may hold everywhere".into(),
            ));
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
        Ok(Found::Roots(
            roots,
            Some(format!("{why}, and a scan finds only changes of sign between its samples")),
        ))
    }

    fn quick_solver(&self, record: &Record) -> SolveOptions {
        let solver = record.session.query.solver.clone().context(record.rest_of_the_time());
        if solver.is_exact() { solver } else { solver.max_positions(QUICK_POSITIONS) }
    }

    /// A game's formulas, if it is small. Rules show only now whether the unknown is in probabilities alone.
    fn formulas(&self, record: &Record, case: &Case) -> Result<Option<Solved>> {
        let Session { query, .. } = record.session;
        let solver = self.quick_solver(record);
        let find = || formula::solve(&query.games, case, &solver, &record.rest_of_the_time());
        case.game()?.check_finite("").is_ok().then(find).transpose().map_err(|error| {
            match error.kind() {
                ErrorKind::Invalid if !error.is_no_game() => error.within(format_args!(
                    "`for` must name a parameter that the probabilities depend on and nothing \
                     else does, and {} is none",
                    self.unknown(&query.games).name
                )),
                _ => error,
            }
        })
    }

    /// What the formulas of the games make of each name that varies, unless one has no formula.
    fn symbols(&self, record: &mut Record) -> Result<Option<Symbols<'_>>> {
        let (query, games) = (&record.session.query, &record.session.query.games);
        if query.options.float && record.case.model().is_some() {
            return Ok(None);
        }
        let Some(own) = self.formulas(record, &record.case)?.filter(|_| !query.options.float)
        else {
            return Ok(None);
        };
        let (mut symbols, mut solved) = (Vec::new(), vec![(record.case.point.clone(), own)]);
        for node in [&*self.difference.root].into_iter().chain(&self.divisors).flat_map(Node::walk)
        {
            let Form::Name(name, changes) = &node.form else { continue };
            if changes.iter().flat_map(Node::names).any(|name| games.varies(name)) {
                return Ok(None);
            }
            let values = changes
                .iter()
                .map(|change| change.exact(&mut |name, values| record.look_up(name, values)));
            let changes = name.changes(&values.collect::<Result<Vec<_>>>()?);
            let Some(case) =
                games.neighbour(&record.case, &changes)?.filter(|case| case.flaw().is_none())
            else {
                return Ok(None);
            };
            let symbol = match (name.parameter(), name.field()) {
                _ if !games.varies(name) => continue,
                _ if changes.iter().any(|change| change.0 == self.place) => None,
                (Some(place), _) => {
                    Symbolic { games, point: &case.point }.symbol(place).ok().flatten()
                }
                (_, Some(field)) => {
                    if solved.iter().all(|(point, _)| *point != case.point) {
                        solved.extend(
                            self.formulas(record, &case)?.map(|found| (case.point.clone(), found)),
                        );
                    }
                    let name = field.column.name.trim_end_matches("_exact");
                    solved.iter().find(|(point, _)| *point == case.point).and_then(|(_, solved)| {
                        let found = solved
                            .named
                            .iter()
                            .find(|(known, _)| known == name)
                            .map(|(_, formula)| formula.quotient());
                        // A game that surely ends has no formula for this.
                        found.or_else(|| (name == "never").then(|| Quotient::constant(&RBig::ZERO)))
                    })
                }
                (None, None) => match name {
                    Name::Summary(summary, quantity) => match formula::of_summary(
                        record,
                        *summary,
                        quantity,
                        &self.quick_solver(record),
                    ) {
                        Err(error) if error.kind() == ErrorKind::Invalid => None,
                        found => found?,
                    },
                    _ => None,
                },
            };
            let Some(symbol) = symbol else { return Ok(None) };
            symbols.push((name, symbol));
        }
        Ok(Some((symbols, solved)))
    }

    fn by_formula(&self, record: &mut Record) -> Result<Option<Found>> {
        let Some((symbols, solved)) = self.symbols(record)? else { return Ok(None) };
        // The same field may be there for two different games, so a name is known by its address.
        let symbol = |name: &Name| {
            Ok(symbols
                .iter()
                .find(|known| std::ptr::eq(known.0, name))
                .map(|known| known.1.clone()))
        };
        let mut numerator = |part: &Node| {
            let formula = part.formula_up_to(MOST_DEGREE, &symbol, &mut |name, values| {
                record.look_up(name, values)
            });
            formula.ok().map(|formula| formula.top)
        };
        let divisors: Option<Vec<_>> = self
            .divisors
            .iter()
            .map(|part| numerator(part).filter(|top| !top.is_empty()))
            .collect();
        let Some((mut polynomial, divisors)) = numerator(&self.difference.root).zip(divisors)
        else {
            return Ok(None);
        };
        let (between, context) =
            (&self.unknown(&record.session.query.games).between, record.rest_of_the_time());
        let roots_of = |polynomial: &Polynomial| {
            real_roots(polynomial, between.each_ref(), 4 * self.places + 64, &context)
        };
        let determinants = solved.iter().map(|(_, solved)| &solved.determinant);
        if polynomial.is_empty() {
            let exceptions =
                determinants.chain(&divisors).map(roots_of).collect::<Result<Vec<_>>>()?.concat();
            let but = if exceptions.is_empty() {
                ""
            } else {
                ", except perhaps where play cannot end or a divisor is 0"
            };
            return Ok(Some(Found::Status(format!(
                "holds everywhere: for {}{but}",
                solved[0].1.domain
            ))));
        }
        // Where play need not end or a divisor is 0, the formula says nothing, so the game is asked.
        let is_in_domain = |root: &Root| {
            solved.iter().all(|(_, solved)| solved.domain.touches([&root.lower, &root.upper]))
        };
        let (mut roots, mut caveat) = (Vec::new(), None);
        for (exceptions, is_determinant) in
            determinants.map(|x| (x, true)).chain(divisors.iter().map(|x| (x, false)))
        {
            let places = roots_of(exceptions)?;
            while !places.is_empty() {
                let without = lowest_terms(&polynomial, exceptions).0;
                if std::mem::replace(&mut polynomial, without).len() == polynomial.len() {
                    break;
                }
            }
            for place in places.into_iter().filter(is_in_domain) {
                match place.fraction().map(|x| self.holds_at(record, x)).transpose()?.flatten() {
                    Some(holds) => roots.extend(holds.then_some(place)),
                    None if is_determinant => {
                        let near = place.lower.to_f64().value();
                        caveat = Some(format!(
                            "the formula does not hold near {near:.6}, where play may never end"
                        ));
                    }
                    None => {}
                }
            }
        }
        roots.extend(roots_of(&polynomial)?.into_iter().filter(is_in_domain));
        roots.sort();
        roots.dedup();
        Ok(Some(Found::Roots(roots, caveat)))
    }
}
