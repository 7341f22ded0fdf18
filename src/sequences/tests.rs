use dashu_base::Abs;
use dashu_int::IBig;
use dashu_ratio::RBig;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::relation::power;
use super::*;
use crate::context::Context;
use crate::number::arithmetic::is_prime;
use crate::number::fraction::{Fraction, power_of_ten};
use crate::number::polynomial::{product, value_at};

type Sequence = Box<dyn Fn(i64) -> RBig>;

fn number(text: &str) -> RBig {
    text.parse::<Fraction>().unwrap().0
}

fn ratio(top: i64, bottom: i64) -> RBig {
    RBig::from_parts_signed(top.into(), bottom.into())
}

fn pow(top: i64, bottom: i64, n: i64) -> RBig {
    power(&ratio(top, bottom), n)
}

fn binomial(n: i64, k: i64) -> RBig {
    (0..k).fold(IBig::ONE, |c, j| c * (n - j) / (j + 1)).into()
}

fn sum(last: i64, term: impl Fn(i64) -> RBig) -> RBig {
    (0..=last).fold(RBig::ZERO, |sum, k| sum + term(k))
}

fn terms(count: i64, f: &dyn Fn(i64) -> RBig) -> Terms {
    Terms::new(1, (1..=count).map(f).collect())
}

fn limit_of(values: &[RBig]) -> Option<Limit> {
    Limit::of(1, &values.iter().map(|value| [value, value]).collect::<Vec<_>>())
}

/// Doubles, with bounds as wide as a solver's.
fn limit_in_doubles(count: usize, f: &dyn Fn(f64) -> f64) -> Option<Limit> {
    let ends = |n| {
        [-1e-13, 1e-13]
            .map(|side| RBig::try_from(f(n as f64) * (1.0 + side * f(n as f64).signum())).unwrap())
    };
    let ends: Vec<_> = (1..=count).map(ends).collect();
    Limit::of(1, &ends.iter().map(<[_; 2]>::each_ref).collect::<Vec<_>>())
}

#[test]
fn closed_forms_read_well_and_hold_far_beyond_their_terms() {
    let one = || RBig::ONE;
    let cases: [(&str, i64, Option<&str>, Sequence); 14] = [
        ("0", 1, Some("0"), Box::new(|_| RBig::ZERO)),
        ("-2/3", 1, Some("-2/3"), Box::new(|_| ratio(-2, 3))),
        ("n*(50 - n)", 1, None, Box::new(|n| (n * (50 - n)).into())),
        ("n^2 + 1", 1, None, Box::new(|n| (n * n + 1).into())),
        ("n*(n + 1)*(2*n + 1)/6", 1, None, Box::new(|n| sum(n, |k| (k * k).into()))),
        ("3*n/(2*(n + 3)^2)", 1, Some("0"), Box::new(|n| ratio(3 * n, 2 * (n + 3) * (n + 3)))),
        ("6*(6^n - 1)/5", 1, None, Box::new(|n| sum(n - 1, |k| pow(6, 1, k + 1)))),
        (
            "2*(3*n + 1 - (-1/2)^n)/9",
            1,
            None,
            Box::new(move |n| sum(n - 1, |k| ratio(2, 3) + pow(-1, 2, k) / RBig::from(3))),
        ),
        ("(2*n - 1 + (-1)^n)/4", 1, None, Box::new(|n| (n / 2).into())),
        ("n*2^n/2", 1, None, Box::new(|n| sum(n, |k| binomial(n, k) * RBig::from(k)))),
        (
            "1/((251/244)^n + 1)",
            1,
            Some("0"),
            Box::new(move |n| one() / (one() + pow(251, 244, n))),
        ),
        (
            "5*n*(3^n - 2^n)/(3^n + 2^n)",
            1,
            None,
            Box::new(move |n| RBig::from(5 * n) * (one() - pow(2, 3, n)) / (one() + pow(2, 3, n))),
        ),
        ("(2^n - 1)/n", 1, None, Box::new(move |n| (pow(2, 1, n) - one()) / RBig::from(n))),
        (
            "(n - 1)/(2*n)",
            6,
            Some("1/2"),
            Box::new(|n| if n < 6 { RBig::ONE } else { ratio(n - 1, 2 * n) }),
        ),
    ];
    for (text, from, limit, f) in cases {
        let context = &Context::default();
        let found = ClosedForm::find(&terms(40, &f), context).unwrap().expect(text);
        let written = found.written("n", context).unwrap();
        assert_eq!((&*written, found.evidence.holds_from), (text, from));
        assert_eq!(found.limit(), limit.map(number), "{text}");
        assert!([41, 300, 301].into_iter().all(|n| found.at(n) == f(n)), "{text}");
    }
}

#[test]
fn a_conjecture_needs_ten_spare_terms() {
    let spare = |count| {
        let found = ClosedForm::find(&terms(count, &|n| (n * n).into()), &Context::default());
        found.unwrap().map(|found| found.evidence.spare)
    };
    assert_eq!([12, 13, 14].map(spare), [None, Some(10), Some(11)]);
}

#[test]
fn recurrences_are_the_known_ones_and_hold_far_beyond_their_terms() {
    let apery = |n| sum(n, |k| (binomial(n, k) * binomial(n + k, k)).sqr());
    let cases: [(&str, Sequence); 5] = [
        ("f(n+2) - f(n+1) - f(n)", Box::new(|n| sum(n / 2, |k| binomial(n - k, k)))),
        ("(n + 2)*f(n+1) - 2*(2*n + 1)*f(n)", Box::new(|n| binomial(2 * n, n) / RBig::from(n + 1))),
        (
            "(n + 2)*f(n+2) - (2*n + 3)*f(n+1) + (n + 1)*f(n)",
            Box::new(|n| sum(n - 1, |k| ratio(1, k + 1))),
        ),
        (
            "(n + 2)^3*f(n+2) - (2*n + 3)*(17*n^2 + 51*n + 39)*f(n+1) + (n + 1)^3*f(n)",
            Box::new(apery),
        ),
        ("f(n+7) - f(n)", Box::new(|n| (n * n % 7).into())),
    ];
    for (text, f) in cases {
        let found = Recurrence::find(&terms(50, &f), &Context::default()).unwrap().expect(text);
        assert_eq!(found.written("f", "n", &Context::default()).unwrap(), text);
        let part = |k: i64| {
            value_at(&found.coefficients[k as usize], &300.into()).canonicalize() * f(300 + k)
        };
        assert!(sum(found.order() as i64, part).is_zero(), "{text}");
    }
}

#[test]
fn random_recurrences_are_recovered() {
    let mut random = Pcg64Mcg::seed_from_u64(22);
    for _ in 0..25 {
        let (order, degree) = (random.random_range(1..5), random.random_range(0..4));
        let most = 1i64 << random.random_range(2..62);
        let mut polynomial =
            || Vec::from_iter((0..=degree).map(|_| IBig::from(random.random_range(1..most))));
        let recurrence: Vec<_> = (0..=order).map(|_| polynomial()).collect();
        let side = |recurrence: &[Vec<IBig>], n: usize, values: &[RBig]| {
            let parts = recurrence
                .iter()
                .zip(&values[n..])
                .map(|(c, f)| value_at(c, &n.into()).canonicalize() * f);
            parts.fold(RBig::ZERO, |sum, part| sum + part)
        };
        let mut values: Vec<RBig> = (0..order).map(|_| random.random_range(1..99).into()).collect();
        for n in 0..90 {
            values.push(
                -side(&recurrence, n, &values)
                    / value_at(&recurrence[order], &n.into()).canonicalize(),
            );
        }
        let found = Recurrence::find(&Terms::new(0, values[..45].into()), &Context::default());
        let found = found.unwrap().expect("there is a recurrence");
        assert!(
            found.order() <= order
                && (0..90).all(|n| side(&found.coefficients, n, &values).is_zero())
        );
    }
}

#[test]
fn irregular_sequences_get_no_conjecture() {
    let mut random = Pcg64Mcg::seed_from_u64(7);
    let staircases: [fn(i64) -> i64; 7] = [
        |n| is_prime(n as u64).into(),
        |n| (1..=n).filter(|&k| is_prime(k as u64)).count() as i64,
        |n| n.isqrt(),
        |n| (n.isqrt().pow(2) == n).into(),
        |n| n.ilog2().into(),
        |n| n.count_ones().into(),
        |n| n * n + n.isqrt(),
    ];
    for count in [36, 63, 100, 150] {
        let mut all: Vec<_> = staircases.iter().map(|f| terms(count, &|n| f(n).into())).collect();
        all.push(terms(count, &|n| pow(n, 1, n)));
        for most in [3, 10, 1 << 60] {
            let values: Vec<i64> = (0..=count).map(|_| random.random_range(0..most)).collect();
            all.push(terms(count, &|n| values[n as usize].into()));
            all.push(terms(count, &|n| {
                values[..n as usize].iter().map(|x| x % 101 - 1).sum::<i64>().into()
            }));
        }
        for (k, terms) in all.iter().enumerate() {
            let context = &Context::default();
            assert!(Recurrence::find(terms, context).unwrap().is_none(), "{count} terms of {k}");
            assert!(ClosedForm::find(terms, context).unwrap().is_none(), "{count} terms of {k}");
            assert!(limit_of(&terms.values).is_none(), "{count} terms of {k}");
        }
    }
}

#[test]
fn divergent_sequences_get_no_limit() {
    let divergent: [fn(f64) -> f64; 14] = [
        |n| n,
        f64::sqrt,
        f64::ln,
        f64::sin,
        |n| n.powf(0.1),
        |n| (n + 2.0).ln().ln(),
        |n| 1.1f64.powf(n),
        |n| (-1.1f64).powf(n),
        |n| n % 2.0 + 1.0 / n,
        |n| n % 3.0 / 10.0 + 1.0 / n,
        |n| n.ln().sin(),
        |n| n.sqrt().sin(),
        |n| n.ln() + 10.0 / n,
        |n| 1.0 / n + 1e-3 * n.ln(),
    ];
    for (k, f) in divergent.iter().enumerate() {
        for count in [50, 100, 200, 400] {
            assert!(limit_in_doubles(count, f).is_none(), "{count} terms of {k}");
        }
    }
}

/// The manual quotes these counts.
#[test]
fn known_limits_lie_within_the_error() {
    use std::f64::consts::{E, FRAC_PI_4, LN_2, PI};
    fn series(n: f64, term: fn(f64) -> f64) -> f64 {
        (1..=n as u64).rev().map(|k| term(k as f64)).sum()
    }
    let central = |n: f64| (1..=n as u64).map(|k| 1.0 - 0.5 / k as f64).product::<f64>();
    let known: [(f64, &dyn Fn(f64) -> f64); 24] = [
        (PI * PI / 6.0, &|n| series(n, |k| k.powi(-2))),
        (1.202_056_903_159_594_2, &|n| series(n, |k| k.powi(-3))),
        (2.612_375_348_685_488, &|n| series(n, |k| k.powf(-1.5))),
        (-1.460_354_508_809_586_8, &|n| series(n, |k| k.powf(-0.5)) - 2.0 * n.sqrt()),
        (0.577_215_664_901_532_9, &|n| series(n, f64::recip) - n.ln()),
        (LN_2, &|n| series(n, |k| (-1f64).powf(k + 1.0) / k)),
        (FRAC_PI_4, &|n| series(n, |k| (-1f64).powf(k + 1.0) / (2.0 * k - 1.0))),
        (E, &|n| (n * n.recip().ln_1p()).exp()),
        (PI.sqrt().recip(), &|n| central(n) * n.sqrt()),
        (0.0, &central),
        (0.5, &|n| n / ((n * n + n).sqrt() + n)),
        (1.0, &|n| n * n.recip().sin()),
        (1.0, &|n| n.sqrt() / (n.sqrt() + 3.0)),
        (1.0, &|n| (n + n % 3.0) / (n + 5.0)),
        (1.0, &|n| 1.0 + 1.0 / n + 0.8f64.powf(n)),
        (2.0, &|n| 2.0 - 0.5f64.powf(n)),
        (1.0, &|n| 1.0 + n * 0.9f64.powf(n)),
        (1.0, &|n| 1.0 + (-0.7f64).powf(n) + n.powf(-0.5)),
        // These are not of the form that is fitted.
        (1.0, &|n| n.powf(n.recip())),
        (1.0, &|n| 1.0 + n.ln() / (n * n)),
        (1.0, &|n| 1.0 + n.powf(-4.0 / 3.0)),
        (1.0, &|n| 1.0 + n.sin() / n.powi(4) + 1.0 / n),
        (1.0, &|n| 1.0 + (-n.sqrt()).exp()),
        (1.0, &|n| 1.0 + 1.0 / (n + 1.0).ln()),
    ];
    let (mut given, mut covered) = (0, 0);
    for (limit, f) in known {
        for count in [20, 30, 50, 100, 200, 400, 1000] {
            let Some(found) = limit_in_doubles(count, f) else { continue };
            given += 1;
            let miss = (found.value - RBig::try_from(limit).unwrap()).abs();
            covered += usize::from(miss <= found.error);
        }
    }
    assert_eq!((given, covered), (128, 128));
}

/// The manual quotes these counts too.
#[test]
fn most_limits_with_other_powers_lie_within_the_error() {
    let (mut random, mut given, mut covered) = (Pcg64Mcg::seed_from_u64(3), 0, 0);
    for count in [30, 100, 300].repeat(50) {
        let parts =
            [(); 3].map(|()| (random.random_range(-1.0..1.0), random.random_range(0.3..3.0)));
        let f = |n: f64| {
            5.0 + parts.iter().map(|&(c, power): &(f64, f64)| c * n.powf(-power)).sum::<f64>()
        };
        if let Some(found) = limit_in_doubles(count, &f) {
            given += 1;
            covered += usize::from((found.value - RBig::from(5)).abs() <= found.error);
        }
    }
    assert_eq!((given, covered), (58, 48));
}

#[test]
fn exact_terms_give_more_digits_than_a_double_has() {
    let values: Vec<_> = (1..=200).map(|n| sum(n - 1, |k| ratio(1, (k + 1) * (k + 1)))).collect();
    let found = limit_of(&values).unwrap();
    let zeta_2 =
        number("1.6449340668482264364724151666460251892189499012067984377355582293700074704");
    assert!((found.value - zeta_2).abs() < found.error && found.error < power_of_ten(-30));
}

#[test]
fn every_root_is_isolated_once() {
    let mut random = Pcg64Mcg::seed_from_u64(5);
    for _ in 0..60 {
        // Fractions and square roots, some repeated and some at the ends, and a complex pair.
        let (mut polynomial, mut squares) = (vec![IBig::ONE, (-2).into(), 2.into()], Vec::new());
        for _ in 0..random.random_range(0..7) {
            let (top, bottom) = (random.random_range(0..9), random.random_range(1..9));
            let is_linear = random.random();
            let factor = if is_linear { vec![-top, bottom] } else { vec![-top, 0, bottom] };
            let factor: Vec<_> = factor.into_iter().map(IBig::from).collect();
            (0..random.random_range(1..3)).for_each(|_| polynomial = product(&polynomial, &factor));
            squares.extend(
                (0 < top && top < bottom).then(|| pow(top, bottom, 1 + i64::from(is_linear))),
            );
        }
        squares.sort();
        squares.dedup();
        let roots =
            real_roots(&polynomial, [&RBig::ZERO, &RBig::ONE], 200, &Context::default()).unwrap();
        assert_eq!(roots.len(), squares.len());
        for (root, square) in roots.iter().zip(squares) {
            assert!(root.lower.sqr() <= square && square <= root.upper.sqr());
            assert!(&root.upper - &root.lower <= pow(1, 2, 200));
            let is_square = |whole: String| whole.parse::<f64>().unwrap().sqrt().fract() == 0.0;
            let is_fraction = is_square(square.numerator().to_string())
                && is_square(square.denominator().to_string());
            assert_eq!(root.fraction().is_some(), is_fraction, "{square}");
        }
    }
}

#[test]
fn roots_that_nearly_touch_are_told_apart() {
    // x^20 - 2 (1000 x - 1)^2 has two roots within 1e-32 of 1/1000.
    let mut polynomial = vec![IBig::ZERO; 21];
    [(0, -2), (1, 4000), (2, -2_000_000), (20, 1)]
        .into_iter()
        .for_each(|(k, c)| polynomial[k] = c.into());
    let roots = real_roots(&polynomial, [&RBig::ZERO, &RBig::ONE], 0, &Context::default()).unwrap();
    assert_eq!(roots.len(), 2);
    assert!(roots[0].upper < ratio(1, 1000) && ratio(1, 1000) < roots[1].lower);
}

#[test]
fn a_scan_goes_as_far_as_signs_can_be_told() {
    let roots = [ratio(1, 5000), ratio(1, 3), ratio(1, 2)];
    for (blur, widest) in [(-40, -12), (-9, -6)] {
        let mut samples = 0;
        let found = scan([&RBig::ZERO, &RBig::ONE], &power_of_ten(-12), &mut |x| {
            samples += 1;
            let value = roots.iter().fold(RBig::ONE, |value, root| value * (x - root));
            let is_blurred = value.clone().abs() < power_of_ten(blur);
            Ok(if is_blurred { Sample::Unsigned } else { Sample::Near(value.relax()) })
        });
        let found = found.unwrap().unwrap();
        assert!(found.len() == 3 && samples < 200, "{samples} samples gave {found:?}");
        for (Root { lower, upper }, root) in found.iter().zip(&roots) {
            assert!(lower < root && root < upper && upper - lower <= power_of_ten(widest));
        }
    }
}
