//! What can happen in any finite game, however unlikely it is.

use super::numbering::Numbering;
use super::{Explorer, Graph, Search};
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
        let graph = match self {
            Self::BuiltIn(model) => {
                Graph::of(model, &Search { last_positions: true, ..Search::up_to(most) }, context)?
            }
            Self::Custom(game) => Graph::whole(game, &focus, most, context)?,
        };
        Ok(graph.map(|graph| {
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
        let mut explorer = match self {
            Self::BuiltIn(model) => {
                let graph = Graph::of(model, &Search::up_to(most), context)?;
                return Ok(
                    graph.map(|graph| graph.absorbing.iter().any(|sink| sink.outcome == outcome))
                );
            }
            Self::Custom(game) => Explorer::new(game, &Focus::default(), context),
        };
        let mut stage = FIRST_STAGE.min(most);
        while !explorer.close(stage, context)?
            && !explorer.has_met(outcome)
            && !explorer.exceeds(most)
        {
            stage = most.min(2 * stage);
        }
        Ok((explorer.is_closed() || explorer.has_met(outcome)).then(|| explorer.has_met(outcome)))
    }
}
