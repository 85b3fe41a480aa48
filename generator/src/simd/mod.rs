//! The inner loops, with vector instructions chosen at run time.
//!
//! Every instruction set does the same float operations in the same order and never fuses a
//! multiply with an add, so all of them give the same bits.
//!
//! # Layout of quantised weights
//!
//! A *panel* holds [`PANEL`] outputs. For each block of [`BLOCK`] inputs it has, in 64-byte lines:
//!
//! - one line of 32 bf16 scales, those of outputs `i` and `16 + i` side by side;
//! - for each 4 inputs, 4 bytes for each of 16 outputs. At 8 bits a line for outputs 0 to 15 is
//!   followed by one for 16 to 31. At 4 bits one line holds both, in its low and high nibbles.
//!
//! A weight is stored plus `2^(bits - 1)`, because the multiply instructions want one unsigned side.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub(crate) mod math;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::LazyLock;

/// Inputs that share a scale.
pub(crate) const BLOCK: usize = 32;
/// Outputs that are computed together.
pub(crate) const PANEL: usize = 32;

/// A cache line of weights.
pub(crate) type Line = [u8; 64];
/// A panel's outputs for one row of input.
pub(crate) type Tile = [f32; PANEL];

/// Lines that a block of a panel takes.
pub(crate) const fn lines_per_block(bits: usize) -> usize {
    1 + 2 * bits
}

/// A block of quantised inputs.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Block {
    /// From -127 to 127.
    pub values: [i8; BLOCK],
    pub scale: f32,
    /// Minus the sum of the values, times the offset of the stored weights, which it cancels.
    pub correction: i32,
}

/// An instruction set that this processor is known to have.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
}

impl Isa {
    /// The best set, or the one that `TAGWEAVE_SIMD` names.
    pub(crate) fn chosen() -> Self {
        static CHOSEN: LazyLock<Isa> = LazyLock::new(|| {
            let available = Isa::available();
            let best = available[available.len() - 1];
            let Ok(name) = std::env::var("TAGWEAVE_SIMD") else { return best };
            available.into_iter().find(|isa| isa.name() == name).unwrap_or_else(|| {
                tracing::warn!("TAGWEAVE_SIMD={name} is not available, so {} is used", best.name());
                best
            })
        });
        *CHOSEN
    }

    /// From the slowest to the fastest.
    pub(crate) fn available() -> Vec<Self> {
        let found = [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
        ];
        found.into_iter().flatten().collect()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
        }
    }

    /// Lets the compiler use this set for `work`, which must be marked `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn vectorise<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Portable => work(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(isa) => isa.vectorise(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(isa) => isa.vectorise(work),
        }
    }

    /// Multiplies a panel of `BITS`-bit weights with `inputs`, which hold a row for each tile.
    pub(crate) fn multiply<const BITS: usize>(self, panel: &[Line], inputs: &[Block], tiles: &mut [Tile]) {
        assert_eq!(inputs.len() * lines_per_block(BITS), panel.len() * tiles.len());
        match self {
            Self::Portable => portable::multiply::<BITS>(panel, inputs, tiles),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(isa) => x86::multiply::<BITS>(isa, panel, inputs, tiles),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(isa) => x86::multiply::<BITS>(isa, panel, inputs, tiles),
        }
    }
}
