//! A race with a die each: solved, played, and looked at round by round.
//!
//! Run it with `cargo run --release --example dice`.

use chipgame::{Die, Game, Goal, LengthOptions, SimulateOptions, SolveOptions, Ties};

fn main() -> chipgame::Result<()> {
    let race = Game::with_dice(vec![Die::sum(1, 6)?; 3])
        .goal(Goal::AtLeast)
        .targets(&[20])
        .start(&[0, 1, 2])
        .ties(Ties::Last)
        .build()?;

    let solution = race.solve(&SolveOptions::default().with_tie())?;
    let played = race.simulate(&SimulateOptions::default().seed(1))?;
    for ((player, solved), counted) in race.outcomes().iter().zip(&solution.wins).zip(&played.wins)
    {
        println!("{player}: {:.6}, and {} wins in a million", solved.bounds.value, counted.games);
    }

    for round in race.lengths(8, &LengthOptions::default())? {
        let round = round?;
        println!("over by round {}: {:.6}", round.round, round.ended.bounds.value);
    }

    for turn in race.play(1) {
        let turn = turn?;
        println!("rolled {:?}, and now hold {:?}", turn.steps, turn.chips);
    }
    Ok(())
}
