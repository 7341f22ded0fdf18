//! A game in the language of the model checker PRISM, which Storm reads too.

use std::fmt::Display;
use std::io::{self, Write};

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::Export;
use crate::format::MAKER;
use crate::game::Game;
use crate::graph::Matrix;
use crate::model::{Draw, Finishers, Model, Outcome, Player};
use crate::number::decimal::with_point;
use crate::number::fraction::Fraction;

/// PRISM reads a literal as a double, which has up to 308 digits before its point.
const MOST_WHOLE_DIGITS: usize = 300;
/// The PRISM variable for each player's chips.
const CHIPS: [char; 6] = ['x', 'y', 'z', 'u', 'v', 'w'];

/// Words that PRISM or Storm keep from being labels.
const KEYWORDS: &str = "bool clock const ctmc ctmdp deadlock double dtmc endinit endinvariant \
                        endmodule endobservables endrewards endsystem false filter formula func \
                        global init int invariant label ma max mdp min module nondeterministic \
                        observable observables of pomdp popta prob probabilistic pta rate rewards \
                        smg stochastic system true Pmax Pmin Rmax Rmin atLeastOneOf atMostOneOf \
                        exactlyOneOf ceil floor mod log pow round maxmax maxmin minmax minmin \
                        Pmaxmax Pmaxmin Pminmax Pminmin Rmaxmax Rmaxmin Rminmax Rminmin";

/// The rules themselves, so that the other tool finds the positions on its own.
pub fn rules(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    let players = model.players();
    let queries = queries(&model.outcomes());
    writeln!(out, "// {MAKER}: {model}")?;
    if !suits_32_bits(model) {
        writeln!(out, "// This needs integers of 64 bits, which Storm has and PRISM has not.")?;
    }
    writeln!(out, "// Check with {queries}P=? [F \"tie\"] and R{{\"rounds\"}}=? [F \"done\"].")?;
    writeln!(out, "dtmc\n")?;
    for (k, target) in model.targets.iter().enumerate() {
        writeln!(out, "const int {} = {target};", target_name(model, k))?;
    }
    let finished = |player: &Player| format!("{}_finished", player.name());
    for (k, (player, track)) in players.iter().zip(&model.tracks).enumerate() {
        let end = if track.modulus.is_some() { "0".into() } else { target_name(model, k) };
        writeln!(out, "formula {} = moved & {}={end};", finished(player), CHIPS[k])?;
    }
    writeln!(out, "formula over = {};", players.iter().map(finished).join(" | "))?;
    model.draws.iter().try_for_each(|draw| module(out, model, draw))?;

    writeln!(out)?;
    for player in players {
        let prevails = |other: &&Player| {
            let both = Finishers(1 << player.index() | 1 << other.index());
            model.outcome(both) == Some(Outcome::Win(*player))
        };
        let rivals = players.iter().filter(|other| !prevails(other));
        let unless: String = rivals.map(|rival| format!(" & !{}", finished(rival))).collect();
        writeln!(out, "label \"{}\" = {}{unless};", player.name(), finished(player))?;
    }
    let count = players.iter().map(|player| format!("({} ? 1 : 0)", finished(player))).join(" + ");
    let draw = model.outcomes().contains(&Outcome::Draw).then_some("draw");
    for name in ["tie"].into_iter().chain(draw) {
        writeln!(out, "label \"{name}\" = {count} > 1;")?;
    }
    writeln!(out, "label \"done\" = over;\n\nrewards \"rounds\"\n  !over : 1;\nendrewards")
}

/// Whether each variable's range, and a step down from its lowest value, fit PRISM's integers.
pub fn suits_32_bits(model: &Model) -> bool {
    model.tracks.iter().zip(&model.targets).enumerate().all(|(k, (track, target))| {
        let lowest = model.lowest[k].expect("the positions are finite");
        let fall = if track.modulus.is_some() { 0 } else { model.draw_of(k).extremes(k).0.min(0) };
        i32::try_from(lowest + fall).is_ok() && i32::try_from(target - lowest + 1).is_ok()
    })
}

/// The properties that ask for the probability of each label, each followed by a comma.
fn queries(labels: &[impl Display]) -> String {
    labels.iter().map(|label| format!("P=? [F \"{label}\"], ")).collect()
}

/// A quotient of literals with a point, which are read exactly, and are not limited to 32 bits.
fn quotient(top: &IBig, bottom: &UBig) -> String {
    let places = bottom.to_string().len().saturating_sub(MOST_WHOLE_DIGITS) + 1;
    let literal = |is_negative, size: &UBig| with_point(is_negative, format!("{size}0"), places);
    literal(*top < IBig::ZERO, &top.unsigned_abs()) + "/" + &literal(false, bottom)
}

fn target_name(model: &Model, player: usize) -> String {
    match model.players() {
        [_, _] => ["m", "n"][player].into(),
        players => format!("{}_target", players[player].name()),
    }
}

/// One draw. The modules share the action `round`, so their probabilities multiply.
fn module(out: &mut dyn Write, model: &Model, draw: &Draw) -> io::Result<()> {
    let is_first = draw.players.start == 0;
    let name =
        if model.draws.len() == 1 { "game" } else { model.players()[draw.players.start].name() };
    writeln!(out, "\nmodule {name}")?;
    let lowest = |k: usize| model.lowest[k].expect("the positions are finite");
    for k in draw.players.clone() {
        let (target, start) = (target_name(model, k), model.tracks[k].start);
        writeln!(out, "  {} : [{}..{target}] init {start};", CHIPS[k], lowest(k))?;
    }
    let moved = if is_first { "  moved : bool init false;\n" } else { "" };
    writeln!(out, "{moved}\n  [round] !over ->")?;
    let update = |(k, &step): (usize, &i64)| {
        let (chips, target) = (CHIPS[k], target_name(model, k));
        let total = match model.tracks[k].modulus {
            Some(modulus) => format!("mod({chips}+{},{target})", step.rem_euclid(modulus)),
            None if step >= 0 => format!("min({chips}+{step},{target})"),
            // Without a floor, only the round that ends the game can go below the lowest total.
            None => format!("max({chips}{step},{})", lowest(k)),
        };
        format!("({chips}'={total})")
    };
    let branch = |(steps, weight): (&[i64], &UBig)| {
        let mut updates: Vec<_> = draw.players.clone().zip(steps).map(update).collect();
        updates.extend(is_first.then(|| "(moved'=true)".into()));
        format!("{} : {}", quotient(&weight.clone().into(), &draw.total), updates.join(" & "))
    };
    let branches = draw.outcomes().zip(draw.weights.iter()).map(branch);
    writeln!(out, "      {};", branches.format("\n    + "))?;
    writeln!(out, "{}endmodule", if is_first { "  [] over -> true;\n" } else { "" })
}

/// Any chain, with one variable that numbers its states and a command for each.
pub fn chain(out: &mut dyn Write, export: &Export, matrix: &Matrix) -> io::Result<()> {
    let label = |(place, outcome): (usize, &Outcome)| {
        let name = outcome.name();
        let mut label = if is_free(name) { name.into() } else { format!("outcome_{}", place + 1) };
        while label != name && matrix.outcomes().iter().any(|other| other.name() == label) {
            label.push('_');
        }
        label
    };
    let labels: Vec<String> = matrix.outcomes().iter().enumerate().map(label).collect();
    let mut over = String::from("done");
    while labels.contains(&over) && labels.len() > 1 {
        over.insert_str(0, "all_");
    }
    let (first_end, queries) = (matrix.states(), queries(&labels));
    writeln!(out, "// {MAKER}: a game with rules of its own")?;
    writeln!(out, "// Check with {queries}R{{\"rounds\"}}=? [F \"{over}\"].")?;
    writeln!(out, "dtmc\n\nmodule game\n  s : [0..{}] init 0;\n", first_end + labels.len() - 1)?;
    for state in 0..first_end {
        export.report(matrix, state)?;
        let moves = matrix.row(state).into_iter().map(|(to, Fraction(chance))| {
            format!("{} : (s'={to})", quotient(chance.numerator(), chance.denominator()))
        });
        let (moves, name) = (moves.format(" + "), export.name(matrix, state));
        writeln!(out, "  [] s={state} -> {moves}; // {name}")?;
    }
    writeln!(out, "  [] s>={first_end} -> true;\nendmodule\n")?;
    for ((end, label), outcome) in (first_end..).zip(&labels).zip(matrix.outcomes()) {
        let name = outcome.name().escape_debug();
        writeln!(out, "label \"{label}\" = s={end}; // {name}")?;
    }
    if !labels.contains(&over) {
        writeln!(out, "label \"{over}\" = s>={first_end};")?;
    }
    writeln!(out, "\nrewards \"rounds\"\n  s<{first_end} : 1;\nendrewards")?;
    rewards(out, &export.game, matrix)
}

/// For each running total, the mean that a round adds to it from each state.
fn rewards(out: &mut dyn Write, game: &Game, matrix: &Matrix) -> io::Result<()> {
    let Game::Custom(custom) = game else { return Ok(()) };
    let totals = custom.variables.iter().filter(|total| total.is_total);
    let means: Vec<_> = (0..matrix.states()).map(|state| matrix.mean_rewards(state)).collect();
    let numbers = totals.flat_map(|total| total.places.clone().map(move |place| (total, place)));
    for (score, (total, place)) in numbers.enumerate() {
        let index = total.kind.entry().map(|_| format!("_{}", place - total.places.start));
        let own = total.name.clone() + &index.unwrap_or_default();
        let start = game.value(&custom.start, place).map_err(io::Error::other)?.in_words();
        writeln!(out, "\n// What is added to {own}, which starts at {start}.")?;
        let is_usable = is_free(&total.name) && total.name != "rounds";
        let name = if is_usable { own } else { format!("total_{}", score + 1) };
        writeln!(out, "rewards \"{name}\"")?;
        for (state, mean) in means.iter().map(|means| &means[score]).enumerate() {
            if state == 0 || !mean.is_zero() {
                writeln!(out, "  s={state} : {};", quotient(mean.numerator(), mean.denominator()))?;
            }
        }
        writeln!(out, "endrewards")?;
    }
    Ok(())
}

/// Whether a name can be a label.
fn is_free(name: &str) -> bool {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // Single capitals are operators there.
    let is_operator = name.len() == 1 && name.starts_with(char::is_uppercase);
    is_word && !is_operator && !KEYWORDS.split(' ').contains(name)
}
