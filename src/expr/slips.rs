//! Input that is valid arithmetic, and was almost surely meant as something else.

use super::{Binary, Form, Node, Tokens, Type};
use crate::error::{Error, Result};

impl Tokens<'_> {
    /// Refuses `1-6` and `2 -1` where a range or a list may stand. With `among_names`, `k -k` is
    /// also taken for two items.
    pub fn check_item<N>(&self, item: &Node<N>, among_names: bool) -> Result<()> {
        let is_literal = |node: &Node<N>| self.text[node.span.clone()].parse::<i64>().is_ok();
        let mut node = item;
        while let Form::Binary(sign @ (Binary::Add | Binary::Subtract), pair) = &node.form
            && node.kind == Type::Number
            && node.span.start == pair[0].span.start
        {
            let [left, right] = &**pair;
            let [first, last] = [left, right].map(|side| &self.text[side.span.clone()]);
            let between = &self.text[left.span.end..right.span.start];
            let is_rising = left.number().zip(right.number()).is_some_and(|(x, y)| x < y);
            let is_whole_item = node.span == item.span && is_literal(left) && is_literal(right);
            let is_range = *sign == Binary::Subtract && is_whole_item && is_rising;
            self.ensure(!is_range, &node.span, format_args!("a range is {first}..{last}"))?;
            let are_numbers = first.ends_with(|c: char| c.is_ascii_digit()) && is_literal(right);
            let is_signed = between.starts_with(' ') && !between.ends_with(char::is_whitespace);
            if is_signed && (among_names || are_numbers) {
                let sign = between.trim();
                let list = format!("a list takes commas, as in {first},{sign}{last}");
                let message = format!("{list}; for one number write {first} {sign} {last}");
                return Err(self.error(&node.span, message));
            }
            node = left;
        }
        Ok(())
    }

    /// Refuses `10.000` where things are counted.
    pub fn check_count<N>(&self, count: &Node<N>) -> Result<()> {
        let text = self.text[count.span.clone()].trim_start_matches('-');
        check_no_thousands_point(text).map_err(|error| self.error(&count.span, error))
    }

    /// Refuses the `0,3` of a weight that was just read as 0.
    pub(super) fn check_decimal_comma<N>(&self, weight: &Node<N>) -> Result<()> {
        let (digits, after) = (self.ahead(), self.ahead().ahead());
        let is_attached = self.sees(",") && digits.peek().span.start == weight.span.end + 1;
        let word = digits.word();
        let is_a_face = word.parse::<u64>().is_err() || after.sees("@") || after.sees("..");
        let is_slip = weight.literal() == Some(0) && is_attached && !is_a_face;
        let advice = "after a weight of 0, put a space behind the comma";
        let fault = format_args!("decimals take a point, as in @0.{word}; {advice}");
        self.ensure(!is_slip, &(weight.span.start..digits.peek().span.end), fault)
    }
}

/// Refuses a number whose points may stand between thousands.
pub fn check_no_thousands_point(number: &str) -> Result<()> {
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|c| c.is_ascii_digit());
    let (first, rest) = number.trim().split_once('.').unwrap_or_default();
    if !matches!(first.parse(), Ok(1..=999)) || !rest.split('.').all(is_group) {
        return Ok(());
    }
    let whole = number.trim().replace('.', "_");
    Err(Error::invalid(format!("a point starts the decimals; for thousands write {whole}")))
}

/// Whether a word is written like `d6`, `d20kh1` or `dF`.
pub(super) fn looks_like_a_die(word: &str) -> bool {
    let sides = word.strip_prefix(['d', 'D']).unwrap_or_default();
    let rest = sides.trim_start_matches(|c: char| c.is_ascii_digit());
    let keep = rest.trim_end_matches(char::is_numeric);
    sides == "F" || rest.len() < sides.len() && ["", "kh", "kl"].contains(&keep)
}
