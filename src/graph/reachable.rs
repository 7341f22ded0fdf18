//! What can happen in any finite game, however unlikely it is.

use super::numbering::Numbering;
use super::{AbsorbingState, Explorer};
use crate::context::Context;
use crate::error::Result;
use crate::game::Game;
use crate::process::Focus;

/// An outcome is first looked for among this many positions, and then among twice as many each time.
const FIRST_STAGE: usize = 1 << 10;

impl Game {
    /// The number of positions that play can land on, unless there are more states than `most`.
    pub(crate) fn reachable(&self, most: usize, context: &Context) -> Result<Option<usize>> {
        let focus = Focus::on(self.state_variables().into_iter().flat_map(|own| own.places));
        let Some(graph) = self.graph(&focus, most, context)? else { return Ok(None) };
        let (mut landed, states) = (Numbering::new(graph.width), graph.chain.len());
        let returns = (0..states).any(|state| graph.chain.next_states(state).any(|next| next == 0));
        let in_play = (usize::from(!returns)..states).map(|state| graph.position(state));
        for position in in_play.chain(graph.absorbing.iter().map(|sink| &sink.position[..])) {
            landed.number(position);
        }
        Ok(Some(landed.len()))
    }

    /// Whether any play at all has the outcome in this place, unless `most` states do not tell.
    pub(crate) fn can_end_with(
        &self,
        outcome: usize,
        most: usize,
        context: &Context,
    ) -> Result<Option<bool>> {
        let has_it = |sinks: &[AbsorbingState]| sinks.iter().any(|sink| sink.outcome == outcome);
        let (focus, mut stage) = (&Focus::default(), FIRST_STAGE);
        let Self::Custom(game) = self else {
            return Ok(self.graph(focus, most, context)?.map(|graph| has_it(&graph.absorbing)));
        };
        let mut explorer = Explorer::new(game, focus, context);
        while !explorer.close(stage.min(most), context)? && !has_it(&explorer.absorbing) {
            if explorer.exceeds(most) {
                return Ok(None);
            }
            stage *= 2;
        }
        Ok(Some(has_it(&explorer.absorbing)))
    }
}
