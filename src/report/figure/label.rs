//! The words in a figure, and how much room they take.

use std::fmt::Display;

/// The size of all lettering in points, whatever the size of the figure.
pub(super) const FONT_SIZE: f64 = 8.0;
pub(super) const LINE_HEIGHT: f64 = 1.35 * FONT_SIZE;
/// How far the baseline lies below a label's point.
pub(super) const BASELINE: f64 = 0.35 * FONT_SIZE;
pub(super) const EXPONENT_SIZE: f64 = 0.75 * FONT_SIZE;
pub(super) const EXPONENT_RISE: f64 = 0.4 * FONT_SIZE;

/// The widths in DejaVu Sans of the characters from the space to the tilde, in hundredths of an
/// em. The fonts of papers are narrower.
#[rustfmt::skip]
const WIDTHS: [u8; 95] = [
    32, 40, 46, 84, 64, 95, 78, 27, 39, 39, 50, 84, 32, 36, 32, 34, 64, 64, 64,
    64, 64, 64, 64, 64, 64, 64, 34, 34, 84, 84, 84, 53, 100, 68, 69, 70, 77, 63,
    58, 77, 75, 29, 29, 66, 56, 86, 75, 79, 60, 79, 69, 63, 61, 73, 68, 99, 69,
    61, 69, 39, 34, 39, 84, 50, 50, 61, 63, 55, 63, 62, 35, 63, 63, 28, 28, 58,
    28, 97, 63, 61, 63, 63, 41, 52, 39, 63, 59, 82, 59, 59, 52, 64, 34, 64, 84,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Style {
    Plain,
    Variable,
    Exponent,
    /// The user's LaTeX. Other formats show it as it was typed.
    Raw,
}

type Letter = (Style, char);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Label(Vec<Letter>);

/// Text that is shown as it is, such as the user's.
impl<T: Display> From<T> for Label {
    fn from(text: T) -> Self {
        Self::styled(Style::Plain, &text.to_string())
    }
}

fn advance(&(style, c): &Letter) -> f64 {
    let ems = match c {
        '$' | '\\' | '{' | '}' | '^' | '_' if style == Style::Raw => 0.0,
        ' '..='~' => f64::from(WIDTHS[c as usize - 32]) / 100.0,
        '\u{a0}' => 0.32,
        ..'\u{2e80}' => 0.84,
        _ => 1.0,
    };
    ems * if style == Style::Exponent { EXPONENT_SIZE } else { FONT_SIZE }
}

impl Label {
    pub(super) fn styled(style: Style, text: &str) -> Self {
        Self(text.chars().map(|c| (style, if c.is_control() { ' ' } else { c })).collect())
    }

    /// Text with numbers in it, which get true minus signs.
    pub fn signed(text: impl Display) -> Self {
        text.to_string().replace('-', "−").into()
    }

    /// The same, and its one-letter names are variables.
    pub fn expression(text: impl Display) -> Self {
        let mut label = Self::signed(text);
        for word in label.0.split_mut(|&(_, c)| !c.is_alphanumeric() && c != '_') {
            if let [(style, 'a'..='z' | 'A'..='Z')] = word {
                *style = Style::Variable;
            }
        }
        label
    }

    /// A formula whose factors stand side by side, and whose powers are written with `^`.
    pub fn formula(text: &str) -> Self {
        let (mut label, mut is_raised) = (Self::expression(text), false);
        for (style, c) in &mut label.0 {
            is_raised = *c == '^' || is_raised && c.is_ascii_digit();
            *style = if is_raised { Style::Exponent } else { *style };
        }
        label.0.retain(|(_, c)| !"*^ ".contains(*c));
        label
    }

    pub fn then(mut self, other: impl Into<Self>) -> Self {
        self.0.extend(other.into().0);
        self
    }

    pub(super) fn raised(self, exponent: i32) -> Self {
        self.then(Self::styled(Style::Exponent, &exponent.to_string().replace('-', "−")))
    }

    pub(super) fn width(&self) -> f64 {
        self.0.iter().map(advance).sum()
    }

    /// The stretches of one style.
    pub(super) fn runs(&self) -> impl Iterator<Item = (Style, String)> {
        let runs = self.0.chunk_by(|x, y| x.0 == y.0);
        runs.map(|run| (run[0].0, run.iter().map(|&(_, c)| c).collect()))
    }

    /// The label in as few lines of this width as it needs, which are about equally long.
    pub(super) fn lines(&self, width: f64) -> Vec<Self> {
        let fewest = self.filled(width, width);
        let narrower = (10..20).map(|twentieths| width * f64::from(twentieths) / 20.0);
        let mut even = narrower.map(|narrower| self.filled(narrower, width));
        even.find(|lines| lines.len() == fewest.len()).unwrap_or(fewest)
    }

    /// Lines of up to `width`, in which only a word longer than `limit` is cut.
    fn filled(&self, width: f64, limit: f64) -> Vec<Self> {
        const SPACE: Letter = (Style::Plain, ' ');
        let (mut lines, mut rest) = (Vec::new(), &self.0[..]);
        while !rest.is_empty() {
            let fitting = |mut room: f64| {
                let too_far = rest.iter().map(advance).position(|advance| {
                    room -= advance;
                    room < 0.0
                });
                too_far.unwrap_or(rest.len())
            };
            let is_space = |&end: &usize| rest.get(end).is_none_or(|&next| next == SPACE);
            // Only the user knows where their markup may break.
            let may_cut = |&end: &usize| rest.get(end).is_none_or(|next| next.0 != Style::Raw);
            let end = (1..=fitting(width)).rfind(is_space).or((1..=fitting(limit)).find(is_space));
            let end = end.or((fitting(limit).max(1)..).find(may_cut)).unwrap_or(rest.len());
            lines.push(Self(rest[..end].into()));
            rest = rest[end..].strip_prefix(&[SPACE]).unwrap_or(&rest[end..]);
        }
        lines
    }
}
