//! Games for the unit tests to run on.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::model::{CoinGame, Model};
use crate::process::CustomGame;
use crate::results::{LastPosition, Matrix, Plan, Positions, Round};
use crate::{
    Coins, Context, Die, Fraction, Game, Goal, LengthOptions, Result, Solution, SolveOptions, Ties,
};

/// Lets a test put a question straight to one kind of game.
macro_rules! asked_as_a_game {
    ($kind:ty, $case:path: $(fn $name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {
        impl $kind {$(
            pub(crate) fn $name(&self, $($argument: $type),*) -> Result<$answer> {
                $case(self.clone()).$name($($argument),*)
            }
        )*}
    };
}

type Rounds = Box<dyn Iterator<Item = Result<Round>> + Send>;

asked_as_a_game! {
    Model, Game::BuiltIn:
    fn solve(options: &SolveOptions) -> Solution;
    fn plan(options: &SolveOptions) -> Plan;
    fn lengths(up_to: u64, options: &LengthOptions) -> Rounds;
    fn endings(options: &SolveOptions) -> (Vec<LastPosition>, Option<f64>);
    fn positions(options: &SolveOptions) -> Positions;
    fn matrix(context: &Context) -> Matrix;
}

asked_as_a_game! {
    CustomGame, Game::Custom:
    fn compare(solver: &SolveOptions, player: &crate::SimulateOptions) -> crate::Comparison;
    fn solve(options: &SolveOptions) -> Solution;
    fn lengths(up_to: u64, options: &LengthOptions) -> Rounds;
    fn endings(options: &SolveOptions) -> (Vec<LastPosition>, Option<f64>);
    fn positions(options: &SolveOptions) -> Positions;
}

const RULES: [(Coins, Goal); 4] = [
    (Coins::Shared, Goal::Multiple),
    (Coins::Independent, Goal::Multiple),
    (Coins::Shared, Goal::AtLeast),
    (Coins::Independent, Goal::AtLeast),
];

pub fn game([a, b, m, n]: [u64; 4], p: &str, (coins, goal): (Coins, Goal)) -> Option<CoinGame> {
    CoinGame::builder(a, b, m, n).bias(p.parse().unwrap()).coins(coins).goal(goal).coin_game().ok()
}

/// Every game of every rule set with numbers up to `most`, for each bias.
pub fn small_games(most: u64, biases: &[&str]) -> impl Iterator<Item = CoinGame> + use<> {
    let mut games = Vec::new();
    for (m, n) in (1..=most).flat_map(|m| (1..=most).map(move |n| (m, n))) {
        for (a, b) in (1..=most).flat_map(|b| (0..b).map(move |a| (a, b))) {
            for p in biases {
                games.extend(RULES.iter().filter_map(|&rules| game([a, b, m, n], p, rules)));
            }
        }
    }
    games.into_iter()
}

/// Endless seeded games of every rule set, with targets up to `most`. Half have m = n.
pub fn random_games(seed: u64, most: u64, biases: &[&str]) -> impl Iterator<Item = CoinGame> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let attempts = std::iter::repeat_with(move || {
        let n = random.random_range(3..=most);
        let m = if random.random() { n } else { random.random_range(3..=most) };
        let largest = if random.random() { 8 } else { n };
        let b = random.random_range(1..largest);
        let p = biases[random.random_range(0..biases.len())];
        game([random.random_range(0..b), b, m, n], p, RULES[random.random_range(0..4)])
    });
    attempts.flatten()
}

/// A model written as `1..6 -1@2,1; at-least 5,7; floor 0` or `(1,2) (2,1)@3; multiple 7; ties draw`.
pub fn model(text: &str) -> Model {
    let numbers = |list: &str| list.split(',').map(|x| x.parse().unwrap()).collect::<Vec<i64>>();
    let weighted = |part| {
        str::split_once(part, '@')
            .map_or((part, Fraction(1.into())), |(x, w)| (x, w.parse().unwrap()))
    };
    let die = |die: &str| match die.split_once("..") {
        Some((from, to)) => Die::fair(numbers(from)[0]..=numbers(to)[0]).unwrap(),
        None => Die::weighted(die.split(',').map(|face| {
            let (face, weight) = face.split_once('@').unwrap_or((face, "1"));
            (numbers(face)[0], weight.parse().unwrap())
        }))
        .unwrap(),
    };
    let (draws, rules) = text.split_once("; ").unwrap();
    let builder = match draws.starts_with('(') {
        true => Model::with_moves(
            draws.split(' ').map(weighted).map(|(x, w)| (numbers(x.trim_matches(['(', ')'])), w)),
        ),
        false => Model::with_dice(draws.split(' ').map(die)),
    };
    let builder =
        rules.split("; ").fold(builder, |builder, rule| match rule.split_once(' ').unwrap() {
            ("multiple", targets) => builder.goal(Goal::Multiple).targets(&numbers(targets)),
            ("at-least", targets) => builder.goal(Goal::AtLeast).targets(&numbers(targets)),
            ("start", start) => builder.start(&numbers(start)),
            ("floor", floor) => builder.floor(numbers(floor)[0]),
            (_, ties) => builder.ties(if ties == "draw" { Ties::Draw } else { Ties::Last }),
        });
    builder.model().unwrap()
}

/// Endless seeded models of every kind, with small numbers.
pub fn random_models(seed: u64) -> impl Iterator<Item = Model> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let attempts = std::iter::repeat_with(move || {
        let players = [1, 2, 2, 2, 2, 3, 3, 4][random.random_range(0..8)];
        let (least, most) = ([-3, -1, 0, 1][random.random_range(0..4)], random.random_range(2..9));
        let (is_joint, is_alike) = (random.random_ratio(2, 5), random.random());
        let mut outcomes = |width: usize| {
            let count = [1, 2, 2, 2, 3, 3, 4][random.random_range(0..7)];
            let outcome = |_| {
                let steps: Vec<i64> =
                    (0..width).map(|_| random.random_range(least..most)).collect();
                (steps, Fraction([1, 1, 1, 2, 5][random.random_range(0..5)].into()))
            };
            (0..count).map(outcome).collect::<Vec<_>>()
        };
        let builder = if is_joint {
            Model::with_moves(outcomes(players))
        } else {
            let mut die = || {
                Die::weighted(outcomes(1).into_iter().map(|(steps, weight)| (steps[0], weight)))
                    .unwrap()
            };
            Model::with_dice(if is_alike {
                vec![die(); players]
            } else {
                (0..players).map(|_| die()).collect()
            })
        };
        let (count, has_start) = (if is_alike { 1 } else { players }, random.random_ratio(1, 3));
        let mut numbers = |range: std::ops::Range<i64>| {
            (0..count).map(|_| random.random_range(range.clone())).collect::<Vec<_>>()
        };
        let builder = builder
            .targets(&numbers(1..24 / players as i64 + 1))
            .start(&numbers(if has_start { -1..4 } else { 0..1 }));
        let builder =
            builder.ties([Ties::First, Ties::Last, Ties::Draw][random.random_range(0..3)]);
        match random.random_range(0..3) {
            0 => builder.goal(Goal::Multiple),
            1 => builder.goal(Goal::AtLeast),
            _ => builder.goal(Goal::AtLeast).floor(random.random_range(-2..1)),
        }
        .model()
    });
    attempts.flatten()
}

impl crate::Game {
    pub(crate) fn custom(self) -> crate::process::CustomGame {
        let Self::Custom(game) = self else { panic!("{self} is built in") };
        game
    }
}

/// The names that [`filled`] uses, but for `t`.
pub const DECLARATIONS: &str = "let f(u, v) = u * v - 1, g(u) = u[1] + sum(u)
    start x = 2, y = -1, b = [1, 0, 2]";

/// Fills each `N`, `C`, `L` and `S` of a pattern with a random number, condition, list of three or
/// statement.
pub fn filled(pattern: &str, depth: usize, random: &mut Pcg64Mcg) -> String {
    const NUMBERS: &[&str] = &[
        "x",
        "y",
        "t",
        "0",
        "1",
        "2",
        "3",
        "-1",
        "9223372036854775807",
        "roll(d2)",
        "roll(0, 1@2, 3)",
        "(N + N)",
        "(N - N)",
        "N * N",
        "(N / N)",
        "(N // N)",
        "(N % N)",
        "(N)^2",
        "min(N, N)",
        "gcd(N, N)",
        "lcm(N, N)",
        "abs(N)",
        "floor(N / N)",
        "(-N)",
        "(if C then N else N)",
        "{0: 1, 1: N, 2: 7}[N]",
        "roll(0@abs(N), 1)",
        "(L)[N]",
        "sum(L)",
        "max(L)",
        "count(L, N)",
        "f(N, N)",
        "g(L)",
        "draw(b)",
        "len(L + L)",
    ];
    const LISTS: &[&str] = &[
        "b",
        "[0, 1, 2]",
        "[N, N, N]",
        "sorted(L)",
        "[N + i for i in L]",
        "([N] * 3)",
        "([N] + [4..5])",
        "(if C then L else L)",
    ];
    const CONDITIONS: &[&str] = &[
        "true",
        "toss(1/3)",
        "x == y",
        "N < N",
        "N <= N <= N",
        "N != N",
        "N >= N",
        "(C and C)",
        "(C or C)",
        "(not C)",
        "(C implies C)",
        "(C iff C)",
        "N in {0, 2..4}",
        "N in {1: 2}",
        "is_prime(N)",
        "divides(N, N)",
        "N in L",
        "L == L",
        "any([i > N for i in L])",
        "all(L)",
    ];
    const STATEMENTS: &[&str] = &[
        "x += 1",
        "end up",
        "t = roll(d3)",
        "x = N",
        "y += N",
        "t = N",
        "S; S",
        "S\nS",
        "if C { S }",
        "if C { S } else if C { S } else { S }",
        "repeat 2 { S; S }",
        "repeat abs(x) % 3 { S }",
        "b = L",
        "b[N] += 1",
        "b[N] = N",
        "for k in L { t += k }",
        "for k in 1..N % 3 { y += k }",
    ];
    let mut fill = |symbol| {
        let (forms, leaves) = match symbol {
            'N' => (NUMBERS, 11),
            'C' => (CONDITIONS, 3),
            'L' => (LISTS, 2),
            'S' => (STATEMENTS, 3),
            _ => return String::from(symbol),
        };
        let forms = if depth == 0 { &forms[..leaves] } else { forms };
        filled(forms.choose(random).unwrap(), depth.saturating_sub(1), random)
    };
    pattern.chars().map(&mut fill).collect()
}
