//! Reads a request's parameters, and fills in those that were left out.

use std::sync::OnceLock;

use dashu_ratio::RBig;

use super::Games;
use super::parameter::{Item, Parameter, in_parameter, setting};
use super::range::{ROW_ORDER, Ranges};
use super::symbolic::Unknown;
use super::template::Template;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::{Meaning, Tokens, Type};
use crate::model::Goal;
use crate::query::command::{Command, Plot};
use crate::query::expression::{Expression, Name};
use crate::query::input::Input;
use crate::query::point::{A, B, BUILT_IN, M, N, P, PLAYERS};
use crate::query::request::Request;
use crate::query::scope::Scope;
use crate::query::setting::{Options, Setting};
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
        let mut unknown = Unknown::of(command, options, request.custom.is_some())?;
        let (scope, inputs) = scope_and_inputs(
            request,
            options,
            unknown.as_ref().filter(|_| command == Command::Root),
        )?;
        let template = Template::new(request, options, &scope, context)?;
        let is_single = !command.takes_ranges();
        let read =
            |(place, input): &(usize, Input)| Parameter::read(*place, input, &scope, is_single);
        let mut parameters = inputs.iter().map(read).collect::<Result<Vec<_>>>()?;
        let moves_players = |place| template.in_places().contains(&place);
        if let Some(unknown) = unknown.as_ref().filter(|_| command == Command::Root)
            && scope.parameter(&unknown.name).is_some_and(moves_players)
        {
            return Err(unknown.unfit());
        }
        add_defaults(&mut parameters, &template, &scope, is_single)?;
        if let Some(unknown) = &mut unknown {
            unknown.take_its_place(&mut parameters, &scope)?;
        }
        mark_probabilities(&mut parameters, &template);
        if command == Command::Plot(Plot::Odds) {
            let by = request.all("by").next().map(Input::to_string);
            let is_on_an_axis =
                |parameter: &Parameter| parameter.is_free && by.as_ref() != Some(&parameter.name);
            let axes = parameters.iter().filter(|parameter| is_on_an_axis(parameter)).count();
            for parameter in parameters.iter_mut().filter(|p| is_on_an_axis(p) && p.is_probability)
            {
                parameter.parts = Some(PARTS_OF_AN_AXIS[usize::from(axes > 1)]);
            }
        }
        if template.ties.len() > 1 && !matches!(command, Command::Table | Command::Verify) {
            return Err(Error::invalid(
                "`ties` takes one value; a list is for 'table' and 'verify'",
            ));
        }
        let goal_of_coin =
            (template.is_coin() && template.targets.is_none()).then_some(template.goal);
        let ranges = Ranges::new(parameters, scope.parameters.len(), goal_of_coin)?;
        let of_game = request
            .inputs
            .iter()
            .filter(|(name, _)| Setting::named(name).is_ok_and(Setting::is_of_the_game));
        let lets = request.lets.iter().map(|(name, input)| ("let", format!("{name}={input}")));
        let mut written: Vec<_> =
            of_game.map(|(name, input)| (*name, input.to_string())).chain(lets).collect();
        let up_to_max = inputs
            .iter()
            .map(|(place, input)| (*place, input))
            .filter(|(place, _)| options.max.is_some() && [M, N].contains(place));
        written.extend(
            up_to_max
                .filter(|(place, _)| !request.has(BUILT_IN[*place]))
                .map(|(place, input)| (BUILT_IN[place], input.to_string())),
        );
        written.sort_by_key(|(name, _)| *name);
        let games =
            Self { scope, ranges, template, unknown, written, first_skipped: OnceLock::new() };
        games.check_unknown(command).map(|()| games)
    }
}

/// The names that the game has, and the input of each parameter that was given one.
fn scope_and_inputs(
    request: &Request,
    options: &Options,
    unknown: Option<&Unknown>,
) -> Result<(Scope, Vec<(usize, Input)>)> {
    let mut scope = Scope::new(request.custom.as_ref())?;
    let (constants, text) = request.rules().map(Rules::constants).unwrap_or_default();
    request
        .rules()
        .into_iter()
        .flat_map(Rules::parameters)
        .try_for_each(|name| scope.add_parameter(name).map(drop))?;

    let is_coin = !["steps", "moves", "rules"].into_iter().any(|name| request.has(name));
    let up_to_max = |name: &str| {
        let max = options.max.filter(|_| name == "n" || name == "m" && is_coin)?;
        Some(Input::Range([1.into(), crate::Fraction(max.into()), 1.into()]))
    };
    let by_option = BUILT_IN.iter().filter_map(|&name| {
        Some((name, request.all(name).next().cloned().or_else(|| up_to_max(name))?, false))
    });
    let by_let = request.lets.iter().map(|(name, input)| (&**name, input.clone(), true));
    let (mut inputs, mut collections) = (Vec::<(usize, Input)>::new(), Vec::new());
    for (name, input, is_let) in by_option.chain(by_let) {
        let is_collection = is_let && input.text().is_ok_and(|text| text.starts_with('{'));
        if request.custom.is_some()
            && (is_collection || constants.iter().any(|(known, _)| known == name))
        {
            return Err(Error::invalid(format!(
                "`let` replaces only numbers; change '{name}' in the rules"
            )));
        }
        if is_collection {
            collections.push((name, input));
            continue;
        }
        let known = scope.parameter(name).filter(|_| !is_let || request.custom.is_some());
        let place = known
            .map_or_else(|| scope.add_parameter(name).map_err(Error::in_setting("let")), Ok)?;
        if inputs.iter().any(|(given, _)| *given == place) {
            return Err(Error::invalid(format!("'{name}' is given twice; drop one")));
        }
        inputs.push((place, input));
    }
    if let Some(unknown) = unknown.filter(|unknown| scope.parameter(&unknown.name).is_none()) {
        scope.add_parameter(&unknown.name).map_err(Error::in_setting("for"))?;
    }
    let alias = |mut tokens: Tokens, scope: &Scope| {
        let value = tokens.node(scope, None).and_then(|value| tokens.finish().map(|()| value));
        value.map(|value| Meaning::Alias(value.into())).map_err(Error::in_setting("let"))
    };
    for (name, constant) in constants {
        scope.check_new(name).map_err(Error::in_setting("let"))?;
        let meaning = match constant {
            Constant::Text(span) => alias(Tokens::of_statements(&text[span.clone()]), &scope)?,
            Constant::Function(function) => Meaning::Function(function.clone()),
        };
        scope.collections.push((name.clone(), meaning));
    }
    for (name, input) in collections {
        scope.check_new(name).map_err(Error::in_setting("let"))?;
        scope.collections.push((name.into(), alias(Tokens::new(input.text()?), &scope)?));
    }
    Ok((scope, inputs))
}

/// Gives its default to each parameter that is needed and has no value.
fn add_defaults(
    parameters: &mut Vec<Parameter>,
    template: &Template,
    scope: &Scope,
    is_single: bool,
) -> Result<()> {
    let declared = template.rules().into_iter().flat_map(Rules::defaults);
    let is_given = |parameters: &[Parameter], place| {
        parameters.iter().any(|parameter| parameter.place == place)
    };
    for (place, (name, text)) in (BUILT_IN.len()..).zip(declared) {
        if !is_given(parameters, place) {
            let value = Tokens::of_statements(text)
                .expression(scope, Some(Type::Number))
                .map_err(in_parameter(name))?;
            let typed_as = Parameter::read(place, &Input::Text(text.into()), scope, true)
                .ok()
                .and_then(|read| read.typed_as);
            parameters.push(Parameter {
                typed_as,
                ..Parameter::new(
                    place,
                    vec![Item::single(value)],
                    text.replace(['\n', '\r'], " "),
                    scope,
                )
            });
        }
    }
    let has_one_player = parameters.iter().any(|p| {
        p.place == PLAYERS
            && p.is_constant()
            && p.items[0].first.number(&Vec::new()) == Ok(RBig::ONE.into())
    });
    let mut needed = template.in_places();
    if has_one_player && is_given(parameters, M) {
        needed.remove(&N);
    }
    needed.extend(template.in_weights());
    // Each default may need others, so they are added from the innermost outwards.
    for place in ROW_ORDER.into_iter().rev() {
        let is_needed = needed.contains(&place)
            || parameters.iter().flat_map(Parameter::uses).any(|used| used == place);
        if is_needed && !is_given(parameters, place) {
            let text = default(place, template, is_given(parameters, A), is_single)?;
            parameters.push(Parameter {
                is_given: false,
                ..Parameter::read(place, &Input::Text(text.into()), scope, false)?
            });
        }
    }
    Ok(())
}

fn default(
    place: usize,
    template: &Template,
    has_a: bool,
    is_single: bool,
) -> Result<&'static str> {
    Err(Error::invalid(match place {
        P => return Ok("1/2"),
        M => return Ok("n"),
        A | B if template.is_coin() && is_single => format!(
            "`{}` is missing; give the amounts, as in `a=2` `b=5`, or a die, as in `steps=d6`",
            if has_a { "b" } else { "a" }
        ),
        A | B
            if template.is_coin()
                && (template.goal == Goal::AtLeast || template.targets.is_some()) =>
        {
            let cause = if template.targets.is_some() { "targets" } else { "goal=at-least" };
            format!("`{cause}` leaves the amounts open, so give both `a` and `b`")
        }
        A if template.is_coin() => return Ok("1..min(m,n)-2"),
        B if template.is_coin() => return Ok("2..min(m,n)-1"),
        N if is_single => "`n` is missing; give the target, such as `n=11`".into(),
        N => "`n` is missing; give the targets, such as `n=3..20`".into(),
        _ => format!("{} is used and has no value; give it one", setting(BUILT_IN[place])),
    }))
}

/// Finds the parameters that a probability is arithmetic in, directly or through others.
fn mark_probabilities(parameters: &mut [Parameter], template: &Template) {
    let mut waiting = Vec::from_iter(template.in_probabilities());
    while let Some(place) = waiting.pop() {
        if let Some(parameter) =
            parameters.iter_mut().find(|p| p.place == place && !p.is_probability)
        {
            parameter.is_probability = true;
            let operands =
                parameter.expressions().flat_map(|part: &Expression| part.root.operands());
            waiting.extend(operands.filter_map(Name::parameter));
        }
    }
}
