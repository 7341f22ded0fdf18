//! The `chipgame` command line.

fn main() -> std::process::ExitCode {
    chipgame::cli::main()
}
