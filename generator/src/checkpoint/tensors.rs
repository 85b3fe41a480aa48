//! Safetensors files, read by position and never mapped.
//!
//! Only the rows that are asked for enter the process, which keeps mT5's two 512 MB tables out of
//! its memory, and a file that shrinks meanwhile gives an error instead of a signal.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::{Device, Tensor};
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use serde::Deserialize;

use crate::error::{AtPath, Error, Result};

pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const WEIGHTS_INDEX: &str = "model.safetensors.index.json";

/// The format's own limit on a header, in bytes.
const MAX_HEADER: u64 = 100_000_000;

/// The files that hold the weights of the checkpoint in `folder`.
pub(crate) fn weight_files(folder: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    let path = folder.join(WEIGHTS_INDEX);
    if folder.join(WEIGHTS).exists() || !path.exists() {
        return Ok(vec![WEIGHTS.into()]);
    }
    let index: Index = super::read_json(&path)?;
    let files: BTreeSet<String> = index.weight_map.into_values().collect();
    match files.iter().find(|file| !crate::hub::is_plain_name(file)) {
        Some(file) => Err(Error::checkpoint(&path, format!("`{file}` is not a plain file name"))),
        None => Ok(files.into_iter().collect()),
    }
}

struct Shard {
    path: PathBuf,
    file: File,
}

impl Shard {
    #[cfg(unix)]
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.file, bytes, offset)
    }

    #[cfg(windows)]
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        let read = std::os::windows::fs::FileExt::seek_read(&self.file, bytes, offset)?;
        if read == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// The header, and the offset at which the data start.
    fn header(&self) -> Result<(Metadata, u64)> {
        let broken = |cause: &str| Error::checkpoint(&self.path, cause);
        let size = self.file.metadata().at(&self.path)?.len();
        let mut length = [0; 8];
        self.read_at(&mut length, 0).map_err(|_| broken("too short to be a safetensors file"))?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER.min(size.saturating_sub(8)) {
            return Err(broken("not a safetensors file, or only its start (a Git LFS pointer?)"));
        }
        let mut json = vec![0; length as usize];
        self.read_at(&mut json, 8).at(&self.path)?;
        let header: Metadata = serde_json::from_slice(&json)
            .map_err(|cause| broken(&format!("the safetensors header is damaged: {cause}")))?;
        let whole = (8 + length).saturating_add(header.data_len() as u64);
        if size != whole {
            return Err(broken(&format!(
                "the file is incomplete or damaged: it has {size} bytes and should have {whole}"
            )));
        }
        Ok((header, 8 + length))
    }
}

/// A tensor on disk.
#[derive(Clone)]
pub(crate) struct Stored {
    pub name: String,
    pub shape: Vec<usize>,
    dtype: Dtype,
    offset: u64,
    shard: Arc<Shard>,
}

impl Stored {
    /// The size of the first dimension.
    pub(crate) fn rows(&self) -> usize {
        self.shape[0]
    }

    /// The number of values in a row.
    pub(crate) fn width(&self) -> usize {
        self.shape[1..].iter().product()
    }

    /// Fills `values` from the start of row `first` on.
    pub(crate) fn read_rows(&self, first: usize, values: &mut [f32]) -> Result<()> {
        let (start, count) = (first * self.width(), values.len());
        if start + count > self.rows() * self.width() {
            return Err(self.fault(&format!("has no row {first}: the tokenizer does not fit it")));
        }
        let size = self.dtype.bitsize() / 8;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(values);
        let offset = self.offset + (start * size) as u64;
        self.shard.read_at(&mut bytes[..count * size], offset).at(&self.shard.path)?;
        if self.dtype != Dtype::F32 {
            // Widening from the back overwrites only values that are already converted.
            for index in (0..count).rev() {
                let bits = [bytes[2 * index], bytes[2 * index + 1]];
                let value = match self.dtype {
                    Dtype::F16 => f16::from_le_bytes(bits).to_f32(),
                    _ => bf16::from_le_bytes(bits).to_f32(),
                };
                bytes[4 * index..][..4].copy_from_slice(&value.to_ne_bytes());
            }
        }
        if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            Ok(())
        } else {
            Err(self.fault("holds NaN or infinity (mT5 overflows when it is trained in fp16)"))
        }
    }

    pub(crate) fn read(&self) -> Result<Vec<f32>> {
        let mut values = vec![0.0; self.rows() * self.width()];
        self.read_rows(0, &mut values)?;
        Ok(values)
    }

    pub(crate) fn tensor(&self, device: &Device) -> Result<Tensor> {
        Ok(Tensor::from_vec(self.read()?, self.shape.as_slice(), device)?)
    }

    fn fault(&self, cause: &str) -> Error {
        Error::checkpoint(&self.shard.path, format!("`{}` {cause}", self.name))
    }
}

/// Every tensor of a checkpoint, by name.
pub(crate) struct Tensors {
    folder: PathBuf,
    by_name: BTreeMap<String, Stored>,
    /// Changes when a weights file is replaced: each one's name, size and modification time.
    pub stamp: String,
}

impl Tensors {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let (mut by_name, mut stamp) = (BTreeMap::new(), String::new());
        for name in weight_files(folder)? {
            let path = super::required(folder, &name)?;
            let file = File::open(&path).at(&path)?;
            let about = file.metadata().at(&path)?;
            stamp += &format!("{name} {} {:?}\n", about.len(), about.modified().ok());
            let shard = Arc::new(Shard { path, file });
            let (header, start) = shard.header()?;
            for (name, info) in header.tensors() {
                let stored = Stored {
                    name: name.clone(),
                    shape: info.shape.clone(),
                    dtype: info.dtype,
                    offset: start + info.data_offsets.0 as u64,
                    shard: Arc::clone(&shard),
                };
                by_name.insert(name, stored);
            }
        }
        Ok(Self { folder: folder.to_owned(), by_name, stamp })
    }

    /// The first of `names` that the checkpoint has. It must hold floats in the given shape.
    pub(crate) fn find(&self, names: &[&str], shape: &[usize]) -> Result<&Stored> {
        let missing = || Error::checkpoint(&self.folder, format!("the weights lack `{}`", names[0]));
        let stored = names.iter().find_map(|name| self.by_name.get(*name)).ok_or_else(missing)?;
        if !matches!(stored.dtype, Dtype::F32 | Dtype::BF16 | Dtype::F16) {
            return Err(stored.fault(&format!("is {}, not F32, BF16 or F16", stored.dtype)));
        }
        if stored.shape != shape {
            let found = &stored.shape;
            return Err(stored.fault(&format!("has shape {found:?}, but config.json says {shape:?}")));
        }
        Ok(stored)
    }
}
