//! The two-sided binomial test.
//!
//! The tails are summed term by term from the mode, relative to it, and divided by their total.
//! That needs no gamma function, whose cancellation spoils the usual formulas from a million
//! games on. Time: under forty standard deviations of terms.

use crate::number::estimate::Estimate;

/// Terms below this, relative to the mode, are left out; smaller p-values come out as 0.
const NEGLIGIBLE: f64 = 1e-305;

/// Twice the smaller tail, at the point within `probability` that suits the count best. Any of
/// `undecided` more games might have counted too.
pub fn p_value(count: u64, undecided: u64, games: u64, probability: Estimate) -> f64 {
    let share = |count: u64| count as f64 / games as f64;
    let (wins, probability) = if share(count + undecided) < probability.lower {
        (count + undecided, probability.lower)
    } else if share(count) > probability.upper {
        (count, probability.upper)
    } else {
        return 1.0;
    };
    let odds = probability / (1.0 - probability);
    let mode = (((games + 1) as f64 * probability) as u64).min(games);
    // The mass below the count, at it, and above it.
    let mut mass = [0.0; 3];
    let place = |count: u64| (count.cmp(&wins) as isize + 1) as usize;
    mass[place(mode)] = 1.0;
    for upwards in [true, false] {
        let (mut count, mut term) = (mode, 1.0);
        let (end, outer) = if upwards { (games, 2) } else { (0, 0) };
        while count != end && term > NEGLIGIBLE {
            if upwards {
                term *= odds * ((games - count) as f64 / (count + 1) as f64);
                count += 1;
            } else {
                term *= count as f64 / (games - count + 1) as f64 / odds;
                count -= 1;
            }
            mass[place(count)] += term;
            if place(count) == outer && term < 1e-25 * mass[outer] {
                break;
            }
        }
    }
    (2.0 * (mass[1] + mass[0].min(mass[2])) / mass.iter().sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_right_at_large_counts_and_for_rare_events() {
        for (wins, games, probability, expected) in [
            (500_010_000, 1_000_000_000, 0.5, 0.52711),
            (500_100_000, 1_000_000_000, 0.5, 2.5401e-10),
            (499_900_000, 1_000_000_000, 0.5, 2.5401e-10),
            (500_001_581, 1_000_000_000, 0.5, 0.92038),
            (2, 1_000_000, 1e-7, 0.0093577),
            (9, 10, 0.5, 22.0 / 1024.0),
            (500_001_000_000, 1_000_000_000_000, 0.5, 0.045500),
        ] {
            let found = p_value(wins, 0, games, Estimate::certain(probability));
            assert!((found / expected - 1.0).abs() < 2e-5, "{wins} of {games}: {found}");
        }
    }

    #[test]
    fn undecided_games_count_whichever_way_fits() {
        let p = |count, undecided| p_value(count, undecided, 10, Estimate::certain(0.5));
        assert_eq!([p(0, 1), p(9, 1), p(0, 5), p(1, 8)], [p(1, 0), p(9, 0), 1.0, 1.0]);
        assert!((p(1, 0) - 22.0 / 1024.0).abs() < 1e-15);
    }

    #[test]
    fn handles_certainty_and_takes_the_kindest_point() {
        let p = |wins, probability| p_value(wins, 0, 100, Estimate::certain(probability));
        assert_eq!([p(0, 0.0), p(1, 0.0), p(100, 1.0), p(99, 1.0)], [1.0, 0.0, 1.0, 0.0]);
        assert_eq!(p_value(30, 0, 100, Estimate { value: 0.5, lower: 0.1, upper: 0.9 }), 1.0);
        assert_eq!(
            p_value(30, 0, 100, Estimate { value: 0.7, lower: 0.5, upper: 0.9 }),
            p(30, 0.5)
        );
    }
}
