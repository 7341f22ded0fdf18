//! The equations for the expected visits, ordered so that most are solved by one sweep.
//!
//! Each position is a cell with `diagonal * x = sum of weight * x[source] + rhs`, and one source
//! for each move. The cut is the cells with a source that comes later in the order. Given
//! their values, every other cell follows from earlier ones.

use super::order::Order;
use crate::chain::{Chain, Target};
use crate::game::{Bias, Game, Move, Player, Position, START};

/// A cell that is always 0: the source where a move has none.
pub const NOWHERE: u32 = 0;

pub struct System {
    /// The moves that change the position.
    pub moves: Vec<Move>,
    /// The move that does not, if any. It lowers the diagonal.
    pub standstill: Option<Move>,
    /// Cells `1..=cut` are the cut. The others follow in the order of the sweep.
    pub cut: usize,
    /// The number of cells, `NOWHERE` included.
    pub cells: usize,
    pub start: usize,
    /// An estimate of the entries in the cut's factors. In a thin chain they form a band.
    pub cut_entries: f64,
    sources: Vec<u32>,
    /// The cells and moves that win for Alice. If `mirrored`, those that land on (0,0).
    pub exits: Vec<(usize, usize)>,
    /// Whether a cell stands for both (x,y) and (y,x).
    pub mirrored: bool,
    /// The cells that stand for one position even so.
    pub unpaired: Vec<usize>,
}

/// Whether swapping the players leaves the chain as it is. That halves the cells and the digits.
pub fn has_mirror(game: &Game) -> bool {
    game.has_paper_rules() && game.m() == game.n() && game.p() == Bias::FAIR
}

/// All positions that differ from the start by swapping heads for tails.
///
/// A search that begins with them moves backwards only into them. If the chain is not thin, that
/// is a smaller cut than a search from the start alone finds, and its rows are contiguous.
fn first_row(game: &Game) -> Vec<Position> {
    let period = game.walks()[0].period;
    let suits = game.has_paper_rules() && !game.p().is_certain() && period <= game.m() + game.n();
    if !suits || period * period > 8 * game.most_positions() {
        return Vec::new();
    }
    let gain = (game.b() - game.a()) as u32;
    let swap = Move { alice: gain, bob: game.n() as u32 - gain, heads: 0, tails: 0 };
    let row = std::iter::successors(Some(START), |&position| Some(game.after(position, swap)));
    row.take(period as usize).filter(|&position| game.winner(position).is_none()).collect()
}

impl System {
    pub fn new(game: &Game, mirrored: bool) -> Self {
        let key = |(x, y): Position| if mirrored && x > y { (y, x) } else { (x, y) };
        let chain =
            Chain::explore(game, &first_row(game), key, |_, _| true).expect("no limit is set");
        let (standstill, moves): (Vec<Move>, Vec<Move>) =
            chain.moves.iter().partition(|step| step.alice + step.bob == 0);
        let moving = |state| chain.targets(state).skip(standstill.len()).enumerate();

        let Order { states, in_cut, cut, span } = Order::best(game, &chain);
        let (mut last_cell, mut cell_of) = ([cut, 0], vec![0; chain.len()]);
        for state in states.into_iter().map(|state| state as usize) {
            let last = &mut last_cell[usize::from(in_cut[state])];
            *last += 1;
            cell_of[state] = *last;
        }

        let cells = chain.len() + 1;
        let mut sources = vec![NOWHERE; cells * moves.len()];
        let (mut exits, mut unpaired) = (Vec::new(), Vec::new());
        for (state, &(x, y)) in chain.positions.iter().enumerate() {
            let cell = cell_of[state];
            let copies = if mirrored && x != y { 2 } else { 1 };
            unpaired.extend((mirrored && x == y).then_some(cell));
            for (index, target) in moving(state) {
                let landing = game.after((x, y), moves[index]);
                match target {
                    Target::State(next) => {
                        let sources = &mut sources[cell_of[next] * moves.len()..];
                        if landing == chain.positions[next] {
                            sources[index] = cell as u32;
                        }
                        if mirrored && (landing.1, landing.0) == chain.positions[next] {
                            sources[1 - index] = cell as u32;
                        }
                    }
                    Target::Win(Player::Alice) if !mirrored || landing == START => {
                        exits.extend(std::iter::repeat_n((cell, index), copies));
                    }
                    Target::Win(_) => {}
                }
            }
        }
        let (standstill, start) = (standstill.first().copied(), cell_of[0]);
        let band = if moves.len() > 2 { 2 * span * cut } else { 8 * (cells + cut) };
        let cut_entries = (cut * cut).min(band) as f64;
        Self {
            moves,
            standstill,
            cut,
            cells,
            start,
            cut_entries,
            sources,
            exits,
            mirrored,
            unpaired,
        }
    }

    /// The cell from which each move leads to `cell`.
    #[inline(always)]
    pub fn sources(&self, cell: usize) -> &[u32] {
        &self.sources[cell * self.moves.len()..][..self.moves.len()]
    }
}
