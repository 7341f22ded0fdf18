//! The methods by name, and what each is for.

use strum::{Display, VariantArray};

/// A way to solve a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Fractions, in integer arithmetic throughout.
    Exact,
    /// LU decomposition in nalgebra's dense blocks, for small games and for chains that mix slowly.
    Dense,
    /// Forward propagation of the distribution, for large games and independent players.
    Front,
    /// GTH elimination, which never subtracts, for thin chains, extreme probabilities and very long
    /// games.
    Eliminate,
    /// One rare toss at a time, for large games of multiples with one extreme coin.
    Cycles,
    /// Gauss-Seidel sweeps over the whole chain, checked by the residual, for joint moves.
    Iterate,
    /// Circulant-preconditioned BiCGStab, checked by the residual, for slow games of
    /// multiples with one coin or one player.
    Laps,
    /// A spectral expansion of each player's hitting time, checked against the rules, for long
    /// games of independent players.
    Waves,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Whether it takes any chain, and so suits `rules` and the lists of positions.
    pub(super) fn is_for_chains(self) -> bool {
        matches!(self, Self::Exact | Self::Dense | Self::Eliminate | Self::Iterate)
    }
}
