//! The quantised weights in one block of memory, and the file that caches them between runs.
//!
//! The file is a 32-byte stamp of the checkpoint and the format, the block, and its CRC-32.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use memmap2::MmapMut;
use rayon::prelude::*;

use super::quantise;
use crate::checkpoint::{Checkpoint, Stored};
use crate::error::{Error, Result};
use crate::files::write_whole;
use crate::hash::{Hash, hex, sha256};
use crate::simd::{BLOCK, Line, PANEL, lines_per_block};

/// Changes whenever the same checkpoint would be quantised to other bytes.
const FORMAT: u32 = 2;

/// Weights smaller than this, in bytes, are quantised too quickly to be worth a file.
const CACHE_FROM: usize = 1 << 20;

/// Where a matrix of `BITS`-bit weights lies in the [`Store`].
#[derive(Clone)]
pub(crate) struct Packed<const BITS: usize> {
    pub lines: Range<usize>,
    pub panel_lines: usize,
    pub outputs: usize,
}

impl<const BITS: usize> Packed<BITS> {
    /// Reserves room for `stored` at line `end`, and moves `end` past it.
    pub(super) fn reserve(stored: &Stored, end: &mut usize) -> Self {
        let panel_lines = stored.width().div_ceil(BLOCK) * lines_per_block(BITS);
        let start = *end;
        *end += stored.rows().div_ceil(PANEL) * panel_lines;
        Self { lines: start..*end, panel_lines, outputs: stored.rows() }
    }

    pub(super) fn panels(&self) -> usize {
        self.outputs.div_ceil(PANEL)
    }
}

pub(super) struct Store(MmapMut);

impl Store {
    /// Reads `lines` lines from the cache in `folder`, or else has `fill` make them and caches that.
    pub(super) fn cached(
        checkpoint: &Checkpoint,
        folder: Option<&Path>,
        lines: usize,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Self> {
        let mut store = Self::zeroed(lines)?;
        // Named after the folder alone, so that new weights there replace the old ones' cache.
        let origin = checkpoint.folder.canonicalize().unwrap_or_else(|_| checkpoint.folder.clone());
        let name = hex(&sha256(origin.as_os_str().as_encoded_bytes())[..16]) + ".int8";
        let path = folder.filter(|_| store.0.len() >= CACHE_FROM).map(|folder| folder.join(name));
        let stamp = sha256(format!("{FORMAT} {:?} {}", checkpoint.config, checkpoint.tensors.stamp));
        if path.as_ref().is_some_and(|path| store.read(path, &stamp).unwrap_or(false)) {
            return Ok(store);
        }
        store.0.fill(0);
        fill(&mut store)?;
        if let Some(Err(cause)) = path.map(|path| store.write(&path, &stamp)) {
            tracing::warn!("the quantised weights are not cached, so starting stays slow: {cause}");
        }
        Ok(store)
    }

    fn zeroed(lines: usize) -> Result<Self> {
        let memory = MmapMut::map_anon(lines * size_of::<Line>()).map_err(Error::compute)?;
        // Every step streams all of it, which is faster on huge pages. It works without them too.
        #[cfg(target_os = "linux")]
        memory.advise(memmap2::Advice::HugePage).ok();
        Ok(Self(memory))
    }

    /// Whether the file was current and whole.
    fn read(&mut self, path: &Path, stamp: &Hash) -> io::Result<bool> {
        let (mut file, mut found, mut checksum) = (File::open(path)?, Hash::default(), [0; 4]);
        file.read_exact(&mut found)?;
        if found != *stamp {
            return Ok(false);
        }
        file.read_exact(&mut self.0)?;
        file.read_exact(&mut checksum)?;
        Ok(checksum == crc32fast::hash(&self.0).to_le_bytes())
    }

    fn write(&self, path: &Path, stamp: &Hash) -> Result<()> {
        let checksum = crc32fast::hash(&self.0).to_le_bytes();
        write_whole(path, |file| [stamp, &self.0[..], &checksum].into_iter().try_for_each(|part| file.write_all(part)))
    }

    /// Quantises `stored` into its place, after `adjust` has seen each row.
    pub(super) fn pack<const BITS: usize>(
        &mut self,
        packed: &Packed<BITS>,
        stored: &Stored,
        adjust: impl Fn(&mut [f32]) + Sync,
    ) -> Result<()> {
        let width = stored.width();
        let lines: &mut [Line] = &mut self.0.as_chunks_mut().0[packed.lines.clone()];
        lines.par_chunks_mut(packed.panel_lines).enumerate().try_for_each(|(index, panel)| {
            let mut weights = vec![0.0; PANEL.min(packed.outputs - index * PANEL) * width];
            stored.read_rows(index * PANEL, &mut weights)?;
            weights.chunks_exact_mut(width).for_each(&adjust);
            quantise::panel::<BITS>(&weights, width, panel);
            Ok(())
        })
    }

    pub(super) fn panel<const BITS: usize>(&self, packed: &Packed<BITS>, index: usize) -> &[Line] {
        &self.0.as_chunks().0[packed.lines.start + index * packed.panel_lines..][..packed.panel_lines]
    }

    /// Lines that hold plain floats.
    pub(super) fn floats(&self, lines: &Range<usize>) -> &[f32] {
        bytemuck::cast_slice(&self.0[lines.start * size_of::<Line>()..lines.end * size_of::<Line>()])
    }

    pub(super) fn put_floats(&mut self, lines: &Range<usize>, values: &[f32]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.0[lines.start * size_of::<Line>()..][..bytes.len()].copy_from_slice(bytes);
    }
}
