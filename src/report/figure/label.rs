//! The words in a figure, and how much room they take.

/// The size of all lettering in points, whatever the size of the figure.
pub(super) const FONT_SIZE: f64 = 8.0;
pub(super) const LINE_HEIGHT: f64 = 1.35 * FONT_SIZE;
/// An exponent's size and its rise, as fractions of the font's size.
pub(super) const EXPONENT_SIZE: f64 = 0.75;
pub(super) const EXPONENT_RISE: f64 = 0.4;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Style {
    Plain,
    Variable,
    Exponent,
    /// The user's LaTeX. Other formats show it as it was typed.
    Raw,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Label(pub(super) Vec<(Style, String)>);

impl Label {
    /// Text that is shown as it is, such as the user's.
    pub fn plain(text: impl ToString) -> Self {
        Self(vec![(Style::Plain, text.to_string().replace(char::is_control, " "))])
    }

    pub(super) fn raw(text: &str) -> Self {
        Self(vec![(Style::Raw, text.replace(char::is_control, " "))])
    }

    /// The program's own text, with variables between dollar signs.
    pub fn marked(text: &str) -> Self {
        let (text, styles) =
            (text.replace(" = ", "\u{a0}=\u{a0}"), [Style::Plain, Style::Variable]);
        Self(styles.into_iter().cycle().zip(text.split('$').map(String::from)).collect())
    }

    /// A number or an expression, with true minus signs, and its one-letter names as variables.
    pub fn expression(text: &str) -> Self {
        let characters: Vec<_> = text.replace('-', "−").chars().collect();
        let is_in_word = |c: &char| c.is_alphanumeric() || *c == '_';
        let part = |word: &[char]| match word {
            [letter] if letter.is_ascii_alphabetic() => (Style::Variable, letter.to_string()),
            _ => (Style::Plain, word.iter().collect()),
        };
        Self(characters.chunk_by(|x, y| is_in_word(x) == is_in_word(y)).map(part).collect())
    }

    /// A formula whose factors stand side by side, and whose powers are written with `^`.
    pub fn formula(text: &str) -> Self {
        let mut parts = text.split('^');
        let plain =
            |text: &str| text.split('*').map(Self::expression).fold(Self::default(), Self::then);
        let first = plain(parts.next().unwrap_or_default());
        parts.fold(first, |label, part| {
            let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
            label.raised(part[..part.len() - rest.len()].parse().unwrap_or(1)).then(plain(rest))
        })
    }

    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub(super) fn raised(self, exponent: i32) -> Self {
        self.then(Self(vec![(Style::Exponent, exponent.to_string().replace('-', "−"))]))
    }

    pub(super) fn width(&self) -> f64 {
        let character = |c: char| match c {
            ' '..='~' => f64::from(WIDTHS[c as usize - 32]) / 100.0,
            '\u{a0}' => 0.32,
            ..'\u{2e80}' => 0.84,
            _ => 1.0,
        };
        let part = |(style, text): &(Style, String)| {
            let size = if *style == Style::Exponent { EXPONENT_SIZE } else { 1.0 };
            let is_shown = |c: &char| *style != Style::Raw || !"$\\{}^_".contains(*c);
            size * FONT_SIZE * text.chars().filter(is_shown).map(character).sum::<f64>()
        };
        self.0.iter().map(part).sum()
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
        let mut words = vec![Self::default()];
        for (style, text) in &self.0 {
            // Only the user knows where their markup may break.
            let parts = text.split_inclusive(|_| *style != Style::Raw);
            for part in parts.map(|part| Self(vec![(*style, part.into())])) {
                let (word, is_space) = (words.pop().unwrap_or_default(), part.0[0].1 == " ");
                let is_full = !is_space && word.width() + part.width() > limit;
                words.extend(if is_full { vec![word, part] } else { vec![word.then(part)] });
                words.extend(is_space.then(Self::default));
            }
        }
        let mut lines = vec![Self::default()];
        for word in words {
            let line = lines.pop().unwrap_or_default();
            let longer = line.clone().then(word.clone());
            let fits = line.0.is_empty() || longer.clone().tidied().width() <= width;
            lines.extend(if fits { vec![longer] } else { vec![line, word] });
        }
        lines.into_iter().map(Self::tidied).filter(|line| !line.0.is_empty()).collect()
    }

    /// The same words with parts of one style joined, and no space at the end.
    pub(super) fn tidied(mut self) -> Self {
        self.0.retain(|(_, text)| !text.is_empty());
        while self.0.last().is_some_and(|(_, text)| text == " ") {
            self.0.pop();
        }
        let joined = |run: &[(Style, String)]| (run[0].0, run.iter().map(|p| &*p.1).collect());
        Self(self.0.chunk_by(|x, y| x.0 == y.0).map(joined).collect())
    }
}
