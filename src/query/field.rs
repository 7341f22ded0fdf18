//! The fields of a game's record. A field's name is a JSON key, a CSV header, a column and a variable.
//!
//! To add one, give it a line in a list below, and an arm in `study/record/read.rs`. A new field
//! must be `.yielding()`, since users' rules and scripts may already use its name.

use std::sync::{Arc, LazyLock};

use super::Event;
use super::point::{A, B, BUILT_IN, GAMES, M, N, P, PLAYERS, SEED};
use crate::model::{Outcome, Player};
use crate::table::{Column, ColumnType};

/// What must be computed to know a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Game,
    /// The game's place among the others.
    Sweep,
    Solver,
    Simulator,
    Comparison,
    Search,
}

/// What the solver gives only when asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Tie,
    Variance,
}

/// What is given of an event: by the solver, by the simulator, and by a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Probability,
    Lower,
    Upper,
    Exact,
    Count,
    Proportion,
    IntervalLower,
    IntervalUpper,
    IsPossible,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub id: FieldId,
    pub column: Column,
    pub source: Source,
    pub needs: &'static [Need],
    /// Whether it is irrational as a rule, even for a game that is solved exactly.
    pub is_irrational: bool,
    /// Whether a user may give its name to something else, which then hides it.
    pub yields: bool,
}

impl Field {
    fn new(id: FieldId, column: Column, source: Source) -> Self {
        Self { id, column, source, needs: &[], is_irrational: false, yields: false }
    }

    fn needing(self, needs: &'static [Need]) -> Self {
        Self { needs, ..self }
    }

    fn irrational(self) -> Self {
        Self { is_irrational: true, ..self }
    }

    fn yielding(self) -> Self {
        Self { yields: true, ..self }
    }

    /// The parameter that it repeats, if it is one.
    pub fn parameter(&self) -> Option<usize> {
        match self.id {
            FieldId::Parameter(place) | FieldId::ExactParameter(place) => Some(place),
            _ => None,
        }
    }

    /// The field `NAME_exact` of a parameter, which is a fraction in every format.
    pub fn of_exact_parameter(place: usize, name: &str) -> Self {
        let column = Column::new(name, name, ColumnType::Fraction).exact();
        Self::new(FieldId::ExactParameter(place), column, Source::Game).yielding()
    }

    fn of_parameter(place: usize, title: &str, source: Source) -> Self {
        let kind = if place == P { ColumnType::Fraction } else { ColumnType::Whole };
        Self::new(FieldId::Parameter(place), Column::new(BUILT_IN[place], title, kind), source)
    }
}

/// Makes `FieldId` and a function for each list. A line is an id, a name, a title, a source and a type.
/// `.needing(..)` follows if the solver gives it only on request, and `.irrational()` if it takes a root.
macro_rules! fields {
    ($($(#[$about:meta])* fn $list:ident { $($id:ident $name:literal $title:literal $source:ident $kind:ident $(.$mark:ident($($with:expr)?))*;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FieldId {
            Parameter(usize),
            ExactParameter(usize),
            Event(Event, Statistic),
            $($($id,)*)*
        }

        $($(#[$about])* fn $list() -> Vec<Field> {
            vec![$(Field::new(FieldId::$id, Column::new($name, $title, ColumnType::$kind), Source::$source)$(.$mark($($with)?))*),*]
        })*
    };
}

fields! {
    /// The fields that only a built-in game has.
    fn of_built_in_games {
        Coins "coins" "Coins" Game Text;
        Goal "goal" "Goal" Game Text;
        Steps "steps" "Steps" Game Text;
        Moves "moves" "Moves" Game Text;
        Targets "targets" "Targets" Game Text;
        Start "start" "Start" Game Text;
        Floor "floor" "Floor" Game Whole;
        Ties "ties" "Ties" Game Text;
        AllReachableByTheorem "all_reachable_by_theorem" "All reachable, by theorem" Game Truth;
        BobCanWinByTheorem "bob_can_win_by_theorem" "Bob can win, by theorem" Game Truth;
        Unreachable "unreachable" "Unreachable" Search Whole;
        AllReachable "all_reachable" "All reachable" Search Truth;
    }

    /// The fields that any game has, beside those of its events.
    fn of_any_game {
        Rounds "rounds" "Mean rounds" Solver Mean;
        RoundsLower "rounds_lower" "Mean rounds, lower" Solver LowerBound;
        RoundsUpper "rounds_upper" "Mean rounds, upper" Solver UpperBound;
        RoundsExact "rounds_exact" "Mean rounds, exact" Solver Fraction;
        RoundsInfinite "rounds_infinite" "Infinite mean" Solver Truth;
        RoundsVariance "rounds_variance" "Variance of rounds" Solver Mean .needing(&[Need::Variance]);
        RoundsVarianceExact "rounds_variance_exact" "Variance, exact" Solver Fraction .needing(&[Need::Variance]);
        RoundsSd "rounds_sd" "SD of rounds" Solver Decimal .needing(&[Need::Variance]) .irrational();
        Method "method" "Method" Solver Text;
        TimedOut "timed_out" "Timed out" Solver Truth;

        Confidence "confidence" "Confidence" Simulator Unrounded;
        MaxRounds "max_rounds" "Most rounds" Simulator Whole;
        Unfinished "unfinished" "Unfinished" Simulator Whole;
        SimRounds "sim_rounds" "Mean rounds, sim." Simulator Decimal;
        SimRoundsLower "sim_rounds_lower" "Mean rounds, CI from" Simulator Decimal;
        SimRoundsUpper "sim_rounds_upper" "Mean rounds, CI to" Simulator Decimal;
        SimRoundsSd "sim_rounds_sd" "SD of rounds, sim." Simulator Decimal;

        PValue "p_value" "p-value" Comparison Decimal .needing(&[Need::Tie]);
        RoundsPValue "rounds_p_value" "p-value of the mean" Comparison Decimal .needing(&[Need::Variance]);
        Consistent "consistent" "Consistent" Comparison Truth .needing(&[Need::Tie, Need::Variance]);

        Index "index" "Index" Sweep Whole;
        Version "version" "Version" Game Text;
        Rules "rules" "Rules" Game Text;

        RoundsMedian "rounds_median" "Median rounds" Solver Whole .yielding();
        Reachable "reachable" "Reachable" Search Whole .yielding();
        Reason "reason" "Reason" Game Text .yielding();
    }
}

/// An event's probability, bounds and fraction, and its count in played games with its proportion
/// and interval. `*` stands for the event's own name or title.
fn of_event(event: Event) -> Vec<Field> {
    use ColumnType::{Decimal, Fraction, LowerBound, Truth, UpperBound, Whole};
    use Source::{Search, Simulator, Solver};
    use Statistic::*;
    let (own_name, own_title) = (event.name(), event.title());
    let field = |statistic, name: &str, title: &str, source, kind| {
        let (name, title) = (name.replace('*', own_name), title.replace('*', &own_title));
        Field::new(FieldId::Event(event, statistic), Column::new(name, title, kind), source)
    };
    let needs = if event == Event::Tie { &[Need::Tie][..] } else { &[] };
    let mut fields = vec![
        field(Probability, "*", "*", Solver, Decimal).needing(needs),
        field(Lower, "*_lower", "*, lower", Solver, LowerBound).needing(needs),
        field(Upper, "*_upper", "*, upper", Solver, UpperBound).needing(needs),
        field(Exact, "*_exact", "*, exact", Solver, Fraction).needing(needs),
    ];
    let (count_name, count_title) = match event {
        Event::Never => return fields,
        Event::Tie => ("tie_games", "Tied games"),
        Event::Win(_) if own_title.starts_with(char::is_uppercase) => ("*_wins", "*'s wins"),
        Event::Win(_) => ("*_wins", "*, games"),
    };
    fields.extend([
        field(Count, count_name, count_title, Simulator, Whole),
        field(Proportion, "sim_*", "*, sim.", Simulator, Decimal),
        field(IntervalLower, "sim_*_lower", "*, CI from", Simulator, Decimal),
        field(IntervalUpper, "sim_*_upper", "*, CI to", Simulator, Decimal),
    ]);
    if event != Event::Tie {
        fields.push(field(IsPossible, "*_can_win", "* can win", Search, Truth).yielding());
    }
    fields
}

pub fn wins_of_players() -> Vec<Outcome> {
    Player::ALL.iter().copied().map(Outcome::Win).collect()
}

/// The fields of a game with `rules` that has these outcomes.
pub fn of_custom(outcomes: &[Outcome]) -> Vec<Arc<Field>> {
    let events = Event::all(outcomes).flat_map(of_event);
    let setting = |(place, title)| Field::of_parameter(place, title, Source::Simulator);
    let settings = [(GAMES, "Games"), (SEED, "Seed")].map(setting);
    events.chain(settings).chain(of_any_game()).map(Arc::new).collect()
}

/// The fields of a built-in game.
pub fn of_built_in() -> &'static [Arc<Field>] {
    static FIELDS: LazyLock<Vec<Arc<Field>>> = LazyLock::new(|| {
        let parameters = [(A, "a"), (B, "b"), (M, "m"), (N, "n"), (P, "p"), (PLAYERS, "Players")];
        let parameter = |(place, title)| Field::of_parameter(place, title, Source::Game);
        let own = parameters.map(parameter).into_iter().chain([Field::of_exact_parameter(P, "p")]);
        own.chain(of_built_in_games()).map(Arc::new).chain(of_custom(&wins_of_players())).collect()
    });
    &FIELDS
}
