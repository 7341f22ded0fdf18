//! The probability of each total of a roll such as `2*d6 + 4d6kh3`.

use dashu_base::BitTest;
use dashu_int::UBig;

use crate::error::{Error, Result};
use crate::expr::{Binary, Form, Lookup, Node, Pool, Type, check_limit};
use crate::model::{Die, Draw};

/// Unlike dice are combined face by face. This many products of a word take about a second.
const MAX_PRODUCTS: usize = 5_000_000;
/// Keeping some dice of a pool takes about a second at this many products of a word.
const MAX_KEEPING: f64 = 3e7;
/// The most bits in the number of ways in which such a pool can fall.
const MAX_POOL_BITS: f64 = 65_536.0;

impl<N> Node<N> {
    pub(super) fn die(&self, lookup: &mut Lookup<N>) -> Result<Die> {
        // Adding nothing checks that the faces are within the limit on chips.
        let die = self.totals(lookup, &mut 0).and_then(|totals| Die(totals).plus(0));
        die.map_err(|error| self.placed(error))
    }

    fn totals(&self, lookup: &mut Lookup<N>, products: &mut usize) -> Result<Draw> {
        match &self.form {
            _ if self.kind != Type::Dice => Ok(certain(self.whole(lookup)?)),
            Form::Pool(pool, parts) => pool.totals(parts, lookup),
            Form::Binary(binary, pair) => {
                let left = pair[0].totals(lookup, products)?;
                combine(*binary, &left, &pair[1].totals(lookup, products)?, products)
            }
            Form::Unary(unary, roll) => {
                let change = |_, total| unary.on_word(total).unwrap_or(i64::MAX);
                Ok(roll.totals(lookup, products)?.mapped(change))
            }
            _ => unreachable!("the parser lets dice into no other form"),
        }
    }
}

fn certain(total: i64) -> Draw {
    Draw::new(0..1, &[total], &[UBig::ONE])
}

fn combine(binary: Binary, left: &Draw, right: &Draw, products: &mut usize) -> Result<Draw> {
    if left.len() > 1 && right.len() > 1 {
        let words = 1 + (left.total.bit_len() + right.total.bit_len()) / 64;
        *products = products.saturating_add(left.len().saturating_mul(right.len() * words));
    }
    let limit = "unlike dice can be added up to a limit of 5 million pairs of faces; choose smaller \
                 ones, or write equal ones as 2d6";
    check_limit(*products <= MAX_PRODUCTS, limit)?;
    let both = Draw::together(&[left.clone(), right.moved_to(1)]);
    let total = |faces: &[i64]| match binary.on_words(faces[0], faces[1]) {
        Some(total) => Ok(total),
        None if faces[1] == 0 => Err(Error::invalid("division by zero")),
        None => Err(Error::invalid("overflow: a face must lie within ±10^9")),
    };
    Ok(Draw::new(0..1, &both.outcomes().map(total).collect::<Result<Vec<_>>>()?, &both.weights))
}

impl Pool {
    fn totals<N>(self, parts: &[Node<N>], lookup: &mut Lookup<N>) -> Result<Draw> {
        let (count, sides) = (parts[0].whole(lookup)?, parts[1].whole(lookup)?);
        let kept = parts.get(2).map_or(Ok(count), |kept| kept.whole(lookup))?;
        let totals = match kept {
            _ if count < 0 || sides < 0 => {
                return Err(Error::no_game(format!("{count}d({sides}) needs positive numbers")));
            }
            0 if count == 0 => certain(0),
            _ if kept == count || sides == 0 => Die::sum(count as u64, sides as u64)?.0,
            _ if !(1..count).contains(&kept) => {
                return Err(Error::no_game(format!("of {count} dice, {kept} cannot be kept")));
            }
            _ if self.keeps_lowest => {
                highest(count, sides, kept)?.mapped(|_, total| kept * (sides + 1) - total)
            }
            _ => highest(count, sides, kept)?,
        };
        Ok(if self.is_fudge { totals.mapped(|_, total| total - 2 * kept) } else { totals })
    }
}

/// The sum of the `kept` highest of `count` dice.
///
/// The faces are dealt out from the highest down. `ways[j][s]` counts the ways in which `j` dice,
/// fewer than are kept, lie above the present face with the sum `s`. It takes about
/// sides^2 kept^3 / 6 products.
fn highest(count: i64, sides: i64, kept: i64) -> Result<Draw> {
    let (bits, [s, k]) = (count as f64 * (sides as f64).log2(), [sides as f64, kept as f64]);
    let words = 1.0 + bits / 64.0;
    let work = s * s * (k.powi(3) - k) / 6.0 * words + s * k * k * (10.0 + words * words);
    let limit = "is past the limit, about 50 of 100d20; roll or keep fewer";
    if bits > MAX_POOL_BITS || work > MAX_KEEPING {
        return Err(Error::too_large(format!("keeping {kept} of {count}d{sides} {limit}")));
    }
    let [count, sides, kept] = [count, sides, kept].map(|x| x.try_into().unwrap_or(usize::MAX));
    let mut totals = vec![UBig::ZERO; kept * sides + 1];
    let mut ways: Vec<_> =
        (0..kept).map(|above| vec![UBig::from(above == 0); above * sides + 1]).collect();
    for face in (1..=sides).rev() {
        for above in (0..kept).rev() {
            let (left, wanted) = (count - above, kept - above);
            let (fewer, more) = ways.split_at_mut(above + 1);
            let sums = || fewer[above].iter().enumerate().filter(|(_, ways)| !ways.is_zero());
            // Of all the ways to stay at or below this face, those that do not fill the kept dice go on.
            let (mut filling, mut choices) = (UBig::from(face).pow(left), UBig::ONE);
            for here in 0..wanted {
                filling -= &choices * UBig::from(face - 1).pow(left - here);
                if here > 0 {
                    let more = &mut more[here - 1];
                    sums().for_each(|(sum, ways)| more[sum + here * face] += ways * &choices);
                }
                choices = choices * (left - here) / (here + 1);
            }
            sums().for_each(|(sum, ways)| totals[sum + wanted * face] += ways * &filling);
        }
    }
    Ok(Draw::new(0..1, &(0..totals.len() as i64).collect::<Vec<_>>(), &totals))
}
