//! One game solved exactly and played a million times.

use chipgame::{Game, SimulateOptions, SolveOptions, compare};

fn main() -> chipgame::Result<()> {
    let game = Game::builder(2, 5, 11, 11).bias("1/3".parse()?).build()?;
    let both =
        compare(&game, &SolveOptions::default().exact(), &SimulateOptions::default().seed(1))?;

    if let Some(fractions) = &both.solution.exact {
        println!("{game}: Alice wins with chance {}", fractions.alice);
    }
    let played = &both.simulation;
    println!(
        "She won {} of {} games; consistent: {}",
        played.alice_wins,
        played.games,
        both.consistent()
    );
    Ok(())
}
