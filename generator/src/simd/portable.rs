//! The quantised product in plain Rust, for any processor and as the others' reference.

use super::{Block, Line, PANEL, Tile, lines_per_block};

pub(super) fn multiply<const BITS: usize>(panel: &[Line], inputs: &[Block]) -> Tile {
    let mut tile = [0.0; PANEL];
    for (lines, block) in panel.chunks_exact(lines_per_block(BITS)).zip(inputs) {
        // A sum for each byte of a line keeps the inner loop free of shuffles, so it vectorises.
        let mut sums = [[0i32; 64]; 2];
        for (group, four) in block.values.as_chunks::<4>().0.iter().enumerate() {
            let repeated: [i16; 64] = bytemuck::cast([four.map(i16::from); 16]);
            for (half, sums) in sums.iter_mut().enumerate() {
                let line = &lines[1 + if BITS == 8 { 2 * group + half } else { group }];
                for ((sum, byte), input) in sums.iter_mut().zip(line).zip(repeated) {
                    let weight = if BITS == 8 { *byte } else { (byte >> (4 * half)) & 15 };
                    *sum += i32::from(i16::from(weight) * input);
                }
            }
        }
        let scales = lines[0].as_chunks::<2>().0;
        for (output, total) in tile.iter_mut().enumerate() {
            let (half, lane) = (output / 16, output % 16);
            let sum = block.correction + sums[half][4 * lane..][..4].iter().sum::<i32>();
            let scale = f32::from_bits(u32::from(u16::from_le_bytes(scales[2 * lane + half])) << 16);
            *total += sum as f32 * (scale * block.scale);
        }
    }
    tile
}
