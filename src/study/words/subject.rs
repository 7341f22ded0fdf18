//! The probabilities and means that the answer about one game gives, by solving and by playing.

use crate::error::Result;
use crate::model::Model;
use crate::number::value::Value;
use crate::query::field::{FieldId, Statistic};
use crate::query::{Event, Expression, Summary};
use crate::study::record::Record;
use crate::study::record::values::{ends_of, mean_played};
use crate::table::{Cell, ColumnType, Digits};

pub enum Subject {
    /// Its probability.
    Event(Event),
    /// The mean length.
    Rounds,
    Mean(Expression),
}

/// Whether it is the paper's game or a close variant, given by its own options.
pub fn is_plain_coin(record: &Record) -> bool {
    record.case.coin.is_some() && record.session.query.games.template.is_coin()
}

impl Subject {
    /// What is worth a line: the wins, a tie or no end where the rules bring those up, and the means.
    pub fn all(record: &Record) -> Result<Vec<Self>> {
        let (model, outcomes) = (record.case.model(), record.case.game()?.outcomes());
        let is_open = record.known_solution().is_some_and(|s| s.rounds_infinite || s.is_wide);
        let may_never_end = model.map_or(is_open, Model::may_never_end);
        let has_unfinished = record.simulation.as_ref().is_some_and(|played| played.unfinished > 0);
        let events = Event::all(&outcomes).filter(|event| match event {
            Event::Win(_) => outcomes.len() > 1 || may_never_end || has_unfinished,
            Event::Tie => !is_plain_coin(record) && model.is_some_and(|m| m.players().len() > 1),
            Event::Never => may_never_end,
        });
        let means = record.totals()?.into_iter().map(Self::Mean);
        Ok(events.map(Self::Event).chain([Self::Rounds]).chain(means).collect())
    }

    /// What the solver gives: the value itself, its fraction, or one of its bounds.
    pub fn solved(&self, record: &mut Record, statistic: Statistic) -> Result<Value> {
        match (self, statistic) {
            (Self::Event(event), _) => record.of_event(*event, statistic),
            (Self::Rounds, Statistic::Exact) => record.read(FieldId::RoundsExact),
            (Self::Rounds, Statistic::Lower) => record.read(FieldId::RoundsLower),
            (Self::Rounds, Statistic::Upper) => record.read(FieldId::RoundsUpper),
            (Self::Rounds, _) => record.read(FieldId::Rounds),
            (Self::Mean(_), Statistic::Lower | Statistic::Upper) => Ok(Value::Null),
            (Self::Mean(of), _) => record.value(&Expression::summary(Summary::Mean, of)),
        }
    }

    /// The same in the digits that are known.
    pub fn cell(&self, record: &mut Record, statistic: Statistic, digits: Digits) -> Result<Cell> {
        let is_cut =
            record.known_solution().is_some_and(|s| s.unexplored.is_some() && !s.rounds_infinite);
        let kind = match (self, statistic) {
            (Self::Rounds, Statistic::Probability) if is_cut => {
                let lower = self.cell(record, Statistic::Lower, digits)?;
                return Ok(Cell::Text(format!("at least {}", lower.plain())));
            }
            (Self::Rounds, Statistic::Probability) => ColumnType::Mean,
            (_, Statistic::Exact) => ColumnType::Fraction,
            (_, Statistic::Lower) => ColumnType::LowerBound,
            (_, Statistic::Upper) => ColumnType::UpperBound,
            _ => ColumnType::Decimal,
        };
        Ok(Cell::for_people(&self.solved(record, statistic)?, kind, digits))
    }

    /// What the played games give: the value, and the two ends of its interval.
    pub fn played(&self, record: &mut Record, digits: Digits) -> Result<[Cell; 3]> {
        let run = record.simulation()?.clone();
        let (value, ends) = match self {
            Self::Event(event) => {
                let ends = event.count(&run).map(|count| ends_of(count.share));
                (record.of_event(*event, Statistic::Proportion)?, ends)
            }
            Self::Rounds => (mean_played(&run), run.rounds.map(ends_of)),
            Self::Mean(of) => {
                record.sample(of)?.map_or((Value::Null, None), |s| (s.mean, s.interval))
            }
        };
        let [from, to] = ends.unwrap_or([Value::Null, Value::Null]);
        let cell = |value| Cell::for_people(&value, ColumnType::Decimal, digits);
        Ok([value, from, to].map(cell))
    }
}
