//! A game as it was given, and the checks that make it a model.

use std::sync::Arc;

use itertools::Itertools;

use super::draw::{Draw, check_steps};
use super::{Die, Goal, Model, Player, Rules, Ties, Track, coin, extent};
use crate::error::{Error, Result};
use crate::number::fraction::Fraction;

/// A game with dice or joint moves that has yet to be validated. It needs a goal and targets.
///
/// In a round everyone collects, then the floor applies, and then the goal is checked.
#[derive(Clone, Debug)]
#[must_use]
pub struct DiceBuilder {
    draws: Result<Vec<Draw>>,
    goal: Option<Goal>,
    targets: Vec<i64>,
    start: Vec<i64>,
    floor: Option<i64>,
    ties: Ties,
}

impl Model {
    /// Begins a game in which each player rolls a die of their own. There are as many players as
    /// dice, from one to six.
    pub fn with_dice(dice: impl IntoIterator<Item = Die>) -> DiceBuilder {
        let dice = dice.into_iter().take(Player::ALL.len() + 1).enumerate();
        let draws: Vec<_> = dice.map(|(player, Die(draw))| draw.moved_to(player)).collect();
        DiceBuilder::new(check_players("players", draws.len()).map(|()| draws))
    }

    /// Begins a game in which one draw moves everyone. A move is a step for each player, and a
    /// weight. The weights are scaled to add up to 1.
    pub fn with_moves(moves: impl IntoIterator<Item = (Vec<i64>, Fraction)>) -> DiceBuilder {
        let (steps, weights): (Vec<_>, Vec<_>) = moves.into_iter().unzip();
        DiceBuilder::new(joint(&steps, &weights))
    }
}

fn joint(steps: &[Vec<i64>], weights: &[Fraction]) -> Result<Vec<Draw>> {
    let players = steps.first().map_or(0, Vec::len);
    if let Some(odd) = steps.iter().find(|steps| steps.len() != players) {
        let [first, odd] = [&steps[0], odd].map(|steps| steps.iter().join(","));
        return Err(Error::invalid(format!(
            "`moves` has ({odd}) beside ({first}); each move needs a step for every player"
        )));
    }
    check_players("moves", players)?;
    let draw = Draw::checked("moves", players, &steps.concat(), weights)?;
    // Independent players have far faster methods, however their game was written.
    Ok(draw.factored().unwrap_or_else(|| vec![draw]))
}

fn check_players(setting: &str, players: usize) -> Result<()> {
    if (1..=Player::ALL.len()).contains(&players) {
        return Ok(());
    }
    Err(Error::invalid(format!("`{setting}` must give from 1 to 6 players")))
}

impl DiceBuilder {
    fn new(draws: Result<Vec<Draw>>) -> Self {
        let (targets, start) = (Vec::new(), vec![0]);
        Self { draws, goal: None, targets, start, floor: None, ties: Ties::First }
    }

    /// Sets what wins.
    pub fn goal(self, goal: Goal) -> Self {
        Self { goal: Some(goal), ..self }
    }

    /// Sets a target for each player, or one for all.
    pub fn targets(self, targets: &[i64]) -> Self {
        Self { targets: targets.into(), ..self }
    }

    /// Sets the chips that each player holds at first, or one number for all. The default is 0.
    pub fn start(self, start: &[i64]) -> Self {
        Self { start: start.into(), ..self }
    }

    /// Makes a total that would fall below `floor` become `floor`. It needs [`Goal::AtLeast`].
    pub fn floor(self, floor: i64) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// Sets who wins when several finish in one round.
    pub fn ties(self, ties: Ties) -> Self {
        Self { ties, ..self }
    }

    /// The model, or the reason why this is no game or can never end.
    pub(crate) fn model(self) -> Result<Model> {
        let Self { draws, goal, targets, start, floor, ties } = self;
        let no_goal =
            || Error::invalid("`goal` is missing; give `goal=multiple` or `goal=at-least`");
        let (draws, goal) = (draws?, goal.ok_or_else(no_goal)?);
        let players = draws[draws.len() - 1].players.end;
        let targets = for_each_player("targets", targets, players)?;
        let start = for_each_player("start", start, players)?;
        check_steps("floor", floor.into_iter())?;
        if goal == Goal::Multiple && floor.is_some() {
            return Err(Error::invalid("`floor` goes with `goal=at-least` only"));
        }
        let track = |k: usize| checked_track(Player::ALL[k], goal, [start[k], targets[k]], floor);
        let tracks: Vec<_> = (0..players).map(track).try_collect()?;
        check_ending(&draws, &tracks)?;
        let lowest = extent::lowest(&draws, &tracks)?;
        let mut rules = Rules { draws, tracks, goal, targets, start, ties, lowest, coin: None };
        rules.coin = coin::recognised(&rules);
        Ok(Model(Arc::new(rules)))
    }
}

fn for_each_player(setting: &str, values: Vec<i64>, players: usize) -> Result<Vec<i64>> {
    check_steps(setting, values.iter().copied())?;
    match values.len() {
        1 => Ok(vec![values[0]; players]),
        given if given == players => Ok(values),
        given => Err(Error::no_game(format!(
            "`{setting}` has {given} numbers, and the game has {players} player{}; give one for \
             each, or one for all",
            if players == 1 { "" } else { "s" }
        ))),
    }
}

fn checked_track(player: Player, goal: Goal, ends: [i64; 2], floor: Option<i64>) -> Result<Track> {
    let [start, target] = ends;
    Err(Error::no_game(match (goal, floor) {
        (Goal::Multiple, _) if target < 1 => {
            format!("`targets` must be from 1 to 10^9 for a multiple, and {player}'s is {target}")
        }
        (Goal::AtLeast, _) if start >= target => format!(
            "`start` gives {player} {start}, which is at or past the target {target}; lower it, \
             or raise the target"
        ),
        (_, Some(floor)) if start < floor => format!(
            "`floor` is {floor}, and {player} starts below it with {start}; lower it, or raise \
             `start`"
        ),
        _ => return Ok(Track::new(goal, target, start, floor)),
    }))
}

/// Refuses a game in which nobody can finish.
fn check_ending(draws: &[Draw], tracks: &[Track]) -> Result<()> {
    let can_finish =
        |draw: &Draw| draw.players.clone().any(|p| tracks[p].can_finish(draw.steps_of(p)));
    if draws.iter().any(can_finish) {
        return Ok(());
    }
    let setting = if draws[0].players.len() == 1 { "steps" } else { "moves" };
    Err(Error::unsolvable(match tracks[0].modulus {
        Some(_) => format!(
            "this game never ends: from `start`, no sum of `{setting}` brings a player to a \
             multiple of their target; change one of them"
        ),
        None => format!(
            "this game never ends: `{setting}` has no step above 0, so nobody can reach a target; \
             add one"
        ),
    }))
}
