//! Any text in LaTeX, so that it reads as typed, and compiles with no package.

/// Characters that pdflatex does not read in text, and their commands in mathematics.
#[rustfmt::skip]
const MATHEMATICS: &[(char, &str)] = &[
    ('<', "<"), ('>', ">"), ('|', "|"), ('−', "-"), ('×', "\\times"), ('±', "\\pm"), ('∓', "\\mp"),
    ('≤', "\\le"), ('≥', "\\ge"), ('≠', "\\ne"), ('≈', "\\approx"), ('≡', "\\equiv"), ('∼', "\\sim"),
    ('≪', "\\ll"), ('≫', "\\gg"), ('∝', "\\propto"), ('∈', "\\in"), ('∉', "\\notin"),
    ('⊂', "\\subset"), ('⊆', "\\subseteq"), ('∪', "\\cup"), ('∩', "\\cap"), ('∅', "\\emptyset"),
    ('∞', "\\infty"), ('∣', "\\mid"), ('∤', "\\not\\mid"), ('√', "\\surd"), ('∑', "\\sum"),
    ('∏', "\\prod"), ('∫', "\\int"), ('∂', "\\partial"), ('∀', "\\forall"), ('∃', "\\exists"),
    ('∧', "\\wedge"), ('∨', "\\vee"), ('⋅', "\\cdot"), ('⊕', "\\oplus"), ('′', "'"), ('ℓ', "\\ell"),
    ('→', "\\to"), ('←', "\\gets"), ('↔', "\\leftrightarrow"), ('↦', "\\mapsto"),
    ('⇒', "\\Rightarrow"), ('⇔', "\\Leftrightarrow"), ('⌊', "\\lfloor"), ('⌋', "\\rfloor"),
    ('⌈', "\\lceil"), ('⌉', "\\rceil"), ('⁻', "^-"), ('⁺', "^+"), ('ⁿ', "^n"), ('ₙ', "_n"),
    ('α', "\\alpha"), ('β', "\\beta"), ('γ', "\\gamma"), ('δ', "\\delta"), ('ε', "\\varepsilon"),
    ('ζ', "\\zeta"), ('η', "\\eta"), ('θ', "\\theta"), ('ι', "\\iota"), ('κ', "\\kappa"),
    ('λ', "\\lambda"), ('μ', "\\mu"), ('ν', "\\nu"), ('ξ', "\\xi"), ('ο', "o"), ('π', "\\pi"),
    ('ρ', "\\rho"), ('σ', "\\sigma"), ('ς', "\\varsigma"), ('τ', "\\tau"), ('υ', "\\upsilon"),
    ('φ', "\\varphi"), ('ϕ', "\\phi"), ('χ', "\\chi"), ('ψ', "\\psi"), ('ω', "\\omega"),
    ('ϵ', "\\epsilon"), ('Γ', "\\Gamma"), ('Δ', "\\Delta"), ('Θ', "\\Theta"), ('Λ', "\\Lambda"),
    ('Ξ', "\\Xi"), ('Π', "\\Pi"), ('Σ', "\\Sigma"), ('Υ', "\\Upsilon"), ('Φ', "\\Phi"),
    ('Ψ', "\\Psi"), ('Ω', "\\Omega"),
];

/// Characters that are others in another style: themselves, those others, and the markup for `@`.
const STYLED: [[&str; 3]; 4] = [
    ["ℂℕℙℚℝℤ𝔼𝔽", "CNPQRZEF", "$\\ifdefined\\mathbb\\mathbb{@}\\else\\mathbf{@}\\fi$"],
    ["⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", "$^@$"],
    ["₀₁₂₃₄₅₆₇₈₉", "0123456789", "$_@$"],
    ["ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", "@"],
];

/// LaTeX has these only in the font encoding T1, which is not its default.
const NEED_T1: &str = "«»‹›‚„ÐðÞþĐđŊŋĄąĘęĮįŲųǪǫ˛";
/// LaTeX has had these in every encoding since it began to read UTF-8.
const ALWAYS_KNOWN: &str = "–—‘’“”…†‡•€ŐőŰűŁłŚśŃńĆćŹźŻżČčŠšŽžŘřĚěŇňŮůĞğŞşİıŒœ";
/// The start of what stands in for a character that the document's fonts may lack.
const STAND_IN: &str = "\\else{[}U+";

pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        escaped += &match c {
            '%' | '_' | '&' | '#' | '$' | '{' | '}' => format!("\\{c}"),
            // After a row's end these would be read as options, and a second dash would join up.
            '[' | ']' | '*' => format!("{{{c}}}"),
            '-' | '\'' if escaped.ends_with(c) => format!("{{}}{c}"),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '`' => "\\textasciigrave{}".into(),
            '"' => "\\texttt{\\symbol{34}}".into(),
            '\u{a0}' | '\u{202f}' => "~".into(),
            _ if c.is_control() || c.is_whitespace() => " ".into(),
            _ => character(c),
        };
    }
    escaped
}

fn character(c: char) -> String {
    let restyled = |[styled, plain, markup]: [&str; 3]| {
        Some(markup.replace('@', &plain[styled.chars().position(|own| own == c)?..][..1]))
    };
    if let Some((_, command)) = MATHEMATICS.iter().find(|(known, _)| *known == c) {
        format!("${command}$")
    } else if let Some(markup) = STYLED.into_iter().find_map(restyled) {
        markup
    } else if NEED_T1.contains(c) {
        format!("{{\\ifdefined\\Umathchar\\else\\fontencoding{{T1}}\\selectfont\\fi {c}}}")
    } else if c <= '\u{ff}' || ALWAYS_KNOWN.contains(c) {
        c.into()
    } else {
        // XeTeX and LuaTeX read anything, and pdflatex what the document has set up.
        format!(
            "{{\\ifdefined\\Umathchar {c}\\else\\ifcsname u8:\\detokenize{{{c}}}\\endcsname {c}\
             {STAND_IN}{:04X}{{]}}\\fi\\fi}}",
            u32::from(c)
        )
    }
}

/// A note for the user if some character of this LaTeX may not be printed as itself.
pub(crate) fn complaint(latex: &str) -> Option<String> {
    let c = latex.split_once(STAND_IN)?.0.chars().next_back()?;
    Some(format!(
        "pdflatex prints [U+{:04X}] for '{c}' unless a package provides it; lualatex and Typst \
         need only a font that has it",
        u32::from(c)
    ))
}
