//! An exact number. Nearly all are small whole numbers, which cost next to nothing this way.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use dashu_ratio::RBig;

use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash, derive_more::Display)]
pub enum Number {
    Small(i64),
    /// Any number that is not `Small`.
    Other(Arc<RBig>),
}

impl Number {
    pub fn ratio(&self) -> Cow<'_, RBig> {
        match self {
            Self::Small(number) => Cow::Owned((*number).into()),
            Self::Other(number) => Cow::Borrowed(number),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.ratio().is_int()
    }

    #[inline]
    pub fn to_i64(&self) -> Result<i64> {
        match self {
            Self::Small(number) => Ok(*number),
            Self::Other(number) if number.is_int() => {
                Err(Error::invalid("it is too large; give a smaller number"))
            }
            Self::Other(_) => Err(Error::no_game("give a whole number")),
        }
    }

    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        if let (Self::Small(x), Self::Small(y)) = (self, other)
            && let Some(sum) = x.checked_add(*y)
        {
            return Self::Small(sum);
        }
        (&*self.ratio() + &*other.ratio()).into()
    }
}

impl From<RBig> for Number {
    fn from(number: RBig) -> Self {
        match i64::try_from(number.numerator()) {
            Ok(small) if number.is_int() => Self::Small(small),
            _ => Self::Other(Arc::new(number)),
        }
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Small(x), Self::Small(y)) => x.cmp(y),
            _ => self.ratio().cmp(&other.ratio()),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
