//! The games that a query is about. One game and a range of them take this same path.

mod case;
mod dice;
mod parameter;
mod range;
mod read;
mod symbolic;
mod template;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use itertools::Itertools;

pub use self::case::Case;
pub use self::parameter::Parameter;
pub use self::range::at_values;
use self::range::{ROW_ORDER, Ranges, Turn};
pub use self::symbolic::{Domain, Unknown};
pub use self::template::{Steps, Template};
use super::point::{BUILT_IN, GAMES, M, N, P, PLAYERS, Point, SEED};
use super::scope::Scope;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::Ties;
use crate::number::exact::Number;

/// If a parameter depends on one that sorts after it, the games must be held and sorted.
const MAX_SORTED: usize = 1_000_000;
/// After this many turns in a row that give no game, the ranges are taken to be a mistake.
const MAX_BARREN: u64 = 5_000_000;
/// Building dice that turn out to be no game costs about as much as this many turns.
const TURNS_A_MODEL: u64 = 100;
/// Turns between looks at the context, which take well under a millisecond.
const TURNS_A_CHECK: u64 = 1024;

pub struct Games {
    pub scope: Scope,
    pub ranges: Ranges,
    pub template: Template,
    /// The parameter that stays a symbol, if one does.
    pub unknown: Option<Unknown>,
    /// The game's options as they were typed, to be shown and never read.
    pub written: Vec<(&'static str, String)>,
    /// Why the first combination that was no game was none.
    pub first_skipped: OnceLock<Error>,
}

pub type Cases<'a> = Box<dyn Iterator<Item = Result<Case>> + 'a>;

impl Games {
    /// Whether any parameter has several values.
    pub fn vary(&self) -> bool {
        self.ranges.parameters.iter().any(|parameter| parameter.is_free)
    }

    /// The one game of parameters that have one value each.
    pub(super) fn one(&self) -> Result<Case> {
        let case = self.case(self.ranges.moved(None, &[])?, self.template.ties[0])?;
        case.flaw().cloned().map_or(Ok(case), Err)
    }

    fn case(&self, point: Point, ties: Ties) -> Result<Case> {
        let unknown = self.unknown.as_ref().and_then(|unknown| unknown.place);
        let Some(unknown) = unknown else { return self.template.case(point, ties) };
        let point = self.symbolic(&point).with_valid_weights(unknown)?;
        let tried = self.ranges.describe(&point, |p| self.follows_the_unknown(p.place));
        self.template.case(point, ties).map_err(|error| match error.setting() {
            Some("steps" | "moves") => at_values(&tried, error),
            _ => error,
        })
    }

    /// Refuses a parameter that the game does not use, unless it is used `elsewhere`.
    pub(super) fn check_all_used(&self, elsewhere: impl Iterator<Item = usize>) -> Result<()> {
        let (parameters, template) = (&self.ranges.parameters, &self.template);
        let mut used = &template.uses.in_places | &template.uses.in_weights;
        used.extend(parameters.iter().flat_map(Parameter::uses));
        used.extend(elsewhere.chain([PLAYERS, GAMES, SEED]));
        let idle = parameters.iter().find(|parameter| !used.contains(&parameter.place));
        let Some(idle) = idle else { return Ok(()) };
        let declared = template.rules().iter().flat_map(|rules| rules.parameters()).join(", ");
        let advice = match idle.place {
            _ if !declared.is_empty() => format!("the parameters of these rules are {declared}"),
            _ if template.custom().is_some() => "these rules have no parameters".into(),
            M | N => "`targets` takes its place, so leave one of them out".into(),
            P => "leave it out, or use it as in `steps=1@p,2@1-p`".into(),
            _ => format!("leave it out, or use it as in `steps=1..{}`", idle.name),
        };
        Err(Error::invalid(format!("{} is given and never used; {advice}", idle.setting())))
    }

    /// The games, in order. Combinations that are no game by definition are left out.
    pub fn cases<'a>(&'a self, context: &'a Context) -> Cases<'a> {
        let (mut loops, mut turns, mut serial) = (self.ranges.loops(), 0u64, 0);
        let mut ties_left = [].iter();
        let mut next = move || {
            let mut barren = 0;
            while barren < MAX_BARREN {
                for &ties in ties_left.by_ref() {
                    let placed = |error| at_values(&self.free_values(&loops.point), error);
                    match self.case(loops.point.clone(), ties) {
                        Err(no) if no.is_no_game() => {
                            _ = self.first_skipped.get_or_init(|| placed(no))
                        }
                        case => return Ok(Some(Case { serial, ..case.map_err(placed)? })),
                    }
                }
                (barren, turns) = (barren + 1, turns + 1);
                turns.is_multiple_of(TURNS_A_CHECK).then(|| context.check()).transpose()?;
                match loops.turn()? {
                    Turn::Finished => return Ok(None),
                    Turn::Partial => continue,
                    Turn::Complete if self.template.is_plain() => {}
                    Turn::Complete => barren += context.check().map(|()| TURNS_A_MODEL)?,
                }
                (serial, ties_left) = (serial + 1, self.template.ties.iter());
            }
            let why = self.why_no_game();
            Err(Error::invalid(format!("too many combinations in a row are no game; {why}")))
        };
        let cases = std::iter::from_fn(move || next().transpose());
        match self.ranges.needs_sorting() {
            true => Box::new([sorted(cases, context)].into_iter().flatten_ok()),
            false => Box::new(cases),
        }
    }

    /// What tells one game of the ranges from the others, as `a = 1, n = 5`.
    pub fn free_values(&self, point: &Point) -> String {
        self.ranges.describe(point, |parameter| parameter.is_free)
    }

    /// The game with these other values, if they make one.
    pub fn neighbour(&self, case: &Case, changes: &[(usize, Number)]) -> Result<Option<Case>> {
        if let Some((place, _)) = changes.iter().find(|(k, _)| self.ranges.get(*k).is_none()) {
            let name = &self.scope.parameters[*place];
            return Err(Error::invalid(format!("the game has no `{name}` to change; give it one")));
        }
        match self.template.case(self.ranges.moved(Some(&case.point), changes)?, case.ties) {
            Err(error) if error.is_no_game() => Ok(None),
            case => case.map(Some),
        }
    }

    pub fn why_no_game(&self) -> String {
        let usual =
            "games need a < b, and 0 < a and b < min(m, n) as well unless `goal` is at-least";
        self.first_skipped.get().map_or(usual.into(), Error::to_string)
    }

    /// The parameters of the game itself, in the order in which they are listed.
    pub fn listed(&self) -> Vec<&Parameter> {
        let is_listed = |parameter: &&Parameter| match parameter.place {
            place if self.follows_the_unknown(place) => false,
            M => parameter.is_given || self.template.is_coin(),
            place => place <= PLAYERS || place >= BUILT_IN.len(),
        };
        let mut listed: Vec<_> = self.ranges.parameters.iter().filter(is_listed).collect();
        listed.sort_by_key(|p| (p.place < BUILT_IN.len(), p.place != PLAYERS, p.place));
        listed
    }

    /// A game in a line, for a message.
    pub fn name(&self, case: &Case) -> String {
        let coin = case.coin.filter(|_| self.template.is_coin() && self.unknown.is_none());
        let is_shown = |parameter: &Parameter| match coin {
            Some(_) => parameter.place >= BUILT_IN.len(),
            None => parameter.is_given || parameter.is_free,
        };
        let values = Some(self.ranges.describe(&case.point, is_shown)).filter(|x| !x.is_empty());
        let ties = (self.template.ties.len() > 1).then(|| format!("ties = {}", case.ties));
        match coin.iter().map(ToString::to_string).chain(values).chain(ties).join(", ") {
            name if name.is_empty() => case.model().map_or("the game".into(), ToString::to_string),
            name => name,
        }
    }
}

/// To be called before each item joins those that are `held`. Whenever their number has doubled,
/// it makes sure that there is memory for as many again.
pub fn make_room(context: &Context, held: usize, bytes_each: usize) -> Result<()> {
    let room = if held.is_power_of_two() { 2 * held as u64 } else { return Ok(()) };
    let held = format_args!("to hold over {held} rows until all are known");
    context.reserve(room * bytes_each as u64).map_err(|error| error.within(held))
}

fn sorted(cases: impl Iterator<Item = Result<Case>>, context: &Context) -> Result<Vec<Case>> {
    let mut all = Vec::new();
    for case in cases {
        if all.len() == MAX_SORTED {
            return Err(Error::too_large(
                "these ranges must be sorted, and have over 10^6 games; write each of `n`, `m`, \
                 `a`, `b`, `p` in terms of those before it",
            ));
        }
        let case = case?;
        make_room(context, all.len(), size_of::<Case>() + case.bytes())?;
        all.push(case);
    }
    all.sort_by(|x, y| ROW_ORDER.map(|k| &x.point[k]).cmp(&ROW_ORDER.map(|k| &y.point[k])));
    (1..).zip(&mut all).for_each(|(serial, case)| case.serial = serial);
    Ok(all)
}
