//! The folder that a run writes: the best model so far and, until the run ends, `training/`.
//!
//! `training/` holds the state to resume from, and the candidate model that is being validated.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use candle_core::Tensor;
use safetensors::SafeTensors;

use super::Report;
use super::optimiser::AdamW;
use crate::checkpoint::{CONFIG, Checkpoint, GENERATION_CONFIG, TOKENIZER, TOKENIZER_EXTRAS, WEIGHTS};
use crate::error::{AtPath, Error, Result};
use crate::files::{write_bytes, write_json};

const STATE: &str = "state.safetensors";

pub(super) struct Output {
    folder: PathBuf,
    /// The `training/` folder, which is a whole model once it has a candidate.
    pub work: PathBuf,
    /// Names the base model, the data and the recipe. Only the same run may resume.
    identity: String,
    lock: File,
}

impl Output {
    pub(super) fn open(folder: &Path, identity: String) -> Result<Self> {
        let work = folder.join("training");
        let occupied = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
        let refuse = |why: &str| Error::Input(format!("{} {why}", folder.display()));
        let path = work.join("lock");
        if occupied && !path.exists() {
            return Err(refuse("is not empty and holds no unfinished run; choose another folder"));
        }
        fs::create_dir_all(&work).at(&work)?;
        let lock = File::create(&path).at(&path)?;
        lock.try_lock().map_err(|_| refuse("is being written by another run"))?;
        Ok(Self { folder: folder.to_owned(), work, identity, lock })
    }

    /// Restores the optimiser, and with it the trained weights, if a stopped run saved them.
    pub(super) fn resume(&self, optimiser: &AdamW) -> Result<Option<Report>> {
        let path = self.work.join(STATE);
        if !path.exists() {
            return Ok(None);
        }
        let bytes = fs::read(&path).at(&path)?;
        let damaged = || Error::checkpoint(&path, "the saved state is damaged; delete it to start over");
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(|_| damaged())?;
        let note = |key: &str| header.metadata().as_ref().and_then(|it| it.get(key)).ok_or_else(damaged);
        if *note("identity")? != self.identity {
            return Err(Error::Input(format!(
                "{} holds an unfinished run with another model, data or settings; repeat its \
                 command to resume it, or choose another folder",
                self.folder.display()
            )));
        }
        let saved = candle_core::safetensors::SliceSafetensors::new(&bytes)?;
        for (name, variable) in optimiser.state() {
            variable.set(&saved.load(&name, variable.device()).map_err(|_| damaged())?)?;
        }
        serde_json::from_str(note("report")?).map(Some).map_err(|_| damaged())
    }

    pub(super) fn save_state(&self, optimiser: &AdamW, report: &Report) -> Result<()> {
        let report = serde_json::to_string(report).map_err(Error::compute)?;
        let tensors = optimiser.state().map(|(name, variable)| (name, variable.detach()));
        self.save(STATE, tensors.collect(), &[("identity", &self.identity), ("report", &report)])
    }

    /// Makes [`Output::work`] a model with these weights and everything else of `base`.
    pub(super) fn save_candidate(&self, base: &Checkpoint, weights: Vec<(String, Tensor)>) -> Result<()> {
        describe(base, &self.work)?;
        self.save(WEIGHTS, weights, &[("format", "pt")])
    }

    /// Makes the candidate the run's result.
    pub(super) fn promote(&self, base: &Checkpoint) -> Result<()> {
        describe(base, &self.folder)?;
        fs::rename(self.work.join(WEIGHTS), self.folder.join(WEIGHTS)).at(&self.folder)
    }

    pub(super) fn finish(self) -> Result<()> {
        drop(self.lock);
        fs::remove_dir_all(&self.work).at(&self.work)
    }

    fn save(&self, name: &str, tensors: Vec<(String, Tensor)>, notes: &[(&str, &str)]) -> Result<()> {
        let (partial, path) = (self.work.join("partial"), self.work.join(name));
        let notes = notes.iter().map(|(key, note)| (key.to_string(), note.to_string())).collect();
        safetensors::serialize_to_file(tensors, Some(notes), &partial)
            .map_err(std::io::Error::other)
            // The library leaves the file private to its owner, unlike the model's other files.
            .and_then(|()| fs::set_permissions(&partial, self.lock.metadata()?.permissions()))
            .and_then(|()| File::options().write(true).open(&partial)?.sync_all())
            .and_then(|()| fs::rename(&partial, &path))
            .at(&path)
    }
}

/// Writes all of a model but its weights.
fn describe(base: &Checkpoint, folder: &Path) -> Result<()> {
    for name in [TOKENIZER].into_iter().chain(TOKENIZER_EXTRAS) {
        let path = base.folder.join(name);
        if path.exists() {
            write_bytes(&folder.join(name), fs::read(&path).at(&path)?)?;
        }
    }
    let mut config: serde_json::Map<_, _> = crate::checkpoint::read_json(&base.folder.join(CONFIG))?;
    // The weights are saved in f32 whatever the base's were.
    config.remove("torch_dtype");
    config.insert("dtype".into(), "float32".into());
    write_json(&folder.join(CONFIG), &config)?;
    write_json(&folder.join(GENERATION_CONFIG), &base.search)
}
