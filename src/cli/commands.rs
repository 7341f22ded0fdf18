//! The commands and their own options.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::options::{GameOptions, SimulatorOptions, SolverOptions};
use super::output::OutputOptions;
use super::{help, plot, table, values, verify};
use crate::report::export::Language;

/// Odds of probabilistic chip-collecting games: exact, bounded and simulated.
#[derive(Parser)]
#[command(name = "chipgame", version, max_term_width = 100, after_help = help::PROGRAM)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The number of threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = values::threads, allow_hyphen_values = true)]
    pub threads: Option<usize>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Solver, simulator and theorem side by side, with a verdict
    #[command(after_help = help::COMPARE)]
    Compare {
        #[command(flatten)]
        game: GameOptions,
        #[command(flatten)]
        solver: SolverOptions,
        #[command(flatten)]
        simulator: SimulatorOptions,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// The odds from the Markov chain
    #[command(after_help = help::SOLVE)]
    Solve {
        #[command(flatten)]
        game: GameOptions,
        #[command(flatten)]
        solver: SolverOptions,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// The odds from played games
    #[command(after_help = help::SIMULATE)]
    Simulate {
        #[command(flatten)]
        game: GameOptions,
        #[command(flatten)]
        simulator: SimulatorOptions,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// Which positions can occur, and what the theorems predict
    #[command(after_help = help::REACH)]
    Reach {
        /// Find a shortest way to this position, or why there is none
        #[arg(long, value_name = "X,Y", value_parser = values::position, allow_hyphen_values = true)]
        to: Option<(u64, u64)>,
        #[command(flatten)]
        game: GameOptions,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// Test the paper's statements, or a conjecture of your own
    #[command(after_help = help::with_fields(help::VERIFY))]
    Verify(verify::Arguments),
    /// A table with a row for each game in some ranges
    #[command(after_help = help::with_fields(help::TABLE))]
    Table(table::Arguments),
    /// Who wins in which round
    #[command(after_help = help::LENGTHS)]
    Lengths {
        /// The last round
        #[arg(long, value_name = "K", value_parser = values::whole, allow_hyphen_values = true)]
        up_to: u64,
        /// Give exact fractions
        #[arg(long)]
        exact: bool,
        #[command(flatten)]
        game: GameOptions,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// The odds as rational functions of p
    #[command(after_help = help::FORMULA)]
    Formula {
        #[command(flatten)]
        game: GameOptions,
        #[command(flatten)]
        output: OutputOptions,
    },
    /// A figure, as SVG, PNG or TikZ
    #[command(subcommand, after_help = help::PLOT)]
    Plot(plot::Figure),
    /// The chain, for other tools
    #[command(after_help = help::EXPORT)]
    Export {
        /// The language [default: by the ending of -o]
        #[arg(long, value_name = "LANGUAGE")]
        to: Option<Language>,
        /// Write to this file
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        game: GameOptions,
    },
    /// A script that completes chipgame's options in a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_options_do_not_clash() {
        Cli::command().debug_assert();
    }
}
