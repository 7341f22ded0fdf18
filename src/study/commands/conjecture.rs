//! What is conjectured about one sequence, as fields and in words.

use dashu_base::Abs;
use dashu_ratio::RBig;
use itertools::Itertools;

use crate::context::Context;
use crate::error::Result;
use crate::number::decimal::{as_typed, exponent};
use crate::number::exact::Number;
use crate::number::fraction::power_of_ten;
use crate::number::value::Value;
use crate::query::Expression;
use crate::sequences::{ClosedForm, Evidence, FEWEST_FOR_LIMIT, Limit, Recurrence, SPARE, Terms};
use crate::table::Phrase::{self, Aside, Break, Data, Equation, Marked, Math, Words};
use crate::table::{Column, ColumnType};

/// A limit has at most as many significant digits as a double holds, unless places are asked for.
const LIMIT_DIGITS: isize = 15;
/// The OEIS asks for about this many characters of terms.
const OEIS_LENGTH: usize = 200;

pub struct Sequence<'a> {
    pub of: &'a Expression,
    /// The names of the sequence and of the parameter.
    pub f: &'a str,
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

/// A text in which mathematics stands between dollar signs.
fn prose(text: &str) -> Vec<Phrase> {
    let parts = text.split('$').zip([Words, Math].into_iter().cycle());
    parts.filter(|(part, _)| !part.is_empty()).map(|(part, kind)| kind(part.into())).collect()
}

/// The limit to the first place that its error touches, and the error with that rounding.
fn rounded(Limit { value, error }: Limit, places: Option<usize>) -> Limit {
    let place = |number: &RBig| (!number.is_zero()).then(|| exponent(number));
    let usual = place(&value).unwrap_or(0) + 1 - LIMIT_DIGITS;
    let finest = places.map_or(usual, |places| -(places as isize));
    let unit = power_of_ten(place(&error).map_or(finest, |place| place.max(finest)));
    let rounded = |unit: &RBig| (&value / unit).round() * unit;
    // With an error of 0.00003, 0.5 says as much as 0.49999 does.
    let shorter = rounded(&(&unit * RBig::from(10)));
    let shown = if (&shorter - &value).abs() <= error { shorter } else { rounded(&unit) };
    let error = error + (&shown - value).abs();
    // Whoever reads it into a double rounds it once more, for which a whole unit leaves room.
    let units = (&error / &unit + RBig::ONE / RBig::from(8)).ceil();
    Limit { value: shown, error: if error.is_zero() { error } else { units * unit } }
}

impl Sequence<'_> {
    fn first_inexact(&self) -> Option<i64> {
        let place = self.terms.iter().position(|term| !matches!(term, Value::Exact(_)));
        place.map(|place| self.first + place as i64)
    }

    /// The sentence that says what `f` is.
    pub fn definition(&self, about: &str) -> Vec<Phrase> {
        let of = if self.of.pieces.is_empty() { Words } else { Math };
        let rest = vec![of(self.of.text.clone()), Marked(format!(", for {about}.")), Break, Break];
        [prose(&format!("Let ${}({})$ be ", self.f, self.n)), rest].concat()
    }

    /// The first terms as the OEIS takes them, if all are whole numbers.
    fn whole_terms(&self) -> Option<String> {
        let whole = |term: &Value| term.clone().into_number().filter(Number::is_whole);
        let numbers: Vec<_> = self.terms.iter().map(whole).collect::<Option<_>>()?;
        let lists = (2..=numbers.len()).map(|count| numbers[..count].iter().join(", "));
        let longest = lists.take_while(|list| list.len() <= OEIS_LENGTH).last();
        longest.or(numbers.first().map(Number::to_string))
    }
}

impl Conjecture {
    pub fn of(sequence: &Sequence, places: Option<usize>, context: &Context) -> Result<Self> {
        let Sequence { n, first, ref terms, .. } = *sequence;
        let ends: Vec<[_; 2]> = terms.iter().filter_map(Value::ends).map_into().collect();
        let mut found = Self::default();
        if sequence.first_inexact().is_none() {
            let terms = Terms::new(first, ends.iter().map(|ends| ends[0].clone()).collect());
            if let Some(form) = ClosedForm::find(&terms, context)? {
                found.closed_form = Some(form.written(n, context)?);
                (found.evidence, found.exact_limit) = (Some(form.evidence), form.limit());
            }
            if let Some(recurrence) = Recurrence::find(&terms, context)? {
                found.recurrence = Some(recurrence.written(sequence.f, n, context)?);
                let Evidence { holds_from, spare } =
                    found.evidence.get_or_insert(recurrence.evidence);
                *holds_from = recurrence.evidence.holds_from.max(*holds_from);
                *spare = recurrence.evidence.spare.min(*spare);
            }
            found.tried = Recurrence::tried(&terms);
        }
        let limit = match found.closed_form {
            Some(_) => found.exact_limit.clone().map(|value| Limit { value, error: RBig::ZERO }),
            None => Limit::of(first, &ends),
        };
        Ok(Self { limit: limit.map(|limit| rounded(limit, places)), ..found })
    }

    pub fn columns() -> Vec<Column> {
        vec![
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

    /// Why there is no closed form, and what was tried or is needed.
    fn why_no_closed_form(&self, sequence: &Sequence) -> String {
        let (count, n) = (sequence.terms.len(), sequence.n);
        let needs = "A closed form or a recurrence needs";
        match (sequence.first_inexact(), &self.tried[..]) {
            (Some(_), _) if sequence.of.has_reals() => format!(
                "{needs} exact values, which a root or a logarithm does not give; leave that out \
                 to look for one."
            ),
            (Some(inexact), _) => format!(
                "{needs} exact values, and the term at {n} = {inexact} has only bounds; they come \
                 from games that `exact` can solve, without `float`."
            ),
            _ if self.recurrence.is_some() => "No closed form was found.".into(),
            (_, []) => {
                format!("{needs} {SPARE} terms to spare, and there are just {count} in all.")
            }
            (_, all) => {
                let some = [0, all.len() / 2, all.len() - 1].map(|k| all[k]).into_iter().dedup();
                let mut some =
                    some.map(|(order, degree)| format!("order {order} and degree {degree}"));
                format!(
                    "No closed form or recurrence was found in {count} terms, which allow \
                     recurrences up to {}. More terms allow more.",
                    some.join(", or ")
                )
            }
        }
    }

    /// What was not found, if there is no closed form.
    fn missing(&self, sequence: &Sequence) -> Option<String> {
        let why = self.closed_form.is_none().then(|| self.why_no_closed_form(sequence))?;
        Some(match sequence.terms.len() {
            _ if self.limit.is_some() => why,
            ..FEWEST_FOR_LIMIT => format!("{why} A limit needs at least {FEWEST_FOR_LIMIT} terms."),
            _ => why + " No limit was found in these terms.",
        })
    }

    /// That in a note, for a format that has only the fields.
    pub fn shortfall(&self, sequence @ Sequence { given, .. }: &Sequence) -> Option<String> {
        let text = self.missing(sequence).filter(|_| self.evidence.is_none())?;
        let text = text[..1].to_lowercase() + text[1..].trim_end_matches('.');
        Some(if given.is_empty() { text } else { format!("at {given}: {text}") })
    }

    pub fn phrases(&self, sequence: &Sequence) -> Vec<Phrase> {
        let Sequence { f, n, given, first, terms, .. } = sequence;
        let (term, mut phrases) = (format!("{f}({n})"), Vec::new());
        let given = if given.is_empty() { String::new() } else { format!(" for ${given}$") };
        if let Some(Evidence { holds_from, spare }) = self.evidence {
            let last = first + terms.len() as i64 - 1;
            phrases.extend(prose(&format!("Conjecture{given}: for ${n} >= {holds_from}$,")));
            phrases.extend(self.closed_form.iter().map(|x| Equation(format!("{term} = {x}"))));
            phrases.extend(self.recurrence.iter().map(|side| Equation(format!("{side} = 0"))));
            let spare = format!("{spare} of them were not used to find this");
            phrases.extend(prose(&format!("All terms up to ${n} = {last}$ agree, and {spare}.")));
            phrases.push(Break);
        }
        if let Some(Limit { value, error }) = &self.limit {
            let [value, size] = [value, error].map(|x| as_typed(x, false).expect("it was rounded"));
            let limit = match &self.exact_limit {
                Some(limit) => format!("${limit}$"),
                None if error.is_zero() => format!("${value}$"),
                None => format!("${value}$, with an estimated error of ${size}$"),
            };
            phrases.extend(prose(&format!("Conjecture{given}: ${term}$ tends to {limit}.")));
            phrases.push(Break);
        }
        if phrases.is_empty() {
            phrases = [prose(&format!("There is no conjecture{given}.")), vec![Break]].concat();
        }
        phrases.extend(self.missing(sequence).map(Aside));
        if let Some(terms) = sequence.whole_terms() {
            phrases.extend([Aside(format!("The terms from {n} = {first}:")), Data(terms)]);
        }
        phrases.push(Break);
        phrases
    }
}
