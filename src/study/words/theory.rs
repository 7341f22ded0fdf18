//! What the theorems predict for one game, and what `reach` finds.

use super::{can_win, counted, grid};
use crate::model::CoinGame;
use crate::number::decimal::grouped;
use crate::table::paragraph;
use crate::theory::{self, Condition, Reach, Route, Statement};

/// A longer path is shortened to this many tosses at each end.
const LONGEST_PATH: usize = 1000;
const ENDS: usize = 30;

/// What the search found, what the theorems say, and any way to a position.
pub fn reach(game: &CoinGame, reach: &Reach, route: Option<([u64; 2], Route)>) -> String {
    let mut parts = vec![positions(game, reach), theorem_on_positions(game), theorem_on_bob(game)];
    parts.extend(route.map(|(to, route)| way(to, &route)));
    parts.join("\n")
}

pub fn why_no_path(route: &Route) -> Option<String> {
    Some(match route {
        Route::Path(_) => return None,
        Route::OutsideSubgroup => "it is outside the subgroup that the moves generate".into(),
        Route::Blocked(ways) => {
            format!("every way in passes a winning or unreachable position: {ways}")
        }
    })
}

fn checklist(conditions: &[Condition]) -> String {
    let answer = |condition: &Condition| if condition.holds() { "yes" } else { "no" };
    conditions.iter().map(|condition| format!("  {:<5}{condition}\n", answer(condition))).collect()
}

fn not_applicable(theorem: &str, game: &CoinGame) -> String {
    let reason = match (game.has_paper_rules(), game.p.is_certain()) {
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
        let (divisor, fair) = (game.n / reduced.n, reduced.with_fair_coin());
        text += &paragraph(2, &format!("Divided by its gcd {divisor}, the game is {fair}."));
    }
    text += "  He cannot exactly when both of these hold:\n";
    text += &checklist(&theory::conditions_for_bob_to_lose(&reduced));
    if Statement::CorollaryAsPrinted.says_bob_can_win(game) != Some(can) {
        let fault = "The paper's corollary as printed is wrong here: it omits the gcd";
        text += &paragraph(2, &format!("{fault}, and says that {}.", can_win("Bob", !can)));
    }
    text
}

fn theorem_on_positions(game: &CoinGame) -> String {
    let Some(all) = Statement::Theorem11.says_all_reachable(game) else {
        return not_applicable("Theorem 1.1", game);
    };
    let (a, b, which) = (game.a, game.b, if all { "only" } else { "more positions than" });
    paragraph(0, &format!("Theorem 1.1: {which} ({a},{a}) and ({b},{b}) are unreachable"))
        + "  Those two are the only ones exactly when all of these hold:\n"
        + &checklist(&theory::conditions_for_all_reachable(game))
}

fn positions(game: &CoinGame, reach: &Reach) -> String {
    let few = grid::few_unreachable(game, reach).join(" ");
    let [reachable, unreachable] = [reach.reachable(), reach.unreachable()].map(grouped);
    let colon = if few.is_empty() { "" } else { ": " };
    let [alice, bob] =
        [can_win("Alice", reach.alice_can_win()), can_win("Bob", reach.bob_can_win())];
    let too_large = "  The grid is too large to draw here; 'chipgame plot reach' makes a figure.\n";
    format!("Search of the {} x {} positions\n  reachable    {reachable}\n", game.m, game.n)
        + &paragraph(2, &format!("unreachable  {unreachable}{colon}{few}"))
        + &format!("  {alice}, and {bob}.\n\n")
        + grid::drawing(game, reach).as_deref().unwrap_or(too_large)
}

fn way([x, y]: [u64; 2], route: &Route) -> String {
    let Route::Path(path) = route else {
        let why = why_no_path(route).unwrap_or_default();
        return paragraph(0, &format!("No way to ({x},{y}): {why}."));
    };
    let (len, mut shown) = (path.len(), path.clone());
    if len > LONGEST_PATH {
        shown.replace_range(ENDS..len - ENDS, "...");
        shown += " (`format=json` gives all of it)";
    }
    let rounds = counted(len as u64, "round");
    format!("A shortest way to ({x},{y}) takes {rounds}. Alice collects:\n{}", paragraph(2, &shown))
}
