//! The roots of an equation for one game: all of them from its formulas, or those that a scan finds.

use dashu_ratio::RBig;

use super::formula::{Named, check_open, formulas_in};
use super::symbolic::Symbolic;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::number::Number;
use crate::expr::value::Value;
use crate::expr::{self, Binary, Comparison, Form, Gives, Node, Type};
use crate::laws::{Root, Sample, real_roots, scan};
use crate::model::Bias;
use crate::number::fraction::power_of_ten;
use crate::number::polynomial::{Polynomial, Quotient, lowest_terms};
use crate::study::facts::expression::{Expression, Name, Scope};
use crate::study::facts::field::{Field, Shape, Source};
use crate::study::facts::inquiry::Inquiry;
use crate::study::facts::{Effort, Facts};
use crate::study::games::Games;
use crate::study::games::case::Case;
use crate::study::games::parameter::P;
use crate::study::request::Key;

/// The formulas of a chain with this many positions take a second or two, and of twice as many, 16 times as long.
const QUICK_POSITIONS: u64 = 600;
/// Enough for a product of a few such formulas.
const MOST_DEGREE: usize = 5000;
/// A coin has at most 30 decimals, so a game is tried at no more than this many.
const MOST_PLACES: usize = 24;
/// A root that a scan finds is tested for being a fraction with a denominator up to this.
const MOST_DENOMINATOR: u32 = 10_000;

pub struct Equation {
    /// The left side less the right.
    pub difference: Expression,
    /// What it divides by, as far as that depends on the unknown.
    divisors: Vec<Expression>,
    pub place: usize,
}

/// Where roots are looked for, and to how many places.
pub struct Search {
    pub between: [RBig; 2],
    pub places: usize,
}

pub enum Found {
    /// The roots, and why there may be others if there may.
    Roots(Vec<Root>, Option<String>),
    /// With whether there are single places about which the formula says nothing.
    Everywhere(bool),
    /// A scan found no place where the two sides differ.
    Flat,
}

/// The formula of each name, and the determinant of each game.
type Symbols<'a> = (Vec<(&'a Name, Quotient)>, Vec<Polynomial>);

fn not_in_chances(name: &str) -> String {
    format!(
        "`for` must name a parameter that the chances depend on and nothing else does, and {name} is none"
    )
}

fn varies(name: &Name, games: &Games, open: usize) -> bool {
    let follows = |place| Symbolic::follows(games, open, place);
    match name {
        Name::Parameter(place) => follows(*place),
        Name::Quantile(_) | Name::Expect(_) => true,
        Name::Field(field, _) => field.parameter.map_or(field.source == Source::Solver, follows),
    }
}

/// Whether a node's own step might jump as the unknown moves.
fn may_jump(node: &Node<Name>, varies: &dyn Fn(&Node<Name>) -> bool) -> bool {
    use Binary::{Add, Divide, Max, Min, Multiply, Power, Subtract};
    match &node.form {
        Form::Name(Name::Field(field, _), _) if field.source == Source::Solver => {
            !matches!(field.shape, Shape::Decimal | Shape::Mean | Shape::Fraction)
        }
        Form::Name(Name::Quantile(_), _) => true,
        Form::Name(Name::Expect(argument), _) => argument.names.iter().any(|&place| {
            varies(&Node::new(Form::Name(Name::Parameter(place), Vec::new()), Type::Number, 0..0))
        }),
        Form::Name(..) | Form::Alias(_) | Form::If(_) => false,
        Form::Binary(Add | Subtract | Multiply | Divide | Power | Min | Max, _) => false,
        Form::Unary(unary, _) if matches!(unary.gives(), Gives::Fraction | Gives::Real) => false,
        _ => varies(node),
    }
}

impl Equation {
    pub fn of(games: &Games, scope: &Scope, name: &str) -> Result<Self> {
        let parsed = games
            .request
            .read(Key::Equation, |text| expr::Expression::parse(text, scope, Type::Truth))?;
        let parsed = parsed.ok_or_else(|| {
            Error::invalid("`equation` is missing; give one, as in `equation=alice == 1/2`")
        })?;
        let sides = match &parsed.root.form {
            Form::Compare(left, links) if matches!(links[..], [(Comparison::Equal, _)]) => {
                [*left.clone(), links[0].1.clone()]
            }
            _ => {
                return Err(Error::invalid(
                    "`equation` must have two sides with == between them, as in `equation=alice == 1/2`",
                ));
            }
        };
        let unknown = games.scope.parameter(name).and_then(|place| games.ranges.get(place));
        let place = match unknown {
            Some(unknown) if unknown.is_free => {
                return Err(Error::invalid(format!(
                    "{name} is the unknown, so it takes no range; say where to look with `between`"
                )));
            }
            Some(unknown) if check_open(games, unknown.place).is_ok_and(|is_used| is_used) => {
                unknown.place
            }
            _ => {
                return Err(Error::invalid(
                    not_in_chances(name) + "; use it as p is used in `steps=1@p,2@1-p`",
                ));
            }
        };
        let part = |node: Node<Name>| {
            let (text, names) = (parsed.text.clone(), node.names().cloned().collect());
            Expression::from(expr::Expression {
                text,
                pieces: parsed.pieces.clone(),
                names,
                root: node.into(),
            })
        };
        let span = parsed.root.span.clone();
        let difference =
            part(Node::new(Form::Binary(Binary::Subtract, sides.into()), Type::Number, span));
        let varies = |node: &Node<Name>| node.names().any(|name| varies(name, games, place));
        if difference.is_sampled() {
            return Err(Error::invalid(
                "`equation` cannot rest on simulated fields, which prove nothing",
            ));
        }
        if let Some(node) = difference.root.walk().find(|node| may_jump(node, &varies)) {
            let part = parsed.text.get(node.span.clone()).unwrap_or(&parsed.text);
            return Err(Error::invalid(format!(
                "`equation` must be continuous in {name}, and '{part}' moves in steps; 'table' shows where it changes"
            )));
        }
        let divisors = difference.root.walk().filter_map(|node| match &node.form {
            Form::Binary(Binary::Divide, pair) => Some(&pair[1]),
            Form::Binary(Binary::Power, pair) if !matches!(pair[1].form, Form::Number(_)) => {
                Some(&pair[0])
            }
            _ => None,
        });
        let divisors = divisors.filter(|node| varies(node)).cloned().map(part).collect();
        Ok(Self { difference, divisors, place })
    }

    pub fn is_used_in(&self, expression: &Expression, games: &Games) -> bool {
        expression.root.names().any(|name| varies(name, games, self.place))
    }

    pub fn solve(&self, facts: &mut Facts, search: &Search) -> Result<Found> {
        let why = match self.by_formula(facts, search) {
            Ok(Some(found)) => return Ok(found),
            Ok(None) => "no formula was used",
            Err(error) if error.kind() == ErrorKind::TooLarge => {
                "the game is too large for a quick formula"
            }
            Err(error) => return Err(error),
        };
        let doubt = format!("{why}, and a scan finds only changes of sign between its samples");
        Ok(self
            .by_scan(facts, search)?
            .map_or(Found::Flat, |roots| Found::Roots(roots, Some(doubt))))
    }

    /// An expression's value in the game with the unknown at `x`.
    fn sample(&self, expression: &Expression, facts: &Facts, x: &RBig) -> Result<Sample> {
        let value = || {
            let moved =
                facts.inquiry.games.neighbour(&facts.case, &[(self.place, x.clone().into())])?;
            let Some(mut facts) = moved.map(|case| Facts::new(case, facts.index, facts.inquiry))
            else {
                return Ok(if self.has_too_fine_a_coin(facts, x)? {
                    Sample::Unsigned
                } else {
                    Sample::Undefined
                });
            };
            loop {
                return Ok::<_, Error>(match facts.value(expression)?.in_fractions().ends() {
                    None => Sample::Undefined,
                    Some((lower, upper))
                        if lower == upper || *lower > RBig::ZERO || *upper < RBig::ZERO =>
                    {
                        Sample::Near(lower.as_relaxed() + upper.as_relaxed())
                    }
                    Some(_) if facts.refine(Effort::FractionsIfSmall, "")? => continue,
                    Some(_) => Sample::Unsigned,
                });
            }
        };
        value().or_else(|error| match error.kind() {
            ErrorKind::Invalid => Ok(Sample::Undefined),
            ErrorKind::TooLarge | ErrorKind::Imprecise => Ok(Sample::Unsigned),
            _ => Err(error),
        })
    }

    /// Whether the game at `x` exists, and is refused only for the digits of its `p`.
    fn has_too_fine_a_coin(&self, facts: &Facts, x: &RBig) -> Result<bool> {
        let games = &facts.inquiry.games;
        let point =
            games.ranges.moved(Some(&facts.case.point), &[(self.place, x.clone().into())])?;
        let p = point[P].as_ref().filter(|_| games.rules.is_coin()).map(|p| p.ratio());
        Ok(p.is_some_and(|p| {
            (RBig::ZERO..=RBig::ONE).contains(&p) && Bias::from_ratio(&p).is_err()
        }))
    }

    fn holds_at(&self, facts: &Facts, x: &RBig) -> Result<Option<bool>> {
        Ok(match self.sample(&self.difference, facts, x)? {
            Sample::Near(value) => Some(value.is_zero()),
            Sample::Unsigned => None,
            Sample::Undefined => Some(false),
        })
    }

    /// Whether there is a game at a root, as there is not where a weight is negative.
    fn is_defined_at(&self, facts: &Facts, root: &Root) -> Result<bool> {
        let unit = power_of_ten(-(MOST_PLACES as isize));
        let near = match root
            .fraction()
            .filter(|x| RBig::from(x.denominator().clone()) * &unit < RBig::ONE)
        {
            Some(fraction) => fraction.clone(),
            None => (&root.lower / &unit).round() * unit,
        };
        Ok(!matches!(self.sample(&self.difference, facts, &near)?, Sample::Undefined))
    }

    fn by_scan(&self, facts: &mut Facts, search: &Search) -> Result<Option<Vec<Root>>> {
        // A game that cannot be solved at all is refused in the solver's words.
        facts.value(&self.difference)?;
        let (width, mut has_values) =
            (power_of_ten(-(search.places.min(MOST_PLACES) as isize)) * RBig::from(5), false);
        let found = scan(search.between.each_ref(), &width, &mut |x| {
            let sample = self.sample(&self.difference, facts, x)?;
            has_values |= !matches!(sample, Sample::Undefined);
            Ok(sample)
        })?;
        if !has_values {
            return Err(Error::invalid(
                "`equation` uses a field that is undefined or infinite all through `between`",
            ));
        }
        let Some(found) = found else { return Ok(None) };
        let mut roots = Vec::new();
        for root in found {
            let (simplest, mut is_pole) = (root.simplest(), false);
            for divisor in &self.divisors {
                is_pole |= !matches!(
                    [self.sample(divisor, facts, &root.lower)?, self.sample(divisor, facts, &root.upper)?],
                    [Sample::Near(lower), Sample::Near(upper)] if lower.sign() == upper.sign()
                );
            }
            let is_short = *simplest.denominator() <= MOST_DENOMINATOR.into();
            let is_exact = is_short && self.holds_at(facts, &simplest)? == Some(true);
            roots.extend(if is_exact {
                Some(Root::exactly(simplest))
            } else {
                (!is_pole).then_some(root)
            });
        }
        Ok(Some(roots))
    }

    /// A game's formulas, if it is small. Rules show only now whether the unknown is in chances alone.
    fn formulas(&self, inquiry: &Inquiry, case: &Case) -> Result<Option<(Named, Polynomial)>> {
        let solver = inquiry.solver.clone();
        let solver = if solver.is_exact() { solver } else { solver.max_positions(QUICK_POSITIONS) };
        let find = || formulas_in(&inquiry.games, case, self.place, &solver);
        case.any().check_finite("").is_ok().then(find).transpose().map_err(|error| {
            match error.kind() {
                ErrorKind::Invalid => {
                    error.within(not_in_chances(&inquiry.games.scope.parameters[self.place]))
                }
                _ => error,
            }
        })
    }

    /// What the formulas of the games make of each name that varies, unless one has no formula.
    fn symbols(&self, facts: &mut Facts) -> Result<Option<Symbols<'_>>> {
        let (inquiry, games) = (facts.inquiry, &facts.inquiry.games);
        let wants_scan = games.request.has(Key::Float);
        if wants_scan && facts.case.model().is_some() {
            return Ok(None);
        }
        let own = self.formulas(inquiry, &facts.case)?;
        let Some(own) = own.filter(|_| !wants_scan) else { return Ok(None) };
        let (mut symbols, mut solved) = (Vec::new(), vec![(facts.case.point.clone(), own)]);
        let parts = [&self.difference].into_iter().chain(&self.divisors);
        for node in parts.flat_map(|part| part.root.walk()) {
            let Form::Name(name, changes) = &node.form else { continue };
            if changes.iter().flat_map(Node::names).any(|name| varies(name, games, self.place)) {
                return Ok(None);
            }
            let values = changes
                .iter()
                .map(|change| change.exact(&mut |name, values| facts.look_up(name, values)));
            let changes = name.changes(&values.collect::<Result<Vec<_>>>()?);
            let Some(case) = games.neighbour(&facts.case, &changes)? else { return Ok(None) };
            let symbol = match name {
                _ if !varies(name, games, self.place) => continue,
                _ if changes.iter().any(|change| change.0 == self.place) => None,
                Name::Quantile(_) | Name::Expect(_) => None,
                Name::Parameter(place) | Name::Field(Field { parameter: Some(place), .. }, _) => {
                    Symbolic { games, open: self.place, point: &case.point }
                        .symbol(*place)
                        .ok()
                        .flatten()
                }
                Name::Field(field, _) => {
                    if solved.iter().all(|(point, _)| *point != case.point) {
                        solved.extend(
                            self.formulas(inquiry, &case)?.map(|found| (case.point.clone(), found)),
                        );
                    }
                    let own = solved.iter().filter(|(point, _)| *point == case.point);
                    let mut named = own.flat_map(|(_, (named, _))| named);
                    let is_meant =
                        |known: &str| known == field.name || field.name == format!("{known}_exact");
                    let found = named
                        .find(|(known, _)| is_meant(known))
                        .map(|(_, formula)| formula.quotient());
                    // A game that surely ends has no formula for this.
                    let is_solved = solved.iter().any(|(point, _)| *point == case.point);
                    found.or_else(|| {
                        (is_solved && is_meant("never")).then(|| Quotient::constant(&RBig::ZERO))
                    })
                }
            };
            let Some(symbol) = symbol else { return Ok(None) };
            symbols.push((name, symbol));
        }
        Ok(Some((symbols, solved.into_iter().map(|(_, (_, determinant))| determinant).collect())))
    }

    fn by_formula(&self, facts: &mut Facts, search: &Search) -> Result<Option<Found>> {
        let Some((symbols, determinants)) = self.symbols(facts)? else { return Ok(None) };
        // The same field may be there for two different games, so a name is known by its address.
        let symbol = |name: &Name| {
            Ok(symbols
                .iter()
                .find(|known| std::ptr::eq(known.0, name))
                .map(|known| known.1.clone()))
        };
        let mut numerator = |part: &Expression| {
            let lookup = &mut |name: &Name, values: &[Number]| -> Result<Value> {
                facts.look_up(name, values)
            };
            part.root.formula_up_to(MOST_DEGREE, &symbol, lookup).ok().map(|formula| formula.top)
        };
        let divisors =
            self.divisors.iter().map(|part| numerator(part).filter(|top| !top.is_empty()));
        let divisors = divisors.collect::<Option<Vec<_>>>();
        let Some((mut polynomial, divisors)) = numerator(&self.difference).zip(divisors) else {
            return Ok(None);
        };
        let roots_of = |polynomial: &Polynomial| {
            real_roots(
                polynomial,
                search.between.each_ref(),
                4 * search.places + 64,
                &facts.inquiry.context,
            )
        };
        if polynomial.is_empty() {
            let exceptions = determinants.iter().chain(&divisors).map(roots_of);
            return Ok(Some(Found::Everywhere(
                !exceptions.collect::<Result<Vec<_>>>()?.concat().is_empty(),
            )));
        }
        // Where play need not end or a divisor is 0, the formula says nothing, so the game is asked.
        let (mut roots, mut doubt) = (Vec::new(), None);
        for exceptions in determinants.iter().chain(&divisors) {
            let places = roots_of(exceptions)?;
            while !places.is_empty() {
                let without = lowest_terms(&polynomial, exceptions).0;
                if std::mem::replace(&mut polynomial, without).len() == polynomial.len() {
                    break;
                }
            }
            for place in places {
                match place.fraction().map(|x| self.holds_at(facts, x)).transpose()?.flatten() {
                    Some(holds) => roots.extend(holds.then_some(place)),
                    None if determinants.contains(exceptions)
                        && self.is_defined_at(facts, &place)? =>
                    {
                        let near = place.lower.to_f64().value();
                        doubt = Some(format!(
                            "the formula does not hold near {near:.6}, where play may never end"
                        ));
                    }
                    None => {}
                }
            }
        }
        for root in roots_of(&polynomial)? {
            roots.extend(self.is_defined_at(facts, &root)?.then_some(root));
        }
        roots.sort();
        roots.dedup();
        Ok(Some(Found::Roots(roots, doubt)))
    }
}
