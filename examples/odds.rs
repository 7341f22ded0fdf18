//! One game solved exactly and played a million times.

use chipgame::{Game, SimulateOptions, SolveOptions};

fn main() -> chipgame::Result<()> {
    let game = Game::builder(2, 5, 11, 11).bias("1/3".parse()?).build()?;
    let both =
        game.compare(&SolveOptions::default().exact(), &SimulateOptions::default().seed(1))?;

    if let Some(fraction) = &both.solution.wins[0].exact {
        println!("{game}: Alice wins with probability {fraction}");
    }
    let played = &both.simulation;
    println!(
        "She won {} of {} games; consistent: {}",
        played.wins[0].games,
        played.games,
        both.consistent()
    );
    Ok(())
}
