use super::choose::{EXTRA_SUM_BITS, SumPlanes};
use super::field::BitSlicedField;
use super::plane::{MAX_BLOCK_COUNT, Plane};
use super::tie_break::TileRng;
use super::tile::{Field, Tile};

/// What a thread needs during a tick and can forget afterwards.
pub(super) struct Scratch {
    /// Lowest bit first.
    pub sums: Vec<SumPlanes>,
    /// Countdown, hunger, id and mark after the move.
    pub moved: [BitSlicedField; 4],
    /// First the directions chosen and the sides that claim a square; later each pair's sites.
    pub options: Box<[[Plane; 4]; 2]>,
    pub bare: Box<Plane>,
    pub mature: Box<Plane>,
    pub free: Box<Plane>,
    /// The strip and the row of each block that awaits a draw.
    pub pending_blocks: Box<[(u8, u8); MAX_BLOCK_COUNT]>,
    pub rng: Box<TileRng>,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            sums: Vec::new(),
            moved: Default::default(),
            options: Box::new([const { [Plane::EMPTY; 4] }; 2]),
            bare: Box::new(Plane::EMPTY),
            mature: Box::new(Plane::EMPTY),
            free: Box::new(Plane::EMPTY),
            pending_blocks: Box::new([(0, 0); MAX_BLOCK_COUNT]),
            rng: Box::new(TileRng::EMPTY),
        }
    }

    pub fn fit(&mut self, tile: &Tile) {
        let sum_depth = tile[Field::Food].planes.len() + EXTRA_SUM_BITS;
        self.sums.resize_with(sum_depth, || SumPlanes { row: Plane::EMPTY, column: Plane::EMPTY });
        for (moved, field) in self.moved.iter_mut().zip(&tile.fields[Field::Countdown as usize..]) {
            moved.resize(field.planes.len());
        }
    }
}
