//! What is conjectured about one sequence, as fields and in words.

use dashu_base::Abs;
use dashu_ratio::RBig;

use crate::context::Context;
use crate::error::Result;
use crate::number::decimal;
use crate::number::exact::Number;
use crate::number::fraction::power_of_ten;
use crate::number::value::Value;
use crate::query::Expression;
use crate::sequences::{ClosedForm, Evidence, FEWEST_FOR_LIMIT, Limit, Recurrence, SPARE, Terms};
use crate::table::Phrase::{self, Aside, Break, Equation, Math, Words};
use crate::table::{Column, ColumnType};

/// A limit has at most as many significant digits as a double holds, unless places are asked for.
const LIMIT_DIGITS: isize = 15;
/// The OEIS asks for about this many characters of terms.
const OEIS_LENGTH: usize = 200;

pub struct Sequence<'a> {
    pub of: &'a Expression,
    /// The parameter's name.
    pub n: &'a str,
    /// The values that tell it from the other sequences.
    pub given: String,
    pub first: i64,
    /// Numbers, in fractions.
    pub terms: Vec<Value>,
}

#[derive(Default)]
pub struct Conjecture {
    closed_form: Option<String>,
    recurrence: Option<String>,
    /// For both of those.
    evidence: Option<Evidence>,
    /// The limit that the closed form has.
    exact_limit: Option<RBig>,
    /// In as many decimals as its error allows.
    limit: Option<Limit>,
    /// The orders and degrees of the recurrences that were looked for.
    tried: Vec<(usize, usize)>,
}

fn words(text: impl Into<String>) -> Phrase {
    Words(text.into())
}

fn in_decimals(number: &RBig) -> String {
    decimal::as_typed(number, false).expect("it was rounded to decimals")
}

/// The limit to the first place that its error touches, and the error with that rounding.
fn rounded(Limit { value, error }: Limit, places: Option<usize>) -> Limit {
    let place = |number: &RBig| (!number.is_zero()).then(|| decimal::exponent(number));
    let finest =
        places.map_or(place(&value).unwrap_or(0) + 1 - LIMIT_DIGITS, |places| -(places as isize));
    let unit = power_of_ten(place(&error).map_or(finest, |place| place.max(finest)));
    let rounded = |unit: &RBig| (&value / unit).round() * unit;
    // With an error of 0.00003, 0.5 says as much as 0.49999 does.
    let shorter = rounded(&(&unit * RBig::from(10)));
    let shown = if (&shorter - &value).abs() <= error { shorter } else { rounded(&unit) };
    let error = error + (&shown - value).abs();
    // Whoever reads it into a double rounds it once more, for which a whole unit leaves room.
    let units =
        if error.is_zero() { 0.into() } else { (error / &unit + RBig::ONE / RBig::from(8)).ceil() };
    Limit { value: shown, error: units * unit }
}

impl Sequence<'_> {
    fn f(&self) -> &'static str {
        if self.n == "f" { "g" } else { "f" }
    }

    fn term(&self) -> String {
        format!("{}({})", self.f(), self.n)
    }

    fn first_inexact(&self) -> Option<i64> {
        let place = self.terms.iter().position(|term| !matches!(term, Value::Exact(_)));
        place.map(|place| self.first + place as i64)
    }

    /// The sentence that says what `f` is.
    pub fn definition(&self, about: &str) -> [Phrase; 7] {
        let of = if self.of.pieces.is_empty() { Words } else { Math };
        let about = Phrase::Marked(format!(", for {about}."));
        [
            words("Let "),
            Math(self.term()),
            words(" be "),
            of(self.of.text.clone()),
            about,
            Break,
            Break,
        ]
    }

    /// The first terms as the OEIS takes them, if all are whole numbers.
    fn whole_terms(&self) -> Option<String> {
        let exact =
            self.terms.iter().map(|term| term.clone().into_number().filter(Number::is_whole));
        let numbers = exact.collect::<Option<Vec<_>>>()?;
        let mut text = numbers.first()?.to_string();
        for number in &numbers[1..] {
            let longer = format!("{text}, {number}");
            if longer.len() > OEIS_LENGTH {
                break;
            }
            text = longer;
        }
        Some(text)
    }
}

impl Conjecture {
    pub fn of(sequence: &Sequence, places: Option<usize>, context: &Context) -> Result<Self> {
        let ends: Vec<_> =
            sequence.terms.iter().filter_map(Value::ends).map(<[_; 2]>::from).collect();
        let mut found = Self::default();
        if sequence.first_inexact().is_none() {
            let terms =
                Terms::new(sequence.first, ends.iter().map(|ends| ends[0].clone()).collect());
            let (form, recurrence) =
                (ClosedForm::find(&terms, context)?, Recurrence::find(&terms, context)?);
            let evidence =
                form.iter().map(|form| form.evidence).chain(recurrence.iter().map(|r| r.evidence));
            found = Self {
                evidence: evidence.reduce(|x, y| Evidence {
                    holds_from: x.holds_from.max(y.holds_from),
                    spare: x.spare.min(y.spare),
                }),
                exact_limit: form.as_ref().and_then(ClosedForm::limit),
                closed_form: form.map(|form| form.written(sequence.n, context)).transpose()?,
                recurrence: recurrence
                    .map(|r| r.written(sequence.f(), sequence.n, context))
                    .transpose()?,
                tried: Recurrence::tried(&terms),
                limit: None,
            };
        }
        let limit = match found.closed_form {
            Some(_) => found.exact_limit.clone().map(|value| Limit { value, error: RBig::ZERO }),
            None => Limit::of(sequence.first, &ends),
        };
        Ok(Self { limit: limit.map(|limit| rounded(limit, places)), ..found })
    }

    pub fn columns() -> [Column; 7] {
        [
            Column::new("status", "Status", ColumnType::Text),
            Column::new("closed_form", "Closed form", ColumnType::Formula),
            Column::new("recurrence", "Recurrence", ColumnType::Formula),
            Column::new("holds_from", "Holds from", ColumnType::Whole),
            Column::new("spare_terms", "Spare terms", ColumnType::Whole),
            Column::new("limit", "Limit", ColumnType::Unrounded),
            Column::new("limit_error", "Error", ColumnType::Unrounded),
        ]
    }

    pub fn values(self) -> [Value; 7] {
        let is_found = self.evidence.is_some() || self.limit.is_some();
        let (limit, error) = self.limit.map(|limit| (limit.value, limit.error)).unzip();
        [
            Value::text(if is_found { "conjecture" } else { "nothing found" }),
            self.closed_form.map(Value::Text).into(),
            self.recurrence.map(Value::Text).into(),
            self.evidence.map(|evidence| Value::Small(evidence.holds_from)).into(),
            self.evidence.map(|evidence| Value::whole(evidence.spare)).into(),
            limit.into(),
            error.into(),
        ]
    }

    /// What was not found, and what was tried or is needed.
    fn missing(&self, sequence: &Sequence) -> Vec<String> {
        let (count, mut missing) = (sequence.terms.len(), Vec::new());
        let tried =
            |&(order, degree): &(usize, usize)| format!("order {order} and degree {degree}");
        match (sequence.first_inexact(), &self.tried[..]) {
            (Some(_), _) if sequence.of.has_reals() => missing.push(
                "A closed form or a recurrence needs exact values, which a root or a logarithm \
                 does not give; leave that out to look for one."
                    .into(),
            ),
            (Some(n), _) => missing.push(format!(
                "A closed form or a recurrence needs exact values, and the term at {} = {n} has \
                 only bounds; they come from games that `exact` can solve, without `float`.",
                sequence.n
            )),
            _ if self.closed_form.is_some() => {}
            _ if self.recurrence.is_some() => missing.push("No closed form was found.".into()),
            (_, []) => missing.push(format!(
                "A closed form or a recurrence needs {SPARE} terms to spare, and there are just \
                 {count} in all."
            )),
            (_, all) => {
                let mut examples = vec![all[0], all[all.len() / 2], all[all.len() - 1]];
                examples.dedup();
                missing.push(format!(
                    "No closed form or recurrence was found in {count} terms, which allow \
                     recurrences up to {}. More terms allow more.",
                    examples.iter().map(tried).collect::<Vec<_>>().join(", or ")
                ));
            }
        }
        match (&self.limit, &self.closed_form) {
            (None, None) if count < FEWEST_FOR_LIMIT => {
                missing.push(format!("A limit needs at least {FEWEST_FOR_LIMIT} terms."))
            }
            (None, None) => missing.push("No limit was found in these terms.".into()),
            _ => {}
        }
        missing
    }

    /// That in a note, for a format that has only the fields.
    pub fn shortfall(&self, sequence: &Sequence) -> Option<String> {
        let text = self.evidence.is_none().then(|| self.missing(sequence).join(" "))?;
        let text = text[..1].to_lowercase() + text[1..].trim_end_matches('.');
        Some(if sequence.given.is_empty() {
            text
        } else {
            format!("at {}: {text}", sequence.given)
        })
    }

    pub fn phrases(&self, sequence: &Sequence) -> Vec<Phrase> {
        let (n, term, mut phrases) = (sequence.n, sequence.term(), Vec::new());
        let label = |phrases: &mut Vec<Phrase>| match &*sequence.given {
            "" => phrases.push(words("Conjecture: ")),
            given => phrases.extend([words("Conjecture for "), Math(given.into()), words(": ")]),
        };
        let last = sequence.first + sequence.terms.len() as i64 - 1;
        if let Some(Evidence { holds_from, spare }) = self.evidence {
            label(&mut phrases);
            phrases.extend([words("for "), Math(format!("{n} >= {holds_from}")), words(",")]);
            phrases
                .extend(self.closed_form.iter().map(|form| Equation(format!("{term} = {form}"))));
            phrases.extend(self.recurrence.iter().map(|side| Equation(format!("{side} = 0"))));
            phrases.extend([
                words("All terms up to "),
                Math(format!("{n} = {last}")),
                words(format!(" agree, and {spare} of them were not used to find this.")),
                Break,
            ]);
        }
        if let Some(Limit { value, error }) = &self.limit {
            label(&mut phrases);
            phrases.extend([Math(term), words(" tends to ")]);
            phrases.extend(match &self.exact_limit {
                Some(limit) => vec![Math(limit.to_string()), words(".")],
                None if error.is_zero() => vec![Math(in_decimals(value)), words(".")],
                None => vec![
                    Math(in_decimals(value)),
                    words(", with an estimated error of "),
                    Math(in_decimals(error)),
                    words("."),
                ],
            });
            phrases.push(Break);
        }
        if phrases.is_empty() {
            let given = (!sequence.given.is_empty())
                .then(|| [words(" for "), Math(sequence.given.clone())]);
            phrases.push(words("There is no conjecture"));
            phrases.extend(given.into_iter().flatten().chain([words("."), Break]));
        }
        let missing = Some(self.missing(sequence).join(" ")).filter(|text| !text.is_empty());
        let terms = sequence.whole_terms().map(|terms| {
            [Aside(format!("The terms from {n} = {}:", sequence.first)), Phrase::Data(terms)]
        });
        phrases.extend(
            missing.map(Aside).into_iter().chain(terms.into_iter().flatten()).chain([Break]),
        );
        phrases
    }
}
