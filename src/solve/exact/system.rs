//! The equations for the expected visits, ordered so that most are solved by one sweep.
//!
//! Each position is a cell with `diagonal * x = sum of weight * x[source] + rhs`, and one source
//! for each move. The cut is the cells with a source that the search found later than them. Given
//! their values, every other cell follows from earlier ones.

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

        let mut in_cut = vec![false; chain.len()];
        for state in 0..chain.len() {
            for (_, target) in moving(state) {
                if let Target::State(next) = target {
                    in_cut[next] |= next <= state;
                }
            }
        }
        let cut = in_cut.iter().filter(|&&in_cut| in_cut).count();
        let mut last_cell = [cut, 0];
        let number = |&in_cut: &bool| {
            last_cell[usize::from(in_cut)] += 1;
            last_cell[usize::from(in_cut)]
        };
        let cell_of: Vec<usize> = in_cut.iter().map(number).collect();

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
        Self { moves, standstill, cut, cells, start, sources, exits, mirrored, unpaired }
    }

    /// The cell from which each move leads to `cell`.
    #[inline(always)]
    pub fn sources(&self, cell: usize) -> &[u32] {
        &self.sources[cell * self.moves.len()..][..self.moves.len()]
    }

    /// An estimate of the entries in the cut's factors. In a thin chain they form a band.
    pub fn cut_entries(&self) -> f64 {
        (self.cut as f64).powi(2).min(8.0 * (self.cells + self.cut) as f64)
    }
}
