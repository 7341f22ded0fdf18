//! What the theorems predict for one game, and what `reach` finds.

use super::{can_win, counted, grid};
use crate::model::CoinGame;
use crate::number::decimal::grouped;
use crate::table::paragraph;
use crate::theory::{
    Condition, Reach, Route, Statement, conditions_for_all_reachable, conditions_for_bob_to_lose,
};

/// A longer path is shortened to this many tosses at each end.
const LONGEST_PATH: usize = 1000;
const ENDS: usize = 30;

/// What the search found, what the theorems say, and any way to a position.
pub fn reach(game: &CoinGame, reach: &Reach, route: Option<([u64; 2], Route)>) -> String {
    let found = [positions(game, reach), theorem_on_positions(game), theorem_on_bob(game)];
    found.into_iter().chain(route.map(|(to, route)| way(to, &route))).collect::<Vec<_>>().join("\n")
}

pub fn why_no_path(route: &Route) -> Option<String> {
    match route {
        Route::Path(_) => None,
        Route::OutsideSubgroup => Some("it is outside the subgroup that the moves generate".into()),
        Route::Blocked(ways) => {
            Some(format!("every way in passes a winning or unreachable position: {ways}"))
        }
    }
}

fn checklist(conditions: &[Condition]) -> String {
    let line = |condition: &Condition| {
        format!("  {:<5}{condition}\n", if condition.holds() { "yes" } else { "no" })
    };
    conditions.iter().map(line).collect()
}

fn not_applicable(theorem: &str, game: &CoinGame) -> String {
    let reason = match (game.has_paper_rules(), game.p().is_certain()) {
        (false, _) => "it is about the paper's rules alone",
        (_, true) => "it needs 0 < p < 1",
        _ => "it needs m = n",
    };
    format!("{theorem} does not apply: {reason}.\n")
}

pub fn theorem_on_bob(game: &CoinGame) -> String {
    let Some(can) = Statement::Corollary.says_bob_can_win(game) else {
        return not_applicable("Theorem 1.3", game);
    };
    let reduced = game.reduced();
    let mut text = format!("Theorem 1.3: {}\n", can_win("Bob", can));
    if reduced != *game {
        let divisor = game.n() / reduced.n();
        text += &paragraph(
            2,
            &format!("Divided by its gcd {divisor}, the game is {}.", reduced.with_fair_coin()),
        );
    }
    text += "  He cannot exactly when both of these hold:\n";
    text += &checklist(&conditions_for_bob_to_lose(&reduced));
    if Statement::CorollaryAsPrinted.says_bob_can_win(game) != Some(can) {
        let says = can_win("Bob", !can);
        text += &paragraph(
            2,
            &format!(
                "The paper's corollary as printed is wrong here: it omits the gcd, and says that \
                 {says}."
            ),
        );
    }
    text
}

fn theorem_on_positions(game: &CoinGame) -> String {
    let Some(all) = Statement::Theorem11.says_all_reachable(game) else {
        return not_applicable("Theorem 1.1", game);
    };
    let (a, b) = (game.a(), game.b());
    let which = if all { "only" } else { "more positions than" };
    let says =
        paragraph(0, &format!("Theorem 1.1: {which} ({a},{a}) and ({b},{b}) are unreachable"));
    format!(
        "{says}  Those two are the only ones exactly when all of these hold:\n{}",
        checklist(&conditions_for_all_reachable(game))
    )
}

fn positions(game: &CoinGame, reach: &Reach) -> String {
    let few = grid::few_unreachable(game, reach).unwrap_or_default();
    let named: String = few.iter().map(|(x, y)| format!(" ({x},{y})")).collect();
    let unreachable = format!(
        "unreachable  {}{}{named}",
        grouped(reach.unreachable()),
        if few.is_empty() { "" } else { ":" }
    );
    let too_large =
        || "  The grid is too large to draw here; 'chipgame plot reach' makes a figure.\n".into();
    format!(
        "Search of the {} x {} positions\n  reachable    {}\n{}  {}, and {}.\n\n{}",
        game.m(),
        game.n(),
        grouped(reach.reachable()),
        paragraph(2, &unreachable),
        can_win("Alice", reach.alice_can_win()),
        can_win("Bob", reach.bob_can_win()),
        grid::drawing(game, reach).unwrap_or_else(too_large),
    )
}

fn way([x, y]: [u64; 2], route: &Route) -> String {
    let Route::Path(path) = route else {
        return paragraph(
            0,
            &format!("No way to ({x},{y}): {}.", why_no_path(route).unwrap_or_default()),
        );
    };
    let shown = match path.len() {
        ..=LONGEST_PATH => path.clone(),
        len => {
            format!("{}...{} (`format=json` gives all of it)", &path[..ENDS], &path[len - ENDS..])
        }
    };
    let rounds = counted(path.len() as u64, "round");
    format!("A shortest way to ({x},{y}) takes {rounds}. Alice collects:\n{}", paragraph(2, &shown))
}
