//! Every option by name, and which commands take it. Both front ends are made from this list.

use std::fmt;
use std::str::FromStr;

use super::typed;
use crate::error::{Error, Result};

/// A question that a [`Request`](super::Request) can be put to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Command {
    /// One record of the solver, the simulator and the theorem, with a verdict.
    Compare,
    /// One record of the odds from the Markov chain.
    Solve,
    /// One record of the odds from played games.
    Simulate,
    /// A row for each round of one played game.
    Play,
    /// A row for each round, with the chance that each player wins in it.
    Lengths,
    /// A row for each last position, with its chance.
    Endings,
    /// A row for each position in play, with the odds from there.
    Positions,
    /// A row and a column for each state of the chain.
    Matrix,
    /// The odds as rational functions of `p`: one record, or a row for each game of some ranges.
    Formula,
    /// One record of the positions that can occur in the paper's game, or a list of them.
    Reach,
    /// A row for each game of some ranges.
    Table,
    /// A row for each statement that was tested.
    Verify,
    /// A row for each root of an equation.
    Root,
    /// A row for each sequence, with the laws that are conjectured for it.
    Guess,
}

impl Command {
    /// Every command.
    pub const ALL: &[Self] = &[
        Self::Compare,
        Self::Solve,
        Self::Simulate,
        Self::Play,
        Self::Lengths,
        Self::Endings,
        Self::Positions,
        Self::Matrix,
        Self::Formula,
        Self::Reach,
        Self::Table,
        Self::Verify,
        Self::Root,
        Self::Guess,
    ];

    /// The settings that the command takes.
    pub fn settings(self) -> impl Iterator<Item = &'static Setting> {
        SETTINGS.iter().filter(move |setting| setting.commands.contains(&self))
    }

    /// Whether the command takes the setting of this name.
    pub fn takes(self, name: &str) -> bool {
        Setting::named(name).is_ok_and(|setting| setting.commands.contains(&self))
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Command {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        typed::choice(text, Self::ALL)
    }
}

/// The heading under which help lists a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Own,
    Game,
    Rules,
    Solver,
    Simulator,
    Output,
}

/// An option that a [`Request`](super::Request) can hold.
#[derive(Debug)]
pub struct Setting {
    pub(crate) key: Key,
    name: &'static str,
    /// What help calls the value. A flag has none.
    pub(crate) value: &'static str,
    pub(crate) group: Group,
    /// Whether most people need it, so that short help shows it.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) is_common: bool,
    commands: &'static [Command],
    help: &'static str,
}

impl Setting {
    /// The long option's name, without its dashes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it means, in a line. Other settings are named in backticks.
    pub fn help(&self) -> &'static str {
        self.help
    }

    /// Whether its value is `true` or `false`.
    pub fn is_flag(&self) -> bool {
        self.value.is_empty()
    }

    /// Whether it can be [added](super::Request::add) more than once.
    pub fn repeats(&self) -> bool {
        matches!(self.key, Key::Steps | Key::Let | Key::Statement)
    }

    pub(crate) fn named(name: &str) -> Result<&'static Self> {
        let name = name.replace('_', "-");
        SETTINGS.iter().find(|setting| setting.name == name).ok_or_else(|| {
            let distance = |setting: &&Self| strsim::damerau_levenshtein(setting.name, &name);
            let nearest = SETTINGS.iter().min_by_key(distance);
            let hint = nearest.filter(|nearest| distance(nearest) <= name.len() / 3);
            let hint = hint.map(|nearest| format!("; did you mean `{}`?", nearest.name));
            Error::invalid(format!("there is no setting '{name}'{}", hint.unwrap_or_default()))
        })
    }
}

impl Key {
    /// The settings that state a built-in game, beside its parameters.
    pub const OF_A_MODEL: [Self; 8] = [
        Self::Steps,
        Self::Moves,
        Self::Coins,
        Self::Goal,
        Self::Targets,
        Self::Start,
        Self::Floor,
        Self::Ties,
    ];

    pub fn name(self) -> &'static str {
        SETTINGS[self as usize].name
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Makes the keys and the settings from one list, so that they cannot fall out of step.
macro_rules! settings {
    ($($key:ident($name:literal, $value:literal, $group:ident, $is_common:ident, $commands:expr, $help:literal),)*) => {
        /// A setting as the program names it, so that a misspelling does not compile.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Key { $($key),* }

        static SETTINGS: &[Setting] = {
            use Command::*;
            &[$(Setting {
                key: Key::$key, name: $name, value: $value, group: Group::$group,
                is_common: $is_common, commands: $commands, help: $help,
            }),*]
        };
    };
}

const ALL: &[Command] = Command::ALL;
const SOLVING: &[Command] = &[Command::Compare, Command::Solve, Command::Table];
const PLAYING: &[Command] = &[Command::Compare, Command::Simulate, Command::Table];
const COMMON: bool = true;
const RARE: bool = false;

settings! {
    Statement("statement", "NAME", Own, COMMON, &[Verify], "The paper's statements to test [default: all but the last, which is false]"),
    Max("max", "N", Own, COMMON, &[Verify], "Test every game with m and n up to this"),
    Claim("claim", "EXPR", Own, COMMON, &[Verify], "A statement of your own, to test on each game"),
    Equation("equation", "EXPR", Own, COMMON, &[Root], "The equation to solve, such as 'alice == 1/2'"),
    For("for", "NAME", Own, COMMON, &[Root], "The unknown: a parameter that the chances depend on [default: p]"),
    Between("between", "X..Y", Own, COMMON, &[Root], "The open interval to search [default: 0..1]"),
    Of("of", "EXPR", Own, COMMON, &[Guess], "The value whose law is looked for, such as alice or rounds"),
    In("in", "NAME", Own, COMMON, &[Guess], "The parameter that grows, if several have ranges"),
    Columns("columns", "LIST", Own, COMMON, &[Compare, Solve, Simulate, Table, Formula, Lengths, Endings, Positions, Play, Root], "The fields and expressions to give, each perhaps with 'as NAME'"),
    Where("where", "EXPR", Own, COMMON, &[Table, Verify, Formula, Root, Guess], "Keep only the games for which this holds"),
    Pivot("pivot", "ROW,COLUMN", Own, COMMON, &[Table], "Lay one column out as a grid [default column: alice]"),
    Sort("sort", "LIST", Own, COMMON, &[Table, Endings, Positions], "Order the rows by these values, the least first"),
    Descending("descending", "", Own, RARE, &[Table, Endings, Positions], "Put the greatest value of `sort` first"),
    Limit("limit", "K", Own, RARE, &[Table], "Keep only the first K rows"),
    Shard("shard", "K/N", Own, RARE, &[Table, Verify], "Take part K of N even, disjoint parts"),
    To("to", "X,Y", Own, COMMON, &[Reach], "Find a shortest way to this position, or why there is none"),
    List("list", "WHICH", Own, COMMON, &[Reach], "List the positions: reachable, unreachable or all"),
    Symbolic("symbolic", "", Own, COMMON, &[Matrix], "Show chances as p and 1-p, and not their values"),
    UpTo("up-to", "K", Own, COMMON, &[Lengths], "The last round [default: when 99.5% of the games that end are over]"),

    A("a", "A", Game, COMMON, ALL, "The smaller amount of chips"),
    B("b", "B", Game, COMMON, ALL, "The larger amount of chips"),
    N("n", "N", Game, COMMON, ALL, "The target"),
    M("m", "M", Game, COMMON, ALL, "Alice's own target [default: n]"),
    P("p", "P", Game, COMMON, ALL, "The chance that Alice gets a, read exactly: 1/3, 0.1, 30% [default: 1/2]"),
    Steps("steps", "DIE", Game, COMMON, ALL, "Each player rolls this die instead: d6, 2d6, 4d6kh3, 1..6 or -1@2/3,2@1/3. Give it once, or once for each player"),
    Players("players", "K", Game, COMMON, ALL, "The number of players, from 1 to 6 [default: 2]"),
    Goal("goal", "GOAL", Game, COMMON, ALL, "Win on a 'multiple' of the target, or with 'at-least' the target [default for a coin: multiple]"),
    Rules("rules", "FILE", Game, COMMON, ALL, "Rules of your own in place of all these: a file, - for standard input, or the text itself"),

    Coins("coins", "COINS", Rules, RARE, ALL, "One 'shared' coin, and Bob gets the other amount; or an 'independent' coin each [default: shared]"),
    Moves("moves", "LIST", Rules, RARE, ALL, "One draw moves everyone, as in '(1,2) (2,1)' or '(1,-1)@2 (-1,1)'"),
    Targets("targets", "X,Y,...", Rules, RARE, ALL, "A target for each player [default: m for Alice, n for the others]"),
    Start("start", "X,Y,...", Rules, RARE, ALL, "The chips that each player holds at first; one number serves all [default: 0]"),
    Floor("floor", "F", Rules, RARE, ALL, "A total that would fall below F becomes F; needs `goal=at-least`"),
    Ties("ties", "RULE", Rules, RARE, ALL, "Who wins when several finish together: the 'first' in order, the 'last', or nobody in a 'draw' [default: first]"),
    Let("let", "NAME=VALUE", Rules, RARE, ALL, "A parameter of `rules`, or one of your own for faces, weights and targets; in a table it takes a range. Several can have commas between them"),

    Exact("exact", "", Solver, COMMON, &[Compare, Solve, Table, Lengths, Endings, Positions, Root, Guess], "Give exact fractions"),
    Float("float", "", Solver, RARE, &[Compare, Solve, Table, Endings, Positions, Root, Guess], "Give proven bounds, however small the game"),
    Method("method", "METHOD", Solver, RARE, SOLVING, "Use this method, or refuse if it cannot be trusted on the game"),
    Tolerance("tolerance", "WIDTH", Solver, RARE, SOLVING, "The widest allowed bounds [default: 1e-12, or 2e-15 times the mean length if that is more]"),
    MaxPositions("max-positions", "K", Solver, RARE, &[Compare, Solve, Table, Endings], "With `rules`, search this many positions [default: until the rest is negligible, or 20 million]"),
    TimeLimit("time-limit", "SECONDS", Solver, RARE, SOLVING, "Stop solving a game after this long, and give the bounds so far"),

    Games("games", "GAMES", Simulator, COMMON, &[Compare, Simulate, Table, Lengths], "The number of games to play [default: 1e6]"),
    Seed("seed", "SEED", Simulator, COMMON, &[Compare, Simulate, Table, Lengths, Play], "The seed, which fixes the games [default: drawn and printed]"),
    Margin("margin", "WIDTH", Simulator, RARE, PLAYING, "Play enough games for an interval of plus or minus this much"),
    Confidence("confidence", "LEVEL", Simulator, RARE, PLAYING, "The confidence of the intervals [default: 0.95]"),
    MaxRounds("max-rounds", "K", Simulator, RARE, &[Compare, Simulate, Table, Lengths, Play], "Stop a game after this many rounds, and count it as unfinished [default: only where games may not end]"),

    Digits("digits", "DIGITS", Output, COMMON, ALL, "Decimal places, correctly rounded"),
    Format("format", "FORMAT", Output, COMMON, ALL, "The format that the rows are meant for, which picks the default columns [default: json]"),
}
