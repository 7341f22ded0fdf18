//! What can happen in any finite game, however unlikely it is.

use super::Explorer;
use super::numbering::Numbering;
use crate::context::Context;
use crate::error::Result;
use crate::game::Game;
use crate::process::Focus;

/// An outcome is first looked for among this many positions, and then among twice as many each time.
const FIRST_STAGE: usize = 1 << 10;

impl Game {
    /// The number of positions that play can land on, unless there are more states than `most`.
    pub(crate) fn reachable(&self, most: usize, context: &Context) -> Result<Option<usize>> {
        let focus =
            Focus::on(self.state_variables().into_iter().flat_map(|variable| variable.places));
        Ok(self.graph(&focus, most, context)?.map(|graph| {
            let (mut landed, states) = (Numbering::new(graph.width), graph.chain.len());
            let returns =
                (0..states).any(|state| graph.chain.next_states(state).any(|next| next == 0));
            let in_play = (usize::from(!returns)..states).map(|state| graph.position(state));
            for position in in_play.chain(graph.absorbing.iter().map(|sink| &sink.position[..])) {
                landed.number(position);
            }
            landed.len()
        }))
    }

    /// Whether any play at all has the outcome in this place, unless `most` states do not tell.
    pub(crate) fn can_end_with(
        &self,
        outcome: usize,
        most: usize,
        context: &Context,
    ) -> Result<Option<bool>> {
        let Self::Custom(game) = self else {
            let graph = self.graph(&Focus::default(), most, context)?;
            return Ok(
                graph.map(|graph| graph.absorbing.iter().any(|sink| sink.outcome == outcome))
            );
        };
        let (mut explorer, mut stage) =
            (Explorer::new(game, &Focus::default(), context), FIRST_STAGE);
        loop {
            let is_closed = explorer.close(stage.min(most), context)?;
            if is_closed || explorer.has_met(outcome) {
                return Ok(Some(explorer.has_met(outcome)));
            } else if explorer.exceeds(most) {
                return Ok(None);
            }
            stage *= 2;
        }
    }
}
