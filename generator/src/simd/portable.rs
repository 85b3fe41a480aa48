//! The quantised product in plain Rust, for any processor and as the others' reference.
//!
//! It unpacks a panel to plain rows of 16-bit integers, whose dot products compilers vectorise.

use super::{BLOCK, Block, Line, PANEL, Tile, lines_per_block};

pub(super) fn multiply<const BITS: usize>(panel: &[Line], inputs: &[Block], tiles: &mut [Tile]) {
    let blocks = panel.len() / lines_per_block(BITS);
    tiles.fill([0.0; PANEL]);
    let (mut weights, mut scales, mut sums) = ([[0; BLOCK]; PANEL], [0.0; PANEL], [0; PANEL]);
    for (index, lines) in panel.chunks_exact(lines_per_block(BITS)).enumerate() {
        unpack::<BITS>(lines, &mut weights, &mut scales);
        for (tile, block) in tiles.iter_mut().zip(inputs[index..].iter().step_by(blocks)) {
            dots(&weights, &block.values.map(i16::from), &mut sums);
            for ((total, sum), scale) in tile.iter_mut().zip(sums).zip(scales) {
                *total += (sum + block.correction) as f32 * (scale * block.scale);
            }
        }
    }
}

#[inline(never)]
fn unpack<const BITS: usize>(lines: &[Line], weights: &mut [[i16; BLOCK]; PANEL], scales: &mut Tile) {
    for (output, (weights, scale)) in weights.iter_mut().zip(scales).enumerate() {
        let (half, lane) = (output / 16, output % 16);
        let bits = u16::from_le_bytes(lines[0].as_chunks().0[2 * lane + half]);
        *scale = f32::from_bits(u32::from(bits) << 16);
        let mut bytes = [[0u8; 4]; BLOCK / 4];
        for (group, bytes) in bytes.iter_mut().enumerate() {
            *bytes = lines[1 + if BITS == 8 { 2 * group + half } else { group }].as_chunks().0[lane];
        }
        for (weight, byte) in weights.iter_mut().zip(bytes.as_flattened()) {
            *weight = i16::from(if BITS == 8 { *byte } else { (byte >> (4 * half)) & 15 });
        }
    }
}

#[inline(never)]
fn dots(weights: &[[i16; BLOCK]; PANEL], inputs: &[i16; BLOCK], sums: &mut [i32; PANEL]) {
    for (sum, weights) in sums.iter_mut().zip(weights) {
        // One output at a time, or the compiler gathers across outputs instead.
        let terms = std::hint::black_box(weights).iter().zip(inputs);
        *sum = terms.map(|(weight, input)| i32::from(*weight) * i32::from(*input)).sum();
    }
}
