//! LaTeX tables with booktabs, and with longtable where they may need more than a page.

use super::{Document, Opening, Outline, Syntax, Title, lines_of_digits};
use crate::report::MAKER;
use crate::report::cell::Cell;
use crate::study::expression::Piece;

/// This many rows fit on a page, even with a fraction in each.
const MOST_ON_A_PAGE: u64 = 24;
/// The text width of an A4 page with 2 cm margins, in points.
pub const TEXT_WIDTH: usize = 482;
/// TeX's largest dimension is 16,383 points.
const WIDEST_PAGE: usize = 14_000;

/// Characters that pdflatex does not read in text, and their commands in mathematics.
#[rustfmt::skip]
const MATH_CHARACTERS: &[(char, &str)] = &[
    ('<', "<"), ('>', ">"), ('|', "|"), ('−', "-"), ('≤', "\\le"), ('≥', "\\ge"), ('≠', "\\ne"),
    ('≈', "\\approx"), ('≡', "\\equiv"), ('∈', "\\in"), ('∞', "\\infty"), ('∣', "\\mid"),
    ('√', "\\surd"), ('α', "\\alpha"), ('β', "\\beta"), ('γ', "\\gamma"), ('δ', "\\delta"),
    ('ε', "\\varepsilon"), ('θ', "\\theta"), ('λ', "\\lambda"), ('μ', "\\mu"), ('π', "\\pi"),
    ('ρ', "\\rho"), ('σ', "\\sigma"), ('τ', "\\tau"), ('φ', "\\varphi"), ('ω', "\\omega"),
    ('Δ', "\\Delta"), ('Σ', "\\Sigma"), ('Ω', "\\Omega"),
];

/// Text that reads as typed.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        escaped += &match c {
            '%' | '_' | '&' | '#' | '$' | '{' | '}' => format!("\\{c}"),
            // After a row's end these would be read as options, and a second dash would join up.
            '[' | ']' | '*' => format!("{{{c}}}"),
            '-' if escaped.ends_with('-') => "{}-".into(),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '`' => "\\textasciigrave{}".into(),
            '"' => "\\texttt{\\symbol{34}}".into(),
            _ if c.is_control() => " ".into(),
            _ => match MATH_CHARACTERS.iter().find(|(known, _)| *known == c) {
                Some((_, command)) => format!("${command}$"),
                None => c.into(),
            },
        };
    }
    escaped
}

/// The comment that says where a file came from, and the start of a document if one is wanted.
pub fn head(document: &Document, packages: &str, points: usize) -> String {
    let comment = format!("% {MAKER}: {}\n", document.command);
    if !document.standalone {
        let needs =
            (!packages.is_empty()).then(|| format!("% Needs \\usepackage{{{packages}}}.\n"));
        return comment + &needs.unwrap_or_default();
    }
    let paper = points.clamp(TEXT_WIDTH, WIDEST_PAGE) + 115;
    let packages =
        if packages.is_empty() { String::new() } else { format!("\\usepackage{{{packages}}}\n") };
    format!(
        "{comment}\\documentclass{{article}}\n\
         \\usepackage[paperwidth={paper}pt,paperheight=297mm,margin=2cm]{{geometry}}\n{packages}\
         \\DeclareRobustCommand{{\\_}}{{\\texttt{{\\symbol{{95}}}}}}\n\\begin{{document}}\n"
    )
}

pub fn foot(document: &Document) -> &'static str {
    if document.standalone { "\\end{document}\n" } else { "" }
}

struct Latex {
    foot: String,
}

pub(super) fn open(outline: &Outline) -> Opening {
    let Document { caption, label, .. } = outline.document;
    let label = label.as_ref().map(|label| format!("\\label{{{label}}}"));
    // A label needs a caption to take its number from.
    let caption = (caption.is_some() || label.is_some()).then(|| {
        format!(
            "\\caption{{{}}}{}",
            escape(caption.as_deref().unwrap_or("")),
            label.unwrap_or_default()
        )
    });
    let columns: String = outline.flush_left().map(|left| if left { 'l' } else { 'r' }).collect();
    let titles = outline.headings.iter().map(|heading| match &heading.title {
        Title::Cell(title) => cell(title),
        Title::Math(pieces) => format!("${}$", pieces.iter().map(math).collect::<String>()),
    });
    let titles = format!("\\toprule\n{} \\\\\n\\midrule\n", titles.collect::<Vec<_>>().join(" & "));

    let (packages, opening, closing) = if outline
        .most_rows
        .is_some_and(|rows| rows <= MOST_ON_A_PAGE)
    {
        let caption = caption.map(|caption| caption + "\n\\medskip\n").unwrap_or_default();
        let opening = format!(
            "\\begin{{table}}[htbp]\n\\centering\n{caption}\\begin{{tabular}}{{{columns}}}\n{titles}"
        );
        ("booktabs", opening, "\\bottomrule\n\\end{tabular}\n\\end{table}\n")
    } else {
        let caption = caption.map(|caption| caption + "\\\\\n").unwrap_or_default();
        // An unprinted row of the widest cells lines the titles up on LaTeX's first run.
        let widest: Vec<_> = outline.widest_cells().map(cell).collect();
        let widest = widest.join(" & ");
        let opening = format!(
            "\\begin{{longtable}}{{{columns}}}\n{widest} \\kill\n{caption}{titles}\\endfirsthead\n\
             {titles}\\endhead\n\\bottomrule\n\\endfoot\n"
        );
        ("booktabs,longtable", opening, "\\end{longtable}\n")
    };
    let foot = closing.to_owned() + foot(outline.document);
    (head(outline.document, packages, outline.points()) + &opening, Box::new(Latex { foot }))
}

impl Syntax for Latex {
    fn row(&mut self, cells: &[Cell]) -> String {
        let is_tall =
            cells.iter().any(|cell| matches!(cell, Cell::Fraction(text) if text.contains('/')));
        let space = if is_tall { "[3pt]" } else { "" };
        format!("{} \\\\{space}\n", cells.iter().map(cell).collect::<Vec<_>>().join(" & "))
    }

    fn foot(&self) -> String {
        self.foot.clone()
    }
}

fn cell(cell: &Cell) -> String {
    let digits = |digits: &str| match &lines_of_digits(digits)[..] {
        [_] => digits.to_owned(),
        lines => format!(
            "\\mbox{{\\scriptsize\\begin{{tabular}}{{@{{}}l@{{}}}}{}\\end{{tabular}}}}",
            lines.join("\\\\\n")
        ),
    };
    match cell {
        Cell::Null => String::new(),
        Cell::Truth(truth) => ["no", "yes"][usize::from(*truth)].into(),
        Cell::Text(text) => escape(text),
        Cell::Fraction(text) => {
            let (sign, size) = text.split_at(usize::from(text.starts_with('-')));
            match size.split_once('/') {
                Some((top, bottom)) => {
                    format!("${sign}\\frac{{{}}}{{{}}}$", digits(top), digits(bottom))
                }
                None => format!("${sign}{}$", digits(size)),
            }
        }
        Cell::Number(text) => match text.replace("+-", "\\pm ").replace('<', "{<}").split_once('e')
        {
            Some((digits, exponent)) => format!("${digits}\\times 10^{{{exponent}}}$"),
            None if text.starts_with('-') => format!("${text}$"),
            None => text.clone(),
        },
    }
}

fn math(piece: &Piece) -> String {
    match piece {
        Piece::Word(word) if word.len() == 1 || word.bytes().all(|c| c.is_ascii_digit()) => {
            word.clone()
        }
        Piece::Word(word) => format!("\\mathrm{{{}}}", escape(word).replace('-', "{-}")),
        Piece::ExponentStart => "^{".into(),
        Piece::ExponentEnd => "}".into(),
        Piece::Symbol(symbol) => match *symbol {
            "*" => " \\cdot ",
            "%" => " \\bmod ",
            "percent" => "\\%",
            "backslash" => " \\backslash ",
            "==" => " = ",
            "!=" => " \\ne ",
            "<=" => " \\le ",
            ">=" => " \\ge ",
            "not" => " \\mathrm{not}\\ ",
            "and" => " \\wedge ",
            "or" => " \\vee ",
            "implies" => " \\Rightarrow ",
            "iff" => " \\Leftrightarrow ",
            other => other,
        }
        .into(),
    }
}
