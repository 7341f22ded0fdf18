//! Alice's edge from taking ties, as the targets grow, with proven bounds.

use chipgame::{Game, SolveOptions};

fn main() -> chipgame::Result<()> {
    for n in [101, 1_009, 10_007, 100_003] {
        let alice = Game::new(2, 5, n, n)?.solve(&SolveOptions::default().float())?.wins[0].bounds;
        let scaled = (alice.value - 0.5) * (n as f64).sqrt();
        println!(
            "n = {n:>6}: edge * sqrt(n) = {scaled:.6}, from bounds {:.0e} wide",
            alice.width()
        );
    }
    Ok(())
}
