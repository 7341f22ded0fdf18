//! A formula as a mathematician would write it: in `p` and `q = 1 - p` where that is shorter.
//!
//! Each polynomial is rewritten in a few ways, all of them exact, and the one with the fewest
//! characters is kept. Time: the square of the degree.

use dashu_int::IBig;

use crate::number::formula::Formula;
use crate::number::polynomial::{content_and_primitive_part, shifted};
use crate::number::terms::{self, Product, raised};

/// Beyond this degree no form is short, and looking for one would take longer than solving did.
const MOST_REWRITTEN: usize = 300;

/// `coefficient * p^i * q^j`.
#[derive(Clone)]
struct Term(IBig, usize, usize);

/// A term times a sum of terms.
struct Factored(Term, Vec<Term>);

impl Formula {
    /// The shortest form, as SymPy reads it. With `names_q`, `1 - p` is written as `q`.
    pub(crate) fn short(&self, names_q: bool) -> String {
        let [mut top, mut bottom] = [&self.top, &self.bottom].map(Vec::clone);
        // A person keeps the denominator positive. This is its value at 1/2, scaled up.
        if bottom.iter().fold(IBig::ZERO, |sum, c| (sum << 1) + c) < IBig::ZERO {
            top.iter_mut().chain(&mut bottom).for_each(|c| *c = -&*c);
        }
        let q = if names_q { "q" } else { "(1 - p)" };
        let [top, bottom] = [top, bottom].map(|polynomial| {
            let forms = forms(&polynomial).into_iter().map(|form| written(form, q));
            forms.min_by_key(|form| form.replace(['*', '^'], "").len()).expect("one is plain")
        });
        terms::quotient(&top, &bottom)
    }
}

fn written(Factored(factor, sum): Factored, q: &str) -> String {
    let product = |Term(constant, i, j)| Product {
        constant,
        factors: raised("p", i).into_iter().chain(raised(q, j)).collect(),
    };
    let mut sum: Vec<_> = sum.into_iter().map(product).collect();
    // A sum does not begin with a minus sign if it can help it.
    if matches!(&sum[..], [first, .., last] if first.is_negative() && !last.is_negative()) {
        sum.reverse();
    }
    match (product(factor).unsigned().join("*").as_str(), terms::sum(sum)) {
        ("1", sum) => sum,
        (factor, sum) => format!("{factor}*({sum})"),
    }
}

/// Equal ways to write a polynomial, of which the plainest is first.
fn forms(polynomial: &[IBig]) -> Vec<Factored> {
    let one = Term(IBig::ONE, 0, 0);
    let mut forms = vec![Factored(one.clone(), descending(polynomial, |k| (k, 0)))];
    if polynomial.is_empty() || polynomial.len() > MOST_REWRITTEN {
        return forms;
    }
    let (content, mut rest) = content_and_primitive_part(polynomial);
    let (i, j) = take_out_p_and_q(&mut rest);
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
            assert_eq!([true, false].map(|names_q| formula.short(names_q)), [with_q, without]);
        }
    }
}
