//! The examples and reference that follow each command's options. A test runs every example.

use crate::report::prose::paragraph;
use crate::study::field::FIELDS;

pub const PROGRAM: &str = "\
A coin decides whether Alice collects a chips and Bob b, or the reverse. Alice
wins on a multiple of m, and Bob on a multiple of n. Alice takes ties.

Examples:
  chipgame compare -a 2 -b 5 -n 11
  chipgame verify --max 30
  chipgame table -n 3..9 --exact -o odds.tex

Exit status: 0 for success, 1 when a check fails, 2 for bad input, a refusal or
an I/O failure.";

pub const COMPARE: &str = "\
The exit status is 1 if the p-value is below 1e-6 or the theorem is contradicted.

Examples:
  chipgame compare -a 2 -b 5 -n 11
  chipgame compare -a 2 -b 4 -m 12 -n 6 -p 1/3 --seed 1 --format json";

pub const SOLVE: &str = "\
Small games get exact fractions, and large ones proven bounds.

Examples:
  chipgame solve -a 2 -b 5 -n 11
  chipgame solve -a 2 -b 5 -n 100003
  chipgame solve -a 1 -b 2 -m 5 -n 7 -p 0.1 --digits 50
  chipgame solve --goal at-least -a 0 -b 1 -n 4";

pub const SIMULATE: &str = "\
Examples:
  chipgame simulate -a 2 -b 5 -n 11 --games 1e7 --seed 1
  chipgame simulate -a 2 -b 5 -n 11 --margin 1e-3 --confidence 99%";

pub const REACH: &str = "\
Examples:
  chipgame reach -a 1 -b 2 -n 7
  chipgame reach -a 2 -b 5 -n 11 --to 3,4";

pub const VERIFY: &str = "\
The exit status is 1 if there is a counterexample. Probabilities are compared by
their proven bounds, and by exact fractions where those do not suffice.

Examples:
  chipgame verify --max 30
  chipgame verify corollary-as-printed --max 30
  chipgame verify -n 3..40 --claim 'alice >= 1/2'
  chipgame verify -n 3..40 -a 1 -b n-1 --claim 'rounds == n'";

pub const TABLE: &str = "\
Examples:
  chipgame table -n 3..9 --exact -o odds.tex
  chipgame table -a 2 -b 5 -n 11..99:8 --columns 'n,alice,(alice-1/2)^2*n'
  chipgame table -n 7 --columns a,b,alice,sim_alice --seed 1
  chipgame table -n 8 --pivot a,b --digits 3";

pub const LENGTHS: &str = "\
Examples:
  chipgame lengths -a 2 -b 5 -n 11 --up-to 20
  chipgame lengths --goal at-least -a 0 -b 1 -n 4 --up-to 7 --exact";

pub const FORMULA: &str = "\
The formulas hold for 0 < p < 1, so -p is not used.

Examples:
  chipgame formula -a 1 -b 2 -n 5
  chipgame formula --coins independent --goal at-least -a 1 -b 2 -n 3 -o f.tex";

pub const PLOT: &str = "\
Examples:
  chipgame plot reach -a 1 -b 2 -n 13 -o reach.svg
  chipgame plot odds -a 2 -b 5 -n 11 -p 0..1:1/100 -o curve.png
  chipgame plot odds -n 31 -o map.tex --standalone
  chipgame plot convergence -a 2 -b 5 -n 11 --seed 1 -o convergence.svg
  chipgame plot lengths -a 2 -b 5 -n 11 -o lengths.svg";

pub const EXPORT: &str = "\
Examples:
  chipgame export -a 2 -b 5 -n 11 --to prism
  chipgame export -a 1 -b 2 -n 5 -o chain.dot";

pub const COMPLETIONS: &str = "\
Save the script where your shell looks for completions. For bash that is
~/.local/share/bash-completion/completions/chipgame.

Examples:
  chipgame completions bash";

pub fn with_fields(examples: &str) -> String {
    let names: Vec<_> = FIELDS.iter().map(|field| field.name).collect();
    let syntax = "+ - * / % ^, comparisons, and or not implies iff, gcd lcm min max abs floor ceil \
                  divides(d, x) is_prime. All arithmetic is exact.";
    format!(
        "Fields:\n{}\nExpressions:\n{}\n{examples}",
        paragraph(2, &names.join(" ")),
        paragraph(2, syntax)
    )
}
