//! Dice with any faces and exact weights.

use dashu_int::UBig;

use super::draw::{Draw, MAX_FACES, check_count, check_steps};
use crate::error::{Error, Result};
use crate::number::fraction::Fraction;

/// Adding up dice is limited to this many additions of a word, which take about a second.
const MAX_SUMMING: f64 = 5e8;
/// An addition of big numbers costs about as much as this many of their words.
const WORDS_AN_ADDITION: f64 = 20.0;

/// The steps that a player can roll, and the exact probability of each.
///
/// It has up to 4 million faces, each within ±10^9.
///
/// ```
/// use chipgame::Die;
///
/// assert_eq!(Die::sum(1, 6)?, Die::fair(1..=6)?);
/// let loaded = Die::weighted([(-1, "2".parse()?), (2, "1".parse()?)])?;
/// assert_eq!(loaded, Die::fair([-1, -1, 2])?);
/// let (face, probability) = Die::sum(2, 6)?.faces().nth(5).unwrap();
/// assert_eq!((face, probability.to_string()), (7, "1/6".into()));
/// # Ok::<(), chipgame::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Die(pub(crate) Draw);

impl Die {
    /// A die with equally likely faces. A face that is repeated counts each time.
    pub fn fair(faces: impl IntoIterator<Item = i64>) -> Result<Self> {
        Self::weighted(faces.into_iter().map(|face| (face, Fraction(1.into()))))
    }

    /// A die with these faces and weights. The weights are scaled to add up to 1.
    pub fn weighted(faces: impl IntoIterator<Item = (i64, Fraction)>) -> Result<Self> {
        let faces = faces.into_iter();
        check_count("steps", faces.size_hint().0)?;
        let (steps, weights): (Vec<_>, Vec<_>) = faces.take(MAX_FACES + 1).unzip();
        Draw::checked("steps", 1, &steps, &weights).map(Self)
    }

    /// The sum of `count` fair dice with the faces 1 to `sides`, such as 2d6.
    pub fn sum(count: u64, sides: u64) -> Result<Self> {
        if count == 0 || sides == 0 {
            return Err(Error::no_game(format!(
                "`steps` has {count}d{sides}; it needs at least one die with at least one side"
            )));
        }
        let faces = count.saturating_mul(sides - 1).saturating_add(1);
        check_count("steps", faces.try_into().unwrap_or(usize::MAX))?;
        let largest = count.saturating_mul(sides).min(i64::MAX as u64) as i64;
        check_steps("steps", [largest].into_iter())?;
        let words = count as f64 * (sides as f64).log2() / 64.0;
        if (count - 1) as f64 * (faces - 1) as f64 * (words + WORDS_AN_ADDITION) > MAX_SUMMING {
            return Err(Error::too_large(format!(
                "`steps` has {count}d{sides}, which is past the limit for sums of dice, about \
                 1000d6 or 300d100; roll fewer"
            )));
        }
        let (mut weights, sides) = (vec![UBig::ONE; sides as usize], sides as usize);
        for _ in (1..count).take_while(|_| sides > 1) {
            let mut sum = UBig::ZERO;
            let slide = |index: usize| {
                sum += weights.get(index).unwrap_or(&UBig::ZERO);
                sum -= index.checked_sub(sides).map_or(&UBig::ZERO, |left| &weights[left]);
                sum.clone()
            };
            weights = (0..weights.len() + sides - 1).map(slide).collect();
        }
        let steps: Vec<_> = (count as i64..).take(weights.len()).collect();
        Ok(Self(Draw::new(0..1, &steps, &weights)))
    }

    /// The same die with `amount` added to each face, such as d6-3.
    pub fn plus(&self, amount: i64) -> Result<Self> {
        check_steps("steps", self.0.steps_of(0).map(|face| face.saturating_add(amount)))?;
        Ok(Self(self.0.mapped(|_, face| face + amount)))
    }

    /// Each face that can come up, from the least, with its probability.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = (i64, Fraction)> {
        self.0.steps_of(0).enumerate().map(|(k, face)| (face, Fraction(self.0.probability(k))))
    }
}
