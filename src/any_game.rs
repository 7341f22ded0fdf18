pub use crate::game::Game as AnyGame; // TEMPORARY
use crate::model::{Die, Draw, Model};

// TEMPORARY: for tests/cli/input.rs.
#[doc(hidden)]
impl Model {
    pub fn dice(&self) -> Option<Vec<Die>> {
        self.draws().iter().map(|draw| Some(Die(draw.moved_to(0)))).collect()
    }

    pub fn moves(&self) -> Option<Vec<&[i64]>> {
        self.draws().first().map(Draw::outcomes).map(Iterator::collect)
    }
}
