//! What the AVX2 and AVX-512 kernels share.

use std::array::from_fn;

use super::{Block, Line, Tile, lines_per_block};

/// How far ahead of its reading a kernel asks for weights, in lines. Decoding reads each weight
/// once a step, so it runs at the speed of memory.
pub(super) const PREFETCH_LINES: usize = 64;

/// A product with a fixed number of rows, whose sums stay in registers.
pub(super) trait Kernel: Copy {
    fn multiply<const BITS: usize, const ROWS: usize>(self, panel: &[Line], rows: [&[Block]; ROWS]) -> [Tile; ROWS];
}

pub(super) fn multiply<const BITS: usize>(kernel: impl Kernel, panel: &[Line], inputs: &[Block], tiles: &mut [Tile]) {
    // Four rows keep the multipliers busy and still fit the registers.
    let blocks = panel.len() / lines_per_block(BITS);
    for (inputs, tiles) in inputs.chunks(4 * blocks).zip(tiles.chunks_mut(4)) {
        let row = |row: usize| &inputs[row * blocks..][..blocks];
        match tiles.len() {
            1 => tiles.copy_from_slice(&kernel.multiply::<BITS, 1>(panel, from_fn(row))),
            2 => tiles.copy_from_slice(&kernel.multiply::<BITS, 2>(panel, from_fn(row))),
            3 => tiles.copy_from_slice(&kernel.multiply::<BITS, 3>(panel, from_fn(row))),
            _ => tiles.copy_from_slice(&kernel.multiply::<BITS, 4>(panel, from_fn(row))),
        }
    }
}

/// The four inputs of a group, as one lane.
#[inline(always)]
pub(super) fn four(block: &Block, group: usize) -> i32 {
    bytemuck::cast(block.values.as_chunks::<4>().0[group])
}
