//! The one list of options: each one's name, help, commands, and how it is read.
//!
//! Both front ends and the help are made from this list. To add an option, give it a field in
//! [`Options`] and an entry below, and a line in `CONFLICTS` if it cannot go with some other.

use std::fmt;

use dashu_ratio::RBig;
use itertools::Itertools;

use super::command::{Command, Plot as Figure};
use super::input::Input;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::model::{Coins, Goal, Ties};
use crate::number::fraction::Fraction;
use crate::report::Document;
use crate::report::figure::FigureOptions;
use crate::report::figure::options::{font_size, length, log_scales};
use crate::simulate::SimulateOptions;
use crate::solve::{Method, SolveOptions};
use crate::table::{MAX_PLACES, Medium};
use crate::theory::Statement;

/// The options that mean the same whatever the game. Those that hold expressions or parameters are
/// read by [`Query::new`](super::Query::new), which knows the game's names.
#[derive(Default)]
pub struct Options {
    pub statements: Vec<Statement>,
    pub max: Option<u64>,
    pub unknown: Option<String>,
    pub between: Option<[RBig; 2]>,
    pub growing: Option<String>,
    pub descending: bool,
    pub limit: Option<usize>,
    /// The part, and the number of parts.
    pub shard: Option<[u64; 2]>,
    pub destination: Option<[u64; 2]>,
    /// Whether the reachable positions are listed, and whether the others are.
    pub listed: Option<[bool; 2]>,
    pub symbolic: bool,
    pub up_to: Option<u64>,
    pub goal: Option<Goal>,
    pub coins: Option<Coins>,
    pub ties: Vec<Ties>,
    pub exact: bool,
    pub float: bool,
    pub method: Option<Method>,
    pub solver: SolveOptions,
    pub simulator: SimulateOptions,
    pub places: Option<usize>,
    pub medium: Option<Medium>,
    pub figure: FigureOptions,
}

/// The heading under which help lists a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Command,
    Game,
    Rules,
    Solver,
    Simulator,
    Output,
}

/// Where a setting's value goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reader {
    Options(fn(&mut Options, &Input) -> Result<()>),
    /// It is read with the game's names.
    Query,
    /// It says how a table is written, and is no part of a query.
    Document(fn(&mut Document, &Input) -> Result<()>),
}

/// An option that a [`Request`](super::Request) can hold.
#[derive(Debug)]
pub struct Setting {
    name: &'static str,
    /// What help calls the value. A flag has none.
    pub(crate) value: &'static str,
    pub(crate) group: Group,
    /// Whether most people need it, so that short help shows it.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) is_common: bool,
    suits: fn(Command) -> bool,
    help: &'static str,
    pub(crate) reader: Reader,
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
        ["steps", "let", "statement", "log", "line"].contains(&self.name)
    }

    /// Whether it says which game is meant.
    pub fn is_of_the_game(&self) -> bool {
        matches!(self.group, Group::Game | Group::Rules)
    }

    /// The first setting of this name. A few names mean one thing each to several commands.
    pub(crate) fn named(name: &str) -> Result<&'static Self> {
        let name = name.replace('_', "-");
        SETTINGS.iter().find(|setting| setting.name == name).ok_or_else(|| {
            let distance = |setting: &&Self| strsim::damerau_levenshtein(setting.name, &name);
            let near = SETTINGS.iter().filter(|setting| distance(setting) <= name.len() / 3);
            let hint = near.min_by_key(distance).map(|x| format!("; did you mean `{}`?", x.name));
            Error::invalid(format!("there is no setting '{name}'{}", hint.unwrap_or_default()))
        })
    }
}

impl Command {
    /// The settings that a request for this command can hold.
    pub fn settings(self) -> impl Iterator<Item = &'static Setting> {
        let is_of_query = |setting: &&Setting| !matches!(setting.reader, Reader::Document(_));
        self.settings_and_those_of_documents().filter(is_of_query)
    }

    /// Whether a request for this command can hold the setting of this name.
    pub fn takes(self, name: &str) -> bool {
        self.settings().any(|setting| setting.name == name.replace('_', "-"))
    }

    pub(crate) fn settings_and_those_of_documents(self) -> impl Iterator<Item = &'static Setting> {
        SETTINGS.iter().filter(move |setting| (setting.suits)(self))
    }
}

impl Document {
    /// Sets a field by its name, as the command line does. Flags take `true` or `false`.
    pub fn set(mut self, name: &str, value: impl fmt::Display) -> Result<Self> {
        let input = Input::Text(value.to_string());
        match Setting::named(name) {
            Ok(Setting { name, reader: Reader::Document(read), .. }) => {
                read(&mut self, &input).map_err(Error::in_setting(name))?
            }
            Ok(Setting { name: "format", .. }) => self.format = input.text()?.parse()?,
            _ => return Err(Error::invalid(format!("`{name}` is no setting of a document"))),
        }
        Ok(self)
    }
}

/// Each entry is a name, what help calls its value, its group, how common it is, the commands that
/// take it, its help, and perhaps where its value goes.
macro_rules! settings {
    (@reader) => { Reader::Query };
    (@reader $to:ident |$target:ident, $input:ident| $read:expr) => {
        Reader::$to(|$target, $input| {
            $read;
            Ok(())
        })
    };
    ($($name:literal $value:literal $group:ident $is_common:ident ($commands:pat $(if $guard:expr)?) $help:literal
        $(=> $to:ident |$target:ident, $input:ident| $read:expr)?;)*) => {
        static SETTINGS: &[Setting] = {
            use Command::*;
            &[$(Setting {
                name: $name, value: $value, group: Group::$group, is_common: $is_common, help: $help,
                suits: |command| matches!(command, $commands $(if $guard)?),
                reader: settings!(@reader $($to |$target, $input| $read)?),
            }),*]
        };
    };
}

const COMMON: bool = true;
const RARE: bool = false;

settings! {
    "statement" "NAME" Command COMMON (Verify)
        "The paper's statements to test [default: all but the last, which is false]"
        => Options |o, x| o.statements.push(x.choice(Statement::ALL)?);
    "max" "N" Command COMMON (Verify) "Test every game with m and n up to this"
        => Options |o, x| o.max = Some(x.whole()?);
    "claim" "EXPR" Command COMMON (Verify) "A statement of your own, to test on each game";
    "equation" "EXPR" Command COMMON (Root) "The equation to solve, such as 'alice == 1/2'";
    "for" "NAME" Command COMMON (Root) "The unknown: a parameter that the probabilities depend on [default: p]"
        => Options |o, x| o.unknown = Some(x.text()?.trim().into());
    "between" "X..Y" Command COMMON (Root) "The open interval to search [default for p: 0..1]"
        => Options |o, x| o.between = Some(x.pair("..", "1/2..1", Input::number)?);
    "of" "EXPR" Command COMMON (Guess) "The value that makes the sequence, such as alice or rounds";
    "of" "EXPR" Command COMMON (Plot(Figure::Endings)) "A number to chart, such as alice_chips [default: the whole position]";
    "of" "QUANTITY" Command COMMON (Distribution | Plot(Figure::Distribution | Figure::Convergence))
        "A number about a finished game, such as rounds or 'alice_chips given bob'";
    "in" "NAME" Command COMMON (Guess) "The parameter that grows, if several have ranges"
        => Options |o, x| o.growing = Some(x.text()?.trim().into());
    "columns" "LIST" Command COMMON (Compare | Solve | Simulate | Table | Formula | Lengths | Endings | Distribution | Positions | Play | Root)
        "The fields and expressions to give, each perhaps with 'as NAME'";
    "columns" "LIST" Command COMMON (Plot(Figure::Odds)) "Fields and expressions to plot [default: each player's probability, or Alice's alone]";
    "columns" "FIELD" Command COMMON (Plot(Figure::Convergence)) "The value to follow: a player, tie or rounds [default: alice]";
    "columns" "FIELD" Command COMMON (Plot(Figure::Positions)) "The value to show: a player, rounds or visits [default: alice]";
    "by" "EXPR" Command COMMON (Plot(Figure::Odds)) "Draw a curve for each value of this option or expression";
    "where" "EXPR" Command COMMON (Table | Verify | Formula | Root | Guess | Plot(Figure::Odds)) "Keep only the games for which this holds";
    "where" "EXPR" Command COMMON (Lengths | Endings | Distribution | Positions) "Keep only the rows for which this holds";
    "pivot" "ROW,COLUMN" Command COMMON (Table) "Lay one column out as a grid [default column: alice]";
    "sort" "LIST" Command COMMON (Table | Lengths | Endings | Distribution | Positions) "Order the rows by these values, the least first";
    "descending" "" Command RARE (Table | Lengths | Endings | Distribution | Positions) "Put the greatest value of `sort` first"
        => Options |o, x| o.descending = x.flag()?;
    "limit" "K" Command RARE (Table | Lengths | Endings | Distribution | Positions) "Keep only the first K rows"
        => Options |o, x| o.limit = Some(x.whole_within(1..=u32::MAX as usize)?);
    "shard" "K/N" Command RARE (Table | Verify) "Take part K of N even, disjoint parts"
        => Options |o, x| o.shard = Some(x.pair("/", "1/4", Input::whole)?);
    "to" "X,Y" Command COMMON (Reach) "Find a shortest way to this position, or why there is none"
        => Options |o, x| o.destination = Some(x.pair(",", "3,4", Input::whole)?);
    "to" "LANGUAGE" Command COMMON (Export) "The language [default: by the ending of -o]";
    "list" "WHICH" Command COMMON (Reach) "List the positions: reachable, unreachable or all"
        => Options |o, x| o.listed = Some(listed(x)?);
    "symbolic" "" Command COMMON (Matrix | Plot(Figure::Chain)) "Show probabilities as p and 1-p, and not their values"
        => Options |o, x| o.symbolic = x.flag()?;
    "up-to" "K" Command COMMON (Lengths | Plot(Figure::Lengths)) "The last round [default: when 99.5% of the games that end are over]"
        => Options |o, x| o.up_to = Some(x.whole()?);

    "a" "A" Game COMMON (_) "The smaller amount of chips";
    "b" "B" Game COMMON (_) "The larger amount of chips";
    "n" "N" Game COMMON (_) "The target";
    "m" "M" Game COMMON (_) "Alice's own target [default: n]";
    "p" "P" Game COMMON (_) "The probability that Alice gets a, read exactly: 1/3, 0.1, 30% [default: 1/2]";
    "steps" "DIE" Game COMMON (_)
        "Each player rolls this die instead: d6, 2d6, 4d6kh3, 1..6 or -1@2/3,2@1/3. Give it once, or once for each player";
    "players" "K" Game COMMON (_) "The number of players, from 1 to 6 [default: 2]";
    "goal" "GOAL" Game COMMON (_) "Win on a 'multiple' of the target, or with 'at-least' the target [default for a coin: multiple]"
        => Options |o, x| o.goal = Some(goal(x)?);
    "rules" "FILE" Game COMMON (_) "Rules of your own in place of all these: a file, - for standard input, or the text itself";

    "coins" "COINS" Rules RARE (_) "One 'shared' coin, and Bob gets the other amount; or an 'independent' coin each [default: shared]"
        => Options |o, x| o.coins = Some(x.choice(&[Coins::Shared, Coins::Independent])?);
    "moves" "LIST" Rules RARE (_) "One draw moves everyone, as in '(1,2) (2,1)' or '(1,-1)@2 (-1,1)'";
    "targets" "X,Y,..." Rules RARE (_) "A target for each player [default: m for Alice, n for the others]";
    "start" "X,Y,..." Rules RARE (_) "The chips that each player holds at first; one number serves all [default: 0]";
    "floor" "F" Rules RARE (_) "A total that would fall below F becomes F; needs `goal=at-least`";
    "ties" "RULE" Rules RARE (_) "Who wins when several finish together: the 'first' in order, the 'last', or nobody in a 'draw' [default: first]"
        => Options |o, x| o.ties = ties(x)?;
    "let" "NAME=VALUE" Rules RARE (_)
        "A parameter of `rules`, or one of your own for faces, weights and targets; in a table it takes a range. Several can have commas between them";

    "exact" "" Solver COMMON (Compare | Solve | Table | Lengths | Endings | Distribution | Positions | Matrix | Root | Guess) "Give exact fractions"
        => Options |o, x| o.exact = x.flag()?;
    "float" "" Solver RARE (Compare | Solve | Table | Endings | Distribution | Positions | Root | Guess) "Give proven bounds, however small the game"
        => Options |o, x| o.float = x.flag()?;
    "method" "METHOD" Solver RARE (Compare | Solve | Table) "Use this method, or refuse if it cannot be trusted on the game"
        => Options |o, x| o.method = Some(x.choice(Method::ALL)?);
    "tolerance" "WIDTH" Solver RARE (Compare | Solve | Table | Verify | Root | Guess)
        "The widest allowed bounds [default: 1e-12, or 2e-15 times the mean length if that is more]"
        => Options |o, x| o.solver.tolerance = Some(x.real()?);
    "max-positions" "K" Solver RARE (Compare | Solve | Table | Endings | Distribution | Verify | Root | Guess)
        "With `rules`, search this many positions [default: until the rest is negligible, or 20 million]"
        => Options |o, x| o.solver.max_positions = Some(x.whole()?);
    "time-limit" "SECONDS" Solver RARE (Compare | Solve | Table | Verify | Root | Guess) "Stop solving a game after this long, and give the bounds so far"
        => Options |o, x| o.solver.time_limit = Some(x.seconds()?);

    "games" "GAMES" Simulator COMMON (Compare | Simulate | Table | Lengths | Distribution | Plot(Figure::Odds | Figure::Lengths | Figure::Distribution | Figure::Convergence))
        "The number of games to play [default: 1e6]";
    "seed" "SEED" Simulator COMMON (Compare | Simulate | Table | Lengths | Distribution | Play | Plot(Figure::Odds | Figure::Lengths | Figure::Distribution | Figure::Convergence))
        "The seed, which fixes the games [default: drawn and printed]";
    "margin" "WIDTH" Simulator RARE (Compare | Simulate | Table | Plot(Figure::Odds | Figure::Convergence))
        "Play enough games for an interval of plus or minus this much"
        => Options |o, x| o.simulator = o.simulator.clone().margin(x.real()?);
    "confidence" "LEVEL" Simulator RARE (Compare | Simulate | Table | Plot(Figure::Odds | Figure::Convergence))
        "The confidence of the intervals [default: 0.95]"
        => Options |o, x| o.simulator.confidence = Some(Fraction(x.number()?));
    "max-rounds" "K" Simulator RARE (Compare | Simulate | Table | Lengths | Distribution | Play | Plot(Figure::Odds | Figure::Lengths | Figure::Distribution | Figure::Convergence))
        "Stop a game after this many rounds, and count it as unfinished [default: only where games may not end]"
        => Options |o, x| o.simulator.max_rounds = Some(x.whole()?);

    "format" "FORMAT" Output COMMON (c if Command::ALL.contains(&c)) "The format [default: by the ending of -o, or text]"
        => Options |o, x| o.medium = Some(x.text()?.parse::<Format>()?.medium());
    "digits" "DIGITS" Output COMMON (c if Command::ALL.contains(&c)) "Decimal places, correctly rounded"
        => Options |o, x| o.places = Some(x.whole_within(0..=MAX_PLACES)?);
    "caption" "TEXT" Output COMMON (c if Command::ALL.contains(&c)) "The table's caption, as plain text unless `raw` is given"
        => Document |d, x| d.caption = Some(x.text()?.into());
    "label" "LABEL" Output COMMON (c if Command::ALL.contains(&c)) "The table's label in LaTeX or Typst"
        => Document |d, x| d.label = Some(x.text()?.into());
    "standalone" "" Output COMMON (c if Command::ALL.contains(&c)) "Write a whole LaTeX or Typst document"
        => Document |d, x| d.standalone = x.flag()?;
    "bare" "" Output RARE (c if Command::ALL.contains(&c)) "Write only the LaTeX or Typst table, with no float or caption"
        => Document |d, x| d.bare = x.flag()?;
    "raw" "" Output RARE (c if Command::ALL.contains(&c)) "Take the caption and the names given with 'as' for LaTeX or Typst"
        => Document |d, x| d.raw = x.flag()?;
    "numeric" "" Output RARE (c if Command::ALL.contains(&c)) "Write CSV with decimals even where fractions were asked for"
        => Document |d, x| d.numeric = x.flag()?;

    "width" "LENGTH" Output COMMON (Plot(_)) "The width of the whole figure, in cm, mm, in or pt [default: 11.5cm]"
        => Options |o, x| o.figure.set_width(&x.to_string())?;
    "height" "LENGTH" Output RARE (Plot(_)) "The height [default: to suit the width]"
        => Options |o, x| o.figure.height = Some(length("height", &x.to_string())?);
    "font-size" "SIZE" Output COMMON (Plot(_)) "The lettering, with which all else grows [default: 8pt]"
        => Options |o, x| o.figure.font_size = Some(font_size(&x.to_string())?);
    "log" "SCALES" Output COMMON (Plot(_)) "Logarithmic scales: x, y, x,y or colour"
        => Options |o, x| add_log_scales(&mut o.figure, x)?;
    "range" "LOW..HIGH" Output COMMON (Plot(_)) "The values shown, up the side or by colour"
        => Options |o, x| o.figure.range = Some(range(x)?);
    "line" "VALUE" Output COMMON (Plot(_)) "A reference line at this value"
        => Options |o, x| o.figure.lines.extend(lines(x)?);
    "title" "TEXT" Output COMMON (Plot(_)) "The title; an empty one is none [default: the game]"
        => Options |o, x| o.figure.title = Some(x.to_string());
    "x-label" "TEXT" Output RARE (Plot(_)) "The words along the bottom"
        => Options |o, x| o.figure.x_label = Some(x.to_string());
    "y-label" "TEXT" Output RARE (Plot(_)) "The words up the side"
        => Options |o, x| o.figure.y_label = Some(x.to_string());
    "raw" "" Output RARE (Plot(_)) "In TikZ, take the title, the labels and the names given with 'as' for LaTeX"
        => Options |o, x| o.figure.raw = x.flag()?;
    "standalone" "" Output RARE (Plot(_)) "Write TikZ as a whole LaTeX document"
        => Options |o, x| o.figure.standalone = x.flag()?;
}

/// Pairs of settings that cannot both be given.
pub(super) const CONFLICTS: &[(&str, &[&str])] = &[
    ("statement", &["claim"]),
    ("pivot", &["sort", "limit"]),
    ("to", &["list"]),
    ("steps", &["moves", "rules"]),
    ("coins", &["steps", "moves"]),
    ("rules", &["moves", "coins", "goal", "targets", "start", "floor", "ties"]),
    ("exact", &["float", "method"]),
    ("games", &["margin"]),
];

fn add_log_scales(figure: &mut FigureOptions, input: &Input) -> Result<()> {
    let [x, y, colour] = log_scales(&input.to_string())?;
    figure.log_x |= x;
    figure.log_y |= y;
    figure.log_colour |= colour;
    Ok(())
}

/// A value that an axis can show.
fn on_axis(input: &Input) -> Result<f64> {
    let value = Some(input.real()?).filter(|value| value.abs() < 1e300);
    value.ok_or_else(|| Error::invalid("this is too large for an axis"))
}

fn lines(input: &Input) -> Result<Vec<f64>> {
    let values: Result<_> = input.words().iter().map(on_axis).collect();
    values.map_err(|_| Error::invalid("`line` needs numbers, such as 1/2 or 0.25,0.75"))
}

fn range(input: &Input) -> Result<(f64, f64)> {
    let are_apart =
        |[low, high]: &[f64; 2]| high - low > 1e-14 * high.abs().max(low.abs()).max(1e-280);
    let ends = input.pair("..", "0.4..0.6", on_axis).ok().filter(are_apart).map(Into::into);
    ends.ok_or_else(|| Error::invalid("`range` needs a low and a higher end, such as 0.4..0.6"))
}

fn listed(input: &Input) -> Result<[bool; 2]> {
    let which = input.choice(&["reachable", "unreachable", "all"])?;
    Ok([which != "unreachable", which != "reachable"])
}

fn goal(input: &Input) -> Result<Goal> {
    let advice = "; any other goal, such as landing on the target exactly, needs `rules`";
    let advice = if input.words().len() > 1 { "" } else { advice };
    input.choice(&[Goal::Multiple, Goal::AtLeast]).map_err(|error| error.followed_by(advice))
}

fn ties(input: &Input) -> Result<Vec<Ties>> {
    let advice = "; a tie that goes to the highest total, or is played again, needs `rules`";
    let read = |word: &Input| word.choice(&[Ties::First, Ties::Last, Ties::Draw]);
    let listed = input.words().iter().map(read).process_results(|ties| ties.unique().collect());
    listed.map_err(|error| error.followed_by(advice))
}
