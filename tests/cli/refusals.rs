//! Bad input and input past a limit: status 2, no output, and a message that names the cause.

use super::*;

const REFUSED: &str = "
solve -a 5 -b 2 -n 11                                  | -a (5) must be less than -b (2)
solve -a 2 -b 11 -n 11                                 | lower -b or raise -n
solve -a 2 -b 5 -m 4 -n 11                             | lower -b or raise -m
solve -a 0 -b 5 -n 11                                  | needs --goal at-least
solve -a -1 -b 5 -n 11                                 | needs --goal at-least
solve -a 1.5 -b 5 -n 11                                | -a: give a whole number
solve -a 2 -b 5                                        | -n is missing
solve -a 2 -b 5 -n 7.5                                 | -n: give a whole number
solve -a 2 -b 5 -n 3..20                               | ranges are for 'table'
solve -a 2 -b 5 -n 1000000001                          | -n must be from 1 to 10^9
solve -a 2 -b 5 -n 1e30                                | too large
solve -a 2 -b 5 -n 1e999999999                         | exponent
solve -a 0 -b 1 -n 0 --goal at-least                   | -n must be from 1
solve -a 2 -b 5 -n 11 -p 1.5                           | -p must be from 0 to 1
solve -a 2 -b 5 -n 11 -p -0.1                          | -p must be from 0 to 1
solve -a 2 -b 5 -n 11 -p 1/0                           | -p: division by zero
solve -a 2 -b 5 -n 11 -p 0,3                           | use a point
solve -a 2 -b 5 -n 11 -p nan                           | not a number
solve -a 2 -b 5 -n 11 -p 1e-31                         | above 10^30
solve -a 2 -b 5 -n 11 --exact --float                  | cannot be used with
solve -a 2 -b 5 -n 11 --tolerance 1e-17                | use --exact
solve -a 2 -b 5 -n 11 --tolerance -1                   | --tolerance must be a positive
solve -a 2 -b 5 -n 11 --time-limit 0                   | positive number of seconds
solve -a 2 -b 5 -n 11 --digits 10001                   | from 0 to 10000
solve -a 2 -b 5 -n 11 --threads 0                      | from 1 to 1024
solve -a 2 -b 5 -n 11 --label 'a}b'                    | use letters
solve -a 2 -b 5 -n 10007 --method dense                | holds up to 5 million positions
solve -a 2 -b 5 -n 100003 --method eliminate           | leave --method out
solve -a 2 -b 5 -n 11 --goal at-least --method cycles  | paper's rules
solve -a 2 -b 5 -n 100003 --exact                      | leave out --exact
solve -a 1 -b 2 -n 1e9 --goal at-least --exact         | leave out --exact
solve -a 2 -b 5 -n 100003 --digits 30                  | fewer --digits
solve -a 314159 -b 777777 -n 1e9 --coins independent   | give --time-limit
solve --steps d6 -n 9                                  | --goal at-least for a race to the target, or --goal multiple
solve --steps 1000000d1000000 --goal at-least -n 9     | limit
solve --steps 1..1e9 --goal at-least -n 9              | limit of 4 million
solve --steps 1@0,2@0 --goal at-least -n 9             | no outcome with a weight above 0
solve --steps 1@-1,2 --goal at-least -n 9              | gives 1 the weight -1
solve --steps d0 --goal at-least -n 9                  | 1d0
solve --moves '(1,2) (3)' --goal at-least -n 9         | (3) beside (1,2)
solve --moves 1,2 --goal at-least -n 9                 | in brackets
solve --steps d6 --goal at-least -n 9 -p 1/3           | -p is given and never used
solve --steps d6 --goal at-least -n 9 --let k=2        | --let k is given and never used
table --steps d6 --goal at-least -n 9 --let k=1..3     | --let k is given and never used
solve --steps d6 --goal at-least -n 9 --targets 3,4    | -n is given and never used
solve --steps da --goal at-least -n 9                  | -a is used and has no value
solve --steps d6 --goal at-least -n 9 --let tie=2      | already has a meaning
solve --steps d6 --goal at-least -n 9 --players 7      | from 1 to 6
solve --steps d6 --steps d8 --players 3 --goal at-least -n 9 | --players is 3, and --steps is for 2
solve --steps d6 --goal at-least -n 9 --start 9        | at or past the target
solve --steps d6 --goal at-least --targets 3,4 --players 3 | --targets has 2 numbers
solve --steps d6 --goal multiple -n 9 --floor 0        | --goal at-least only
solve --steps d6 --goal multiple -n 9 --coins shared   | cannot be used with
solve -a 1 -b 2 -n 9 --players 3                       | --coins independent
solve --steps -1,1 --goal at-least -n 1 --exact        | --exact
reach --steps d6 --goal multiple -n 9                  | paper's rules alone
matrix -a 2 -b 5 -n 101                                | up to 2,000 states
positions --steps -1,2 --goal at-least -n 3            | --floor
endings -a 1 -b 2 -n 5 --columns alice                 | 'endings' has alice_chips
formula --steps 1@abs(p),2@2 --goal at-least -n 3      | whole powers
formula --steps 1,ceil(p) --goal at-least -n 3         | weights only
table -n 9 --descending                                | --sort
table -n 9 --limit 0                                   | --limit
verify -n 9 --claim '2a<n'                             | write 2*a
verify -n 7 --claim 'sqrt(n)^2 == n'                   | too close to call
verify -n 3..9 --claim 'alice(n = n-1) > 0'            | undefined
simulate -a 2 -b 5 -n 11 --games 0                     | --games must be from 1
simulate -a 2 -b 5 -n 11 --games 1e16                  | --games must be from 1 to 10^15
simulate -a 2 -b 5 -n 11 --margin 0                    | --margin must lie
simulate -a 2 -b 5 -n 11 --margin 1e-9                 | widen it
simulate -a 2 -b 5 -n 11 --confidence 95               | 0.95 or 95%
simulate -a 2 -b 5 -n 11 --seed 1e20                   | too large
simulate -a 0 -b 1 -n 1 -p 0.9999999999999 --goal at-least --coins independent | too long to play
reach -a 2 -b 5 -n 11 --to 11,0                        | off the grid
reach -a 2 -b 5 -n 11 --to 3                           | two numbers
reach -a 2 -b 5 -n 100003                              | choose smaller -m and -n
reach -a 2 -b 5 -n 11 --coins independent              | paper's rules alone
verify                                                 | give --max
verify --max 2                                         | --max must be from 3
verify theorem-9 --max 9                               | theorem-1.1
verify --max 9 --goal at-least                         | its rules alone
verify --claim 'n > 2'                                 | -n is missing
verify -n 2 --claim 'n > 2'                            | hold no game
verify -n 3..9 --where 'n > 9' --claim 'n > 2'         | passes --where
verify -n 3..9 --claim 'alcie > 0'                     | did you mean 'alice'
verify -n 3..9 --claim 'n + 1'                         | must be a condition
verify -n 3..9 --claim 'a/(n-5) != 9'                  | (1,2,5,5): division by zero
verify -n 3..9 --claim 'n^n^n^n > 0'                   | (1,2,3,3): overflow
verify -n 5 -p 0 --claim bob_can_win_by_theorem        | undefined
verify -n 5 --claim 'sim_alice > 0'                    | simulated
verify -a 2 -b 5 -n 20011 --claim 'alice + bob == 1'   | too large for fractions
table -n 3..9 --shard 0/4                              | K from 1 to N
table -n 3..9 --shard 5/4                              | K from 1 to N
table -n 3..9 --pivot a,b                              | same cell as (a,b,m,n) = (1,2,3,3)
table -n 9 --pivot a                                   | a row and a column
table -n 9 --pivot a,b --columns alice,bob             | just one
table -n 9 --columns a,a                               | twice
table -n 9 --columns 'alice as P(A)'                   | quoted text
table -n 9 -o odds.xlsx                                | cannot be a .xlsx file
table -n 010,007                                       | a comma separates values
table -n 9 --goal at-least                             | both -a and -b
lengths -a 2 -b 5 -n 11 --up-to 0                      | error: --up-to must be from 1
lengths -a 2 -b 5 -n 11 --up-to 1e7 --exact            | lower --up-to
formula -a 2 -b 5 -n 1e9                               | up to 1000 positions
export -a 2 -b 5 -n 11                                 | --to is missing
export -a 2 -b 5 -n 100003 --to mtx                    | --to prism
";

#[test]
fn each_refusal_names_its_cause() {
    for (arguments, cause) in REFUSED.trim().lines().map(|line| line.split_once(" | ").unwrap()) {
        let ran = run(arguments);
        assert_eq!((ran.status, ran.out.as_str()), (2, ""), "{arguments}");
        assert_contains(&ran.err, cause);
    }
}

#[test]
fn an_unknown_vector_level_is_refused() {
    let ran = finish(command("solve -a 1 -b 2 -n 7").env("CHIPGAME_SIMD", "avx9"));
    assert_eq!(ran.status, 2);
    assert_contains(&ran.err, "portable");
}

#[cfg(target_os = "linux")]
#[test]
fn threads_that_cannot_start_are_a_refusal() {
    for work in ["simulate -a 1 -b 2 -n 5 --games 1e9", "table -n 3..60"] {
        let script = format!("ulimit -v 200000; exec \"$0\" {work} --threads 1024");
        let ran = finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_chipgame")]));
        assert_eq!(ran.status, 2, "{work}: {}", ran.err);
        assert_contains(&ran.err, "lower --threads");
    }
}
