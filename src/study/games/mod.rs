//! From a request's options to its games. One game and a range of them take this same path.

pub mod case;
pub mod dice;
mod doubts;
pub mod own;
pub mod parameter;
mod range;
pub mod rules;
pub mod scope;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use self::case::Case;
pub use self::doubts::doubts;
use self::parameter::{A, B, BUILT_IN, KEYS, M, N, P, Parameter, Point};
use self::range::{Coin, ROW_ORDER, Ranges, Turn};
use self::rules::Rules;
pub use self::scope::Scope;
use crate::any_game::AnyGame;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::number::Number;
use crate::model::{Bias, Goal};
use crate::model::{Model, Ties};
use crate::process::CustomGame;
use crate::study::request::{Key, Request, within};

/// If a parameter depends on one that sorts after it, the games must be held and sorted.
const MAX_SORTED: usize = 1_000_000;
/// After this many turns in a row that give no game, the ranges are taken to be a mistake.
const MAX_BARREN: u64 = 5_000_000;
/// Building dice that turn out to be no game costs about as much as this many turns.
const TURNS_A_MODEL: u64 = 100;
/// Turns between looks at the context, which take well under a millisecond.
const TURNS_A_CHECK: u64 = 1024;
/// A die or a list of more characters than this is cut short in captions.
const LONGEST_SHOWN: usize = 2000;
const BEGINNING_SHOWN: usize = 60;

pub struct Games {
    pub request: Request,
    pub scope: Scope,
    pub ranges: Ranges,
    pub rules: Rules,
    /// Why the first combination that was no game was none.
    pub first_skipped: OnceLock<Error>,
}

pub type Cases<'a> = Box<dyn Iterator<Item = Result<Case>> + 'a>;

impl Request {
    /// The one game that the request describes, or the reason why it describes none.
    pub fn model(&self) -> Result<Model> {
        let model = self.any_game()?.model().cloned();
        model.ok_or_else(|| Error::invalid("a game with `rules` is no built-in model"))
    }

    /// The one game that the request describes, if it has `rules`.
    pub fn custom_game(&self) -> Result<Option<CustomGame>> {
        Ok(if let AnyGame::Custom(game) = self.any_game()? { Some(game) } else { None })
    }

    /// The request's one game, of either kind.
    pub(crate) fn any_game(&self) -> Result<AnyGame> {
        let (games, case) = Games::one(self)?;
        games.check_used_here_or(&[]).map(|()| case.any().clone())
    }

    /// The parameters that the request's games have, given or by default.
    pub(crate) fn parameters(&self) -> Result<Vec<Parameter>> {
        let games = Games::many(self)?;
        games.rules.one_tie_rule()?;
        let mut parameters = games.ranges.parameters;
        parameters.sort_by_key(|parameter| parameter.place);
        Ok(parameters)
    }
}

impl Games {
    pub fn one(request: &Request) -> Result<(Self, Case)> {
        let games = Self::parse(request, true)?;
        let case = games.rules.case(games.ranges.moved(None, &[])?, games.rules.one_tie_rule()?)?;
        Ok((games, case))
    }

    pub fn many(request: &Request) -> Result<Self> {
        Self::parse(request, false)
    }

    fn parse(request: &Request, is_single: bool) -> Result<Self> {
        if let Some(own) = &request.own {
            return Self::of_own(request, own, is_single);
        }
        let (scope, own) = Scope::with_lets(request.all(Key::Let)).map_err(within(Key::Let))?;
        let texts: Vec<_> =
            KEYS.iter().map(|&key| request.text(key)).chain(own.into_iter().map(Some)).collect();
        let mut rules = Rules::parse(request, &scope)?;
        let given = texts.iter().enumerate().filter_map(|(place, text)| Some((place, (*text)?)));
        let given = given.map(|(place, text)| Parameter::parse(place, text, &scope, is_single));
        let mut parameters = given.collect::<Result<Vec<_>>>()?;

        // Each default may need others, so they are added from the innermost outwards.
        for place in ROW_ORDER.into_iter().rev().filter(|&place| texts[place].is_none()) {
            let is_lone_target = place == N && rules.targets.is_none() && texts[M].is_some();
            let is_needed = is_written(place, &rules, &parameters)
                || is_implied(place, &rules) && !(is_lone_target && has_one_player(request));
            if is_needed {
                let text = default(place, &rules, request, is_single)?;
                let parameter = Parameter::parse(place, text, &scope, false)?;
                parameters.push(Parameter { is_given: false, ..parameter });
            }
        }
        let coin = (rules.is_coin() && rules.targets.is_none()).then(|| {
            // An amount that is merely worked out to be negative has always been skipped.
            let is_meant = !rules.is_plain() || texts[A].is_some_and(has_a_minus_sign);
            Coin { goal: rules.goal, may_lose_chips: rules.goal == Goal::AtLeast && is_meant }
        });
        let fixed_p =
            parameters.iter().find(|parameter| parameter.place == P && parameter.is_constant());
        let fixed_p = fixed_p.and_then(|p| p.items[0].first.number(&Vec::new()).ok());
        rules.fixed_bias =
            fixed_p.and_then(|p| Bias::from_ratio(&p.ratio()).ok().map(|bias| (p, bias)));
        let ranges = Ranges::new(parameters, scope.parameters.len(), coin)?;
        Ok(Self { request: request.clone(), scope, ranges, rules, first_skipped: OnceLock::new() })
    }

    /// Refuses a parameter that the game does not use, unless it is used `elsewhere`.
    pub fn check_used_here_or(&self, elsewhere: &[usize]) -> Result<()> {
        let is_used = |place| {
            is_implied(place, &self.rules)
                || is_written(place, &self.rules, &self.ranges.parameters)
                || (P + 1..BUILT_IN.len()).contains(&place)
                || elsewhere.contains(&place)
        };
        let Some(idle) = self.ranges.parameters.iter().find(|p| !is_used(p.place)) else {
            return Ok(());
        };
        let advice = match idle.place {
            _ if self.rules.own().is_some() => {
                let declared: Vec<_> = self
                    .rules
                    .in_weights
                    .iter()
                    .map(|&place| &*self.scope.parameters[place])
                    .collect();
                match declared.join(", ") {
                    none if none.is_empty() => "these rules have no parameters".into(),
                    list => format!("the parameters of these rules are {list}"),
                }
            }
            M | N => "`targets` takes its place, so leave one of them out".into(),
            P => "leave it out, or use it as in `steps=1@p,2@1-p`".into(),
            _ => format!("leave it out, or use it as in `steps=1..{}`", idle.name),
        };
        Err(Error::invalid(format!("{} is given and never used; {advice}", idle.setting())))
    }

    /// The games, in order. Combinations that are no game are left out.
    pub fn cases<'a>(&'a self, context: &'a Context) -> Cases<'a> {
        let (mut loops, mut turns, mut serial) = (self.ranges.loops(), 0u64, 0);
        let mut ties_left = [].iter();
        let mut next = move || {
            let mut barren = 0;
            while barren < MAX_BARREN {
                for &ties in ties_left.by_ref() {
                    if let Some(case) = self.case_or_none(&loops.point, ties)? {
                        return Ok(Some(Case { serial, ..case }));
                    }
                }
                (barren, turns) = (barren + 1, turns + 1);
                turns.is_multiple_of(TURNS_A_CHECK).then(|| context.check()).transpose()?;
                match loops.turn()? {
                    Turn::Finished => return Ok(None),
                    Turn::Partial => continue,
                    Turn::Complete if self.rules.is_plain() => {}
                    Turn::Complete => barren += context.check().map(|()| TURNS_A_MODEL)?,
                }
                (serial, ties_left) = (serial + 1, self.rules.ties.iter());
            }
            Err(Error::invalid(format!(
                "too many combinations in a row are no game; {}",
                self.why_no_game()
            )))
        };
        let cases = std::iter::from_fn(move || next().transpose());
        if self.ranges.needs_sorting() { sorted(cases, context) } else { Box::new(cases) }
    }

    fn case_or_none(&self, point: &Point, ties: Ties) -> Result<Option<Case>> {
        let error = match self.rules.case(point.clone(), ties) {
            Ok(case) => return Ok(Some(case)),
            Err(error) => error,
        };
        let placed = |error: Error| match self.ranges.describe(point, |p| p.is_free).as_str() {
            "" => error,
            values => error.within(format_args!("at {values}")),
        };
        if error.kind() != ErrorKind::Invalid {
            return Err(placed(error));
        }
        self.rules.is_coin().then(|| rules::bias(point)).transpose()?;
        self.first_skipped.get_or_init(|| placed(error));
        Ok(None)
    }

    /// The game with these other values, if they make one.
    pub fn neighbour(&self, case: &Case, changes: &[(usize, Number)]) -> Result<Option<Case>> {
        if let Some((place, _)) =
            changes.iter().find(|(place, _)| self.ranges.get(*place).is_none())
        {
            let name = &self.scope.parameters[*place];
            return Err(Error::invalid(format!("the game has no `{name}` to change; give it one")));
        }
        match self.rules.case(self.ranges.moved(Some(&case.point), changes)?, case.ties) {
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(None),
            case => case.map(Some),
        }
    }

    /// Whether every game is a [`Game`](crate::Game), as nothing that goes beyond one was given.
    pub fn are_coin_games(&self) -> bool {
        let may_be_negative = self.request.text(Key::A).is_some_and(has_a_minus_sign);
        self.rules.is_plain() && !self.request.has(Key::Players) && !may_be_negative
    }

    pub fn why_no_game(&self) -> String {
        self.first_skipped.get().map_or(
            "games need a < b, and 0 < a and b < min(m, n) as well unless `goal` is at-least"
                .into(),
            Error::to_string,
        )
    }

    /// A game in a line, for a message.
    pub fn name(&self, case: &Case) -> String {
        let is_shown = |parameter: &Parameter| match case.game {
            Some(_) => parameter.place >= BUILT_IN.len(),
            None => parameter.is_given || parameter.is_free,
        };
        let values = self.ranges.describe(&case.point, is_shown);
        let name = match case.game {
            Some(game) if values.is_empty() => game.to_string(),
            Some(game) => format!("{game}, {values}"),
            None if values.is_empty() => case.model().map_or("the game".into(), Model::to_string),
            None => values,
        };
        if self.rules.ties.len() > 1 { format!("{name}, ties = {}", case.ties) } else { name }
    }

    /// The rules that were given beside the parameters, as `steps d6`.
    pub fn written_rules(&self) -> impl Iterator<Item = (&'static str, String)> {
        let rules = Key::OF_A_MODEL
            .into_iter()
            .flat_map(|key| self.request.all(key).map(move |text| (key.name(), shortened(text))));
        let collections = self
            .scope
            .collections
            .iter()
            .map(|(name, value)| ("let", format!("{name} = {}", shortened(&value.text))));
        let own = self.rules_name().map(|name| ("rules", name));
        own.into_iter().chain(rules).chain(collections.filter(|_| self.rules.own().is_none()))
    }

    /// The file that `rules` names, or its text if that is one short line.
    pub fn rules_name(&self) -> Option<String> {
        Some(match self.request.text(Key::Rules)?.trim() {
            "-" => "from standard input".into(),
            text if text.contains('\n') || text.len() > LONGEST_SHOWN => "as given".into(),
            text => text.into(),
        })
    }
}

/// The text for a caption. Of a very long one, that is its beginning.
fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_SHOWN) {
        Some(_) => text.chars().take(BEGINNING_SHOWN).chain("...".chars()).collect(),
        None => text.trim().into(),
    }
}

/// To be called before each item joins those that are `held`. Whenever their number has doubled,
/// it makes sure that there is memory for as many again.
pub fn make_room(context: &Context, held: usize, bytes_each: usize) -> Result<()> {
    let reserved = if held.is_power_of_two() {
        context.reserve((2 * held * bytes_each) as u64)
    } else {
        Ok(())
    };
    reserved
        .map_err(|error| error.within(format_args!("to hold over {held} rows until all are known")))
}

/// Whether the rules need the parameter without naming it.
fn is_implied(place: usize, rules: &Rules) -> bool {
    match place {
        A | B | P => rules.is_coin(),
        M | N => rules.targets.is_none(),
        _ => false,
    }
}

fn is_written(place: usize, rules: &Rules, parameters: &[Parameter]) -> bool {
    let mut of_others = parameters.iter().flat_map(Parameter::uses);
    rules.in_places.contains(&place)
        || rules.in_weights.contains(&place)
        || of_others.any(|used| used == place)
}

fn has_one_player(request: &Request) -> bool {
    request.text(Key::Players).is_some_and(|players| players.trim() == "1")
}

fn has_a_minus_sign(text: &str) -> bool {
    text.split(',').any(|item| item.trim_start_matches([' ', '(']).starts_with(['-', '−']))
}

/// The values of a parameter that is needed and was not given.
fn default(
    place: usize,
    rules: &Rules,
    request: &Request,
    is_single: bool,
) -> Result<&'static str> {
    let name = BUILT_IN[place];
    Err(Error::invalid(match place {
        P => return Ok("1/2"),
        M => return Ok("n"),
        A | B if rules.is_coin() && is_single => {
            let name = if request.has(Key::A) { "b" } else { "a" };
            format!(
                "`{name}` is missing; give the amounts, as in `a=2` `b=5`, or a die, as in `steps=d6`"
            )
        }
        A | B if rules.is_coin() && (rules.goal == Goal::AtLeast || request.has(Key::Targets)) => {
            let cause = if request.has(Key::Targets) { "targets" } else { "goal=at-least" };
            format!("`{cause}` leaves the amounts open, so give both `a` and `b`")
        }
        A if rules.is_coin() => return Ok("1..min(m,n)-2"),
        B if rules.is_coin() => return Ok("2..min(m,n)-1"),
        N if is_single => "`n` is missing; give the target, such as `n=11`".into(),
        N => "`n` is missing; give the targets, such as `n=3..20`".into(),
        _ => format!("`{name}` is used and has no value; give it one"),
    }))
}

fn sorted<'a>(cases: impl Iterator<Item = Result<Case>>, context: &Context) -> Cases<'a> {
    let hold = |(held, case): (usize, Result<Case>)| {
        let case = case?;
        make_room(context, held, 2 * size_of::<Case>() + size_of_val(&case.point[..]))
            .map(|()| case)
    };
    match cases.take(MAX_SORTED + 1).enumerate().map(hold).collect::<Result<Vec<_>>>() {
        Ok(mut all) if all.len() <= MAX_SORTED => {
            all.sort_by(|x, y| ROW_ORDER.map(|k| &x.point[k]).cmp(&ROW_ORDER.map(|k| &y.point[k])));
            Box::new((1..).zip(all).map(|(serial, case)| Ok(Case { serial, ..case })))
        }
        all => Box::new(std::iter::once(Err(all.err().unwrap_or_else(|| {
            Error::too_large(
                "these ranges must be sorted, and have over 10^6 games; write each of `n`, `m`, \
                 `a`, `b`, `p` in terms of those before it",
            )
        })))),
    }
}
