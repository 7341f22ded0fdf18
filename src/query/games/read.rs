//! Reads a request's parameters, and fills in those that were left out.

use std::borrow::Cow;
use std::sync::OnceLock;

use itertools::Itertools;

use super::Games;
use super::parameter::{Item, Parameter, in_parameter};
use super::range::{ROW_ORDER, Ranges};
use super::symbolic::Unknown;
use super::template::Template;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Meaning, Tokens, Type};
use crate::model::Goal;
use crate::number::exact::Number::Small;
use crate::query::point::{A, B, BUILT_IN, M, N, P, PLAYERS};
use crate::query::{Command, Input, Level, Name, Options, Plot, Request, Scope, Setting};
use crate::rules::{Constant, Rules};

/// On an axis, a range of probabilities with no step has this many: along a curve, and in a heat map.
const PARTS_OF_AN_AXIS: [u32; 2] = [100, 20];

impl Games {
    pub(in crate::query) fn new(
        command: Command,
        request: &Request,
        options: &Options,
        context: &Context,
    ) -> Result<Self> {
        let request = &*with_targets_up_to(options.max, request);
        let mut unknown = Unknown::of(command, options, request.custom.is_some())?;
        let sought = unknown.as_ref().filter(|_| command == Command::Root);
        let (mut scope, inputs) = scope_and_inputs(request)?;
        if let Some(sought) = sought.filter(|sought| scope.parameter(&sought.name).is_none()) {
            scope.add_parameter(&sought.name).map_err(Error::in_setting("for"))?;
        }
        add_collections(&mut scope, request).map_err(Error::in_setting("let"))?;
        let template = Template::new(request, options, &scope, context)?;
        let is_single = !command.takes_ranges();
        let read = |(place, input)| Parameter::read(place, input, &scope, is_single);
        let mut parameters: Vec<_> = inputs.into_iter().map(read).try_collect()?;
        let moves_players = |place| template.uses.in_places.contains(&place);
        let is_unfit = |sought: &&Unknown| scope.parameter(&sought.name).is_some_and(moves_players);
        if let Some(sought) = sought.filter(is_unfit) {
            return Err(Error::invalid(sought.unfit()));
        }
        template.add_defaults(&mut parameters, &scope, is_single)?;
        if let Some(unknown) = &mut unknown {
            unknown.take_its_place(&mut parameters, &scope)?;
        }
        mark_probabilities(&mut parameters, &template);
        if command == Command::Plot(Plot::Odds) {
            let by = request.all("by").next().map(Input::to_string);
            let is_axis = |p: &&mut Parameter| p.is_free && by.as_ref() != Some(&p.name);
            let axes: Vec<_> = parameters.iter_mut().filter(is_axis).collect();
            let parts = PARTS_OF_AN_AXIS[usize::from(axes.len() > 1)];
            axes.into_iter().for_each(|axis| axis.parts = axis.is_probability.then_some(parts));
        }
        if template.ties.len() > 1 && !matches!(command, Command::Table | Command::Verify) {
            let message = "`ties` takes one value; a list is for 'table' and 'verify'";
            return Err(Error::invalid(message));
        }
        let coin = (template.is_coin() && template.targets.is_none()).then_some(template.goal);
        let ranges = Ranges::new(parameters, scope.parameters.len(), coin)?;
        let (written, first_skipped) = (written(request), OnceLock::new());
        let games = Self { scope, ranges, template, unknown, written, first_skipped };
        games.check_unknown(command).map(|()| games)
    }
}

/// `max` is short for a range of each target that was not given.
fn with_targets_up_to(max: Option<u64>, request: &Request) -> Cow<'_, Request> {
    let Some(max) = max else { return Cow::Borrowed(request) };
    let is_coin = !["steps", "moves", "rules"].into_iter().any(|name| request.has(name));
    let targets = is_coin.then_some("m").into_iter().chain(["n"]).filter(|name| !request.has(name));
    let range = Input::Range([1.into(), crate::Fraction(max.into()), 1.into()]);
    let mut longer = request.clone();
    longer.inputs.extend(targets.map(|name| (name, range.clone())));
    Cow::Owned(longer)
}

/// The game's options as they were typed, in the order of their names.
fn written(request: &Request) -> Vec<(&'static str, String)> {
    let is_of_game = |name| Setting::named(name).is_ok_and(Setting::is_of_the_game);
    let of_game = request.inputs.iter().filter(|(name, _)| is_of_game(name));
    let lets = request.lets.iter().map(|(name, input)| ("let", format!("{name}={input}")));
    let all = of_game.map(|(name, input)| (*name, input.to_string())).chain(lets);
    all.sorted_by_key(|(name, _)| *name).collect()
}

fn is_collection(input: &Input) -> bool {
    input.text().is_ok_and(|text| text.starts_with('{'))
}

/// The game's parameters, and the input of each that was given one.
fn scope_and_inputs(request: &Request) -> Result<(Scope, Vec<(usize, &Input)>)> {
    let (mut scope, mut inputs) = (Scope::new(request.custom.as_ref())?, Vec::new());
    for name in request.rules().into_iter().flat_map(Rules::parameters) {
        scope.add_parameter(name)?;
    }
    let (constants, _) = request.rules().map(Rules::constants).unwrap_or_default();
    let by_option =
        BUILT_IN.iter().filter_map(|&name| Some((name, request.all(name).next()?, false)));
    let by_let = request.lets.iter().map(|(name, input)| (&**name, input, true));
    for (name, input, is_let) in by_option.chain(by_let) {
        let is_number = !(is_let && is_collection(input)) && constants.iter().all(|c| c.0 != name);
        if !is_number && request.custom.is_some() {
            let message = format!("`let` replaces only numbers; change '{name}' in the rules");
            return Err(Error::invalid(message));
        }
        let place = match scope.parameter(name) {
            _ if !is_number => continue,
            Some(place) if !is_let || request.custom.is_some() => place,
            _ => scope.add_parameter(name).map_err(Error::in_setting("let"))?,
        };
        if inputs.iter().any(|(given, _)| *given == place) {
            return Err(Error::invalid(format!("'{name}' is given twice; drop one")));
        }
        inputs.push((place, input));
    }
    Ok((scope, inputs))
}

/// Adds the sets, tables, lists and functions that the rules or `let` name.
fn add_collections(scope: &mut Scope, request: &Request) -> Result<()> {
    let alias = |mut tokens: Tokens, scope: &Scope| {
        let value = tokens.node(scope, None)?;
        tokens.finish().map(|()| Meaning::Alias(value.into()))
    };
    let (constants, text) = request.rules().map(Rules::constants).unwrap_or_default();
    for (name, constant) in constants {
        scope.check_new(name)?;
        let meaning = match constant {
            Constant::Text(span) => alias(Tokens::of_statements(&text[span.clone()]), scope)?,
            Constant::Function(function) => Meaning::Function(function.clone()),
        };
        scope.define(Level::Parameters, name, meaning);
    }
    for (name, input) in request.lets.iter().filter(|(_, input)| is_collection(input)) {
        scope.check_new(name)?;
        scope.define(Level::Parameters, name, alias(Tokens::new(input.text()?), scope)?);
    }
    Ok(())
}

impl Template {
    /// Gives its default to each parameter that is needed and has no value.
    fn add_defaults(&self, all: &mut Vec<Parameter>, scope: &Scope, is_single: bool) -> Result<()> {
        let is_set = |all: &[Parameter], place| all.iter().any(|known| known.place == place);
        let declared = self.rules().into_iter().flat_map(Rules::defaults);
        for (place, (name, text)) in (BUILT_IN.len()..).zip(declared) {
            if !is_set(all, place) {
                let value = Tokens::of_statements(text).expression(scope, Some(Type::Number));
                let items = vec![Item::single(value.map_err(in_parameter(name))?)];
                let input = Input::Text(text.replace(['\n', '\r'], " "));
                all.push(Parameter::new(place, items, &input, scope));
            }
        }
        let players = all.iter().find(|p| p.place == PLAYERS && p.is_constant());
        let is_alone = players.is_some_and(|p| p.items[0].first.number(&vec![]) == Ok(Small(1)));
        let mut needed = self.uses.in_places.clone();
        needed.retain(|&place| !(place == N && is_alone && is_set(all, M)));
        needed.extend(&self.uses.in_weights);
        // Each default may need others, so they are added from the innermost outwards.
        for place in ROW_ORDER.into_iter().rev() {
            needed.extend(all.iter().flat_map(Parameter::uses));
            if needed.contains(&place) && !is_set(all, place) {
                let text = self.default(place, is_set(all, A), is_single)?;
                let default = Parameter::read(place, &Input::Text(text.into()), scope, false)?;
                all.push(Parameter { is_given: false, ..default });
            }
        }
        Ok(())
    }

    fn default(&self, place: usize, has_a: bool, is_single: bool) -> Result<&str> {
        let (name, is_amount) = (BUILT_IN[place], self.is_coin() && matches!(place, A | B));
        let open = |cause| format!("`{cause}` leaves the amounts open, so give both `a` and `b`");
        Err(Error::invalid(match place {
            P => return Ok("1/2"),
            M => return Ok("n"),
            N if is_single => "`n` is missing; give the target, such as `n=11`".into(),
            N => "`n` is missing; give the targets, such as `n=3..20`".into(),
            _ if !is_amount => format!("`{name}` is used and has no value; give it one"),
            _ if is_single => format!(
                "`{}` is missing; give the amounts, as in `a=2` `b=5`, or a die, as in `steps=d6`",
                if has_a { "b" } else { "a" }
            ),
            _ if self.targets.is_some() => open("targets"),
            _ if self.goal == Goal::AtLeast => open("goal=at-least"),
            _ => return Ok(if place == A { "1..min(m,n)-2" } else { "2..min(m,n)-1" }),
        }))
    }
}

/// Finds the parameters that a probability is arithmetic in, directly or through others.
fn mark_probabilities(all: &mut [Parameter], template: &Template) {
    let mut found = template.uses.in_probabilities.clone();
    while let Some(own) = all.iter_mut().find(|p| !p.is_probability && found.contains(&p.place)) {
        own.is_probability = true;
        let operands = own.expressions().flat_map(|part| part.root.operands());
        found.extend(operands.filter_map(Name::parameter));
    }
}
