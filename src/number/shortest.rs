//! A formula as a mathematician would write it: in `p` and `q = 1 - p` where that is shorter.
//!
//! Each polynomial is rewritten in a few ways, all of them exact, and the one with the fewest
//! characters is kept. Time: the square of the degree.

use dashu_int::IBig;

use crate::number::formula::Formula;
use crate::number::polynomial::{content_and_primitive_part, shifted};
use crate::number::terms::{self, Product};

/// Beyond this degree no form is short, and looking for one would take longer than solving did.
const MOST_REWRITTEN: usize = 300;

/// How products and powers are written.
#[derive(Clone, Copy)]
pub(crate) struct Notation {
    times: &'static str,
    /// What stands before and after an exponent.
    exponent: [&'static str; 2],
}

impl Notation {
    /// As SymPy and Sage read it.
    pub const TEXT: Self = Self { times: "*", exponent: ["^", ""] };
    pub const LATEX: Self = Self { times: "", exponent: ["^{", "}"] };
    pub const TYPST: Self = Self { times: " ", ..Self::TEXT };
}

/// How `1 - p` is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rest {
    /// As `q`, which the reader must then be told.
    Named,
    InFull,
}

/// `coefficient * p^i * q^j`.
#[derive(Clone)]
struct Term(IBig, usize, usize);

/// A term times a sum of terms.
#[derive(Clone)]
struct Factored(Term, Vec<Term>);

/// A formula in its shortest form.
pub(crate) struct Short {
    top: Factored,
    bottom: Factored,
    rest: Rest,
}

impl Short {
    pub fn of(formula: &Formula, rest: Rest) -> Self {
        let [mut top, mut bottom] = formula.coefficients().map(<[IBig]>::to_vec);
        // A person keeps the denominator positive. This is its value at 1/2, scaled up.
        if bottom.iter().fold(IBig::ZERO, |sum, c| (sum << 1) + c) < IBig::ZERO {
            top.iter_mut().chain(&mut bottom).for_each(|c| *c = -&*c);
        }
        let [top, bottom] = [top, bottom].map(|polynomial| {
            let length =
                |form: &Factored| form.written(Notation::TEXT, rest).replace(['*', '^'], "").len();
            forms(&polynomial).into_iter().min_by_key(length).expect("there is a plain form")
        });
        Self { top, bottom, rest }
    }

    /// Whether the reader must be told what `q` is.
    pub fn has_q(&self) -> bool {
        let parts = [&self.top, &self.bottom].into_iter();
        self.rest == Rest::Named
            && parts.flat_map(|p| p.1.iter().chain([&p.0])).any(|term| term.2 > 0)
    }

    /// The numerator, and the denominator unless it is 1.
    pub fn parts(&self, notation: Notation) -> (String, Option<String>) {
        let [top, bottom] = [&self.top, &self.bottom].map(|part| part.written(notation, self.rest));
        (top, Some(bottom).filter(|bottom| bottom != "1"))
    }

    /// On one line.
    pub fn text(&self) -> String {
        let (top, bottom) = self.parts(Notation::TEXT);
        let Some(bottom) = bottom else { return top };
        let top = if self.top.is_sum() { format!("({top})") } else { top };
        let bottom = if bottom.contains([' ', '*']) { format!("({bottom})") } else { bottom };
        format!("{top}/{bottom}")
    }

    fn latex(&self) -> String {
        match self.parts(Notation::LATEX) {
            (top, None) => top,
            (top, Some(bottom)) => format!("\\frac{{{top}}}{{{bottom}}}"),
        }
    }
}

impl Formula {
    /// The formula as people would write it, in text and in LaTeX. With `names_q`, `1 - p` is
    /// written as `q` where that is shorter.
    ///
    /// ```
    /// use chipgame::results::Formula;
    ///
    /// let ruin: Formula = "p^2/(2*p^2 - 2*p + 1)".parse()?;
    /// assert_eq!(ruin.shortest(true).0, "p^2/(p^2 + q^2)");
    /// # Ok::<(), chipgame::Error>(())
    /// ```
    pub fn shortest(&self, names_q: bool) -> (String, String) {
        let short = Short::of(self, if names_q { Rest::Named } else { Rest::InFull });
        (short.text(), short.latex())
    }
}

impl Term {
    fn product(&self, notation: Notation, rest: Rest) -> Product {
        let [open, close] = notation.exponent;
        let power = |(base, k): (&str, usize)| match k {
            0 | 1 => terms::raised(base, k),
            _ => Some(format!("{base}{open}{k}{close}")),
        };
        let q = if rest == Rest::Named { "q" } else { "(1 - p)" };
        let factors = [("p", self.1), (q, self.2)].into_iter().filter_map(power).collect();
        Product { constant: self.0.clone(), factors }
    }
}

impl Factored {
    fn is_sum(&self) -> bool {
        self.0.0.is_one() && (self.0.1, self.0.2) == (0, 0) && self.1.len() > 1
    }

    fn written(&self, notation: Notation, rest: Rest) -> String {
        let mut terms: Vec<_> = self.1.iter().map(|term| term.product(notation, rest)).collect();
        // A sum does not begin with a minus sign if it can help it.
        if matches!(&terms[..], [first, .., last] if first.is_negative() && !last.is_negative()) {
            terms.reverse();
        }
        let sum = terms::sum(terms, notation.times);
        match self.0.product(notation, rest).unsigned().join(notation.times).as_str() {
            "1" => sum,
            factor => format!("{factor}{}({sum})", notation.times),
        }
    }
}

/// Equal ways to write a polynomial, of which the plainest is first.
fn forms(polynomial: &[IBig]) -> Vec<Factored> {
    let one = Term(IBig::ONE, 0, 0);
    let mut forms = vec![Factored(one.clone(), descending(polynomial, |k| (k, 0)))];
    if polynomial.is_empty() || polynomial.len() > MOST_REWRITTEN {
        return forms;
    }
    let mut rest = polynomial.to_vec();
    let (i, j) = take_out_p_and_q(&mut rest);
    let (content, rest) = content_and_primitive_part(&rest);

    let degree = rest.len() - 1;
    let mut in_q = shifted(rest.clone());
    in_q.iter_mut().skip(1).step_by(2).for_each(|c| *c *= -1);
    // With x = p/q, the polynomial is q^degree (1 + x)^degree R(x/(1 + x)).
    let mut homogeneous = shifted(rest.iter().rev().cloned().collect());
    homogeneous.reverse();
    let plain = descending(&rest, |k| (k, 0));
    let with_q = [
        descending(&homogeneous, |k| (k, degree - k)),
        peeled(rest.clone(), |rest| rest[0].clone()),
        peeled(rest.clone(), |rest| rest.iter().sum()),
        descending(&in_q, |k| (0, k)),
    ];
    // A sum in two letters is harder to read, and must make up for that by a third of the terms.
    let worthy = with_q.into_iter().filter(|sum| 3 * sum.len() <= 2 * plain.len());
    forms.extend([plain.clone()].into_iter().chain(worthy).map(|sum| match &sum[..] {
        [Term(sign, ..)] => Factored(one.clone(), vec![Term(sign * &content, i, j)]),
        _ => Factored(Term(content.clone(), i, j), sum),
    }));
    forms
}

fn descending(coefficients: &[IBig], powers: impl Fn(usize) -> (usize, usize)) -> Vec<Term> {
    let terms = coefficients.iter().enumerate().rev().filter(|(_, c)| !c.is_zero());
    terms.map(|(k, c)| Term(c.clone(), powers(k).0, powers(k).1)).collect()
}

/// Divides a polynomial other than 0 by `p` and by `q` as often as possible, and says how often.
fn take_out_p_and_q(c: &mut Vec<IBig>) -> (usize, usize) {
    let (i, mut j) = (c.iter().take_while(|c| c.is_zero()).count(), 0);
    c.drain(..i);
    while c.iter().sum::<IBig>().is_zero() {
        // Dividing by 1 - p is taking partial sums, of which the last is 0.
        (1..c.len()).for_each(|k| c[k] = &c[k] + &c[k - 1]);
        c.pop();
        j += 1;
    }
    (i, j)
}

/// Takes off the value at 0 or at 1, so that `p` or `q` divides what is left, and so on. This finds
/// `1 - p^5 q^5`, and any polynomial in `pq`.
fn peeled(mut rest: Vec<IBig>, value: fn(&[IBig]) -> IBig) -> Vec<Term> {
    let (mut terms, mut i, mut j) = (Vec::new(), 0, 0);
    loop {
        let constant = value(&rest);
        rest[0] -= &constant;
        terms.push(Term(constant, i, j));
        if rest.len() == 1 {
            return terms;
        }
        let (more_p, more_q) = take_out_p_and_q(&mut rest);
        (i, j) = (i + more_p, j + more_q);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_written_as_a_person_would() {
        for (printed, with_q, without) in [
            ("0", "0", "0"),
            ("-1/(p - 2)", "1/(2 - p)", "1/(2 - p)"),
            ("-p + 1", "q", "1 - p"),
            ("(-p^2 + p)/2", "p*q/2", "(p - p^2)/2"),
            ("p^2/(2*p^2 - 2*p + 1)", "p^2/(p^2 + q^2)", "p^2/(2*p^2 - 2*p + 1)"),
            ("(-2*p^3 + 6*p^2 - 6*p + 2)/(3*p)", "2*q^3/(3*p)", "2*(1 - p)^3/(3*p)"),
            (
                "1/(p^10 - 5*p^9 + 10*p^8 - 10*p^7 + 5*p^6 - p^5 + 1)",
                "1/(1 - p^5*q^5)",
                "1/(1 - p^5*(1 - p)^5)",
            ),
        ] {
            let formula: Formula = printed.parse().unwrap();
            assert_eq!([true, false].map(|names_q| formula.shortest(names_q).0), [with_q, without]);
        }
    }
}
