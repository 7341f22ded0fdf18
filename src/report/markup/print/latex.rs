//! LaTeX tables with booktabs, and with longtable where they need more than a page.

use itertools::Itertools;

use super::cells::is_decimal;
use super::fit::USUAL_GAP;
use super::latex_text::escape;
use super::math::in_latex_and_typst;
use super::measure::{FRACTION, LINE};
use super::{Document, Panel, Piece, Typesetter, origin};

/// longtable refuses to work in two columns, so there it gets whole pages.
const LEAVE_COLUMNS: &str = "\\let\\chipgameresume\\relax\n\
    \\csname if@twocolumn\\endcsname\\onecolumn\\let\\chipgameresume\\twocolumn\\fi\n";
const RESUME_COLUMNS: &str = "\\chipgameresume\\relax\n";
/// Classes with one column, such as beamer, may lack the float that spans two.
const PROVIDE_WIDE: &str =
    "\\ifcsname table*\\endcsname\\else\\newenvironment{table*}{\\table}{\\endtable}\\fi\n";
/// TeX reads a line of its input whole, so a long number is split over lines of this many parts.
const PARTS_A_LINE: usize = 4;

pub(super) struct Latex;

impl Typesetter for Latex {
    fn head(&self, document: &Document, packages: &str) -> String {
        let comment = format!("% {}\n", origin(&document.command));
        let uses = |before, after| match packages {
            "" => String::new(),
            _ => format!("{before}\\usepackage{{{packages}}}{after}\n"),
        };
        if !document.standalone {
            return comment + &uses("% Needs ", ".");
        }
        let mathematics = if document.raw { "\\usepackage{amsmath,amssymb}\n" } else { "" };
        format!(
            "{comment}\\documentclass{{article}}\n\\usepackage[a4paper,margin=2cm]{{geometry}}\n\
             {}{mathematics}\\DeclareRobustCommand{{\\_}}{{\\texttt{{\\symbol{{95}}}}}}\n\
             \\begin{{document}}\n",
            uses("", "")
        )
    }

    fn foot(&self, document: &Document) -> &'static str {
        if document.standalone { "\\end{document}\n" } else { "" }
    }

    fn text(&self, text: &str) -> String {
        escape(text)
    }

    fn breakable(&self, texts: &[&str]) -> String {
        let line = |parts: &[&str]| parts.iter().map(|part| escape(part)).join("\\allowbreak ");
        texts.chunks(PARTS_A_LINE).map(line).join("\\allowbreak\n")
    }

    fn blank(&self, digits: &str) -> String {
        format!("\\phantom{{{digits}}}")
    }

    fn math(&self, pieces: &[Piece]) -> String {
        pieces.iter().map(math).collect()
    }

    fn fraction(&self, top: &str, bottom: &str) -> String {
        format!("\\frac{{{top}}}{{{bottom}}}")
    }

    fn stack(&self, lines: &[&str]) -> String {
        let lines = lines.iter().map(|line| format!("$\\scriptstyle {line}$")).join("\\\\\n");
        format!("\\vcenter{{\\kern1.5pt\\hbox{{\\shortstack[l]{{{lines}}}}}\\kern1.5pt}}")
    }

    fn wrapped(&self, markup: &str, width: f64, flush_left: bool, is_title: bool) -> String {
        let line = if is_title { 'b' } else { 't' };
        let ragged = if flush_left { "right" } else { "left" };
        let width = (width * 10.0).ceil() / 10.0;
        format!("\\parbox[{line}]{{{width}em}}{{\\ragged{ragged}\\strut {markup}\\strut}}")
    }

    fn table(&self, document: &Document, panel: &Panel) -> String {
        let columns = panel.flush_left.iter().map(|&left| if left { 'l' } else { 'r' }).join("");
        let titles = format!("\\toprule\n{} \\\\\n\\midrule\n", panel.titles.join(" & "));
        // A tall row needs space above it as well as below.
        let mut rows = String::new();
        for (k, (cells, own)) in panel.rows.iter().enumerate() {
            let space = match panel.rows.get(k + 1).map_or(*own, |(_, next)| own.max(*next)) {
                ..=LINE => "",
                ..=FRACTION => "[3pt]",
                _ => " \\addlinespace",
            };
            rows += &format!("{} \\\\{space}\n", cells.join(" & "));
        }
        let small = format!("\\small\n\\setlength{{\\tabcolsep}}{{{}em}}\n", panel.gap);
        let style = if panel.gap < USUAL_GAP { &small } else { "" };
        let label = document.label.as_ref().map(|label| format!("\\label{{{label}}}"));
        let caption = panel.caption.as_ref().map(|text| match panel.is_continued {
            true => "\\caption[]{Continued.}".to_owned(),
            false => format!("\\caption{{{text}}}{}", label.unwrap_or_default()),
        });
        let shares_number = caption.is_some() && panel.is_continued;
        let renumber = if shares_number { "\\addtocounter{table}{-1}\n" } else { "" };

        if panel.is_long {
            let caption = caption.map(|caption| caption + "\\\\\n").unwrap_or_default();
            let (leave, resume) =
                if document.standalone { ("", "") } else { (LEAVE_COLUMNS, RESUME_COLUMNS) };
            let (open, close) =
                if style.is_empty() { ("", "") } else { ("\\par\\begingroup", "\\endgroup\n") };
            // An unprinted row of the widest cells lines the titles up on LaTeX's first run.
            let widest = panel.widest.join(" & ");
            return format!(
                "{leave}{renumber}{open}{style}\\begin{{longtable}}{{{columns}}}\n{widest} \\kill\n\
                 {caption}{titles}\\endfirsthead\n{titles}\\endhead\n\\bottomrule\n\\endfoot\n\
                 {rows}\\end{{longtable}}\n{close}{resume}"
            );
        }
        let tabular = format!(
            "\\begin{{tabular}}{{{columns}}}\n{titles}{rows}\\bottomrule\n\\end{{tabular}}"
        );
        if document.bare {
            return match style.is_empty() {
                true => tabular + "\n",
                false => format!("{{{}%\n{tabular}}}\n", style.replace('\n', "")),
            };
        }
        let (provide, float) = if panel.is_wide { (PROVIDE_WIDE, "table*") } else { ("", "table") };
        let caption = caption.map(|caption| caption + "\n\\medskip\n").unwrap_or_default();
        format!(
            "{provide}\\begin{{{float}}}[htbp]\n\\centering\n{renumber}{caption}{style}{tabular}\n\
             \\end{{{float}}}\n"
        )
    }

    fn paragraphs(&self, paragraphs: &[String]) -> String {
        let style = "\\raggedright\\small\\setlength{\\parskip}{2pt plus 1pt}";
        format!("\\par\\medskip{{{style}\n{}\\par}}\\medskip\n", paragraphs.join("\n\n"))
    }

    fn displayed(&self, math: &str, width: f64, fallback: &str) -> String {
        let display = format!("\\[ {math} \\]\n");
        match fallback {
            "" => display,
            _ => format!("\\ifdim\\linewidth>{width:.0}em\n{display}\\else\n{fallback}\\fi\n"),
        }
    }

    fn last_table(&self) -> &'static str {
        "\\tablename~\\thetable"
    }
}

fn math(piece: &Piece) -> String {
    match piece {
        Piece::Word(word) if !word.is_ascii() => format!("\\mbox{{{}}}", escape(word)),
        Piece::Word(word) if word.len() == 1 || is_decimal(word) => word.clone(),
        Piece::Word(word) if word == "pi" => "\\pi ".into(),
        Piece::Word(word) => {
            format!("\\mathrm{{{}}}", word.replace('_', "\\_").replace('-', "{-}"))
        }
        Piece::ExponentStart => "^{".into(),
        Piece::ExponentEnd => "}".into(),
        Piece::Symbol(symbol) => in_latex_and_typst(symbol).0.into(),
    }
}
